"""A SQLite file, opened so that nothing is written to it or beside it."""

import logging
import re
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from walktalk.errors import WalktalkError
from walktalk.graph.spill import writing
from walktalk.read.databases.catalog import Table, batch_size
from walktalk.read.files import GZIP, read_blocks
from walktalk.read.formats.parts import ForeignKey

log = logging.getLogger(__name__)

_WAL_VERSION = 2  # at byte 18 of the file's header


@contextmanager
def open_sqlite(path: Path) -> Iterator["Sqlite"]:
    try:
        with ExitStack() as stack:
            before = path.stat()
            uri = _uri(path.resolve(), stack)
            connection = stack.enter_context(closing(sqlite3.connect(uri, uri=True, isolation_level=None)))
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.execute("BEGIN")
            yield Sqlite(str(path), connection)
            if uri.endswith("immutable=1") and path.stat().st_mtime_ns != before.st_mtime_ns:
                raise WalktalkError(f"{path} changed while it was being read: try again")
    except (sqlite3.Error, UnicodeError) as error:
        raise WalktalkError(f"cannot read the SQLite database {path}: {error}") from error
    except OSError as error:
        raise WalktalkError(f"cannot read {path}: {error.strerror}") from error


def _uri(path: Path, stack: ExitStack) -> str:
    """Even a read-only connection makes a log and its index beside a database in WAL mode, if they are not there."""
    with path.open("rb") as file:
        header = file.read(20)
    wal, index = Path(f"{path}-wal"), Path(f"{path}-shm")
    if header.startswith(GZIP) or (wal.exists() and not index.exists()):
        copy = Path(stack.enter_context(TemporaryDirectory())) / "copy"
        with writing():
            if header.startswith(GZIP):
                with copy.open("wb") as unpacked:
                    unpacked.writelines(read_blocks(path))
            else:
                shutil.copyfile(path, copy)
                shutil.copyfile(wal, f"{copy}-wal")
        return copy.as_uri()
    if wal.exists():  # another program has it open, and its latest rows are in the log
        return f"{path.as_uri()}?mode=ro&readonly_shm=1"
    return f"{path.as_uri()}?mode=ro" + "&immutable=1" * (header[18:19] == bytes([_WAL_VERSION]))


class Sqlite:
    format = "SQLite"

    def __init__(self, name: str, connection: sqlite3.Connection):
        self.name, self._connection = name, connection

    def tables(self) -> list[Table]:
        """In the order in which they were made, without SQLite's own and those that hold a search index."""
        listed = self._run("SELECT name, type, sql FROM sqlite_master WHERE type IN ('table', 'view')").fetchall()
        virtual = [name for name, _, sql in listed if re.match(r"CREATE\s+VIRTUAL", sql or "", re.IGNORECASE)]
        shadows = {f"{name}_{part}" for name in virtual for part in _SHADOWS}
        found = []
        for name, kind, _ in listed:
            optional = kind == "view" or name in virtual
            if name.startswith("sqlite_") or name in shadows:
                continue
            try:
                found.append(self._table(name, optional))
            except sqlite3.OperationalError as error:  # it needs a table that is gone, or an extension
                if not optional:
                    raise
                log.warning("%s: not reading %s: %s", self.name, name, error)
        return found

    def _table(self, name: str, on_request: bool) -> Table:
        columns = self._run("SELECT name, type, pk FROM pragma_table_xinfo(?) WHERE hidden != 1", name).fetchall()
        keys = defaultdict(list)
        query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
        for number, table, column, to in self._run(query, name):
            keys[number, table].append((column, to))
        return Table(
            name,
            [column for column, _, _ in columns],
            [column for column, _, place in sorted(columns, key=lambda row: row[2]) if place],
            [
                ForeignKey(tuple(column for column, _ in pairs), table, tuple(to for _, to in pairs if to))
                for (_, table), pairs in keys.items()
            ],
            frozenset(column for column, declared, _ in columns if declared.upper().startswith("BOOL")),
            on_request,
        )

    def count(self, table: Table, at_most: int) -> int:
        return int(
            self._run(f"SELECT count(*) FROM (SELECT 1 FROM {_quoted(table.name)} LIMIT ?)", at_most).fetchone()[0]
        )

    def rows(self, table: Table, columns: list[str]) -> Iterator[Sequence[Sequence[Any]]]:
        cursor = self._run(f"SELECT {', '.join(map(_quoted, columns))} FROM {_quoted(table.name)} NOT INDEXED")
        while batch := cursor.fetchmany(batch_size(columns)):
            yield batch

    def _run(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self._connection.execute(sql, values)


_SHADOWS = ("data", "idx", "content", "docsize", "config", "segments", "segdir", "stat", "node", "parent", "rowid")


def _quoted(name: str) -> str:
    """Backticks, since SQLite takes an unknown name in double quotes for a text."""
    return "`" + name.replace("`", "``") + "`"
