"""Networks in JSON and in Python: APOC's JSON, node-link JSON, Cytoscape's JSON and NetworkX."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from walktalk.errors import WalktalkError
from walktalk.read.formats.cells import SEVERAL, cell
from walktalk.read.formats.grid import Grid, Origin
from walktalk.read.formats.property_graph import RELATION_KEYS, Edge, Node, PropertyGraph
from walktalk.read.formats.records import Record
from walktalk.read.layout import Layout

Numbered = list[tuple[int, Record]]

_EDGES = ("links", "edges", "rels", "relationships")
_ENDS = (("source", "target"), ("from", "to"), ("start", "end"), ("startNode", "endNode"), ("head", "tail"))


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


def holds_elements(value: object) -> bool:
    """Whether this is Cytoscape's one list of nodes and edges together."""
    return (
        isinstance(value, list)
        and all(isinstance(item, Mapping) and isinstance(item.get("data"), Mapping) for item in value)
        and any(map(_is_cytoscape_edge, value))
    )


def _is_cytoscape_edge(element: Record) -> bool:
    return element.get("group") != "nodes" and element["data"].keys() >= {"source", "target"}


def from_apoc(origin: Origin, items: Sequence[Record], lines: Sequence[int]) -> list[Grid]:
    nodes = [(line, item) for line, item in zip(lines, items, strict=True) if item.get("type") == "node"]
    edges = [(line, item) for line, item in zip(lines, items, strict=True) if item.get("type") != "node"]
    return _graph(replace(origin, format="APOC's JSON"), nodes, edges, directed=True).grids({})


def from_elements(origin: Origin, elements: Sequence[Record], layout: Layout) -> list[Grid]:
    edges = [item for item in elements if _is_cytoscape_edge(item)]
    nodes = [item for item in elements if not _is_cytoscape_edge(item)]
    return from_node_link(origin, {"nodes": nodes, "edges": edges}, layout)


def from_node_link(origin: Origin, value: Any, layout: Layout, directed: bool = True) -> list[Grid]:
    nodes, edges = (_items(origin, value, key) for key in ("nodes", next(key for key in _EDGES if key in value)))
    cytoscape = any(isinstance(item.get("data"), Mapping) and item["data"].get("id") is not None for item in nodes)
    nodes, edges = ([_unwrapped(item) for item in items] for items in (nodes, edges))
    if not any("id" in node for node in nodes):  # then links give a node's name, or its place
        names = [cell(node.get("key", node.get("name"))) for node in nodes]
        by_name = any(cell(_ends(edge)[0]) in known for known in [set(names)] for edge in edges)
        nodes = [{"id": names[at] if by_name else at, **node} for at, node in enumerate(nodes)]
    origin = replace(origin, format="Cytoscape's JSON" if cytoscape else "node-link JSON")
    graph = _graph(origin, [*enumerate(nodes, 1)], [*enumerate(edges, 1)], value.get("directed", directed) is not False)
    if cytoscape:  # a compound node's members give its id
        ids = {cell(node.id) for node in graph.nodes} - {""}
        members = [node for node in graph.nodes if cell(node.properties.get("parent")) in ids]
        graph.edges += [Edge(node.line, node.id, node.properties.pop("parent"), {}, "parent") for node in members]
    return graph.grids(layout)


def _items(origin: Origin, value: Record, key: str) -> list[Record]:
    """The nodes or the edges, which may be listed or be keyed by their ids."""
    items = value[key]
    if isinstance(items, Mapping):
        items = [{"id": id_, **item} if isinstance(item, Mapping) else item for id_, item in items.items()]
    if key == "nodes" and isinstance(items, list):
        items = [{"id": item} if isinstance(item, str | int) else item for item in items]
    if not isinstance(items, list) or not all(isinstance(item, Mapping) for item in items):
        raise WalktalkError(f"{origin.name}: {key!r} must be a list of objects")
    return items


def _unwrapped(item: Record) -> Record:
    """Cytoscape keeps all that matters under `data`. Other libraries keep the id and the ends beside it."""
    if not isinstance(data := item.get("data"), Mapping):
        return item
    return {key: item[key] for key in ("id", "source", "target", "label") if key in item} | dict(data)


def from_networkx(graph: Any, layout: Layout) -> list[Grid]:
    def name(node: object) -> str:
        return cell(node).replace(SEVERAL, ", ")

    nodes = [_node(at, {"id": name(id_), "properties": data}) for at, (id_, data) in enumerate(graph.nodes.data(), 1)]
    found = graph.edges(data=True, keys=True) if graph.is_multigraph() else graph.edges(data=True)
    edges = [
        Edge(at, name(head), name(tail), {"key": key[0] if key else None} | data, directed=graph.is_directed())
        for at, (head, tail, *key, data) in enumerate(found, 1)
    ]
    return PropertyGraph(Origin("the NetworkX graph", "NetworkX", "item"), nodes, edges).grids(layout)


def _graph(origin: Origin, nodes: Numbered, edges: Numbered, directed: bool) -> PropertyGraph:
    known = {cell(node.get("id")) for _, node in nodes}
    for line, edge in edges:  # an export of relationships alone describes their ends in place
        for end in _ends(edge)[:2]:
            if isinstance(end, Mapping) and cell(end.get("id")) not in known:
                known.add(cell(end.get("id")))
                nodes.append((line, end))
    return PropertyGraph(origin, [_node(*node) for node in nodes], [_edge(*edge, directed) for edge in edges])


def _properties(item: Record, *taken: object) -> dict[Any, Any]:
    """Those beside an item's own keys, and those in an object of their own."""
    inner = next((key for key in ("properties", "attributes") if isinstance(item.get(key), Mapping)), None)
    beside = {key: value for key, value in item.items() if key not in (inner, *taken)}
    return beside | dict(item[inner] if inner else {})


def _node(line: int, node: Record) -> Node:
    properties = _properties(node, "id", *["type"] * (node.get("type") == "node"))
    if properties.get("value") is not None and cell(properties["value"]) == cell(node.get("id")):
        del properties["value"]  # NetworkX's Cytoscape export repeats the id
    return Node(line, node.get("id"), properties, properties.pop("labels", None))


def _ends(edge: Record) -> tuple[Any, Any, tuple[str, str]]:
    keys = next((pair for pair in _ENDS if pair[0] in edge or pair[1] in edge), _ENDS[0])
    return edge.get(keys[0]), edge.get(keys[1]), keys


def _edge(line: int, edge: Record, directed: bool) -> Edge:
    *ends, keys = _ends(edge)
    head, tail = (end.get("id") if isinstance(end, Mapping) else end for end in ends)
    if edge.get("type") == "relationship" and "label" in edge:
        return Edge(line, head, tail, _properties(edge, "id", "type", "label", *keys), edge["label"] or "")
    directed = edge.get("directed", directed) is not False and edge.get("undirected") is not True
    properties = _properties(edge, "id", "directed", "undirected", *keys)
    if isinstance(edge.get("properties", edge.get("attributes")), Mapping):  # its own name outranks a property
        own = next((key for key in RELATION_KEYS if isinstance(edge.get(key), str) and edge[key]), None)
        if own and not edge[own].isdecimal():
            properties = _properties(edge, "id", "directed", "undirected", own, *keys)
            return Edge(line, head, tail, properties, edge[own], directed)
    return Edge(line, head, tail, properties, directed=directed)
