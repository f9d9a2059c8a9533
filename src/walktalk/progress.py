"""Progress bars on stderr, for work that takes long enough to wonder about."""

import logging
import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

LONG = 400  # items, from which a log with no terminal gets a line in place of the bar
T = TypeVar("T")


def track(items: Sequence[T], label: str | None) -> Iterable[T]:
    """Iterate under a bar that appears after a second. No label, no bar."""
    if label is None:
        return items
    from tqdm import tqdm

    if len(items) >= LONG and not sys.stderr.isatty():
        logging.getLogger(__name__).info("%s ...", label)

    bar: Iterable[T] = tqdm(items, desc=label, delay=1, leave=False, disable=None)
    return bar
