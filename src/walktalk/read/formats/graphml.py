"""GraphML, as NetworkX, Gephi, yEd, Cytoscape, TinkerPop, APOC and LightRAG write it."""

import json
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from walktalk.errors import WalktalkError
from walktalk.read.files import check_size
from walktalk.read.formats.grid import Grid, NoTable, Origin
from walktalk.read.formats.property_graph import Edge, Node, PropertyGraph
from walktalk.read.formats.records import JsonNumber
from walktalk.read.layout import Layout

log = logging.getLogger(__name__)

_ROOT = re.compile(r"<(?:\w+:)?graphml[\s>/]|<!DOCTYPE\s+graphml\b")
_LATE_DECLARATION = re.compile(r"\A(\s+)(<\?xml[^>]*>)")  # XML allows no space before it
_KINDS = {"boolean": "truth", "int": "number", "long": "number", "float": "number", "double": "number"}
_LINE = " line"  # the attribute that holds an element's line; no XML name has a space


class Key(NamedTuple):
    """The declaration of a property."""

    name: str
    owner: str  # "node", "edge", "all", ...
    kind: str | None
    default: str | None
    is_list: bool
    is_drawing: bool  # yEd's shapes, which hold the labels


def holds_graphml(text: str) -> bool:
    start = text[:10_000]
    return start.lstrip().startswith("<") and bool(_ROOT.search(start))


def read_graphml(path: Path, text: str, layout: Layout) -> list[Grid]:
    """Nested graphs, and several in one file, are read as one."""
    origin = Origin(str(path), "GraphML")
    root = _parse(origin, text)
    keys = {element.get("id", ""): _key(element) for element in root.findall("key")}
    items = list(_nodes_and_edges(root))
    origin.check_size(len(items), len(keys))
    check_size(path, len(items) * sum(len(key.default or "") for key in keys.values()))
    graph = PropertyGraph(origin, [], [], _kinds(keys, "node"), _kinds(keys, "edge"))
    defaults = {
        tag: {key.name: _value(key, key.default) for key in keys.values() if key.default and key.owner in (tag, "all")}
        for tag in ("node", "edge")
    }
    for element, directed in items:
        properties = defaults[element.tag] | _properties(element, keys)
        if element.tag == "node":
            graph.nodes.append(_node(element, properties))
        else:
            graph.edges.append(_edge(element, properties, directed))
    if hyperedges := sum(1 for _ in root.iter("hyperedge")):
        log.warning("%s: not reading hyperedges (%d)", path, hyperedges)
    if not items:
        raise NoTable(f"{path} holds no facts: it is GraphML with no nodes or edges")
    del root, items
    return graph.grids(layout)


def _parse(origin: Origin, text: str) -> Element:
    """The document without its namespaces. Entities are refused, and nothing outside the file is ever opened."""
    builder, parser = TreeBuilder(), expat.ParserCreate(namespace_separator=" ")
    text = _LATE_DECLARATION.sub(r"\2\1", text, count=1)

    def start(tag: str, attributes: dict[str, str]) -> None:
        builder.start(tag.rpartition(" ")[2], attributes | {_LINE: str(parser.CurrentLineNumber)})

    def refuse_entity(name: str, *_: object) -> None:
        raise WalktalkError(f"{origin.at(parser.CurrentLineNumber)}: XML entities such as {name!r} are not read")

    parser.buffer_text = parser.specified_attributes = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda tag: builder.end(tag.rpartition(" ")[2])
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise WalktalkError(f"{origin.at(error.lineno)}: not valid XML: {expat.ErrorString(error.code)}") from error
    return builder.close()


def _key(element: Element) -> Key:
    return Key(
        name=element.get("attr.name") or element.get("id", ""),
        owner=element.get("for", "all"),
        kind=_KINDS.get(element.get("attr.list") or element.get("attr.type", "")),
        default=(element.findtext("default") or "").strip() or None,
        is_list="attr.list" in element.attrib,
        is_drawing="yfiles.type" in element.attrib,
    )


def _kinds(keys: dict[str, Key], owner: str) -> dict[str, str]:
    """NetworkX declares a name once for each type of its values; then the cells decide."""
    own = [key for key in keys.values() if key.owner in (owner, "all")]
    kinds = {key.name: key.kind for key in own}
    mixed = {key.name for key in own if kinds[key.name] != key.kind}
    return {name: kind for name, kind in kinds.items() if kind and name not in mixed}


def _nodes_and_edges(root: Element) -> Iterator[tuple[Element, bool]]:
    """Each with whether its graph is directed."""
    for graph in root.iter("graph"):
        directed = graph.get("edgedefault") != "undirected"
        yield from ((element, directed) for element in graph if element.tag in ("node", "edge"))


def _properties(element: Element, keys: dict[str, Key]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for data in element.findall("data"):
        name = data.get("key", "")
        key = keys.get(name) or Key(name, "all", None, None, False, False)
        if key.is_drawing or len(data):
            labels = (inner.text or "" for inner in data.iter() if inner.tag in ("NodeLabel", "EdgeLabel"))
            if label := next(filter(str.strip, labels), None):
                found.setdefault("label", " ".join(label.split()))
        elif data.text and data.text.strip():
            found[key.name] = _value(key, data.text.strip())
    return found


def _value(key: Key, text: str) -> Any:
    if key.is_list:  # APOC writes a list as JSON
        with suppress(ValueError, RecursionError):
            return json.loads(text, parse_int=JsonNumber, parse_float=JsonNumber)
    if key.kind == "truth":
        return {"1": "true", "0": "false"}.get(text, text.lower())
    return None if key.kind == "number" and text.lower() == "nan" else text


def _node(element: Element, properties: dict[str, Any]) -> Node:
    labels = properties.pop("labelV", None)  # TinkerPop's
    written = properties.pop("labels", element.get("labels"))  # APOC's: ":Person:Actor"
    if written:
        labels = written.split(":") if isinstance(written, str) and written.startswith(":") else written
    return Node(int(element.attrib[_LINE]), element.get("id"), properties, labels)


def _edge(element: Element, properties: dict[str, Any], directed: bool) -> Edge:
    if "labelE" in properties:  # TinkerPop's
        properties = {"relation": properties.pop("labelE"), **properties}
    elif "label" in element.attrib:  # APOC's, which repeats it as a property
        properties.pop("label", None)
        properties = {"relation": element.get("label"), **properties}
    elif "Edge Label" in properties:  # Gephi's
        properties.setdefault("label", properties.pop("Edge Label"))
    if (own := element.get("directed")) is not None:
        directed = own in ("true", "1")
    return Edge(int(element.attrib[_LINE]), element.get("source"), element.get("target"), properties, None, directed)
