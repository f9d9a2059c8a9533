"""Facts about facts: finding a fact's statements, and the qualifiers that say when a statement holds."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from walktalk.graph.arrays import Ints, ranges
from walktalk.graph.graph import Graph
from walktalk.graph.labels import heading_words
from walktalk.graph.property import Property
from walktalk.graph.relations import is_backwards, undirected

_STARTS = {"from", "start", "started", "starts", "since", "begin", "began", "joined", "valid", "effective"}
_ENDS = {
    "to", "end", "ended", "ends", "until", "till", "thru", "through", "left",
    "expiry", "expires", "expired", "expiration", "invalid", "invalidated",
}  # fmt: skip
_FILLERS = {"valid", "effective", "date", "time", "year", "at", "on", "of", "dt", "period", "utc"}


class StatementIndex:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._cells: dict[int, dict[str, Ints]] = {}  # what `cells_of` has found

    def after(self, graph: Graph) -> "StatementIndex":
        """That of an edited graph."""
        moved = StatementIndex(graph)
        if graph.details.qualifiers is self.graph.details.qualifiers:
            vars(moved).update(vars(self), graph=graph)
        return moved

    @cached_property
    def _ends(self) -> Ints:
        """[statements]: sorted within each relation."""
        return self.graph.details.stated_head.astype(np.int64) << 32 | self.graph.details.stated_tail

    def span(self, relation: int) -> tuple[int, int]:
        """The first statement of a place in `graph.relations`, and the one after its last."""
        relations = self.graph.details.stated_relation
        first, stop = relations.searchsorted(np.array([relation, relation + 1], dtype=relations.dtype)).tolist()
        return first, stop

    def cells_of(self, relation: int) -> dict[str, Ints]:
        """The places, among the graph's qualifiers, of the cells of a relation's statements, by qualifier."""
        if relation not in self._cells:
            cells, (first, stop) = self.graph.details.qualifiers, self.span(relation)
            runs = (cells.runs(at, np.array([first]), np.array([stop])) for at in range(len(cells.names)))
            places = zip(cells.names, (np.arange(start.item(), end.item()) for start, end in runs), strict=True)
            self._cells[relation] = {name: own for name, own in places if len(own)}
        return self._cells[relation]

    def of_edges(self, edges: Ints) -> tuple[Ints, Ints]:
        """The statements of these edges' facts, and each statement's position in `edges`. An edge of -1 has none."""
        graph, edges = self.graph, np.asarray(edges, dtype=np.int64)
        starts, stops = np.zeros((2, len(edges)), dtype=np.int64)
        if len(self._ends):
            relations, here, there = graph.edge_relation[edges], graph.heads(edges), graph.edge_tail[edges]
            ends = np.where(is_backwards(relations), there.astype(np.int64) << 32 | here, here << 32 | there)
            stored = np.where(edges >= 0, undirected(relations), -1)
            for relation in np.unique(stored).tolist():
                (first, stop), own = self.span(relation), stored == relation
                starts[own] = first + self._ends[first:stop].searchsorted(ends[own], "left")
                stops[own] = first + self._ends[first:stop].searchsorted(ends[own], "right")
        return ranges(starts, stops)


def period_of(qualifiers: Iterable[Property]) -> tuple[str | None, list[str]]:
    """The name of the qualifier that says from when a statement holds, and of those that say until when.

    Such a qualifier holds dates or years, and its name says nothing else: "valid_to" is one, "probation end" is not.
    Any of the ends ends a statement, as either `invalid_at` or `expired_at` does in a Graphiti graph.
    """
    start, ends = None, []
    for qualifier in qualifiers:
        words = set(heading_words(qualifier.name))
        is_time = qualifier.kind in ("date", "year")
        if words & _ENDS and words <= _ENDS | _FILLERS and is_time:
            ends.append(qualifier.name)
        elif words & _STARTS and words <= _STARTS | _FILLERS and is_time:
            start = start or qualifier.name
    return start, ends
