"""How things relate: the paths between them, what they have in common, and how they differ."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

import numpy as np

from walktalk.answer import Cell, Table
from walktalk.converse import declines
from walktalk.converse.decide import Context, Decision, Setting
from walktalk.converse.mentioned import mentioned, notes_on_names
from walktalk.converse.predicates import predicates, response_of, stating
from walktalk.converse.profile import UNSAID, facts_of
from walktalk.converse.response import Response
from walktalk.converse.suggest.reply import why
from walktalk.graph import Route
from walktalk.graph.arrays import Ints, is_in
from walktalk.query.limits import MAX_ROWS
from walktalk.query.plan import paths_in
from walktalk.query.result import Result
from walktalk.query.scope import visible
from walktalk.talk.answers.cells import MISSING, shortened, written
from walktalk.talk.answers.labels import Labels
from walktalk.talk.answers.phrase import full_stop, how_many, pluralised, upper_first
from walktalk.talk.english.wording import listed
from walktalk.understand.parse import Parse
from walktalk.walk.links import REACH, cost, current_edges, long_links, short_links

MOST_SUBJECTS = 6
PATHS = 10  # between two things, in the table,
PATHS_SAID = 2  # and in the reply, unless the second costs
WORSE = 2.0  # this much more than the first
SHARED_SAID = 5  # facts
DIFFERENCES_SAID = 4  # relations
VALUES = 3  # of one relation, that are spelled out


def subjects_of(
    setting: Setting, context: Context, parse: Parse, text: str, starts: Sequence[int] | None
) -> tuple[int, ...]:
    """What a message is about. Of namesakes it takes the one that has come up, or else the best connected."""
    graph, preferences = setting.graph, context.preferences
    last: list[int] = next(
        (own.result.entities[: MOST_SUBJECTS + 1].tolist() for own in reversed(context.exchanges) if own.result), []
    )
    subjects = list(dict.fromkeys(starts or parse.subjects or mentioned(setting, text, clear=True) or last))
    for name in parse.names:
        rivals = [entity for entity in subjects if entity in name.entities]
        if len(rivals) > 1 and (len(subjects) > len(rivals) or parse.intent == "why"):
            best = max(rivals, key=lambda one: (one in preferences.known or one in last, len(graph.neighbours(one))))
            subjects = [entity for entity in subjects if entity == best or entity not in rivals]
    if parse.intent != "why" and len(subjects) == 1 and not notes_on_names(setting, text, subjects):
        subjects += [entity for entity in (*last, *reversed(preferences.liked)) if entity not in subjects][:1]
    found = np.array(subjects, dtype=np.int64)
    return tuple(found[visible(setting.scope, found)].tolist())


def related(setting: Setting, decision: Decision, parse: Parse) -> Response:
    subjects, preferences = parse.subjects, decision.preferences
    notes = notes_on_names(setting, decision.text, subjects)
    if parse.intent == "why":
        if subjects and (preferences.asked or preferences.liked):
            return why(setting, preferences, subjects)
        return declines.unsupported(setting, parse, decision.text)
    if len(subjects) < 2:
        return Response("no_entity", " ".join([*notes, "Which two things do you mean?"]))
    if len(subjects) > MOST_SUBJECTS:
        return Response("unknown", f"That is too many at once. Name up to {MOST_SUBJECTS} of them.")
    respond = {"connection": connection, "common": common, "comparison": comparison}[parse.intent]
    return respond(setting, subjects, notes)


def connection(setting: Setting, subjects: Sequence[int], notes: Sequence[str]) -> Response:
    """The best short paths from each subject to the next. The answers are the entities between them."""
    graph, sentences, said, found = setting.graph, [*notes], list[Route](), list[Route]()
    for start, end in pairwise(subjects):
        routes = short_links(setting.scope, start, end, setting.now) + long_links(
            setting.scope, start, end, setting.now
        )
        routes = sorted(routes, key=lambda route: cost(graph, route))[:PATHS]
        if not routes:
            ends = f"{graph.names[start]} and {graph.names[end]}"
            sentences.append(f"I found no path of up to {2 * REACH} facts between {ends}.")
            continue
        middles = graph.entities_on(routes[0])
        others = [route for route in routes[1:] if {*graph.entities_on(route)[1:-1]}.isdisjoint(middles)]
        others = [route for route in others if cost(graph, route) <= cost(graph, routes[0]) + WORSE]
        best = [routes[0], *others][: PATHS_SAID if len(subjects) == 2 and len(routes[0]) <= 2 else 1]
        sentences += [stating(setting, route) for route in best]
        said, found = said + best, found + routes
    if not said:
        return Response("unknown", " ".join(sentences))
    rows: list[list[Cell]] = [[at, *graph.triple(edge)] for at, route in enumerate(found, 1) for edge in route]
    between = [entity for route in said for entity in graph.entities_on(route) if entity not in subjects]
    between = [entity for entity in between if setting.scope.ends[entity]]
    table = Table(["path", "from", "relation", "to"], rows, len(rows))
    return response_of(setting, sentences, list(dict.fromkeys(between)), said, table=table)


def common(setting: Setting, subjects: Sequence[int], notes: Sequence[str]) -> Response:
    """The facts that all the subjects have, the rarest first. The answers are their values."""
    graph, shared = setting.graph, _shared(setting, subjects)
    names = listed([graph.names[subject] for subject in subjects])
    if not shared.shape[1]:
        lack = f"I found no fact that {names} have in common."
        linked = short_links(setting.scope, subjects[0], subjects[1], setting.now)[:1] if len(subjects) == 2 else []
        sentences = [*notes, lack, *(stating(setting, route) for route in linked)]
        return response_of(setting, sentences, [], [], linked, Table(["relation", "value"], [], 0))
    rows: list[list[Cell]] = [list(graph.triple(edge)[1:]) for edge in shared[0, :MAX_ROWS].tolist()]
    values = list(dict.fromkeys(graph.edge_tail[shared[0, :MAX_ROWS]].tolist()))
    routes = [[(edge,) for edge in own] for own in shared[:, :SHARED_SAID].tolist()]
    sentences = [*notes, *_in_common(setting, subjects, shared)]
    further = [route for own in routes[1:] for route in own]
    return response_of(
        setting, sentences, values, routes[0], further, Table(["relation", "value"], rows, shared.shape[1])
    )


def comparison(setting: Setting, subjects: Sequence[int], notes: Sequence[str]) -> Response:
    """What the subjects share, and then the most telling relations in which they differ. The table has them all."""
    graph, shared = setting.graph, _shared(setting, subjects)
    facts = [facts_of(setting, subject) for subject in subjects]
    results = [{fact.relation: fact.result for fact in own} for own in facts]
    costs = {fact.relation: fact.cost for own in reversed(facts) for fact in own}
    relations = sorted(costs, key=lambda name: (sum(name not in own for own in results), costs[name]))
    differing = [
        name
        for name in relations
        if costs[name] < UNSAID and len({str(own[name].rows) if name in own else "" for own in results}) > 1
    ]
    sentences = [*notes, *_in_common(setting, subjects, shared)]
    sentences += [
        _difference(setting, subjects, [own.get(name) for own in results]) for name in differing[:DIFFERENCES_SAID]
    ]
    if left := len(differing[DIFFERENCES_SAID:]):
        sentences.append(f"They differ in {how_many(left, 'more way')}.")
    if len(sentences) == len(notes):
        return Response(
            "unknown", full_stop(f"I have no facts to compare for {listed(graph.names.take(np.array(subjects)))}")
        )
    told = [own[name] for name in differing[:DIFFERENCES_SAID] for own in results if name in own]
    edges = [*shared[:, :SHARED_SAID].ravel().tolist(), *(e for own in told for e in own.evidence.edges[:VALUES])]
    rows: list[list[Cell]] = [[name, *(_cell(own.get(name)) for own in results)] for name in relations]
    table = Table(["relation", *(graph.names[subject] for subject in subjects)], rows, len(rows))
    return response_of(setting, sentences, subjects, [], [(edge,) for edge in edges], table)


def _shared(setting: Setting, subjects: Sequence[int]) -> Ints:
    """[subjects, facts]: each subject's edge for every relation and tail that all have, the rarest tail first."""
    graph = setting.graph
    edges = [current_edges(setting.scope, subject, setting.now) for subject in subjects]
    keys = [graph.edge_relation[own].astype(np.int64) << 32 | graph.edge_tail[own] for own in edges]  # sorted
    everywhere = reduce(lambda ours, theirs: ours[is_in(ours, theirs)], keys)
    everywhere = everywhere[setting.scope.ends_in(everywhere & 0xFFFFFFFF)]
    everywhere = everywhere[np.argsort(graph.degree(everywhere & 0xFFFFFFFF), kind="stable")]
    return np.array([own[key.searchsorted(everywhere)] for own, key in zip(edges, keys, strict=True)])


def _in_common(setting: Setting, subjects: Sequence[int], shared: Ints) -> list[str]:
    if not shared.shape[1]:
        return []
    names = listed([setting.graph.names[subject] for subject in subjects])
    said = predicates(setting, [(edge,) for edge in shared[0, :SHARED_SAID].tolist()], many=True)
    more = shared.shape[1] - SHARED_SAID
    rest = [f"They have {how_many(more, 'more fact')} in common."] if more > 0 else []
    return [full_stop(f"{'Both' if len(subjects) == 2 else 'All of'} {names} {said}"), *rest]


def _difference(setting: Setting, subjects: Sequence[int], results: Sequence[Result | None]) -> str:
    """ "Price: 18 for Chai; 19 for Chang." """
    graph, words = setting.graph, Labels(setting.graph, setting.wording)
    hop = paths_in(*next(filter(None, results)).plan.show)[0][0]
    relation = words.relation(hop)
    label = relation.noun if relation.is_noun else words.relation_label(hop).replace("_", " ")
    parts, is_counted = [], hop.backwards and any(own and own.total > VALUES for own in results)
    if hop.backwards:
        link = "" if words.belongs_to(hop) else f" ({words.relation_label(hop).replace('_', ' ')})"
        label = "number of " * is_counted + pluralised(words.reached_noun(hop)) + link
    for subject, result in zip(subjects, results, strict=True):
        values = (
            [shortened(written(graph, result, row, 0)) for row in range(len(result.rows[:VALUES]))] if result else []
        )
        said = listed(values, result.total - len(values)) if result else MISSING
        said = f"{result.total if result else 0:,}" if is_counted else said
        parts.append(f"{said} for {graph.names[subject]}")
    return full_stop(f"{upper_first(label)}: {'; '.join(parts)}")


def _cell(result: Result | None) -> Cell:
    if result is None or result.total == 1:
        return result.rows[0][0] if result else None
    values = [str(row[0]) for row in result.rows[: 10 * VALUES]]
    return listed(values, result.total - len(values))
