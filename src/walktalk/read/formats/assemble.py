"""The one graph that a source's tables make."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

import numpy as np
import polars as pl

from walktalk.graph.batches import Batches, sliced
from walktalk.graph.build_entities import look_like_values
from walktalk.graph.builder import GraphBuilder
from walktalk.graph.details import Conventions
from walktalk.graph.graph import Graph, relation_key
from walktalk.graph.labels import spoken
from walktalk.graph.numbering import Numbering, TextIndex, repeated
from walktalk.graph.spill import BATCH
from walktalk.progress import track
from walktalk.read.formats.describe import describe
from walktalk.read.formats.grid import Origin
from walktalk.read.formats.junctions import direct_link, ends_of
from walktalk.read.formats.keys import link_tables
from walktalk.read.formats.letter_case import usual_spellings
from walktalk.read.formats.parts import Links, Nodes, Reference
from walktalk.read.formats.rows import identify_rows
from walktalk.read.layout import Layout

log = logging.getLogger(__name__)

_STATEMENTS_PER_TABLE = 2**32


def assemble(parts: list[Links | Nodes], layout: Layout) -> Graph:
    """Link the tables, and index their facts. Each table's note gains its type, relations and links."""
    tables = [part for part in parts if isinstance(part, Nodes)]
    link_tables(tables)
    identify_rows(tables)
    prefix = _prefixes(tables)
    for table in tables:
        if start := f"{table.space}/" if table.prefixed else prefix[table.space]:
            name = pl.col("name").replace("", None).fill_null(pl.col("id"))
            table.entities = table.entities.with_columns(id=start + pl.col("id"), name=name)
    made = _Facts(tables)
    described = describe(tables, made.row_ids)
    for number, part in enumerate(parts):
        if isinstance(part, Links):
            made.add_links(part, number, prefix, bool(tables))
    for table in tables:
        made.add_columns(table)
    for table in tables:
        made.add_direct_link(table)

    counts = Counter(made.builder.relation_counts())
    counts.update(made.attribute_counts)
    spelled = usual_spellings(counts, made.headings())
    declared: dict[str, dict[str, None]] = defaultdict(dict)  # so that an empty table or column is known too
    for table in tables:
        if table.wide:
            declared[table.type] |= dict.fromkeys(spelled.get(name, name) for name in made.relations[table])
        note = table.note
        note["relations"] = {name: spelled.get(relation, relation) for name, relation in note["relations"].items()}
        for link in note["links"]:
            link["relation"] = spelled.get(link["relation"], link["relation"])
    for values in made.quoted_values():
        described.entities.append(values)
    builder, conventions = made.builder, Conventions(layout.get("dates"), layout.get("decimal"))
    del made  # the builder needs the memory
    return builder.graph(described, conventions, {type_: list(names) for type_, names in declared.items()}, spelled)


def _prefixes(tables: list[Nodes]) -> dict[str, str]:
    """What the ids of each space start with: its name if two spaces use one id, and else nothing."""
    spaces = defaultdict(list)
    for table in (table for table in tables if not table.prefixed):
        spaces[table.space].append(table.entities)
    ids = (Batches.joined(*own).series("id").unique() for own in spaces.values())
    clash = len(spaces) > 1 and repeated(pl.concat(ids)).any()
    return defaultdict(str, {table.space: f"{table.space}/" for table in tables if table.space and clash})


class _Facts:
    """Hands the facts, attributes and qualifiers of each table to a `GraphBuilder`."""

    def __init__(self, tables: list[Nodes]):
        rows = Batches.joined(*(table.entities for table in tables))
        self.row_ids = rows.series("id") if tables else pl.Series(dtype=pl.String)
        starts = accumulate((table.entities.height for table in tables), initial=0)
        self._ids = {
            table: self.row_ids.slice(at, table.entities.height) for table, at in zip(tables, starts, strict=False)
        }
        self._rows, self.builder = TextIndex(self.row_ids), GraphBuilder()
        self._sources = lru_cache(maxsize=1)(lambda table: table.entities.series("source"))
        self._quoted = Numbering()  # the values that are also some row's id
        self.attribute_counts: Counter[str] = Counter()
        self.relations: dict[Nodes, list[str]] = defaultdict(list)

    def headings(self) -> list[str]:
        return [name for names in self.relations.values() for name in names]

    def add_links(self, links: Links, number: int, prefix: dict[str, str], described: bool) -> None:
        ends = dict(zip(("head", "tail"), links.spaces or (), strict=False))
        changes = [(prefix[space] + pl.col(end)).alias(end) for end, space in ends.items()]
        if links.qualifiers is not None:
            changes.append(pl.col("statement") + number * _STATEMENTS_PER_TABLE)
            for cells in links.qualifiers:
                self.builder.add_qualifiers(cells.with_columns(changes[-1]))
        strangers = {end: Numbering() for end in ends if described}
        for facts in links.facts.tracked("numbering entities"):
            self.builder.add_facts(facts := facts.with_columns(changes) if changes else facts)
            for end, found in strangers.items():
                found.of(facts[end].filter(~self._rows.has(facts[end])))
        if any(map(len, strangers.values())):
            _warn_of_strangers(links.origin, pl.concat(found.texts() for found in strangers.values()))

    def add_columns(self, table: Nodes) -> None:
        """A column's values are facts, or attributes if they only identify, name or refer to a row."""
        taken = {relation_key(name) for name in table.columns}
        relations: dict[str, str] = {}
        linked: dict[str, Reference] = {}  # by the relation's name: a column's heading names its first link
        for link in table.links:
            name = link.columns[0]
            if len(link.columns) > 1 or name in linked:
                name = _unused(link.target.type if len(link.columns) > 1 else f"{name} {link.target.type}", taken)
            linked[name] = link
        for name in track(list(table.columns), "numbering entities" if table.entities.height > BATCH else None):
            relations[name], cells = name, table.columns[name].cells
            if found := linked.get(name):
                self._add_link(table, name, found)
                if table.in_database or not found.by_name:
                    relations[name] = _unused(f"{spoken(name, link=True)} key", taken)  # the heading names the link
                    self._add(table, relations[name], cells, walked=False)
                if not table.in_database:  # a cell that stands for no row still says something
                    self._add(table, name, map(self._as_nodes, found.strays))
            elif table.columns[name].walked:
                self._add(table, name, map(self._as_nodes, cells))
            else:
                self._add(table, name, cells, walked=False)
        for name in [name for name in linked if name not in table.columns]:
            self._add_link(table, name, linked[name])
        notes = [_note_of(table, link, name) for name, link in linked.items()]
        table.note |= {"type": table.type} if table.wide else {}
        table.note |= {"relations": relations, "links": notes}

    def add_direct_link(self, table: Nodes) -> None:
        if not (ends := ends_of(table)):
            return
        first, second = ends
        taken = {spoken(name, link=True) for name in self.relations[first.target]}
        if found := direct_link(table, first, second, taken):
            name, pairs = found
            tails, sources = self._ids[second.target], self._sources(table)
            facts = (
                part.select(row="head", text=tails[part["tail"]], source=sources[part["row"]]) for part in sliced(pairs)
            )
            self._add(first.target, name, facts)
            table.note["direct_link"] = f"{first.target.type}, {name}, {second.target.type}"

    def quoted_values(self) -> Iterator[pl.DataFrame]:
        """The values whose ids are in quotes, as entities."""
        names = self._quoted.texts()
        values = pl.DataFrame({"id": self._unlike_rows(names), "name": names}).with_columns(type=pl.lit(""))
        for part in sliced(values.unique("id", keep="last", maintain_order=True)):
            yield part.with_columns(value=look_like_values(part["name"], np.ones(part.height, dtype=bool)))

    def _add_link(self, table: Nodes, relation: str, link: Reference) -> None:
        ids = self._ids[link.target]
        self._add(table, relation, (pairs.select("row", text=ids[pairs["target"]]) for pairs in link.pairs))

    def _add(self, table: Nodes, relation: str, cells: Iterable[pl.DataFrame], walked: bool = True) -> None:
        self.relations[table].append(relation)
        for batch in filter(len, cells):
            columns = batch.to_dict()
            rows, columns["tail"] = columns.pop("row"), columns.pop("text")
            columns["head"] = self._ids[table][rows]
            columns["relation"] = pl.Series([relation]).new_from_index(0, batch.height)
            if walked and "source" not in columns:
                columns["source"] = self._sources(table)[rows]
            (self.builder.add_facts if walked else self.builder.add_attributes)(pl.DataFrame(columns))
            if not walked:
                self.attribute_counts[relation] += batch.height

    def _as_nodes(self, cells: pl.DataFrame) -> pl.DataFrame:
        """A value's id is its text, in quotes if a row has that id: an age of 2 is not row 2."""
        texts = cells["text"]
        if (ids := self._unlike_rows(texts)) is texts:
            return cells
        self._quoted.of(texts.filter(ids != texts))
        return cells.with_columns(text=ids)

    def _unlike_rows(self, ids: pl.Series) -> pl.Series:
        while (is_row := self._rows.has(ids)).any():
            ids = ('"' + ids + '"').zip_with(is_row, ids)
        return ids


def _unused(name: str, taken: set[str]) -> str:
    """`name`, or else it with a number, which is then taken too."""
    names = (f"{name} {n}" if n > 1 else name for n in range(1, len(taken) + 2))
    found = next(name for name in names if relation_key(name) not in taken)
    taken.add(relation_key(found))
    return found


def _note_of(table: Nodes, link: Reference, relation: str) -> dict[str, object]:
    filled = min(table.columns[name].cells.series("row").n_unique() for name in link.columns)
    return {
        "columns": list(link.columns),
        "table": link.target.origin.title,
        "to": list(link.to),
        "relation": relation,
        "declared": link.declared,
        "dangling": filled - link.pairs.series("row").n_unique(),
    }


def _warn_of_strangers(origin: Origin, ids: pl.Series) -> None:
    ids = ids.unique(maintain_order=True)
    shown = ", ".join(ids[:5]) + ", ..." * (len(ids) > 5)
    log.warning("%s: no node has these ids, so they stand as names (%d): %s", origin.name, len(ids), shown)
