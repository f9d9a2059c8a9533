"""Why a thing is offered: what it shares with what was liked, and the conditions that it meets."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from walktalk.converse.decide import Setting
from walktalk.converse.predicates import plainly, predicates, stating, subject_for
from walktalk.converse.suggest.conditions import plan_for, query_for, rules_out, values_in
from walktalk.converse.suggest.kinds import is_of
from walktalk.converse.suggest.ranking import places_on, scales
from walktalk.converse.suggest.state import Preferences
from walktalk.errors import WalktalkError
from walktalk.graph import Route
from walktalk.query import Query, run
from walktalk.query.plan import Compare
from walktalk.query.types import Condition, Value
from walktalk.talk.answers.cells import MISSING, shortened, written
from walktalk.talk.answers.labels import extreme, is_plural_noun
from walktalk.talk.answers.phrase import Clause, coordinated, full_stop, how_many, upper_first, with_apostrophe
from walktalk.talk.answers.reading import PlanWords
from walktalk.talk.english.wording import listed
from walktalk.walk.links import MOST_SHARED, backwards, is_mirrored, long_links, short_links
from walktalk.walk.spread import RARITY

STARTS = 6  # of the interests, the strongest, from which reasons are sought
SHARED = 4  # facts in one sentence
LIKED_NAMED = 3
COMMONPLACE = 10  # a fact that more things have than this, and over half of their kind, is the last reason to give
RECORD = 0.05  # the strength, as a reason, of one numbered record that two things share
NEAR = 0.15  # the distance on a scale within which two values are called close


@dataclass(frozen=True)
class Reason:
    text: str
    routes: Sequence[Route] = ()  # each leads to the thing from something of interest, or is a fact that was stated
    is_faint: bool = False  # worth saying only for want of anything else


def likenesses(setting: Setting, preferences: Preferences, thing: int, by_name: bool = False) -> Iterator[Reason]:
    """A sentence for each way in which a thing is like what was liked, the most telling first.

    What a condition asked for is no reason: the reply states that apart. `by_name` names the thing in place of "it".
    """
    graph, interest = setting.graph, preferences.interest
    starts = [start for start in interest if start != thing]
    starts = sorted(starts, key=lambda start: (start not in preferences.liked, -interest[start]))[:STARTS]
    subject = graph.names[thing] if by_name or subject_for(setting, thing).is_person else ""
    plans = [plan_for(setting, preferences.kind, own) for own in preferences.conditions]
    asked = {entity for plan in plans if plan and not rules_out(plan) for entity in values_in(setting, plan)}
    links = [route for start in starts for route in short_links(setting.scope, start, thing, setting.now)]
    links = [route for route in links if graph.head(route[0]) in preferences.liked] or links
    if starts and not links:
        far = long_links(setting.scope, starts[0], thing, setting.now)
        is_alike = is_of(graph, starts[0], preferences.kind)
        links = [route for route in far if is_mirrored(graph, route) or not is_alike][:1]
    news = [route for route in links if graph.head(route[-1]) not in asked]
    direct, mirrored = [route for route in news if len(route) == 1], [r for r in news if is_mirrored(graph, r)]
    found = _shared(setting, preferences, mirrored, subject)
    if direct:
        said = predicates(setting, [backwards(graph, route) for route in direct[:SHARED]])
        weight = max(interest[graph.head(route[0])] for route in direct)
        found.append((weight, Reason(full_stop(f"{subject or 'It'} {said}"), direct[:SHARED])))
    if news and not found:
        yield Reason(stating(setting, news[0]), news[:1])
    elif not links:
        yield from _close_value(setting, preferences, thing, starts, subject)
    yield from (reason for _, reason in sorted(found, key=lambda weighed: -weighed[0]))


def _shared(
    setting: Setting, preferences: Preferences, routes: Sequence[Route], subject: str
) -> list[tuple[float, Reason]]:
    """ "Like A and B, it was directed by C", with its strength: that of a rare fact which many liked things share."""
    graph, found = setting.graph, list[tuple[float, Reason]]()
    by_fact: dict[Route, dict[int, Route]] = {}  # the thing's half of a route, and the starts that mirror it
    by_record: dict[tuple[int, str], dict[int, Route]] = {}  # numbered records, such as orders, are only counted
    for route in routes:
        start, half = graph.head(route[0]), route[len(route) // 2 :]
        noun = subject_for(setting, graph.head(half[0])).noun
        if graph.names[graph.head(half[0])].startswith(f"{noun} "):
            by_record.setdefault((start, noun), {})[graph.head(half[0])] = route
        else:
            by_fact.setdefault(half, {})[start] = route

    def strength(half: Route) -> float:
        interest = sum(preferences.interest[start] for start in by_fact[half])
        return float(interest * graph.edge_fanout[list(half)].prod(dtype=float) ** (-2 * RARITY))

    usual = max(COMMONPLACE, len(graph.schema.members(preferences.kind)) / 2)
    telling = [half for half in by_fact if graph.edge_fanout[half[0]] <= usual]
    left = sorted(telling or by_fact, key=strength, reverse=True)
    while left:
        starts = list(by_fact[left[0]])[:LIKED_NAMED]
        shared = [half for half in left if by_fact[half].keys() >= {*starts}]
        said = predicates(setting, [backwards(graph, half) for half in shared[:SHARED]])
        text = full_stop(
            f"Like {listed(list(dict.fromkeys(graph.names[start] for start in starts)))}, {subject or 'it'} {said}"
        )
        found.append((strength(left[0]), Reason(text, [by_fact[half][s] for half in shared[:SHARED] for s in starts])))
        left = [half for half in left if half not in shared]
    for (start, noun), records in by_record.items():
        count = "at least " * (len(records) >= MOST_SHARED) + how_many(len(records), noun)
        text = full_stop(f"{subject or 'It'} has {count} in common with {graph.names[start]}")
        found.append((RECORD * len(records) * preferences.interest[start], Reason(text, [*records.values()][:SHARED])))
    return found


def _close_value(
    setting: Setting, preferences: Preferences, thing: int, starts: Sequence[int], subject: str
) -> Iterator[Reason]:
    """For things that share nothing but the size of a number. The finest scale says most."""
    graph = setting.graph
    for start in [one for one in starts if is_of(graph, one, preferences.kind)][:1]:
        close = [
            scale.property
            for scale in scales(setting, preferences.kind)
            if np.ptp(places_on(scale, np.array([start, thing]))) <= NEAR and scale.property.kind != "truth"
        ]
        if close:
            shown = Value(path=[max(close, key=lambda about: about.distinct).name])
            heading, (ours, theirs), routes = _values(setting, [thing, start], shown)
            whose = with_apostrophe(subject) if subject else "Its"
            yield Reason(
                f"{whose} {heading}, {ours}, is close to that of {graph.names[start]}, {theirs}.", routes, True
            )


def conditions_met(
    setting: Setting, preferences: Preferences, things: Sequence[int], conditions: Sequence[Condition]
) -> Iterator[Reason]:
    """That the things meet the conditions, the preferred end of a scale, and the values behind those."""
    graph, words = setting.graph, PlanWords(setting.graph, setting.wording)
    ids, shown, subject = [graph.ids[thing] for thing in things], list[Value](), subject_for(setting, things[0])
    name = graph.names[things[0]] if subject.is_person else ""
    if conditions:
        query = Query(entities=ids, where=query_for(None, conditions).where, of=preferences.kind)
        result = run(graph, query, setting.scope, setting.now)
        said = all_of(words.clauses(result.plan.where, subject))
        yield Reason(
            full_stop(f"{'Each' if things[1:] else name or 'It'} {said}"), [(e,) for e in result.evidence.edges]
        )
    for condition in conditions:
        plan = plan_for(setting, preferences.kind, condition)
        if plan and isinstance(plan.where, Compare) and plan.where.operator not in ("is", "has") and condition.path:
            shown.append(Value(path=condition.path))
    if (order := preferences.order) and (plan := plan_for(setting, preferences.kind, order)):
        sort = plan.order[0]
        yield Reason(f"I favoured the {extreme(sort.value.kind, sort.descending)} {words.heading(sort.value, plan)}.")
        shown.append(Value(**{field: getattr(order, field) for field in Value.model_fields}))
    for value in {value.model_dump_json(): value for value in shown}.values():
        with suppress(WalktalkError):  # a value may be compared with, and yet lie outside the scope
            heading, cells, routes = _values(setting, things, value)
            if all(graph.names[thing].endswith(f"({cell})") for thing, cell in zip(things, cells, strict=True)):
                continue  # "Emma (1996)" has said it
            each = "; ".join(f"{cell} for {graph.names[thing]}" for thing, cell in zip(things, cells, strict=True))
            own = f"{with_apostrophe(name) if name else 'Its'} {heading} {'are' if is_plural_noun(heading) else 'is'}"
            yield Reason(full_stop(f"{upper_first(heading)}: {each}" if things[1:] else f"{own} {cells[0]}"), routes)


def _values(setting: Setting, things: Sequence[int], shown: Value) -> tuple[str, list[str], list[Route]]:
    """What a value is called, each thing's as it is written, and the facts behind those."""
    graph = setting.graph
    results = [run(graph, Query(entities=[graph.ids[one]], show=[shown]), setting.scope, setting.now) for one in things]
    cells = [
        listed(
            [shortened(written(graph, own, row, 0)) for row in range(len(own.rows[:SHARED]))] or [MISSING],
            own.total - SHARED,
        )
        for own in results
    ]
    heading = PlanWords(graph, setting.wording).heading(results[0].plan.show[0], results[0].plan)
    return heading, cells, [(edge,) for own in results for edge in own.evidence.edges[:SHARED]]


def all_of(clauses: Sequence[Clause]) -> str:
    """The predicates in one list. Only the last may end in a description, or it would seem to go on."""
    *first, last = (clause.predicate for clause in clauses)
    parts = [f"({own})" if own.compound else plainly(own.closed) for own in first]
    return listed(coordinated([*parts, f"({last})" if last.compound and first else plainly(str(last))]))


def dislikes_kept(setting: Setting, preferences: Preferences, verb: str = "left out") -> str:
    """A sentence on what was ruled out, or nothing."""
    graph, kind = setting.graph, preferences.kind
    things = [graph.names[entity] for entity in preferences.disliked if is_of(graph, entity, kind)]
    values = [graph.names[entity] for entity in preferences.disliked if not is_of(graph, entity, kind)]
    things = [name for name in things if name not in values]
    parts = [listed(list(dict.fromkeys(things)))] if things else []
    if values:
        spellings = {name.casefold(): name for name in reversed(values)}
        parts.insert(0, "anything linked to " + listed([*reversed(spellings.values())], conjunction="or"))
    return full_stop(upper_first(f"I {verb} {', and '.join(parts)}")) if parts else ""
