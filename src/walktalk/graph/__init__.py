"""Entities and facts, as arrays."""

from walktalk.graph.build import Entity, Statement, build_graph
from walktalk.graph.graph import Fact, Graph, Route, Triple

__all__ = ["Entity", "Fact", "Graph", "Route", "Statement", "Triple", "build_graph"]
