"""The published walker: its inputs, its loss (equation 11) and its ranking (equations 9 and 10)."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt, model_validator
from torch import Tensor, nn

from walktalk.dialogue import Label, Message, Turn
from walktalk.graph.arrays import Ints
from walktalk.graph.routes import routes_between
from walktalk.graph.sampling import subgraph
from walktalk.graph.scope import Scope
from walktalk.nn.device import computing_on
from walktalk.settings import Share
from walktalk.text.encoder import Encoder, Floats
from walktalk.text.recent import RecentStates
from walktalk.text.store import TextStore
from walktalk.walk.paper.batch import Subgraphs, bearing_on
from walktalk.walk.paper.flows import Inflow, Outflow
from walktalk.walk.paper.inference import Inference
from walktalk.walk.prefixes import STOP, Marks, Odds, Prefixes
from walktalk.walk.ranking import best_routes
from walktalk.walk.walker import Flow, Walk, Walker, WalkSettings


class PaperSettings(WalkSettings):
    """Table 7."""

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

    @model_validator(mode="after")
    def _heads_divide(self) -> Self:
        if self.dim % self.heads:
            raise ValueError("dim must be a multiple of heads")
        return self


@dataclass(frozen=True)
class Example:
    context: Floats
    starts: Ints
    label: Label
    keep: tuple[int, ...]  # edges that sampling must not drop


class PaperAttnIO(Walker):
    Settings = PaperSettings
    settings: PaperSettings
    _inference: Inference | None = None  # kept between answers

    def _build(self, encoder: Encoder) -> None:
        """The dialogue encoder is this walker's own, apart from the linker's, and sizes the layers."""
        settings, self.encoder = self.settings, encoder.on(self.linker.device)
        self._contexts = RecentStates(self.encoder)
        dim, text = settings.dim, encoder.dim
        self.entities = nn.Parameter(torch.zeros(self.graph.size, dim))
        self.relations = nn.Parameter(torch.randn(2 * len(self.graph.relations) + 1, dim) * 0.3)  # last: self-loop
        self.inflow = Inflow(dim, settings.heads, text)
        self.outflow = Outflow(dim, settings.heads, text)

    def absorb(self, turns: Sequence[Turn], store: TextStore) -> None:
        """Section 3.4.3. The linear map from the names' `[CLS]` vectors is onto their principal components."""
        self._build(Encoder.fetch(self.settings.encoder))
        vectors = torch.as_tensor(store.using(self.encoder).vectors(list(self.graph.names), "encoding names", "cls"))
        vectors -= vectors.mean(dim=0)
        features = vectors @ torch.linalg.eigh(vectors.T @ vectors).eigenvectors.flip(1)[:, : self.settings.dim]
        self.entities.data[:, : features.shape[1]] = 0.3 * features / features.std().clamp(min=1e-6)

    def examples(self, turns: Sequence[Turn], store: TextStore, training: bool) -> list[Example]:
        labelled = [turn for turn in turns if turn.labels]
        texts = [self._text(turn.history) for turn in labelled]
        contexts = store.using(self.encoder).vectors(texts, "encoding messages", "cls")
        made = []
        for turn, context in zip(labelled, contexts, strict=True):
            for label in turn.labels:
                # Training must find the labelled start among the named ones; validation is given it.
                starts = [*label.starts, *(self._named(turn.history) if training or not label.starts else ())]
                routes = label.routes or routes_between(self.graph, starts, label.targets, self.settings.hops, 8)
                if routes:
                    made.append(Example(context, np.unique(starts), label, tuple(e for r in routes for e in r)))
        return made

    def flow(self, graphs: Subgraphs, context: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """The node attention a⁰ … aᵀ, and the edge attention ã¹ … ãᵀ."""
        turn = torch.as_tensor(graphs.turns)
        h = self.entities.index_select(0, torch.as_tensor(graphs.entities))
        nodes, edges = [self.outflow.start(h, torch.as_tensor(graphs.starts), context, turn)], []
        for _ in range(self.settings.hops):
            h = self.inflow(h, self.relations, graphs.edges, context, turn)
            on_nodes, on_edges = self.outflow(h, self.relations, graphs.edges, nodes[-1])
            nodes.append(on_nodes)
            edges.append(on_edges)
        return nodes, edges

    def forward(self, batch: Sequence[Example]) -> Tensor:
        """(11): every step's attention on a path's entity, or the last step's on the target."""
        hops, limit = self.settings.hops, self.settings.n_max
        rng = np.random.default_rng(int(torch.randint(2**62, ()))) if self.training else None
        parts = []
        for one in batch:
            edges, heads = subgraph(self.graph, one.starts, hops, limit, rng, one.keep)
            parts.append((one.starts, *bearing_on(self.graph, one.label.targets, edges, heads)))
        graphs = Subgraphs.of(self.graph, parts)
        attention, _ = self.flow(graphs, torch.as_tensor(np.stack([one.context for one in batch])))
        chances = []
        for turn, one in enumerate(batch):
            wanted = {hops: list(one.label.targets)}
            if visits := [self.graph.entities_on(route) for route in one.label.routes]:
                wanted = {t: [visit[min(t, len(visit) - 1)] for visit in visits] for t in range(hops + 1)}
            chances += [attention[t][graphs.nodes(turn, entities)].sum() for t, entities in wanted.items()]
        return -(torch.stack(chances) + 1e-12).log().sum() / len(batch)

    def validate(self, examples: Sequence[Example]) -> float:
        """The mean reciprocal rank of the labelled path, or of the target where there is none."""
        total = 0.0
        for one in examples:
            paths = [self.graph.entities_on(route) for route, _ in self._walk(one.context, one.starts, 25).routes]
            right = {self.graph.entities_on(route) for route in one.label.routes}
            hits = [path in right if right else path[-1] in one.label.targets for path in paths]
            total += 1 / (1 + hits.index(True)) if any(hits) else 0
        return total / len(examples)

    def prepare(self, histories: Sequence[Sequence[Message]]) -> None:
        self._contexts(list(map(self._text, histories)))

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
        entities = np.unique(self._named(history) if starts is None else starts)
        if not len(entities):
            return Walk({}, [], [] if trace else None)
        context = self._contexts([self._text(history)])[0].pooled("cls")
        return self._walk(context, entities, k, targets, trace, scope)

    def train(self, mode: bool = True) -> Self:
        self._inference = None
        return super().train(mode)

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.encoder.save(folder / "encoder")

    def load(self, folder: Path) -> None:
        self._build(Encoder(folder / "encoder", self.settings.encoder, "stored"))
        super().load(folder)
        self.to(self.linker.device)

    @torch.no_grad()
    def _walk(
        self,
        context: Floats,
        starts: Ints,
        k: int,
        targets: bool = False,
        trace: bool = False,
        scope: Scope | None = None,
    ) -> Walk:
        graph, hops = self.graph, self.settings.hops
        with computing_on(self.entities.device):
            graphs = Subgraphs.of(graph, [(starts, *subgraph(graph, starts, hops))])
            nodes, edges = (steps.astype(np.float64) for steps in self._answer(graphs, torch.as_tensor(context)))
        by_number = np.argsort(graphs.edge_ids)

        def factor(walks: Prefixes, choices: Ints, owners: Ints) -> tuple[Odds, Marks]:
            """(9): what each choice multiplies an entity path's score by. (10) picks among parallel edges."""
            step, stop = walks.hops + 1, choices == STOP
            tails = np.searchsorted(graphs.keys, np.where(stop, walks.nodes[owners, -1], graph.edge_tail[choices]))
            carried = edges[step - 1, by_number[np.searchsorted(graphs.edge_ids, choices, sorter=by_number)]]
            order = np.argsort(-carried, kind="stable")
            strongest = order[np.unique((owners * len(graphs.keys) + tails)[order], return_index=True)[1]]
            factors = np.zeros(len(choices))
            factors[strongest] = np.where(stop, nodes[step:, tails].prod(axis=0), nodes[step, tails])[strongest]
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
        """`flow` for one turn."""
        if context.device.type != "cpu":
            nodes, edges = (torch.stack(steps).cpu().numpy() for steps in self.flow(graphs, context[None]))
            return nodes, edges
        if self._inference is None:
            self._inference = Inference(self.inflow, self.outflow, self.relations)
        h, turn = self.entities.index_select(0, torch.as_tensor(graphs.keys)), torch.as_tensor(graphs.turns)
        start = self.outflow.start(h, torch.as_tensor(graphs.starts), context[None], turn).numpy()
        return self._inference.flow(h, graphs.edges, context, start, self.settings.hops)

    def _text(self, history: Sequence[Message]) -> str:
        return " ".join(message.content for message in history[-self.settings.history :])

    def _named(self, history: Sequence[Message]) -> list[int]:
        """V_init: the entities of the last utterance."""
        return [mention.entity for mention in self.linker.read(history[-1].content).sure]


def _positive(keys: Ints, values: Odds) -> dict[int, float]:
    return dict(zip(keys[values > 0].tolist(), values[values > 0].tolist(), strict=True))
