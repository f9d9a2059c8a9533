"""A query's route: its facts, hop by hop from what it names."""

from collections.abc import Sequence
from dataclasses import dataclass

from walktalk.converse.lookups import parts_of
from walktalk.graph import Graph
from walktalk.graph.routes import reversed_edge
from walktalk.query.plan import Constant
from walktalk.query.result import Result
from walktalk.walk import Flow


@dataclass(frozen=True)
class QueryRoute:
    columns: dict[int, int]  # each entity's hops from a start
    edges: list[int]  # each leads away from the starts
    steps: list[Flow]  # no attention flows in a query, so the entities of a hop have equal shares


def route_of(graph: Graph, result: Result, cited: Sequence[int]) -> QueryRoute:
    """A breadth-first search of the cited facts. Those that no name leads to start at the query's own things."""
    ways = [way for edge in cited for way in (edge, reversed_edge(graph, edge))]
    ends = {way: graph.entities_on((way,)) for way in ways}
    drawn = dict.fromkeys(head for head, _ in ends.values())
    columns: dict[int, int] = {}
    for starts in (_named(graph, result), set(result.entities[:1000].tolist()), *({entity} for entity in drawn)):
        hop, reached = 0, [entity for entity in drawn if entity in starts and entity not in columns]
        while reached:
            columns |= dict.fromkeys(reached, hop)
            hop, reached = hop + 1, [tail for head, tail in ends.values() if head in reached and tail not in columns]
    edges = [min(pair, key=lambda way: columns[ends[way][0]]) for pair in zip(ways[::2], ways[1::2], strict=True)]
    steps = [
        Flow(
            _evenly([entity for entity, column in columns.items() if column == hop]),
            _evenly([edge for edge in edges if columns[ends[edge][1]] == hop]),
        )
        for hop in range(max(columns.values(), default=-1) + 1)
    ]
    return QueryRoute(columns, edges, steps)


def _named(graph: Graph, result: Result) -> set[int]:
    """The entities and the texts that a query names. A number is a bound, and no place to start from."""
    constants = [part for part in parts_of(result.plan) if isinstance(part, Constant)]
    texts = [str(constant.given) for constant in constants if constant.kind == "text"]
    return {entity for own in constants for entity in own.entities}.union(*map(graph.find_any_case, texts))


def _evenly(parts: Sequence[int]) -> dict[int, float]:
    return {part: 1 / len(parts) for part in parts}
