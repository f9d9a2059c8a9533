"""What a part of a checked query is like, as far as that decides how it is said."""

from collections.abc import Sequence

from walktalk.query.plan import (
    Aggregate,
    All,
    AnyOf,
    Compare,
    Expression,
    Follow,
    Hop,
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
    return isinstance(test, Compare) and test.operator == "is" and test.value.kind == "link"


def is_itself(value: Expression) -> bool:
    return isinstance(value, Follow) and not value.hops


def is_plain_count(value: Expression) -> bool:
    return isinstance(value, Aggregate) and value.function == "count" and is_itself(value.value)
