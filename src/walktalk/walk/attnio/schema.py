"""What the walker works out once about a graph's relations and types."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from walktalk.compiled import frozen
from walktalk.graph import Graph
from walktalk.graph.arrays import Ints
from walktalk.graph.relations import undirected
from walktalk.text.encoder import Encoder, Floats
from walktalk.text.everyday import FUNCTION
from walktalk.text.words import readable, stem

INFLOW_CAP = 8  # kinds of incoming edge that an entity's state is made from


@dataclass(frozen=True)
class Schema:
    graph: Graph
    relation_vectors: Floats  # [relations, text]
    type_vectors: Floats  # [types + 1, text]; the last, for no type, is zero
    inflow_relation: Ints  # [entities, INFLOW_CAP]: an entity's relations with the most edges
    inflow_count: Ints  # [entities, INFLOW_CAP]: 0 in unused places

    @classmethod
    def of(cls, graph: Graph, encoder: Encoder, earlier: "Schema | None" = None) -> "Schema":
        """An `earlier` graph's schema saves encoding the names that it had."""
        names, known = (*graph.relations, *graph.types), {}
        if earlier:
            vectors = np.r_[earlier.relation_vectors, earlier.type_vectors[:-1]]
            known = dict(zip((*earlier.graph.relations, *earlier.graph.types), vectors, strict=True))
        new = [name for name in names if name not in known]
        known |= dict(zip(new, encoder.vectors([readable(name) for name in new]), strict=True))
        vectors = np.stack([known[name] for name in names])
        relations, types = np.split(vectors, [len(graph.relations)])
        return cls(graph, relations, np.r_[types, np.zeros((1, encoder.dim), np.float32)], *_inflow(graph))

    @cached_property
    def inflow(self) -> tuple[Ints, Ints]:
        """The relations and their counts, as kernels take them."""
        return frozen(self.inflow_relation, np.int32), frozen(self.inflow_count, np.int32)

    @cached_property
    def relations_by_stem(self) -> dict[str, list[tuple[int, float]]]:
        """For each stem, the relations whose name has it, with its share of that name."""
        table: dict[str, list[tuple[int, float]]] = {}
        for relation, name in enumerate(self.graph.relations):
            stems = dict.fromkeys(stem(word) for word in readable(name).split() if word not in FUNCTION)
            for root in stems:
                table.setdefault(root, []).append((relation, 1 / len(stems)))
        return table


def _inflow(graph: Graph) -> tuple[Ints, Ints]:
    heads = np.repeat(np.arange(graph.size, dtype=np.int32), np.diff(graph.offsets))
    firsts = np.flatnonzero((np.diff(heads, prepend=-1) != 0) | (np.diff(graph.edge_relation, prepend=-1) != 0))
    by_name = np.argsort(np.argsort(list(graph.relations)))  # ties must not hang on the order of a file's rows
    names = by_name[undirected(graph.edge_relation[firsts])]
    firsts = firsts[np.lexsort((names, -graph.edge_fanout[firsts], heads[firsts]))]
    owners = heads[firsts]
    ranks = np.arange(len(firsts)) - np.searchsorted(owners, owners)
    kept = ranks < INFLOW_CAP
    relations, counts = np.zeros((2, graph.size, INFLOW_CAP), dtype=np.int32)
    relations[owners[kept], ranks[kept]] = graph.edge_relation[firsts[kept]]
    counts[owners[kept], ranks[kept]] = graph.edge_fanout[firsts[kept]]
    return relations, counts
