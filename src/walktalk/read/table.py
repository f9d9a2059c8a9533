"""Rows of text from a delimited file, as people and spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from walktalk.errors import WalktalkError
from walktalk.graph.strings import tidy
from walktalk.read.files import lines, read_text

Row = tuple[int, list[str]]  # the line where a row starts, and its cells

SEPARATORS = "\t,;|"
PREAMBLE = 30  # rows that are read to find the separator and the header
MAX_CELL = 1_000_000
TOO_LONG = f"a cell is longer than the limit of {MAX_CELL:,} characters"
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_LITERAL = re.compile(r"[-+\d.,:eE]+|NA|TRUE|FALSE")  # what writers that quote all text leave bare
_SENTENCE = re.compile(r"(?:[^\s,;|]+[,;]? +){6,}[^\s,;|]*[.!?][\"'”’)]?\s*")


class Unclosed(WalktalkError):
    """The text ends inside the quotes of a row that starts at `line`."""

    line: int


def read_rows(path: Path, width: int) -> Iterator[Row]:
    """The rows that hold anything, each cell tidied. Empty last cells are kept."""
    text = lines(read_text(path))
    separator = find_separator(path, text, width)
    for line, row in split_rows(path, enumerate(text, start=1), separator, separator != "\t" or tabs_are_quoted(text)):
        if any(cells := [tidy(cell) for cell in row]):
            yield line, cells


def find_separator(path: Path, text: list[str], width: int) -> str:
    """The one that most often gives the first lines `width` cells or more."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    sample = [line[:100_000] for line in islice(filter(str.strip, text), 10 * PREAMBLE)]
    if sample and all(map(_SENTENCE.fullmatch, sample)):
        line = next(number for number, line in enumerate(text, start=1) if line.strip())
        raise WalktalkError(f"{path}, line {line}: this looks like prose, and not like a table")
    return max(SEPARATORS, key=lambda candidate: _fit(sample, candidate, width))


def split_rows(path: Path, text: Iterable[tuple[int, str]], separator: str, quoted: bool) -> Iterator[Row]:
    """The rows in numbered lines. A quoted cell may span several."""
    taken: list[int] = []

    def feed() -> Iterator[str]:
        for number, line in text:
            taken.append(number)
            yield line + "\n"

    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    try:
        for row in csv.reader(feed(), delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True):
            yield taken[0], row
            taken.clear()
    except csv.Error as error:
        problem = TOO_LONG if "field limit" in str(error) else error
        message = (
            f"{path}, line {taken[0]}: {problem}. Put a cell that holds a quote inside quotes, and double the quote."
        )
        if "unexpected end" not in str(error):
            raise WalktalkError(message) from error
        unclosed = Unclosed(message)
        unclosed.line = taken[0]
        raise unclosed from error


def filled(cells: list[str]) -> int:
    """How many cells a row has without its empty last ones."""
    count = len(cells)
    while count and not cells[count - 1]:
        count -= 1
    return count


def heading(cell: str) -> str:
    """A column's name without letter case, spaces or punctuation: `Head ID` is `headid`."""
    return re.sub(r"[\W_]+", "", cell.casefold())


def _fit(sample: list[str], separator: str, width: int) -> tuple[int, int, int]:
    """How many lines agree on one sufficient number of cells, then how many hold the separator at all.

    Of two that fit as well, the one that a space follows more often is punctuation.
    """
    widths = Counter(len(next(csv.reader([line], delimiter=separator, skipinitialspace=True))) for line in sample)
    spaced = sum(line.count(separator + " ") for line in sample) if separator in ",;" else 0
    if separator == "\t":
        widths = Counter(line.count("\t") + 1 for line in sample)
    return max((n for cells, n in widths.items() if cells >= width), default=0), widths.total() - widths[1], -spaced


def tabs_are_quoted(text: Iterable[str]) -> bool:
    """Whether a tab-separated file's quotes are a writer's, and not part of its names.

    They are if each one wraps a whole cell that needed it, or if all the text on their lines is wrapped.
    """
    for line in text:
        if '"' in line:
            cells = [cell for cell in line.split("\t") if cell]
            marked = [cell for cell in cells if '"' in cell]
            if not all(_QUOTED.fullmatch(cell) for cell in marked):
                return False
            bare = [cell for cell in cells if '"' not in cell]
            all_text = not bare or (len(marked) > 1 and all(map(_LITERAL.fullmatch, bare)))
            if not all_text and not all(re.search('[",]', cell[1:-1]) for cell in marked):
                return False
    return True
