"""Dialogue files, told apart by their content. A kind's reader is imported when needed, as answering needs none."""

import csv
from collections.abc import Iterator
from pathlib import Path

from walktalk.errors import WalktalkError
from walktalk.graph.strings import tidy
from walktalk.read.dialogue.messages import Dialogue
from walktalk.read.dialogue.speakers import Transcript, as_dialogues
from walktalk.read.files import lines, read_text
from walktalk.read.table import Row, read_rows


def holds_dialogues(path: Path) -> bool:
    """Whether a file is meant as dialogues, and not as a graph. One that cannot be read is not."""
    from walktalk.read.dialogue import actions, chats, logs

    top: list[Row] = []
    try:
        if chats.is_json(text := read_text(path)):
            return chats.holds_chats(path, text)
        for row in read_rows(path, width=2):
            top.append(row)
            if len(top) == 100:
                break
    except WalktalkError:
        pass  # the rows above a broken one still tell
    return actions.actions_column(top) is not None or logs.holds_log_table(top)


def read_dialogues(path: Path) -> list[Dialogue]:
    from walktalk.read.dialogue.chats import from_json, is_json

    text = read_text(path, warn=True)
    if not (dialogues := as_dialogues(path, from_json(path, text) if is_json(text) else _from_rows(path, text))):
        raise WalktalkError(f"{path} holds no dialogues")
    return dialogues


def _from_rows(path: Path, text: str) -> Iterator[Transcript]:
    from walktalk.read.dialogue.actions import actions_column, from_actions
    from walktalk.read.dialogue.logs import from_table

    rows = list(read_rows(path, width=2))
    if len({len(cells) for _, cells in rows}) > 1:
        rows = _quoted_tabs(text) or rows
    return from_actions(path, rows) if actions_column(rows) else from_table(path, rows)


def _quoted_tabs(text: str) -> list[Row]:
    """A graph's tab-separated cells never span lines, but messages do: that reading holds if it evens out the rows."""
    reader, rows, line = csv.reader((line + "\n" for line in lines(text)), delimiter="\t", strict=True), [], 1
    try:
        for row in reader:
            if any(cells := [tidy(cell) for cell in row]):
                rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error:
        return []
    widths = {len(cells) for _, cells in rows}
    return rows if len(widths) == 1 and widths != {1} else []
