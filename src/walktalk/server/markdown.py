"""Answers as Markdown, which is how chat front ends show a reply, and back again when they send it as history."""

import json
import re

from walktalk.answer import Cell, Table

MOST_ROWS = 50
MOST_CHARACTERS = 10_000  # of a table's rows, since a client sends them back with every later turn
WIDEST = 200  # characters of one cell

# Only what could be markup is escaped, so that an ordinary sentence reads the same as plain text.
_MARKUP = re.compile(
    r"""[\\`*\[|~]
    | <(?!\s)
    | (?<![^\W_])_ | _(?![^\W_])  # within a word, an underscore is no emphasis
    | &(?=\#?\w{1,32};)
    | \$(?!\d)  # mathematics, where front ends set it, cannot end before a digit""",
    re.VERBOSE,
)
_BLOCK_START = re.compile(r"^(?=[#>]|[-+](?:\s|$)|--)|^\d{1,9}(?=[.)](?:\s|$))")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")
_TABLE = re.compile(r"^\|.*\n\|[-:| ]++\r?$(?:\n\|.*)*+(?:\s*\nand [\d,]+ more rows?\r?$)?", re.MULTILINE)


def as_markdown(text: str, table: Table | None) -> str:
    """A reply, with its table if that has several rows.

    >>> print(as_markdown("Two of *them*.", Table(["name", "price"], [["a|b", 2.5], ["c", None]], 3)))
    Two of \\*them\\*.
    <BLANKLINE>
    | name | price |
    | --- | ---: |
    | a\\|b | 2.5 |
    | c |  |
    <BLANKLINE>
    and 1 more row
    """
    sentence = _BLOCK_START.sub(r"\g<0>\\", _escaped(text))
    if table is None or len(table.rows) < 2:
        return sentence
    rules = ["---:" if table.is_numeric(at) else "---" for at in range(len(table.columns))]
    rows: list[str] = []
    for row in table.rows[:MOST_ROWS]:
        if sum(map(len, rows)) < MOST_CHARACTERS:
            rows.append(_line([_cell(cell) for cell in row]))
    parts = [sentence, "\n".join([_line([_cell(name) for name in table.columns]), _line(rules), *rows])]
    if more := table.total - len(rows):
        parts.append(f"and {more:,} more {'row' if more == 1 else 'rows'}")
    return "\n\n".join(parts)


def as_said(markdown: str) -> str:
    """A reply as the bot said it. With its table left in, every name there would count as brought up."""
    return _ESCAPED.sub(r"\1", _TABLE.sub("", markdown)).strip()


def _escaped(text: str) -> str:
    """Text on one line, since a line break would end a table's row or could start a heading."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.splitlines()).strip())


def _cell(cell: Cell) -> str:
    text = "" if cell is None else cell if isinstance(cell, str) else json.dumps(cell)
    return _escaped(text if len(text) <= WIDEST else text[: WIDEST - 1] + "…")


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
