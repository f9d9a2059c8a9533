"""What must be said of an age for it to be true: that only a year is known, or that its owner has died."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, is_dataclass

import numpy as np

from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.labels import spoken
from walktalk.query.plan import Constant, DatePart, Follow, Hop
from walktalk.query.result import Result
from walktalk.talk.answers.labels import BIRTH
from walktalk.talk.answers.relations import relation_words

_DEATH = ("death date", "date of death", "death year", "year of death", "deathdate", "died", "died on", "dod")

Death = tuple[str, str, str]  # a name, the relation, and the date as it is written


def births_in(part: object) -> Iterator[Hop]:
    """The dates of birth from which a plan, or any part of one, works out ages."""
    if isinstance(part, DatePart) and part.part == "age" and isinstance(part.date, Follow):
        yield from (hop for hop in part.date.hops[-1:] if _is_birth(hop))
    elif isinstance(part, tuple):
        for item in part:
            yield from births_in(item)
    elif is_dataclass(part) and not isinstance(part, Constant):
        yield from births_in(tuple(getattr(part, field.name) for field in fields(part) if field.compare))


def _is_birth(hop: Hop) -> bool:
    """By its name, or by the noun that is said for it: "born" is a birth year."""
    return spoken(hop.name) in BIRTH or relation_words(hop.name, hop.kind, "", False).noun in BIRTH


def deaths_behind(graph: Graph, result: Result, birth: Hop, most: int) -> list[Death]:
    """Up to `most` deaths among the result's things and those that its evidence is about."""
    cited = graph.heads(np.array(result.evidence.edges, dtype=np.int64))
    for name in _DEATH:
        with suppress(WalktalkError):  # the type has no such column
            column = graph.schema.column(birth.column.property.type if birth.column else None, name)
            if column.property.kind in ("date", "year"):
                rows, _ = column.rows_of(np.union1d(result.entities, cited))
                rows = rows[~np.isnan(column.numbers[rows])][:most].tolist()
                return [(graph.names[column.owners[row]], column.property.name, column.text(row)) for row in rows]
    return []
