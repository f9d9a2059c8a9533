"""Which of a hub's edges get a score of their own."""

import numpy as np

from walktalk.graph import Graph
from walktalk.graph.arrays import Ints
from walktalk.text.encoder import Floats
from walktalk.walk.prefixes import STOP, Marks


def shortlisted(
    graph: Graph, edges: Ints, owners: Ints, merit: Floats, size: int
) -> tuple[Ints | slice, Ints | slice, Marks]:
    """The choices to score, which of those gives each choice its score, and which choices have another's.

    Of a walk's edges in one relation, the `size` with the most merit are scored, and the middle one of the others
    stands for them all.
    """
    crowded = np.flatnonzero((graph.edge_fanout[edges] > size + 1) & (edges != STOP)) if size else ()
    if not len(crowded):
        return slice(None), slice(None), np.zeros(len(edges), dtype=bool)
    groups = owners[crowded] << 32 | graph.edge_relation[edges[crowded]]
    scored_as = np.arange(len(edges))
    for places in np.split(crowded, np.flatnonzero(groups[1:] != groups[:-1]) + 1):
        if len(places) > size:
            order = np.argpartition(-merit[places], [size, middle := (size + len(places)) // 2])
            scored_as[places[order[size:]]] = places[order[middle]]
    scored = scored_as == np.arange(len(edges))
    return np.flatnonzero(scored), (np.cumsum(scored) - 1)[scored_as], ~scored
