"""The edges that each step of the two flows is computed on. A loss needs few of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from walktalk.graph.arrays import Ints
from walktalk.research.walkers.paper.batch import Subgraphs
from walktalk.research.walkers.paper.flows import Edges
from walktalk.walk.prefixes import Marks


class Stage(NamedTuple):
    size: int  # the first so many nodes get a new state
    inward: Edges
    outward: Edges


@dataclass(frozen=True)
class Stages:
    nodes: Ints  # the subgraphs' nodes that take part, those that are needed longest first
    places: Ints  # [N]: where each is in that order
    steps: list[Stage]

    @classmethod
    def whole(cls, graphs: Subgraphs, hops: int) -> "Stages":
        nodes = np.arange(len(graphs.keys))
        return cls(nodes, nodes, [Stage(len(nodes), graphs.edges, graphs.edges)] * hops)

    @classmethod
    def bearing_on(cls, graphs: Subgraphs, wanted: Sequence[Ints], gathers: bool) -> "Stages":
        """Just what can change the attention on the nodes `wanted` after each hop, found from the last hop back.

        That attention comes from the nodes that hold some and have an edge to them. Their softmax needs the state of
        each of their neighbours, and with an inflow a state needs those of its incoming neighbours one step before.
        """
        head, relation, tail = graphs.columns

        def marked(*groups: Ints) -> Marks:
            marks = np.zeros(len(graphs.keys), dtype=bool)
            for nodes in groups:
                marks[nodes] = True
            return marks

        holding = [marked(graphs.starts)]
        for _ in wanted[1:]:
            holding.append(marked(tail[holding[-1][head]]))
        senders, needed, lasting, found = marked(), marked(), np.zeros(len(graphs.keys), dtype=np.int64), []
        for nodes, held in zip(reversed(wanted), reversed(holding), strict=True):
            senders = held & marked(head[(senders | marked(nodes))[tail]])
            outward = np.flatnonzero(senders[head])
            needed[tail[outward]] = True
            inward = np.flatnonzero(needed[tail] & gathers)
            found.append((int(needed.sum()), inward, outward))
            lasting += needed
            needed[head[inward]] = True
        lasting += needed | marked(graphs.starts, *wanted)
        order = np.argsort(-lasting, kind="stable")
        places = np.empty_like(order)
        places[order] = np.arange(len(order))

        def edges(at: Ints) -> Edges:
            return Edges(*map(torch.as_tensor, (places[head[at]], relation[at], places[tail[at]])))

        steps = [Stage(size, edges(inward), edges(outward)) for size, inward, outward in reversed(found)]
        return cls(order[: np.count_nonzero(lasting)], places, steps)
