"""Named arrays in a folder, and index arithmetic on them."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from walktalk.graph.spill import release_pages

Ints = NDArray[np.integer[Any]]

SHORT = 1000
MAPPED = 256 << 20  # bytes of arrays in one folder, past which they are not read into memory


def save_arrays(folder: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)
        release_pages()


def load_arrays(folder: Path) -> dict[str, NDArray[Any]]:
    """Every array of a folder, read-only."""
    arrays, sizes = {}, {file: file.stat().st_size for file in folder.glob("*.npy")}
    mapped = mapped_files(sizes)
    for file in sizes:
        array = np.load(file, mmap_mode="r" if file in mapped else None, allow_pickle=False)
        array.flags.writeable = False
        arrays[file.stem] = np.asarray(array)
    return arrays


def mapped_files(sizes: Mapping[Path, int]) -> set[Path]:
    """Which of these files `load_arrays` memory-maps: all but the small arrays of a folder whose arrays are large.

    Others are read, since a map changes, or kills the process, if its file is overwritten.
    """
    arrays, totals = {file: size for file, size in sizes.items() if file.suffix == ".npy"}, Counter[Path]()
    for file, size in arrays.items():
        totals[file.parent] += size
    return {file for file, size in arrays.items() if totals[file.parent] > MAPPED and size > MAPPED // 32}


def ranges(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """All numbers of several ranges, and the range that each came from.

    >>> [part.tolist() for part in ranges(np.array([5, 0]), np.array([7, 1]))]
    [[5, 6, 0], [0, 0, 1]]
    """
    sizes = stops - starts
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return np.arange(len(owners)) + (starts - (np.cumsum(sizes) - sizes))[owners], owners


def run_of(values: Ints, value: int, first: int, stop: int) -> tuple[int, int]:
    """Where `value` begins and ends in `values[first:stop]`, which is sorted.

    >>> run_of(np.array([9, 1, 4, 4, 7]), 4, 1, 5)
    (2, 4)
    """
    return bisect_left(values, value, first, stop), bisect_right(values, value, first, stop)


def spans(values: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """Where each wanted number begins and ends in `values`, which is sorted.

    >>> [part.tolist() for part in spans(np.array([1, 4, 4, 7]), np.array([4, 5]))]
    [[1, 3], [3, 3]]
    """
    wanted = wanted.astype(values.dtype, copy=False)  # or NumPy would convert all of `values`
    return values.searchsorted(wanted, "left"), values.searchsorted(wanted, "right")


def contains(values: Ints, wanted: Ints) -> NDArray[np.bool_]:
    """Which wanted numbers are among `values`, which is sorted."""
    starts, stops = spans(values, wanted)
    return starts < stops


class Splice:
    """Replaces each `old[starts[i]:stops[i]]` with the next `counts[i]` items of `new`. The ranges are in order.

    >>> Splice([0, 1, 3], [0, 2, 3], [1, 0, 1])(np.array([10, 20, 30]), [5, 40]).tolist()
    [5, 10, 30, 40]
    """

    def __init__(self, starts: ArrayLike, stops: ArrayLike, counts: ArrayLike) -> None:
        cuts = zip(*(np.asarray(column).tolist() for column in (starts, stops, counts)), strict=True)
        self._cuts = [(start, stop, count) for start, stop, count in cuts if start < stop or count]

    def __call__(self, old: NDArray[Any], new: ArrayLike) -> NDArray[Any]:
        new, pieces, kept, taken = np.asarray(new, dtype=old.dtype), list[NDArray[Any]](), 0, 0
        for start, stop, count in self._cuts:
            pieces += old[kept:start], new[taken : taken + count]
            kept, taken = stop, taken + count
        return np.concatenate([*pieces, old[kept:]]) if pieces else old


def greatest(values: Ints, count: int) -> Ints:
    """The places of a few of the greatest values, the greatest first. Of equals, the earlier wins.

    >>> greatest(np.array([1, 7, 3, 7, 3]), 3).tolist()
    [1, 3, 2]
    """
    left, places = values.copy(), np.zeros(min(count, len(values)), dtype=np.int64)
    for rank in range(len(places)):
        places[rank] = left.argmax()
        left[places[rank]] = np.iinfo(left.dtype).min
    return places


def distinct(values: Ints) -> Ints:
    """`np.unique`, by sorting alone: its hash table takes many times as long.

    >>> distinct(np.array([7, 2, 7])).tolist()
    [2, 7]
    """
    values = np.sort(values)
    return values[run_starts(values)]


def run_starts(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Which values differ from the one before. The first does."""
    found = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=found[1:])
    return found


def look_up(keys: Ints, values: NDArray[Any], wanted: Ints) -> NDArray[Any]:
    """The rows of `values` for the `wanted` keys, or zeros. `keys` is sorted.

    >>> look_up(np.array([2, 7]), np.array([20, 70]), np.array([7, 3])).tolist()
    [70, 0]
    """
    found = np.zeros((len(wanted), *values.shape[1:]), dtype=values.dtype)
    if len(keys):
        at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        hit = keys[at] == wanted
        found[hit] = values[at[hit]]
    return found


def is_in(values: ArrayLike, wanted: ArrayLike) -> NDArray[np.bool_]:
    """`np.isin`, without the fixed cost that is nearly all of its time on a turn's short arrays.

    Nor does it hash a long `wanted` to find a few integers there, which takes many times as long as sorting it.

    >>> is_in([1, 5, 9], [5, 0]).tolist(), is_in([1], []).tolist()
    ([False, True, False], [False])
    """
    values, wanted = np.asarray(values), np.asarray(wanted)
    are_fewer = values.dtype.kind == wanted.dtype.kind == "i" and values.size < wanted.size
    if values.size + wanted.size > SHORT and not are_fewer:
        return np.isin(values, wanted)
    wanted = np.sort(wanted, axis=None)
    found: NDArray[np.bool_] = wanted.searchsorted(values, "left") < wanted.searchsorted(values, "right")
    return found
