"""The attention that a picture shows, and the part of the graph that it has room for."""

from collections import Counter
from collections.abc import Sequence

from walktalk.graph import Fact, Graph, Route
from walktalk.walk import Flow

STARTS = 3  # the first column's entities, and
ROWS = 8  # a later one's, unless the routes that must be drawn need more
LINKS = 2  # the entities from which one may be reached
SECOND_WAY = 0.25  # of the hop's strongest edge: what one from a further entity must carry
START_FLOOR = 0.05
EDGE_FLOOR, FAINTEST = 0.03, 0.005  # of the strongest edge of the hop, and of any hop
SIDEWAYS = 0.1  # the attention for which an edge is drawn even though it leads to no next column


class Subgraph:
    """The `required` routes, and as much more of the attention as can be read. No edge skips a column."""

    def __init__(self, graph: Graph, required: Sequence[Route], steps: Sequence[Flow]) -> None:
        self._graph = graph
        self.columns: dict[int, int] = {}  # of each entity, the most important first
        self.edges: dict[Fact, int] = {}  # as each fact was first walked
        self._joined: dict[int, set[int]] = {}
        for route in required:
            self.columns.setdefault(graph.head(route[0]), 0)
            for edge in route:
                self._add(edge)
        for entity, share in _strongest(steps[0].nodes) if steps else ():
            if share >= START_FLOOR and Counter(self.columns.values())[0] < STARTS:
                self.columns.setdefault(entity, 0)
        peaks = [max(step.edges.values(), default=0.0) for step in steps]
        for step, peak in zip(steps, peaks, strict=True):
            floor = max(EDGE_FLOOR * peak, FAINTEST * max(peaks))
            for edge, share in _strongest(step.edges)[:200]:
                if share >= floor and self._has_room(edge, share, peak, len(steps) - 1):
                    self._add(edge)
        for _ in steps:
            self._pull_in()

    def _ends(self, edge: int) -> tuple[int, int]:
        return self._graph.head(edge), int(self._graph.edge_tail[edge])

    def _add(self, edge: int) -> None:
        head, tail = self._ends(edge)
        self.columns.setdefault(tail, self.columns[head] + 1)
        self.edges.setdefault(self._graph.fact(edge), edge)
        self._joined.setdefault(head, set()).add(tail)
        self._joined.setdefault(tail, set()).add(head)

    def _has_room(self, edge: int, share: float, peak: float, hops: int) -> bool:
        (head, tail), columns = self._ends(edge), self.columns
        if head not in columns:
            return False
        if tail not in columns:
            return columns[head] < hops and Counter(columns.values())[columns[head] + 1] < ROWS
        if abs(columns[head] - columns[tail]) != 1:
            return share >= SIDEWAYS
        near, far = sorted((head, tail), key=columns.__getitem__)
        ways = {other for other in self._joined.get(far, ()) if columns[other] < columns[far]}
        return near in ways or (len(ways) < LINKS and share >= SECOND_WAY * peak)

    def _pull_in(self) -> None:
        for entity, others in self._joined.items():
            self.columns[entity] = min(self.columns[entity], *(self.columns[other] + 1 for other in others))


def _strongest(shares: dict[int, float]) -> list[tuple[int, float]]:
    return sorted(shares.items(), key=lambda item: -item[1])
