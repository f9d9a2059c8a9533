"""MOCHA's entity collector: the entities that a conversation named, and the likeliest of their neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from walktalk.graph import Graph
from walktalk.graph.arrays import Ints
from walktalk.graph.change import Change, carried
from walktalk.graph.relations import directed_count
from walktalk.link import Linker
from walktalk.read.dialogue import Message, Turn

MESSAGES = 12  # that are searched for names
SOURCES = 6  # the latest named entities, which are candidates and bring their neighbours
AGE_COST = 0.7  # taken off a neighbour's score for each message since its source was named
UNSEEN = 0.01  # how often a relation is taken, if it was never on offer
COUNTS = 8  # steps of the doubling scale on which replies are counted


@dataclass(frozen=True)
class Candidates:
    """The named entities, latest first, and then their neighbours, likeliest first. Every array is [candidates]."""

    entities: Ints
    edges: Ints  # from a named entity to this one; -1 for a named entity
    relations: Ints  # that edge's directed relation plus one; 0 for a named entity
    ages: Ints  # messages since the entity, or its source, was named: below MESSAGES
    counts: Ints  # how often training replies bring the entity up: below COUNTS


class Collector(nn.Module):
    brought_up: Tensor  # [entities]: the training replies that were the first in their dialogue to name the entity
    followed: Tensor  # [directed relations]: the share of turns that took a relation when it was on offer

    def __init__(self, graph: Graph, linker: Linker, most: int) -> None:
        super().__init__()
        self.linker, self.graph, self.most = linker, graph, most
        self.register_buffer("brought_up", torch.zeros(self.graph.size))
        self.register_buffer("followed", torch.ones(directed_count(self.graph)))

    def after(self, change: Change, linker: Linker) -> "Collector":
        moved = Collector(change.new, linker, self.most)
        carried(self.brought_up.numpy(), change.entities, moved.brought_up.numpy())
        carried(self.followed.numpy(), change.directed, moved.followed.fill_(UNSEEN).numpy())
        return moved

    def fit_statistics(self, turns: Sequence[Turn]) -> None:
        brought_up = self.brought_up.zero_().numpy()
        taken, offered = np.zeros((2, len(self.followed)))
        for turn in turns:
            if turn.reply:
                named = self._named(turn.history)
                new = [m.entity for m in self.linker.in_order(turn.reply.content) if m.entity not in named]
                brought_up[new] += 1
                edges, _ = self.graph.edges(np.array(list(named)[:SOURCES], dtype=np.int64))
                relations = self.graph.edge_relation[edges]
                offered[np.unique(relations)] += 1
                taken[np.unique(relations[np.isin(self.graph.edge_tail[edges], new)])] += 1
        self.followed.copy_(torch.from_numpy((taken + 10 * UNSEEN) / (offered + 10)))

    def collect(self, history: Sequence[Message], counted: str | None = None) -> Candidates:
        """`counted` is this turn's own reply if it was trained on: it is taken out of the counts, so as not to leak."""
        own = [mention.entity for mention in self.linker.in_order(counted)] if counted else []
        named = self._named(history)
        sources = np.array(list(named)[: min(SOURCES, self.most)], dtype=np.int64)
        ages = np.array([named[source] for source in sources.tolist()], dtype=np.int64)
        edges, owners = self.graph.edges(sources)
        fresh = ~np.isin(self.graph.edge_tail[edges], list(named))
        edges, owners = edges[fresh], owners[fresh]
        tails, relations = self.graph.edge_tail[edges], self.graph.edge_relation[edges]
        counts = np.maximum(self.brought_up.numpy()[tails] - np.isin(tails, own), 0)

        # The edges of one source and relation share that relation's weight by their tails' fame, which spreads the
        # candidates over the relations.
        fame = counts + 0.05 * np.sqrt(self.graph.degree(tails))
        _, group = np.unique(owners * len(self.followed) + relations, return_inverse=True)
        share = fame / np.bincount(group, fame)[group]
        scores = self.followed.numpy()[relations] * share * np.exp(-AGE_COST * ages[owners])
        order = np.argsort(-scores, kind="stable")
        _, best, same = np.unique(tails[order], return_index=True, return_inverse=True)
        totals = np.bincount(same, scores[order])  # an entity gains from every edge that reaches it
        kept = order[best[np.argsort(-totals, kind="stable")[: self.most - len(sources)]]]

        none = np.zeros(len(sources), dtype=np.int64)
        return Candidates(
            entities=np.concatenate([sources, tails[kept]]),
            edges=np.concatenate([none - 1, edges[kept]]),
            relations=np.concatenate([none, relations[kept] + 1]),
            ages=np.concatenate([ages, ages[owners[kept]]]),
            counts=np.concatenate([none, np.minimum(np.log2(counts[kept] + 1), COUNTS - 1).astype(np.int64)]),
        )

    def _named(self, history: Sequence[Message]) -> dict[int, int]:
        """How many messages ago each entity was last named, the latest first."""
        named: dict[int, int] = {}
        for age, message in enumerate(reversed(history[-MESSAGES:])):
            for mention in reversed(self.linker.in_order(message.content)):
                named.setdefault(mention.entity, age)
        return named
