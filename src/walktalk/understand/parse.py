"""What goes into understanding a message, and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from walktalk.query import Query
from walktalk.query.result import Result

MOST_OFFERED = 10  # things that one reply suggests

Intent = Literal[
    "question",
    "profile",  # "tell me about X": the query's things are X
    "more",  # "show the rest"
    "help",
    "courtesy",
    "remark",
    "suggestion",  # its query, if it has one, gives the kind of thing that is wanted and this message's conditions
    "why",  # "why that one?"
    "connection",  # "how are A and B connected?"
    "common",  # "what do they have in common?"
    "comparison",  # "compare A and B"
    "missing",  # a question about something that the schema lacks
    "unknown",  # a question about a name or a value that the graph lacks
    "unsupported",  # a request that no query expresses
]


@dataclass(frozen=True)
class Exchange:
    """An earlier turn: what the user said, and the query that answered it, if one did."""

    text: str
    query: Query | None = None
    result: Result | None = None
    suggested: bool = False  # the query's things were offered as suggestions


def is_about_offer(history: Sequence[Exchange]) -> bool:
    """Whether the last turn suggested things, or the turns since one did have only asked about those."""
    asked_about: set[int] = set()
    for exchange in reversed(history):
        if exchange.result is None or len(exchange.result.entities) > MOST_OFFERED:
            return False
        if exchange.suggested:
            return asked_about <= {*exchange.result.entities.tolist()}
        asked_about.update(exchange.result.entities.tolist() or [-1])
    return False


@dataclass(frozen=True)
class Taste:
    """What a remark or a wish for suggestions says of the speaker. An entity may be a value, such as a genre."""

    liked: tuple[int, ...] = ()  # also what a suggestion should be similar to
    disliked: tuple[int, ...] = ()  # also what is ruled out: "not another Nolan"
    seen: tuple[int, ...] = ()  # read, owned, tried: known already, with no opinion given
    lifted: tuple[str, ...] = ()  # relations whose conditions hold no longer: "any price will do"
    waived: tuple[int, ...] = ()  # what was named as no longer required, or no longer ruled out


@dataclass(frozen=True)
class Name:
    """Words that a query takes for entities. Several entities share the name, or the part of it that was written."""

    words: str
    entities: tuple[int, ...]
    exact: bool  # the whole name or an alias, spelled right


@dataclass(frozen=True)
class Parse:
    """One way to understand a message."""

    intent: Intent
    confidence: float
    query: Query | None = None  # of a question or a profile; it stands alone, with every pronoun filled in
    result: Result | None = None
    names: tuple[Name, ...] = ()
    words: str = ""  # what is missing or unknown, or a bound that a wish does not apply, as the message has it
    about: str | None = None  # the type that a `missing` question is about, if that is clear
    taste: Taste = Taste()
    subjects: tuple[int, ...] = ()  # of "why", "connection", "common" and "comparison"
