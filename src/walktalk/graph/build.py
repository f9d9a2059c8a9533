"""From facts of text to a `Graph`."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from walktalk.graph import spill
from walktalk.graph.details import Conventions
from walktalk.graph.graph import Graph, Triple

if TYPE_CHECKING:
    import polars as pl

__all__ = ["Conventions", "Entity", "Qualified", "Statement", "Value", "build_graph", "from_columns"]


class Value(NamedTuple):
    """A text, with what its source declares of it."""

    text: str
    kind: str = ""  # "number", "date", "duration", "truth" or "text"; empty leaves it to the column
    exact: str = ""  # a plain decimal, ISO 8601, seconds, or "true" or "false"; empty if the text says it all


class Qualified(NamedTuple):
    """One statement of a fact, with facts about it, such as a role. `kind` and `exact` describe the tail."""

    head: str
    relation: str
    tail: str
    source: str = ""
    qualifiers: Mapping[str, str | Value | Sequence[str | Value]] = MappingProxyType({})
    kind: str = ""
    exact: str = ""


# Head, relation and tail; then perhaps where the fact came from, which may be empty.
Statement = Triple | tuple[str, str, str, str] | Qualified


class Entity(NamedTuple):
    """What is known of an id. An empty name means the id; an empty type means none."""

    name: str
    type: str = ""
    aliases: tuple[str, ...] = ()
    value: bool | None = None  # whether it is a number, date or truth value; None leaves that to its looks
    types: tuple[str, ...] = ()  # those besides the main one: further labels, and superclasses


def build_graph(
    facts: Iterable[Statement], entities: Mapping[str, Entity] | None = None, conventions: Conventions | None = None
) -> Graph:
    """Index facts of ids. A repeated fact, or one given again as its `~` reverse, counts once and keeps each source.

    `entities` is read after `facts` is exhausted, so a reader may fill it as it goes.
    """
    import polars as pl

    from walktalk.graph.build_entities import Described
    from walktalk.graph.builder import FACT, GraphBuilder

    builder, rows, count = GraphBuilder(), iter(facts), 0
    while chunk := list(islice(rows, spill.BATCH)):
        columns = [[row[at] for row in chunk] for at in range(3)] + [[(*row, "")[3] for row in chunk]]
        table = pl.DataFrame(dict(zip(FACT, columns, strict=True)), schema=FACT)
        if any(isinstance(row, Qualified) for row in chunk):
            qualified = [row if isinstance(row, Qualified) else None for row in chunk]
            table = table.with_columns(
                kind=pl.Series([(row and row.kind) or None for row in qualified], dtype=pl.String),
                exact=pl.Series([row and row.exact for row in qualified], dtype=pl.String),
                statement=pl.Series([row and count + at for at, row in enumerate(qualified)], dtype=pl.Int64),
            )
            builder.add_qualifiers(qualifier_table((count + at, row) for at, row in enumerate(qualified) if row))
        builder.add_facts(table)
        count += len(chunk)
    return builder.graph(Described.of(entities or {}), conventions)


def from_columns(
    facts: "pl.DataFrame",
    entities: Mapping[str, Entity],
    *,
    attributes: "pl.DataFrame | None" = None,
    qualifiers: "pl.DataFrame | None" = None,
    conventions: Conventions | None = None,
    declared: Mapping[str, Sequence[str]] | None = None,
) -> Graph:
    """The graph of tables that are in memory, each as `GraphBuilder` takes it. `declared` is its `tables`."""
    from walktalk.graph.build_entities import Described
    from walktalk.graph.builder import GraphBuilder

    (builder := GraphBuilder()).add_facts(facts)
    if attributes is not None:
        builder.add_attributes(attributes)
    if qualifiers is not None:
        builder.add_qualifiers(qualifiers)
    return builder.graph(Described.of(entities), conventions, declared)


def qualifier_table(statements: Iterable[tuple[int, Qualified]]) -> "pl.DataFrame":
    """The qualifiers of numbered statements, as `GraphBuilder` takes them."""
    import polars as pl

    cells = [(number, name, *value) for number, statement in statements for name, value in qualifiers_of(statement)]
    schema = {"statement": pl.Int64} | dict.fromkeys(("name", "value", "kind", "exact"), pl.String)
    return pl.DataFrame(cells, schema=schema, orient="row")


def qualifiers_of(statement: Qualified) -> list[tuple[str, Value]]:
    """Each qualifier's name beside each of its values that is not empty."""
    return [
        (name, value)
        for name, given in statement.qualifiers.items()
        for one in ([given] if isinstance(given, str | Value) else given)
        if (value := Value(one) if isinstance(one, str) else one).text
    ]


def further_types(number: int, entity: Entity) -> list[tuple[int, str]]:
    """An entity's number, paired with each of its types but the main one."""
    return [(number, name) for name in dict.fromkeys(entity.types) if name and name != entity.type]


def declared_value(entity: Entity, id_: str) -> int:
    """1 for a value, 0 for an entity, -1 for unsaid. An id with a type, or a name of its own, is an entity."""
    if entity.value is None:
        return 0 if entity.type or entity.types or entity.name not in ("", id_) else -1
    return int(entity.value)
