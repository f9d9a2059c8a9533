"""Reading a world: a small invented data set with conversations about it. docs/worlds.md describes the file."""

import csv
import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from random import Random

from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.build import Entity, Qualified, Statement, build_graph
from walktalk.graph.labels import spoken

WORLDS = Path(__file__).with_name("worlds")
NOW = datetime(2026, 6, 15, 12)

Conversation = list[tuple[str, str]]  # each message with its form


@dataclass(frozen=True)
class _Column:
    names: list[str]
    target: str
    many: bool


@dataclass
class _Table:
    names: list[str]
    link: tuple[str, str] | None  # the types of the heads and the tails
    lines: list[str] = field(default_factory=list)

    def read(self) -> tuple[list[_Column], list[list[str]]]:
        header, *rows = ([cell.strip() for cell in row] for row in csv.reader(self.lines, skipinitialspace=True))
        if uneven := next((row for row in rows if len(row) != len(header)), None):
            raise WalktalkError(f"a row of {self.names[0]} has {len(uneven)} cells for {len(header)} columns: {uneven}")
        parts = [cell.replace("+", "").partition(">") for cell in header]
        return [
            _Column(names.split("/"), target.split("/")[0], "+" in cell)
            for cell, (names, _, target) in zip(header, parts, strict=True)
        ], rows


class World:
    def __init__(self, source: Path | str) -> None:
        """`source` is a world's file, or its text."""
        text = source.read_text("utf-8") if isinstance(source, Path) else source
        self.conversations: list[Conversation] = []
        self._tables: list[_Table] = []
        talking = False
        for line in filter(None, map(str.strip, text.splitlines())):
            if line.startswith("## "):
                talking = line == "## talk"
                link = re.fullmatch(r"## link (\S+): *(\S+) *> *(\S+)", line)
                if not talking:
                    names = (link[1] if link else line[3:].strip()).split("/")
                    self._tables.append(_Table(names, (link[2], link[3]) if link else None))
            elif talking:
                message, _, form = line.rpartition(" => ")
                if not (message.startswith("+ ") and self.conversations):
                    self.conversations.append([])
                self.conversations[-1].append((message.removeprefix("+ ").strip(), form.strip()))
            elif self._tables:
                self._tables[-1].lines.append(line)

    def graph(self) -> Graph:
        """Under the first name of each table and column, which the forms use."""
        facts: list[Statement] = []
        entities: dict[str, Entity] = {}
        tables = [(table, *table.read()) for table in self._tables]
        for table, columns, rows in tables:
            kind = table.names[0]
            for row in rows if not table.link else ():
                named = columns[0].names[0] == "name"
                entities[f"{kind}/{row[0]}"] = Entity(row[0] if named else f"{spoken(kind)} {row[0]}", kind)

        def linked(kind: str, cell: str) -> str:
            entities.setdefault(f"{kind}/{cell}", Entity(cell, kind))
            return f"{kind}/{cell}"

        for table, columns, rows in tables:
            for row in rows:
                if table.link:
                    details = {c.names[0]: cell for c, cell in zip(columns[2:], row[2:], strict=True) if cell}
                    ends = linked(table.link[0], row[0]), linked(table.link[1], row[1])
                    facts.append(Qualified(ends[0], table.names[0], ends[1], qualifiers=details))
                    continue
                for column, cell in list(zip(columns, row, strict=True))[columns[0].names[0] == "name" :]:
                    for one in filter(None, map(str.strip, cell.split(";") if column.many else [cell])):
                        tail = linked(column.target, one) if column.target else one
                        facts.append((f"{table.names[0]}/{row[0]}", column.names[0], tail))
        return build_graph(facts, entities)

    def other_names(self, random: Random) -> tuple[dict[str, str], dict[tuple[str, str], str]]:
        """One name for each type, and for each column by its table. A link's qualifiers go by the link."""
        types, columns = {}, {}
        for table in self._tables:
            if table.link:
                columns[table.link[0], table.names[0]] = random.choice(table.names)
            else:
                types[table.names[0]] = random.choice(table.names)
            for column in table.read()[0]:
                columns[table.names[0], column.names[0]] = random.choice(column.names)
        return types, columns
