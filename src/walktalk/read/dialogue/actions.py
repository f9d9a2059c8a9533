"""A table with a whole dialogue in each cell of its `Messages` column: OpenDialKG's actions, or plain messages."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from walktalk.errors import WalktalkError, first_problem
from walktalk.graph import Triple
from walktalk.read.dialogue.chats import parse, transcript
from walktalk.read.dialogue.speakers import Said, Transcript
from walktalk.read.table import PREAMBLE, Row, heading


class _Metadata(BaseModel):
    path: tuple[Any, list[Triple], Any] | None = None  # score, triples, rendering


class _Action(BaseModel):
    type: str = ""
    sender: str = "assistant"
    message: str = ""
    metadata: _Metadata | None = None


_ACTIONS = TypeAdapter(list[_Action])
_LIST = re.compile(r"\[\s*\{")


def actions_column(rows: list[Row]) -> tuple[int, int] | None:
    """The header's place and the column named `Messages`, if a cell below it is a list of objects."""
    for at, (_, cells) in enumerate(rows[:PREAMBLE]):
        headings = [heading(cell) for cell in cells]
        if "messages" in headings:
            column = headings.index("messages")
            below = [cell for _, row in rows[at + 1 : at + PREAMBLE] for cell in row[column : column + 1] if cell]
            if any(map(_LIST.match, below)):
                return at, column
    return None


def from_actions(path: Path, rows: list[Row]) -> Iterator[Transcript]:
    found = actions_column(rows)
    assert found is not None
    at, column = found
    for line, cells in rows[at + 1 :]:
        if cells == rows[at][1]:  # files joined end to end
            continue
        items = parse(path, cells[column] if column < len(cells) else "", line)
        if not isinstance(items, list):
            raise WalktalkError(f"{path}, line {line}: Messages must be a JSON list")
        if any(isinstance(item, dict) and item.get("type") in ("chat", "action") for item in items):
            yield _transcript(path, f"line {line}", items)
        else:
            yield transcript(path, f"line {line}", {"messages": items})


def _transcript(path: Path, where: str, items: list[Any]) -> Transcript:
    """A path labels the next message, whoever sends it."""
    try:
        actions = _ACTIONS.validate_python(items)
    except ValidationError as error:
        raise WalktalkError(f"{path}, {where}: {first_problem(error)}. Messages must be a list of actions.") from error
    said: list[Said] = []
    paths: list[list[Triple]] = []
    for action in actions:
        if action.type == "chat":
            said.append(Said(where, action.sender, action.message, {"paths": paths}))
            paths = []
        elif action.metadata and action.metadata.path and action.metadata.path[1]:
            paths.append(action.metadata.path[1])
    return Transcript(said, paths)
