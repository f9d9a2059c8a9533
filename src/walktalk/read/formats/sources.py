"""Which format a source has. A file is told by its content."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.read.files import decode_noted, read_bytes
from walktalk.read.formats.delimited import read_delimited
from walktalk.read.formats.documents import from_value, holds_json, read_json
from walktalk.read.formats.folder import Folder, title_of
from walktalk.read.formats.frames import from_pandas, from_polars, read_parquet
from walktalk.read.formats.graphml import holds_graphml, read_graphml
from walktalk.read.formats.graphrag import from_graphrag, graphrag_files, read_graphrag
from walktalk.read.formats.grid import Grid, Origin
from walktalk.read.formats.networks import from_networkx
from walktalk.read.formats.records import without_spelled_vectors
from walktalk.read.formats.workbook import read_workbook
from walktalk.read.layout import Layout

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_LIST_OF_NUMBERS = re.compile(r"[\[(]\s*[-+.\d][-+.\deE,\s]{30}")  # how one starts
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html\b|gexf\b)", re.IGNORECASE)


def grids_of(source: object, layout: Layout, width: int) -> list[Grid]:
    """`width` is how many columns a delimited file should have at least."""
    if isinstance(source, Path):
        return _from_file(source, title_of(source), "", layout, width)
    if isinstance(source, Folder):
        return _from_folder(source, layout)
    frame = Origin("the data frame", "data frame", "row")
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return [from_polars(frame, source.lazy().collect())]
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return [from_pandas(frame, source)]
    if all(hasattr(source, name) for name in ("nodes", "edges", "is_multigraph")):
        return from_networkx(source, layout)
    if isinstance(source, Mapping):
        return from_value(Origin("the dict", "Python", "item"), source, layout)
    if isinstance(source, Iterable) and not isinstance(source, bytes) and not hasattr(source, "read"):
        items = sorted(source, key=repr) if isinstance(source, set | frozenset) else list(source)
        return from_value(Origin("the list", "Python", "item"), items, layout)
    raise WalktalkError(
        f"cannot read a graph from {type(source).__name__}: pass a path, triples, a data frame or a NetworkX graph"
    )


def _from_folder(folder: Folder, layout: Layout) -> list[Grid]:
    output = graphrag_files(folder.files)
    others = replace(folder, files=[path for path in folder.files if path not in output])
    grids = read_graphrag(folder.path, output, layout) if output else []
    return grids + [grid for table in others.tables(layout.get("encoding")) for grid in _from_file(*table, layout, 2)]


def _from_file(path: Path, title: str, header: str, layout: Layout, width: int) -> list[Grid]:
    data = read_bytes(path)
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(path, data, layout)
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data):
        return from_graphrag(read_parquet(path, data, title), layout)
    if data.startswith(_OLD_OFFICE):
        raise WalktalkError(f"{path} is an old or password-protected Office file: save it as xlsx or CSV")
    text, note = decode_noted(path, data, layout.get("encoding"))
    del data
    return [replace(grid, note={**grid.note, **note}) for grid in _from_text(path, text, title, header, layout, width)]


def _from_text(path: Path, text: str, title: str, header: str, layout: Layout, width: int) -> list[Grid]:
    if holds_graphml(text):
        return read_graphml(path, text, layout)
    if _MARKUP.match(text):
        raise WalktalkError(f"{path} is XML or HTML, but neither RDF nor GraphML")
    if holds_json(path, text):
        return read_json(path, text, layout, title)
    grid = read_delimited(path, text, width, title, header)
    return [without_spelled_vectors(grid) if _LIST_OF_NUMBERS.search(text) else grid]
