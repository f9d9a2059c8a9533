"""Which columns refer to rows: the foreign keys that a database declares, and those that headings and values show.

A cell links to a row only where its column as a whole refers to that table. Numbers never do so by their values alone,
since every quantity and rating is also some row's number.
"""

import logging
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
import polars as pl

from walktalk.graph.batches import Batches
from walktalk.graph.values import looks_like_value
from walktalk.read.formats.headings import marks_key
from walktalk.read.formats.key_headings import Hint, hint, names_attribute
from walktalk.read.formats.parts import ForeignKey, Nodes, Reference
from walktalk.read.table import heading

log = logging.getLogger(__name__)

SAMPLE = 300  # distinct values of a column that are looked up to decide what it refers to
FEW = 5  # fewer cities or colours than this may all be names of rows by chance
MAX_FANOUT = 20  # links per row, where a declared key refers to a column whose values repeat
# The share of a column's distinct values that a table must have, for each strength of hint in the heading.
_NUMBERS = {Hint.NAMED: 0.5, Hint.SAME_HEADING: 0.5, Hint.ROLE: 0.75, Hint.SAME_KIND: 0.5, Hint.ABBREVIATED: 0.9}
_TEXTS = _NUMBERS | {Hint.SAME_KIND: 0.0, Hint.ROLE: 0.5, Hint.ABBREVIATED: 0.5, Hint.NONE: 0.8}
_WHOLE = pl.col("text").str.replace(r"^(\d+)\.0+$", "$1")  # pandas writes 1.0 in a column with gaps


class _Target(NamedTuple):
    table: Nodes
    column: str  # the ids, or "" for the names


def link_tables(tables: list[Nodes]) -> None:
    """Fill each table's `links`."""
    by_title = {table.origin.title.casefold(): table for table in tables}
    by_title |= {table.origin.title: table for table in tables}
    samples: dict[Nodes, dict[str, list[str]]] = {}
    for table in tables:
        for key in table.foreign_keys or ():
            other = by_title.get(key.table) or by_title.get(key.table.casefold())
            if other and (found := _declared(table, key, other)):
                table.links.append(found)
        taken = {link.columns for link in table.links}
        free = [name for name in table.columns if (name,) not in taken and _may_refer(table, name)]
        samples[table] = {name: _sample(table, name) for name in free}
    index: dict[str, list[_Target]] = defaultdict(list)
    if sampled := [value for own in samples.values() for sample in own.values() for value in sample]:
        is_sampled = pl.col("value").is_in(pl.Series(sampled, dtype=pl.String).implode())
        for target in (target for table in tables for target in _targets(table)):
            for value in _lookup(target, is_sampled)["value"].unique().to_list():
                index[value].append(target)
    for table in tables:
        for name, sample in samples[table].items():
            if found := _inferred(table, name, sample, index, tables):
                table.links.append(found)
        table.links = [link for link in table.links if not any(_copies(link, other) for other in table.links)]


def _copies(link: Reference, other: Reference) -> bool:
    """Whether a column of names only repeats what a key says, as an order's ship name does its customer's."""
    if link.declared or not link.by_name or other.by_name or link.target is not other.target:
        return False
    same = link.pairs.join(other.pairs, on=["row", "target"], how="semi").height
    return same > 1 and same >= 0.9 * link.found.height


def _declared(table: Nodes, key: ForeignKey, target: Nodes) -> Reference | None:
    """None for a key whose columns are not read, or that leads to no row at all."""
    columns, to = _spelled(key.columns, table), _spelled(key.to or target.key, target)
    if not columns or len(columns) != len(to) or (target is table and columns == to):
        return None
    if any((link.columns, link.target, link.to) == (columns, target, to) for link in table.links):
        return None
    cells, rows = _values(table, columns), _values(target, to).select("value", target="row")
    count = cells.join(rows.group_by("value").len(), on="value")["len"].cast(pl.Int64).sum()
    if (cells.height and not count) or count > MAX_FANOUT * (cells.height + rows.height):
        problem = "each value fits many rows" if count else "no value fits a row"
        log.warning("%s: not linking %s to %s, as %s", table.origin.name, ", ".join(columns), key.table, problem)
        return None
    return Reference(columns, target, to, Batches([_pairs(cells, rows)]), declared=True)


def _spelled(names: tuple[str, ...], table: Nodes) -> tuple[str, ...]:
    """Headings as the table spells them; none if it lacks one."""
    known = {name.casefold(): name for name in table.columns} | {name: name for name in table.columns}
    found = tuple(known.get(name) or known.get(name.strip().casefold(), "") for name in names)
    return found if all(found) else ()


def _targets(table: Nodes) -> list[_Target]:
    """What other tables may refer to a row by: its key, any other column of unique codes, and its name."""
    keys = [*table.key] if len(table.key) == 1 else []
    for name, column in table.columns.items():
        if marks_key(name) and name not in keys and column.cells["text"].n_unique() == table.entities.height > 1:
            keys.append(name)
    named = bool(table.names) or not table.wide
    return [_Target(table, name) for name in keys] + [_Target(table, "")] * named


def _lookup(target: _Target, wanted: pl.Expr | bool = True) -> pl.DataFrame:
    """Each `value` that is `wanted`, with the `target` row that has it."""
    table = target.table
    if target.column:
        found = _values(table, (target.column,))
    else:
        name = pl.col("name") if table.wide else pl.col("name").replace("", None).fill_null(pl.col("id"))
        found = table.entities.select(value=name).with_row_index("row").filter(pl.col("value") != "")
    found = found.select("value", target="row").filter(wanted)
    if table.merges:  # the rows of one entity count once
        found = found.filter(found.with_columns(table.entities["id"].gather(found["target"])).select(_FIRST)["first"])
    return found


_FIRST = pl.struct("value", "id").is_first_distinct().alias("first")


def _values(table: Nodes, columns: tuple[str, ...]) -> pl.DataFrame:
    """The `row`, `text` and `value` of each cell. Several columns give one value for each row that fills them all."""
    found, *others = (table.columns[name].cells.select("row", "text", value=_WHOLE) for name in columns)
    for other in others:
        joined = found.join(other, on="row", maintain_order="left")
        found = joined.select("row", "text", value=pl.concat_str("value", "value_right", separator="\0"))
    return found


def _pairs(cells: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    return cells.join(rows, on="value", maintain_order="left_right").select("row", "text", "target")


def _is_own(table: Nodes, name: str) -> bool:
    return (name,) == table.key or name in table.names


def _may_refer(table: Nodes, name: str) -> bool:
    return table.columns[name].walked or (table.wide and _is_own(table, name))


def _sample(table: Nodes, name: str) -> list[str]:
    distinct = table.columns[name].cells.select(_WHOLE).to_series().unique(maintain_order=True)
    return distinct[np.arange(0, len(distinct), len(distinct) // SAMPLE + 1)].to_list()


def _inferred(
    table: Nodes, name: str, sample: list[str], index: dict[str, list[_Target]], tables: list[Nodes]
) -> Reference | None:
    hits: Counter[_Target] = Counter(target for value in sample for target in index.get(value, ()))
    if not hits:
        return None
    numeric = 2 * sum(map(looks_like_value, sample)) > len(sample)
    ranked = []
    for target, count in hits.items():
        strength = hint(table, name, target.table, target.column, numeric, tables)
        if strength is None:
            continue
        if strength is Hint.NONE and (numeric or not _values_tell(table, name, target, sample, count, tables)):
            continue
        if target.table is table and (
            _is_own(table, name) or _own_share(table, name) > (strength is not Hint.NONE) / 2
        ):
            continue
        share, needed = count / len(sample), (_NUMBERS if numeric else _TEXTS).get(strength, 2.0)
        if share >= (1.0 if table.in_database and not target.column else needed) or _describes(table, target):
            ranked.append(((strength, share, (target.column,) == target.table.key), target))
    ranked.sort(key=lambda item: item[0], reverse=True)
    if not ranked or any(rank == ranked[0][0] and other.table is not ranked[0][1].table for rank, other in ranked):
        return None
    return _resolved(table, name, _values(table, (name,)), ranked[0][1], numeric)


def _own_share(table: Nodes, name: str) -> float:
    """How many cells are their own row's name or id. They hold another kind of thing, unless the heading says not."""
    cells = _values(table, (name,))
    itself = cells["value"] == table.entities["name"].gather(cells["row"])
    itself |= cells["value"] == table.entities["id"].gather(cells["row"])
    return float(itself.sum()) / len(itself)


def _describes(table: Nodes, target: _Target) -> bool:
    """An entities table is there to describe what another table's cells name, even if it describes few of them."""
    return table.wide and target.table.note["read_as"] == "entities"


def _values_tell(table: Nodes, name: str, target: _Target, sample: list[str], hits: int, tables: list[Nodes]) -> bool:
    """Whether the values are evidence enough, under a heading that gives none."""
    if _describes(table, target):
        return table.columns[name].walked
    if (name,) == table.key or name in table.names:  # a later table that says more about the rows of an earlier one
        later = tables.index(table) > tables.index(target.table)
        shared = {*map(heading, table.columns)} & {*map(heading, target.table.columns)}
        return later and not table.key and hits > 1 and len(shared) <= 1 and not table.in_database
    if names_attribute(name) and hits < FEW and table.wide:
        return False
    long_enough = sum(map(len, sample)) >= 3 * len(sample)  # grades and initials fit by chance
    return long_enough and (hits > 1 or not table.wide)


def _resolved(table: Nodes, name: str, cells: pl.DataFrame, target: _Target, numeric: bool) -> Reference | None:
    """A value that several rows have links to none. In a file, one column may give some rows' ids and others' names."""
    rows, other = _lookup(target), target.table
    if not numeric and not table.in_database:
        more = [_lookup(way) for way in _targets(other) if way != target and way.column in ("", *other.key)]
        rows = pl.concat([rows, *(found.join(rows, on="value", how="anti") for found in more)]).unique(
            maintain_order=True
        )
    shared = rows.filter(pl.col("value").is_duplicated())
    if len(unsure := cells.join(shared, on="value", how="semi")["text"].unique().sort()):
        if table.in_database:
            return None
        log.warning(
            "%s: several rows are called %s, so `%s` links to none of them there. Give an id in its place.",
            table.origin.name,
            ", ".join(unsure[:5]) + ", ..." * (len(unsure) > 5),
            name,
        )
    pairs = _pairs(cells, rows.unique("value", keep="none"))
    to = (target.column,) if target.column else other.names
    return Reference((name,), other, to, Batches([pairs]), by_name=to == other.names) if pairs.height else None
