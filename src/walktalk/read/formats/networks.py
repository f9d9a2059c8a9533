"""Nodes and edges with properties: APOC's JSON, node-link JSON and NetworkX, as the two tables of Neo4j's CSV."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from walktalk.errors import WalktalkError
from walktalk.read.formats.cells import SEVERAL, cell
from walktalk.read.formats.grid import Grid, Origin
from walktalk.read.formats.headings import RELATED
from walktalk.read.layout import Layout

Record = Mapping[Any, Any]

_EDGES = ("links", "edges", "rels", "relationships")
_ENDS = (("source", "target"), ("from", "to"), ("start", "end"), ("startNode", "endNode"), ("head", "tail"))
_RELATION = ("relation", "relationship", "predicate", "rel", "type", "label", "name", "kind", "key", "title")
_DRAWING = {"x", "y", "vx", "vy", "fx", "fy", "pos", "position", "index", "viz"}


def holds_apoc(items: Sequence[Record]) -> bool:
    first = items[0]
    kind = first.get("type")
    labelled = isinstance(first.get("labels"), list) or isinstance(first.get("properties"), Mapping)
    return isinstance(kind, str) and (
        (kind == "node" and "id" in first and (labelled or len(first) == 2))
        or (kind == "relationship" and isinstance(first.get("start"), Mapping))
    )


def holds_node_link(value: object) -> bool:
    return isinstance(value, Mapping) and "nodes" in value and any(key in value for key in _EDGES)


def from_apoc(origin: Origin, items: Sequence[Record], lines: Sequence[int]) -> list[Grid]:
    nodes = [(line, item) for line, item in zip(lines, items, strict=True) if item.get("type") == "node"]
    edges = [(line, item) for line, item in zip(lines, items, strict=True) if item.get("type") != "node"]
    return _grids(replace(origin, format="APOC's JSON"), nodes, edges, {})


def from_node_link(origin: Origin, value: Any, layout: Layout) -> list[Grid]:
    parts = []
    for key in ("nodes", next(key for key in _EDGES if key in value)):
        items = value[key]
        if isinstance(items, Mapping):
            items = [{"id": id_, **item} if isinstance(item, Mapping) else item for id_, item in items.items()]
        if key == "nodes" and isinstance(items, list):
            items = [{"id": item} if isinstance(item, str | int) else item for item in items]
        if not isinstance(items, list) or not all(isinstance(item, Mapping) for item in items):
            raise WalktalkError(f"{origin.name}: {key!r} must be a list of objects")
        parts.append([item["data"] if isinstance(item.get("data"), Mapping) else item for item in items])  # Cytoscape
    nodes, edges = parts
    if not any("id" in node for node in nodes):  # then links give a node's name, or its place
        names = [cell(node.get("key", node.get("name"))) for node in nodes]
        by_name = any(cell(_ends(edge)[0]) in known for known in [set(names)] for edge in edges)
        nodes = [{"id": names[at] if by_name else at, **node} for at, node in enumerate(nodes)]
    return _grids(replace(origin, format="node-link JSON"), [*enumerate(nodes, 1)], [*enumerate(edges, 1)], layout)


def from_networkx(graph: Any, layout: Layout) -> list[Grid]:
    def name(node: object) -> str:
        return cell(node).replace(SEVERAL, ", ")

    nodes = [{"id": name(node), "properties": data} for node, data in graph.nodes(data=True)]
    found = graph.edges(data=True, keys=True) if graph.is_multigraph() else graph.edges(data=True)
    edges = [
        {"start": name(head), "end": name(tail), "properties": {"key": key[0] if key else None} | data}
        for head, tail, *key, data in found
    ]
    return _grids(
        Origin("the NetworkX graph", "NetworkX", "item"), [*enumerate(nodes, 1)], [*enumerate(edges, 1)], layout
    )


def _grids(
    origin: Origin, nodes: list[tuple[int, Record]], edges: list[tuple[int, Record]], layout: Layout
) -> list[Grid]:
    known = {cell(node.get("id")) for _, node in nodes}
    for line, edge in edges:  # an export of relationships alone describes their ends in place
        for end in _ends(edge)[:2]:
            if isinstance(end, Mapping) and cell(end.get("id")) not in known:
                known.add(cell(end.get("id")))
                nodes.append((line, end))
    tables = {"nodes": [(n, _node(node)) for n, node in nodes], "edges": [(n, _edge(e, layout)) for n, e in edges]}
    return [
        Grid.of_records(replace(origin, name=f"{origin.name}, {part}"), [row for _, row in rows], [n for n, _ in rows])
        for part, rows in tables.items()
        if rows
    ]


def _properties(item: Record, *taken: object) -> dict[Any, Any]:
    """Those beside an item's own keys, and those in an object of their own."""
    inner = next((key for key in ("properties", "attributes") if isinstance(item.get(key), Mapping)), None)
    return {key: value for key, value in item.items() if key not in (inner, *taken)} | dict(
        item[inner] if inner else {}
    )


def _node(node: Record) -> Record:
    properties = _properties(node, "id", *["type"] * (node.get("type") == "node"))
    if properties.get("value") is not None and cell(properties["value"]) == cell(node.get("id")):
        del properties["value"]  # NetworkX's Cytoscape export repeats the id
    labels = {":LABEL": properties.pop("labels")} if "labels" in properties else {}
    return {":ID": node.get("id"), **labels, **{key: value for key, value in properties.items() if key not in _DRAWING}}


def _ends(edge: Record) -> tuple[Any, Any, tuple[str, str]]:
    keys = next((pair for pair in _ENDS if pair[0] in edge or pair[1] in edge), _ENDS[0])
    return edge.get(keys[0]), edge.get(keys[1]), keys


def _edge(edge: Record, layout: Layout) -> Record:
    *ends, keys = _ends(edge)
    head, tail = (end.get("id") if isinstance(end, Mapping) else end for end in ends)
    if edge.get("type") == "relationship" and "label" in edge:
        relation, rest = edge["label"], _properties(edge, "id", "type", "label", *keys)
    else:
        rest = _properties(edge, "id", *keys)
        named = (key for place in (edge, rest) for key in _RELATION if key in place)
        key = next((key for key in named if isinstance(rest.get(key), str) and not rest[key].isdecimal()), None)
        relation = rest.pop(key) if key and "relation" not in layout else RELATED
        rest.pop("key", None)
    return {":START_ID": head, ":END_ID": tail, ":TYPE": relation, **rest}
