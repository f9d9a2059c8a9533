"""What chat tools call the parts of a message, as JSON keys and as column headings. Earlier names win."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from walktalk.errors import WalktalkError
from walktalk.read.dialogue.speakers import Said, role_of
from walktalk.read.table import heading

_TALKS = ("conversation", "conv", "dialogue", "dialog", "chat", "thread", "session", "ticket", "call")
CONVERSATION = tuple(talk + suffix for suffix in ("id", "number", "no", "") for talk in _TALKS)
SPEAKER = (
    *("role", "speakerrole", "sendertype", "authortype", "speaker", "sender", "from", "author", "participant", "who"),
    *("speakername", "sendername", "authorname", "speakerid", "senderid", "authorid", "username", "user"),
)
TEXT = ("content", "text", "message", "utterance", "messagetext", "body", "msg", "value")
ORDER = (
    *("turn", "turnid", "turnindex", "turnnumber", "messageindex", "sequence", "seq", "position"),
    *("timestamp", "createdat", "sentat", "datetime"),
)
_LABELS = ("paths", "starts", "targets")


def key(keys: Iterable[str], names: tuple[str, ...]) -> str | None:
    """The key that is the first of these names, whatever its letter case and punctuation.

    >>> key(["Text", "Conversation ID"], CONVERSATION)
    'Conversation ID'
    """
    return _key(tuple(keys), names)


@lru_cache(maxsize=256)
def _key(keys: tuple[str, ...], names: tuple[str, ...]) -> str | None:
    spelled = {heading(found): found for found in reversed(keys)}
    return next((spelled[name] for name in names if name in spelled), None)


def field(record: dict[str, Any], names: tuple[str, ...]) -> Any:
    return None if (found := key(record, names)) is None else record[found]


def is_message(value: object) -> bool:
    return isinstance(value, dict) and key(value, SPEAKER) is not None and key(value, TEXT) is not None


def speaker_of(record: dict[str, Any]) -> str:
    speaker = field(record, SPEAKER)
    if isinstance(speaker, dict):
        speaker = field(speaker, ("role", "type", "name", "id"))
    return speaker.strip() if isinstance(speaker, str) else ""


def said(path: Path, where: str, record: object) -> Said | None:
    """A message object, or nothing for one that has no words, such as a call of a tool or a picture."""
    if not isinstance(record, dict) or not (speaker := speaker_of(record)):
        raise WalktalkError(f'{path}, {where}: no speaker. A message is {{"role": ..., "content": ...}}.')
    if role_of(speaker) == "tool" or (key(record, TEXT) is None and "tool_calls" in record):
        return None
    if key(record, TEXT) is None:
        raise WalktalkError(f'{path}, {where}: no text. A message is {{"role": ..., "content": ...}}.')
    text, labels = field(record, TEXT), {name: record[name] for name in _LABELS if name in record}
    if isinstance(text, list):
        parts = (part.get("text") if isinstance(part, dict) else part for part in text)
        text = "\n".join(part for part in parts if isinstance(part, str)) or None
    if text is None and not any(labels.values()):
        return None
    return Said(where, speaker, "" if text is None else text, labels)
