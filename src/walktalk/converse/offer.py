"""What to offer for a remark or a request for suggestions, which has no one right answer."""

from collections.abc import Sequence

import numpy as np

from walktalk.converse.answering import ALL_TOLD
from walktalk.converse.decide import Setting
from walktalk.converse.declines import INVITATION
from walktalk.converse.lookups import Leg, follow
from walktalk.converse.response import Response
from walktalk.graph import Graph, Route
from walktalk.graph.arrays import is_in
from walktalk.graph.relations import inverse, undirected
from walktalk.graph.scope import Scope
from walktalk.read.dialogue import Message
from walktalk.talk.english.roots import root, roots
from walktalk.talk.talker import Ranked
from walktalk.text.everyday import PRONOUNS
from walktalk.text.words import words

OFFERED = 2  # facts offered for a remark
NO_FACTS = Response("unknown", "I have no facts about that.")


def offer(setting: Setting, history: Sequence[Message], ranked: Ranked, given: bool, requested: bool) -> Response:
    """The walker's best fact that is news and, if suggestions were `requested`, the others of its kind.

    `given` says that the caller chose the walk's starts.
    """
    graph, model, last = setting.graph, setting.model, history[-1]
    said, spoken = model.linker.named(history), words(last.content)
    goes_on = requested or last.role == "assistant" or not PRONOUNS.isdisjoint(spoken)
    if not (given or model.understanding.vocabulary.read(last.content).sure or (said and goes_on)):
        return (
            Response("no_entity", "Name something that you like, and I'll go from there.") if requested else INVITATION
        )
    if not ranked:
        return NO_FACTS
    scores = dict(ranked)
    fresh = [route for route in scores if int(graph.edge_tail[route[-1]]) not in said]
    if requested and not model.walker.trained:
        fresh = _of_wanted_type(graph, fresh, spoken) or fresh
    routes = _alike(setting.scope, _best(setting.scope, fresh or list(scores), said, spoken if requested else ()))
    new = [route for route in routes if int(graph.edge_tail[route[-1]]) not in said or not (fresh or requested)]
    if not new:
        return ALL_TOLD
    also = len(new) < len(routes)
    new.sort(key=lambda route: -scores.get(route, 0.0))
    if not requested:
        new = [route for route in new[:OFFERED] if scores.get(route, 0) >= scores.get(new[0], 0) / 3]
    return Response("answered", routes=new, for_talker=True, also=also)


def _of_wanted_type(graph: Graph, routes: Sequence[Route], request: Sequence[str]) -> list[Route]:
    """The routes that end in a type that the request names or, if it names none, in one of their start's type."""
    asked = set(map(root, request))
    named = [at for at, name in enumerate(graph.types) if roots(name) and roots(name) <= asked]
    types = [graph.type_of[[graph.head(route[0]), graph.edge_tail[route[-1]]]].tolist() for route in routes]
    return [route for route, (start, end) in zip(routes, types, strict=True) if end in (named or [start]) and end >= 0]


def _best(scope: Scope, ranked: Sequence[Route], said: set[int], request: Sequence[str]) -> Route:
    """The first route, unless the request names one of the relations of its start."""
    graph, best = scope.graph, ranked[0]
    edges, _ = graph.edges(np.array([graph.head(best[0])]))
    edges = edges[scope.holds(edges[:, None]) & ~is_in(graph.edge_tail[edges], list(said))]
    asked = set(map(root, request))
    own = np.unique(graph.edge_relation[edges]).tolist()
    named = [relation for relation in own if (name := roots(graph.relations[undirected(relation)])) and name <= asked]
    if wanted := edges[is_in(graph.edge_relation[edges], named)].tolist():
        return next((route for route in ranked if len(route) == 1 and route[0] in wanted), (wanted[0],))
    # A walk stops at its first news, unless it turns back to something alike: another film by the same director.
    relations = graph.edge_relation[list(best)].tolist()
    if len(best) > 1 and relations[0] != inverse(relations[-1]) and scope.any_type:
        return best[: next((hop for hop, e in enumerate(best, 1) if int(graph.edge_tail[e]) not in said), len(best))]
    return best


def _alike(scope: Scope, route: Route) -> list[Route]:
    """The routes that differ from this one in their last entity alone, the best connected first."""
    graph = scope.graph
    last = follow(graph, Leg([graph.head(route[-1])], [int(graph.edge_relation[route[-1]])]))
    last = last[scope.holds(last) & ~is_in(graph.edge_tail[last[:, 0]], graph.entities_on(route)[:-1]), 0]
    return [
        (*route[:-1], edge) for edge in last[np.argsort(-graph.degree(graph.edge_tail[last]), kind="stable")].tolist()
    ]
