"""The workbook that judges fill in."""

import textwrap
from collections.abc import Sequence
from io import BytesIO
from unicodedata import east_asian_width

from walktalk.errors import needing

with needing("judge"):
    import xlsxwriter  # type: ignore[import-untyped]

WIDTHS = {"ID": 13, "Conversation": 70, "Path A": 38, "Path B": 38, "Verdict": 11, "Notes": 24}
LINE, TALLEST = 15, 409  # points
CHOICES = ["A", "B", "Tie"]
INSTRUCTIONS = (
    "Read each conversation. Which path is the better thing for the next speaker to bring up: more natural, and more "
    "to the point? Under Verdict choose A, B, or Tie if they are equally good or equally bad. Leave it blank if you "
    "cannot tell. The sides are shuffled in every row. Work alone, leave the IDs as they are, and save as xlsx or CSV."
)


def workbook(rows: Sequence[Sequence[str]]) -> bytes:
    """Rows of id, conversation and two paths. Every cell is text, and both sides have one format."""
    file = BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet, wrapped = book.add_worksheet("Pairs"), {"text_wrap": True, "valign": "top"}
        ruled = wrapped | {"border": 1, "border_color": "#BFBFBF"}
        text = book.add_format(ruled | {"quote_prefix": True})  # even after a judge has edited the cell
        entry = book.add_format(ruled | {"num_format": "@", "bg_color": "#FFF9E5"})
        sheet.merge_range(0, 0, 0, 3, INSTRUCTIONS, book.add_format(wrapped))
        sheet.set_row(0, 48)
        sheet.write_row(1, 0, list(WIDTHS), book.add_format(ruled | {"bold": True, "bg_color": "#E7E6E6"}))
        for column, width in enumerate(WIDTHS.values()):
            sheet.set_column(column, column, width)
        for line, row in enumerate(rows, start=2):
            sheet.set_row(line, min(LINE * (max(map(_lines, row, WIDTHS.values())) + 1), TALLEST))
            for column, cell in enumerate(row):
                sheet.write_string(line, column, cell, text)
            sheet.write_row(line, len(row), [None, None], entry)
        last, verdict = len(rows) + 1, list(WIDTHS).index("Verdict")
        choice = {"validate": "list", "source": CHOICES, "error_message": "Choose A, B or Tie."}
        sheet.data_validation(2, verdict, last, verdict, choice)
        sheet.autofilter(1, 0, last, len(WIDTHS) - 1)
        sheet.freeze_panes(2, 0)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
    return file.getvalue()


def _lines(text: str, width: int) -> int:
    """About how many a cell takes. Not every spreadsheet fits a row to its text.

    >>> _lines("one two three\\nfour", 8), _lines("宮崎駿の映画", 8)
    (3, 2)
    """
    widened = "".join(letter * (2 if east_asian_width(letter) in "WF" else 1) for letter in text)
    return sum(len(textwrap.wrap(line, width)) for line in widened.splitlines())
