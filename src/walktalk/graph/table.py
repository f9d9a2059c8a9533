"""Rows of text from a delimited file, as people and spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from walktalk.errors import WalktalkError
from walktalk.files import lines, read_text
from walktalk.graph.strings import tidy

Row = tuple[int, list[str]]  # the line where a row starts, and its cells

SEPARATORS = "\t,;|"
PREAMBLE = 30  # rows that are read to find the separator and the header
MAX_CELL = 10_000_000
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_LITERAL = re.compile(r"[-+\d.,:eE]+|NA|TRUE|FALSE")  # what writers that quote all text leave bare
_JSON = re.compile(r'[\[{\s]*(?:[\[{]\s*$|\{\s*"|\[\s*")')
_SENTENCE = re.compile(r"(?:[^\s,;|]+[,;]? +){6,}[^\s,;|]*[.!?][\"'”’)]?\s*")


def read_rows(path: Path, width: int) -> Iterator[Row]:
    """The rows that hold anything, each cell tidied. Empty last cells are kept.

    The separator is the one that most often gives `width` cells or more.
    """
    text = lines(read_text(path))
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    sample = list(islice(filter(str.strip, text), 10 * PREAMBLE))
    separator = max(SEPARATORS, key=lambda candidate: _fit(sample, candidate, width))
    if sample and _JSON.match(sample[0]):
        raise WalktalkError(f"{path} looks like JSON; a graph or an entities table is a CSV or TSV file")
    if sample and all(map(_SENTENCE.fullmatch, sample)):
        raise WalktalkError(f"{path}, line {text.index(sample[0]) + 1}: this looks like prose, and not like a table")
    quoted = separator != "\t" or _tabs_are_quoted(text)
    reader = csv.reader(
        (line + "\n" for line in text),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for row in reader:
            cells = [tidy(cell) for cell in row]
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise WalktalkError(
            f"{path}, line {line}: {error}. Put a cell that holds a quote inside quotes, and double the quote."
        ) from error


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


def _tabs_are_quoted(text: list[str]) -> bool:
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
