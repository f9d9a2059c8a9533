"""RDF as a graph of named entities: Turtle, TriG, N-Triples, N-Quads, RDF/XML and JSON-LD."""

from walktalk.read.rdf.parse import holds_rdf
from walktalk.read.rdf.read import read_rdf

__all__ = ["holds_rdf", "read_rdf"]
