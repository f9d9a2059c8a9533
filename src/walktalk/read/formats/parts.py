"""What a table gives: links, which are facts, or nodes, which are entities with a value in each column."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl

from walktalk.graph.batches import Batches
from walktalk.read.formats.grid import Origin

_TEXTS = pl.col("text").unique(maintain_order=True)


class Links(NamedTuple):
    origin: Origin
    note: dict[str, Any]  # for `inspect`
    facts: Batches  # head, relation, tail and source, of ids; then perhaps kind, exact and statement
    spaces: tuple[str, str] | None = None  # of the heads and tails, where each should have a node
    qualifiers: Batches | None = None  # statement, name, value, kind and exact; a statement is its row's line


class Column(NamedTuple):
    cells: Batches  # row and text, then perhaps kind and exact: one for each value, and none for an empty cell
    walked: bool = True  # False for a key or a name, which can be queried but is no node

    def distinct(self) -> pl.Series:
        """The texts, in order of first appearance."""
        return self.cells.map(lambda batch: batch.select(_TEXTS)).collect().select(_TEXTS).to_series()


class ForeignKey(NamedTuple):
    """As a database declares it. With no columns in `to`, it refers to the other table's key."""

    columns: tuple[str, ...]
    table: str
    to: tuple[str, ...] = ()


@dataclass(eq=False)
class Nodes:
    """A table with one entity to a row. A `row` is a place in `entities`."""

    origin: Origin
    note: dict[str, Any]
    entities: Batches  # row, line, id, name, type, types, aliases and source
    columns: dict[str, Column]  # by heading
    space: str = ""  # within which an id is unique
    key: tuple[str, ...] = ()  # the headings of the columns that identify a row
    names: tuple[str, ...] = ()  # and of those that name it
    # The rest is for wide tables. Other tables give their nodes' ids and types themselves.
    type: str = ""  # what every row is
    other_type: str = ""  # a second word for that
    merges: bool = True  # whether rows with one id are one entity
    prefixed: bool = False  # whether ids start with their space even if no other table uses them
    foreign_keys: list[ForeignKey] | None = None  # None outside a database
    links: list["Reference"] = field(default_factory=list)

    @property
    def wide(self) -> bool:
        return bool(self.type)

    @property
    def in_database(self) -> bool:
        return self.foreign_keys is not None


class Reference(NamedTuple):
    """Columns whose cells stand for rows of a table."""

    columns: tuple[str, ...]
    target: Nodes
    to: tuple[str, ...]  # the target's columns that hold the same values
    pairs: Batches  # row and target: the row that each cell stands for, where there is one
    strays: Batches  # the other cells, as in `Column`; none if the key is declared
    declared: bool = False
    by_name: bool = False  # the cells are the rows' names, so the link says all that they do
