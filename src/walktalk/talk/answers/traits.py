"""What a part of a checked query is like, as far as that decides how it is said."""

from collections.abc import Sequence
from dataclasses import replace

from walktalk.query.plan import (
    Aggregate,
    All,
    AnyOf,
    Compare,
    Constant,
    Expression,
    Follow,
    Hop,
    Not,
    Plan,
    Subquery,
    Test,
    paths_in,
)


def reaches_many(hops: Sequence[Hop]) -> bool:
    """Whether a path can lead from one thing to several."""
    return any(hop.repeat or hop.qualifier or hop.column is None or hop.column.property.many for hop in hops)


def is_several(value: Expression) -> bool:
    """Whether one thing can have several of this value, or a sub-query give several."""
    if not isinstance(value, Subquery):
        return any(map(reaches_many, paths_in(value)))
    plan = value.plan
    one_row = plan.shape == "totals" or names_one(plan) or (plan.limit == 1 and not (plan.ties and plan.order))
    return not one_row or is_several(plan.show[0])


def names_one(plan: Plan) -> bool:
    """Whether a query is about one named thing."""
    return len(plan.entities) == 1 and len(plan.entities[0].entities) == 1 and not plan.path


def asks_for_links(test: Test | None) -> bool:
    """Whether it only asks what is linked to something. People who directed nothing are no gap in "who directed X"."""
    if isinstance(test, All | AnyOf):
        return all(map(asks_for_links, test.tests))
    is_link = isinstance(test, Compare) and test.operator == "is" and test.value.kind == "link"
    return is_link or (test is not None and bool(excepted(test)))


def conditions_of(plan: Plan) -> tuple[Test, ...]:
    """Those that must all hold."""
    return plan.where.tests if isinstance(plan.where, All) else () if plan.where is None else (plan.where,)


def excepted(test: Test) -> list[Constant]:
    """The things that a condition rules out by name, if that is all it does."""
    inner = test.test if isinstance(test, Not) else None
    if not (isinstance(inner, Compare) and inner.operator == "is" and is_itself(inner.value)):
        return []
    return [operand for operand in inner.operands if isinstance(operand, Constant) and operand.entities]


def peer_in(operand: Expression, hop: Hop) -> Constant | None:
    """The named thing whose own value of this step a sub-query gives: the Ponyo of "released after Ponyo"."""
    if not isinstance(operand, Subquery) or not isinstance(shown := operand.plan.show[0], Follow):
        return None
    plan = operand.plan
    is_plain = plan.where is None and plan.at is None and not (plan.group or plan.offset)
    is_own = (*plan.path, *shown.hops) == (hop,) and names_one(replace(plan, path=())) and not reaches_many([hop])
    return plan.entities[0] if is_plain and is_own else None


def qualifier_of_condition(value: Expression, plan: Plan) -> Hop | None:
    """The qualifier that a value reads, if a condition names its fact: the role of those who acted in Aria."""
    if not (isinstance(value, Follow) and len(value.hops) == 2 and value.hops[1].qualifier):
        return None
    step, end = replace(value.hops[0], where=None), value.hops[0].where
    if not (isinstance(end, Compare) and end.operator == "is" and is_itself(end.value)):
        return None
    stated = (test for test in conditions_of(plan) if isinstance(test, Compare) and test.operator == "is")
    return value.hops[1] if any(paths_in(t.value) == [(step,)] and t.operands == end.operands for t in stated) else None


def is_itself(value: Expression) -> bool:
    return isinstance(value, Follow) and not value.hops


def is_plain_count(value: Expression) -> bool:
    return isinstance(value, Aggregate) and value.function == "count" and is_itself(value.value)
