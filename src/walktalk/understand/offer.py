"""What to offer for a remark or a request for suggestions, which has no one right answer."""

from collections.abc import Sequence

import numpy as np

from walktalk.graph import Graph, Route
from walktalk.graph.arrays import Ints, is_in
from walktalk.graph.relations import inverse, undirected
from walktalk.talk.english.inflect import past_base
from walktalk.talk.english.roots import root, roots
from walktalk.understand.options import Ways
from walktalk.understand.question import Question


def offer(ways: Ways, start: int, ranked: Sequence[Route], said: set[int], request: Question | None) -> Ints:
    """The walker's best route from `start`, and those that differ from it in their last entity alone.

    A request may narrow the choice to the relation that it names, or to one that has already been spoken of.
    """
    graph = ways.scope.graph
    edges, _ = graph.edges(np.array([start]))
    edges = edges[ways.scope.holds(edges[:, None])]
    told = is_in(graph.edge_tail[edges], list(said))
    wanted = edges[~told & is_in(graph.edge_relation[edges], _wanted(graph, edges, told, request))].tolist()
    own = [route for route in ranked if graph.head(route[0]) == start]
    best: Route
    if wanted:
        best = next((route for route in own if len(route) == 1 and route[0] in wanted), (wanted[0],))
    elif own or len(edges):
        best = own[0] if own else (int(edges[0]),)
    else:
        return edges[:, None]
    # A walk stops at its first news, unless it turns back to something alike: another film by the same director.
    relations = graph.edge_relation[list(best)].tolist()
    if len(best) > 1 and relations[0] != inverse(relations[-1]) and ways.scope.any_type:
        best = best[: next((hop for hop, e in enumerate(best, 1) if int(graph.edge_tail[e]) not in said), len(best))]
    last = ways.reach(graph.head(best[-1]), [int(graph.edge_relation[best[-1]])])[:, 0]
    last = last[~is_in(graph.edge_tail[last], graph.entities_on(best)[:-1])]
    return np.column_stack([np.tile(np.array(best[:-1], dtype=np.int64), (len(last), 1)), last])


def between(ways: Ways, first: Sequence[int], second: Sequence[int]) -> Ints:
    """The facts that join two names, which is all that "Is Ann in Leeds?" asks for."""
    edges, _ = ways.scope.graph.edges(np.array(first))
    routes = edges[is_in(ways.scope.graph.edge_tail[edges], second), None]
    return routes[ways.scope.holds(routes)]


def _wanted(graph: Graph, edges: Ints, told: np.ndarray, request: Question | None) -> list[int]:
    if request is None:
        return []
    relations = graph.edge_relation[edges]
    if not request.asked:  # "What else did he do?" goes on with the relation that led here
        return sorted(set(relations[told].tolist())) if request.again else []
    words, verbs = {root(word) for word in request.words}, {root(word) for word in request.words if past_base(word)}
    names = {relation: roots(graph.relations[undirected(relation)]) for relation in np.unique(relations).tolist()}
    whole = [relation for relation, name in names.items() if name and name <= words]
    return whole or [relation for relation, name in names.items() if name & verbs]
