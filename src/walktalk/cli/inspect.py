"""What walktalk reads from a graph, a dialogues file or a model folder."""

from pathlib import Path
from typing import Any

import numpy as np

from walktalk.cli.schema import schema_in_words
from walktalk.graph import Graph
from walktalk.graph.relations import is_forwards, undirected
from walktalk.read import Layout, holds_graph_files, read_graph
from walktalk.read.dialogue import cut_turns, holds_dialogues, read_dialogues
from walktalk.read.graphs import holds_sqlite, read_described

SHOWN = 10


def describe(
    path: Path, entities: Path | None, graph: Path | None, layout: Layout | None = None, as_json: bool = False
) -> dict[str, Any]:
    """Nested values to print. A graph's schema is in words, or if `as_json` as `Bot.schema` gives it."""
    found = _described(path, entities, graph, layout)
    if as_json or "schema" not in found:
        return found
    schema = found["schema"]
    return found | {"schema": schema_in_words(schema), "notes": schema["notes"]}


def _described(path: Path, entities: Path | None, graph: Path | None, layout: Layout | None) -> dict[str, Any]:
    is_database = not isinstance(path, Path) or holds_sqlite(path)  # a URL is no `Path`
    if not is_database and path.is_dir() and not holds_graph_files(path):
        return _model(path)
    if is_database or path.is_dir() or (not graph and _describes_graph(layout)) or not holds_dialogues(path):
        read, tables = read_described(path, entities, layout)
        return {"kind": "graph", **_graph(read), "read": tables}
    dialogues = read_dialogues(path)
    messages = [message for dialogue in dialogues for message in dialogue.messages]
    found: dict[str, Any] = {
        "kind": "dialogues",
        "dialogues": len(dialogues),
        "messages": len(messages),
        "paths": sum(len(message.paths or ()) for message in messages) + sum(len(d.unspoken) for d in dialogues),
        "targets": sum(len(message.targets or ()) for message in messages),
    }
    return found | ({"labels": cut_turns(dialogues, read_graph(graph, entities, layout))[1].as_json()} if graph else {})


def _describes_graph(layout: Layout | None) -> bool:
    return any(value for key, value in (layout or {}).items() if key != "strict")


def _graph(graph: Graph) -> dict[str, Any]:
    forward = np.flatnonzero(is_forwards(graph.edge_relation))
    values = np.unique(graph.edge_tail[forward[graph.edge_value[forward]]])
    sourced = forward[graph.edge_source[forward] > 0]
    return {
        **graph.summary(),
        "values": len(values),
        "aliases": len(graph.aliases),
        "facts_with_source": len(sourced),
        "top_relations": _commonest(graph.relations, undirected(graph.edge_relation[forward])),
        "types": _commonest(graph.types, graph.type_of[graph.type_of >= 0]),
        "examples": [list(graph.triple(int(edge))) for edge in _spread(forward)],
        "example_values": [graph.names[int(entity)] for entity in _spread(values)],
        "example_sources": list(dict.fromkeys(graph.sources_of(int(edge))[0] for edge in _spread(sourced))),
        "schema": graph.schema.as_json(),
    }


def _spread(items: np.ndarray) -> np.ndarray:
    """Up to five items, evenly spaced."""
    return items[:: max(1, -(-len(items) // 5))]


def _commonest(names: tuple[str, ...], numbers: np.ndarray) -> dict[str, int]:
    counts = zip(names, np.bincount(numbers, minlength=len(names)).tolist(), strict=True)
    return dict(sorted(counts, key=lambda item: (-item[1], item[0]))[:SHOWN])


def _model(folder: Path) -> dict[str, Any]:
    from walktalk.store.folder import read_manifest
    from walktalk.store.model import load_model

    model = load_model(folder)
    manifest = read_manifest(folder).model_dump(include={"format_version", "encoder", "settings", "metrics"})
    return {"kind": "model", **_graph(model.graph), **model.talker.describe(), **manifest}
