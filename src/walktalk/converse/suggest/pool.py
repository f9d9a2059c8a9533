"""The things that may be offered: of the wanted kind, within the conditions, not disliked, and new."""

from collections.abc import Iterable, Sequence

import numpy as np

from walktalk.converse.decide import Setting
from walktalk.converse.suggest.conditions import query_for
from walktalk.converse.suggest.kinds import is_of
from walktalk.converse.suggest.state import Preferences
from walktalk.graph.arrays import Ints, distinct, is_in
from walktalk.graph.scope import Scope
from walktalk.query import run
from walktalk.query.scope import visible
from walktalk.query.types import Condition, Order, Value

FARTHEST = 3  # hops from a disliked value or person to the things that it rules out


def fitting(setting: Setting, kind: str | None, conditions: Sequence[Condition]) -> Ints:
    """The things of a kind that meet the conditions."""
    if not conditions:
        members = setting.graph.schema.members(kind).astype(np.int64)
        return members[visible(setting.scope, members)]
    query = query_for(kind, conditions).model_copy(update={"show": [Value(aggregate="count")]})  # it writes no rows
    return run(setting.graph, query, setting.scope, setting.now).entities.astype(np.int64)


def ruled_out(setting: Setting, kind: str | None, disliked: int) -> Ints:
    """A disliked thing itself or, for a value or a person, the nearest things of the kind that are linked to it."""
    graph, found = setting.graph, np.array([disliked])
    if kind is None or is_of(graph, disliked, kind):
        return found
    behind, is_member = found, graph.schema.is_member(kind)
    for hop in range(FARTHEST):
        found = _neighbours(setting.scope, found, from_value=not hop)
        if is_member[found].any():
            return found[is_member[found]]
        found = found[~is_in(found, behind)]
        behind = np.r_[behind, found]
    return found[:0]


def _neighbours(scope: Scope, entities: Ints, from_value: bool) -> Ints:
    graph = scope.graph
    edges, _ = graph.edges(entities)
    is_open = scope.walks(edges) & ~(graph.leads_to_value(edges) if from_value else graph.edge_value[edges])
    return distinct(graph.edge_tail[edges[is_open]])


def not_disliked(setting: Setting, kind: str | None, things: Ints, disliked: Iterable[int]) -> Ints:
    for entity in disliked:
        things = things[~is_in(things, ruled_out(setting, kind, entity))]
    return things


def unheard_of(setting: Setting, things: Ints, preferences: Preferences) -> Ints:
    """Without what the user knows. Its namesakes, and what answers have named, wait until nothing else is left."""
    graph, known = setting.graph, [*preferences.known, *preferences.interest]
    things = things[~is_in(things, known)]
    names = {graph.names[entity] for entity in known}
    names |= {name.rpartition(" (")[0] or name for name in names}  # "Emma" may be a second record of "Emma (1996)"
    stale = [*preferences.told, *(entity for name in names for entity in graph.find_any_case(name))]
    fresh = things[~is_in(things, stale)]
    return fresh if len(fresh) else things


def allowed(setting: Setting, preferences: Preferences) -> Ints:
    things = fitting(setting, preferences.kind, preferences.conditions)
    return unheard_of(setting, not_disliked(setting, preferences.kind, things, preferences.disliked), preferences)


def in_order(setting: Setting, kind: str | None, things: Ints, order: Order) -> Ints:
    """Those of the things that have the value, from the preferred end of its scale."""
    if not len(things):
        return things
    query = query_for(kind, [], order).model_copy(update={"limit": 10**9})  # a limit leaves out missing values
    ranked = run(setting.graph, query, setting.scope, setting.now).entities.astype(np.int64)
    return ranked[is_in(ranked, things)]
