"""RDF files as graphs."""

from pathlib import Path

from walktalk.files import read_text
from walktalk.graph.build import build_graph
from walktalk.graph.graph import Graph
from walktalk.graph.layout import Layout


def holds_rdf(path: Path) -> bool:
    return path.suffix.lower() in (".ttl", ".trig", ".nt", ".nq", ".rdf", ".jsonld")


def read_rdf(path: Path, layout: Layout) -> Graph:
    import pyoxigraph as ox

    quads = ox.parse(read_text(path), ox.RdfFormat.from_extension(path.suffix[1:]))
    return build_graph((str(quad.subject), str(quad.predicate), str(quad.object)) for quad in quads)
