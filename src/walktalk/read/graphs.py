"""A graph from a file, a folder or a Python object."""

import gzip
import io
import os
import zlib
from pathlib import Path
from typing import Any, cast

from walktalk.errors import WalktalkError
from walktalk.graph.graph import Graph
from walktalk.graph.memory import budgeted
from walktalk.graph.spill import spilling
from walktalk.read.files import GZIP
from walktalk.read.layout import CHOICES, Layout
from walktalk.read.urls import database_url, source_name

_TABLES = (".csv", ".tsv", ".parquet")
_SQLITE = b"SQLite format 3\0"


def holds_graph_files(folder: Path) -> bool:
    """Whether a folder is an export of a graph, such as Neo4j's CSVs, and not a model."""
    return folder.is_dir() and not (folder / "manifest.json").exists() and bool(graph_files(folder))


def graph_files(folder: Path) -> list[Path]:
    """The files that are read from an export: its tables, or else its GraphML, as in LightRAG's folder."""
    shown = sorted(path for path in folder.glob("*") if not path.name.startswith((".", "~$")) and path.is_file())
    names = {path: path.name.lower().removesuffix(".gz") for path in shown}
    tables = [path for path in shown if names[path].endswith(_TABLES)]
    return tables or [path for path in shown if names[path].endswith(".graphml")]


def holds_sqlite(path: Path) -> bool:
    """Whether a file is a SQLite database, gzipped or not. A pipe is none, and is not read to find out."""
    try:
        with path.open("rb") if path.is_file() else io.BytesIO() as file:
            zipped = file.read(2) == GZIP
            file.seek(0)
            return (gzip.GzipFile(fileobj=file) if zipped else file).read(len(_SQLITE)) == _SQLITE
    except (OSError, EOFError, zlib.error):  # whoever reads the file says what is wrong with it
        return False


def read_graph(source: object, entities: object = None, layout: Layout | None = None) -> Graph:
    """`source` is a file, a folder, a database's URL, triples, records, a data frame or a NetworkX graph.

    `entities` is a table of ids, names and types.
    """
    return read_described(source, entities, layout)[0]


def read_described(source: object, entities: object, layout: Layout | None) -> tuple[Graph, dict[str, Any]]:
    """The graph, and how each table of its source was read."""
    is_named = isinstance(source, str | os.PathLike) or database_url(source)
    with spilling(), budgeted(source_name(source) if is_named else "the source"):
        return _read(source, entities, layout)


def _read(source: object, entities: object, layout: Layout | None) -> tuple[Graph, dict[str, Any]]:
    from walktalk.read.formats import read_tables
    from walktalk.read.rdf import holds_rdf, read_rdf

    layout = _checked(layout or {})
    if database_url(entities):
        raise WalktalkError("the entities table is a file, and not a database")
    entities = None if isinstance(entities, str) and not entities else _opened(entities)
    source = (url := database_url(source)) or _opened(source)
    if url or (isinstance(source, Path) and holds_sqlite(source)):
        from walktalk.read.databases import read_database

        if entities is not None:
            raise WalktalkError(f"{source_name(source)} has its own names and types: leave out the entities table")
        return read_database(url or cast(Path, source), layout)
    if isinstance(source, Path) and holds_rdf(source):
        if entities is not None:
            raise WalktalkError(f"{source} is RDF, which has its own names and types: leave out the entities table")
        if layout.keys() & {"include", "exclude"}:
            raise WalktalkError(f"{source} is RDF, and --include and --exclude choose among tables and columns")
        return read_rdf(source, layout), {str(source): {"format": "RDF"}}
    return read_tables(source, entities, layout)


def _opened(source: object) -> object:
    """A `Path` for a file and a `Folder` for a folder."""
    if not isinstance(source, str | os.PathLike):
        return source
    if not (path := Path(source)).is_dir():
        return path
    if not holds_graph_files(path):
        raise WalktalkError(f"{path} is not a graph: a folder must hold CSV, TSV or Parquet files, and no model")
    from walktalk.read.formats.folder import Folder

    return Folder(path, graph_files(path))


def _checked(layout: Layout) -> Layout:
    """Without the keys that are unset, and with columns' numbers as text."""
    if unknown := sorted(layout.keys() - Layout.__annotations__.keys()):
        raise WalktalkError(f"unknown layout option {unknown[0]!r}: expected {', '.join(Layout.__annotations__)}")
    given = {key: value for key, value in layout.items() if value is not None and value is not False and value != ""}
    if given.get("wide") and given.keys() & {"head", "relation", "tail"}:
        raise WalktalkError("--wide reads one entity to a row, so it does not go with --head, --relation or --tail")
    for key, choices in CHOICES.items():
        if key in given and given[key] not in choices:
            raise WalktalkError(f"--{key} is {' or '.join(choices)}, and not {given[key]!r}")
    checked = {key: _as_declared(key, value) for key, value in given.items()}
    return cast(Layout, {key: value for key, value in checked.items() if value})


def _as_declared(key: str, value: Any) -> object:
    """An option's value in the type that `Layout` declares. One name may stand for a list of one."""
    if key in ("include", "exclude"):
        return (value,) if isinstance(value, str) else tuple(map(str, value))
    return bool(value) if key in ("wide", "strict") else str(value)
