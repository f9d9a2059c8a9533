"""What every talker is given, and what it returns."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from walktalk.graph import Route
from walktalk.graph.change import Change
from walktalk.link import Linker
from walktalk.read.dialogue import Label, Message, Turn
from walktalk.settings import Recipe
from walktalk.text.store import TextStore
from walktalk.training.nn.learner import Learner

Ranked = Sequence[tuple[Route, float]]  # the walker's routes with their scores, best first


@dataclass(frozen=True)
class Brief:
    """A turn to be written."""

    history: Sequence[Message]
    ranked: Ranked
    answer: Sequence[Route] = ()  # a route to each entity that answers the turn
    also: bool = False  # other answers were given earlier
    specific: bool = False  # the turn asks for `answer`, so a reply must name it
    support: Sequence[Route] = ()  # from each further name of the question to the answers that it picked
    counted: bool = False  # the turn asks how many answers there are

    @property
    def speaker(self) -> str:
        return "user" if self.history[-1].role == "assistant" else "assistant"


@dataclass(frozen=True)
class Draft:
    """A reply that has not been checked, and the routes that it rests on."""

    text: str
    evidence: Sequence[Route]


@dataclass(frozen=True)
class Token:
    """A word or a whole name of a draft, with what the decoder weighed just before it."""

    text: str
    gate: float  # g: the chance of a name, and not a word
    is_name: bool = False
    meta_paths: dict[str, float] = field(default_factory=dict)  # α, at a name


@dataclass(frozen=True)
class Lesson:
    """A turn with the reply that was given. `ranked` is empty for a talker that does not use the walker."""

    history: Sequence[Message]
    ranked: Ranked
    reply: Message
    labels: Sequence[Label]


class Talker(Learner):
    Settings: ClassVar[type[Recipe]]
    learns: ClassVar[bool] = True  # from dialogues, which it then needs
    uses_walker: ClassVar[bool] = False  # whether its lessons need the walker's routes

    def __init__(self, linker: Linker, settings: Recipe) -> None:
        super().__init__()
        self.linker, self.graph, self.settings = linker, linker.graph, settings

    def after(self, change: Change, linker: Linker) -> Self | None:
        """This talker on a changed graph, or None if it has weights for each entity."""
        moved = copy.copy(self)
        moved.linker, moved.graph, moved._modules = linker, linker.graph, dict(self._modules)
        return moved

    def absorb(self, turns: Sequence[Turn], store: TextStore) -> None:
        """Take from the training turns whatever is not learned by gradient, and build the layers that it sizes."""

    def learns_from(self, turn: Turn) -> bool:
        """Whether a turn can teach it anything. Saying no saves walking it."""
        return True

    def examples(self, lessons: Sequence[Lesson], store: TextStore, training: bool) -> list[Any]:
        """What `forward` and `validate` take."""
        raise NotImplementedError

    def drafts(self, brief: Brief) -> Iterator[Draft]:
        """A few replies, best first. The same brief gives the same drafts, on any thread."""
        raise NotImplementedError

    def weights(self, brief: Brief, draft: Draft) -> list[Token]:
        """How one of the brief's drafts was written, if the talker has a gate."""
        return []

    def describe(self) -> dict[str, Any]:
        """What `inspect` shows of the talker, as JSON values."""
        return {}
