"""The learned parser: from a message and a schema to queries. docs/parser.md explains it."""

from walktalk.understand.parser.network import Weights
from walktalk.understand.parser.parser import Parser, shipped_weights

__all__ = ["Parser", "Weights", "shipped_weights"]
