"""Dialogues in JSON or JSON Lines: walktalk's own, and those of chat tools and data sets."""

import json
import re
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from walktalk.errors import WalktalkError
from walktalk.read.dialogue.fields import CONVERSATION, field, is_message, key, said
from walktalk.read.dialogue.kdconv import from_kdconv, is_kdconv
from walktalk.read.dialogue.logs import from_entries, holds_log
from walktalk.read.dialogue.speakers import Said, Transcript
from walktalk.read.files import lines

_OF_TEXTS = ("dialogue", "dialog", "utterances")  # under other keys, a list of texts may be an entity's property
_OF_MESSAGES = ("messages", "conversations", "conversation", "chatmessages", "turns", "chat", *_OF_TEXTS)
_OF_DIALOGUES = ("dialogues", "dialogs", "conversations", "chats", "data", "messages")
_START = re.compile(r'[\s\[]*+\{\s*["}]|\s*\[\s*\]')
_LINE = re.compile(r'^\{\s*"\w', re.MULTILINE)
_OPENING = re.compile(r'^[\s\[]{0,99}\{[^{\[]{0,999}"(?:messages|conversations)"\s*:\s*\[\s*\{', re.MULTILINE)
_EXPECTED = 'Each line must be one {"messages": [...]} object.'


def is_json(text: str) -> bool:
    """Whether the text starts as JSON, or has a line of it under a stray first one."""
    return bool(_START.match(text) or _LINE.search(text, 0, 200) or _OPENING.search(text, 0, 10_000))


def holds_chats(path: Path, text: str) -> bool:
    try:
        top = [record for _, record in islice(_records(path, text), 100)]
    except WalktalkError:
        return bool(_OPENING.search(text, 0, 10_000))
    if top and isinstance(top[0], dict) and ("@context" in top[0] or "@id" in top[0]):
        return False
    return any(map(_is_dialogue, top)) or top[:1] == [{"messages": []}] or holds_log(top)


def from_json(path: Path, text: str) -> Iterator[Transcript]:
    records = list(_records(path, text))
    top = [record for _, record in records[:10]]
    if any(map(is_message, top)) and not any(map(_is_dialogue, top)):
        for where, record in records:
            if not isinstance(record, dict):
                raise WalktalkError(f"{path}, {where}: expected a message object, like the others")
        yield from from_entries(path, records)
    elif records and all(is_kdconv(record) for _, record in records):
        yield from from_kdconv(path, records)
    else:
        yield from (transcript(path, where, record) for where, record in records)


def transcript(path: Path, where: str, record: object) -> Transcript:
    """One dialogue: a list of messages, or an object that has one. Bare texts alternate, from the user's."""
    if is_kdconv(record):
        return next(from_kdconv(path, [(where, record)]))
    if (messages := _messages(record)) is None:
        raise WalktalkError(f"{path}, {where}: no list of messages. {_EXPECTED}")
    places = [f"{where}, message {at + 1}" for at in range(len(messages))]
    if all(isinstance(message, str) for message in messages):
        return Transcript([Said(places[at], ("user", "assistant")[at % 2], text) for at, text in enumerate(messages)])
    return Transcript([found for pair in zip(places, messages, strict=True) if (found := said(path, *pair))])


def parse(path: Path, text: str, line: int = 1) -> Any:
    """JSON that starts on this line, with its numbers as written."""
    try:
        return json.loads(text, parse_int=str, parse_float=str, parse_constant=str, strict=False)
    except json.JSONDecodeError as error:
        problem = f"{error.msg.removesuffix(' at')} at character {error.colno}"
        raise WalktalkError(f"{path}, line {line + error.lineno - 1}: not valid JSON: {problem}") from error
    except RecursionError as error:
        raise WalktalkError(f"{path}, line {line}: the JSON is nested too deeply") from error


def _records(path: Path, text: str) -> Iterator[tuple[str, Any]]:
    """The lines of JSON Lines, or the items of one document's list, each with its place."""
    filled = [(number, line) for number, line in enumerate(lines(text), start=1) if line.strip()]
    # In one document, no object or list closes at the end of a line with another opening at the start of the next.
    if any(a.rstrip()[-1] in "}]" and b.lstrip()[0] in "{[" for (_, a), (_, b) in pairwise(filled[:10])):
        yield from ((f"line {number}", parse(path, line, number)) for number, line in filled)
        return
    document = parse(path, "\n".join(lines(text)))
    if isinstance(document, dict) and _is_collection(inner := field(document, _OF_DIALOGUES)):
        document = inner
    if isinstance(document, list):
        yield from ((f"item {number}", item) for number, item in enumerate(document, start=1))
    else:
        yield f"line {filled[0][0]}", document


def _is_collection(value: Any) -> bool:
    """Whether a value lists dialogues, or the messages of several."""
    first = value[0] if isinstance(value, list) and value else None
    return _is_dialogue(first) or (isinstance(first, dict) and is_message(first) and bool(key(first, CONVERSATION)))


def _messages(record: object) -> list[Any] | None:
    if isinstance(record, dict):
        record = field({name: value for name, value in record.items() if isinstance(value, list)}, _OF_MESSAGES)
    elif isinstance(record, list) and not all(isinstance(message, dict) for message in record):
        return None  # a triple, more likely
    return record if isinstance(record, list) else None


def _is_dialogue(record: object) -> bool:
    if not (messages := _messages(record)):
        return False
    if isinstance(record, dict) and isinstance(messages[0], str):
        return field(record, _OF_TEXTS) is messages
    return is_kdconv(record) or (any(map(is_message, messages)) if isinstance(record, dict) else holds_log(messages))
