"""Nodes and edges with properties, whatever format they came from, as the two tables of Neo4j's CSV."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from walktalk.graph.values import looks_like_value
from walktalk.read.formats.cells import SEVERAL, cell
from walktalk.read.formats.exporters import unquoted, without_bookkeeping
from walktalk.read.formats.grid import Grid, Origin
from walktalk.read.formats.headings import RELATED
from walktalk.read.formats.records import JsonNumber, Record, records_grid
from walktalk.read.layout import Layout

ID, LABEL, START, END, TYPE = ":ID", ":LABEL", ":START_ID", ":END_ID", ":TYPE"
RELATION_KEYS = ("relation", "relationship", "predicate", "rel", "interaction", "type", "label", "name", "kind")
TYPE_KEYS = ("type", "class", "kind", "category", "entity_type", "node_type")
_VALUE = "\0value"  # stands for the type of a node that is only a number or a date


@dataclass
class Node:
    line: int
    id: Any
    properties: dict[Any, Any]
    labels: Any = None


@dataclass
class Edge:
    line: int
    head: Any
    tail: Any
    properties: dict[Any, Any]
    relation: Any = None  # None leaves it to the properties
    directed: bool = True


@dataclass
class PropertyGraph:
    origin: Origin
    nodes: list[Node]
    edges: list[Edge]
    node_kinds: dict[str, str] = field(default_factory=dict)  # what the source declares, by property
    edge_kinds: dict[str, str] = field(default_factory=dict)

    def grids(self, layout: Layout) -> list[Grid]:
        for node in self.nodes:
            node.properties = without_bookkeeping(node.properties, is_node=True)
            if "entity_type" in node.properties and isinstance(node.id, str) and unquoted(node.id) != node.id:
                node.properties.setdefault("name", unquoted(node.id))
        for edge in self.edges:
            edge.properties = without_bookkeeping(edge.properties, is_node=False)
            _name(edge, layout)
        edges = _directed(self.nodes, self.edges, layout)
        nodes = self._grid("nodes", [node.line for node in self.nodes], [*map(_node_row, self.nodes)], self.node_kinds)
        return nodes + self._grid("edges", [edge.line for edge in edges], [*map(_edge_row, edges)], self.edge_kinds)

    def _grid(self, part: str, lines: list[int], rows: list[Record], kinds: dict[str, str]) -> list[Grid]:
        origin = replace(self.origin, name=f"{self.origin.name}, {part}", title="")
        return [records_grid(origin, rows, lines, kinds)] if rows else []


def _node_row(node: Node) -> Record:
    return {ID: node.id, **({} if node.labels is None else {LABEL: node.labels}), **node.properties}


def _edge_row(edge: Edge) -> Record:
    return {START: edge.head, END: edge.tail, TYPE: edge.relation, **edge.properties}


def _name(edge: Edge, layout: Layout) -> None:
    """Gives an edge with no relation the first property that names one. A multigraph's key is no property."""
    found = edge.properties
    if edge.relation is not None and not (edge.relation == "DIRECTED" and found.keys() >= {"keywords", "relation"}):
        return  # LightRAG calls every relationship DIRECTED in Neo4j
    edge.relation = RELATED
    if "relation" not in layout:
        keys = {key.lower(): key for key, text in found.items() if isinstance(key, str) and _is_name(text)}
        if key := next((keys[name] for name in (*RELATION_KEYS, "key", "title") if name in keys), None):
            edge.relation = found.pop(key)
    if layout.get("relation") != "key":
        found.pop("key", None)


def _is_name(text: object) -> bool:
    return isinstance(text, str) and not isinstance(text, JsonNumber) and bool(text.strip()) and not text.isdecimal()


def _directed(nodes: list[Node], edges: list[Edge], layout: Layout) -> list[Edge]:
    """An undirected edge holds both ways, since the order of its ends is an accident of how it was stored.

    But a named relation that always joins the same two types, as actors and films, is not symmetric. All its edges
    then run as the first does, or towards a value.
    """
    if all(edge.directed for edge in edges):
        return edges
    types = {cell(node.id): _type(node) for node in nodes}

    def joined(edge: Edge) -> tuple[str, str]:
        return types.get(cell(edge.head), ""), types.get(cell(edge.tail), "")

    def relation(edge: Edge) -> str:
        return cell(edge.properties.get(layout.get("relation"), edge.relation))

    pairs: dict[str, dict[frozenset[str], tuple[str, str]]] = defaultdict(dict)
    for edge in edges:
        if not edge.directed:
            pairs[relation(edge)].setdefault(frozenset(ends := joined(edge)), ends)
    head_types = {
        name: second if first == _VALUE else first
        for name, found in pairs.items()
        for first, second in found.values()
        if len(found) == 1 and first != second and name != RELATED
    }
    result, reverses = [], []
    for edge in edges:
        head_type = None if edge.directed else head_types.get(relation(edge))
        reverse = edge if edge.directed else replace(edge, head=edge.tail, tail=edge.head)
        result.append(edge if head_type in (None, joined(edge)[0]) else reverse)
        if not edge.directed and head_type is None and len({cell(edge.head), cell(edge.tail)} - {""}) == 2:
            reverses.append(reverse)
    return result + reverses


def _type(node: Node) -> str:
    given = cell(node.labels) or next((text for key in TYPE_KEYS if (text := cell(node.properties.get(key)))), "")
    is_value = not given and not node.properties.keys() - {"name"}
    if is_value and looks_like_value(cell(node.properties.get("name", node.id))):
        return _VALUE
    return SEVERAL.join(sorted(given.split(SEVERAL)))
