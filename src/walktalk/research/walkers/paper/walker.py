"""The published walker: its inputs, its loss (equation 11) and its ranking (equations 9 and 10)."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt, model_validator
from torch import Tensor, nn

from walktalk.compiled import Array
from walktalk.graph.arrays import Ints
from walktalk.graph.relations import directed_count
from walktalk.graph.routes import routes_between
from walktalk.graph.scope import Scope
from walktalk.read.dialogue import Label, Message, Turn
from walktalk.research.models import ResearchWalker
from walktalk.research.sampling import subgraph
from walktalk.research.walkers.compared import EXPLANATIONS, example_starts, last_named, reciprocal_rank, strongest
from walktalk.research.walkers.paper.batch import Subgraphs
from walktalk.research.walkers.paper.flows import Edges, Inflow, Outflow
from walktalk.research.walkers.paper.inference import Inference
from walktalk.research.walkers.paper.listeners import Deaf, Listener, Pretrained, Recurrent
from walktalk.research.walkers.paper.stages import Stages
from walktalk.settings import Share
from walktalk.text.encoder import Encoder, Floats
from walktalk.text.store import TextStore
from walktalk.training.nn.components import principal_components
from walktalk.training.nn.device import computing_on
from walktalk.walk.prefixes import STOP, Marks, Odds, Prefixes
from walktalk.walk.ranking import best_routes
from walktalk.walk.walker import Flow, Walk, WalkSettings

SCALE = 0.3  # the standard deviation of the first entity and relation vectors, and of a standardised context


class PaperSettings(WalkSettings):
    """Table 7, and the ablations of section 4.1."""

    encoder: str = "albert/albert-base-v2"
    epochs: Annotated[int, Field(ge=0)] = 20
    batch_size: PositiveInt = 8
    learning_rate: PositiveFloat = 5e-4
    plateau: Share = 0.1
    patience: PositiveInt = 4
    dim: PositiveInt = 80
    heads: PositiveInt = 5
    history: PositiveInt = 3
    n_max: PositiveInt = 1000
    context: Literal["pretrained", "gru", "none"] = "pretrained"
    aligned: bool = True
    balanced: bool = True  # whether the context and a node start with a like share in equation 5

    @model_validator(mode="after")
    def _heads_divide(self) -> Self:
        if self.dim % self.heads:
            raise ValueError("dim must be a multiple of heads")
        return self


@dataclass(frozen=True)
class PaperExample:
    heard: Array  # the listener's input
    starts: Ints
    label: Label
    keep: tuple[int, ...]  # edges that sampling must not drop


class PaperAttnIO(ResearchWalker):
    Settings: ClassVar[type[WalkSettings]] = PaperSettings
    settings: PaperSettings
    gathers: ClassVar[bool] = True  # whether a state takes in its neighbours'
    listener: Listener
    _inference: Inference | None = None  # kept between answers

    def _build(self, encoder: Encoder | None) -> None:
        """The dialogue encoder is this walker's own, apart from the linker's, and sizes the layers."""
        settings, dim = self.settings, self.settings.dim
        if settings.context == "pretrained" and encoder:
            self.encoder = encoder.on(self.embeddings.encoder.device)
            self.listener = Pretrained(self.encoder)
        else:
            self.listener = Recurrent() if settings.context == "gru" else Deaf()
        self.entities = nn.Parameter(torch.zeros(self.graph.size, dim))
        self.relations = nn.Parameter(torch.randn(directed_count(self.graph) + 1, dim) * SCALE)  # last: self-loop
        self._add_inflow(self.listener.dim)
        self.outflow = Outflow(dim, settings.heads, self.listener.dim)

    def _add_inflow(self, context: int) -> None:
        self.inflow = Inflow(self.settings.dim, self.settings.heads, context)
        if self.settings.balanced:
            self.inflow.initialise_apart()

    def _next_states(self, h: Tensor, step: int, edges: Edges, context: Tensor, turn: Tensor) -> Tensor:
        states: Tensor = self.inflow(h, self.relations, edges, context, turn)
        return states

    def fit_statistics(self, turns: Sequence[Turn], store: TextStore) -> None:
        """Section 3.4.3. The linear map from the names' `[CLS]` vectors is onto their principal components."""
        settings = self.settings
        encoder = Encoder.fetch(settings.encoder) if settings.aligned or settings.context == "pretrained" else None
        self._build(encoder)
        self.listener.fit_statistics(turns, store)
        if settings.balanced and (heard := [turn.history[-settings.history :] for turn in turns if turn.labels]):
            self.listener.standardise(heard, store, SCALE)
        if encoder and settings.aligned:
            names = store.using(encoder.on(self.embeddings.encoder.device)).vectors(
                list(self.graph.names), "encoding names", "cls"
            )
            self.entities.data.copy_(principal_components(torch.as_tensor(names), settings.dim, SCALE))
        else:
            self.entities.data.normal_(std=SCALE)

    def examples(self, turns: Sequence[Turn], store: TextStore, training: bool) -> list[PaperExample]:
        labelled, hops = [turn for turn in turns if turn.labels], self.settings.hops
        inputs = self.listener.inputs([turn.history[-self.settings.history :] for turn in labelled], store)
        made = []
        for turn, heard in zip(labelled, inputs, strict=True):
            for label in turn.labels:
                starts = example_starts(self.linker, turn.history, label, training)
                if routes := label.routes or routes_between(self.graph, starts, label.targets, hops, EXPLANATIONS):
                    made.append(PaperExample(heard, np.unique(starts), label, tuple(e for r in routes for e in r)))
        return made

    def flow(
        self, graphs: Subgraphs, context: Tensor, stages: Stages | None = None
    ) -> tuple[list[Tensor], list[Tensor]]:
        """The node attention a⁰ … aᵀ, and the edge attention ã¹ … ãᵀ. `stages` may compute only a part."""
        stages = stages or Stages.whole(graphs, self.settings.hops)
        turn = torch.as_tensor(graphs.turns[stages.nodes])
        h = nn.functional.embedding(torch.as_tensor(graphs.entities[stages.nodes]), self.entities)
        nodes, edges = [self.outflow.start(h, torch.as_tensor(stages.places[graphs.starts]), context, turn)], []
        for step, (size, inward, outward) in enumerate(stages.steps):
            h = self._next_states(h, step, inward, context, turn[:size])
            on_nodes, on_edges = self.outflow(h, self.relations, outward, nodes[-1])
            nodes.append(on_nodes)
            edges.append(on_edges)
        return nodes, edges

    def forward(self, batch: Sequence[PaperExample]) -> Tensor:
        """(11): every step's attention on a path's entity, or the last step's on the target."""
        hops, limit = self.settings.hops, self.settings.n_max
        rng = np.random.default_rng(int(torch.randint(2**62, ()))) if self.training else None
        parts = [(one.starts, *subgraph(self.graph, one.starts, hops, limit, rng, one.keep)) for one in batch]
        graphs, terms = Subgraphs.of(self.graph, parts), []
        for turn, one in enumerate(batch):
            wanted = {hops: list(one.label.targets)}
            if visits := [self.graph.entities_on(route) for route in one.label.routes]:
                wanted = {t: [visit[min(t, len(visit) - 1)] for visit in visits] for t in range(hops + 1)}
            terms += [(t, graphs.nodes(turn, entities)) for t, entities in wanted.items()]
        by_step = [np.array([node for t, nodes in terms if t == hop + 1 for node in nodes], int) for hop in range(hops)]
        stages = Stages.bearing_on(graphs, by_step, self.gathers)
        attention, _ = self.flow(graphs, self.listener([one.heard for one in batch]), stages)
        chances = [attention[t][stages.places[nodes]].sum() for t, nodes in terms]
        return -(torch.stack(chances) + 1e-12).log().sum() / len(batch)

    def validate(self, examples: Sequence[PaperExample]) -> float:
        """The mean reciprocal rank."""
        ranks = (reciprocal_rank(self.graph, one.label, self._walk(one.heard, one.starts, 25)) for one in examples)
        return sum(ranks) / len(examples)

    def prepare(self, histories: Sequence[Sequence[Message]]) -> None:
        self.listener.inputs([history[-self.settings.history :] for history in histories])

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
        entities = np.unique(last_named(self.linker, history) if starts is None else starts)
        if not len(entities):
            return Walk({}, [], [] if trace else None)
        [heard] = self.listener.inputs([history[-self.settings.history :]])
        return self._walk(heard, entities, k, targets, trace, scope)

    def train(self, mode: bool = True) -> Self:
        self._inference = None
        return super().train(mode)

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.listener.save(folder)

    def load(self, folder: Path) -> None:
        stored = self.settings.context == "pretrained"
        self._build(Encoder(folder / "encoder", self.settings.encoder, "stored") if stored else None)
        self.listener.load(folder)
        super().load(folder)
        self.to(self.embeddings.encoder.device)

    @torch.no_grad()
    def _walk(
        self,
        heard: Array,
        starts: Ints,
        k: int,
        targets: bool = False,
        trace: bool = False,
        scope: Scope | None = None,
    ) -> Walk:
        graph, hops = self.graph, self.settings.hops
        with computing_on(self.entities.device):
            graphs = Subgraphs.of(graph, [(starts, *subgraph(graph, starts, hops))])
            nodes, edges = (steps.astype(np.float64) for steps in self._answer(graphs, self.listener([heard])[0]))
        by_number = np.argsort(graphs.edge_ids)

        def factor(walks: Prefixes, choices: Ints, owners: Ints) -> tuple[Odds, Marks]:
            """(9): what each choice multiplies an entity path's score by. (10) picks among parallel edges."""
            step, stop = walks.hops + 1, choices == STOP
            tails = np.searchsorted(graphs.keys, np.where(stop, walks.nodes[owners, -1], graph.edge_tail[choices]))
            carried = edges[step - 1, by_number[np.searchsorted(graphs.edge_ids, choices, sorter=by_number)]]
            kept, factors = strongest(owners * len(graphs.keys) + tails, carried), np.zeros(len(choices))
            factors[kept] = np.where(stop, nodes[step:, tails].prod(axis=0), nodes[step, tails])[kept]
            return factors, np.zeros(len(choices), dtype=bool)

        begin = nodes[0, graphs.starts]
        found = best_routes(scope or Scope.of(graph), starts, begin, factor, hops, k, targets)
        ranked = [(route, p) for route, p in found if p > 0]
        steps = None
        if trace:
            on_edges = [{}, *(_positive(graphs.edge_ids, step[: len(graphs.edge_ids)]) for step in edges)]
            steps = [Flow(_positive(graphs.entities, a), e) for a, e in zip(nodes, on_edges, strict=True)]
        return Walk({int(starts[at]): float(begin[at]) for at in np.argsort(-begin, kind="stable")}, ranked, steps)

    def _answer(self, graphs: Subgraphs, context: Tensor) -> tuple[Floats, Floats]:
        """The node and edge attention of one turn, as `flow` has it, without gradients."""
        if context.device.type != "cpu" or not self.gathers:
            nodes, edges = (torch.stack(steps).cpu().numpy() for steps in self.flow(graphs, context[None]))
            return nodes, edges
        if self._inference is None:
            self._inference = Inference(self.inflow, self.outflow, self.relations)
        h, turn = self.entities.index_select(0, torch.as_tensor(graphs.keys)), torch.as_tensor(graphs.turns)
        start = self.outflow.start(h, torch.as_tensor(graphs.starts), context[None], turn).numpy()
        return self._inference.flow(h, graphs.edges, context, start, self.settings.hops)


def _positive(keys: Ints, values: Odds) -> dict[int, float]:
    return dict(zip(keys[values > 0].tolist(), values[values > 0].tolist(), strict=True))
