"""Checking a query's paths, values and conditions against the schema."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

from walktalk.errors import WalktalkError
from walktalk.graph.column import Column
from walktalk.graph.graph import REVERSE
from walktalk.query import kinds
from walktalk.query.compare import TEXT_TESTS
from walktalk.query.kinds import Given, a_kind
from walktalk.query.limits import MAX_PARTS
from walktalk.query.names import problem, quoted
from walktalk.query.plan import (
    All,
    AnyOf,
    Compare,
    Constant,
    DatePart,
    Expression,
    Follow,
    Hop,
    Not,
    Plan,
    Subquery,
    Test,
)
from walktalk.query.resolve import Resolver
from walktalk.query.types import ARITHMETIC, COMPARISONS, QUALIFIER, Condition, Path, Query, Step, Value


@dataclass(frozen=True)
class Subject:
    """What the empty path means at some place in a query."""

    types: tuple[str, ...]
    hop: Hop | None = None  # by which it was reached
    passing: bool = False  # a path goes through it, and it may be outside the scope's types
    across: bool = False  # aggregates across the rows may stand here

    def itself(self) -> Follow:
        if self.hop is None or self.hop.kind == "link":
            return Follow((), "link", self.types)
        return Follow((), self.hop.kind, self.types, self.hop.unit, self.hop.column)


class ExpressionChecker(ABC):
    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self.parts = 0
        self.notes: dict[str, None] = {}

    @abstractmethod
    def plan(self, query: Query, field: str) -> Plan:
        """Check a query or a sub-query."""

    def _count_part(self) -> None:
        self.parts += 1
        if self.parts > MAX_PARTS:
            raise problem("", f"has more than {MAX_PARTS} steps, values and conditions")

    def path(self, path: Path, subject: Subject, field: str, shown: bool = True) -> tuple[Follow, Subject]:
        """`shown` is false where the path's end is only compared with a named entity, as a walk may start anywhere."""
        if not path and subject.passing and shown:
            raise problem(field, "is outside the types that may be used")
        hops = []
        for at, step in enumerate(path):
            step = Step(relation=step) if isinstance(step, str) else step
            hops.append(self._hop(step, subject, f"{field}.{at}", is_end=shown and at == len(path) - 1))
            subject = self._after(hops[-1])
        return replace(subject.itself(), hops=tuple(hops)), subject

    def _after(self, hop: Hop) -> Subject:
        return Subject(hop.types, hop, passing=self.resolver.types_restricted and not hop.guarded)

    def _hop(self, step: Step, subject: Subject, field: str, is_end: bool) -> Hop:
        self._count_part()
        resolver = self.resolver
        column, is_qualifier = self._column(step, subject, field)
        about = column.property
        kind, types = about.kind, tuple(about.targets)
        of = None if step.of is None else resolver.type(step.of, f"{field}.of", answers=is_end)
        if (of is not None or step.repeat) and kind != "link":
            raise problem(field, f"of and repeat need a link, and {quoted(step.relation)} is {a_kind(kind)}")
        if step.repeat:  # it may go on through things of other types
            column = resolver.schema.column(None, about.name)
            types = tuple(column.property.targets)
        if of is not None:
            resolver.check_leads_to(column, of, subject.types, f"{field}.of")
            types = (of,)
        guarded = resolver.types_restricted and (is_end or kind != "link")
        if guarded and not is_qualifier and not resolver.in_scope(types if kind == "link" else subject.types):
            raise problem(field, f"{quoted(step.relation)} is outside the types that may be used")
        name = about.name.removeprefix(REVERSE) if about.backwards else about.name
        unit = about.unit or None
        hop = Hop(name, kind, types, unit, about.backwards, is_qualifier, step.repeat, of, None, column, guarded)
        if step.where is None:
            return hop
        return replace(hop, where=self.test(step.where, self._after(hop), f"{field}.where"))

    def _column(self, step: Step, subject: Subject, field: str) -> tuple[Column, bool]:
        """The facts of a step, and whether they are qualifiers."""
        name, before = step.relation, subject.hop
        walked = before is None or (
            before.column is not None and before.column.property.walked and not before.qualifier
        )
        if name.startswith(QUALIFIER):
            try:  # JSON-LD has relations such as "@type"
                return self.resolver.column(subject.types, name, field), False
            except WalktalkError:
                if before is None or before.repeat or not walked:
                    raise problem(field, f"the qualifier {quoted(name)} must come straight after a relation") from None
            return self.resolver.qualifier(before.name, name.removeprefix(QUALIFIER), field), True
        if before is not None and before.column is not None and before.kind != "link":
            goes_on = name.startswith(REVERSE) or (before.kind == "text" and self.resolver.goes_on(before.column, name))
            if not (walked and goes_on):
                raise problem(field, f"{quoted(before.name)} is {a_kind(before.kind)}, so it has no {quoted(name)}")
        return self.resolver.column(subject.types, name, field), False

    def value(self, value: Value, subject: Subject, field: str, shown: bool = True) -> Expression:
        self._count_part()
        if value.aggregate is None:
            return self._source(value, subject, field, shown)
        over = None
        if value.over is not None:
            over, subject = self.path(value.over, subject, f"{field}.over")
        elif not subject.across:
            raise problem(field, 'an aggregate here needs "over"; for one across all the things, use a sub-query')
        subject = replace(subject, across=False)
        where = None if value.where is None else self.test(value.where, subject, f"{field}.where")
        inner = self._source(value, subject, field, shown=True)
        if value.aggregate != "count":
            self.computes_on(inner, field)
        return kinds.aggregate(value.aggregate, inner, over, where, field)

    def _source(self, value: Value, subject: Subject, field: str, shown: bool) -> Expression:
        found: Expression
        if value.query is not None:
            plan = self.plan(value.query, f"{field}.query")
            if len(plan.show) != 1:
                raise problem(f"{field}.query", "a sub-query must show one column")
            column = plan.show[0]
            types = column.types if isinstance(column, Follow | Subquery) else ()
            found = Subquery(plan, column.kind, types, column.unit, column.column, f"{field}.query")
        elif value.value is not None:
            found = self.value(value.value, subject, f"{field}.value")
        elif calculation := value.given(*ARITHMETIC):
            [(name, operands)] = calculation.items()
            checked = [self._operand(part, subject, f"{field}.{name}.{at}") for at, part in enumerate(operands)]
            found = kinds.arithmetic(name, checked, f"{field}.{name}")
        else:
            found, _ = self.path(value.path or [], subject, f"{field}.path", shown)
        if value.part is None:
            return found
        if found.kind != "date" and not (found.kind == "year" and value.part in ("year", "age")):
            raise problem(f"{field}.part", f"{a_kind(found.kind)} has no {value.part}")
        self.computes_on(found, field)
        return DatePart(value.part, found, "year" if value.part == "year" else "number")

    def _operand(self, operand: Value | Given, subject: Subject, field: str) -> Expression | Given:
        if not isinstance(operand, Value):
            return operand
        checked = self.value(operand, subject, field)
        self.computes_on(checked, field)
        return checked

    def computes_on(self, value: Expression, field: str) -> None:
        """Keep what the schema assumed of a column, or refuse one that it could not read."""
        if value.column is not None and value.kind not in ("link", "text"):
            about = value.column.property
            if about.doubt:
                raise problem(field, about.doubt)
            if about.note:
                self.notes[about.note if about.name in about.note else f"{about.name}: {about.note}"] = None

    def test(self, condition: Condition, subject: Subject, field: str) -> Test:
        for name, join in (("all", All), ("any", AnyOf)):
            if (parts := getattr(condition, name)) is not None:
                self._count_part()
                return join(tuple(self.test(part, subject, f"{field}.{name}.{at}") for at, part in enumerate(parts)))
        if condition.not_ is not None:
            return Not(self.test(condition.not_, subject, f"{field}.not"))
        [(name, given)] = condition.given(*COMPARISONS).items()
        operator = "is" if name in ("is_not", "one_of") else name
        value = self.value(condition, subject, field, shown=operator != "is" or isinstance(given, Value))
        operands: tuple[Expression, ...] = ()
        if name in TEXT_TESTS:
            if not kinds.is_stored(value):
                raise problem(f"{field}.{name}", "a computed value has no text")
            operands = (Constant(given, "text"),)
        elif isinstance(given, list):
            operands = tuple(
                self._against(value, operator, part, subject, f"{field}.{name}.{at}") for at, part in enumerate(given)
            )
        elif name != "has":
            operands = (self._against(value, operator, given, subject, f"{field}.{name}"),)
        test = Compare(value, operator, operands)
        return Not(test) if name == "is_not" or (name == "has" and not given) else test

    def _against(
        self, value: Expression, operator: str, other: Value | Given, subject: Subject, field: str
    ) -> Expression:
        types = value.types if isinstance(value, Follow | Subquery) else ()
        if value.kind == "link" and operator != "is":
            raise problem(field, "an entity is neither above nor below anything; compare one of its values")
        self.computes_on(value, field)
        if isinstance(other, Value):
            checked = self.value(other, subject, field)
            self.computes_on(checked, field)
            kinds.check_comparable(value, checked, field)
            if isinstance(checked, Follow | Subquery) and value.kind == "link":
                self._check_overlap(types, checked.types, field)
            return checked
        if value.kind != "link":
            return kinds.constant_like(other, value, "above" if operator == "between" else operator, field)
        if isinstance(other, bool):
            raise problem(field, 'cannot compare an entity with a truth value; to ask whether there is one, use "has"')
        return Constant(other, "link", entities=self.resolver.entities(str(other), self.resolver.widened(types), field))

    def _check_overlap(self, ours: tuple[str, ...], theirs: tuple[str, ...], field: str) -> None:
        resolver, schema = self.resolver, self.resolver.schema
        if set(ours) & set(theirs) or not resolver.declared(ours) or not resolver.declared(theirs):
            return
        if not any(schema.is_member(one)[schema.members(other)].any() for one in ours for other in theirs):
            raise problem(field, f"cannot compare things of type {ours[0]} with things of type {theirs[0]}")
