"""Any database that SQLAlchemy can reach."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from walktalk.errors import WalktalkError, needing
from walktalk.read.databases.catalog import Table, batch_size
from walktalk.read.formats.parts import ForeignKey
from walktalk.read.urls import check_escaped, source_name, without_secrets

with needing("sql"):
    import sqlalchemy as sa

T = TypeVar("T")

_SYSTEM_SCHEMAS = {"information_schema", "mysql", "performance_schema", "sys"}


def with_server(url: str, schemas: Callable[[str], bool], read: Callable[["Server"], T]) -> T:
    """What `read` makes of the database. `schemas` says which to list besides the default one.

    A driver's exception may quote the URL, so none leaves this function, not even as the cause of another.
    """
    check_escaped(url)
    try:
        parsed = sa.make_url(url)
        parsed = parsed.set(drivername="postgresql") if parsed.drivername == "postgres" else parsed
        with sa.create_engine(parsed, poolclass=sa.NullPool).connect() as connection:
            if connection.dialect.name == "postgresql":
                connection.execution_options(isolation_level="REPEATABLE READ", postgresql_readonly=True)
            return read(Server(source_name(url), connection, schemas))
    except WalktalkError as error:
        message = str(error)
    except ModuleNotFoundError as error:
        message = f"{source_name(url)} needs the driver {error.name}: install it"
    except Exception as error:  # each driver has exceptions of its own, and raises built-in ones for bad options
        reason = without_secrets(str(getattr(error, "orig", None) or error), url).strip().partition("\n")[0]
        message = f"cannot read {source_name(url)}: {reason}"
    raise WalktalkError(message)


class Server:
    def __init__(self, name: str, connection: sa.Connection, schemas: Callable[[str], bool]):
        self.name, self.format = name, connection.dialect.name
        self._connection, self._wants_schema = connection, schemas
        self._places: dict[str, sa.TableClause] = {}

    def tables(self) -> list[Table]:
        """Those of the default schema. Another schema's are called `schema.table`."""
        inspector = sa.inspect(self._connection)
        others = set(inspector.get_schema_names()) - _SYSTEM_SCHEMAS - {inspector.default_schema_name}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", sa.exc.SAWarning)  # of types that it does not know, which we read as text
            schemas = [None, *sorted(filter(self._wants_schema, others))]
            return [table for schema in schemas for table in self._tables_of(inspector, schema)]

    def _tables_of(self, inspector: sa.Inspector, schema: str | None) -> Iterator[Table]:
        def named(schema: str | None, name: str) -> str:
            return name if schema in (None, inspector.default_schema_name) else f"{schema}.{name}"

        stored, partitions = set(inspector.get_table_names(schema)), self._partitions(schema)
        keys, foreign = inspector.get_multi_pk_constraint(schema), inspector.get_multi_foreign_keys(schema)
        described = inspector.get_multi_columns(schema, kind=sa.engine.ObjectKind.ANY)
        for (_, name), columns in sorted(described.items(), key=lambda item: item[0][1]):
            if name in partitions:
                continue
            self._places[named(schema, name)] = sa.table(name, schema=schema)
            yield Table(
                named(schema, name),
                [column["name"] for column in columns],
                keys[schema, name]["constrained_columns"] if (schema, name) in keys else [],
                [
                    ForeignKey(
                        tuple(key["constrained_columns"]),
                        named(key["referred_schema"], key["referred_table"]),
                        tuple(key["referred_columns"]),
                    )
                    for key in foreign.get((schema, name), [])
                ],
                frozenset(column["name"] for column in columns if isinstance(column["type"], sa.Boolean)),
                on_request=name not in stored or schema is not None,
            )

    def _partitions(self, schema: str | None) -> set[str]:
        """PostgreSQL lists the parts of a partitioned table as tables, though the whole has their rows."""
        if self.format != "postgresql":
            return set()
        query = sa.text(
            "SELECT relname FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace "
            "WHERE relispartition AND nspname = coalesce(:schema, current_schema())"
        )
        return set(self._connection.scalars(query, {"schema": schema}))

    def count(self, table: Table, at_most: int) -> int:
        rows: Any = sa.select(sa.literal_column("1").label("one")).select_from(self._places[table.name]).limit(at_most)
        return self._connection.execute(sa.select(sa.func.count()).select_from(rows.subquery())).scalar_one()

    def rows(self, table: Table, columns: list[str]) -> Iterator[Sequence[Sequence[Any]]]:
        query: Any = sa.select(*map(sa.column, columns)).select_from(self._places[table.name])
        query = query.order_by(*(sa.column(name) for name in table.key if name in columns))
        with self._connection.execute(query.execution_options(yield_per=batch_size(columns))) as result:
            yield from result.partitions()
