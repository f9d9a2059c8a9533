"""An answer's table, as aligned lines for a terminal or as CSV."""

import csv
import io
import json
import re
import sys
from collections.abc import Collection, Sequence

from walktalk.answer import Cell, Table
from walktalk.cli.terminal import safe

WIDEST = 80  # terminal columns for one cell
NARROWEST = 16  # that a column of text is cut down to, before the last columns are left out
GAP = "  "
# The page has the same rules for its CSV, in server/static/csv.js.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NEGATIVE_AMOUNT = re.compile(r"-[$€£]?[\d.,]*%?")
_LOSES_DIGITS = re.compile(r"\s*(0\d+|-?\d{16,})\s*")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*+"
_LIKE_A_VALUE = re.compile(rf"(?=.*\d)([\d\s.,:/()%$€£+-]|e|{_MONTH})+", re.IGNORECASE)  # 1-2, 1E5, SEPT2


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
    from wcwidth import wcswidth  # slow to import, and most answers print no table

    return int(wcswidth(text))


def _padded(text: str, width: int, right: bool) -> str:
    if _width(text) > width:
        text = text[: 4 * width]  # room for accents, without going over all of a long text
        while _width(text) >= width:
            text = text[:-1]
        text += "…"
    gap = " " * (width - _width(text))
    return gap + text if right else text + gap


def print_csv(table: Table, texts: Collection[str] = (), raw: bool = False) -> int:
    """As UTF-8, whatever the locale. Control characters are kept for a file or a pipe, and shown on a terminal.

    `texts` names the columns of text. Returns how many cells got an apostrophe, which none does if `raw`.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")
    shown = safe if sys.stdout.isatty() else str
    writer, guarded = csv.writer(sys.stdout), 0
    are_texts = [name in texts for name in table.columns]
    lines: list[Sequence[Cell]] = [table.columns, *table.rows]
    for row in lines:
        marks = [not raw and _needs_guard(cell, is_text) for cell, is_text in zip(row, are_texts, strict=True)]
        cells = (shown(cell) if isinstance(cell, str) else _cell_text(cell) for cell in row)
        writer.writerow(["'" * mark + cell for mark, cell in zip(marks, cells, strict=True)])
        guarded += sum(marks)
    return guarded


def _needs_guard(cell: Cell, is_text: bool) -> bool:
    """Whether a spreadsheet would run a cell as a formula, or take it for a number that it is not.

    >>> [_needs_guard(cell, False) for cell in ("=1+1", "-2+3", "00420", "-2.5%", "1-2")], _needs_guard("1-2", True)
    ([True, True, True, False, False], True)
    """
    if not isinstance(cell, str):
        return False
    is_formula = _FORMULA.match(cell) and (is_text or not _NEGATIVE_AMOUNT.fullmatch(cell))
    is_misread = _LOSES_DIGITS.fullmatch(cell) or (is_text and len(cell) < 40 and _LIKE_A_VALUE.fullmatch(cell))
    return bool(is_formula or is_misread)
