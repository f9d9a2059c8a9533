"""A network that decodes a path hop by hop, as a `Walker`. A model says how it listens, decodes and scores.

B is the batch, W the walks, T their steps, C their choices, H the hidden size and K an entity vector's.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from walktalk.graph import Graph, Route
from walktalk.graph.arrays import Ints
from walktalk.graph.routes import routes_between
from walktalk.graph.scope import Scope
from walktalk.link import Linker
from walktalk.read.dialogue import Label, Message, Turn
from walktalk.research.models import ResearchWalker
from walktalk.research.walkers.baselines.choices import Choices, choices_along, sampled
from walktalk.research.walkers.compared import EXPLANATIONS, example_starts, last_named, reciprocal_rank, strongest
from walktalk.research.walkers.words import Words
from walktalk.settings import Share
from walktalk.text.embeddings import Embeddings
from walktalk.text.encoder import Floats
from walktalk.text.store import TextStore
from walktalk.training.nn.recurrent import Context
from walktalk.training.nn.segment import segment_log_softmax, segment_logsumexp, segment_sum
from walktalk.training.nn.transe import cached_transe
from walktalk.walk.prefixes import Marks, Odds, Prefixes, softmax_by_owner
from walktalk.walk.ranking import best_routes
from walktalk.walk.trace import attention_flow
from walktalk.walk.walker import Walk, WalkSettings

tensor = torch.as_tensor

VALIDATED = 10  # routes that are ranked for each validation turn
LISTENED = 64  # validation turns that are encoded together

Said = Sequence[list[int]]  # one turn's texts, as tokens


class StepperSettings(WalkSettings):
    history: PositiveInt = 3
    embedding: PositiveInt = 64
    hidden: Annotated[int, Field(gt=0, multiple_of=2)] = 128  # a bidirectional layer has half of it each way
    transe: PositiveInt = 64
    dropout: Share = 0.2
    negatives: PositiveInt = 64


@dataclass(frozen=True)
class PathExample:
    said: Said
    starts: Ints
    label: Label
    routes: Sequence[Route]  # those that explain the label


class Stepper(ResearchWalker):
    Settings: ClassVar[type[WalkSettings]] = StepperSettings
    settings: StepperSettings
    by_edge: ClassVar[bool] = False  # whether it chooses an edge, or only the next entity
    encoder: nn.Module
    transe: Tensor  # [entities + 1, K], frozen

    def __init__(self, graph: Graph, linker: Linker, embeddings: Embeddings, settings: StepperSettings) -> None:
        super().__init__(graph, linker, embeddings, settings)
        self.dim = settings.transe + 1  # K: stopping has a direction of its own
        self.words, self.dropout = Words(settings.embedding, settings.dropout), nn.Dropout(settings.dropout)
        self.start_query = nn.Linear(settings.hidden, self.dim)
        self.register_buffer("transe", torch.zeros(self.graph.size + 1, self.dim))

    # The model

    def said(self, history: Sequence[Message]) -> Said:
        """The tokens that the model reads; by default, the latest messages as one sequence."""
        return [self.words.tokens(history[-self.settings.history :])]

    def listen(self, batch: Sequence[Said]) -> Context:
        """Encode what was said; by default, with the model's `encoder`."""
        context: Context = self.encoder(*self.words([said[0] for said in batch]))
        return context

    def decode(self, context: Context, visited: Tensor) -> Tensor:
        """From each walk's context and the vectors of its entities [W, T, K], to its state at each [W, T, any]."""
        raise NotImplementedError

    def score(self, states: Tensor, choices: Choices) -> Tensor:
        """A logit for each choice: [C]."""
        raise NotImplementedError

    def adopt(self, relations: Tensor) -> None:
        """Start other tables from `transe`, and from the relations' vectors [directed relations + 1, K]."""

    def costs(self, scores: Tensor, choices: Choices, states: int) -> Tensor:
        """Each state's loss. By default, minus the log of a softmax over what the graph allows."""
        owners, taken = tensor(choices.owners), tensor(choices.taken)
        log_probs = segment_log_softmax(scores + tensor(choices.stands_for).float().log(), owners, states)
        return -segment_sum(log_probs[taken], owners[taken], states)

    def shares(self, scores: Floats, choices: Choices) -> Odds:
        """Each choice's probability, by the same softmax."""
        return softmax_by_owner(scores, choices.owners)

    def rivals(self, choices: Choices) -> Choices:
        """The choices that a training step scores."""
        rng = np.random.default_rng(int(torch.randint(2**62, ())))
        return sampled(self.graph, choices, self.settings.negatives, rng)

    def match(self, queries: Tensor, owners: Ints, table: Tensor, rows: Ints) -> Tensor:
        """The scaled dot product of each owner's query with a row of the table."""
        products = queries.index_select(0, tensor(owners)) * table.index_select(0, tensor(rows))
        return products.sum(dim=1) / math.sqrt(self.dim)

    # Training

    def fit_statistics(self, turns: Sequence[Turn], store: TextStore) -> None:
        self.words.fit_statistics(turns, store)
        entities, relations = cached_transe(self.graph, self.settings.transe, store._file.parent)
        directed = nn.functional.normalize(torch.stack([relations, -relations], dim=1).flatten(0, 1))
        self.transe.copy_(_with_stop(entities))
        self.adopt(_with_stop(directed))

    def examples(self, turns: Sequence[Turn], store: TextStore, training: bool) -> list[PathExample]:
        graph, made = self.graph, []
        for turn in turns:
            for label in turn.labels:
                starts = example_starts(self.linker, turn.history, label, training)
                routes = label.routes or routes_between(
                    graph, label.starts or starts, label.targets, self.settings.hops, EXPLANATIONS
                )
                if distinct := {route if self.by_edge else graph.entities_on(route): route for route in routes}:
                    made.append(PathExample(self.said(turn.history), np.unique(starts), label, list(distinct.values())))
        return made

    def forward(self, batch: Sequence[PathExample]) -> Tensor:
        return self.loss(self.listen([one.said for one in batch]), batch)

    def loss(self, context: Context, batch: Sequence[PathExample]) -> Tensor:
        """A route costs what its start and its hops do, and a label the soft minimum of its routes."""
        turns = np.repeat(np.arange(len(batch)), [len(one.routes) for one in batch])
        routes = [route for one in batch for route in one.routes]
        visited, choices = choices_along(self.graph, routes, self.settings.hops, self.by_edge)
        choices = self.rivals(choices) if self.training else choices
        states = self.decode(context[tensor(turns)], self.transe[tensor(visited)]).flatten(0, 1)
        scores = self.score(states, choices)
        kept = self._distinct(choices, scores)
        costs = self.costs(scores[tensor(kept)], choices[kept], len(states)).view(visited.shape).sum(dim=1)

        starts = np.concatenate([one.starts for one in batch])
        owners = np.repeat(np.arange(len(batch)), [len(one.starts) for one in batch])
        log_start = segment_log_softmax(self._start_scores(context, owners, starts), tensor(owners), len(batch))
        begun = np.searchsorted(owners * self.graph.size + starts, turns * self.graph.size + visited[:, 0])
        return -segment_logsumexp(log_start[tensor(begun)] - costs, tensor(turns), len(batch)).mean()

    @torch.no_grad()
    def validate(self, examples: Sequence[PathExample]) -> float:
        """The mean reciprocal rank."""
        total, scope = 0.0, Scope.of(self.graph)
        for at in range(0, len(examples), LISTENED):
            batch = examples[at : at + LISTENED]
            context = self.listen([one.said for one in batch])
            for row, one in enumerate(batch):
                walk = self._walk(context[tensor([row])], one.starts, VALIDATED, scope)
                total += reciprocal_rank(self.graph, one.label, walk)
        return total / len(examples)

    # Walks

    @torch.no_grad()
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
        entities = np.unique(last_named(self.linker, history) if starts is None else starts).astype(np.int64)
        entities = entities[self.graph.can_leave(entities)]
        if not len(entities):
            return Walk({}, [], [] if trace else None)
        return self._walk(self.listen([self.said(history)]), entities, k, scope or Scope.of(self.graph), targets, trace)

    def _walk(
        self, context: Context, starts: Ints, k: int, scope: Scope, targets: bool = False, trace: bool = False
    ) -> Walk:
        graph, hops, alone = self.graph, self.settings.hops, np.zeros_like(starts)
        attention = softmax_by_owner(self._start_scores(context, alone, starts).cpu().numpy(), alone)
        barred = np.append(~scope.relations, False)

        def transition(walks: Prefixes, edges: Ints, owners: Ints) -> tuple[Odds, Marks]:
            each = context[torch.zeros(len(walks), dtype=torch.long)]
            choices = Choices.of(graph, walks, edges, owners)
            scores = self.score(self.decode(each, self.transe[tensor(walks.nodes)])[:, -1], choices).cpu()
            kept, shares = self._distinct(choices, scores, barred[choices.relations]), np.zeros(len(edges))
            shares[kept] = self.shares(scores.numpy()[kept], choices[kept])
            return shares, np.zeros(len(edges), dtype=bool)

        routes = best_routes(scope, starts, attention, transition, hops, k, targets)
        return Walk(
            {int(starts[at]): float(attention[at]) for at in np.argsort(-attention, kind="stable")},
            [(route, chance) for route, chance in routes if chance > 0],
            attention_flow(graph, starts, attention, transition, hops) if trace else None,
        )

    def _start_scores(self, context: Context, owners: Ints, starts: Ints) -> Tensor:
        """AttnIO's equation 6, since no description says how to choose among several starts."""
        return self.match(self.start_query(self.dropout(context.first)), owners, self.transe, starts)

    def _distinct(self, choices: Choices, scores: Tensor, barred: Marks | bool = False) -> Ints:
        """The choices that count. For a model of entities, the best of parallel edges, within the scope if any is."""
        if self.by_edge:
            return np.arange(len(scores))
        merit = np.where(barred, -np.inf, scores.detach().float().cpu().numpy())
        return strongest(choices.owners * len(self.transe) + choices.tails, merit)

    # The model folder

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.words.vocabulary.save(folder)

    def load(self, folder: Path) -> None:
        self.words.load(folder)
        super().load(folder)


def _with_stop(vectors: Tensor) -> Tensor:
    """Unit vectors and a last one at right angles to them all, scaled to unit variance."""
    table = nn.functional.pad(vectors, (0, 1, 0, 1))
    table[-1, -1] = 1
    return table * math.sqrt(table.shape[1])
