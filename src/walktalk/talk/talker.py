"""What every talker is given, and what it returns."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from walktalk.graph import Graph, Route
from walktalk.graph.change import Change
from walktalk.read.dialogue import Message
from walktalk.settings import Recipe, Strict

if TYPE_CHECKING:  # a query is worded without them, and they import Numba and the encoder
    from walktalk.link import Linker
    from walktalk.text.embeddings import Embeddings

Ranked = Sequence[tuple[Route, float]]  # the walker's routes with their scores, best first


@dataclass(frozen=True)
class Brief:
    """A turn to be written."""

    history: Sequence[Message]
    ranked: Ranked  # empty for a question, which takes no walk
    answer: Sequence[Route] = ()  # a route to each entity that answers the turn
    also: bool = False  # other answers were given earlier
    specific: bool = False  # the turn asks for `answer`, so a reply must name it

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


class Talker:
    """Puts a turn's facts into words, from the graph alone."""

    Settings: ClassVar[type[Strict]]
    has_entity_weights: ClassVar[bool] = False  # so that its graph cannot change

    def __init__(self, graph: Graph, settings: Strict) -> None:
        self.graph, self.settings = graph, settings

    @classmethod
    def create(cls, graph: Graph, linker: "Linker", embeddings: "Embeddings", settings: Any) -> Self:
        """Make one from whichever of a model's parts its kind needs."""
        return cls(graph, settings)

    def after(self, change: Change, linker: "Linker", embeddings: "Embeddings") -> Self:
        """This talker on a changed graph."""
        moved = copy.copy(self)
        moved.graph = change.new
        return moved

    def drafts(self, brief: Brief) -> Iterator[Draft]:
        """A few replies, best first. The same brief gives the same drafts, on any thread."""
        raise NotImplementedError

    def weights(self, brief: Brief, draft: Draft) -> list[Token]:
        """How one of the brief's drafts was written, if the talker has a gate."""
        return []

    def describe(self) -> dict[str, Any]:
        """What `inspect` shows of the talker, as JSON values."""
        return {}


class TrainedTalker(Talker):
    """A talker that learns from dialogues, and reads the conversation. `training/` makes its weights."""

    Settings: ClassVar[type[Recipe]]
    settings: Recipe

    def __init__(self, graph: Graph, linker: "Linker", embeddings: "Embeddings", settings: Recipe) -> None:
        super().__init__(graph, settings)
        self.linker, self.embeddings = linker, embeddings

    @classmethod
    def create(cls, graph: Graph, linker: "Linker", embeddings: "Embeddings", settings: Any) -> Self:
        return cls(graph, linker, embeddings, settings)

    def after(self, change: Change, linker: "Linker", embeddings: "Embeddings") -> Self:
        moved = super().after(change, linker, embeddings)
        moved.linker, moved.embeddings = linker, embeddings
        return moved

    def save(self, folder: Path) -> None:
        """Write what it has learned into a new folder."""
        raise NotImplementedError

    def load(self, folder: Path) -> None:
        """Read the weights and words that `save` wrote."""
        raise NotImplementedError
