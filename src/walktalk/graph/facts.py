"""Gathering one property's facts from a graph's edges and cells, before any text is read."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from walktalk.graph.arrays import Ints, ranges
from walktalk.graph.details import Cells
from walktalk.graph.graph import Graph


class Distinct(NamedTuple):
    """The different cells among some rows."""

    firsts: Ints  # [distinct]: a row that has each
    codes: Ints  # [rows]: an index into `firsts`
    counts: Ints  # [distinct]


class EdgesByRelation:
    """The edges that leave some entities, grouped by directed relation. Each group is sorted by head."""

    def __init__(self, graph: Graph, entities: Ints) -> None:
        edges, places = ranges(graph.offsets[entities], graph.offsets[entities + 1])
        relations = graph.edge_relation[edges]
        narrow = relations.astype(np.min_scalar_type(2 * len(graph.relations)))  # NumPy radix-sorts up to 16 bits
        order = np.argsort(narrow, kind="stable")
        self._edges: Ints = edges[order].astype(np.int32) if len(graph.edge_tail) < 2**31 else edges[order]
        self._heads = entities.astype(np.int32)[places[order]]
        counts = np.bincount(relations)
        stops = counts.cumsum()
        self.groups = {r: slice(stops[r] - counts[r], stops[r]) for r in np.flatnonzero(counts).tolist()}

    def of(self, relation: int) -> tuple[Ints, Ints]:
        """The heads and the edges of one directed relation."""
        group = self.groups.get(relation, slice(0))
        return self._heads[group], self._edges[group]


@dataclass(frozen=True, eq=False)
class Facts:
    """Rows sorted by owner. A row ends in a node of the graph, or else in one of `cells`."""

    graph: Graph
    cells: Cells
    owners: Ints
    nodes: Ints  # -1 for a cell
    edges: Ints  # -1 for a cell
    places: Ints  # in `cells`; -1 for a node

    @classmethod
    def of(cls, graph: Graph, heads: Ints, edges: Ints, cells: Cells, places: Ints) -> "Facts":
        """Some edges and some cells, each already sorted by owner."""
        no_edge, no_place = np.full(len(places), -1, np.int32), np.broadcast_to(np.int32(-1), len(edges))
        if not len(places):
            return cls(graph, cells, heads, graph.edge_tail[edges], edges, no_place)
        owners = np.r_[heads, cells.owners[places]]
        order = np.argsort(owners, kind="stable")
        columns = owners, np.r_[graph.edge_tail[edges], no_edge], np.r_[edges, no_edge], np.r_[no_place, places]
        return cls(graph, cells, *(column[order] for column in columns))

    @classmethod
    def of_entities(cls, graph: Graph, entities: Ints) -> "Facts":
        """A row for each entity, which leads to itself."""
        nothing = np.broadcast_to(np.int32(-1), len(entities))
        return cls(graph, Cells(), entities, entities, nothing, nothing)

    @cached_property
    def declared(self) -> Ints:
        """[rows]: the kind that the source declares, as a place in `DECLARED_KINDS`."""
        return self._from_both(self.graph.details.edge_kind, self.cells.kind_of).astype(np.int8)

    @cached_property
    def distinct(self) -> Distinct:
        keys = self.nodes.astype(np.int64)
        in_cells = self.places >= 0
        keys[in_cells] = self.graph.size + self.cells.text_of[self.places[in_cells]]
        if len(self.graph.details.edge_exact) or in_cells.any():  # one shown text may stand for several exact values
            keys = keys << 31 | self._from_both(self.graph.details.edge_exact, self.cells.exact_of)
        _, codes, counts = np.unique(keys, return_inverse=True, return_counts=True)
        firsts = np.zeros(len(counts), dtype=np.int32)
        firsts[codes] = np.arange(len(codes))
        return Distinct(firsts, codes.astype(np.int32), counts)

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
        exact = self._from_both(details.edge_exact, self.cells.exact_of)[distinct_rows]
        if not exact.any():
            return pl.Series([""]).new_from_index(0, len(exact))
        return pl.Series(details.exacts.take(exact[is_node]) + self.cells.texts.take(exact[~is_node]))

    def _from_both(self, by_edge: Ints, by_cell: Ints) -> Ints:
        """[rows]: each row's entry in the array for its sort, or 0 if that array is empty."""
        found = np.zeros(len(self.owners), dtype=np.int32)
        for array, at in ((by_edge, self.edges), (by_cell, self.places)):
            if len(array):
                found[at >= 0] = array[at[at >= 0]]
        return found
