"""What every walker does, and what it returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field

from walktalk.graph import Graph, Route
from walktalk.graph.change import Change
from walktalk.graph.scope import Scope
from walktalk.link import Linker
from walktalk.progress import track
from walktalk.read.dialogue import Message, Turn
from walktalk.settings import Recipe
from walktalk.text.embeddings import Embeddings
from walktalk.text.store import TextStore


class WalkSettings(Recipe):
    hops: Annotated[int, Field(ge=1)] = 2


@dataclass(frozen=True)
class Flow:
    """Attention at one step, by entity and by edge. What is on an entity and came by no edge stayed there."""

    nodes: dict[int, float]
    edges: dict[int, float]


@dataclass(frozen=True)
class Walk:
    starts: dict[int, float]  # the start attention, highest first
    routes: list[tuple[Route, float]]  # best first
    trace: list[Flow] | None = None  # steps 0 to T


class Walker:
    """Ranks the routes that a conversation's next turn may take. `training/` makes its weights."""

    Settings: ClassVar[type[WalkSettings]]
    works_untrained: ClassVar[bool] = False
    has_entity_weights: ClassVar[bool] = False  # so that its graph cannot change

    def __init__(self, graph: Graph, linker: Linker, embeddings: Embeddings, settings: WalkSettings) -> None:
        self.graph, self.linker, self.embeddings, self.settings = graph, linker, embeddings, settings

    @property
    def trained(self) -> bool:
        return True

    def after(self, change: Change, linker: Linker, embeddings: Embeddings) -> "Walker":
        """This walker on a changed graph."""
        raise NotImplementedError

    def save(self, folder: Path) -> None:
        """Write what it has learned into a new folder."""
        raise NotImplementedError

    def load(self, folder: Path) -> None:
        """Read the weights and statistics that `save` wrote."""
        raise NotImplementedError

    def rehearse(self, turns: Sequence[Turn], wanted: Sequence[Turn], store: TextStore, k: int) -> Iterator[Walk]:
        """Walk the `wanted` ones of the training `turns` as if they were new, for a talker to learn from."""
        return (self.walk(turn.history, None, k) for turn in track(wanted, "walking"))

    def prepare(self, histories: Sequence[Sequence[Message]]) -> None:
        """Encode in batches what walks for these histories will soon need."""

    def walk(
        self,
        history: Sequence[Message],
        starts: Sequence[int] | None,
        k: int,
        *,
        targets: bool = False,
        trace: bool = False,
        scope: Scope | None = None,
    ) -> Walk:
        """The `k` best routes or, with `targets`, the best routes until `k` different entities end one."""
        raise NotImplementedError
