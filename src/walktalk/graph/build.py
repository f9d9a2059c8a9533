"""From columns of text to a `Graph`."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from walktalk.graph.arrays import Ints
from walktalk.graph.build_details import (
    numbered,
    places,
    with_attributes,
    with_declared_values,
    with_further_types,
    with_statements,
)
from walktalk.graph.details import DECLARED_KINDS, Conventions, Details
from walktalk.graph.graph import REVERSE, Graph, Triple, folded_order
from walktalk.graph.relations import directed
from walktalk.graph.strings import Strings
from walktalk.graph.values import value_facts

if TYPE_CHECKING:
    import polars as pl

__all__ = ["Conventions", "Entity", "Qualified", "Statement", "Value", "build_graph", "from_columns"]

CHUNK = 200_000  # facts held as Python objects at a time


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

    schema = dict.fromkeys(("head", "relation", "tail", "source"), pl.String)
    rows, chunks, qualifiers, count = iter(facts), [pl.DataFrame(schema=schema)], [], 0
    while chunk := list(islice(rows, CHUNK)):
        columns = [[row[at] for row in chunk] for at in range(3)] + [[(*row, "")[3] for row in chunk]]
        table = pl.DataFrame(dict(zip(schema, columns, strict=True)), schema=schema)
        if any(isinstance(row, Qualified) for row in chunk):
            qualified = [row if isinstance(row, Qualified) else None for row in chunk]
            table = table.with_columns(
                kind=pl.Series([(row and row.kind) or None for row in qualified], dtype=pl.String),
                exact=pl.Series([row and row.exact for row in qualified], dtype=pl.String),
                statement=pl.Series([row and count + at for at, row in enumerate(qualified)], dtype=pl.Int64),
            )
            qualifiers.append(qualifier_table((count + at, row) for at, row in enumerate(qualified) if row))
        chunks.append(table)
        count += len(chunk)
    return from_columns(
        pl.concat(chunks, how="diagonal"),
        entities or {},
        qualifiers=pl.concat(qualifiers) if qualifiers else None,
        conventions=conventions,
    )


def qualifier_table(statements: Iterable[tuple[int, Qualified]]) -> "pl.DataFrame":
    """The qualifiers of numbered statements, as `from_columns` takes them."""
    import polars as pl

    cells = [
        (number, name, *value)
        for number, statement in statements
        for name, given in statement.qualifiers.items()
        for one in ([given] if isinstance(given, str | Value) else given)
        if (value := Value(one) if isinstance(one, str) else one).text
    ]
    schema = {"statement": pl.Int64} | dict.fromkeys(("name", "value", "kind", "exact"), pl.String)
    return pl.DataFrame(cells, schema=schema, orient="row")


def from_columns(
    table: "pl.DataFrame",
    entities: Mapping[str, Entity],
    *,
    attributes: "pl.DataFrame | None" = None,
    qualifiers: "pl.DataFrame | None" = None,
    conventions: Conventions | None = None,
    declared: Mapping[str, Sequence[str]] | None = None,
) -> Graph:
    """Index facts from the text columns `head`, `relation`, `tail` and `source`, which hold no nulls.

    `attributes` has cells that can be queried but are no nodes, such as a table's key: `head` is an entity's id,
    `relation` the heading and `tail` the text. `qualifiers` has the columns `statement`, `name` and `value`, for the
    rows of `table` with that number in their own column `statement`. Each of the three tables may also have the
    columns `kind` and `exact`, which are as in `Value`, or null. `declared` has the columns of each type, in order,
    so that an empty table or column is in the schema too.
    """
    import polars as pl

    ids, first, second = _number_ends(table, list(entities))
    bare = table["relation"].str.strip_chars_start(REVERSE)
    relations, relation = numbered(bare)
    backwards = (table["relation"].str.len_bytes() - bare.str.len_bytes()).to_numpy() % 2 == 1
    stored = pl.DataFrame(
        {"h": np.where(backwards, second, first), "r": relation, "t": np.where(backwards, first, second)}
    )
    facts, sources = _with_sources(stored, table["source"])
    heads, relation, tails, source = (facts[column].to_numpy() for column in "hrts")
    del bare, first, second

    unknown = Entity("")
    described = [entities.get(id_, unknown) for id_ in ids]
    names = [entity.name or id_ for entity, id_ in zip(described, ids, strict=True)]
    types = {name: number for number, name in enumerate(dict.fromkeys(e.type for e in described if e.type))}
    aliases = [(n, alias) for n, e in enumerate(described) for alias in dict.fromkeys(e.aliases) if alias != names[n]]
    is_value = np.array(list(map(declared_value, described, ids)), dtype=np.int8)
    value = value_facts(heads, relation, tails, ids, is_value)

    edges = _edges(heads, relation, tails, len(ids), 2 * len(relations))
    memberships = [pair for n, entity in enumerate(described) if entity.types for pair in further_types(n, entity)]
    tables = tuple((type_, *columns) for type_, columns in (declared or {}).items() if type_)
    details = with_further_types(Details(conventions or Conventions(), tables), memberships)
    details = with_declared_values(details, table, stored, facts, edges.fact)
    details = with_statements(with_attributes(details, attributes, ids), table, stored, qualifiers)
    edge_value = value[edges.fact]
    if len(details.edge_kind):
        is_literal = (details.edge_kind > 0) & (details.edge_kind != DECLARED_KINDS.index("text"))
        edge_value |= is_literal & (is_value != 0)[tails][edges.fact]
    packed, by_id = Strings.pack(ids), folded_order(ids)
    return Graph(
        relations=tuple(relations),
        types=tuple(types),
        ids=packed,
        names=packed if names == ids else Strings.pack(names),
        aliases=Strings.pack([alias for _, alias in aliases]),
        sources=Strings.pack(sources),
        type_of=np.array([types.get(entity.type, -1) for entity in described], dtype=np.int32),
        alias_of=np.array([entity for entity, _ in aliases], dtype=np.int32),
        by_id=by_id,
        by_name=by_id if names == ids else folded_order(names),
        offsets=edges.offsets,
        edge_relation=edges.relation,
        edge_tail=edges.tail,
        edge_fanout=edges.fanout,
        edge_value=edge_value,
        edge_source=source[edges.fact],
        details=details,
    )


def further_types(number: int, entity: Entity) -> list[tuple[int, str]]:
    """An entity's number, paired with each of its types but the main one."""
    return [(number, name) for name in dict.fromkeys(entity.types) if name and name != entity.type]


class _Edges(NamedTuple):
    offsets: Ints
    relation: Ints
    tail: Ints
    fanout: Ints
    fact: Ints


def _edges(heads: Ints, relations: Ints, tails: Ints, size: int, relation_count: int) -> _Edges:
    """Each fact both ways, sorted by head, relation and tail."""
    head, tail = np.r_[heads, tails], np.r_[tails, heads]
    relation = np.r_[directed(relations), directed(relations, backwards=True)]
    offsets = np.r_[0, np.bincount(head, minlength=size).cumsum()]
    fits = size * size * relation_count < 2**63  # one key sorts several times quicker than three
    order = (
        np.argsort((head.astype(np.int64) * relation_count + relation) * size + tail)
        if fits
        else np.lexsort((tail, relation, head))
    )
    head, relation, tail = head[order], relation[order], tail[order]
    opens = np.r_[True, (head[1:] != head[:-1]) | (relation[1:] != relation[:-1]), True]
    runs = np.diff(np.flatnonzero(opens[: len(head) + 1])).astype(np.int32)
    return _Edges(offsets, relation, tail, np.repeat(runs, runs), np.remainder(order, len(heads) or 1, out=order))


def _number_ends(table: "pl.DataFrame", more: list[str]) -> tuple[list[str], Ints, Ints]:
    """The ids in order of first appearance, with `more` after them, and each head's and tail's place among them."""
    import polars as pl

    def interleaved(rows: pl.DataFrame) -> pl.Series:
        return pl.concat([rows["head"], rows["tail"]]).gather(np.arange(2 * rows.height).reshape(2, -1).T.ravel())

    seen = [interleaved(rows).unique(maintain_order=True) for rows in table.iter_slices(10 * CHUNK)]
    distinct = pl.concat([*seen, pl.Series(more, dtype=pl.String)]).unique(maintain_order=True)
    kind = pl.Enum(distinct)
    return distinct.to_list(), places(table["head"], kind), places(table["tail"], kind)


def declared_value(entity: Entity, id_: str) -> int:
    """1 for a value, 0 for an entity, -1 for unsaid. An id with a type, or a name of its own, is an entity."""
    if entity.value is None:
        return 0 if entity.type or entity.types or entity.name not in ("", id_) else -1
    return int(entity.value)


def _with_sources(facts: "pl.DataFrame", sources: "pl.Series") -> tuple["pl.DataFrame", Sequence[str]]:
    """Each fact once, with `s`: the place of its sources, one a line, in a list whose first item is empty."""
    import polars as pl

    if not (sources != "").any():
        return facts.unique().with_columns(s=pl.lit(0, pl.Int32)), [""]
    source = pl.col("source")
    named = source.filter(source != "").unique(maintain_order=True).str.replace_all(r"\s*\n\s*", " ").str.join("\n")
    merged = facts.with_columns(source=sources).group_by("h", "r", "t", maintain_order=True).agg(named)
    distinct, numbers = numbered(pl.concat([pl.Series([""]), merged["source"]]))
    return merged.with_columns(s=numbers[1:]), distinct.to_list()
