"""Rows of text, whatever format they came from."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count, islice
from typing import Any

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.graph.batches import Batches, rows_in_a_batch, sliced
from walktalk.read.formats.cells import SEVERAL, UNPLAIN, UNTIDY, TooDeep, flat, tidied
from walktalk.read.formats.selection import Selection
from walktalk.read.layout import Layout
from walktalk.read.table import MAX_CELL, PREAMBLE, TOO_LONG, Row, filled, heading

log = logging.getLogger(__name__)

MAX_COLUMNS = 2_000
MAX_CELLS = 200_000_000  # rows times columns of a table that is read whole, empty cells too
CELLS = pl.col("cells")
ROW = pl.Schema({"line": pl.Int64(), "cells": pl.List(pl.String)})


class NoTable(WalktalkError):
    """Too few columns to hold facts. Beside other tables, such a one is passed over."""


@dataclass(frozen=True)
class Origin:
    name: str  # for messages
    format: str
    unit: str = "line"  # what its rows are numbered by
    title: str = ""  # of a sheet, or of a file among several

    def at(self, line: int) -> str:
        return f"{self.name}, {self.unit} {line}" if line else self.name

    def check_size(self, rows: int, columns: int) -> None:
        if columns > MAX_COLUMNS:
            raise WalktalkError(f"{self.name} has {columns:,} columns: the limit is {MAX_COLUMNS:,}")
        if rows * columns > MAX_CELLS:
            raise WalktalkError(f"{self.name} spans {rows * columns:,} cells: the limit is {MAX_CELLS:,}")

    def report(self, lines: pl.Series, problem: str, layout: Layout, done: str = "skipped") -> int:
        """Warn of the rows that have a problem, or refuse them if reading is strict."""
        if count := len(lines := lines.unique().sort()):
            if layout.get("strict"):
                more = f" ({count:,} such rows)" * (count > 1)
                raise WalktalkError(f"{self.at(lines[0])}: a row with {problem}{more}, which --strict refuses")
            listed, s = ", ".join(map(str, lines[:5])) + ", ..." * (count > 5), "s" * (count > 1)
            log.warning("%s: %s %d row%s with %s (%s%s %s)", self.name, done, count, s, problem, self.unit, s, listed)
        return count


@dataclass(frozen=True)
class Grid:
    origin: Origin
    # `line`, and `cells`: a list of tidy texts, not all empty. Where the source holds a cell of column 3, say, as a
    # value, `kind 3` and perhaps `exact 3` describe it.
    rows: Batches
    headed: bool | None = None  # whether the first row is a header; None leaves that to its looks
    among_others: bool = False  # then a flag may be meant for another table
    kinds: Mapping[int, str] = field(default_factory=dict)  # what the source declares a column to hold, by its place
    note: Mapping[str, Any] = field(default_factory=dict)  # what its reader wants `inspect` to show
    selection: Selection | None = None  # of the columns to read

    @classmethod
    def of(
        cls, origin: Origin, rows: Iterable[pl.DataFrame], headed: bool | None = None, blanks: bool = False
    ) -> "Grid":
        """From batches of rows as they were written. With `blanks`, a row of empty cells is kept."""
        grid = cls(origin, Batches(_tidy(origin, batch, blanks) for batch in rows), headed)
        origin.check_size(0, max((filled(cells) for _, cells in grid.top), default=0))
        return grid

    @classmethod
    def of_columns(
        cls, origin: Origin, header: Sequence[str] | None, columns: pl.DataFrame, lines: Sequence[int] | None = None
    ) -> "Grid":
        """From one frame, as `of_batches` has it."""
        if not columns.width:
            raise NoTable(f"{origin.name} is empty")
        numbered = columns.with_columns(line=pl.Series(lines, dtype=pl.Int64)) if lines else columns
        return cls.of_batches(origin, header, sliced(numbered, columns.width))

    @classmethod
    def of_batches(
        cls, origin: Origin, header: Sequence[str] | None, batches: Iterable[pl.DataFrame], blanks: bool = False
    ) -> "Grid":
        """From columns of text called "0", "1" and so on, which may hold nulls, beside any others that `rows` may have.

        Without a `line`, rows count from 1. A header that is given has no line of its own.
        """

        def rows() -> Iterator[pl.DataFrame]:
            done = 0
            for at, batch in enumerate(batches):
                texts = [name for name in batch.columns if name.isdecimal()]
                line = "line" if "line" in batch.columns else pl.int_range(done + 1, done + 1 + batch.height)
                cells, done = pl.concat_list(pl.col(texts).fill_null("")), done + batch.height
                batch = batch.with_columns(line=line, cells=cells).drop(texts)
                if header is not None and not at:
                    first = pl.DataFrame({"line": [0], "cells": [list(header)]}, ROW)
                    batch = pl.concat([first, batch], how="diagonal")
                yield batch

        return cls.of(origin, rows(), None if header is None else any(map(str.strip, header)), blanks)

    @classmethod
    def of_records(
        cls, origin: Origin, records: Iterable[Mapping[Any, Any]], lines: Iterable[int] | None = None
    ) -> "Grid":
        """Each key is a column."""
        numbered, header, batches = zip(lines or count(1), records, strict=False), dict[str, None](), Batches()
        while some := list(islice(numbered, rows_in_a_batch(max(len(header), 40)))):
            rows = []
            for line, record in some:
                try:
                    rows.append(flat(record))
                except TooDeep as error:
                    raise WalktalkError(f"{origin.at(line)}: {error}") from error
            header |= dict.fromkeys(chain.from_iterable(rows))
            origin.check_size(batches.height + len(rows), len(header))
            columns = [pl.Series(str(at), [row.get(key) for row in rows], pl.String) for at, key in enumerate(header)]
            batches.append(pl.DataFrame([pl.Series("line", [line for line, _ in some], pl.Int64), *columns]))
        if not header:
            raise NoTable(f"{origin.name} is empty")
        late = (  # keys that came after a batch
            batch.with_columns(pl.lit("").alias(str(at)) for at in range(batch.width - 1, len(header)))
            for batch in batches
        )
        return cls.of_batches(origin, list(header), late)

    @cached_property
    def top(self) -> list[Row]:
        return self.rows.head(PREAMBLE).select("line", "cells").rows()

    def numbered(self) -> Iterator[Row]:
        """Every row."""
        return chain.from_iterable(batch.select("line", "cells").iter_rows() for batch in self.rows)

    def body(self, below: int, width: int, fix: str) -> Batches:
        """The rows after the first `below`, of which the last is the header. None may go beyond `width` cells."""
        rows, repeats = self.rows.skip(below), []
        for batch in rows.tracked("checking rows"):
            if below and not self.headed:  # files joined end to end repeat the header
                header = self.top[below - 1][1]
                first = next(at for at, text in enumerate(header) if text)
                alike = batch.filter(column(first) == header[first])
                if lines := alike.filter(CELLS.list.join(SEVERAL) == SEVERAL.join(header))["line"].to_list():
                    batch, repeats = batch.filter(~pl.col("line").is_in(lines)), [SEVERAL.join(header)]
            over = batch.filter(CELLS.list.len() > width).filter(CELLS.list.slice(width).list.join("") != "")
            if over.height:
                advice = "Put quotes around a cell that holds the separator, or name" if self.delimited else "Name"
                line, cells = over["line"][0], filled(over["cells"][0].to_list())
                raise WalktalkError(
                    f"{self.origin.at(line)}: {cells} cells where {width} were expected. {advice} {fix}."
                )
        return rows.filter(CELLS.list.join(SEVERAL) != repeats[0]) if repeats else rows

    @property
    def delimited(self) -> bool:
        return self.origin.format in ("CSV", "TSV")

    def wanted(self, header: list[str]) -> list[bool]:
        """Whether each column is to be read."""
        return self.selection.columns(self.origin.title, header) if self.selection else [True] * len(header)

    def require(self, header: list[str], places: Iterable[int | None]) -> None:
        """Refuse to exclude a column that the table cannot be read without."""
        for text in (header[at] for at in places if at is not None and at < len(header)):
            if self.selection and self.selection.excludes(self.origin.title, text):
                raise WalktalkError(f"{self.origin.name} cannot be read without {text!r}, which --exclude names")

    def declarations(self, at: int | None, rows: pl.DataFrame) -> dict[str, pl.Expr]:
        """For a batch of rows, the `kind` and `exact` of one column's cells, if the source gives any."""
        found = {name: pl.col(f"{name} {at}") for name in ("kind", "exact") if f"{name} {at}" in rows}
        if at is not None and at in self.kinds:
            kind = pl.lit(self.kinds[at])
            found["kind"] = found["kind"].fill_null(kind) if "kind" in found else kind
        return found

    def has(self, header: list[str], wanted: str) -> bool:
        return wanted == "0" or place(header, wanted) is not None

    def flagged(self, header: list[str], key: str, layout: Layout) -> int | None:
        """The column that a flag names; None for 0."""
        wanted = str(layout.get(key))
        if (found := place(header, wanted)) is not None or wanted == "0":
            return found
        known = ", ".join(filter(None, header[:30]))
        raise WalktalkError(
            f"{self.origin.name} has no column {wanted!r} for --{key.replace('_', '-')}: it has {known}"
        )


def _tidy(origin: Origin, rows: pl.DataFrame, blanks: bool) -> pl.DataFrame:
    if (cells := rows["cells"].explode()).str.contains(UNTIDY).any():
        plain = not cells.str.contains(UNPLAIN).any()
        rows = rows.with_columns(CELLS.list.eval(tidied(pl.element(), plain)))
        cells = rows["cells"].explode()
    sizes = cells.str.len_bytes()
    if (sizes > MAX_CELL).any():
        long = rows.filter(CELLS.list.eval(pl.element().str.len_chars()).list.max() > MAX_CELL)
        if long.height:
            raise WalktalkError(f"{origin.at(long['line'][0])}: {TOO_LONG}")
    if blanks or not (sizes == 0).any():
        return rows
    return rows.filter(CELLS.list.eval(pl.element().str.len_bytes()).list.max() > 0)


def place(header: list[str], wanted: str) -> int | None:
    """A column by its number from 1, or else by its heading: as written, then loosely."""
    if wanted.isdecimal() and len(wanted) < 5 and 0 < int(wanted) <= len(header):
        return int(wanted) - 1
    spellings = (str.strip, heading, lambda text: heading(text.partition(":")[0]))
    found = (at for spell in spellings for at, text in enumerate(header) if spell(text) == spell(wanted) != "")
    return None if wanted == "0" else next(found, None)


def column(at: int | None) -> pl.Expr:
    return pl.lit("") if at is None else CELLS.list.get(at, null_on_oob=True).fill_null("")


def single(text: pl.Expr) -> pl.Expr:
    """A cell as one text, even if it held a list."""
    return text.str.replace_all(SEVERAL, ", ", literal=True)


def one_each(table: pl.DataFrame, name: str) -> pl.DataFrame:
    """A row for each value of the cells that held a list."""
    if not table[name].str.contains(SEVERAL, literal=True).any():
        return table
    return table.with_columns(pl.col(name).str.split(SEVERAL)).explode(name).with_columns(tidied(pl.col(name)))
