"""What a graph holds besides the edges that a walk follows: further types, attributes, exact values and statements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints, run_of
from walktalk.graph.strings import Strings

DECLARED_KINDS = ("", "number", "date", "duration", "truth", "text")  # stored as their places; "" is undeclared
Record = TypeVar("Record")


class Conventions(NamedTuple):
    """How to read the spellings that can mean two things. They apply where a column's own cells do not decide."""

    dates: str | None = None  # "day-first" or "month-first", for 03/04/2020
    decimal: str | None = None  # "point" or "comma", for 1.234 and 1,234


def _no_numbers() -> Ints:
    return np.zeros(0, dtype=np.int32)


def _only_empty_text() -> Strings:
    return Strings.pack([""])


@dataclass(frozen=True)
class Cells:
    """Named texts that belong to entities or to statements, and are no nodes. Sorted by name, and then by owner."""

    names: tuple[str, ...] = ()
    texts: Strings = field(default_factory=_only_empty_text)  # the first is empty
    name_of: Ints = field(default_factory=_no_numbers)  # [cells]: an index into `names`
    owners: Ints = field(default_factory=_no_numbers)  # [cells]
    text_of: Ints = field(default_factory=_no_numbers)  # [cells]: an index into `texts`
    kind_of: Ints = field(default_factory=_no_numbers)  # [cells]: an index into `DECLARED_KINDS`
    exact_of: Ints = field(default_factory=_no_numbers)  # [cells]: an index into `texts`

    def of(self, name: int, owner: int) -> range:
        """The places of one owner's cells under one of `names`."""
        return range(*run_of(self.owners, owner, *run_of(self.name_of, name, 0, len(self.name_of))))

    def runs(self, name: int, firsts: Ints, stops: Ints) -> tuple[Ints, Ints]:
        """Where the cells of each range of owners begin and end, under one of `names`."""
        first, stop = run_of(self.name_of, name, 0, len(self.name_of))
        owners = self.owners[first:stop]
        starts, ends = (first + owners.searchsorted(bounds.astype(owners.dtype)) for bounds in (firsts, stops))
        return starts, ends


@dataclass(frozen=True)
class Details:
    """All of it is as the source gave it. What is worked out from it, such as a column's kind, is in the schema."""

    conventions: Conventions = field(default_factory=Conventions)
    # Each table's type and then its columns, in order. They are in the schema even if they hold nothing.
    tables: tuple[Sequence[str], ...] = ()
    # Types besides the main one: entity `typed[i]` is also a `further_types[further_type_of[i]]`.
    further_types: tuple[str, ...] = ()
    typed: Ints = field(default_factory=_no_numbers)
    further_type_of: Ints = field(default_factory=_no_numbers)
    # What the source declares of each edge's value. Both arrays are empty if it declares nothing.
    exacts: Strings = field(default_factory=_only_empty_text)  # the first is empty
    edge_kind: Ints = field(default_factory=_no_numbers)  # [edges]: an index into `DECLARED_KINDS`
    edge_exact: Ints = field(default_factory=_no_numbers)  # [edges]: an index into `exacts`
    # A table's key and name columns.
    attributes: Cells = field(default_factory=Cells)
    # The fact that each statement states, sorted by relation, head and tail. The qualifiers' owners are statements.
    stated_relation: Ints = field(default_factory=_no_numbers)
    stated_head: Ints = field(default_factory=_no_numbers)
    stated_tail: Ints = field(default_factory=_no_numbers)
    qualifiers: Cells = field(default_factory=Cells)

    def statements_of(self, head: int, relation: int, tail: int) -> range:
        """The numbers of a fact's statements. If it has none, the empty range is where they would go."""
        span = run_of(self.stated_relation, relation, 0, len(self.stated_relation))
        return range(*run_of(self.stated_tail, tail, *run_of(self.stated_head, head, *span)))

    def stored(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """The JSON values and the arrays to save. What is empty is left out, so a plain graph stores nothing more."""
        flat, empty = _flattened(self, "details"), _flattened(Details(), "details")
        values = {name: leaf for name, leaf in flat.items() if isinstance(leaf, tuple) and leaf != empty[name]}
        arrays = {name: leaf for name, leaf in flat.items() if isinstance(leaf, np.ndarray)}
        return values, {name: array for name, array in arrays.items() if len(array) > len(empty[name])}

    @classmethod
    def restored(cls, stored: Mapping[str, Any]) -> "Details":
        """The inverse of `stored`, from both of its parts in one mapping."""
        return _filled(cls(), "details", stored)


def _flattened(value: Any, name: str) -> dict[str, Any]:
    """The leaves of nested dataclasses, by dotted name."""
    if not is_dataclass(value):
        return {name: value}
    parts = (_flattened(getattr(value, part.name), f"{name}.{part.name}") for part in fields(value))
    return {key: leaf for part in parts for key, leaf in part.items()}


def _filled(empty: Record, name: str, stored: Mapping[str, Any]) -> Record:
    """A copy of nested dataclasses, with the leaves that `stored` has."""
    value: Any = stored.get(name, empty)
    if is_dataclass(empty):
        parts = {part.name: _filled(getattr(empty, part.name), f"{name}.{part.name}", stored) for part in fields(empty)}
        value = replace(value, **parts)
    elif isinstance(empty, tuple):
        value = Conventions(*value) if isinstance(empty, Conventions) else tuple(value)
    found: Record = value
    return found
