"""The hops that a decoder chooses among, with stopping as one more relation that leads to one more entity."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from walktalk.graph import Graph, Route
from walktalk.graph.arrays import Ints
from walktalk.graph.relations import directed_count
from walktalk.walk.prefixes import STOP, Marks, Odds, Prefixes


@dataclass(frozen=True)
class Choices:
    """The C edges that some walks may take next. Each array is [C]."""

    owners: Ints  # the decoder state that chooses
    heads: Ints
    relations: Ints
    tails: Ints
    taken: Marks  # by the label
    stands_for: Odds  # how many choices, itself included, a sampled one stands for

    @classmethod
    def of(cls, graph: Graph, walks: Prefixes, edges: Ints, owners: Ints) -> "Choices":
        stops = edges == STOP
        relations = np.where(stops, directed_count(graph), graph.edge_relation[edges]).astype(np.int64)
        tails = np.where(stops, graph.size, graph.edge_tail[edges]).astype(np.int64)
        return cls(owners, walks.nodes[owners, -1], relations, tails, np.zeros_like(stops), np.ones(len(edges)))

    def __getitem__(self, kept: Ints | Marks) -> "Choices":
        return Choices(*(column[kept] for column in vars(self).values()))


def choices_along(graph: Graph, routes: Sequence[Route], hops: int, by_edge: bool) -> tuple[Ints, Choices]:
    """Where each route stands before each hop [routes, hops], and its choices there, owned by places in that table.

    Unless `by_edge`, every edge to the route's next entity counts as taken.
    """
    rows = np.array([[graph.head(route[0]), *route, *[STOP] * (hops - len(route))] for route in routes])
    places, parts = np.zeros((len(routes), hops), dtype=np.int64), []
    for hop in range(hops):
        going = np.flatnonzero(rows[:, hop] != STOP)
        walks, right = Prefixes.of(graph, rows[going, : hop + 1]), rows[going, hop + 1]
        places[going, hop] = walks.nodes[:, -1]
        edges, owners = walks.choices(graph)
        found = Choices.of(graph, walks, edges, owners)
        reached = np.where(right == STOP, graph.size, graph.edge_tail[right])
        taken = edges == right[owners] if by_edge else found.tails == reached[owners]
        parts.append(vars(replace(found, owners=going[owners] * hops + hop, taken=taken)).values())
    return places, Choices(*map(np.concatenate, zip(*parts, strict=True)))


def sampled(graph: Graph, choices: Choices, negatives: int, rng: np.random.Generator) -> Choices:
    """What was taken, the stop, and about `negatives` of each owner's other choices."""
    sure = choices.taken | (choices.tails == graph.size)
    odds = np.where(sure, 1, np.minimum(1, negatives / np.bincount(choices.owners)[choices.owners]))
    return replace(choices, stands_for=1 / odds)[rng.random(len(odds)) < odds]
