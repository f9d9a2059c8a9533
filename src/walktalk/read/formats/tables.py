"""What each table of a source is: triples, entities, Neo4j's, or wide."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from walktalk.errors import WalktalkError
from walktalk.graph.graph import Graph
from walktalk.read.formats.assemble import assemble
from walktalk.read.formats.folder import Folder
from walktalk.read.formats.grid import Grid, NoTable
from walktalk.read.formats.headings import ID, NAME, words
from walktalk.read.formats.letter_case import warn_of_twins
from walktalk.read.formats.neo4j import read_neo4j, with_composite_ids
from walktalk.read.formats.nodes import entity_header, read_entities
from walktalk.read.formats.parts import Links, Nodes
from walktalk.read.formats.selection import Selection
from walktalk.read.formats.sources import grids_of
from walktalk.read.formats.triple_columns import named_columns, plain_columns
from walktalk.read.formats.triples import ROLES, read_triples
from walktalk.read.formats.wide import FLAGS, header_row, read_wide
from walktalk.read.layout import Layout
from walktalk.read.table import heading

log = logging.getLogger(__name__)


def read_tables(source: object, entities: object, layout: Layout) -> tuple[Graph, dict[str, Any]]:
    """The graph, and how each table was read."""
    parts, name = _parts(source, entities, layout)
    graph, notes = graph_of(parts, name, layout)
    warn_of_twins(name, graph)
    return graph, notes


def graph_of(parts: list[Links | Nodes], name: str, layout: Layout) -> tuple[Graph, dict[str, Any]]:
    """The graph that the parts make, and the note of each."""
    graph = assemble(parts, layout)
    if not len(graph.edge_tail) and not any(isinstance(part, Nodes) and part.in_database for part in parts):
        raise WalktalkError(f"{name} holds no facts: each row needs a head, a relation and a tail")
    notes: dict[str, Any] = {}
    for part in parts:
        key = part.origin.name + f", {part.note['read_as']}" * (part.origin.name in notes)
        notes[key] = {"format": part.origin.format, **part.note}
        if renamed := {a: b for a, b in notes[key].pop("relations", {}).items() if a != b}:
            notes[key]["values_under"] = renamed
    return graph, notes


def _parts(source: object, entities: object, layout: Layout) -> tuple[list[Links | Nodes], str]:
    """What each table gives, and what to call the source."""
    grids = grids_of(source, layout, 2 if layout.get("wide") else 3)
    if "sheet" in layout and grids and grids[0].origin.format != "xlsx":
        raise WalktalkError(f"--sheet goes with an xlsx workbook, and {grids[0].origin.name} is none")
    extra = [] if entities is None else grids_of(entities, _without(layout, "sheet", "wide", *ROLES), 2)
    name = source if isinstance(source, Path | Folder) or not grids else grids[0].origin.name
    name = str(name) if isinstance(name, str | Path | Folder) else "the source"
    selection, titles = Selection(layout), [grid.origin.title for grid in grids]
    grids = [replace(grid, among_others=len(grids) > 1, selection=selection) for grid in grids if grid.top]
    grids = [grid for grid in grids if not selection or selection.wants_table(grid.origin.title, _header(grid, layout))]
    own = _without(layout, *FLAGS, "split") if extra and not layout.get("wide") else layout

    parts: list[Links | Nodes] = []
    refused: list[NoTable] = []
    found = [(grid, _as_links(grid, own)) for grid in grids]
    for grid, read in sorted(found, key=lambda item: item[1] is None and entity_header(item[0]) is not None):
        try:
            parts += read or [_as_unnamed(grid, own, any(isinstance(part, Links) for part in parts))]
            parts[-1].note.update(grid.note)
        except NoTable as error:
            refused.append(error)
    if refused and (not parts or layout.get("strict")):
        raise refused[0]
    for problem in refused:
        log.warning("not reading %s", problem)
    for grid in (grid for grid in extra if grid.top):
        grid = replace(grid, among_others=len(extra) > 1, selection=selection.without_include())
        flags = _without(layout, "source_column", *ROLES)
        parts += read_neo4j(grid, flags) or [read_entities(grid, flags)]
        parts[-1].note.update(grid.note)
    selection.check_used(name, titles)
    return with_composite_ids(parts), name


def _header(grid: Grid, layout: Layout) -> list[str]:
    return grid.top[header_row(grid, layout)][1]


def _without(layout: Layout, *keys: str) -> Layout:
    return cast(Layout, {key: value for key, value in layout.items() if key not in keys})


def _as_links(grid: Grid, layout: Layout) -> list[Links | Nodes] | None:
    """What a table gives whose header or flags say that it is Neo4j's, or triples."""
    if "head" not in layout and "tail" not in layout and (parts := read_neo4j(grid, layout)):
        return parts
    flags = [str(layout.get(role)) for role in ROLES if role in layout]
    if grid.among_others and not all(any(grid.has(cells, flag) for _, cells in grid.top) for flag in flags):
        layout = _without(layout, *ROLES)
    if layout.get("wide") or (not flags and not grid.among_others and any(key in layout for key in FLAGS)):
        return None
    columns = named_columns(grid, layout)
    return [read_triples(grid, columns, layout)] if columns else None


def _as_unnamed(grid: Grid, layout: Layout, has_links: bool) -> Links | Nodes:
    """Three columns may be triples. Beside other tables, those that start with an id or a name are entities."""
    if has_links and entity_header(grid):
        return read_entities(grid, layout)
    first = next(filter(None, grid.top[header_row(grid, layout)][1]))
    entities = grid.among_others and (heading(first) in NAME | ID or words(first)[-1:] == ["id"])
    wide = entities or any(key in layout for key in ("wide", "split", *FLAGS))
    if not wide and (columns := plain_columns(grid, layout)):
        return read_triples(grid, columns, layout)
    return read_wide(grid, layout)
