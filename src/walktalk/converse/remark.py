"""The response to a remark that calls for no suggestion: a new fact about what it names, if anything."""

from collections.abc import Sequence

import numpy as np

from walktalk.converse.answering import ALL_TOLD
from walktalk.converse.decide import Decision, Setting
from walktalk.converse.declines import INVITATION
from walktalk.converse.lookups import Leg, follow
from walktalk.converse.mentioned import plainly_named
from walktalk.converse.response import Response
from walktalk.converse.suggest.reasons import dislikes_kept
from walktalk.graph import Route
from walktalk.graph.arrays import is_in
from walktalk.graph.relations import inverse
from walktalk.graph.scope import Scope
from walktalk.read.dialogue import Message
from walktalk.talk.talker import Ranked
from walktalk.text.everyday import PRONOUNS
from walktalk.text.words import words

OFFERED = 2  # facts offered for a remark
NO_FACTS = Response("unknown", "I have no facts about that.")
GO_ON = Response("no_entity", "All right. Ask about it, or ask for another suggestion.")


def to_remark(
    setting: Setting, history: Sequence[Message], decision: Decision | None, ranked: Ranked, given: bool
) -> Response:
    """The walker's best fact that is news. With no `decision`, the last message is the assistant's.

    `given` says that the caller chose the walk's starts.
    """
    graph, said = setting.graph, setting.model.linker.named(history)
    if decision and decision.parse and decision.parse.taste.disliked and not decision.parse.taste.liked:
        return Response("no_entity", dislikes_kept(setting, decision.preferences, "will leave out"))
    if not (given or _is_on_the_graph(setting, history, decision, bool(said))):
        return GO_ON if decision and decision.preferences.offered else INVITATION
    if not ranked:
        return NO_FACTS
    scores = dict(ranked)
    fresh = [route for route in scores if int(graph.edge_tail[route[-1]]) not in said]
    routes = _alike(setting.scope, _to_first_news(setting.scope, (fresh or list(scores))[0], said))
    new = [route for route in routes if int(graph.edge_tail[route[-1]]) not in said or not fresh]
    if not new:
        return ALL_TOLD
    also = len(new) < len(routes)
    new.sort(key=lambda route: -scores.get(route, 0.0))
    new = [route for route in new[:OFFERED] if scores.get(route, 0) >= scores.get(new[0], 0) / 3]
    return Response("answered", routes=new, for_talker=True, also=also)


def _is_on_the_graph(
    setting: Setting, history: Sequence[Message], decision: Decision | None, has_subject: bool
) -> bool:
    """Whether a message names something, or goes on about what was named before."""
    model, text = setting.model, history[-1].content
    if decision is None or decision.parse is None or decision.parses[0].intent == "more":
        return has_subject
    if decision.parse.taste.liked or decision.parse.taste.seen or plainly_named(setting, text):
        return True
    if model.understanding.parser is not None and not model.walker.trained:
        return False  # the parser would have said if a pronoun meant something in the graph
    return bool(model.understanding.vocabulary.read(text).sure) or (
        has_subject and not PRONOUNS.isdisjoint(words(text))
    )


def _to_first_news(scope: Scope, route: Route, said: set[int]) -> Route:
    """A walk stops at its first news, unless it turns back to something alike: another film by the same director."""
    graph = scope.graph
    relations = graph.edge_relation[list(route)].tolist()
    if len(route) > 1 and relations[0] != inverse(relations[-1]) and scope.any_type:
        return route[: next((hop for hop, e in enumerate(route, 1) if int(graph.edge_tail[e]) not in said), len(route))]
    return route


def _alike(scope: Scope, route: Route) -> list[Route]:
    """The routes that differ from this one in their last entity alone, the best connected first."""
    graph = scope.graph
    last = follow(graph, Leg([graph.head(route[-1])], [int(graph.edge_relation[route[-1]])]))
    last = last[scope.holds(last) & ~is_in(graph.edge_tail[last[:, 0]], graph.entities_on(route)[:-1]), 0]
    return [
        (*route[:-1], edge) for edge in last[np.argsort(-graph.degree(graph.edge_tail[last]), kind="stable")].tolist()
    ]
