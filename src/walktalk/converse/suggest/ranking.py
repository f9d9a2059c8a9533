"""The order of the things that may be offered.

A thing's score is the logarithm of the attention that reaches it from what was liked, plus a few weighted terms. The
weights are round numbers, chosen on ReDial's `train` and `valid`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from walktalk.converse.decide import Setting
from walktalk.converse.suggest.kinds import is_of
from walktalk.converse.suggest.state import Preferences
from walktalk.graph import Graph, Route
from walktalk.graph.arrays import Ints, distinct, is_in, ranges
from walktalk.graph.column import Column
from walktalk.graph.routes import reversed_edge
from walktalk.graph.scope import Scope
from walktalk.talk.talker import Ranked
from walktalk.walk.attnio.memory import REACHED, TOGETHER, pair_key
from walktalk.walk.attnio.walker import AttnIO
from walktalk.walk.prefixes import Odds
from walktalk.walk.spread import NEAR, Spread

FARTHEST = 4  # hops that attention goes, if it has not reached
ENOUGH = 10  # this many things
SHORTLIST = 1000  # things that are scored,
NAMES = 50  # and the best of those, whose names are compared with the liked ones
SAMPLED = 32  # of a thing's edges, for its prominence
HUB = 100  # edges, from which a neighbour says nothing of a thing's prominence
MOST_SCALES = 8
UNREACHED = 0.05  # the attention that a thing with none counts as having, as a share of the shortlist's median

PROMINENCE = 0.5  # its neighbours are well connected
CLOSENESS = 1.0  # its numbers and dates are near those of the liked things
RECENCY = 0.6  # its date is late, if its kind has one
NAME = 4.0  # the cosine of its name with theirs, which finds a sequel or another size of a product,
UNRELATED = 0.35  # above this much, which any two names may have
TWIN = 3.0  # against "Emma (1996)" when "Emma" is known, since it may be a second record of the same thing
WALKER = 1.5  # the logarithm of a trained walker's probability
SUGGESTED = 1.0  # the logarithm of how many training dialogues brought it up,
PAIRED = 1.0  # and of how many named it along with a liked thing
UNWALKED = 0.5  # the probability that a thing off the walker's list counts as having, as a share of the list's least


@dataclass(frozen=True)
class Candidate:
    entity: int
    share: float  # of the candidates' softmax
    route: Route  # from something of interest; empty if none leads to it


def rank(setting: Setting, preferences: Preferences, things: Ints, walked: Ranked, most: int) -> list[Candidate]:
    """The best of `things`. `walked` are a trained walker's routes, if there is one."""
    graph, interest = setting.graph, preferences.interest
    if not len(things):
        return []
    spread, chances = _spread(setting.scope, interest, things), _chances(graph, walked)
    things = _shortlist(setting, things, spread, list(chances))
    arrived = spread.arrived(things)
    floor = UNREACHED * np.median(arrived[arrived > 0]) if arrived.any() else 1.0
    scores = np.log(arrived + floor) - np.log1p(_against(setting, preferences, things) / (arrived + floor))
    scores += PROMINENCE * _prominence(graph, things) - CLOSENESS * _distance(setting, preferences, things)
    scores += RECENCY * _recency(setting, preferences.kind, things)
    if chances:
        walker = np.array([chances.get(thing, 0.0) for thing in things.tolist()])
        scores += WALKER * np.log(walker + UNWALKED * min(chances.values()) + 1e-30)
    scores += _remembered(setting, interest, things)
    best = np.argsort(-scores, kind="stable")[: max(NAMES, most)]
    things, scores = things[best], scores[best] + NAME * _name_likeness(setting, interest, things[best])
    known = {graph.names[entity] for entity in (*interest, *preferences.known)}
    scores -= TWIN * np.array([name.rpartition(" (")[0] in known for name in graph.names.take(things)])
    best = np.argsort(-scores, kind="stable")[:most]
    shares = np.exp(scores[best] - scores.max())
    routes = {int(graph.edge_tail[route[-1]]): route for route, _ in reversed(walked)}
    found = zip(
        things[best].tolist(), (shares / shares.sum()).tolist(), spread.strongest_routes(things[best]), strict=True
    )
    return [Candidate(thing, share, routes.get(thing) or route) for thing, share, route in found]


def some_fact(scope: Scope, thing: int) -> Route:
    """An edge that leads to a thing, for one that no route reaches. It is empty if the thing has no facts."""
    graph = scope.graph
    edges = graph.edges(np.array([thing]))[0][:SAMPLED]
    inwards = (
        reversed_edge(graph, edge) for edge in edges[np.argsort(graph.edge_value[edges], kind="stable")].tolist()
    )
    return next(((edge,) for edge in inwards if scope.relations[graph.edge_relation[edge]]), ())


def scales(setting: Setting, kind: str | None) -> list[Column]:
    """The kind's numbers, dates and flags."""
    schema = setting.graph.schema
    found = [
        about.name
        for about in (schema.properties(kind).values() if kind else ())
        if about.kind not in ("link", "text") and about.walked and not (about.backwards or about.doubt or about.many)
    ]
    return [schema.column(kind, name) for name in found if setting.scope.allows(name)][:MOST_SCALES]


def places_on(scale: Column, things: Ints) -> Odds:
    """Where each thing's value lies among the column's different ones, from 0 to 1; NaN if it has none."""
    rows, owners = scale.rows_of(things)
    places, ranks = np.full(len(things), np.nan), scale.ranks[rows]
    places[owners[ranks >= 0]] = ranks[ranks >= 0] / max(len(scale.texts) - 1, 1)
    return places


def _spread(scope: Scope, starts: Mapping[int, float], things: Ints) -> Spread:
    spread = Spread(scope, starts)
    while spread.hops < FARTHEST and len(spread.layers[-1].entities):
        if spread.hops >= NEAR and is_in(spread.reached(), things).sum() >= min(ENOUGH, len(things)):
            break
        spread.step()
    return spread


def _chances(graph: Graph, walked: Ranked) -> dict[int, float]:
    """What arrives at each entity by all of a walker's routes."""
    chances: dict[int, float] = {}
    for route, chance in walked:
        end = int(graph.edge_tail[route[-1]])
        chances[end] = chances.get(end, 0.0) + chance
    return chances


def _shortlist(setting: Setting, things: Ints, spread: Spread, walked: Sequence[int]) -> Ints:
    """Those with the most attention, or else the most edges, and those that a walker or its dialogues favour."""
    if len(things) <= SHORTLIST:
        return things
    reached = spread.reached()
    reached = reached[is_in(reached, things)]
    found = [_most(reached, spread.arrived(reached), SHORTLIST), things[is_in(things, walked)]]
    if len(reached) < SHORTLIST:
        found.append(_most(things, setting.graph.degree(things), SHORTLIST - len(reached)))
    if isinstance(walker := setting.model.walker, AttnIO) and len(known := walker.memory.entity_counts.keys):
        known = known[is_in(known, things)]
        found.append(_most(known, walker.memory.entities(known)[:, REACHED], SHORTLIST // 4))
    return distinct(np.concatenate(found))


def _most(things: Ints, amounts: np.ndarray, count: int) -> Ints:
    if len(things) > count:  # sorting only what can be among the first keeps this fast for millions
        enough = amounts >= np.partition(amounts, -count)[-count]
        things, amounts = things[enough], amounts[enough]
    return things[np.argsort(-amounts, kind="stable")[:count]]


def _against(setting: Setting, preferences: Preferences, things: Ints) -> Odds:
    """The attention that comes from disliked things of the wanted kind."""
    disliked = [entity for entity in preferences.disliked if is_of(setting.graph, entity, preferences.kind)]
    spread = Spread(setting.scope, dict.fromkeys(disliked, 1.0))
    for _ in range(NEAR if disliked else 0):
        spread.step()
    return spread.arrived(things)


def _prominence(graph: Graph, things: Ints) -> Odds:
    degrees, firsts = graph.degree(things), graph.offsets[things]
    edges, owners = ranges(firsts, firsts + np.minimum(degrees, SAMPLED))
    around = graph.degree(graph.edge_tail[edges])
    weights = np.log(around) * ((around < HUB) & ~graph.edge_value[edges])
    found: Odds = np.log1p(np.bincount(owners, weights, len(things)) * np.maximum(degrees / SAMPLED, 1))
    return found


def _distance(setting: Setting, preferences: Preferences, things: Ints) -> Odds:
    """From the things of interest, on the average of the kind's scales: from 0 to 1."""
    interest = {e: weight for e, weight in preferences.interest.items() if is_of(setting.graph, e, preferences.kind)}
    total, columns = np.zeros(len(things)), scales(setting, preferences.kind) if interest else []
    weights = np.array(list(interest.values())) / sum(preferences.interest.values())
    for column in columns:
        apart = np.abs(places_on(column, np.array(list(interest)))[:, None] - places_on(column, things))
        total += weights @ np.nan_to_num(apart, nan=1 / 3)  # as far as two random places are
    found: Odds = total / max(len(columns), 1)
    return found


def _recency(setting: Setting, kind: str | None, things: Ints) -> Odds:
    dates = [column for column in scales(setting, kind) if column.property.kind in ("year", "date")]
    return np.nan_to_num(places_on(dates[0], things), nan=0.5) if dates else np.zeros(len(things))


def _name_likeness(setting: Setting, interest: Mapping[int, float], things: Ints) -> Odds:
    if not interest:
        return np.zeros(len(things))
    names, weights = setting.model.embeddings.names, np.array(list(interest.values()))
    cosines = names[np.array(list(interest))] @ names[things].T
    found: Odds = weights / weights.sum() @ np.maximum(cosines - UNRELATED, 0)
    return found


def _remembered(setting: Setting, interest: Mapping[int, float], things: Ints) -> Odds:
    """What people really suggested in the training dialogues."""
    walker = setting.model.walker
    if not isinstance(walker, AttnIO) or not len(walker.memory.entity_counts.keys):
        return np.zeros(len(things))
    scores: Odds = SUGGESTED * walker.memory.entities(things)[:, REACHED].astype(np.float64)
    for entity, weight in interest.items():
        paired = walker.memory.pair_counts.logs(pair_key(np.full(len(things), entity), things), None)
        scores += PAIRED * weight / sum(interest.values()) * paired[:, TOGETHER]
    return scores
