"""Rows of text, whatever format they came from."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.read.formats.cells import SEVERAL, UNPLAIN, TooDeep, flat, tidied
from walktalk.read.formats.selection import Selection
from walktalk.read.layout import Layout
from walktalk.read.table import MAX_CELL, PREAMBLE, TOO_LONG, Row, filled, heading

log = logging.getLogger(__name__)

MAX_COLUMNS = 2_000
MAX_CELLS = 200_000_000  # rows times columns, empty cells too
CELLS = pl.col("cells")
PIECE = 250_000  # rows that are tidied at a time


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
    rows: pl.DataFrame  # `line`, and `cells`: a list of tidy texts, not all empty
    headed: bool | None = None  # whether the first row is a header; None leaves that to its looks
    among_others: bool = False  # then a flag may be meant for another table
    kinds: Mapping[int, str] = field(default_factory=dict)  # what the source declares a column to hold, by its place
    exact: pl.DataFrame | None = None  # `line`, `column`, `kind` and `exact`, for cells that the source holds as values
    note: Mapping[str, Any] = field(default_factory=dict)  # what its reader wants `inspect` to show
    selection: Selection | None = None  # of the columns to read

    @classmethod
    def of(cls, origin: Origin, rows: pl.DataFrame, headed: bool | None = None) -> "Grid":
        """From rows as they were written."""
        pieces = [_tidy(origin, rows.slice(at, PIECE)) for at in range(0, rows.height or 1, PIECE)]
        grid = cls(origin, pl.concat(pieces), headed)
        origin.check_size(0, max((filled(cells) for _, cells in grid.top), default=0))
        return grid

    @classmethod
    def of_columns(
        cls, origin: Origin, header: Sequence[str] | None, columns: pl.DataFrame, lines: Sequence[int] | None = None
    ) -> "Grid":
        """From columns of text, which may hold nulls. A header that is given has no line of its own."""
        if not columns.width:
            raise NoTable(f"{origin.name} is empty")
        rows = columns.select(cells=pl.concat_list(pl.all().fill_null("")))
        rows = rows.with_columns(line=pl.Series(lines or range(1, rows.height + 1), dtype=pl.Int64))
        if header is None:
            return cls.of(origin, rows)
        first = pl.DataFrame({"cells": [list(header)], "line": [0]}, schema=rows.schema)
        return cls.of(origin, pl.concat([first, rows]), headed=any(map(str.strip, header)))

    @classmethod
    def of_records(
        cls, origin: Origin, records: Sequence[Mapping[Any, Any]], lines: Sequence[int] | None = None
    ) -> "Grid":
        """Each key is a column."""
        rows = []
        for line, record in zip(lines or range(1, len(records) + 1), records, strict=True):
            try:
                rows.append(flat(record))
            except TooDeep as error:
                raise WalktalkError(f"{origin.at(line)}: {error}") from error
        header = list(dict.fromkeys(key for row in rows for key in row))
        origin.check_size(len(rows), len(header))
        columns = [pl.Series(str(at), [row.get(key) for row in rows], pl.String) for at, key in enumerate(header)]
        return cls.of_columns(origin, header, pl.DataFrame(columns), lines)

    @cached_property
    def top(self) -> list[Row]:
        return self.rows.select("line", "cells").head(PREAMBLE).rows()

    def body(self, below: int, width: int, fix: str) -> pl.DataFrame:
        """The rows after the first `below`, of which the last is the header. None may go beyond `width` cells."""
        rows = self.rows.slice(below)
        if below and not self.headed:  # files joined end to end repeat it
            header = self.top[below - 1][1]
            first = next(at for at, text in enumerate(header) if text)
            alike = rows.filter(column(first) == header[first]).filter(CELLS.list.join(SEVERAL) == SEVERAL.join(header))
            rows = rows.filter(~pl.col("line").is_in(alike["line"].to_list())) if alike.height else rows
        over = rows.filter(CELLS.list.len() > width).filter(CELLS.list.slice(width).list.join("") != "")
        if over.height:
            advice = "Put quotes around a cell that holds the separator, or name" if self.delimited else "Name"
            line, count = over["line"][0], filled(over["cells"][0].to_list())
            raise WalktalkError(f"{self.origin.at(line)}: {count} cells where {width} were expected. {advice} {fix}.")
        return rows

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

    def declarations(self, at: int | None, cells: pl.DataFrame) -> pl.DataFrame:
        """Cells of one column, which have a `line`, with the `kind` and `exact` that the source gives them, or null."""
        declared = pl.lit(None if at is None else self.kinds.get(at), pl.String)
        if (exact := self._exact_by_column.get((at,))) is None:
            return cells.with_columns(kind=declared, exact=pl.lit(None, pl.String))
        found = cells.join(exact.select("line", "kind", "exact"), on="line", how="left", maintain_order="left")
        return found.with_columns(pl.col("kind").fill_null(declared))

    @cached_property
    def _exact_by_column(self) -> dict[tuple[Any, ...], pl.DataFrame]:
        return {} if self.exact is None else self.exact.partition_by("column", as_dict=True)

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


def _tidy(origin: Origin, rows: pl.DataFrame) -> pl.DataFrame:
    plain = not rows["cells"].explode().str.contains(UNPLAIN).any()
    rows = rows.with_columns(pl.col("line").cast(pl.Int64), CELLS.list.eval(tidied(pl.element(), plain)))
    sizes = rows.select(CELLS.list.eval(pl.element().str.len_bytes()).list.max()).to_series()
    long = rows.filter(sizes > MAX_CELL).filter(CELLS.list.eval(pl.element().str.len_chars()).list.max() > MAX_CELL)
    if long.height:
        raise WalktalkError(f"{origin.at(long['line'][0])}: {TOO_LONG}")
    return rows.filter(sizes > 0)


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
