"""Progress bars on stderr, for work that takes long enough to wonder about."""

import logging
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

LONG = 400  # items, from which a log with no terminal gets a line in place of the bar
T = TypeVar("T")


@cache
def _bar() -> Any:
    """tqdm, without its lock between processes, which a server's worker would be warned of leaving behind."""
    from tqdm import tqdm

    return type("Bar", (tqdm,), {"_lock": threading.RLock()})


def track(items: Sequence[T], label: str | None) -> Iterable[T]:
    """Iterate under a bar that appears after a second. No label, no bar."""
    if label is None:
        return items
    if len(items) >= LONG and not sys.stderr.isatty():
        logging.getLogger(__name__).info("%s ...", label)

    bar: Iterable[T] = _bar()(items, desc=label, delay=1, leave=False, disable=None)
    return bar


@contextmanager
def counting(total: int | None, label: str | None, unit: str) -> Iterator[Callable[[int], object]]:
    """Yields a function that moves such a bar on by so many of the `unit`."""
    if label is None:
        yield lambda _: None
        return
    if not sys.stderr.isatty():
        logging.getLogger(__name__).info("%s ...", label)
    with _bar()(total=total, desc=label, unit=unit, unit_scale=True, delay=1, leave=False, disable=None) as bar:
        yield bar.update
