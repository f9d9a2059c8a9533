"""A table with Neo4j's header: its nodes, its relationships, or both."""

import json
import re
from contextlib import suppress
from dataclasses import replace

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.graph.batches import Batches
from walktalk.read.formats.cells import SEVERAL, cell
from walktalk.read.formats.grid import Grid, column
from walktalk.read.formats.headings import ENTITY, NAME, RELATED, noun_of_title
from walktalk.read.formats.neo4j_header import VALUE_KINDS, Field, holds_nodes, holds_relationships, parse_field, places
from walktalk.read.formats.nodes import FIX, Plan, name_parts, read_nodes, without_stray_lines
from walktalk.read.formats.parts import Links, Nodes
from walktalk.read.formats.property_graph import RELATION_KEYS, TYPE_KEYS
from walktalk.read.formats.triples import Columns, read_triples
from walktalk.read.formats.vectors import MIN_LENGTH, report
from walktalk.read.layout import Layout
from walktalk.read.table import heading

_TYPE_HEADINGS = ENTITY[2] | {heading(key) for key in TYPE_KEYS}
# Relationship types that say nothing. Programs that let an LLM name each edge keep that name in a property.
_GENERIC = r"(?i)^(?:relate[sd](?:[ _]?to)?|rel|relation(?:ship)?|edge|link)$"
_INTERNAL_LABEL = r"(?:^|\x00)__\w+__\b"  # as LlamaIndex's and LangChain's `__Entity__`
_NO_TYPE = re.compile(r"(?:.* )?(?:node|vertex|entity)")  # file names that fit any nodes
_COMPOSITE = "composite_id"  # in a table's note


def read_neo4j(grid: Grid, layout: Layout) -> list[Links | Nodes] | None:
    """The table's nodes and relationships, if it has Neo4j's header."""
    for at, (_, cells) in enumerate(grid.top[: 5 if grid.headed is None else grid.headed]):
        fields = [parse_field(text) for text in cells]
        if holds_nodes(fields) or holds_relationships(fields):
            return _read(grid, at, fields, layout)
    return None


def _read(grid: Grid, at: int, fields: list[Field], layout: Layout) -> list[Links | Nodes]:
    line, cells = grid.top[at]
    body = grid.body(at + 1, len(cells), FIX)
    vectors = [n for n, field in enumerate(fields) if _is_vector(field, body, n)]
    note = report(grid.origin.name, (fields[n].name for n in vectors))
    fields = [Field("", "IGNORE") if n in vectors or f.kind == "IGNORE" else f for n, f in enumerate(fields)]
    declared = {n: VALUE_KINDS[field.kind] for n, field in enumerate(fields) if field.kind in VALUE_KINDS}
    grid = replace(grid, kinds={**grid.kinds, **declared})

    parts: list[Links | Nodes] = []
    is_link = pl.lit(holds_relationships(fields))
    if holds_relationships(fields) and holds_nodes(fields):  # APOC's one file has the nodes, then the relationships
        is_link = (column(places(fields, "START_ID")[0]) != "") | (column(places(fields, "END_ID")[0]) != "")
    if holds_nodes(fields):
        parts.append(_nodes(grid, without_stray_lines(grid, body.filter(~is_link), cells, layout), fields, layout))
    if holds_relationships(fields):
        parts.append(_relationships(grid, line, body.filter(is_link), fields, layout))
    parts[0].note.update(note)
    return parts


def _is_vector(field: Field, body: Batches, at: int) -> bool:
    if field.array and VALUE_KINDS.get(field.kind) == "number":
        return body.any(column(at).str.count_matches(";", literal=True) >= MIN_LENGTH - 1)
    return field.kind == "VECTOR"


def _header(rows: Batches, fields: list[Field], own: tuple[str, ...]) -> list[str]:
    """The headings, without those of columns that only the other kind of row fills."""
    if not holds_relationships(fields):
        return [field.name for field in fields]
    filled = [(column(n) != "").any().alias(str(n)) for n in range(len(fields))]
    used = pl.concat(batch.select(filled) for batch in rows).select(pl.all().any()).row(0)
    return [field.name if field.kind in own or used[n] else "" for n, field in enumerate(fields)]


def _lists(fields: list[Field], apoc: bool) -> dict[int, pl.Expr]:
    """The properties that may hold several values."""
    if apoc:
        return {at: _json_list(column(at)) for at, field in enumerate(fields) if not field.is_apoc}
    return {at: column(at).str.replace_all(";", SEVERAL, literal=True) for at, f in enumerate(fields) if f.array}


def _rewritten(rows: Batches, width: int, changed: dict[int, pl.Expr]) -> Batches:
    """The rows with some of their columns replaced, or added at the end."""
    cells = [changed.get(at, column(at)) for at in range(max(width, max(changed, default=-1) + 1))]
    if not changed:
        return rows
    return Batches(batch.with_columns(cells=pl.concat_list(cells)) if batch.height else batch for batch in rows)


def _joined_id(columns: list[int]) -> pl.Expr:
    """A composite id as `aa/11`. The parts are escaped, so that `1, 11` and `11, 1` can never be one id."""
    parts = [column(at).str.replace_all(r"([\\/])", r"\$1") for at in columns]
    filled = pl.any_horizontal(column(at) != "" for at in columns)
    return pl.when(filled).then(pl.concat_str(parts, separator="/")).otherwise(pl.lit(""))


def _nodes(grid: Grid, rows: Batches, fields: list[Field], layout: Layout) -> Nodes:
    header, ids, labels = _header(rows, fields, ("ID", "LABEL")), places(fields, "ID"), places(fields, "LABEL")
    apoc, space = fields[ids[0]].is_apoc, fields[ids[0]].space
    plan = Plan("nodes", header, ids[0], space=space, default_type=space, lists=_lists(fields, apoc))
    if len(ids) > 1:  # a part that has a name is a property too
        rows = _rewritten(rows, len(header), {len(header): _joined_id(ids)})
        plan.id, plan.header = len(header), [*("" if text == ":ID" else text for text in header), ":ID"]
    given = [column(at).str.replace_all(":" if apoc else ";", SEVERAL, literal=True) for at in labels]
    given += [pl.lit(fields[at].label) for at in ids if fields[at].label]
    if given:
        plan.header = [*plan.header, ":LABEL"] if not labels else plan.header
        plan.header = ["" if at in labels[1:] else text for at, text in enumerate(plan.header)]
        plan.type = labels[0] if labels else len(plan.header) - 1
        every = pl.concat_str(column(plan.type).str.slice(0, 0), *given, separator=SEVERAL)
        plan.lists[plan.type] = every.str.replace_all(_INTERNAL_LABEL, "").str.strip_chars(SEVERAL)
    _choose_names(plan, rows)
    plan.obey(grid, layout)
    own_id = any(heading(text) == "id" for at, text in enumerate(plan.header) if at != plan.id)
    if own_id and plan.id is not None and plan.header[plan.id].startswith((":", "_")):
        plan.header[plan.id] = "node id"  # so that `id` is the nodes' own property alone
    if plan.type is None and not space and not _NO_TYPE.fullmatch(titled := noun_of_title(grid.origin.title)):
        plan.default_type = titled
    nodes = read_nodes(grid, rows, plan, layout)
    if len(ids) > 1 and "id_column" not in layout:
        nodes.note[_COMPOSITE] = [header[at] for at in ids]
    return nodes


def _choose_names(plan: Plan, rows: Batches) -> None:
    """Finds the columns that name a node, and the one that gives its type where there are no labels."""
    headings = [heading(text) for text in plan.header]
    free = [at for at, name in enumerate(headings) if name and at != plan.type and (at != plan.id or name != "id")]
    plan.names = [at for name in ("name", "displayname", "fullname") for at in free if headings[at] == name]
    if plan.type is None:
        typed = [at for at in free if headings[at] in _TYPE_HEADINGS]
        named = pl.any_horizontal(pl.lit(False), *(column(at) != "" for at in plan.names))
        labels = [at for at in free if headings[at] == "label"]  # a type beside a name, and otherwise the name
        typed += [at for at in labels if rows.any(named & (column(at) != ""))]
        plan.type = next(iter(typed), None)
    likely = [at for name in ("title", "label") for at in free if headings[at] == name]
    likely += [at for at in free if headings[at].endswith(("name", "title")) and headings[at] not in NAME]
    likely += [at for at in free if headings[at] == "id"]
    plan.later_names = [at for at in likely if at not in (*name_parts(headings), plan.type)]


def _relationships(grid: Grid, line: int, rows: Batches, fields: list[Field], layout: Layout) -> Links:
    """Every column but the ends, the type and the source becomes a qualifier."""
    header = _header(rows, fields, ("START_ID", "END_ID", "TYPE"))
    starts, ends = places(fields, "START_ID"), places(fields, "END_ID")
    changed = _lists(fields, fields[starts[0]].is_apoc)
    changed |= {columns[0]: _joined_id(columns) for columns in (starts, ends) if len(columns) > 1}
    relation = next(iter(places(fields, "TYPE")), None)
    if "relation" in layout:
        relation = grid.flagged(header, "relation", layout)
    elif relation is not None:
        changed |= _named_by_property(header, relation)
    unused = {*starts[1:], *ends[1:], *(at for at, name in enumerate(header) if name == ":TYPE" and at != relation)}
    header = ["" if at in unused else name for at, name in enumerate(header)]
    rows = _rewritten(rows, len(header), changed | dict.fromkeys(unused, pl.lit("")))
    top = Batches([pl.DataFrame({"line": [line], "cells": [header]})])
    links = replace(grid, rows=Batches.joined(top, rows), headed=True)
    fixed = grid.origin.title.rpartition(".")[2] if grid.among_others and grid.origin.title else RELATED
    guess = f"calling every relation `{fixed}`, for want of a :TYPE column" if relation is None else ""
    columns = Columns(1, [starts[0], relation, ends[0]], fixed, guess)
    return read_triples(links, columns, layout, (fields[starts[0]].space, fields[ends[0]].space))


def _named_by_property(header: list[str], relation: int) -> dict[int, pl.Expr]:
    """New cells for relationships such as `RELATES_TO {name: "WORKS_AT"}`: the property moves to the type."""
    changed: dict[int, pl.Expr] = {}
    unnamed, names = column(relation).str.contains(_GENERIC), []
    if {"keywords", "source_id"} <= {*header}:  # LightRAG gives every relationship this type
        unnamed |= column(relation) == "DIRECTED"
    for key in (*RELATION_KEYS, "keywords"):
        for at in [at for at, text in enumerate(header) if text.lower() == key and at != relation][:1]:
            text = column(at).str.extract(r'([^,;<"\[\]\x00]+)') if key == "keywords" else column(at)
            names.append(pl.when(taken := unnamed & text.fill_null("").str.contains(r"\p{L}")).then(text))
            if key != "keywords":
                changed[at] = pl.when(taken).then(pl.lit("")).otherwise(column(at))
            unnamed &= ~taken
    return changed | {relation: pl.coalesce(*names, column(relation)).str.strip_chars()} if names else {}


def with_composite_ids(parts: list[Links | Nodes]) -> list[Links | Nodes]:
    """Relationships may give a composite id in one column, with its parts run together: `aa11` for `aa/11`."""
    tables = [part for part in parts if isinstance(part, Nodes)]
    if not any(_COMPOSITE in table.note for table in tables):
        return parts
    spaced = {table: table.entities.select("id", space=pl.lit(table.space)).collect() for table in tables}
    known = pl.concat(spaced.values()).unique()
    ids = pl.concat(spaced[table] for table in tables if _COMPOSITE in table.note).unique()
    ids = ids.with_columns(run=pl.col("id").str.replace_all(r"\\(.)|/", "$1"))
    ids = ids.join(known, left_on=["space", "run"], right_on=["space", "id"], how="anti")

    def resolved(links: Links, facts: pl.DataFrame) -> pl.DataFrame:
        for end, space in zip(("head", "tail"), links.spaces or (), strict=False):
            used = ids.filter(pl.col("space") == space, pl.col("run").is_in(facts[end].implode()))
            if (shared := used.filter(pl.col("run").is_duplicated()).sort("run", "id")).height:
                raise WalktalkError(
                    f"{links.origin.name}: {shared['run'][0]!r} could be the node {shared['id'][0]} or "
                    f"{shared['id'][1]}. Give each part of the id its own :START_ID and :END_ID column."
                )
            facts = facts.with_columns(pl.col(end).replace(dict(used.select("run", "id").iter_rows())))
        return facts

    return [
        part._replace(facts=Batches(resolved(part, batch) for batch in part.facts)) if isinstance(part, Links) else part
        for part in parts
    ]


def _json_list(text: pl.Expr) -> pl.Expr:
    """APOC writes a list as JSON."""

    def parted(cells: pl.Series) -> pl.Series:
        found = {}
        for written in cells.filter(cells.str.contains(r"(?s)^\[.*\]$")).unique():
            with suppress(ValueError, RecursionError, WalktalkError):
                found[written] = cell(json.loads(written, parse_int=str, parse_float=str))
        return cells.replace(found) if found else cells

    return text.map_batches(parted, pl.String)
