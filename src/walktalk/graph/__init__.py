"""Entities, facts and the files that hold them."""

from walktalk.graph.build import Entity, Statement, build_graph
from walktalk.graph.graph import Fact, Graph, Route, Triple
from walktalk.graph.read import read_graph

__all__ = ["Entity", "Fact", "Graph", "Route", "Statement", "Triple", "build_graph", "read_graph"]
