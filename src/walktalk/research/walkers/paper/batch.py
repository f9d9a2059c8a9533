"""Several turns' subgraphs as one graph with no edge between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from walktalk.graph import Graph
from walktalk.graph.arrays import Ints
from walktalk.graph.relations import directed_count
from walktalk.research.walkers.paper.flows import Edges


@dataclass(frozen=True)
class Subgraphs:
    size: int  # of the whole graph
    keys: Ints  # [N], sorted: turn * size + entity
    edge_ids: Ints  # the graph's numbers for the edges, which come before the self-loops
    columns: tuple[Ints, Ints, Ints]  # as in `Edges`
    starts: Ints  # nodes

    @classmethod
    def of(cls, graph: Graph, parts: Sequence[tuple[Ints, Ints, Ints]]) -> "Subgraphs":
        """Each part is a turn's starts, edges and the edges' heads."""

        def keyed(entities: list[Ints]) -> Ints:
            return np.concatenate([part.astype(np.int64) + turn * graph.size for turn, part in enumerate(entities)])

        edge_ids = np.concatenate([edges for _, edges, _ in parts])
        starts, heads = keyed([starts for starts, _, _ in parts]), keyed([heads for _, _, heads in parts])
        tails = keyed([graph.edge_tail[edges] for _, edges, _ in parts])
        keys, places = np.unique(np.concatenate([tails, starts]), return_inverse=True)
        loops = np.arange(len(keys))
        columns = (
            np.r_[np.searchsorted(keys, heads), loops],
            np.r_[graph.edge_relation[edge_ids], np.full(len(keys), directed_count(graph))],
            np.r_[places[: len(tails)], loops],
        )
        return cls(graph.size, keys, edge_ids, columns, places[len(tails) :])

    @property
    def edges(self) -> Edges:
        return Edges(*map(torch.as_tensor, self.columns))

    @property
    def entities(self) -> Ints:
        return self.keys % self.size

    @property
    def turns(self) -> Ints:
        return self.keys // self.size

    def nodes(self, turn: int, entities: Sequence[int]) -> Ints:
        """The nodes of those of these entities that a turn's subgraph holds."""
        wanted = np.unique(entities) + turn * self.size
        places = np.minimum(np.searchsorted(self.keys, wanted), len(self.keys) - 1)
        found: Ints = places[self.keys[places] == wanted]
        return found
