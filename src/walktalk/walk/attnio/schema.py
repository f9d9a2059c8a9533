"""What the walker works out once about a graph's relations and types."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from walktalk.compiled import frozen
from walktalk.graph import Graph
from walktalk.graph.arrays import Ints, distinct, load_arrays, save_arrays
from walktalk.graph.change import Change
from walktalk.graph.relations import undirected
from walktalk.graph.spill import ArrayWriter, slices_by_size
from walktalk.text.encoder import Encoder, Floats
from walktalk.text.everyday import FUNCTION
from walktalk.text.words import readable, stem

INFLOW_CAP = 8  # kinds of incoming edge that an entity's state is made from
Inflow = tuple[Ints, Ints]


@dataclass(frozen=True)
class Schema:
    graph: Graph
    relation_vectors: Floats  # [relations, text]
    type_vectors: Floats  # [types + 1, text]; the last, for no type, is zero
    # The `inflow` before some edits, and the ends of their facts. It is mended by the first walk that needs it.
    _earlier: tuple[Inflow, Ints] | None = None

    @classmethod
    def of(cls, graph: Graph, encoder: Encoder) -> "Schema":
        return cls(graph, *_vectors(graph, encoder, {}))

    def save(self, folder: Path) -> None:
        names = ("relation_vectors", "type_vectors", "inflow_relation", "inflow_count")
        save_arrays(folder, {name: getattr(self, name) for name in names})

    @classmethod
    def load(cls, folder: Path, graph: Graph) -> "Schema":
        arrays = load_arrays(folder)
        schema = cls(graph, arrays["relation_vectors"], arrays["type_vectors"])
        vars(schema)["inflow"] = frozen(arrays["inflow_relation"], np.int32), frozen(arrays["inflow_count"], np.int32)
        return schema

    def after(self, change: Change, encoder: Encoder) -> "Schema":
        """Only new names are encoded. After an edit, only the ends of its facts get their inflow anew."""
        graph, vectors = change.new, (self.relation_vectors, self.type_vectors)
        if not change.keeps_relations or graph.types != self.graph.types:
            names, rows = (*self.graph.relations, *self.graph.types), np.concatenate(vectors)[:-1]
            vectors = _vectors(graph, encoder, dict(zip(names, rows, strict=True)))
        ends = change.facts[:, ::2].ravel()
        earlier = (self.inflow, ends[:0]) if "inflow" in vars(self) else self._earlier
        if not (earlier and change.appended):
            return Schema(graph, *vectors)
        return Schema(graph, *vectors, (earlier[0], distinct(np.append(earlier[1], ends))))

    @cached_property
    def inflow(self) -> Inflow:
        """As kernels take it."""
        if self._earlier is None:
            relations, counts = _inflow(self.graph, np.arange(self.graph.size))
        else:
            known, ends = self._earlier
            relations, counts = (np.pad(rows, ((0, self.graph.size - len(rows)), (0, 0))) for rows in known)
            relations[ends], counts[ends] = _inflow(self.graph, ends)
        return frozen(relations, np.int32), frozen(counts, np.int32)

    @property
    def inflow_relation(self) -> Ints:
        """[entities, INFLOW_CAP]: an entity's relations with the most edges."""
        return self.inflow[0]

    @property
    def inflow_count(self) -> Ints:
        """[entities, INFLOW_CAP]: how many edges each of those has, and 0 in unused places."""
        return self.inflow[1]

    @cached_property
    def relations_by_stem(self) -> dict[str, list[tuple[int, float]]]:
        """For each stem, the relations whose name has it, with its share of that name."""
        table: dict[str, list[tuple[int, float]]] = {}
        for relation, name in enumerate(self.graph.relations):
            stems = dict.fromkeys(stem(word) for word in readable(name).split() if word not in FUNCTION)
            for root in stems:
                table.setdefault(root, []).append((relation, 1 / len(stems)))
        return table


def _vectors(graph: Graph, encoder: Encoder, known: dict[str, Floats]) -> tuple[Floats, Floats]:
    names = (*graph.relations, *graph.types)
    new = [name for name in names if name not in known]
    known = known | dict(zip(new, encoder.vectors([readable(name) for name in new]), strict=True))
    relations, types = np.split(np.stack([known[name] for name in names]), [len(graph.relations)])
    return relations, np.r_[types, np.zeros((1, encoder.dim), np.float32)]


def _inflow(graph: Graph, entities: Ints) -> tuple[Ints, Ints]:
    """A row for each of some distinct entities, which are sorted."""
    relations, counts = ArrayWriter(np.int32), ArrayWriter(np.int32)
    for part in slices_by_size(graph.degree(entities)):
        for array, rows in zip((relations, counts), _inflow_rows(graph, entities[part]), strict=True):
            array.extend(rows.ravel())
    return relations.finished().reshape(-1, INFLOW_CAP), counts.finished().reshape(-1, INFLOW_CAP)


def _inflow_rows(graph: Graph, entities: Ints) -> tuple[Ints, Ints]:
    edges = graph.all_edges(entities)[0]
    relation, fanout = graph.edge_relation[edges], graph.edge_fanout[edges]
    heads = np.repeat(np.arange(len(entities), dtype=np.int32), graph.degree(entities))
    firsts = np.flatnonzero((np.diff(heads, prepend=-1) != 0) | (np.diff(relation, prepend=-1) != 0))
    by_name = np.argsort(np.argsort(list(graph.relations)))  # ties must not hang on the order of a file's rows
    names = by_name[undirected(relation[firsts])]
    firsts = firsts[np.lexsort((names, (heads[firsts].astype(np.int64) << 32) - fanout[firsts]))]
    owners = heads[firsts]
    ranks = np.arange(len(firsts)) - np.searchsorted(owners, owners)
    kept = ranks < INFLOW_CAP
    relations, counts = np.zeros((2, len(entities), INFLOW_CAP), dtype=np.int32)
    relations[owners[kept], ranks[kept]] = relation[firsts[kept]]
    counts[owners[kept], ranks[kept]] = fanout[firsts[kept]]
    return relations, counts
