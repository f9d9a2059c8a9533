"""Walks under way, and the hops that are open to them."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from walktalk.compiled import Array, kernel
from walktalk.graph import Graph
from walktalk.graph.arrays import Ints
from walktalk.graph.graph import Rows
from walktalk.walk.relations import is_backwards, is_forwards

STOP = -1  # the self-loop that ends a walk early; kernels know it as a negative edge

Odds = NDArray[np.float64]
Marks = NDArray[np.bool_]


@dataclass(frozen=True)
class Prefixes:
    """Walks of one length."""

    nodes: Ints  # [walks, hops + 1]
    edges: Ints  # [walks, hops]

    @classmethod
    def of(cls, graph: Graph, rows: Ints) -> "Prefixes":
        """Make them from rows that each hold a start entity and then the edges walked."""
        nodes = rows.astype(np.int64)
        edges = nodes[:, 1:].copy()
        nodes[:, 1:] = graph.edge_tail[edges]
        return cls(nodes, edges)

    def __getitem__(self, rows: Ints | Marks) -> "Prefixes":
        return Prefixes(self.nodes[rows], self.edges[rows])

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def hops(self) -> int:
        return int(self.edges.shape[1])

    def choices(self, graph: Graph) -> tuple[Ints, Ints]:
        """Each walk's next edges, and whose they are, in order. One that has moved may `STOP`, as its last choice.

        No walk revisits an entity, or passes through a value.
        """
        edges, owners = np.empty((2, int(graph.degree(self.nodes[:, -1]).sum()) + len(self)), dtype=np.int64)
        count = _expand(graph.rows, self.nodes, self.edges, edges, owners)
        return edges[:count], owners[:count]

    def extended(self, graph: Graph, edges: Ints, owners: Ints) -> "Prefixes":
        return Prefixes.of(graph, np.c_[self.nodes[owners, 0], self.edges[owners], edges])


# The probability of each of the walks' choices, and which of those are only estimates.
Transition = Callable[[Prefixes, Ints, Ints], tuple[Odds, Marks]]


def softmax_by_owner(logits: Array, owners: Ints) -> Odds:
    """A softmax over each run of equal `owners`.

    >>> softmax_by_owner(np.zeros(3), np.array([0, 0, 1])).tolist()
    [0.5, 0.5, 1.0]
    """
    odds = logits.astype(np.float64)
    _normalise(odds, owners)
    return odds


@kernel
def _expand(graph: Rows, nodes: Ints, walked: Ints, edges: Ints, owners: Ints) -> int:
    count, hops = 0, walked.shape[1]
    for walk in range(len(nodes)):
        head = nodes[walk, hops]
        at_value = (
            hops > 0 and graph.value[walked[walk, hops - 1]] and is_forwards(graph.relation[walked[walk, hops - 1]])
        )
        for edge in range(graph.offsets[head], graph.offsets[head if at_value else head + 1]):
            fresh = not (hops > 0 and graph.value[edge] and is_backwards(graph.relation[edge]))
            for hop in range(hops + 1):
                fresh &= nodes[walk, hop] != graph.tail[edge]
            edges[count], owners[count] = edge, walk
            count += fresh
        if hops > 0:
            edges[count], owners[count] = STOP, walk
            count += 1
    return count


@kernel
def _normalise(values: Odds, owners: Ints) -> None:
    first = 0
    while first < len(values):
        stop, peak, total = first, values[first], 0.0
        while stop < len(values) and owners[stop] == owners[first]:
            peak = values[stop] if values[stop] > peak else peak
            stop += 1
        for at in range(first, stop):
            values[at] = math.exp(values[at] - peak)
            total += values[at]
        for at in range(first, stop):
            values[at] /= total
        first = stop
