"""The paths between two entities that say most: short ones, through entities that few others share."""

import math
from datetime import datetime

import numpy as np

from walktalk.graph import Graph, Route
from walktalk.graph.arrays import Ints, is_in
from walktalk.graph.relations import inverse
from walktalk.graph.routes import reversed_edge
from walktalk.graph.scope import Scope
from walktalk.walk.prefixes import Marks
from walktalk.walk.spread import RARITY, Spread, is_prose

HOP = 1.5  # the cost of one hop, beside the logarithm of each middle entity's degree
MOST_SHARED = 50  # neighbours of both, the rarest, that are made into routes
REACH = 3  # hops from each end in the search for a long route
MEETINGS = 8  # of each length, the routes that are traced


def cost(graph: Graph, route: Route) -> float:
    """Lower for a route that is shorter, and passes through fewer hubs."""
    return HOP * len(route) + sum(map(math.log, graph.degree(graph.edge_tail[list(route[:-1])]).tolist()))


def backwards(graph: Graph, route: Route) -> Route:
    return tuple(reversed_edge(graph, edge) for edge in reversed(route))


def current_edges(scope: Scope, entity: int, now: datetime) -> Ints:
    """An entity's edges whose facts may be stated, whichever way round, and have not ended."""
    graph = scope.graph
    edges = graph.edges(np.array([entity]))[0]
    relations = graph.edge_relation[edges]
    edges = edges[scope.relations[relations] | scope.relations[inverse(relations)]]
    return edges[~_ended(graph, edges, now) & ~is_prose(graph, graph.edge_tail[edges])]


def _ended(graph: Graph, edges: Ints, now: datetime) -> Marks:
    return graph.schema.ended(edges, now) if len(graph.details.stated_relation) else np.zeros(len(edges), bool)


def short_links(scope: Scope, start: int, end: int, now: datetime) -> list[Route]:
    """The facts that join two entities, and the routes through their shared neighbours, the best first."""
    graph = scope.graph
    ours, theirs = current_edges(scope, start, now), current_edges(scope, end, now)
    ours = ours[scope.walks(ours)]
    routes: list[Route] = [(edge,) for edge in ours[graph.edge_tail[ours] == end][:MOST_SHARED].tolist()]
    ours = ours[~graph.edge_value[ours]]
    theirs = theirs[~graph.edge_value[theirs] & scope.relations[inverse(graph.edge_relation[theirs])]]
    shared = ours[is_in(graph.edge_tail[ours], graph.edge_tail[theirs])]
    for edge in shared[np.argsort(graph.degree(graph.edge_tail[shared]), kind="stable")[:MOST_SHARED]].tolist():
        onwards = theirs[graph.edge_tail[theirs] == graph.edge_tail[edge]].tolist()
        routes += [(edge, reversed_edge(graph, other)) for other in onwards]
    return sorted(routes, key=lambda route: (cost(graph, route), not is_mirrored(graph, route)))


def long_links(scope: Scope, start: int, end: int, now: datetime) -> list[Route]:
    """Some good routes of three hops or more, the best first. Attention spreads from both ends until it meets."""
    graph, turned = scope.graph, scope.relations[inverse(np.arange(len(scope.relations)))]
    ours, theirs = Spread(scope, {start: 1.0}), Spread(Scope(graph, turned, scope.columns, ()), {end: 1.0})
    ours.step()
    theirs.step()
    routes: set[Route] = set()
    for side in (ours, theirs) * (REACH - 1):
        if routes and side.hops == REACH - 1:
            break
        side.step()
        near, far = ours.layers[-1], theirs.layers[-1]
        met, here, there = np.intersect1d(near.entities, far.entities, assume_unique=True, return_indices=True)
        strength = near.strongest[here] * far.strongest[there] / graph.degree(met) ** RARITY
        for middle in met[np.argsort(-strength, kind="stable")[:MEETINGS]].tolist():
            route = ours.route(middle, ours.hops) + backwards(graph, theirs.route(middle, theirs.hops))
            if len(set(graph.entities_on(route))) == len(route) + 1 and not _ended(graph, np.array(route), now).any():
                routes.add(route)
    return sorted(routes, key=lambda route: (cost(graph, route), route))


def is_mirrored(graph: Graph, route: Route) -> bool:
    """Whether both ends reach the route's middle in the same way, as two films do their director."""
    relations = graph.edge_relation[list(route)]
    return len(route) % 2 == 0 and bool((relations == inverse(relations[::-1])).all())
