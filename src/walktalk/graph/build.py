"""From columns of text to a `Graph`."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from walktalk.graph.arrays import Ints
from walktalk.graph.graph import REVERSE, Graph, Triple, folded_order
from walktalk.graph.strings import Strings
from walktalk.graph.values import value_facts

if TYPE_CHECKING:
    import polars as pl

CHUNK = 200_000  # facts held as Python objects at a time

Statement = Triple | tuple[str, str, str, str]  # head, relation and tail; then where it came from, which may be empty


class Entity(NamedTuple):
    """What is known of an id. An empty name means the id; an empty type means none."""

    name: str
    type: str = ""
    aliases: tuple[str, ...] = ()
    value: bool | None = None  # whether it is a number, date or truth value; None leaves that to its looks


def build_graph(facts: Iterable[Statement], entities: Mapping[str, Entity] | None = None) -> Graph:
    """Index facts of ids. A repeated fact, or one given again as its `~` reverse, counts once and keeps each source.

    `entities` is read after `facts` is exhausted, so a reader may fill it as it goes.
    """
    import polars as pl

    schema = dict.fromkeys(("head", "relation", "tail", "source"), pl.String)
    rows, chunks = iter(facts), [pl.DataFrame(schema=schema)]
    while chunk := list(islice(rows, CHUNK)):
        columns = [[row[at] for row in chunk] for at in range(3)] + [[(*row, "")[3] for row in chunk]]
        chunks.append(pl.DataFrame(dict(zip(schema, columns, strict=True)), schema=schema))
    return from_columns(pl.concat(chunks), entities or {})


def from_columns(table: "pl.DataFrame", entities: Mapping[str, Entity]) -> Graph:
    """The same from the text columns `head`, `relation`, `tail` and `source`, which hold no nulls."""
    import polars as pl

    ids, first, second = _number_ends(table, list(entities))
    bare = table["relation"].str.strip_chars_start(REVERSE)
    relations, relation = _number(bare)
    backwards = (table["relation"].str.len_bytes() - bare.str.len_bytes()).to_numpy() % 2 == 1
    stored = pl.DataFrame(
        {"h": np.where(backwards, second, first), "r": relation, "t": np.where(backwards, first, second)}
    )
    facts, sources = _with_sources(stored, table["source"])
    heads, relation, tails, source = (facts[column].to_numpy() for column in "hrts")
    del bare, first, second, stored

    unknown = Entity("")
    described = [entities.get(id_, unknown) for id_ in ids]
    names = [entity.name or id_ for entity, id_ in zip(described, ids, strict=True)]
    types = {name: number for number, name in enumerate(dict.fromkeys(e.type for e in described if e.type))}
    aliases = [(n, alias) for n, e in enumerate(described) for alias in dict.fromkeys(e.aliases) if alias != names[n]]
    declared = np.array(list(map(declared_value, described, ids)), dtype=np.int8)
    value = value_facts(heads, relation, tails, ids, declared)

    edges = _edges(heads, relation, tails, len(ids), 2 * len(relations))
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
        edge_value=value[edges.fact],
        edge_source=source[edges.fact],
    )


class _Edges(NamedTuple):
    offsets: Ints
    relation: Ints
    tail: Ints
    fanout: Ints
    fact: Ints


def _edges(heads: Ints, relations: Ints, tails: Ints, size: int, kinds: int) -> _Edges:
    """Each fact both ways, sorted by head, relation and tail."""
    head, relation, tail = np.r_[heads, tails], np.r_[2 * relations, 2 * relations + 1], np.r_[tails, heads]
    offsets = np.r_[0, np.bincount(head, minlength=size).cumsum()]
    fits = size * size * kinds < 2**63  # one key sorts several times quicker than three
    order = (
        np.argsort((head.astype(np.int64) * kinds + relation) * size + tail)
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
    return distinct.to_list(), _places(table["head"], kind), _places(table["tail"], kind)


def declared_value(entity: Entity, id_: str) -> int:
    """1 for a value, 0 for an entity, -1 for unsaid. An id with a type, or a name of its own, is an entity."""
    if entity.value is None:
        return 0 if entity.type or entity.name not in ("", id_) else -1
    return int(entity.value)


def _with_sources(facts: "pl.DataFrame", sources: "pl.Series") -> tuple["pl.DataFrame", Sequence[str]]:
    """Each fact once, with `s`: the place of its sources, one a line, in a list whose first item is empty."""
    import polars as pl

    if not (sources != "").any():
        return facts.unique().with_columns(s=pl.lit(0, pl.Int32)), [""]
    source = pl.col("source")
    named = source.filter(source != "").unique(maintain_order=True).str.replace_all(r"\s*\n\s*", " ").str.join("\n")
    merged = facts.with_columns(source=sources).group_by("h", "r", "t", maintain_order=True).agg(named)
    distinct, numbers = _number(pl.concat([pl.Series([""]), merged["source"]]))
    return merged.with_columns(s=numbers[1:]), distinct


def _number(column: "pl.Series") -> tuple[list[str], Ints]:
    """The distinct values in order of first appearance, and each cell's place among them."""
    import polars as pl

    distinct = column.unique(maintain_order=True)
    return distinct.to_list(), _places(column, pl.Enum(distinct))


def _places(column: "pl.Series", kind: "pl.Enum") -> Ints:
    return column.cast(kind).to_physical().to_numpy().astype(np.int32)
