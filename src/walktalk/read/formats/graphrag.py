"""The Parquet files that Microsoft's GraphRAG writes. Only its entities and relationships are the graph."""

import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path

import polars as pl

from walktalk.read.formats.cells import SEVERAL
from walktalk.read.formats.frames import opened_parquet, read_parquet
from walktalk.read.formats.grid import Grid
from walktalk.read.formats.property_graph import Edge, Node, PropertyGraph
from walktalk.read.layout import Layout

log = logging.getLogger(__name__)

Sources = Mapping[str, list[str]]  # the titles of the documents that each text unit is from

_OUTPUT = re.compile(
    r"(?:create_(?:final|base)_)?"
    r"(entities|relationships|text_units|documents|communities|community_reports|covariates|nodes|embeddings\..*)"
    r"\.parquet"
)
_ALWAYS = {"human_readable_id", "description", "text_unit_ids"}


def graphrag_files(files: list[Path]) -> dict[Path, str]:
    """The table that each of GraphRAG's files holds, if a folder is its output."""
    found = {path: match[1] for path in files if (match := _OUTPUT.fullmatch(path.name))}
    ours = (path for path, table in found.items() if table == "relationships")
    return found if any(set(_columns(path)) >= _ALWAYS for path in ours) else {}


def _columns(path: Path) -> list[str]:
    try:
        with opened_parquet(path) as file:
            return list(pl.read_parquet_schema(file))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        return []  # reading it as a table names the damage


def read_graphrag(folder: Path, files: dict[Path, str], layout: Layout) -> list[Grid]:
    """A fact's source is the document that it was found in."""
    paths = {table: path for path, table in files.items()}

    def table(name: str) -> list[Grid]:
        return [read_parquet(paths[name])] if name in paths else []

    sources: dict[str, list[str]] = {}
    for grid in table("documents"):
        for _, row in _rows(grid):
            for unit in row.get("text_unit_ids", "").split(SEVERAL):
                sources.setdefault(unit, []).append(row.get("title", ""))
    read = ("entities", "relationships", "documents")
    if others := [path.name for path, name in files.items() if name not in read]:
        log.warning("%s: reading GraphRAG's entities and relationships, and not %s", folder, ", ".join(others))
    tables = (*table("entities"), *table("relationships"))
    return [part for grid in tables for part in from_graphrag(grid, layout, sources)]


def from_graphrag(grid: Grid, layout: Layout, sources: Sources | None = None) -> list[Grid]:
    """GraphRAG's entities or relationships as nodes or edges. Any other table is returned as it is."""
    header = set(grid.top[0][1]) if grid.top else set()
    if not header >= _ALWAYS or not (header >= {"source", "target"} or header & {"title", "name"}):
        return [grid]

    def about(row: dict[str, str]) -> dict[str, object]:
        units = filter(None, row["text_unit_ids"].split(SEVERAL))
        titles = dict.fromkeys(title for unit in units for title in (sources or {}).get(unit, ()))
        return {"description": row["description"], "source": list(titles)}

    graph = PropertyGraph(replace(grid.origin, format="GraphRAG's Parquet"), [], [], edge_kinds={"weight": "number"})
    if "target" in header:
        graph.edges = [
            Edge(line, row["source"], row["target"], about(row) | {"weight": row.get("weight")}, directed=False)
            for line, row in _rows(grid)
        ]
    else:  # relationships give their ends by title, and one title may be listed once for each of its types
        rows = [(line, row.get("title", row.get("name", "")), row) for line, row in _rows(grid)]
        types: dict[str, list[str]] = {}
        for _, title, row in rows:
            types.setdefault(title, []).append(row.get("type", ""))
        graph.nodes = [Node(line, title, {"name": title} | about(row), types[title]) for line, title, row in rows]
    return [replace(part, note={**grid.note, **part.note}) for part in graph.grids(layout)]


def _rows(grid: Grid) -> Iterator[tuple[int, dict[str, str]]]:
    header = grid.top[0][1]
    for line, cells in islice(grid.numbered(), 1, None):
        yield line, dict(zip(header, cells, strict=True))
