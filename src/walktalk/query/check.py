"""Checking a whole query against a graph's schema, which gives the `Plan` to run."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, date, datetime, time
from typing import Any, Literal

from walktalk.graph import Graph
from walktalk.graph.scope import Scope
from walktalk.query.expressions import ExpressionChecker, Subject
from walktalk.query.names import problem, quoted
from walktalk.query.parse import parse
from walktalk.query.plan import (
    Aggregate,
    All,
    AnyOf,
    Arithmetic,
    Compare,
    Constant,
    DatePart,
    Expression,
    Follow,
    Hops,
    Not,
    Plan,
    Sort,
    Test,
    aggregates_in,
)
from walktalk.query.resolve import Resolver
from walktalk.query.types import Query


def check(
    graph: Graph, query: Query | Mapping[str, Any] | str, scope: Scope | None = None, now: datetime | None = None
) -> Plan:
    """Resolve a query's names and constants, or raise a `WalktalkError` that names the field at fault."""
    return plan_of(graph, parse(query), scope, now)


def plan_of(graph: Graph, query: Query, scope: Scope | None, now: datetime | None) -> Plan:
    checker = Checker(Resolver(graph, scope), now or datetime.now())
    return replace(checker.plan(query, ""), notes=tuple(checker.notes), scope=scope)


class Checker(ExpressionChecker):
    def __init__(self, resolver: Resolver, now: datetime) -> None:
        super().__init__(resolver)
        self.now = now
        self.at: Constant | None = None  # of the query being checked, which its sub-queries inherit

    def plan(self, query: Query, field: str) -> Plan:
        outer = self.at
        self.at = at = self._time(query.at, f"{field}.at") or outer
        of = None if query.of is None else self.resolver.type(query.of, f"{field}.of")
        entities, path, subject = self._things(query, of, field)
        across = replace(subject, across=True)
        where = None if query.where is None else self.test(query.where, subject, f"{field}.where")
        group = tuple(self.value(key, subject, f"{field}.group.{n}") for n, key in enumerate(query.group or ()))
        having = None if query.having is None else self.test(query.having, across, f"{field}.having")
        show = tuple(self.value(value, across, f"{field}.show.{n}") for n, value in enumerate(query.show or ()))
        order = []
        for number, key in enumerate(query.order or ()):
            order.append(Sort(self.value(key, across, f"{field}.order.{number}"), key.descending))
            self.computes_on(order[-1].value, f"{field}.order.{number}")
        ask = None if query.ask is None else self.test(query.ask, across, f"{field}.ask")
        if not show and ask is None:
            count = Aggregate("count", subject.itself(), None, None, "number")
            show = (*group, count) if group else (subject.itself(),)
        parts: dict[str, Expression | Test | None] = {f"show.{n}": value for n, value in enumerate(show)}
        parts |= {f"order.{n}": sort.value for n, sort in enumerate(order)} | {"having": having, "ask": ask}
        totals = any(aggregate.over is None for aggregate in aggregates_in(*parts.values()))
        for name, part in parts.items() if group or totals else ():
            if not _same_for_group(part, group):
                fix = "add it to group" if group else 'group by it, or give the aggregate an "over"'
                raise problem(f"{field}.{name}", f"differs among the things that are aggregated together; {fix}")
        shape: Literal["things", "groups", "totals", "ask"]
        shape = "ask" if ask is not None else "groups" if group else "totals" if totals else "things"
        self.at = outer
        return Plan(
            shape=shape,
            of=of,
            entities=entities,
            path=path,
            types=subject.types,
            where=where,
            group=group,
            having=having,
            show=show,
            distinct=query.distinct,
            order=tuple(order),
            limit=query.limit,
            offset=query.offset,
            ties=query.ties,
            ask=ask,
            at=at,
            now=self.now,
        )

    def _time(self, at: str | None, field: str) -> Constant | None:
        if at is None:
            return None
        try:
            day = self.now.date() if at == "now" else date.fromisoformat(at)
        except ValueError:
            raise problem(field, f'{quoted(at)} is neither "now" nor a date such as 2020-05-03') from None
        seconds = datetime.combine(day, time(), UTC).timestamp()
        return Constant(at, "date", seconds, seconds)

    def _things(self, query: Query, of: str | None, field: str) -> tuple[tuple[Constant, ...], Hops, Subject]:
        """The entities to start from, the path from them, and what the rows then are."""
        types = () if of is None else (of,)
        entities = tuple(
            Constant(
                key, "link", entities=self._meant(key, () if query.path else types, query, f"{field}.entities.{n}")
            )
            for n, key in enumerate(query.entities or ())
        )
        if not entities or (types and not query.path):
            return entities, (), Subject(types)
        own = [self.resolver.schema.types_of(entity)[:1] for given in entities for entity in given.entities]
        start = Subject(tuple(dict.fromkeys(main[0] for main in own)) if all(own) else ())
        reached, subject = self.path(query.path or [], start, f"{field}.path")
        if of is not None and (column := reached.hops[-1].column) is not None:
            before = reached.hops[-2].types if len(reached.hops) > 1 else start.types
            self.resolver.check_leads_to(column, of, before, f"{field}.of")
        return entities, reached.hops, replace(subject, types=types or subject.types)

    def _meant(self, key: str, types: tuple[str, ...], query: Query, field: str) -> tuple[int, ...]:
        """Of namesakes, those whose type can have what is asked: the city Paris has no salary. A cell with the same
        text, which has no type, is meant only if it has a fact that is asked for."""
        resolver, schema = self.resolver, self.resolver.schema
        found = resolver.entities(key, types, field)
        if types:
            found = tuple(entity for entity in found if schema.is_member(types[0])[entity])
            if not found:
                raise problem(field, f"{quoted(key)} is not of type {types[0]}")
        if len(found) == 1:
            return found
        values = [value for value in (*(query.show or ()), query.ask) if value]
        paths = [query.path] if query.path else [value.over or value.path for value in values]
        relations = [path[0] if isinstance(path[0], str) else path[0].relation for path in paths if path]
        own = {entity: tuple(schema.types_of(entity)) for entity in found}
        fits = {types: any(resolver.having(types, name) for name in relations) for types in set(own.values())}
        typed = [entity for entity in found if own[entity]]
        holders = {entity for name in relations for entity in resolver.holders(set(found) - set(typed), name)}
        return tuple([entity for entity in found if fits[own[entity]] or entity in holders] or typed or found)


def _same_for_group(part: Expression | Test | None, keys: tuple[Expression, ...]) -> bool:
    """Whether a group has one answer for this: it is made of keys, of paths from an entity that is a key, and of
    aggregates across the group."""
    if part in keys:
        return True
    match part:
        case Follow():
            starts = [key.hops for key in keys if isinstance(key, Follow) and key.kind == "link"]
            return any(part.hops[: len(hops)] == hops and not part.hops[len(hops)].qualifier for hops in starts)
        case Aggregate():
            return _same_for_group(part.over, keys)
        case Arithmetic():
            return all(_same_for_group(operand, keys) for operand in part.operands)
        case DatePart():
            return _same_for_group(part.date, keys)
        case Compare():
            return all(_same_for_group(value, keys) for value in (part.value, *part.operands))
        case All() | AnyOf():
            return all(_same_for_group(test, keys) for test in part.tests)
        case Not():
            return _same_for_group(part.test, keys)
    return True
