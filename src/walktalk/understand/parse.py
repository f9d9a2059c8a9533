"""What goes into understanding a message, and what comes out."""

from dataclasses import dataclass
from typing import Literal

from walktalk.query import Query
from walktalk.query.result import Result

Intent = Literal[
    "question",
    "profile",  # "tell me about X": the query's things are X
    "more",  # "show the rest"
    "help",
    "courtesy",
    "remark",
    "suggestion",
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
    words: str = ""  # what is missing or unknown, as the message has it
    about: str | None = None  # the type that a `missing` question is about, if that is clear
