"""What a turn calls for."""

from collections.abc import Sequence
from dataclasses import dataclass

from walktalk.answer import Status
from walktalk.dialogue import Message
from walktalk.link import Linker
from walktalk.talk.talker import Brief, Ranked


@dataclass(frozen=True)
class Plan:
    status: Status
    brief: Brief | None = None
    text: str = ""


def plan(history: Sequence[Message], ranked: Ranked, given: bool, linker: Linker) -> Plan:
    if not ranked or not (given or any(linker.read(message.content).sure for message in history[-40:])):
        return Plan("no_entity", text="I found nothing in the graph about that.")
    return Plan("answered", Brief(history, ranked, [ranked[0][0]]))
