"""What every walker does, and what it returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from pydantic import Field

from walktalk.graph import Route
from walktalk.graph.change import Change
from walktalk.graph.scope import Scope
from walktalk.link import Linker
from walktalk.progress import track
from walktalk.read.dialogue import Message, Turn
from walktalk.settings import Recipe
from walktalk.text.store import TextStore
from walktalk.training.nn.learner import Learner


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


class Walker(Learner):
    Settings: ClassVar[type[WalkSettings]]
    works_untrained: ClassVar[bool] = False

    def __init__(self, linker: Linker, settings: WalkSettings) -> None:
        super().__init__()
        self.linker, self.graph, self.settings = linker, linker.graph, settings

    @property
    def trained(self) -> bool:
        return True

    def after(self, change: Change, linker: Linker) -> "Walker | None":
        """This walker on a changed graph, or None if it has weights for each entity."""
        return None

    def absorb(self, turns: Sequence[Turn], store: TextStore) -> None:
        """Take from the training turns and the encoder whatever is not learned by gradient."""
        raise NotImplementedError

    def examples(self, turns: Sequence[Turn], store: TextStore, training: bool) -> list[Any]:
        """What `forward` and `validate` take. Each text is encoded here, and never again."""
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
