"""Files, databases and Python objects to a graph; and dialogues."""

from walktalk.read.files import File
from walktalk.read.graphs import holds_graph_files, read_graph
from walktalk.read.layout import Layout
from walktalk.read.urls import source_name

__all__ = ["File", "Layout", "holds_graph_files", "read_graph", "source_name"]
