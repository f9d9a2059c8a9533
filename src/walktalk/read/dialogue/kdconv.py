"""KdConv's dialogues: two people take turns, and `attrs` lists the facts that a message used."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from walktalk.errors import WalktalkError, first_problem
from walktalk.graph.graph import REVERSE, Triple
from walktalk.read.dialogue.fields import SPEAKER, key
from walktalk.read.dialogue.speakers import Said, Transcript
from walktalk.read.kdconv import cell


class _Fact(BaseModel):
    name: str
    attrname: str
    attrvalue: str

    def triple(self) -> Triple:
        return cell(self.name), cell(self.attrname), cell(self.attrvalue)


class _Message(BaseModel):
    message: str
    attrs: list[_Fact] | None = None


class _Dialogue(BaseModel):
    name: str = ""  # the entity that the talk opens with
    messages: list[_Message]


def is_kdconv(record: object) -> bool:
    """Whether an object's first message has a `message`, and no speaker."""
    messages = record.get("messages") if isinstance(record, dict) else None
    first = messages[0] if isinstance(messages, list) and messages else None
    return isinstance(first, dict) and "message" in first and key(first, SPEAKER) is None


def from_kdconv(path: Path, records: list[tuple[str, Any]]) -> Iterator[Transcript]:
    dialogues = []
    for where, record in records:
        try:
            dialogues.append((where, _Dialogue.model_validate(record)))
        except ValidationError as error:
            raise WalktalkError(f"{path}, {where}: {first_problem(error)}") from error
    subjects = {cell(fact.name) for _, one in dialogues for message in one.messages for fact in message.attrs or ()}
    subjects |= {cell(dialogue.name) for _, dialogue in dialogues}
    for where, dialogue in dialogues:
        heard, said = cell(dialogue.name), []
        for at, message in enumerate(dialogue.messages):
            facts = list(dict.fromkeys(fact.triple() for fact in message.attrs or ()))
            labels = {"paths": _walks(facts, heard, subjects)}
            said.append(Said(f"{where}, message {at + 1}", ("user", "assistant")[at % 2], message.message, labels))
            ends = (end for head, _, tail in facts for end in (head, tail) if end in subjects)
            heard = "\n".join((heard, cell(message.message), *ends))
        yield Transcript(said)


def _walks(facts: list[Triple], heard: str, subjects: set[str]) -> list[list[Triple]]:
    """Each fact as a walk from what the talk already holds to what is new.

    That is nearly always from head to tail. A new head is reached through another of the message's facts, or else
    backwards from its tail, unless that is a mere value: two parks that are both free do not lead to each other.
    """
    leads = {tail: (head, relation, tail) for head, relation, tail in reversed(facts) if head in heard}
    walks = []
    for head, relation, tail in facts:
        if head not in heard and head in leads and leads[head][0] != tail:
            walks.append([leads[head], (head, relation, tail)])
        elif head not in heard and tail in subjects and tail in heard:
            walks.append([(tail, REVERSE + relation, head)])
        else:
            walks.append([(head, relation, tail)])
    return walks
