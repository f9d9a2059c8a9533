"""One of SQA's tables as the product reads it, with the file's rows and columns tied to the graph's."""

import csv
import math
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from walktalk.errors import WalktalkError
from walktalk.graph.labels import loose_key
from walktalk.read import read_graph
from walktalk.training.parser.draft import identifier
from walktalk.understand.parser.catalog import Catalog, Field

Rows = frozenset[int]  # entities


def tokens(text: str) -> tuple[str, ...]:
    """
    >>> tokens("Räikkönen's 1,200.5 laps")
    ('raikkonen', '1200.5', 'laps')
    """
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return tuple(re.findall(r"\d+(?:\.\d+)?[a-z]*|[a-z][a-z0-9]*", re.sub(r"(?<=\d),(?=\d{3})|'s\b", "", plain)))


@dataclass(eq=False)
class Heading:
    """A column."""

    step: str
    label: str
    kind: str
    cells: dict[str, Rows]  # the rows of each text
    numbers: dict[int, float]  # by row, if the column can be ordered. A date is in seconds

    def __post_init__(self) -> None:
        self.filled: Rows = frozenset().union(*self.cells.values())
        self.words = {text: tokens(text) for text in self.cells}

    @property
    def is_name(self) -> bool:
        return self.step == "SELF"


class Sheet:
    def __init__(self, path: Path) -> None:
        """Raises a `WalktalkError` unless one type holds the table's rows."""
        self.catalog = Catalog(read_graph(path))
        with path.open(encoding="utf-8", newline="") as file:
            header, *lines = csv.reader(file)
        schema = self.catalog.schema
        type_ = max(schema.types.values(), key=lambda own: own.count, default=None)
        if type_ is None or not len(lines) - 2 <= type_.count <= len(lines):
            raise WalktalkError(f"{path} is not read as one thing to a row")
        self.start, self.label = identifier(type_.name), type_.label
        self.rows: Rows = frozenset(schema.members(type_.name).tolist())
        fields = [f for f in self.catalog.fields_of(type_.name) if not f.name.startswith("~") and "`" not in f.name]
        by_name = {loose_key(field.name or field.column_name): self._heading(field) for field in fields}
        self.headings = list(by_name.values())
        self.names = self.headings[0]
        keys = [loose_key(name) for name in header]
        # By the file's column. A repeated heading does not say which column it is.
        self.columns = {
            at: by_name[key] for at, key in enumerate(keys) if key in by_name and key and keys.count(key) == 1
        }
        for at in range(len(header)):
            named = {tokens(line[at]) for line in lines if at < len(line)} >= set(self.names.words.values())
            if named and self.names not in self.columns.values():
                self.columns[at] = self.names
        self.named = self.names in self.columns.values()  # and not by labels that the product made up
        self.entities = self._entities(lines)

    def _heading(self, field: Field) -> Heading:
        column = self.catalog.column(field)
        owners, cells = column.owners.tolist(), dict[str, Rows]()
        for row, owner in enumerate(owners):
            cells[column.text(row)] = cells.get(column.text(row), frozenset()) | {owner}
        numbers = {}
        if field.kind in ("number", "year", "date", "duration") and not column.format.doubt:
            numbers = {o: n for o, n in zip(owners, column.numbers.tolist(), strict=True) if math.isfinite(n)}
        return Heading(identifier(field.name) if field.name else "SELF", field.label, field.kind, cells, numbers)

    def _entities(self, lines: list[list[str]]) -> dict[int, int]:
        """By the file's row, the entity that has most of its cells. A row of totals has none."""
        found: dict[int, int] = {}
        for number, line in enumerate(lines):
            held = [
                own.cells.get(line[at].strip()) or own.cells.get(" ".join(line[at].split()), ())
                for at, own in self.columns.items()
                if at < len(line)
            ]
            free = sorted(self.rows.difference(found.values()))
            best = max(free, key=lambda entity: sum(entity in rows for rows in held), default=None)
            if best is not None and 2 * sum(best in rows for rows in held) > sum(map(bool, held)):
                found[number] = best
        return found
