"""Progress bars on stderr, for work that takes long enough to wonder about."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def track(items: Sequence[T], label: str | None) -> Iterable[T]:
    """Iterate under a bar that appears after a second, on a terminal only. No label, no bar."""
    if label is None:
        return items
    from tqdm import tqdm

    bar: Iterable[T] = tqdm(items, desc=label, delay=1, leave=False, disable=None)
    return bar
