"""A query once it is checked: every name is the graph's own, every constant is typed, and defaults are filled in.

The executor runs this form, and a reply is worded from it. Parts compare equal when they mean the same.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["link", "number", "date", "duration", "truth", "text"]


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
    by_statement: bool = False  # qualifiers of this hop's fact are read, so each statement of it counts apart
    access: Any = field(default=None, compare=False, repr=False)  # how the executor reads it


@dataclass(frozen=True)
class Follow:
    """What a path reaches. With no hops, the thing itself."""

    hops: tuple[Hop, ...]
    kind: Kind
    types: tuple[str, ...] = ()
    unit: str | None = None


@dataclass(frozen=True)
class Constant:
    """A constant, read as the kind that it is compared with."""

    given: bool | int | float | str  # as written
    kind: Kind
    low: float = 0.0  # a number; seconds for a duration, or since 1970 for a date; 0 or 1 for a truth value
    high: float = 0.0  # the same, except that a date is a period: "1997" runs to the end of that year
    entities: tuple[int, ...] = ()  # for a link: all that have this id or name
    unit: str | None = None


@dataclass(frozen=True)
class Arithmetic:
    operator: Literal["add", "subtract", "multiply", "divide"]
    operands: tuple["Expression", ...]
    kind: Kind
    unit: str | None = None


@dataclass(frozen=True)
class DatePart:
    part: Literal["year", "month", "day", "age"]
    date: "Expression"
    kind: Kind = "number"
    unit: str | None = None


@dataclass(frozen=True)
class Aggregate:
    """Across the things that `over` reaches from each row or, with no `over`, across the rows of the query or group."""

    function: Literal["count", "sum", "average", "minimum", "maximum"]
    value: "Expression"  # of each of those things; a plain count has the thing itself
    over: Follow | None
    where: "Test | None"
    kind: Kind
    unit: str | None = None


@dataclass(frozen=True)
class Subquery:
    plan: "Plan"  # with one column
    kind: Kind
    types: tuple[str, ...] = ()
    unit: str | None = None


Expression = Follow | Constant | Arithmetic | DatePart | Aggregate | Subquery


@dataclass(frozen=True)
class Compare:
    """`is` has one operand, or several for one_of. `between` has two, and `has` has none.

    is_not and `"has": false` are a `Not` around `is` and `has`.
    """

    value: Expression
    operator: str  # is, above, below, at_least, at_most, between, contains, starts_with, ends_with or has
    operands: tuple[Expression, ...]
    place: str = field(default="", compare=False)  # the query's field, for errors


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
    now: float = field(default=0.0, compare=False)  # seconds since 1970
