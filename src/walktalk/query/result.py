"""What a query gives back."""

from dataclasses import dataclass
from typing import NamedTuple

from walktalk.graph.arrays import Ints
from walktalk.query.plan import Expression, Kind, Plan
from walktalk.query.types import Query

Cell = bool | int | float | str | None


@dataclass(frozen=True)
class Heading:
    name: str  # made of the query's own words: "film", "customer.country", "sum(freight)"
    kind: Kind
    unit: str | None
    value: Expression | None  # None for the one column of a yes or no


class Detail(NamedTuple):
    """A cited value that is not an edge: a fact's qualifier, or an entity's key or name column."""

    entity: int  # whose value it is; for a qualifier, the head of `edge`
    edge: int | None  # the fact that a qualifier belongs to
    name: str
    text: str


@dataclass(frozen=True)
class Evidence:
    edges: tuple[int, ...]  # each fact once, in its stored direction, those of the first rows first
    details: tuple[Detail, ...]
    sampled: bool  # whether more facts than these lie behind the answer


@dataclass(frozen=True)
class Result:
    query: Query
    plan: Plan
    columns: tuple[Heading, ...]
    rows: list[list[Cell]]  # at most MAX_ROWS
    total: int  # of rows, before that cap
    cell_entities: list[list[int | None]]  # beside each cell, the entity or value node that it names
    entities: Ints  # every thing behind the rows, once, in their order; for an aggregate, the set that it is across
    considered: int  # things before `where`: the 12 of "None of the 12"
    matched: int  # things after `where`, before any limit
    matching: Ints  # those things
    undecided: int  # things left out, or leaving a yes or no open, only because a value is missing
    verdict: bool | None  # of a yes or no; None is unknown, and is also what other shapes have
    evidence: Evidence
