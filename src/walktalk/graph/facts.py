"""Gathering one property's facts from a graph's edges and cells, before any text is read."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from walktalk.graph import spill
from walktalk.graph.arrays import Ints, ranges, run_starts
from walktalk.graph.details import Cells
from walktalk.graph.graph import Graph
from walktalk.graph.kinds.parsed import Mask
from walktalk.graph.relations import directed_count

SCANS = 30  # grouping an edge by its relation costs as much as comparing its relation so many times
SAMPLED = 5000  # entities whose edges show most of the relations that a large type has


class Distinct(NamedTuple):
    """The different cells among some rows."""

    firsts: Ints  # [distinct]: a row that has each
    codes: Ints  # [rows]: an index into `firsts`
    counts: Ints  # [distinct]


class _Groups(NamedTuple):
    """Edges, sorted by relation within each batch of their heads."""

    heads: Ints
    edges: Ints
    runs: dict[int, list[slice]]  # by directed relation


class EdgesByRelation:
    """The edges that leave some entities, by directed relation. Each relation's are sorted by head."""

    def __init__(self, graph: Graph, entities: Ints, is_among: Mask) -> None:
        """`entities` is sorted, and `is_among` is its mask."""
        self._graph, self._entities, self._is_among = graph, entities, is_among
        self._scans = 0

    @property
    def relations(self) -> list[int]:
        """Those that have an edge, in order."""
        return list(self._grouped.runs)

    def relations_by_sample(self) -> list[int]:
        """The same, with no grouping if a sample of the entities has all but a few of the graph's relations."""
        graph, sample = self._graph, self._entities[:: 1 + len(self._entities) // SAMPLED]
        edges = ranges(graph.offsets[sample], graph.offsets[sample + 1])[0]
        seen = np.bincount(graph.edge_relation[edges], minlength=directed_count(graph)) > 0
        if np.count_nonzero(~seen) * len(graph.edge_tail) > SCANS * self._count:
            return self.relations
        return [relation for relation, found in enumerate(seen.tolist()) if found or len(self.of(relation)[0])]

    def of(self, relation: int) -> tuple[Ints, Ints]:
        """The heads and the edges of one directed relation.

        A query or an edit asks for only a few relations, and scanning for each is quicker than grouping them all.
        """
        graph = self._graph
        scans = self._scans + (not graph.has_scanned(relation))
        if "_grouped" in vars(self) or max(scans, 1) * len(graph.edge_tail) > SCANS * self._count:
            heads, edges, all_runs = self._grouped
            if len(runs := all_runs.get(relation, [slice(0)])) == 1:
                return heads[runs[0]], edges[runs[0]]
            return np.concatenate([heads[run] for run in runs]), np.concatenate([edges[run] for run in runs])
        self._scans = scans
        heads, edges = graph.edges_by(relation)
        own = np.flatnonzero(self._is_among[heads])
        return heads[own], edges[own]

    @cached_property
    def _count(self) -> int:
        return int(self._graph.degree(self._entities).sum())

    @cached_property
    def _grouped(self) -> _Groups:
        graph, runs, start = self._graph, defaultdict(list), 0
        all_heads, all_edges = spill.ArrayWriter(np.int32), spill.ArrayWriter(graph.edge_number_type)
        narrow = np.min_scalar_type(2 * len(graph.relations))  # NumPy radix-sorts up to 16 bits
        for part in spill.slices_by_size(graph.degree(self._entities), 2):
            heads = self._entities[part]
            edges, places = ranges(graph.offsets[heads], graph.offsets[heads + 1])
            relations = graph.edge_relation[edges]
            order = np.argsort(relations.astype(narrow), kind="stable")
            all_heads.extend(heads[places[order]])
            all_edges.extend(edges[order])
            counts = np.bincount(relations)
            for relation in np.flatnonzero(counts).tolist():
                runs[relation].append(slice(start, start := start + counts.item(relation)))
        return _Groups(all_heads.finished(), all_edges.finished(), dict(sorted(runs.items())))


@dataclass(frozen=True, eq=False)
class Facts:
    """Rows sorted by owner. A row ends in a node of the graph, or else in one of `cells`."""

    graph: Graph
    cells: Cells
    owners: Ints
    nodes: Ints  # -1 for a cell
    places: Ints  # in `cells`; -1 for a node
    find_edges: Callable[[], Ints]

    @classmethod
    def of(cls, graph: Graph, heads: Ints, edges: Ints, cells: Cells, places: Ints) -> "Facts":
        """Some edges and some cells, each already sorted by owner."""
        no_edge, no_place = np.full(len(places), -1, np.int32), np.broadcast_to(np.int32(-1), len(edges))
        if not len(places):
            return cls(graph, cells, heads, graph.edge_tail[edges], no_place, lambda: edges)
        owners = np.r_[heads, cells.owners[places]]
        order = np.argsort(owners, kind="stable")
        columns = owners, np.r_[graph.edge_tail[edges], no_edge], np.r_[edges, no_edge], np.r_[no_place, places]
        owners, nodes, edges, places = (column[order] for column in columns)
        return cls(graph, cells, owners, nodes, places, lambda: edges)

    @classmethod
    def of_entities(cls, graph: Graph, entities: Ints) -> "Facts":
        """A row for each entity, which leads to itself."""
        nothing = np.broadcast_to(np.int32(-1), len(entities))
        return cls(graph, Cells(), entities, entities, nothing, lambda: nothing)

    def on(self, graph: Graph, find_edges: Callable[[], Ints]) -> "Facts":
        """The same rows in an edited graph. Only the edges have other numbers there, which are found when needed."""
        moved = replace(self, graph=graph, find_edges=find_edges)
        vars(moved).update(
            {name: vars(self)[name] for name in ("things", "declared", "distinct") if name in vars(self)}
        )
        return moved

    @cached_property
    def edges(self) -> Ints:
        """[rows]: -1 for a cell."""
        return self.find_edges()

    @cached_property
    def things(self) -> Ints:
        """The nodes of the rows that end in an entity, and not in a value or a cell."""
        edges = self.edges[self.edges >= 0]
        edges = edges[~self.graph.leads_to_value(edges)] if self.graph.edge_value[edges].any() else edges
        return self.nodes if len(edges) == len(self.nodes) else self.graph.edge_tail[edges]

    @cached_property
    def declared(self) -> Ints:
        """[rows]: the kind that the source declares, as a place in `DECLARED_KINDS`."""
        return self._from_both(self.graph.details.edge_kind, self.cells.kind_of).astype(np.int8)

    @cached_property
    def distinct(self) -> Distinct:
        keys = self.nodes.astype(np.int64)
        in_cells = self.places >= 0
        keys[in_cells] = self.graph.size + self.cells.text_of[self.places[in_cells]]
        if len(self.graph.details.exacts) > 1 or in_cells.any():  # one shown text may stand for several exact values
            exact = self._exacts()
            keys = np.unique(keys << 31 | exact, return_inverse=True)[1] if exact.any() else keys
        # With each row's number in its key's low bits, a plain sort does what `argsort` does, several times quicker.
        keys <<= 31
        keys |= np.arange(len(keys), dtype=np.int32)
        keys.sort()
        rows = keys.astype(np.int32) & 0x7FFFFFFF
        keys >>= 31
        starts = run_starts(keys)
        del keys
        codes, bounds = np.empty(len(rows), dtype=np.int32), np.append(np.flatnonzero(starts), len(rows))
        codes[rows] = starts.cumsum(dtype=np.int32) - 1
        return Distinct(rows[bounds[1:] - 1], codes, np.diff(bounds))

    def text(self, row: int) -> str:
        node = self.nodes.item(row)
        return self.graph.names[node] if node >= 0 else self.cells.texts[self.cells.text_of.item(self.places[row])]

    def texts(self, distinct_rows: Ints) -> list[str]:
        """The texts of rows in the order of `distinct`, in which those with a node come first."""
        nodes, places = self.nodes[distinct_rows], self.places[distinct_rows]
        return self.graph.names.take(nodes[nodes >= 0]) + self.cells.texts.take(self.cells.text_of[places[nodes < 0]])

    def exact_values(self, distinct_rows: Ints) -> pl.Series:
        """The same for the exact values that the source gives, with "" for none."""
        details, is_node = self.graph.details, self.nodes[distinct_rows] >= 0
        exact = self._exacts()[distinct_rows]
        if not exact.any():
            return pl.Series([""]).new_from_index(0, len(exact))
        return pl.Series(details.exacts.take(exact[is_node]) + self.cells.texts.take(exact[~is_node]))

    def _exacts(self) -> Ints:
        """[rows]: each exact value's place among its sort's texts. The edges' are not read if they are all empty."""
        details = self.graph.details
        return self._from_both(
            details.edge_exact if len(details.exacts) > 1 else details.edge_exact[:0], self.cells.exact_of
        )

    def _from_both(self, by_edge: Ints, by_cell: Ints) -> Ints:
        """[rows]: each row's entry in the array for its sort, or 0 if that array is empty."""
        found = np.zeros(len(self.owners), dtype=np.int32)
        for array, at in ((by_edge, self.edges), (by_cell, self.places)):
            if len(array):
                found[at >= 0] = array[at[at >= 0]]
        return found
