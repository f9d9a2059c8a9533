"""Nodes and edges with properties, whatever format they came from, as the two tables of Neo4j's CSV."""

import logging
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from walktalk.graph.nouns import is_symmetric
from walktalk.graph.values import looks_like_value
from walktalk.read.formats.cells import SEVERAL, cell
from walktalk.read.formats.exporters import unquoted, without_bookkeeping
from walktalk.read.formats.grid import Grid, Origin
from walktalk.read.formats.headings import RELATED
from walktalk.read.formats.records import JsonNumber, Record, records_grid
from walktalk.read.layout import Layout

log = logging.getLogger(__name__)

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
        edges = _directed(self, layout)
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


def _directed(graph: PropertyGraph, layout: Layout) -> list[Edge]:
    """Give undirected edges a direction, a relation at a time. Only a symmetric relation holds both ways.

    The order of an edge's ends may be an accident: NetworkX lists the older node first. So a relation that always
    joins the same two types runs as its first edge does, or towards a value. Any other runs as it is written, unless
    that order is NetworkX's and contradicts itself. Then all that is known is that the ends are related.
    """
    if all(edge.directed for edge in graph.edges):
        return graph.edges
    types = {cell(node.id): _type(node) for node in graph.nodes}
    places = {node: at for at, node in enumerate(types)}
    flag = layout.get("relation")
    by_relation: dict[str, list[Edge]] = defaultdict(list)
    for edge in graph.edges:
        if not edge.directed:
            by_relation[cell(edge.properties.get(flag, edge.relation))].append(edge)
    all_ends = (_ends(edge) for edges in by_relation.values() for edge in edges)
    older_first = bool(places) and all(places.get(head, 0) <= places.get(tail, 0) for head, tail in all_ends)

    reverses, guessed, unknown = [], [], []
    for name, edges in by_relation.items():
        ends = [*map(_ends, edges)]
        kinds = [(types.get(head, ""), types.get(tail, "")) for head, tail in ends]
        (first, second), example = kinds[0], f", {name}, ".join(ends[0])
        if name != RELATED and first != second and {*kinds} <= {(first, second), (second, first)}:
            for edge, (kind, _) in zip(edges, kinds, strict=True):
                if kind != (second if first == _VALUE else first):
                    edge.head, edge.tail = edge.tail, edge.head
            guessed += [example] * (_VALUE not in (first, second))
            continue
        if not is_symmetric(name):
            if not older_first or {head for head, _ in ends}.isdisjoint(tail for _, tail in ends):
                guessed.append(example)
                continue
            unknown.append(name)
            for edge in edges:
                edge.relation = RELATED
                edge.properties |= {"undirected relation": name} | ({flag: RELATED} if flag in edge.properties else {})
        both = (edge for edge in edges if len({*_ends(edge)} - {""}) == 2)
        reverses += [replace(edge, head=edge.tail, tail=edge.head) for edge in both]
    _warn(graph, guessed, unknown)
    return graph.edges + reverses


def _ends(edge: Edge) -> tuple[str, str]:
    return cell(edge.head), cell(edge.tail)


def _warn(graph: PropertyGraph, guessed: list[str], unknown: list[str]) -> None:
    for found, problem in (
        (guessed, "these relations' directions are guesses"),
        (unknown, f"these relations have no one direction, and are read as `{RELATED}`"),
    ):
        if found:
            shown = "; ".join(found[:5]) + "; ..." * (len(found) > 5)
            log.warning("%s is undirected, so %s: %s. A directed graph settles it.", graph.origin.name, problem, shown)


def _type(node: Node) -> str:
    given = cell(node.labels) or next((text for key in TYPE_KEYS if (text := cell(node.properties.get(key)))), "")
    is_value = not given and not node.properties.keys() - {"name"}
    if is_value and looks_like_value(cell(node.properties.get("name", node.id))):
        return _VALUE
    return SEVERAL.join(sorted(given.split(SEVERAL)))
