"""What walktalk needs of a database, whichever kind it is."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from walktalk.read.formats.parts import ForeignKey

BATCH = 10_000  # rows fetched at a time, unless they have over a hundred columns


def batch_size(columns: list[str]) -> int:
    return BATCH * 100 // max(len(columns), 100)


class Table(NamedTuple):
    name: str
    columns: list[str]
    key: list[str]
    foreign_keys: list[ForeignKey]
    truths: frozenset[str] = frozenset()  # the columns that are declared to hold truth values
    on_request: bool = False  # a view, or a table of another schema: read only if `--include` names it


class Catalog(Protocol):
    """An open database. Everything is read in one transaction, so the tables agree with each other."""

    name: str  # for messages; it never holds a password
    format: str

    def tables(self) -> list[Table]: ...

    def count(self, table: Table, at_most: int) -> int: ...

    def rows(self, table: Table, columns: list[str]) -> Iterator[Sequence[Sequence[Any]]]:
        """Batches of rows, in the same order each time where the database allows."""
        ...
