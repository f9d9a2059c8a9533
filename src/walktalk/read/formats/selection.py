"""Which tables and columns `--include` and `--exclude` leave to be read."""

import re
from copy import copy
from fnmatch import fnmatchcase

from walktalk.errors import WalktalkError
from walktalk.read.layout import Layout


class Selection:
    """A pattern is `TABLE`, `COLUMN` or `TABLE.COLUMN`, and `*` stands for any text.

    It remembers the patterns that fitted something, since a misspelt `--exclude salary` must not pass in silence.
    """

    def __init__(self, layout: Layout):
        self.include, self.exclude = tuple(layout.get("include", ())), tuple(layout.get("exclude", ()))
        self._used: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self.include or self.exclude)

    def without_include(self) -> "Selection":
        """For the table of entities, which is named on its own."""
        other = copy(self)
        other.include = ()
        return other

    def names(self, table: str, column: str | None = None) -> bool:
        """Whether `--include` names this table, or this column of it."""
        return self._fits(self.include, table) if column is None else self._fits_column(self.include, table, column)

    def excludes(self, table: str, column: str) -> bool:
        return self._fits_column(self.exclude, table, column)

    def asks_for(self, table: str, columns: list[str]) -> bool:
        """Whether `--include` names a table, alone or with one of its columns."""
        return self.names(table) or any(self._fits(self.include, f"{table}.{column}") for column in columns)

    def may_name_schema(self, schema: str) -> bool:
        return any(_plain(pattern).startswith(_plain(schema) + ".") for pattern in self.include)

    def wants_table(self, table: str, columns: list[str]) -> bool:
        wanted = self.columns(table, columns)
        return not self._fits(self.exclude, table) and (any(wanted) or not self.include or self.names(table))

    def columns(self, table: str, columns: list[str]) -> list[bool]:
        """Whether to read each column. Where `--include` names some columns of a table, the others are left out."""
        named = [self.names(table, column) for column in columns]
        whole = self.names(table) or not self.include
        excluded = [self.excludes(table, column) for column in columns]
        return [(whole or asked) and not out for asked, out in zip(named, excluded, strict=True)]

    def check_used(self, source: str, tables: list[str]) -> None:
        for flag, patterns in (("include", self.include), ("exclude", self.exclude)):
            for pattern in patterns:
                if pattern not in self._used:
                    known = f": its tables are {', '.join(tables[:30])}" if any(tables) else ""
                    raise WalktalkError(f"{source} has no table or column {pattern!r} for --{flag}{known}")

    def _fits_column(self, patterns: tuple[str, ...], table: str, column: str) -> bool:
        return bool(column) and self._fits(patterns, f"{table}.{column}", column)

    def _fits(self, patterns: tuple[str, ...], *names: str) -> bool:
        """A `*` does not cross a dot, so `order*` means tables, and not each column of them."""
        fitting = {
            pattern
            for pattern in patterns
            for name in map(_plain, names)
            if name.count(".") == pattern.count(".") and fnmatchcase(name, _plain(pattern))
        }
        self._used |= fitting
        return bool(fitting)


def _plain(name: str) -> str:
    return re.sub(r"[^\w.*]|_", "", name.casefold())
