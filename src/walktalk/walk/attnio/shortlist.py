"""Which of a hub's edges get a score of their own."""

from itertools import pairwise

import numpy as np

from walktalk.graph import Graph
from walktalk.graph.arrays import Ints, run_starts
from walktalk.text.encoder import Floats
from walktalk.walk.prefixes import STOP, Marks


def shortlisted(
    graph: Graph, edges: Ints, owners: Ints, merit: Floats, size: int
) -> tuple[Ints | slice, Ints | slice, Marks]:
    """The choices to score, which of those gives each choice its score, and which choices have another's.

    Of a walk's edges in one relation, the `size` with the most merit are scored, and the middle one of the others
    stands for them all.
    """
    crowded = ((graph.edge_fanout[edges] > size + 1) & (edges != STOP)).nonzero()[0] if size else ()
    if not len(crowded):
        return slice(None), slice(None), np.zeros(len(edges), dtype=bool)
    firsts = run_starts(owners[crowded] << 32 | graph.edge_relation[edges[crowded]]).nonzero()[0].tolist()
    is_estimated, stand_ins = np.zeros(len(edges), dtype=bool), []
    for first, stop in pairwise([*firsts, len(crowded)]):
        if stop - first > size:
            places, middle = crowded[first:stop], (size + stop - first) // 2
            order = (-merit[places]).argpartition([size, middle])
            stand_ins.append((others := places[order[size:]], places[order[middle]]))
            is_estimated[others], is_estimated[places[order[middle]]] = True, False
    scored, scored_as = (~is_estimated).nonzero()[0], np.empty(len(edges), dtype=np.intp)
    scored_as[scored] = np.arange(len(scored))
    for others, stand_in in stand_ins:
        scored_as[others] = scored_as[stand_in]
    return scored, scored_as, is_estimated
