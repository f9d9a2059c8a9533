"""CSV and TSV. Polars splits the lines, but for those with quotes, which need the standard library's strictness."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.read.formats.cells import SEVERAL
from walktalk.read.formats.grid import Grid, Origin
from walktalk.read.table import find_separator, split_rows, tabs_are_quoted

TEXT = pl.col("text")
PIECE = 1 << 23  # characters


def read_delimited(path: Path, text: str, width: int, title: str, header: str) -> Grid:
    """A `header` from another file is line 0."""
    lines = pl.concat([pl.Series("text", [header]), *map(_lines, _pieces(text))]).to_frame().with_row_index("line")
    separator = find_separator(path, [header] if header else lines["text"][1:2_000].to_list(), width)
    origin = Origin(str(path), "TSV" if separator == "\t" else "CSV", title=title)
    rows = _rows(path, lines, separator)
    del lines
    return Grid.of(origin, rows)


def _pieces(text: str) -> Iterator[str]:
    """The text cut at some of its line ends, so that no step copies all of it."""
    start = 0
    while (stop := text.find("\n", start + PIECE)) >= 0:
        yield text[start:stop].removesuffix("\r")
        start = stop + 1
    yield text[start:]


def _lines(text: str) -> pl.Series:
    return pl.Series("text", [text.replace("\r\n", "\n").replace("\r", "\n")]).str.split("\n").explode()


def _rows(path: Path, lines: pl.DataFrame, separator: str) -> pl.DataFrame:
    rows = lines.select("line", cells=TEXT.str.split(separator))
    if not (marked := lines["text"].str.contains('"', literal=True)).any():
        return rows
    if separator == "\t" and not tabs_are_quoted(lines["text"].filter(marked)):
        if rows.filter(lines["text"] != "")["cells"].list.len().n_unique() > 1:
            with suppress(WalktalkError):
                if _mends(parsed := _parsed(path, lines, separator)):
                    return parsed
        return rows
    quoted = _parsed(path, lines.filter(marked), separator)
    if quoted.height < marked.sum():  # a cell spans lines
        return _parsed(path, lines, separator)
    return pl.concat([rows.filter(~marked), quoted]).sort("line")


def _mends(parsed: pl.DataFrame) -> bool:
    """Whether quotes make a ragged TSV even without swallowing a tab, as when a spreadsheet's cell has two lines."""
    cells = parsed["cells"].filter(parsed["cells"].list.join("") != "")
    return cells.list.len().n_unique() == 1 and not cells.explode().str.contains("\t", literal=True).any()


def _parsed(path: Path, lines: pl.DataFrame, separator: str) -> pl.DataFrame:
    numbers: list[int] = []

    def joined() -> Iterator[str]:
        for line, cells in split_rows(path, lines.iter_rows(), separator, quoted=True):
            numbers.append(line)
            yield SEVERAL.join(cells)

    cells = pl.Series(joined(), dtype=pl.String).str.split(SEVERAL)
    return pl.DataFrame({"line": pl.Series(numbers, dtype=lines["line"].dtype), "cells": cells})
