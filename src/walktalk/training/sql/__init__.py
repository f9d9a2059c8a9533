"""SQL to queries, for the parser's training labels. This needs sqlglot, and no torch."""

from walktalk.training.sql.convert import convert, mended
from walktalk.training.sql.database import Database, Unconvertible

__all__ = ["Database", "Unconvertible", "convert", "mended"]
