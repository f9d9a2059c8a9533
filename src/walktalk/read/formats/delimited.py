"""CSV and TSV, a block of text at a time.

Polars splits the lines, but for those with quotes, which need the standard library's strictness.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from walktalk.errors import WalktalkError
from walktalk.graph.batches import Batches, sliced
from walktalk.read.formats.cells import SEVERAL
from walktalk.read.formats.grid import Grid, Origin
from walktalk.read.formats.records import without_spelled_vectors
from walktalk.read.table import Unclosed, find_separator, split_rows, tabs_are_quoted

TEXT = pl.col("text")
MAX_LINE = 50_000_000  # characters
LOOKED_AT = 2_000  # lines, for the separator
_LIST_OF_NUMBERS = re.compile(r"[\[(]\s*[-+.\d][-+.\deE,\s]{30}")  # how one starts


def read_delimited(path: Path, text: Iterable[str], width: int, title: str, header: str) -> Grid:
    """`text` may be cut anywhere. A `header` from another file is line 0."""
    has_lists = False

    def noting_lists(pieces: Iterable[str]) -> Iterator[str]:
        nonlocal has_lists
        for piece in pieces:
            has_lists = has_lists or (("[" in piece or "(" in piece) and bool(_LIST_OF_NUMBERS.search(piece)))
            yield piece

    lines, first = _lines(header, noting_lists(_pieces(path, text))), list[pl.DataFrame]()
    while sum(map(len, first)) < LOOKED_AT and (more := next(lines, None)) is not None:
        first.append(more)
    separator = find_separator(path, [header] if header else pl.concat(first)["text"][1:LOOKED_AT].to_list(), width)
    origin, lines = Origin(str(path), "TSV" if separator == "\t" else "CSV", title=title), chain(first, lines)
    grid = Grid.of(origin, _tabbed(path, Batches(lines)) if separator == "\t" else _quoted(path, lines, separator))
    return without_spelled_vectors(grid) if has_lists else grid


def _pieces(path: Path, text: Iterable[str]) -> Iterator[str]:
    """The text cut at some of its line ends, which are left out. The others become LF."""
    blocks = iter(text)
    rest = next(blocks, "")
    for block in blocks:
        stop = max(rest.rfind("\n"), rest.rfind("\r", 0, -1))  # a last CR may be half of a CRLF
        if stop >= 0:
            yield _with_lf(rest[: stop - 1] if stop and rest[stop - 1 : stop + 1] == "\r\n" else rest[:stop])
        if len(rest) - stop > MAX_LINE:
            raise WalktalkError(f"{path}: a line is longer than the limit of {MAX_LINE:,} characters")
        rest = rest[stop + 1 :] + block
    yield _with_lf(rest)


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _lines(header: str, pieces: Iterable[str]) -> Iterator[pl.DataFrame]:
    """Batches of `line` and `text`."""
    count = 0
    for piece in pieces:
        lines = pl.Series("text", [piece if count else f"{header}\n{piece}"]).str.split("\n").explode().to_frame()
        yield from sliced(_compact(lines).select(pl.int_range(count, count + lines.height).alias("line"), TEXT))
        count += lines.height


def _split(lines: pl.DataFrame, separator: str) -> pl.DataFrame:
    return _compact(lines.select("line", cells=TEXT.str.split(separator)))


def _compact(split: pl.DataFrame) -> pl.DataFrame:
    """A copy without the room that Polars sets aside to split a text, 16 times its size, which `ulimit` counts."""
    return split[np.arange(split.height)]


def _marked(lines: pl.DataFrame) -> pl.Series:
    return lines["text"].str.contains('"', literal=True)


def _tabbed(path: Path, lines: Batches) -> Iterable[pl.DataFrame]:
    """The whole of a TSV decides whether its quotes are a writer's."""
    if tabs_are_quoted(text for batch in lines for text in batch["text"].filter(_marked(batch))):
        return _quoted(path, lines, "\t")
    tabs = TEXT.filter(TEXT != "").str.count_matches("\t", literal=True).unique()
    if len({count for batch in lines for count in batch.select(tabs).to_series()}) > 1:
        with suppress(WalktalkError):
            if _mends(_quoted(path, lines, "\t")):
                return _quoted(path, lines, "\t")
    return (_split(batch, "\t") for batch in lines)


def _mends(parsed: Iterable[pl.DataFrame]) -> bool:
    """Whether quotes make a ragged TSV even without swallowing a tab, as when a spreadsheet's cell has two lines."""
    widths: set[int] = set()
    for batch in parsed:
        cells = batch["cells"].filter(batch["cells"].list.join("").str.strip_chars(" ") != "")
        widths.update(cells.list.len().unique())
        if len(widths) > 1 or cells.explode().str.contains("\t", literal=True).any():
            return False
    return bool(widths)


def _quoted(path: Path, batches: Iterable[pl.DataFrame], separator: str) -> Iterator[pl.DataFrame]:
    """The rows. One that a batch leaves inside quotes goes on in the next."""
    unfinished, unclosed = list[pl.DataFrame](), None
    for batch in batches:
        lines = pl.concat([*unfinished, batch])
        rows, marked, unclosed = _split(lines, separator), _marked(lines), None
        if marked.any():
            quoted, _ = _parsed(path, lines.filter(marked), separator)
            if quoted.height == marked.sum():
                rows = pl.concat([rows.filter(~marked), quoted]).sort("line")
            else:  # a cell spans lines
                rows, unclosed = _parsed(path, lines, separator)
        unfinished = [lines.filter(pl.col("line") >= unclosed.line)] if unclosed else []
        yield rows
    if unclosed:
        raise unclosed


def _parsed(path: Path, lines: pl.DataFrame, separator: str) -> tuple[pl.DataFrame, Unclosed | None]:
    """The whole rows, and the error for a last one that is not."""
    numbers, texts, unclosed = [], [], None
    try:
        for line, cells in split_rows(path, lines.iter_rows(), separator, quoted=True):
            numbers.append(line)
            texts.append(SEVERAL.join(cells))
    except Unclosed as error:
        unclosed = error
    split = pl.Series(texts, dtype=pl.String).str.split(SEVERAL)
    return pl.DataFrame({"line": pl.Series(numbers, dtype=pl.Int64), "cells": split}), unclosed
