"""From the chosen option to its whole set of answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from walktalk.graph import Graph, Route
from walktalk.graph.arrays import Ints, is_in
from walktalk.graph.relations import inverse, is_forwards, undirected
from walktalk.talk.english.inflect import past_base
from walktalk.talk.english.roots import root, roots
from walktalk.understand.anchors import Anchor
from walktalk.understand.options import Leg, Option, Ways
from walktalk.understand.question import Question

_SHARED = {"both", "common", "share", "shared", "together", "all"}
_PRESENT = {"am", "is", "are", "do", "does", "now", "currently", "current", "still", "today"}
_PAST = {"was", "were", "did", "had", "ever", "former", "formerly", "past", "previous", "previously", "history"}


@dataclass(frozen=True)
class Gathered:
    routes: Ints  # [answers, hops]
    support: Sequence[Route] = ()  # the other constraints' routes to the same entities


def gather(ways: Ways, option: Option, question: Question, anchors: Sequence[Anchor]) -> Gathered:
    tail = ways.scope.graph.edge_tail
    routes, *others = (table for leg in option for table in _constraints(ways, leg, question, anchors))
    if len(routes) and not question.polar:  # a constraint that the option left out still holds
        unused = [a for a in anchors if a.clear and all(leg.start not in a.entities for leg in option)]
        others += [table for anchor in unused for table in _narrowing(ways, routes, anchor)]
        others += _flagged(ways, routes, option, question)
    routes, *others = (_holding_now(ways, table, question) for table in (routes, *others))
    for other in others:
        routes = routes[is_in(tail[routes[:, -1]], tail[other[:, -1]])]
    routes = _of_type(ways, _checked(ways, routes, option, anchors), question)
    kept = (other[is_in(tail[other[:, -1]], tail[routes[:, -1]])].tolist() for other in others)
    return Gathered(routes, [tuple(route) for table in kept for route in table])


def _constraints(ways: Ways, leg: Leg, question: Question, anchors: Sequence[Anchor]) -> list[Ints]:
    """A leg's routes, and those of the names listed with its start.

    "Who speaks French and German" wants both. "French or German", and "the capitals of France and Spain", want each.
    """
    graph, anchor = ways.scope.graph, next((anchor for anchor in anchors if leg.start in anchor.entities), None)
    tables = [_reach(ways, case_twins(graph, leg.start) if anchor else [leg.start], leg.relations)]
    if anchor is None or len(anchor.names) == 1:
        return tables
    for name in anchor.names:
        if all(mention.entity != leg.start for mention in name):
            table = max((_reach(ways, case_twins(graph, m.entity), leg.relations) for m in name), key=len)
            alike = any(leg.relations[0] in ways.profile.usual_for(mention.entity) for mention in name)
            if alike or len(table):
                tables.append(table)
            elif not anchor.either:  # "with rice and vegan": another relation, and so whatever joins it to the answers
                edges = graph.edges(np.array([name[0].entity]))[0]
                tables.append(edges[np.unique(graph.edge_tail[edges], return_index=True)[1], None])
    shared = not _SHARED.isdisjoint(question.reading.utterance.folded[at] for at in question.sentence)
    each = all(len(table) <= 1 and table.shape[1] == len(leg.relations) for table in tables) and is_forwards(
        leg.relations[-1]
    )
    return [np.concatenate(tables)] if anchor.either or (each and not shared) else tables


def _narrowing(ways: Ways, routes: Ints, anchor: Anchor) -> list[Ints]:
    """A name that no leg starts from picks the answers that it is joined to: "Which flats are in Leeds?"."""
    graph = ways.scope.graph
    edges, _ = graph.edges(np.array(anchor.entities))
    edges = edges[ways.scope.walks(edges)]
    ends, firsts = np.unique(graph.edge_tail[edges], return_index=True)
    answers = graph.edge_tail[routes[:, -1]]
    if not len(ends) or is_in(graph.entities_on(tuple(routes[0]))[:-1], [*ends, *anchor.entities]).any():
        return []  # it describes the way there
    if is_in(anchor.entities, answers).any():
        return []
    mostly = int(np.bincount(graph.edge_relation[edges]).argmax())
    could_join = inverse(mostly) in ways.profile.usual_for(int(answers[0]))
    return [edges[firsts, None]] if could_join or is_in(answers, ends).any() else []


def _flagged(ways: Ways, routes: Ints, option: Option, question: Question) -> list[Ints]:
    """The entities with each true-or-false relation that the question spells and that the answers' kind has."""
    graph, words = ways.scope.graph, set(map(root, question.words))
    words -= {
        part for leg in option for relation in leg.relations for part in roots(graph.relations[undirected(relation)])
    }
    usual = ways.profile.usual_for(int(graph.edge_tail[routes[0, -1]]))
    return [
        ways.reach(true, [relation])
        for relation, true in ways.profile.flags.items()
        if inverse(relation) in usual and words >= (roots(graph.relations[undirected(relation)]) or {""})
    ]


def _checked(ways: Ways, routes: Ints, option: Option, anchors: Sequence[Anchor]) -> Ints:
    """A name that is itself among the answers is the one asked about: "Did Miyazaki direct Ponyo?"."""
    unused = [a.entities for a in anchors if all(leg.start not in a.entities for leg in option)]
    named = is_in(ways.scope.graph.edge_tail[routes[:, -1]], [entity for entities in unused for entity in entities])
    return routes[named] if named.any() else routes


def _of_type(ways: Ways, routes: Ints, question: Question) -> Ints:
    """ "Which films ..." leaves out the answers that are books. The "produced" of "Who produced it?" is no type."""
    graph, verbs = ways.scope.graph, {word for word in question.words if past_base(word)}
    words = set(map(root, {*question.words} - verbs))
    ends = graph.edge_tail[routes[:, -1]]
    named = [name for name in graph.types if words >= (roots(name) or {""})]
    wanted = np.any([graph.schema.is_member(name)[ends] for name in named], axis=0)
    return routes[wanted] if wanted.any() else routes


def _holding_now(ways: Ways, routes: Ints, question: Question) -> Ints:
    """A question in the present tense leaves out the routes with a fact that has ended."""
    words = [question.reading.utterance.folded[at] for at in question.sentence]
    present = not _PRESENT.isdisjoint(words) or not any(word in _PAST or past_base(word) for word in words)
    if question.foreign or not present:
        return routes
    return routes[~ways.scope.graph.schema.ended(routes.ravel(), date.today()).reshape(routes.shape).any(axis=1)]


def case_twins(graph: Graph, entity: int) -> list[int]:
    """The entity, and any whose name differs from its own only in letter case, where no id sets them apart."""
    alike = graph.find_any_case(graph.names[entity]) if graph.ids[entity] == graph.names[entity] else []
    return [entity, *(other for other in alike if other != entity and graph.ids[other] == graph.names[other])]


def _reach(ways: Ways, starts: Sequence[int], relations: Sequence[int]) -> Ints:
    """`Ways.reach` from any of several starts."""
    routes = np.concatenate([ways.reach(start, relations) for start in starts])
    return routes[np.sort(np.unique(ways.scope.graph.edge_tail[routes[:, -1]], return_index=True)[1])]
