"""An answer's table, as aligned lines for a terminal or as CSV."""

import csv
import io
import json
import re
import sys
from collections.abc import Sequence

from wcwidth import wcswidth

from walktalk.answer import Cell, Table
from walktalk.cli.terminal import safe

WIDEST = 80  # terminal columns for one cell
NARROWEST = 16  # that a column of text is cut down to, before the last columns are left out
GAP = "  "
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NEGATIVE_AMOUNT = re.compile(r"-[$€£]?[\d.,]*%?")


def aligned(table: Table, most: int, room: int = sys.maxsize) -> list[str]:
    """Up to `most` rows in lines of `room` terminal columns. Numbers are set to the right, and are never cut."""
    rows = table.rows[:most]
    columns = [[_cell_text(cell) for cell in cells] for cells in zip(table.columns, *rows, strict=True)]
    numeric = [table.is_numeric(at) for at in range(len(columns))]
    wanted = [max(map(_width, texts)) for texts in columns]
    needed = [
        max(map(_width, texts[1:])) if is_numeric else 0 for texts, is_numeric in zip(columns, numeric, strict=True)
    ]
    widths = _fitted(wanted, needed, room)
    padded = [
        [_padded(text, width, is_numeric) for text in (texts[0], "-" * width, *texts[1:])]
        for texts, width, is_numeric in zip(columns, widths, numeric, strict=False)
    ]
    lines = [GAP.join(line).rstrip() for line in zip(*padded, strict=True)]
    left_out = {"row": table.total - len(rows), "column": len(columns) - len(widths)}
    more = [f"and {count:,} more {noun}{'s' * (count > 1)}" for noun, count in left_out.items() if count]
    return [*lines, " ".join(more)] if more else lines


def _fitted(wanted: Sequence[int], needed: Sequence[int], room: int) -> list[int]:
    """The widths of as many columns as fit, with the widest cut first.

    >>> _fitted([60, 5, 30], [0, 5, 0], 60), _fitted([60, 5, 30], [0, 5, 0], 30)
    ([25, 5, 25], [23, 5])
    """
    for count in range(min(len(wanted), room), 0, -1):
        for cap in range(WIDEST, NARROWEST - 1, -1):
            widths = [max(min(want, cap), need) for want, need in zip(wanted[:count], needed, strict=False)]
            if sum(widths) + len(GAP) * (count - 1) <= room:
                return widths
    return [max(min(wanted[0], NARROWEST), needed[0])]


def _cell_text(cell: Cell) -> str:
    return "" if cell is None else safe(cell) if isinstance(cell, str) else json.dumps(cell)


def _width(text: str) -> int:
    """The terminal columns that a text takes: two for a Chinese character or an emoji, and none for an accent."""
    return int(wcswidth(text))


def _padded(text: str, width: int, right: bool) -> str:
    if _width(text) > width:
        text = text[: 4 * width]  # room for accents, without going over all of a long text
        while _width(text) >= width:
            text = text[:-1]
        text += "…"
    gap = " " * (width - _width(text))
    return gap + text if right else text + gap


def print_csv(table: Table) -> None:
    """As UTF-8, whatever the locale. Control characters are kept for a file or a pipe, and shown on a terminal."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")
    shown = safe if sys.stdout.isatty() else str
    writer = csv.writer(sys.stdout)
    lines: list[Sequence[Cell]] = [table.columns, *table.rows]
    for row in lines:
        writer.writerow([shown(_inert(cell)) if isinstance(cell, str) else _cell_text(cell) for cell in row])


def _inert(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe first.

    >>> _inert("=1+1"), _inert("-2+3"), _inert("-2.5%")
    ("'=1+1", "'-2+3", '-2.5%')
    """
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_AMOUNT.fullmatch(text) else text
