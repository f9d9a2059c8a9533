"""The conditions of a wish, one by one: what each is about, and which of the earlier ones it replaces."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from walktalk.converse.decide import Setting
from walktalk.converse.lookups import parts_of
from walktalk.errors import WalktalkError
from walktalk.query import Plan, Query, check
from walktalk.query.plan import Constant, Hop, Not, Subquery
from walktalk.query.types import Condition, Order


def split(where: Condition | None) -> Iterator[Condition]:
    """The conditions that must all hold."""
    if where is not None and where.all is None:
        yield where
    for part in (where and where.all) or ():
        yield from split(part)


def query_for(kind: str | None, conditions: Sequence[Condition], order: Order | None = None) -> Query:
    where = Condition(all=list(conditions)) if len(conditions) > 1 else next(iter(conditions), None)
    return Query(of=kind, where=where, order=[order] if order else None)


def plan_for(setting: Setting, kind: str | None, part: Condition | Order) -> Plan | None:
    """One condition, or an order, checked. None if things of this kind have nothing that it could apply to."""
    with suppress(WalktalkError):
        query = query_for(kind, [], part) if isinstance(part, Order) else query_for(kind, [part])
        return check(setting.graph, query, setting.scope, setting.now)
    return None


def relations_in(plan: Plan) -> frozenset[str]:
    """The relations that a condition or an order follows from the thing itself."""
    tested = plan.where or plan.order
    borrowed = {id(hop) for part in parts_of(tested) if isinstance(part, Subquery) for hop in parts_of(part)}
    return frozenset(hop.name for hop in parts_of(tested) if isinstance(hop, Hop) and id(hop) not in borrowed)


def is_relative(plan: Plan) -> bool:
    """Whether a condition compares with another thing's value, as "something newer" does."""
    return any(isinstance(part, Subquery) for part in parts_of(plan.where))


def rules_out(plan: Plan) -> bool:
    return isinstance(plan.where, Not)


def values_in(setting: Setting, plan: Plan) -> set[int]:
    """The entities, and the texts such as a genre, that a condition compares with."""
    if is_relative(plan):
        return set()
    constants = [part for part in parts_of(plan.where) if isinstance(part, Constant)]
    return {entity for own in constants for entity in own.entities or setting.graph.find_any_case(str(own.given))}


def outlasts(setting: Setting, old: Plan, new: Collection[Plan]) -> bool:
    """A new condition replaces an old one on the same relations. What is ruled out adds up, until it is asked for."""
    rivals = [plan for plan in new if relations_in(plan) == relations_in(old)]
    if not any(rules_out(plan) == rules_out(old) for plan in rivals) or rules_out(old):
        opposed = [plan for plan in rivals if rules_out(plan) != rules_out(old)]
        values = values_in(setting, old)
        return not any(is_relative(plan) or is_relative(old) or values & values_in(setting, plan) for plan in opposed)
    return False
