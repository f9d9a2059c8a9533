"""A form: a query in the flat shape that the parser writes, with one start and plain lists of tests."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from walktalk.query.result import Cell
from walktalk.understand.literals import Literal
from walktalk.understand.parser.catalog import Field, Path

LAST = -1  # as a form's `nth`


class NoForm(Exception):
    """A query that no form says, or a form that is no query."""


@dataclass(frozen=True)
class Term:
    """A value of each thing: what a path reaches, or arithmetic on two terms. Perhaps an aggregate of that."""

    path: Path = ()
    repeat: bool = False  # the path's first link within one type is followed as far as it goes
    part: str = ""  # of a date
    operator: str = ""
    operands: "tuple[Term, ...]" = ()
    aggregate: str = ""
    each: bool = False  # the aggregate is worked out for each thing, and not across them

    @property
    def field(self) -> Field | None:
        return self.path[-1] if self.path else None

    @property
    def is_total(self) -> bool:
        """Whether it has one value for all the things, or for each group of them."""
        return bool(self.aggregate and not self.each) or any(operand.is_total for operand in self.operands)


ITSELF = Term()


@dataclass(frozen=True)
class Known:
    """Entities or cells that a message names or refers to."""

    entities: tuple[int, ...] = ()
    cells: tuple[Cell, ...] = ()  # their names, or the values
    form: "Form | None" = None  # that gave them, in an earlier turn


@dataclass(frozen=True)
class Test:
    term: Term
    comparison: str  # as in a query
    operands: "tuple[Operand, ...]" = ()
    negated: bool = False

    def excludes(self, other: "Test") -> bool:
        """Whether no one value passes both: two different names, or below 5 and above 9."""
        if self.term != other.term or self.negated or other.negated or self == other:
            return False
        if self.comparison == other.comparison == "is":
            return not any(isinstance(test.operands[0], Form | Term) for test in (self, other))
        bounds = {
            test.comparison in ("above", "at_least"): (bound.number, bound.unit)
            for test in (self, other)
            for bound in test.operands
            if test.comparison in ("above", "at_least", "below", "at_most")
            if isinstance(bound, Literal) and bound.number is not None
        }
        return len(bounds) == 2 and bounds[True][1] == bounds[False][1] and bounds[True][0] > bounds[False][0]


Clause = tuple[Test, ...]  # one of which must hold


@dataclass(frozen=True)
class Form:
    start: str  # a type
    where: tuple[Clause, ...] = ()
    group: tuple[Term, ...] = ()
    having: tuple[Clause, ...] = ()
    order: tuple[tuple[Term, bool], ...] = ()  # each with whether it descends
    limit: int | None = None
    nth: int | None = None
    show: tuple[Term, ...] = ()
    distinct: bool = False
    ask: tuple[Clause, ...] = ()

    @property
    def is_cut(self) -> bool:
        return self.limit is not None or self.nth is not None

    def changed(self, change: "Form") -> "Form":
        """This form after a follow-up such as "and in Spain?", which says only what differs."""
        if self.ask and not (change.show or change.order or change.ask):
            asked = {clause[0].term for clause in self.ask}
            moved = tuple(clause for clause in change.where if clause[0].term in asked)
            change = replace(change, ask=moved, where=tuple(clause for clause in change.where if clause not in moved))
        cut = change if change.is_cut else self
        regrouped = dict(zip(self.group, change.group, strict=False))
        return Form(
            self.start,
            _overridden(self.where, change.where),
            change.group or self.group,
            change.having or self.having,
            change.order or self.order,
            cut.limit,
            cut.nth,
            change.show or tuple(regrouped.get(term, term) for term in self.show),
            change.distinct or (self.distinct and not change.show),
            () if change.show or change.order else _overridden(self.ask, change.ask),
        )


@dataclass(frozen=True)
class Label:
    """What one message means."""

    intent: str
    form: Form | None = None  # with `again`, only what changes
    again: bool = False
    words: str = ""  # that are missing or unknown
    stances: tuple[tuple[str, Known], ...] = ()  # "like", "dislike" or "seen", each with its object
    lifted: tuple[Field, ...] = ()  # those whose conditions hold no longer
    subjects: tuple[Known, ...] = ()  # of a comparison and the like


Operand = Known | Literal | bool | Term | Form


def terms_in(form: Form) -> Iterator[tuple[str, Term]]:
    """Every path of a form and of the forms within it, with the type that it starts from."""
    tests = [test for clause in (*form.where, *form.having, *form.ask) for test in clause]
    operands = [operand for test in tests for operand in test.operands]
    terms = [*form.show, *form.group, *(term for term, _ in form.order), *(test.term for test in tests)]
    for term in (*terms, *(operand for operand in operands if isinstance(operand, Term))):
        yield from ((form.start, part) for part in term.operands or (term,))
    for operand in operands:
        if isinstance(operand, Form):
            yield from terms_in(operand)


def _overridden(old: tuple[Clause, ...], new: tuple[Clause, ...]) -> tuple[Clause, ...]:
    """A new test takes the place of those on the same path. One that excludes something only adds to them."""
    replaced = {test.term.path for clause in new for test in clause if test.comparison != "is_not" and not test.negated}
    return (*(clause for clause in old if clause[0].term.path not in replaced and clause not in new), *new)


def implied(now: datetime) -> list[Literal]:
    """The constants that a message need not spell out: "sold out", "several", "overdue"."""
    return [Literal(0, 0, "number", 0), Literal(0, 0, "number", 1), Literal(0, 0, "period", days=(now.date(),) * 2)]


def naming(known: Known) -> Clause:
    """The clause that says which things a form is about."""
    return (Test(ITSELF, "is", (known,)),)
