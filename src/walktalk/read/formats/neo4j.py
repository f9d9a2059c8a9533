"""The CSV headers of neo4j-admin and of apoc.export.csv."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.read.formats.cells import SEVERAL, cell
from walktalk.read.formats.grid import Grid, column
from walktalk.read.formats.headings import ENTITY, NAME, RELATED
from walktalk.read.formats.nodes import FIX, Plan, name_parts, read_nodes, without_stray_lines
from walktalk.read.formats.parts import Links, Nodes
from walktalk.read.formats.triples import Columns, read_triples
from walktalk.read.layout import Layout
from walktalk.read.table import heading

_FIELD = re.compile(
    r"(?P<name>.*?)(?::(?P<kind>[A-Za-z_]+)(?P<array>\[\])?(?:\((?P<space>[^()]*)\))?(?:\{[^{}]*\})?)?", re.DOTALL
)
_APOC = {"_id": "ID", "_labels": "LABEL", "_start": "START_ID", "_end": "END_ID", "_type": "TYPE"}
_KINDS = {*_APOC.values(), "IGNORE", "INT", "LONG", "FLOAT", "DOUBLE", "BOOLEAN", "BYTE", "SHORT", "CHAR", "STRING"}
_KINDS |= {"POINT", "DATE", "TIME", "LOCALTIME", "DATETIME", "LOCALDATETIME", "DURATION"}


class Field(NamedTuple):
    name: str
    kind: str = ""
    array: bool = False
    space: str = ""  # of ids


def read_neo4j(grid: Grid, layout: Layout) -> list[Links | Nodes] | None:
    """The table's nodes and relationships, if it has Neo4j's header."""
    for at, (_, cells) in enumerate(grid.top[: 5 if grid.headed is None else grid.headed]):
        if any(_holds([_field(text) for text in cells])):
            return _read(grid, at, layout)
    return None


def _holds(fields: list[Field]) -> tuple[bool, bool]:
    """Whether a header is that of nodes, and whether of relationships. MongoDB has an `_id` too."""
    kinds = {field.kind: field.name for field in fields}
    return "ID" in kinds and (
        "LABEL" in kinds or kinds["ID"].lower() != "_id"
    ), "START_ID" in kinds and "END_ID" in kinds


def _read(grid: Grid, at: int, layout: Layout) -> list[Links | Nodes]:
    cells = grid.top[at][1]
    fields = [_field(text) for text in cells]
    has_nodes, has_links = _holds(fields)
    names, kinds, spaces = [f.name for f in fields], [f.kind for f in fields], [f.space for f in fields]
    body = grid.body(at + 1, len(cells), FIX)
    parts: list[Links | Nodes] = []
    is_link = pl.lit(has_links)
    if has_links and has_nodes:  # APOC's one file: the nodes' columns, and then the relationships'
        is_link = (column(kinds.index("START_ID")) != "") | (column(kinds.index("END_ID")) != "")

    def header_of(rows: pl.DataFrame, own: tuple[str, ...]) -> list[str]:
        """Without the columns that are ignored, or that only the other kind of row fills."""
        used = rows.select((column(n) != "").any().alias(str(n)) for n in range(len(cells))).row(0)
        shown = [kind in own or (kind != "IGNORE" and (used[n] or not has_links)) for n, kind in enumerate(kinds)]
        return [name * show for name, show in zip(names, shown, strict=True)]

    if has_nodes:
        rows = without_stray_lines(grid, body.filter(~is_link), cells, layout)
        header = header_of(rows, ("ID", "LABEL"))
        plan = _plan(
            header,
            kinds,
            [f.array for f in fields],
            spaces[kinds.index("ID")],
            apoc=names[kinds.index("ID")].lower() == "_id",
        )
        plan.obey(grid, layout)
        parts.append(read_nodes(grid, rows, plan, layout))
    if has_links:
        header = header_of(rows := body.filter(is_link), ("START_ID", "END_ID", "TYPE"))
        head, tail = kinds.index("START_ID"), kinds.index("END_ID")
        relation = kinds.index("TYPE") if "TYPE" in kinds else None
        relation = grid.flagged(header, "relation", layout) if "relation" in layout else relation
        header = ["" if name == ":TYPE" and n != relation else name for n, name in enumerate(header)]
        top = pl.DataFrame({"line": [grid.top[at][0]], "cells": [header]})
        links = replace(grid, rows=pl.concat([top, rows.select("line", "cells")]), headed=True)
        fixed = grid.origin.title.rpartition(".")[2] if grid.among_others and grid.origin.title else RELATED
        guess = f"calling every relation `{fixed}`, for want of a :TYPE column" if relation is None else ""
        columns = Columns(1, [head, relation, tail], fixed, guess)
        parts.append(read_triples(links, columns, layout, (spaces[head], spaces[tail])))
    return parts


def _field(text: str) -> Field:
    """
    >>> [tuple(_field(text)) for text in ("movieId:ID(Movie)", "genres:string[]", "dc:title")]
    [('movieId', 'ID', False, 'Movie'), ('genres', 'STRING', True, ''), ('dc:title', '', False, '')]
    """
    found = _FIELD.fullmatch(text) if len(text) < 500 else None
    if found and found["name"].lower() in _APOC:
        return Field(found["name"], _APOC[found["name"].lower()])
    if not found or (kind := (found["kind"] or "").upper()) not in _KINDS:
        return Field(text)
    return Field(found["name"] or f":{kind}", kind, bool(found["array"]), found["space"] or "")


def _plan(header: list[str], kinds: list[str], arrays: list[bool], space: str, apoc: bool) -> Plan:
    headings, id_ = [heading(text) for text in header], kinds.index("ID")
    free = [at for at, name in enumerate(headings) if name and kinds[at] != "LABEL" and (at != id_ or name != "id")]
    parts = name_parts(headings)
    sure = [at for name in ("name", "displayname", "fullname") for at in free if headings[at] == name]
    likely = [at for name in ("title", "label") for at in free if headings[at] == name]
    likely += [at for at in free if headings[at].endswith(("name", "title")) and headings[at] not in NAME]
    likely += [at for at in free if headings[at] == "id"]
    plan = Plan("nodes", header, id_, sure, space=space, default_type=space)
    plan.later_names = [at for at in likely if at not in parts]
    plan.lists = {
        at: column(at).str.replace_all(";", SEVERAL, literal=True) for at, array in enumerate(arrays) if array
    }
    if apoc:
        plan.lists = {at: _json_list(column(at)) for at in range(len(header)) if kinds[at] != "LABEL"}
    if "LABEL" in kinds:
        plan.type = kinds.index("LABEL")
        plan.lists[plan.type] = column(plan.type).str.replace_all(":" if apoc else ";", SEVERAL, literal=True)
    else:
        typed = [at for at in free if headings[at] in ENTITY[2]]
        typed += [at for at in free if headings[at] == "label" and sure]
        plan.type = next(iter(typed), None)
        plan.later_names = [at for at in plan.later_names if at != plan.type]
    return plan


def _json_list(text: pl.Expr) -> pl.Expr:
    """APOC writes a list as JSON."""

    def parted(cells: pl.Series) -> pl.Series:
        found = {}
        for written in cells.filter(cells.str.contains(r"(?s)^\[.*\]$")).unique():
            with suppress(ValueError, RecursionError, WalktalkError):
                found[written] = cell(json.loads(written, parse_int=str, parse_float=str))
        return cells.replace(found) if found else cells

    return text.map_batches(parted, pl.String)
