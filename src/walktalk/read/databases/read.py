"""A database's tables as a graph."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.graph.batches import regrouped
from walktalk.graph.graph import REVERSE, Graph, relation_key
from walktalk.graph.memory import budgeted, reserve, room_for
from walktalk.graph.spill import spilling
from walktalk.graph.strings import tidy
from walktalk.progress import counting
from walktalk.read.databases.catalog import BATCH, Catalog, Table
from walktalk.read.databases.sqlite import open_sqlite
from walktalk.read.databases.values import as_texts
from walktalk.read.formats.grid import Grid, Origin
from walktalk.read.formats.headings import ID, marks_key, noun
from walktalk.read.formats.naming import Columns
from walktalk.read.formats.nodes import Plan, read_nodes
from walktalk.read.formats.parts import Links, Nodes
from walktalk.read.formats.selection import Selection
from walktalk.read.formats.tables import graph_of
from walktalk.read.formats.vectors import is_vector, report
from walktalk.read.layout import Layout
from walktalk.read.table import heading
from walktalk.read.urls import database_url, source_name, sqlite_path

log = logging.getLogger(__name__)

_ROWS = "rows of entities"
_FOR_FILES = ("head", "relation", "tail", "sheet", "encoding", "id_column", "type_column")


class LinkMap(NamedTuple):
    columns: tuple[str, ...]
    table: str
    to: tuple[str, ...]  # the columns of `table` that `columns` refer to
    relation: str
    declared: bool
    dangling: int  # rows whose key fits no row of `table`


class TableMap(NamedTuple):
    """Where a table went in the graph."""

    type: str
    key: tuple[str, ...]
    names: tuple[str, ...]
    columns: dict[str, str]  # the relation that holds each column's own values
    links: list[LinkMap]


def read_database(source: Path | str, layout: Layout) -> tuple[Graph, dict[str, Any]]:
    """The graph of a SQLite file or a URL, and how each table was read."""
    return _read(source, layout)[:2]


def read_mapped(source: Path | str, layout: Layout | None = None) -> tuple[Graph, dict[str, TableMap]]:
    """The graph, and the type and relations of each table and column, by their names in the database."""
    with spilling(), budgeted(source_name(source)):
        graph, _, tables = _read(source, layout or {})
    found = {}
    for nodes, names in tables:
        links = [
            LinkMap(**link | {"columns": tuple(map(names.get, link["columns"])), "to": tuple(link["to"])})
            for link in nodes.note["links"]
        ]
        key, naming = (tuple(names[label] for label in labels) for labels in (nodes.key, nodes.names))
        columns = {names[label]: relation for label, relation in nodes.note["relations"].items()}
        found[nodes.origin.title] = TableMap(nodes.type, key, naming, columns, links)
    return graph, found


def _read(source: Path | str, layout: Layout) -> tuple[Graph, dict[str, Any], list[tuple[Nodes, dict[str, str]]]]:
    """The graph, its notes, and each table with the database's name for each of its headings."""
    if idle := [key for key in _FOR_FILES if key in layout]:
        raise WalktalkError(f"--{idle[0].replace('_', '-')} does not go with a database")
    url, selection = database_url(source), Selection(layout)

    def fetch(catalog: Catalog) -> tuple[str, list[tuple[Table, Grid]]]:
        return catalog.name, _fetch(catalog, selection)

    if path := sqlite_path(url) if url else Path(source):
        with open_sqlite(path) as catalog:
            name, fetched = fetch(catalog)
    else:
        from walktalk.read.databases.server import with_server

        name, fetched = with_server(str(url), selection.may_name_schema, fetch)
    types = _types([table.name for table, _ in fetched])
    tables = [
        (_nodes(table, grid, types[table.name], layout), dict(zip(grid.top[0][1], table.columns, strict=True)))
        for table, grid in fetched
    ]
    parts: list[Links | Nodes] = [nodes for nodes, _ in tables]
    return *graph_of(parts, name, layout), tables


def _fetch(catalog: Catalog, selection: Selection) -> list[tuple[Table, Grid]]:
    """The tables that are wanted, each with only the columns that are. The others are never fetched."""
    listed = catalog.tables()
    only_views = all(table.on_request for table in listed)
    chosen, passed = [], []
    for table in listed:
        if not selection.wants_table(table.name, table.columns):
            continue
        if table.on_request and not only_views and not selection.asks_for(table.name, table.columns):
            passed.append(table.name)
            continue
        wanted = selection.columns(table.name, table.columns)
        if columns := [name for name, keep in zip(table.columns, wanted, strict=True) if keep]:
            chosen.append(table._replace(columns=columns, key=table.key if {*table.key} <= {*columns} else []))
    selection.check_used(catalog.name, [table.name for table in listed])
    if not chosen:
        raise WalktalkError(f"{catalog.name} has no table to read. Name another schema's with --include 'SCHEMA.*'")
    if passed:
        log.info("%s: not reading views, unless --include names them: %s", catalog.name, ", ".join(passed))
    total = 0
    for table in chosen:  # a database that is too large is refused before any row is fetched
        reserve(count := catalog.count(table, room_for(_ROWS) + 1), _ROWS)
        total += count
    with counting(total, f"reading {catalog.name}" if total > 10 * BATCH else None, " rows") as advance:
        return [(table, _grid(catalog, table, advance)) for table in chosen]


def _grid(catalog: Catalog, table: Table, advance: Callable[[int], object]) -> Grid:
    """A table's rows as text."""
    origin = Origin(f"{catalog.name}, table {table.name}", catalog.format, "row", table.name)
    origin.check_size(0, len(table.columns))
    vectors: set[int] = set()

    def frames() -> Iterator[pl.DataFrame]:
        is_empty = True
        for batch in catalog.rows(table, table.columns):
            columns: dict[str, pl.Series] = {}
            for at, values in enumerate(zip(*batch, strict=True)):
                if at not in vectors and any(map(is_vector, [*filter(None, values[:100])][:5])):
                    vectors.add(at)
                parts = zip(
                    ("", "kind ", "exact "), as_texts([None] * len(values) if at in vectors else values), strict=True
                )
                columns |= {f"{prefix}{at}": part for prefix, part in parts if part is not None}
            advance(len(batch))
            is_empty = False
            yield pl.DataFrame(columns)
        if is_empty:
            yield pl.DataFrame(schema={str(at): pl.String for at in range(len(table.columns))})

    batches = regrouped(frames(), len(table.columns))
    grid = Grid.of_batches(origin, _headings(table.columns), batches, blanks=True)  # a row of nulls is a row too
    if vectors:
        report(origin.name, [table.columns[at] for at in sorted(vectors)])
    kinds = {at: "truth" for at, name in enumerate(table.columns) if name in table.truths}
    return replace(grid, kinds=kinds, among_others=True)


def _headings(columns: list[str]) -> list[str]:
    """Relations ignore letter case, so of two columns that differ in nothing else the second gets a number."""
    seen: Counter[str] = Counter()
    found = []
    for at, name in enumerate(columns):
        name = tidy(tidy(name).lstrip(REVERSE)) or f"column {at + 1}"
        seen[relation_key(name)] += 1
        found.append(name if seen[relation_key(name)] == 1 else f"{name} {at + 1}")
    return found


def _types(tables: list[str]) -> dict[str, str]:
    """Each table's name as people say it. Tables whose names would then be the same keep their own."""
    spoken = {name: noun(name.rpartition(".")[2]) for name in tables}
    counts = Counter(spoken.values())
    return {name: said if said and counts[said] == 1 else name or "row" for name, said in spoken.items()}


def _nodes(table: Table, grid: Grid, type_: str, layout: Layout) -> Nodes:
    header, body = grid.top[0][1], grid.rows.skip(1)
    seen, places = Columns(header, body), range(len(header))
    key = [table.columns.index(name) for name in table.key]
    if not key:
        own = [at for at in places if seen.headings[at] in (*ID, heading(type_) + "id")]
        key = [at for at in (*own, *[0] * marks_key(header[0])) if seen.is_unique(at)][:1]
    referring = {name.casefold() for foreign in table.foreign_keys for name in foreign.columns}
    free = [at for at in places if table.columns[at].casefold() not in referring and seen.filled[at]]
    free = [at for at in free if not marks_key(header[at]) and seen.headings[at] not in ID]
    plan = Plan("table", header, key=key, row_type=type_, space=type_, merges=False)
    plan.obey(grid, layout)
    if not plan.names and len(key) <= 1:
        numbered = key[0] if key and key[0] not in free else None
        plan.names = seen.name_among(free, type_, seen.first_text(free, numbered))
    elif not plan.names:
        plan.names = seen.name_among(free, type_, [])
    plan.also_facts = {*key} if len(key) > 1 else set()  # a part of a key, such as a year, is a value like any other
    nodes = read_nodes(grid, body, plan, layout)
    nodes.foreign_keys, nodes.prefixed = table.foreign_keys, True
    nodes.note["columns"] = {"id": " + ".join(nodes.key)} | nodes.note["columns"] if key else nodes.note["columns"]
    return nodes
