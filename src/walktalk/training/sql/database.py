"""A database's tables and columns, beside the types and relations that they became."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.graph import REVERSE
from walktalk.read.databases import TableMap

Json = dict[str, Any]


class Unconvertible(WalktalkError):
    """The SQL says something that a query cannot, or is not valid."""


@dataclass(frozen=True)
class Link:
    """A foreign key. Tables and columns are in lower case, as SQL ignores it."""

    table: str
    columns: tuple[str, ...]
    target: str
    to: tuple[str, ...]
    relation: str


class Database:
    def __init__(self, graph: Graph, tables: Mapping[str, TableMap]) -> None:
        self.graph, self.schema = graph, graph.schema
        self.types = {name.lower(): table.type for name, table in tables.items()}
        self.columns = {
            name.lower(): {column.lower(): relation for column, relation in table.columns.items()}
            for name, table in tables.items()
        }
        self.keys = {name.lower(): set(_lower(table.key)) for name, table in tables.items()}
        self.links = [
            Link(name.lower(), _lower(link.columns), link.table.lower(), _lower(link.to), link.relation)
            for name, table in tables.items()
            for link in table.links
        ]

    def link_of(self, table: str, column: str) -> Link | None:
        return next((link for link in self.links if (link.table, link.columns) == (table, (column,))), None)

    def is_filled(self, table: str, relation: str) -> bool:
        """Whether every row has this relation."""
        name = self.types[table]
        about = self.schema.properties(name).get(relation)
        return about is not None and about.owners == self.schema.types[name].count

    def identify(self, table: str, columns: set[str]) -> bool:
        """Whether no two rows agree in these columns."""
        if self.keys[table] and self.keys[table] <= columns:
            return True
        name = self.types[table]
        found = (self.schema.properties(name).get(self.columns[table][column]) for column in columns)
        return any(about is not None and about.distinct == self.schema.types[name].count for about in found)

    def step(self, link: Link, backwards: bool) -> Json:
        """Backwards, a relation may lead to several tables that each have a column of its name."""
        if not backwards:
            return {"relation": link.relation}
        about = self.schema.properties(self.types[link.target]).get(REVERSE + link.relation)
        of = self.types[link.table]
        return {"relation": REVERSE + link.relation} | ({} if about and tuple(about.targets) == (of,) else {"of": of})


def _lower(names: Any) -> tuple[str, ...]:
    return tuple(name.lower() for name in names)
