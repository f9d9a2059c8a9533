"""Each directed relation's edges, found by one scan of the graph and then kept across edits."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from walktalk.graph.arrays import Ints, Splice, distinct, spans

if TYPE_CHECKING:
    from walktalk.graph.graph import Graph

MOST_EDITED = 10_000  # ends of edited facts that are remembered, before every relation is scanned anew


class Scan(NamedTuple):
    """One relation's edges, sorted by head. It holds no edge's number, since an edit shifts most of those."""

    heads: Ints
    ranks: Ints  # each edge's place among all the edges of its head
    edited: int  # how many ends of edited facts it has taken in


class Scans:
    def __init__(self) -> None:
        self._scans: dict[int, Scan] = {}
        self._edited: Ints = np.zeros(0, dtype=np.int32)  # the ends of the facts of each edit, in turn

    def after(self, ends: Ints) -> "Scans":
        """Those of a graph in which only these entities have other edges. Each is mended when it is next read."""
        moved = Scans()
        if self._scans and len(self._edited) + len(ends) <= MOST_EDITED:
            moved._scans, moved._edited = dict(self._scans), np.append(self._edited, ends.astype(np.int32))
        return moved

    def size(self, relation: int) -> int | None:
        """About how many edges a relation has, or None if finding them would take a scan."""
        return len(self._scans[relation].heads) if relation in self._scans else None

    def of(self, graph: "Graph", relation: int) -> Scan:
        if (scan := self._scans.get(relation)) is None:
            edges: Ints = np.flatnonzero(graph.edge_relation == relation)
            scan = self._scan(graph, graph.heads(edges), edges)
        elif scan.edited < len(self._edited):
            ends = distinct(self._edited[scan.edited :])
            edges, places = graph.edges_along(ends, relation)
            own = self._scan(graph, ends[places], edges)
            splice = Splice(*spans(scan.heads, ends), np.bincount(places, minlength=len(ends)))
            scan = Scan(splice(scan.heads, own.heads), splice(scan.ranks, own.ranks), own.edited)
        self._scans[relation] = scan
        return scan

    def _scan(self, graph: "Graph", heads: Ints, edges: Ints) -> Scan:
        return Scan(heads.astype(np.int32), (edges - graph.offsets[heads]).astype(np.int32), len(self._edited))
