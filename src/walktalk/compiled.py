"""Loops compiled by Numba, and the little that they share.

Numba's cache notices a change to a kernel's own file alone. Here a kernel may use whatever is in its folder or in this
file, since their checksum is part of its cached name. Kernels allocate nothing: their callers hand them arrays to fill.
"""

import math
import threading
import zlib
from collections.abc import Callable
from functools import cache, update_wrapper
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])

wide = cast(Callable[[Any], int], np.int64)  # a helper is compiled anew for each width, and each constant, that it gets
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}
_making = threading.Lock()


class _Compiled:
    """A function that goes to Numba when it is first used, so that importing its module does not import Numba."""

    def __init__(self, function: Callable[..., Any], is_kernel: bool) -> None:
        update_wrapper(self, function)
        self._function, self._is_kernel, self._made = function, is_kernel, None

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return (self._made or self._dispatcher() if self._is_kernel else self._function)(*arguments, **keywords)

    @property
    def _numba_type_(self) -> Any:
        """What Numba takes this for, when a kernel calls it."""
        return self._dispatcher()._numba_type_

    def _dispatcher(self) -> Any:
        with _making:
            if self._made is None:
                self._made = _dispatcher_of(self._function, self._is_kernel)
            return self._made


def kernel(function: F) -> F:
    """Compile on first use. The code is kept beside the package, or else in the user's cache, or else not at all."""
    return cast(F, _Compiled(function, is_kernel=True))


def helper(function: F) -> F:
    """A function that kernels call. Its code is cached as part of theirs, and Python calls it uncompiled."""
    return cast(F, _Compiled(function, is_kernel=False))


def _dispatcher_of(function: Callable[..., Any], is_kernel: bool) -> Any:
    import numba

    if not is_kernel:
        return numba.njit(**_OPTIONS)(function)
    function.__qualname__ += f"_{_checksum(Path(function.__code__.co_filename).parent):x}"
    try:
        return numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:
        return numba.njit(nogil=True, **_OPTIONS)(function)


@cache
def _checksum(folder: Path) -> int:
    return zlib.crc32(b"".join(file.read_bytes() for file in (Path(__file__), *sorted(folder.glob("*.py")))))


def frozen(array: Array, dtype: DTypeLike) -> Array:
    """A read-only view. To Numba a mapped array and a new one are two types, and each would be compiled for."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


def hash_set(most: int) -> NDArray[np.int64]:
    """An empty set for `place_of`, with room for `most` keys."""
    return np.zeros(2 << int(most).bit_length(), dtype=np.int64)


_LOGS = np.log(np.arange(1024).clip(min=1))


@helper
def log_of(count: int) -> float:
    """The log of a whole number of 1 or more."""
    return float(_LOGS[count]) if count < len(_LOGS) else math.log(count)


@helper
def dot(first: Array, row: int, second: Array, other: int) -> float:
    """The dot product of `first[row]` and `second[other]`."""
    total = np.float32(0)
    for at in range(first.shape[1]):
        total += first[row, at] * second[other, at]
    return float(total)


@helper
def place_of(table: Array, key: int) -> int:
    """Where a key of 0 or more is in a `hash_set`, or would go. A place holds its key plus one, or 0."""
    mask = len(table) - 1
    at = (key * 0x9E3779B1 >> 15) & mask
    while table[at] != 0 and table[at] != key + 1:
        at = (at + 1) & mask
    return at


@helper
def first_from(keys: Array, key: int, low: int, stop: int) -> int:
    """The first place from `low` to `stop` in the sorted `keys` that holds `key` or more."""
    size = stop - low
    while size > 0:
        half = size >> 1
        below = keys[low + half] < key
        low += (size - half) * below
        size = half
    return low
