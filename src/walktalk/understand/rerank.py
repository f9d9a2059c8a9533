"""An untrained walker's routes, put in order by what a message asks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from walktalk.graph import Graph, Route
from walktalk.graph.routes import reversed_edge
from walktalk.graph.scope import Scope
from walktalk.query.result import Result
from walktalk.understand.matcher import Lookup
from walktalk.understand.parse import Parse

Ranked = list[tuple[Route, float]]

LOOKUPS = 12
HOPS = 3
UNRANKED = 1e-3  # the score that the walker is taken to give a look-up when it ranked none of its routes
CAUTION = 2  # parses take (their best confidence) ** this of the score, so a doubtful one defers to the walker
BOLDNESS = 0.5  # look-ups take (their total chance) ** this of the score, since paths are ranked even for a decline
FADING = 0.5  # a reading's nth route has n ** -this of its share


def by_lookups(
    ranked: Ranked, lookups: Sequence[Lookup], starts: Mapping[int, float], scope: Scope, most: int
) -> Ranked:
    """All of `ranked`, and up to `most` routes of each of the matcher's likeliest look-ups."""
    graph, walked = scope.graph, dict[tuple[int, int], float]()
    for route, score in ranked:
        first = graph.head(route[0]), int(graph.edge_relation[route[0]])
        walked[first] = max(walked.get(first, 0.0), score / max(starts.get(first[0], 1.0), 1e-9))
    weighed = [replace(o, chance=o.chance * (UNRANKED + walked.get((o.start, o.relation), 0))) for o in lookups]
    readings: list[tuple[list[Route], float]] = []
    for lookup in sorted(weighed, key=lambda lookup: -lookup.chance)[:LOOKUPS]:
        edges, _ = graph.edges(np.array([lookup.start]))
        edges = edges[(graph.edge_relation[edges] == lookup.relation) & scope.holds(edges[:, None])]
        edges = edges[np.argsort(-graph.degree(graph.edge_tail[edges]), kind="stable")]
        own = [route for route, _ in ranked if len(route) == 1 and route[0] in edges]
        readings.append(([*own, *((edge,) for edge in edges[:most].tolist())], lookup.chance))
    return _blended(ranked, readings, sum(lookup.chance for lookup in lookups) ** BOLDNESS, most)


def by_parses(ranked: Ranked, parses: Sequence[Parse], starts: Sequence[int] | None, scope: Scope, most: int) -> Ranked:
    """All of `ranked`, and the routes in each reading's evidence from what it names, or from `starts`, to its rows."""
    readings = []
    for parse in parses:
        if parse.intent == "question" and parse.result is not None and parse.confidence > 0:
            origins = _named(scope.graph, parse, parse.result) if starts is None else starts
            found = (r for r in _cited(scope.graph, parse.result, origins) if scope.holds(np.array([r]))[0])
            if routes := list(islice(found, most)):
                readings.append(([*_alike(scope.graph, ranked, routes[0], parse.result), *routes], parse.confidence))
    return _blended(ranked, readings, max((chance for _, chance in readings), default=0) ** CAUTION, most)


def _alike(graph: Graph, ranked: Ranked, cited: Route, result: Result) -> list[Route]:
    """The walker's routes that answer as a cited one does. The evidence of a long answer is only a sample."""
    ends = {cell for row in result.cell_entities for cell in row}
    steps = graph.edge_relation[list(cited)].tolist()
    return [
        route
        for route, _ in ranked
        if graph.head(route[0]) == graph.head(cited[0]) and graph.edge_relation[list(route)].tolist() == steps
        if int(graph.edge_tail[route[-1]]) in ends
    ]


def _blended(ranked: Ranked, readings: Sequence[tuple[list[Route], float]], trust: float, most: int) -> Ranked:
    """The readings share `trust` of the score. Within one, the routes keep the order that `ranked` gives them."""
    trust, total = min(trust, 0.999), sum(chance for _, chance in readings)
    if not total:
        return ranked
    places = {route: at for at, (route, _) in enumerate(ranked)}
    scores = {route: (1 - trust) * score for route, score in ranked}
    for routes, chance in readings:
        ordered = sorted(dict.fromkeys(routes), key=lambda route: places.get(route, len(places)))
        for place, route in enumerate(ordered[:most], 1):
            scores[route] = scores.get(route, 0.0) + trust * chance / total * place**-FADING
    return sorted(scores.items(), key=lambda item: -item[1])


def _named(graph: Graph, parse: Parse, result: Result) -> list[int]:
    """The entities that a query starts from or compares with, even where an earlier message named them."""
    found = [entity for given in result.plan.entities for entity in given.entities]
    found += [entity for name in parse.names for entity in name.entities]
    return found + [entity for key in _operands(result.query.to_json()) for entity in graph.find(key)]


def _operands(part: object, is_operand: bool = False) -> Iterator[str]:
    if isinstance(part, dict):
        for key, inner in part.items():
            yield from _operands(inner, key in ("entities", "is", "one_of"))
    elif isinstance(part, list):
        for inner in part:
            yield from _operands(inner, is_operand)
    elif is_operand and isinstance(part, str):
        yield part


def _cited(graph: Graph, result: Result, origins: Sequence[int]) -> list[Route]:
    """A shortest route along the cited facts to each entity in the rows, or else to each thing behind them."""
    leaving: dict[int, list[int]] = {}
    for edge in result.evidence.edges:
        leaving.setdefault(graph.head(edge), []).append(edge)
        leaving.setdefault(int(graph.edge_tail[edge]), []).append(~edge)  # backwards
    routes: dict[int, Route] = dict.fromkeys(origins, ())
    frontier = list(routes)
    for _ in range(HOPS):
        steps = [
            (at, edge if edge >= 0 else reversed_edge(graph, ~edge)) for at in frontier for edge in leaving.get(at, ())
        ]
        frontier = []
        for at, edge in steps:
            if (tail := int(graph.edge_tail[edge])) not in routes:
                routes[tail] = (*routes[at], edge)
                frontier.append(tail)
    cells = [cell for row in result.cell_entities[: len(routes)] for cell in row if cell is not None]
    for ends in (cells, result.entities[: len(routes)].tolist(), list(routes)):
        if found := [routes[end] for end in dict.fromkeys(ends) if routes.get(end)]:
            return found
    return []
