"""CSV and TSV. Polars splits the lines, but for those with quotes, which need the standard library's strictness."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from walktalk.graph.formats.cells import SEVERAL
from walktalk.graph.formats.grid import Grid, Origin
from walktalk.graph.table import find_separator, split_rows, tabs_are_quoted

TEXT = pl.col("text")


def read_delimited(path: Path, text: str, width: int, title: str, header: str) -> Grid:
    """A `header` from another file is line 0."""
    text = f"{header}\n{text}"
    whole = pl.Series("text", [text.replace("\r\n", "\n").replace("\r", "\n")])
    lines = whole.str.split("\n").explode().to_frame().with_row_index("line")
    separator = find_separator(path, [header] if header else lines["text"][1:2_000].to_list(), width)
    rows = lines.select("line", cells=TEXT.str.split(separator))
    marked = lines["text"].str.contains('"', literal=True)
    if marked.any() and (separator != "\t" or tabs_are_quoted(lines["text"].filter(marked))):
        quoted = _parsed(path, lines.filter(marked), separator)
        spans_lines = quoted.height < marked.sum()
        rows = (
            _parsed(path, lines, separator) if spans_lines else pl.concat([rows.filter(~marked), quoted]).sort("line")
        )
    return Grid.of(Origin(str(path), "TSV" if separator == "\t" else "CSV", title=title), rows, plain=text.isascii())


def _parsed(path: Path, lines: pl.DataFrame, separator: str) -> pl.DataFrame:
    numbers: list[int] = []

    def joined() -> Iterator[str]:
        for line, cells in split_rows(path, lines.iter_rows(), separator, quoted=True):
            numbers.append(line)
            yield SEVERAL.join(cells)

    cells = pl.Series(joined(), dtype=pl.String).str.split(SEVERAL)
    return pl.DataFrame({"line": pl.Series(numbers, dtype=lines["line"].dtype), "cells": cells})
