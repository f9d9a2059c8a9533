"""A model folder's graph and settings, read without its encoder and its networks."""

from pathlib import Path

from walktalk.graph import Graph
from walktalk.settings import Settings, checked
from walktalk.store.folder import damaged, read_consistently, read_manifest
from walktalk.store.migration import migrated_graph, migrated_manifest


def load_graph(folder: Path) -> tuple[Graph, Settings]:
    """All that a query needs."""
    return read_consistently(folder, lambda: _load(folder))


def _load(folder: Path) -> tuple[Graph, Settings]:
    manifest = migrated_manifest(read_manifest(folder))
    settings = checked(Settings, manifest.settings, f"the manifest of {folder}")
    try:
        return migrated_graph(folder / manifest.parts / "graph", manifest.format_version), settings
    except (FileNotFoundError, KeyError, TypeError, ValueError) as error:
        raise damaged(folder, f"its graph cannot be read ({str(error).splitlines()[0]})") from error
