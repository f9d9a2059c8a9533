"""What a conversation has said about suggestions so far, and what one turn offers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from walktalk.query.types import Condition, Order
from walktalk.talk.talker import Ranked


@dataclass(frozen=True)
class Preferences:
    """Each holds until a message changes it."""

    liked: tuple[int, ...] = ()
    disliked: tuple[int, ...] = ()
    seen: frozenset[int] = frozenset()
    known: frozenset[int] = frozenset()  # seen, offered already, or otherwise brought up
    told: frozenset[int] = frozenset()  # named in answers to questions: offered only when nothing else is left
    interest: Mapping[int, float] = field(default_factory=dict)  # where attention starts; the latest weigh most
    kind: str | None = None  # the type of thing that is wanted
    conditions: tuple[Condition, ...] = ()
    order: Order | None = None  # the end of a scale that is preferred: "something cheap"
    asked: bool = False  # suggestions have been asked for
    offered: tuple[int, ...] = ()  # by the last reply that offered anything


@dataclass(frozen=True)
class Offer:
    """The outcome of one wish for suggestions."""

    preferences: Preferences  # as they were applied
    things: Sequence[int] = ()  # to offer, the best first
    ranked: Ranked = ()  # routes to those, and to the further candidates
    among: Sequence[int] = ()  # the things that the user asked to choose from
    wanted: int = 1  # how many were asked for
    dropped: Sequence[Condition] = ()  # new conditions that left nothing, and are not kept for the next turn
