"""From what a file says, in its own words for who spoke, to checked dialogues between a user and an assistant."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from walktalk.errors import WalktalkError, first_problem
from walktalk.graph import Triple
from walktalk.read.dialogue.messages import Dialogue, LabelledMessage
from walktalk.read.table import heading

log = logging.getLogger(__name__)

MAX_MESSAGES = 5_000  # in one dialogue: each turn holds its whole history

_NAMES = {
    "user": "user usr human customer client visitor caller guest prompter enduser",
    "assistant": "assistant bot chatbot agent gpt chatgpt ai model support operator",
    "system": "system developer",
    "tool": "tool function functioncall functionresponse toolcall toolresponse observation ipython",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}


class Said(NamedTuple):
    where: str  # for a message about it: "line 3", or "dialogue 2, message 5"
    speaker: str
    text: Any
    labels: dict[str, Any] = {}  # noqa: RUF012


class Transcript(NamedTuple):
    said: list[Said]
    unspoken: Sequence[list[Triple]] = ()


def role_of(speaker: str) -> str | None:
    """
    >>> role_of("GPT"), role_of("Customer 12"), role_of("Ada")
    ('assistant', 'user', None)
    """
    return _ROLES.get(heading(speaker).rstrip("0123456789"))


def as_dialogues(path: Path, transcripts: Iterable[Transcript]) -> list[Dialogue]:
    dialogues = []
    guessed: dict[str, str] = {}
    for said, unspoken in transcripts:
        if len(said) > MAX_MESSAGES:
            raise WalktalkError(
                f"{path}, {said[MAX_MESSAGES].where}: a dialogue may have at most {MAX_MESSAGES:,} messages. "
                "Split it, or give each message a conversation_id."
            )
        roles = _roles([message.speaker for message in said])
        guessed |= {speaker: role for speaker, role in roles.items() if not role_of(speaker) and len(guessed) < 4}
        messages = [_checked(path, one, roles[one.speaker]) for one in said if roles[one.speaker] != "tool"]
        dialogues.append(Dialogue(messages=messages, unspoken=list(unspoken)))
    if guessed:
        shown = ", ".join(f"{speaker[:40]!r} for the {role}" for speaker, role in list(guessed.items())[:4])
        log.warning("%s: some speakers are not called user or assistant; taking, for example, %s", path, shown)
    return dialogues


def _roles(speakers: list[str]) -> dict[str, str]:
    """Speakers with names of their own are the assistant, but for the first of them where nobody else is the user."""
    known = {speaker: role_of(speaker) for speaker in dict.fromkeys(speakers)}
    user = None if "user" in known.values() else next((heading(s) or s for s, role in known.items() if not role), None)
    return {s: role or ("user" if (heading(s) or s) == user else "assistant") for s, role in known.items()}


def _checked(path: Path, said: Said, role: str) -> LabelledMessage:
    try:
        return LabelledMessage.model_validate({"role": role, "content": said.text} | said.labels)
    except ValidationError as error:
        raise WalktalkError(f"{path}, {said.where}: {first_problem(error)}") from error
