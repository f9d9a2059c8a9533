"""Gathering one property's facts from a graph's edges and cells, before any text is read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from walktalk.graph import spill
from walktalk.graph.arrays import Ints, run_starts
from walktalk.graph.details import Cells
from walktalk.graph.graph import Graph
from walktalk.graph.kinds.parsed import Mask
from walktalk.graph.lazy import pl
from walktalk.graph.relations import directed_count, is_forwards
from walktalk.graph.reparse import CellKeys

SCANS = 30  # grouping an edge by its relation costs as much as comparing its relation so many times
SAMPLED = 5000  # entities whose edges show most of the relations that a large type has
_NOTHING = np.zeros(0, dtype=np.int32)


class Distinct(NamedTuple):
    """The different cells among some rows."""

    firsts: Ints  # [distinct]: a row that has each
    counts: Ints  # [distinct]
    rows: Ints  # [rows]: those with the first cell, then those with the second, and so on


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
        edges = graph.all_edges(sample)[0]
        seen = np.bincount(graph.edge_relation[edges], minlength=directed_count(graph)) > 0
        if np.count_nonzero(~seen) * len(graph.edge_tail) > SCANS * self._count:
            return self.relations
        return [relation for relation, found in enumerate(seen.tolist()) if found or len(self.of(relation)[0])]

    def of(self, relation: int) -> tuple[Ints, Ints]:
        """The heads and the edges of one directed relation.

        A query or an edit asks for only a few relations, and scanning for each is quicker than grouping them all.
        """
        graph, size = self._graph, self._graph.scans.size(relation)
        is_at_hand = size is not None and size <= SCANS * len(self._entities)
        scans = self._scans + (size is None)
        if "_grouped" in vars(self) or (not is_at_hand and max(scans, 1) * len(graph.edge_tail) > SCANS * self._count):
            heads, edges, all_runs = self._grouped
            if len(runs := all_runs.get(relation, [slice(0)])) == 1:
                return heads[runs[0]], edges[runs[0]]
            return np.concatenate([heads[run] for run in runs]), np.concatenate([edges[run] for run in runs])
        self._scans = scans
        heads, ranks, _ = graph.scans.of(graph, relation)
        if not (is_own := self._is_among.take(heads)).all():
            heads, ranks = heads.take(own := np.flatnonzero(is_own)), ranks.take(own)
        edges = graph.offsets.take(heads)
        edges += ranks
        return heads, edges.astype(graph.edge_number_type)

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
            edges, places = graph.all_edges(heads)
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
    def of(cls, graph: Graph, heads: Ints, edges: Ints, cells: Cells, places: Ints) -> Facts:
        """Some edges and some cells, each already sorted by owner."""
        no_edge, no_place = np.full(len(places), -1, np.int32), np.broadcast_to(np.int32(-1), len(edges))
        if not len(places):
            return cls(graph, cells, heads, graph.edge_tail.take(edges), no_place, lambda: edges)
        owners = np.r_[heads, cells.owners[places]]
        order = np.argsort(owners, kind="stable")
        columns = owners, np.r_[graph.edge_tail[edges], no_edge], np.r_[edges, no_edge], np.r_[no_place, places]
        owners, nodes, edges, places = (column[order] for column in columns)
        return cls(graph, cells, owners, nodes, places, lambda: edges)

    @classmethod
    def of_entities(cls, graph: Graph, entities: Ints) -> Facts:
        """A row for each entity, which leads to itself."""
        nothing = np.broadcast_to(np.int32(-1), len(entities))
        return cls(graph, Cells(), entities, entities, nothing, lambda: nothing)

    def kept(self) -> dict[str, Any]:
        """All that is still true of the same rows in an edited graph. Only their edges have other numbers there."""
        return {name: value for name, value in dict(vars(self)).items() if name not in ("graph", "find_edges", "edges")}

    @classmethod
    def restored(cls, graph: Graph, kept: Mapping[str, Any], find_edges: Callable[[], Ints]) -> Facts:
        facts = cls(graph, kept["cells"], kept["owners"], kept["nodes"], kept["places"], find_edges)
        vars(facts).update(kept)
        return facts

    @cached_property
    def edges(self) -> Ints:
        """[rows]: -1 for a cell."""
        return self.find_edges()

    @cached_property
    def things(self) -> Ints:
        """The nodes of the rows that end in an entity, and not in a value or a cell."""
        is_thing = self.nodes >= 0
        if is_thing.any() and (ends_in_value := self.graph.edge_value.take(self.edges)).any():
            is_thing &= ~(ends_in_value & is_forwards(self.graph.edge_relation.take(self.edges)))
        return self.nodes if is_thing.all() else self.nodes[is_thing]

    @cached_property
    def declared(self) -> Ints:
        """[rows]: the kind that the source declares, as a place in `DECLARED_KINDS`."""
        return self._from_both(self.graph.details.edge_kind, self.cells.kind_of).astype(np.int8)

    @cached_property
    def distinct(self) -> Distinct:
        found, exact = _distinct(self._text_numbers()), self._exacts
        if exact is None or (exact[found.rows] == exact[found.firsts].repeat(found.counts)).all():
            return found
        # One shown text stands for several exact values.
        return _distinct(np.unique(self._text_numbers() << 31 | exact, return_inverse=True)[1])

    def _text_numbers(self) -> Ints:
        """[rows]: a node, or else a number after all the nodes."""
        found, in_cells = self.nodes.astype(np.int64), self.nodes < 0
        found[in_cells] = self.graph.size + self.cells.text_of[self.places[in_cells]]
        return found

    @cached_property
    def codes(self) -> Ints:
        """[rows]: each row's place among the `distinct` cells."""
        _, counts, rows = self.distinct
        found = np.empty(len(rows), dtype=np.int32)
        found[rows] = np.arange(len(counts), dtype=np.int32).repeat(counts)
        return found

    @cached_property
    def _exacts(self) -> Ints | None:
        """[rows]: the number of each exact value, or None if no row has one."""
        details = self.graph.details
        found = self._from_both(details.edge_exact if len(details.exacts) > 1 else _NOTHING, self.cells.exact_of)
        return found if found.any() else None

    def keys(self, rows: Ints) -> CellKeys:
        texts = self.nodes.take(rows)
        texts[texts < 0] = ~self.cells.text_of[self.places[rows[texts < 0]]]
        exacts = np.zeros(len(rows), dtype=np.int8) if self._exacts is None else self._exacts.take(rows)
        return CellKeys(texts, exacts, self.declared.take(rows))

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
        if self._exacts is None:
            return pl.Series([""]).new_from_index(0, len(distinct_rows))
        exact = self._exacts[distinct_rows]
        return pl.Series(details.exacts.take(exact[is_node]) + self.cells.texts.take(exact[~is_node]), dtype=pl.String)

    def _from_both(self, by_edge: Ints, by_cell: Ints) -> Ints:
        """[rows]: each row's entry in the array for its sort, or 0 if that array is empty."""
        found = by_edge.take(self.edges).astype(np.int32) if len(by_edge) else np.zeros(len(self.nodes), np.int32)
        in_cells = self.nodes < 0
        found[in_cells] = by_cell[self.places[in_cells]]
        return found


def _distinct(keys: Ints) -> Distinct:
    """With each row's number in its key's low bits, a plain sort does what `argsort` does, several times quicker.

    It overwrites the keys.
    """
    keys <<= 31
    keys |= np.arange(len(keys), dtype=np.int32)
    keys.sort()
    rows = keys.astype(np.int32) & 0x7FFFFFFF
    keys >>= 31
    bounds = np.append(np.flatnonzero(run_starts(keys)), len(rows))
    return Distinct(rows.take(bounds[1:] - 1), np.diff(bounds), rows)
