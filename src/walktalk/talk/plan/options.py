"""The ways to answer a turn: a start and a sequence of relations, with every entity that they reach."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from walktalk.graph import Graph, Route
from walktalk.graph.arrays import Ints
from walktalk.talk.talker import Ranked

STARTS = 4  # likeliest starts whose every relation is an option
MIDDLES = 24  # a relation with more edges than this is not tried as the first of two
UNRANKED = 1e-3  # the share of its start's attention that an option gets when the walker ranked none of its routes


@dataclass(frozen=True)
class Option:
    start: int
    relations: tuple[int, ...]
    chance: float  # by the walker
    example: Route


def options(graph: Graph, starts: Mapping[int, float], ranked: Ranked, deep: bool) -> list[Option]:
    """The walker's routes by kind, and each relation of the likeliest starts; with `deep`, each pair of them too."""
    examples: dict[tuple[int, tuple[int, ...]], Route] = {}
    chances: dict[tuple[int, tuple[int, ...]], float] = {}
    extra: list[tuple[Route, float]] = []
    for start in [start for start in starts if starts[start] >= 0.02][:STARTS]:
        edges, _ = graph.edges(np.array([start]))
        extra += [((int(edge),), 0.0) for edge in edges[np.unique(graph.edge_relation[edges], return_index=True)[1]]]
        if deep:
            edges = edges[graph.edge_fanout[edges] <= MIDDLES]
            second, owners = graph.edges(graph.edge_tail[edges])
            second, first = second[graph.edge_tail[second] != start], edges[owners][graph.edge_tail[second] != start]
            kinds = graph.edge_relation[first].astype(np.int64) << 32 | graph.edge_relation[second]
            extra += [((int(first[at]), int(second[at])), 0.0) for at in np.unique(kinds, return_index=True)[1]]
    for route, chance in (*ranked, *extra):
        kind = graph.head(route[0]), tuple(graph.edge_relation[list(route)].tolist())
        examples.setdefault(kind, route)
        chances[kind] = chances.get(kind, UNRANKED * starts[kind[0]]) + chance
    return [Option(*kind, chances[kind], route) for kind, route in examples.items()]


def reach(graph: Graph, start: int, relations: Sequence[int]) -> Ints:
    """One route to each entity that the relations lead to, the best connected first: [entities, hops]."""
    routes, ends = np.zeros((1, 0), dtype=np.int64), np.array([start])
    for relation in relations:
        edges, owners = graph.edges(ends)
        fits = (graph.edge_relation[edges] == relation) & (graph.edge_tail[edges] != start)
        ends, firsts = np.unique(graph.edge_tail[edges[fits]], return_index=True)
        routes = np.c_[routes[owners[fits][firsts]], edges[fits][firsts]]
    return routes[np.argsort(-graph.degree(ends), kind="stable")]
