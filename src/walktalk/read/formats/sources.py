"""Which format a source has. A file is told by its content."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import AnyStr

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.graph.memory import reserve
from walktalk.read.files import check_size, decode_blocks, read_blocks, read_bytes
from walktalk.read.formats.delimited import read_delimited
from walktalk.read.formats.documents import from_value, holds_json, read_json
from walktalk.read.formats.folder import Folder, title_of
from walktalk.read.formats.frames import from_pandas, from_polars, read_parquet
from walktalk.read.formats.graphml import holds_graphml, read_graphml
from walktalk.read.formats.graphrag import from_graphrag, graphrag_files, read_graphrag
from walktalk.read.formats.grid import Grid, Origin
from walktalk.read.formats.networks import from_networkx
from walktalk.read.formats.workbook import read_workbook
from walktalk.read.layout import Layout

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_START = 10_000  # bytes or characters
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
    """CSV, TSV and Parquet are read a part at a time, and the other formats whole."""
    with closing(read_blocks(path)) as stream:
        start, blocks = _peeked(stream, b"")
        if start.startswith(b"PK\x03\x04"):
            return read_workbook(path, read_bytes(path, blocks), layout)
        if start.startswith(b"PAR1") and (start.endswith(b"PAR1") or b"\0" in start):
            return from_graphrag(read_parquet(path, title, blocks), layout)
        if start.startswith(_OLD_OFFICE):
            raise WalktalkError(f"{path} is an old or password-protected Office file: save it as xlsx or CSV")
        note: dict[str, str] = {}
        grids = _from_text(
            path, decode_blocks(path, blocks, layout.get("encoding"), note), title, header, layout, width
        )
    return [replace(grid, note={**grid.note, **note}) for grid in grids]


def _from_text(path: Path, text: Iterator[str], title: str, header: str, layout: Layout, width: int) -> list[Grid]:
    start, text = _peeked(text, "")
    if holds_graphml(start):
        return read_graphml(path, _whole(path, text, "<", "XML tags"), layout)
    if _MARKUP.match(start):
        raise WalktalkError(f"{path} is XML or HTML, but neither RDF nor GraphML")
    if holds_json(path, start):
        return read_json(path, _whole(path, text, ",[{", "JSON values"), layout, title)
    return [read_delimited(path, text, width, title, header)]


def _peeked(blocks: Iterator[AnyStr], start: AnyStr) -> tuple[AnyStr, Iterator[AnyStr]]:
    """Enough of the start to tell a format by, and all of the blocks."""
    while len(start) < _START and (block := next(blocks, None)) is not None:
        start += block
    return start, chain([start] if start else [], blocks)


def _whole(path: Path, text: Iterable[str], marks: str, what: str) -> str:
    """All of the text, if there is the memory to parse it. Each of the `marks` in it counts as one of `what`."""
    check_size(path, path.stat().st_size)
    found, size = [], 0
    for block in text:
        check_size(path, size := size + len(block))
        reserve(len(block), "bytes to parse at once")
        reserve(sum(map(block.count, marks)), what)
        found.append(block)
    return "".join(found)
