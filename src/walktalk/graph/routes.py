"""Finding walks: the one that some triples spell out, and all those between two sets of entities."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from walktalk.graph.arrays import Ints, is_in
from walktalk.graph.graph import Graph, Route, Triple
from walktalk.graph.relations import inverse


def spelled_routes(graph: Graph, triples: Sequence[Triple]) -> list[Route]:
    """The walks that fit triples of ids or names. Shared names can make it several."""
    walks: list[tuple[Route, int]] = [((), start) for start in graph.find(triples[0][0])]
    for head, relation, tail in triples:
        heads, relations, tails = graph.find(head), graph.find_relation(relation), graph.find(tail)
        longer = []
        for route, at in walks:
            if at in heads:
                edges = np.arange(graph.offsets[at], graph.offsets[at + 1])
                fits = is_in(graph.edge_relation[edges], relations) & is_in(graph.edge_tail[edges], tails)
                longer += [((*route, int(edge)), int(graph.edge_tail[edge])) for edge in edges[fits]]
        walks = longer
    return [route for route, _ in walks]


def routes_between(graph: Graph, starts: Sequence[int], targets: Sequence[int], hops: int, limit: int) -> list[Route]:
    """Up to `limit` walks of at most `hops` that visit no entity twice and pass through no value.

    Shorter walks come first, and then those through entities with fewer edges.
    """
    if not set(starts).isdisjoint(targets):  # no walk returns to its start, so that target must not guide it
        each = (routes_between(graph, [s], [t for t in targets if t != s], hops, limit) for s in dict.fromkeys(starts))
        return sorted(chain.from_iterable(each), key=len)[:limit]
    within: list[Ints] = [
        np.unique(np.array(targets, dtype=np.int64))
    ]  # within[n]: the entities at most n hops from a target
    for _ in range(hops - 1):
        within.append(np.union1d(within[-1], graph.edge_tail[graph.edges(within[-1])[0]]))
    found: list[Route] = []
    walks: list[tuple[Route, tuple[int, ...]]] = [((), (start,)) for start in dict.fromkeys(starts)]
    for left in reversed(range(hops)):
        longer = []
        for route, visited in walks:
            edges, _ = graph.edges(np.array(visited[-1:]))
            tails = graph.edge_tail[edges]
            useful = is_in(tails, within[left]) & ~is_in(tails, visited)
            if route:
                useful &= graph.may_follow(np.array(route[-1:]), edges)
            longer += [
                ((*route, int(e)), (*visited, int(t))) for e, t in zip(edges[useful], tails[useful], strict=True)
            ]
        ends = np.array([visited[-1] for _, visited in longer], dtype=np.int64)
        distance = np.sum([~is_in(ends, near) for near in within[: left + 1]], axis=0)
        longer = [longer[at] for at in np.lexsort((graph.degree(ends), distance))]
        found += [route for route, visited in longer if visited[-1] in targets]
        walks = longer[: 2 * limit]
    return found[:limit]


def reversed_edge(graph: Graph, edge: int) -> int:
    """The same fact's edge in the other direction. An entity's edges are sorted by relation, and then by tail."""
    tail, relation = int(graph.edge_tail[edge]), inverse(int(graph.edge_relation[edge]))
    first, stop = int(graph.offsets[tail]), int(graph.offsets[tail + 1])
    bounds = np.array([relation, relation + 1], graph.edge_relation.dtype)
    low, high = (first + graph.edge_relation[first:stop].searchsorted(bounds)).tolist()
    return int(low + graph.edge_tail[low:high].searchsorted(graph.head(edge)))
