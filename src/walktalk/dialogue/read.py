"""Dialogue files: JSON Lines, and OpenDialKG's CSV."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from walktalk.dialogue.messages import Dialogue, LabelledMessage, Role
from walktalk.errors import WalktalkError, first_problem
from walktalk.files import lines, read_text
from walktalk.graph import Triple
from walktalk.graph.table import PREAMBLE, heading, read_rows


class _Metadata(BaseModel):
    path: tuple[Any, list[Triple], Any] | None = None  # score, triples, rendering


class _Action(BaseModel):
    """An element of an OpenDialKG row's `Messages`."""

    type: str = ""
    sender: Role = "assistant"
    message: str = ""
    metadata: _Metadata | None = None


_ACTIONS = TypeAdapter(list[_Action])
_DIALOGUE_LINE = re.compile(r'^\{\s*"messages"\s*:', re.MULTILINE)


def holds_dialogues(path: Path) -> bool:
    """Whether a file is meant as dialogues, and not as a graph."""
    return _is_json(read_text(path)) or _messages_column(path) is not None


def read_dialogues(path: Path) -> list[Dialogue]:
    text = read_text(path)
    is_json = _is_json(text)
    if is_json and text.lstrip().startswith("["):
        return _from_list(path, text)
    rows = ((n, line) for n, line in enumerate(lines(text), start=1) if line.strip()) if is_json else _cells(path)
    dialogues = []
    for line, row in rows:
        try:
            dialogues.append(Dialogue.model_validate_json(row) if is_json else _from_actions(row))
        except ValidationError as error:
            hint = (
                ' Each line must be one {"messages": [...]} object.'
                if is_json
                else " Messages must be a JSON list of actions."
            )
            problem = first_problem(error).replace(" at line 1 column ", " at character ")
            raise WalktalkError(f"{path}, line {line}: {problem}.{hint}") from error
    if not dialogues:
        raise WalktalkError(f"{path} holds no dialogues")
    return dialogues


def _from_list(path: Path, text: str) -> list[Dialogue]:
    """The same objects as one JSON list."""
    try:
        dialogues = TypeAdapter(list[Dialogue]).validate_json(text)
    except ValidationError as error:
        raise WalktalkError(f'{path}: {first_problem(error)}. Expected {{"messages": [...]}} objects.') from error
    if not dialogues:
        raise WalktalkError(f"{path} holds no dialogues")
    return dialogues


def _is_json(text: str) -> bool:
    """Whether the text starts as JSON, or has a dialogue's line under a stray first one."""
    start = "".join(text.lstrip()[:80].split())
    return start.startswith(('{"', "{}", "[{", "[]")) or bool(_DIALOGUE_LINE.search(text, 0, 10_000))


def _messages_column(path: Path) -> tuple[int, int] | None:
    """The header's line and the column named `Messages`, if the cell below it is a list."""
    top = list(islice(read_rows(path, width=2), PREAMBLE))
    for at, (line, cells) in enumerate(top):
        headings = [heading(cell) for cell in cells]
        if "messages" in headings:
            column = headings.index("messages")
            below = [cell for _, row in top[at + 1 :] for cell in row[column : column + 1] if cell]
            if not below or any(cell.startswith("[") for cell in below):
                return line, column
    return None


def _cells(path: Path) -> Iterator[tuple[int, str]]:
    if (found := _messages_column(path)) is None:
        raise WalktalkError(
            f'{path} is not a dialogues file: expected JSON Lines of {{"messages": [...]}}, '
            "or a CSV whose Messages column holds OpenDialKG's actions"
        )
    header, column = found
    for line, cells in read_rows(path, width=2):
        if line > header:
            yield line, cells[column] if column < len(cells) else ""


def _from_actions(cell: str) -> Dialogue:
    """A path labels the next message, whoever sends it."""
    messages: list[LabelledMessage] = []
    paths: list[list[Triple]] = []
    for action in _ACTIONS.validate_json(cell):
        if action.type == "chat":
            messages.append(LabelledMessage(role=action.sender, content=action.message, paths=paths))
            paths = []
        elif action.metadata and action.metadata.path and action.metadata.path[1]:
            paths.append(action.metadata.path[1])
    return Dialogue(messages=messages, unspoken=paths)
