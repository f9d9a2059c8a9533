"""How each message changes the `Preferences`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from walktalk.converse.decide import Setting
from walktalk.converse.suggest.conditions import (
    is_relative,
    outlasts,
    plan_for,
    relations_in,
    rules_out,
    split,
    values_in,
)
from walktalk.converse.suggest.kinds import kind_for, whole_kind
from walktalk.converse.suggest.pool import fitting
from walktalk.converse.suggest.state import Preferences
from walktalk.query import Plan
from walktalk.query.types import Condition
from walktalk.understand.parse import Parse, Taste

FADING = 0.7  # of the earlier interests, with each message that adds a like; a lesser interest fades them less
PASSING = 0.6  # the interest in what was only seen or brought up, where a like is 1
MOST_INTERESTS = 20


def with_taste(setting: Setting, before: Preferences, taste: Taste) -> Preferences:
    """The latest opinion of an entity counts. A dislike ends a condition that asked for the same thing."""
    disliked = _latest(before.disliked, taste.disliked, without=(*taste.liked, *taste.waived))
    liked = _latest(before.liked, taste.liked, without=taste.disliked)
    seen = [entity for entity in taste.seen if entity not in before.known]  # an offer says nothing of their taste
    interest = _noted(before.interest, dict.fromkeys(seen, PASSING) | dict.fromkeys(taste.liked, 1.0), disliked)
    plans = [plan_for(setting, before.kind, own) for own in before.conditions]
    in_force = {*before.disliked, *(entity for plan in plans if plan for entity in values_in(setting, plan))}
    # A value that is in force says what ends more exactly than its relation does.
    lifted = {name.lstrip("~") for name in taste.lifted if in_force.isdisjoint(taste.waived)}

    def holds(plan: Plan | None) -> bool:
        if plan is None or lifted & relations_in(plan):
            return False
        return values_in(setting, plan).isdisjoint(taste.waived + (taste.liked if rules_out(plan) else taste.disliked))

    return replace(
        before,
        liked=liked,
        disliked=disliked,
        seen=before.seen | {*taste.seen},
        known=before.known | {*taste.seen, *taste.liked},
        interest=interest,
        conditions=tuple(own for own, plan in zip(before.conditions, plans, strict=True) if holds(plan)),
        order=before.order if before.order and holds(plan_for(setting, before.kind, before.order)) else None,
    )


def with_wish(
    setting: Setting, before: Preferences, parse: Parse, liked: Sequence[int], without: Sequence[Condition] = ()
) -> Preferences:
    """With the kind of thing and the conditions of a message, which has just `liked` these."""
    query, clues = parse.query, liked if before.kind else list(before.interest) or before.disliked
    named = parse.result.plan.of or next(iter(parse.result.plan.types), None) if parse.result else None
    kind = _kind_meant(setting, named, before.kind, parse) if named else kind_for(setting, clues, before.kind)
    if query is None:
        return _for_kind(setting, before, kind)
    before, conditions = _for_kind(setting, before, kind), [own for own in _conditions(parse) if own not in without]
    conditions = [own for own in conditions if plan_for(setting, kind, own)]
    for condition in [own for own in conditions if own.path == [] and isinstance(own.is_not, str)]:  # "not that one"
        before = replace(before, known=before.known | values_in(setting, _plan(setting, kind, condition)))
        conditions.remove(condition)
    new = [_plan(setting, kind, own) for own in conditions]
    old = [own for own in before.conditions if outlasts(setting, _plan(setting, kind, own), new)]
    order = query.order[0] if query.order else before.order
    if order and not query.order:
        scale = plan_for(setting, kind, order)
        order = order if scale and all(relations_in(plan) != relations_in(scale) for plan in new) else None
    asked_for = {entity for plan in new if not rules_out(plan) for entity in values_in(setting, plan)}
    return replace(
        before,
        disliked=tuple(entity for entity in before.disliked if entity not in asked_for),
        conditions=(*(own for own in old if own not in conditions), *conditions),
        order=order,
    )


def with_offered(before: Preferences, things: Sequence[int]) -> Preferences:
    return replace(before, known=before.known | {*things}, offered=tuple(things))


def with_brought_up(before: Preferences, entities: Sequence[int]) -> Preferences:
    """After a reply that named these of its own accord. They are no news now, and say what the talk is about."""
    interest = _noted(
        before.interest, dict.fromkeys((e for e in entities if e not in before.known), PASSING), before.disliked
    )
    return replace(before, known=before.known | {*entities}, interest=interest)


def _kind_meant(setting: Setting, named: str, current: str | None, parse: Parse) -> str:
    """A category that a condition says is left to that condition, and one that was named holds until another is."""
    whole = whole_kind(setting, named)

    def belong_to(category: str) -> NDArray[np.bool_]:
        """For each thing that meets the message's conditions."""
        things = fitting(setting, whole, [own for own in _conditions(parse) if plan_for(setting, whole, own)])
        return setting.graph.schema.is_member(category)[things]

    if whole != named:
        return whole if belong_to(named).all() else named
    if current is not None and current != named and whole_kind(setting, current) == named:
        return current if belong_to(current).any() else named
    return named


def without_comparisons(setting: Setting, before: Preferences) -> Preferences:
    """Without the conditions, such as "something newer", that only compared with an earlier offer."""
    kept = tuple(own for own in before.conditions if not is_relative(_plan(setting, before.kind, own)))
    return replace(before, conditions=kept)


def _conditions(parse: Parse) -> list[Condition]:
    """ "One of his films" may be a path from him, and not a condition on films."""
    query = parse.query
    if query is None or not query.path:
        return list(split(query.where if query else None))
    reached = {"query": query.model_copy(update={"where": None, "order": None, "limit": None, "show": None}).to_json()}
    return [Condition.model_validate({"path": [], "is": reached}), *split(query.where)]


def _for_kind(setting: Setting, before: Preferences, kind: str | None) -> Preferences:
    """A new kind of thing drops the conditions that cannot apply to it."""
    if kind == before.kind:
        return before
    conditions = tuple(
        own
        for own in before.conditions
        if (plan := plan_for(setting, kind, own)) and not is_relative(plan) and len(fitting(setting, kind, [own]))
    )
    order = before.order if before.order and plan_for(setting, kind, before.order) else None
    return replace(before, kind=kind, conditions=conditions, order=order)


def _plan(setting: Setting, kind: str | None, condition: Condition) -> Plan:
    plan = plan_for(setting, kind, condition)
    assert plan is not None  # a condition that is kept has been checked for the kind
    return plan


def _latest(old: Iterable[int], new: Collection[int], without: Collection[int]) -> tuple[int, ...]:
    return (*(entity for entity in old if entity not in new and entity not in without), *dict.fromkeys(new))


def _noted(old: Mapping[int, float], new: Mapping[int, float], disliked: Collection[int]) -> dict[int, float]:
    """The interests, the weakest first."""
    fading = FADING ** max(new.values(), default=0.0)
    interest = {entity: weight * fading for entity, weight in old.items()}
    interest |= {entity: max(weight, interest.get(entity, 0.0)) for entity, weight in new.items()}
    kept = sorted((entity for entity in interest if entity not in disliked), key=interest.__getitem__)
    return {entity: interest[entity] for entity in kept[-MOST_INTERESTS:]}
