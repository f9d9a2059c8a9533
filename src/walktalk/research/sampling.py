"""The subgraph within T hops of some entities (AttnIO, section 3.1 and appendix A)."""

from collections.abc import Sequence

import numpy as np

from walktalk.graph.arrays import Ints
from walktalk.graph.graph import Graph


def subgraph(
    graph: Graph,
    starts: Ints,
    hops: int,
    limit: int | None = None,
    rng: np.random.Generator | None = None,
    keep: Sequence[int] = (),
) -> tuple[Ints, Ints]:
    """The edges that a walk of at most `hops` from `starts` can take, and their heads.

    With `limit` and `rng`, each entity gives at most that many edges, chosen at random but always with those in `keep`.
    """
    seen = frontier = np.unique(starts)
    found, heads = [], []
    for hop in range(1, hops + 1):
        edges, owners = graph.edges(frontier)
        if limit is not None and rng is not None and graph.degree(frontier).max(initial=0) > limit:
            order = np.argsort(owners + np.where(np.isin(edges, keep), 0.0, rng.uniform(0.1, 0.9, len(edges))))
            chosen = np.sort(order[np.arange(len(edges)) - np.searchsorted(owners, owners) < limit])
            edges, owners = edges[chosen], owners[chosen]
        found.append(edges)
        heads.append(frontier[owners])
        if hop < hops:
            frontier = np.setdiff1d(graph.edge_tail[edges], seen)
            seen = np.union1d(seen, frontier)
    return np.concatenate(found), np.concatenate(heads)
