"""What a message does to the preferences, and what it is offered."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from walktalk.converse.decide import OPEN, Context, Decision, Setting
from walktalk.converse.lookups import named_in
from walktalk.converse.mentioned import plainly_named
from walktalk.converse.suggest import pool
from walktalk.converse.suggest.conditions import is_relative, plan_for, split, values_in
from walktalk.converse.suggest.kinds import is_of, kind_for
from walktalk.converse.suggest.meant import likeliest, with_near_names
from walktalk.converse.suggest.ranking import Candidate, rank, some_fact
from walktalk.converse.suggest.state import Offer, Preferences
from walktalk.converse.suggest.steering import with_brought_up, with_taste, with_wish, without_comparisons
from walktalk.graph.arrays import Ints, is_in
from walktalk.query.types import Condition
from walktalk.read.dialogue import Message
from walktalk.talk.talker import Ranked
from walktalk.understand.parse import MOST_OFFERED, Parse, Taste

CANDIDATES = 25  # that a suggestion's `paths` rank,
FURTHER = 10  # and at least so many after a remark
PREFERRED = 3  # "something cheap" is among the cheapest of so many parts


def with_offer(
    setting: Setting, context: Context, decision: Decision, history: Sequence[Message], starts: Sequence[int] | None
) -> Decision:
    """The decision with the preferences that its message leaves and, if it calls for suggestions, with those."""
    parse, before = decision.parse, context.preferences
    named = plainly_named(setting, decision.text) if starts is None else list(starts)
    if parse is None or parse.intent not in OPEN:
        # Once a taste is known, a question does not steer. Nor does a name that is only near an unknown one.
        if parse is not None and (parse.intent == "unknown" or (before.liked and (parse.result or parse.subjects))):
            return replace(decision, preferences=replace(before, told=before.told | {*named}))
        is_unclear = before.asked and not (parse and parse.result)  # it may have been ruling a value out
        after = with_brought_up(before, [e for e in named if not is_unclear or is_of(setting.graph, e, before.kind)])
        return replace(decision, preferences=after)
    if parse.result is not None:  # what a condition names is not thereby liked
        plan = parse.result.plan
        named = [entity for entity in named if entity not in named_in(plan) | values_in(setting, plan)]
    is_stated = parse.taste != Taste()
    taste = parse.taste if is_stated else Taste(liked=tuple(named))
    taste = replace(taste, liked=likeliest(setting, taste.liked))
    taste = with_near_names(setting, taste, parse.names, [*before.offered, *before.liked])
    if starts is not None:
        taste, before = replace(taste, liked=tuple(starts)), replace(before, interest={})
    after = with_brought_up(with_taste(setting, before, taste), _besides(setting, named, taste))
    steers = bool(taste.disliked or taste.seen or taste.lifted) and (before.asked or bool(before.interest))
    adds = before.asked and bool(taste.liked) and (is_stated or not setting.model.walker.trained)
    if not (parse.intent == "suggestion" or steers or adds):
        return replace(decision, preferences=after)
    after = replace(after, asked=True)
    walked = _walked(setting, history, starts)
    if among := _among(parse, context):
        return replace(decision, preferences=after, offer=_choice(setting, after, parse, among, walked))
    applied = with_wish(setting, after, parse, taste.liked)
    limit = parse.query.limit if parse.query else None
    offer = _offer(setting, applied, pool.allowed(setting, applied), walked, limit, starts is not None)
    if not offer.things and parse.query and parse.query.where:  # an earlier comparison gives way to a new condition
        looser = with_wish(setting, without_comparisons(setting, after), parse, taste.liked)
        if len(things := pool.allowed(setting, looser)):
            applied, offer = looser, _offer(setting, looser, things, walked, limit, starts is not None)
    if hopeless := [] if offer.things else _hopeless(setting, applied, parse):
        applied = with_wish(setting, after, parse, taste.liked, without=hopeless)
    return replace(decision, preferences=applied, offer=replace(offer, dropped=hopeless))


def with_candidates(setting: Setting, preferences: Preferences, ranked: Ranked) -> Ranked:
    """A remark's routes, in which those to things that could be suggested are in the order of a suggestion."""
    if not preferences.interest:
        return ranked
    preferences = replace(preferences, kind=preferences.kind or kind_for(setting, list(preferences.interest), None))
    walked = ranked if setting.model.walker.trained else ()
    found = rank(setting, preferences, pool.allowed(setting, preferences), walked, CANDIDATES)
    near = [one for one in found if 0 < len(one.route) <= setting.model.walker.settings.hops]
    return _merged(setting, preferences, ranked, near, FURTHER, keep_known=True)


def _besides(setting: Setting, named: Sequence[int], taste: Taste) -> list[int]:
    """The names of which the taste says nothing, not even of a namesake."""
    names = setting.graph.names
    judged = {names[entity].casefold() for entity in (*taste.liked, *taste.disliked, *taste.seen, *taste.waived)}
    return [] if taste.disliked else [entity for entity in named if names[entity].casefold() not in judged]


def _walked(setting: Setting, history: Sequence[Message], starts: Sequence[int] | None) -> Ranked:
    walker = setting.model.walker
    return walker.walk(history, starts, CANDIDATES, targets=True, scope=setting.scope).routes if walker.trained else ()


def _among(parse: Parse, context: Context) -> list[int]:
    """The things that a message asks to choose from. "Those" may have become the conditions that found them."""
    if parse.result is None or parse.query is None:
        return []
    last = next((own for own in reversed(context.exchanges) if own.result), None)
    if parse.query.entities and not parse.query.path:
        return [entity for given in parse.result.plan.entities for entity in given.entities]
    repeats = last and last.query and last.query.where and last.query.where == parse.query.where and not last.suggested
    return last.result.entities.tolist() if repeats and last and last.result else []


def _choice(setting: Setting, preferences: Preferences, parse: Parse, among: list[int], walked: Ranked) -> Offer:
    """Only this message's conditions apply, and only to this choice."""
    assert parse.query is not None
    kind = next(iter(setting.graph.schema.types_of(among[0])), None)
    conditions = tuple(split(parse.query.where))
    order = parse.query.order[0] if parse.query.order else None
    interest = {entity: weight for entity, weight in preferences.interest.items() if entity not in among}
    applied = replace(preferences, kind=kind, conditions=conditions, order=order, interest=interest)
    things: Ints = np.array(among, dtype=np.int64)
    if conditions:
        things = things[is_in(things, pool.fitting(setting, kind, conditions))]
    things = pool.not_disliked(setting, kind, things, preferences.disliked)
    untried = things[~is_in(things, [*preferences.liked, *preferences.seen])]
    offer = _offer(setting, applied, untried if len(untried) else things, walked, parse.query.limit or 1, False)
    return replace(offer, among=among)


def _offer(
    setting: Setting, preferences: Preferences, things: Ints, walked: Ranked, limit: int | None, given: bool
) -> Offer:
    """`given` says that the caller chose the starts, so that only what they lead to may be offered."""
    wanted, is_strict = min(limit or 1, MOST_OFFERED), False
    if preferences.order is not None:
        things = pool.in_order(setting, preferences.kind, things, preferences.order)
        is_strict = limit is not None or not preferences.interest
        things = things[: wanted if limit else CANDIDATES if is_strict else -(-len(things) // PREFERRED)]
    found = rank(setting, preferences, things, walked, CANDIDATES)
    if is_strict:
        by_entity = {one.entity: one for one in found}
        found = [replace(by_entity[e], share=own.share) for e, own in zip(things.tolist(), found, strict=True)]
    if given:
        found = [one for one in found if one.route]
    routed = [replace(one, route=one.route or some_fact(setting.scope, one.entity)) for one in found]
    ranked = _merged(setting, preferences, walked, [one for one in routed if one.route], CANDIDATES, keep_known=False)
    return Offer(preferences, [one.entity for one in found[:wanted]], ranked, wanted=limit or 1)


def _merged(
    setting: Setting, preferences: Preferences, ranked: Ranked, found: Sequence[Candidate], least: int, keep_known: bool
) -> Ranked:
    """The candidates take the places of a walker's routes to things of their kind, and then follow its last route.

    The walker thus still says how likely a suggestion is, against a fact of another kind.
    """
    if not ranked:
        return [(one.route, one.share) for one in found]
    graph, left, merged = setting.graph, list(found), []
    is_member, known = graph.schema.is_member(preferences.kind), {*preferences.known, *preferences.interest}
    for route, score in ranked:
        end = int(graph.edge_tail[route[-1]])
        if not {*preferences.disliked}.isdisjoint(graph.entities_on(route)):
            continue
        if not is_member[end] or (keep_known and end in known):
            merged.append((route, score))
        elif left:
            merged.append((left.pop(0).route, score))
    placed, lowest = len(found) - len(left), ranked[-1][1]
    return merged + [(one.route, lowest * one.share) for one in left[: max(least - placed, 0)]]


def _hopeless(setting: Setting, preferences: Preferences, parse: Parse) -> list[Condition]:
    """Of a message's conditions, those that it is no use to keep after they left nothing to offer."""
    return [
        condition
        for condition in split(parse.query.where if parse.query else None)
        if (plan := plan_for(setting, preferences.kind, condition))
        and (is_relative(plan) or not len(pool.fitting(setting, preferences.kind, [condition])))
    ]
