"""A table that may be larger than memory. Polars works on one batch of its rows at a time."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from walktalk.graph import spill
from walktalk.graph.lazy import pl
from walktalk.progress import track

Step = Callable[["pl.DataFrame"], "pl.DataFrame"]
_VIEW = 32  # bytes of a cell that Polars' estimate of a size leaves out, on average


class Batches:
    """Data frames in order: at least one, which may be empty. A column that only some have is null in the others.

    A step is applied at once to a batch in memory, and to one in a temporary file each time that it is read. So a step
    must look at one row at a time, and do nothing else.
    """

    def __init__(self, frames: Iterable[pl.DataFrame] = ()) -> None:
        self._batches: list[pl.DataFrame | Callable[[], pl.DataFrame]] = []
        self._height: int | None = 0
        self.appended_bytes = 0
        for frame in frames:
            self.append(frame)

    @classmethod
    def _of(cls, batches: Iterable[pl.DataFrame | Callable[[], pl.DataFrame]], height: int | None = None) -> Batches:
        found = cls()
        found._batches, found._height = list(batches), height
        return found

    @classmethod
    def joined(cls, *tables: Batches) -> Batches:
        return cls._of(batch for table in tables for batch in table._batches)

    def append(self, frame: pl.DataFrame) -> None:
        self._height = self.height + frame.height
        self.appended_bytes += (size := int(frame.estimated_size()))
        self._batches.append(spill.kept(frame, size + _VIEW * frame.height * frame.width))

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return map(spill.fetched, self._batches)

    def tracked(self, label: str) -> Iterator[pl.DataFrame]:
        """The batches, under a progress bar if there are several."""
        return map(spill.fetched, track(self._batches, label if len(self._batches) > 2 else None))

    @property
    def height(self) -> int:
        """The number of rows. After a filter, this reads them all once."""
        if self._height is None:
            self._height = sum(frame.height for frame in self)
        return self._height

    def map(self, step: Step, height: int | None = None) -> Batches:
        """`height` is that of the result, if the caller knows it."""
        return self._of((_then(batch, step) for batch in self._batches), height)

    def select(self, *columns: Any, **named: Any) -> Batches:
        return self.map(lambda frame: frame.select(*columns, **named), self._height)

    def with_columns(self, *columns: Any, **named: Any) -> Batches:
        return self.map(lambda frame: frame.with_columns(*columns, **named), self._height)

    def filter(self, condition: pl.Expr) -> Batches:
        return self.map(lambda frame: frame.filter(condition))

    def any(self, condition: pl.Expr) -> bool:
        return any(frame.select(condition.any()).item() for frame in self)

    def head(self, count: int) -> pl.DataFrame:
        found = []
        for frame in self:
            found.append(_detached(frame.head(count)) if len(self._batches) > 1 else frame.head(count))
            if (count := count - frame.height) <= 0:
                break
        return _concatenated(found)

    def last(self) -> pl.DataFrame:
        """The last row, or none."""
        for batch in reversed(self._batches):
            if (frame := spill.fetched(batch)).height:
                break
        return frame.tail(1)

    def skip(self, count: int) -> Batches:
        """Without the first few rows."""
        batches, height = list(self._batches), None if self._height is None else max(0, self._height - count)
        for at, batch in enumerate(batches):
            if count <= 0:
                break
            frame = spill.fetched(batch)
            batches[at], count = frame.slice(count), count - frame.height
        return self._of(batches, height)

    def collect(self) -> pl.DataFrame:
        """All the rows in memory, so first select the few columns that are needed."""
        return _concatenated([_detached(batch()) if callable(batch) else batch for batch in self._batches])

    def series(self, column: str | pl.Expr) -> pl.Series:
        """One column in memory."""
        return self.select(column).collect().to_series().rechunk()


def _then(batch: pl.DataFrame | Callable[[], pl.DataFrame], step: Step) -> pl.DataFrame | Callable[[], pl.DataFrame]:
    return (lambda: step(batch())) if callable(batch) else step(batch)


def _detached(frame: pl.DataFrame) -> pl.DataFrame:
    """A copy with only its own text. Polars' strings are views, which keep all of their batch's text in memory."""
    copy: pl.DataFrame = pickle.loads(pickle.dumps(frame))
    return copy


def _concatenated(frames: list[pl.DataFrame]) -> pl.DataFrame:
    return frames[0] if len(frames) == 1 else pl.concat(frames, how="diagonal")


def sliced(frame: pl.DataFrame, cells_in_a_row: int = 1) -> Iterator[pl.DataFrame]:
    """A frame as batches, with fewer rows in each if they are wide. An empty frame is one batch."""
    rows = rows_in_a_batch(cells_in_a_row)
    return (frame.slice(start, rows) for start in range(0, frame.height or 1, rows))


def regrouped(frames: Iterable[pl.DataFrame], cells_in_a_row: int = 1) -> Iterator[pl.DataFrame]:
    """The frames, with small ones put together."""
    waiting, rows, size = [], 0, 0.0
    for frame in frames:
        waiting.append(frame)
        rows, size = rows + frame.height, size + frame.estimated_size()
        if 2 * rows >= rows_in_a_batch(cells_in_a_row) or 4 * size > spill.HELD:
            yield _concatenated(waiting)
            waiting, rows, size = [], 0, 0.0
    if waiting:
        yield _concatenated(waiting)


def rows_in_a_batch(cells_in_a_row: int) -> int:
    return max(1, spill.BATCH * 4 // max(cells_in_a_row, 4))
