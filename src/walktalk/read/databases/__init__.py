"""SQLite files and SQL servers. Each table is a type, each row an entity, and each foreign key a link.

Importing this imports Polars. `walktalk.read.urls` tells a URL from a path without it.
"""

from walktalk.read.databases.read import LinkMap, TableMap, read_database, read_mapped

__all__ = ["LinkMap", "TableMap", "read_database", "read_mapped"]
