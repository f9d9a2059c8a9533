"""Keeping what an import makes in temporary files, once there is too much of it for memory.

The files have no name, so nobody else can open them, and the system removes them even if the process is killed.
Outside a `spilling` block everything stays in memory, so answering never writes to the disk.
"""

import mmap
import pickle
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from typing import IO, Any, TypeVar
from weakref import WeakSet

import numpy as np
from numpy.typing import DTypeLike, NDArray

from walktalk.errors import WalktalkError
from walktalk.progress import track

HELD = 64 << 20  # bytes that stay in memory: of all batches together, and of each array
BATCH = 250_000  # rows, names or edges that are worked on at a time

T = TypeVar("T")
Columns = dict[str, NDArray[Any]]  # of equal length


class _Spill:
    """The temporary files of one `spilling` block."""

    def __init__(self) -> None:
        self.held = 0  # bytes of batches
        self.batches: IO[bytes] | None = None
        self.files: list[IO[bytes]] = []

    def new_file(self) -> IO[bytes]:
        with writing():
            self.files.append(tempfile.TemporaryFile(prefix="walktalk-"))  # noqa: SIM115  (`close` does)
        return self.files[-1]

    def close(self) -> None:
        for file in self.files:
            with suppress(OSError):  # on a full disk, closing tries the failed write again
                file.close()


_current: ContextVar[_Spill | None] = ContextVar("spill", default=None)
_maps: WeakSet[mmap.mmap] = WeakSet()


@contextmanager
def spilling() -> Iterator[None]:
    """What `kept` takes in this block is gone after it. A finished array lasts as long as it is used."""
    release_pages()
    token = _current.set(spill := _Spill())
    try:
        yield
    finally:
        _current.reset(token)
        spill.close()
        release_pages()


def is_spilling() -> bool:
    return _current.get() is not None


@contextmanager
def writing() -> Iterator[None]:
    """Around a write to a temporary file."""
    try:
        yield
    except OSError as error:
        raise WalktalkError(
            f"cannot write a temporary file in {tempfile.tempdir or 'any usual folder'}: {error.strerror}. "
            "Free some space there, or set TMPDIR to a folder on a larger disk."
        ) from error


@contextmanager
def temporary_copy(blocks: Iterable[bytes]) -> Iterator[IO[bytes]]:
    """A file that holds these bytes until the block ends."""
    with closing(_Spill()) as spill:
        file = spill.new_file()
        with writing():
            file.writelines(blocks)
            file.seek(0)
        yield file


def kept(batch: T, size: int) -> T | Callable[[], T]:
    """A batch of about `size` bytes, or once memory holds enough of them, a function that reads it back."""
    if (spill := _current.get()) is None:
        return batch
    spill.held += size
    if spill.held <= HELD:
        return batch
    file = spill.batches = spill.batches or spill.new_file()
    with writing():
        start = file.seek(0, 2)
        pickle.dump(batch, file, protocol=5)  # Polars pickles as Arrow IPC, and NumPy as the bare array
        file.flush()

    def read() -> T:
        file.seek(start)
        found: T = pickle.load(file)
        return found

    return read


def fetched(batch: T | Callable[[], T]) -> T:
    """The inverse of `kept`."""
    return batch() if callable(batch) else batch


class Buckets:
    """Rows that are dealt out by a number, so that each number's can be in memory alone. They keep their order."""

    def __init__(self) -> None:
        self._parts: dict[int, list[Columns | Callable[[], Columns]]] = defaultdict(list)

    def deal(self, rows: Columns, numbers: NDArray[Any]) -> None:
        narrow = numbers.astype(np.min_scalar_type(numbers.max(initial=0)))  # NumPy radix-sorts up to 16 bits
        for number, at in enumerate(np.split(np.argsort(narrow, kind="stable"), np.bincount(numbers).cumsum()[:-1])):
            if len(at):
                part = {name: column[at] for name, column in rows.items()}
                self._parts[number].append(kept(part, sum(column.nbytes for column in part.values())))

    def drained(self, label: str | None = None) -> Iterator[tuple[int, Columns]]:
        """Each number that has rows, in order, with its rows. `label` is a progress bar's."""
        for number in track(sorted(self._parts), label):
            parts = list(map(fetched, self._parts.pop(number)))
            yield number, {name: np.concatenate([part.pop(name) for part in parts]) for name in [*parts[0]]}


class ArrayWriter:
    """An array that is made a part at a time. A large one goes to a temporary file, which is then memory-mapped."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = np.dtype(dtype)
        self._parts: list[NDArray[Any]] = []
        self._bytes = 0
        self._file: IO[bytes] | None = None

    def extend(self, values: NDArray[Any]) -> None:
        self._parts.append(np.ascontiguousarray(values, self._dtype))
        self._bytes += self._parts[-1].nbytes
        if self._bytes > HELD and (spill := _current.get()):
            self._file = self._file or spill.new_file()
            with writing():
                self._file.writelines(part.data for part in self._parts)
                self._file.flush()
            self._parts.clear()

    def finished(self) -> NDArray[Any]:
        if self._file is None:
            parts, self._parts = self._parts, []
            return parts[0] if len(parts) == 1 else np.concatenate([np.zeros(0, self._dtype), *parts])
        with self._file:
            _maps.add(mapped := mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ))
        return np.frombuffer(mapped, self._dtype)


def stowed(array: NDArray[Any]) -> NDArray[Any]:
    """The array, out of memory if it is large."""
    (writer := ArrayWriter(array.dtype)).extend(array)
    return writer.finished()


def release_pages() -> None:
    """Hand the mapped arrays' pages back to the system's cache, so that one step does not go on holding another's."""
    if hasattr(mmap, "MADV_DONTNEED"):
        for mapped in list(_maps):
            mapped.madvise(mmap.MADV_DONTNEED)


def slices(count: int, batches: int = 1) -> list[slice]:
    """`range(count)` in parts, each of so many batches.

    >>> slices(BATCH + 1)
    [slice(0, 250000, None), slice(250000, 250001, None)]
    """
    step = BATCH * batches
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def slices_by_size(sizes: NDArray[Any], batches: int = 1) -> list[slice]:
    """Runs of items whose `sizes` add up to about so many batches. There is always at least one."""
    ends, step = sizes.cumsum(), BATCH * batches
    if not len(ends) or ends[-1] <= step:
        return [slice(0, len(sizes))]
    stops = sorted({*(ends.searchsorted(np.arange(step, ends[-1], step)) + 1).tolist(), len(sizes)})
    return [slice(start, stop) for start, stop in zip([0, *stops], stops, strict=False)]
