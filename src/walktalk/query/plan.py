"""A query once it is checked: every name is the graph's own, every constant is typed, and defaults are filled in.

The executor runs this form, and a reply is worded from it. Parts compare equal when they mean the same.
An expression's `column`, where it has one, is the column in whose unit and notation its values are.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from walktalk.graph.column import Column
from walktalk.graph.scope import Scope

Kind = Literal["link", "number", "year", "date", "duration", "truth", "text"]


@dataclass(frozen=True)
class Hop:
    """One step of a path."""

    name: str  # the relation or qualifier as the graph spells it, with no ~ or @
    kind: Kind  # of what it reaches
    types: tuple[str, ...] = ()  # those that a link can reach; empty where they have none
    unit: str | None = None
    backwards: bool = False
    qualifier: bool = False  # of the fact just followed
    repeat: bool = False
    of: str | None = None  # keeps only this type
    where: "Test | None" = None  # keeps only what meets this
    column: Column | None = field(default=None, compare=False, repr=False)  # its facts
    guarded: bool = field(default=False, compare=False)  # the scope's types restrict what this hop may read


@dataclass(frozen=True)
class Follow:
    """What a path reaches. With no hops, the thing itself."""

    hops: tuple[Hop, ...]
    kind: Kind
    types: tuple[str, ...] = ()
    unit: str | None = None
    column: Column | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Constant:
    """A constant, read as the kind that it is compared with."""

    given: bool | int | float | str  # as written
    kind: Kind
    low: float = 0.0  # a number; seconds for a duration, or since 1970 for a date; 0 or 1 for a truth value
    high: float = 0.0  # the same, except that a date is a period: "1997" runs up to the start of 1998
    entities: tuple[int, ...] = ()  # for a link: all that have this id or name
    unit: str | None = None
    column: Column | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Arithmetic:
    operator: Literal["add", "subtract", "multiply", "divide"]
    operands: tuple["Expression", ...]
    kind: Kind
    unit: str | None = None
    column: Column | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class DatePart:
    part: Literal["year", "month", "day", "age"]
    date: "Expression"
    kind: Kind = "number"
    unit: str | None = None
    column: Column | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Aggregate:
    """Across the things that `over` reaches from each row or, with no `over`, across the rows of the query or group."""

    function: Literal["count", "sum", "average", "minimum", "maximum"]
    value: "Expression"  # of each of those things; a plain count has the thing itself
    over: Follow | None
    where: "Test | None"
    kind: Kind
    unit: str | None = None
    column: Column | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Subquery:
    plan: "Plan"  # with one column
    kind: Kind
    types: tuple[str, ...] = ()
    unit: str | None = None
    column: Column | None = field(default=None, compare=False, repr=False)
    place: str = field(default="", compare=False)  # the query's field, for errors


Expression = Follow | Constant | Arithmetic | DatePart | Aggregate | Subquery


@dataclass(frozen=True)
class Compare:
    """`is` has one operand, or several for one_of. `between` has two, and `has` has none.

    is_not and `"has": false` are a `Not` around `is` and `has`.
    """

    value: Expression
    operator: str  # is, above, below, at_least, at_most, between, contains, starts_with, ends_with or has
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class All:
    tests: tuple["Test", ...]


@dataclass(frozen=True)
class AnyOf:
    tests: tuple["Test", ...]


@dataclass(frozen=True)
class Not:
    test: "Test"


Test = Compare | All | AnyOf | Not


@dataclass(frozen=True)
class Sort:
    value: Expression
    descending: bool


@dataclass(frozen=True)
class Plan:
    """`shape` says what a row of the result is: a thing, a group, the aggregates of all the things, or a yes or no."""

    shape: Literal["things", "groups", "totals", "ask"]
    of: str | None
    entities: tuple[Constant, ...]
    path: tuple[Hop, ...]
    types: tuple[str, ...]  # those that the things can have
    where: Test | None
    group: tuple[Expression, ...]
    having: Test | None
    show: tuple[Expression, ...]
    distinct: bool
    order: tuple[Sort, ...]
    limit: int | None
    offset: int
    ties: bool
    ask: Test | None
    at: Constant | None  # `given` is "now" or the date
    now: datetime = field(compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)  # what was assumed of the columns that it computes on
    scope: Scope | None = field(default=None, compare=False, repr=False)  # what a reply may draw on; None for all


Hops = tuple[Hop, ...]


def _leaves(parts: tuple[Expression | Test | None, ...]) -> Iterator[Expression]:
    for part in parts:
        match part:
            case Arithmetic():
                yield from _leaves(part.operands)
            case DatePart():
                yield from _leaves((part.date,))
            case Compare():
                yield from _leaves((part.value, *part.operands))
            case All() | AnyOf():
                yield from _leaves(part.tests)
            case Not():
                yield from _leaves((part.test,))
            case Follow() | Aggregate():
                yield part


def paths_in(*parts: Expression | Test | None) -> list[Hops]:
    """The paths that these parts follow from the row itself, and not within an aggregate."""
    return [leaf.hops for leaf in _leaves(parts) if isinstance(leaf, Follow)]


def aggregates_in(*parts: Expression | Test | None) -> list[Aggregate]:
    """The outermost aggregates of these parts."""
    return [leaf for leaf in _leaves(parts) if isinstance(leaf, Aggregate)]


def reads_qualifiers(*parts: Expression | Test | None) -> bool:
    """Whether these parts read a qualifier of the fact by which the row was reached."""
    return any(
        bool(leaf.hops) and leaf.hops[0].qualifier
        if isinstance(leaf, Follow)
        else isinstance(leaf, Aggregate)
        and reads_qualifiers(*((leaf.over,) if leaf.over else (leaf.value, leaf.where)))
        for leaf in _leaves(parts)
    )
