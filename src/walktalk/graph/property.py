"""The entries of a schema: a type, and a property of a type."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from walktalk.graph.kinds.parsed import Kind


@dataclass(frozen=True)
class EntityType:
    name: str  # as it is stored
    label: str  # as people say it
    count: int
    induced: bool  # worked out from the relations, because the source gives these entities no type
    examples: tuple[str, ...]  # members' names


@dataclass(frozen=True)
class Property:
    """A relation as the members of one type have it. It is what a column is to a table."""

    type: str | None  # None for whatever has the relation, and for a qualifier
    name: str  # the stored name, after a "~" if the relation is followed backwards
    label: str  # as people say it; the same in both directions
    kind: Kind
    unit: str = ""
    backwards: bool = False
    targets: tuple[str, ...] = ()  # the types that a link leads to, the commonest first
    facts: int = 0
    owners: int = 0  # how many members have it
    distinct: int = 0  # different cells
    many: bool = False  # whether some member has it more than once
    examples: tuple[int | float | bool | str, ...] = ()  # the commonest cells
    walked: bool = True  # False for a table's key or name column, which is no edge
    qualifiers: tuple[str, ...] = ()  # names of the facts about its facts
    note: str = ""  # what was assumed or left out in reading the values
    doubt: str = ""  # why the values cannot be compared, and how to mend that

    def as_json(self) -> dict[str, Any]:
        values = {part.name: getattr(self, part.name) for part in fields(self) if part.name != "type"}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}

    @classmethod
    def from_json(cls, type_: str | None, values: Mapping[str, Any]) -> "Property":
        given: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}
        return cls(type_, **given)
