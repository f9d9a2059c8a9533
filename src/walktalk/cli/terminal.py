"""Printing for people. Whatever came from a file or a user stays text."""

import json
import logging
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any
from unicodedata import combining, east_asian_width

from walktalk.answer import Answer, Cell, with_arrows

MOST_PATHS = 8  # that are printed under a reply
WIDEST = 80  # characters that are printed of one cell
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def safe(text: object) -> str:
    r"""Show control characters instead of letting the terminal obey them.

    >>> print(safe("a\x1b[2Jb"))
    a\x1b[2Jb
    """
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text))


class Notes(logging.Handler):
    """Progress and warnings, on stderr."""

    def emit(self, record: logging.LogRecord) -> None:
        print("warning: " * (record.levelno >= logging.WARNING) + safe(record.getMessage()), file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def print_answer(answer: Answer, prompt: str = "") -> None:
    """The reply, and under it the first paths that it rests on, with their scores."""
    print(prompt + safe(answer.text))
    left = list(answer.evidence)
    walks: list[tuple[list[list[str]], str]] = []
    for path in sorted(answer.paths, key=lambda path: -len(path.triples)):
        if all(triple in answer.evidence for triple in path.triples) and path.triples[-1] in left:
            walks.append((path.triples, f"   {path.score:.2f}"))
            left = [triple for triple in left if triple not in path.triples]
    walks += [([triple], "") for triple in left]
    walks.sort(key=lambda walk: answer.evidence.index(walk[0][-1]))
    for triples, score in walks[:MOST_PATHS]:
        sources = (
            [s for triple in triples for s in answer.sources[answer.evidence.index(triple)]] if answer.sources else []
        )
        cited = f"   [{safe('; '.join(dict.fromkeys(sources)))}]" * bool(sources)
        print(" " * (len(prompt) or 2) + safe(with_arrows(triples)) + score + cited)
    if len(walks) > MOST_PATHS:
        print(" " * (len(prompt) or 2) + ("and more" if answer.sampled else f"and {len(walks) - MOST_PATHS} more"))


def print_result(answer: Answer, most: int) -> None:
    """A query's sentence, up to `most` rows of its table, and how the query was read."""
    print(safe(answer.text))
    if (table := answer.table) is not None and table.rows and most:
        print("", *_aligned(table.columns, table.rows[:most]), sep="\n")
        if (more := table.total - min(most, len(table.rows))) > 0:
            print(f"and {more:,} more {'row' if more == 1 else 'rows'}")
    print(f"\nRead as: {safe(answer.reading)}")


def _aligned(headings: Sequence[str], rows: Sequence[Sequence[Cell]]) -> list[str]:
    """The lines of a table. A column of numbers is set to the right."""
    columns = []
    for heading, cells in zip(headings, zip(*rows, strict=True), strict=True):
        texts = [_cell_text(cell) for cell in (heading, *cells)]
        width, right = max(map(_width, texts)), all(type(cell) in (int, float) or cell is None for cell in cells)
        texts.insert(1, "-" * width)
        gaps = (" " * (width - _width(text)) for text in texts)
        columns.append([gap + text if right else text + gap for text, gap in zip(texts, gaps, strict=True)])
    return ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]


def _cell_text(cell: Cell) -> str:
    text = "" if cell is None else safe(cell) if isinstance(cell, str) else json.dumps(cell)
    return text if len(text) <= WIDEST else text[: WIDEST - 1] + "…"


def _width(text: str) -> int:
    """The terminal columns that a text takes: two for a Chinese character, and none for an accent."""
    return sum(0 if combining(letter) else 2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def print_tree(values: Mapping[str, Any], indent: str = "") -> None:
    for name, value in values.items():
        if isinstance(value, Mapping) and value:
            print(f"{indent}{safe(name)}:")
            print_tree(value, indent + "  ")
        elif isinstance(value, list) and value:
            print(f"{indent}{safe(name)}:")
            for item in value:
                print(f"{indent}  {safe(' | '.join(item) if isinstance(item, list) else item)}")
        elif value not in ({}, [], None):
            print(f"{indent}{safe(name)}: {safe(value)}")


def print_table(columns: Mapping[str, Mapping[str, float]]) -> None:
    print(" " * 16 + "".join(f"{name:>11}" for name in columns))
    for row in dict.fromkeys(name for column in columns.values() for name in column):
        print(f"{row:16}" + "".join(f"{column.get(row, '-'):>11}" for column in columns.values()))
