"""Entities, facts and the files that hold them."""

from walktalk.graph.build import Entity, Statement, build_graph
from walktalk.graph.graph import Fact, Graph, Route, Triple
from walktalk.graph.layout import Layout
from walktalk.graph.read import holds_graph_files, read_graph

__all__ = [
    "Entity",
    "Fact",
    "Graph",
    "Layout",
    "Route",
    "Statement",
    "Triple",
    "build_graph",
    "holds_graph_files",
    "read_graph",
]
