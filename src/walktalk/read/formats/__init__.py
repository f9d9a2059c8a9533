"""Every format but RDF. Each becomes grids of text; a grid gives links or nodes; together those make the graph.

Importing this imports Polars.
"""

from walktalk.read.formats.tables import read_tables

__all__ = ["read_tables"]
