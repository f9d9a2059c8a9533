"""Which columns refer to rows: the foreign keys that a database declares, and those that headings and values show.

A cell links to a row only where its column as a whole refers to that table. Numbers never do so by their values alone,
since every quantity and rating is also some row's number.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from walktalk.graph.batches import Batches, sliced
from walktalk.graph.numbering import TextIndex, repeated
from walktalk.graph.spill import BATCH
from walktalk.graph.values import looks_like_value
from walktalk.progress import track
from walktalk.read.formats.headings import marks_key
from walktalk.read.formats.key_headings import Hint, hint, names_attribute
from walktalk.read.formats.parts import Column, ForeignKey, Nodes, Reference
from walktalk.read.table import heading

log = logging.getLogger(__name__)

SAMPLE = 300  # distinct values of a column that are looked up to decide what it refers to
FEW = 5  # fewer cities or colours than this may all be names of rows by chance
MAX_FANOUT = 20  # links per row, where a declared key refers to a column whose values repeat
# The share of a column's distinct values that a table must have, for each strength of hint in the heading.
_NUMBERS = {Hint.NAMED: 0.5, Hint.SAME_HEADING: 0.5, Hint.ROLE: 0.75, Hint.SAME_KIND: 0.5, Hint.ABBREVIATED: 0.9}
_TEXTS = _NUMBERS | {Hint.SAME_KIND: 0.0, Hint.ROLE: 0.5, Hint.ABBREVIATED: 0.5, Hint.NONE: 0.8}
_WHOLE = pl.col("text").str.replace(r"^(\d+)\.0+$", "$1")  # pandas writes 1.0 in a column with gaps
_ALL = pl.lit(True)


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
        samples[table] = {name: _sample(table, name) for name in _tracked(table, free)}
    index: dict[str, list[_Target]] = defaultdict(list)
    if sampled := [value for own in samples.values() for sample in own.values() for value in sample]:
        is_sampled = pl.col("value").is_in(pl.Series(sampled, dtype=pl.String).implode())
        for target in (target for table in tables for target in _targets(table)):
            for value in _lookup(target, is_sampled)["value"].unique().to_list():
                index[value].append(target)
    for table in tables:
        for name in _tracked(table, list(samples[table])):
            if found := _inferred(table, name, samples[table][name], index, tables):
                table.links.append(found)
        table.links = [link for link in table.links if not any(_copies(link, other) for other in table.links)]


def _tracked(table: Nodes, names: list[str]) -> Iterable[str]:
    return track(names, "finding keys" if table.entities.height > BATCH else None)


def _copies(link: Reference, other: Reference) -> bool:
    """Whether a column of names only repeats what a key says, as an order's ship name does its customer's."""
    if link.declared or not link.by_name or other.by_name or link.target is not other.target:
        return False
    same = link.pairs.collect().join(other.pairs.collect(), on=["row", "target"], how="semi").height
    return same > 1 and same >= 0.9 * link.pairs.height


def _declared(table: Nodes, key: ForeignKey, target: Nodes) -> Reference | None:
    """None for a key whose columns are not read, or that leads to no row at all."""
    columns, to = _spelled(key.columns, table), _spelled(key.to or target.key, target)
    if not columns or len(columns) != len(to) or (target is table and columns == to):
        return None
    if any((link.columns, link.target, link.to) == (columns, target, to) for link in table.links):
        return None
    cells, rows = _values(table, columns), _values(target, to).select("value", target="row").collect()
    index = TextIndex(rows["value"])
    count = sum(index.count(batch["value"]) for batch in cells)
    if (cells.height and not count) or count > MAX_FANOUT * (cells.height + rows.height):
        problem = "each value fits many rows" if count else "no value fits a row"
        log.warning("%s: not linking %s to %s, as %s", table.origin.name, ", ".join(columns), key.table, problem)
        return None
    return Reference(columns, target, to, _pairs(cells, index, rows["target"])[0], Batches(), declared=True)


def _spelled(names: tuple[str, ...], table: Nodes) -> tuple[str, ...]:
    """Headings as the table spells them; none if it lacks one."""
    known = {name.casefold(): name for name in table.columns} | {name: name for name in table.columns}
    found = tuple(known.get(name) or known.get(name.strip().casefold(), "") for name in names)
    return found if all(found) else ()


def _targets(table: Nodes) -> list[_Target]:
    """What other tables may refer to a row by: its key, any other column of unique codes, and its name."""
    keys, count = [*table.key] if len(table.key) == 1 else [], table.entities.height
    for name, column in table.columns.items():
        if (
            marks_key(name)
            and name not in keys
            and column.cells.height >= count > 1
            and len(column.distinct()) == count
        ):
            keys.append(name)
    named = bool(table.names) or not table.wide
    return [_Target(table, name) for name in keys] + [_Target(table, "")] * named


def _lookup(target: _Target, wanted: pl.Expr = _ALL) -> pl.DataFrame:
    """Each `value` that is `wanted`, with the `target` row that has it."""
    table = target.table
    if target.column:
        values = _values(table, (target.column,))
    else:
        name = pl.col("name") if table.wide else pl.col("name").replace("", None).fill_null(pl.col("id"))
        values = table.entities.select("row", value=name).filter(pl.col("value") != "")
    found = values.select("value", target="row").filter(wanted).collect()
    if table.merges:  # the rows of one entity count once
        ids = table.entities.series("id")[found["target"]]
        found = found.filter(pl.struct("value", pl.lit(ids)).is_first_distinct())
    return found


def _values(table: Nodes, columns: tuple[str, ...]) -> Batches:
    """The cells, each with its `value`. Several columns give one value for each `row` that fills them all."""
    cells = [table.columns[name].cells.with_columns(value=_WHOLE) for name in columns]
    if len(cells) == 1:
        return cells[0]
    whole = (column.select("row", "value").collect() for column in cells)
    found = next(whole)
    for other in whole:
        joined = found.join(other, on="row", maintain_order="left")
        found = joined.select("row", value=pl.concat_str("value", "value_right", separator="\0"))
    return Batches(sliced(found))


def _pairs(cells: Batches, values: TextIndex, targets: pl.Series) -> tuple[Batches, Batches]:
    """Each cell's `row` with every `target` that has its value, and the cells that have none."""
    pairs, strays, targets = Batches(), Batches(), targets.rechunk()
    for batch in cells:
        own, places = values.matches(batch["value"])
        pairs.append(pl.DataFrame({"row": batch["row"][own], "target": targets[places]}))
        strays.append(batch.filter(np.bincount(own, minlength=batch.height) == 0))
    return pairs, strays


def _is_own(table: Nodes, name: str) -> bool:
    return (name,) == table.key or name in table.names


def _may_refer(table: Nodes, name: str) -> bool:
    return table.columns[name].walked or (table.wide and _is_own(table, name))


def _sample(table: Nodes, name: str) -> list[str]:
    distinct = Column(table.columns[name].cells.select(_WHOLE)).distinct()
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
    return _resolved(table, name, ranked[0][1], numeric)


def _own_share(table: Nodes, name: str) -> float:
    """How many cells are their own row's name or id. They hold another kind of thing, unless the heading says not."""
    cells, names, ids = _values(table, (name,)), table.entities.series("name"), table.entities.series("id")
    own = (batch["value"].eq(names[batch["row"]]) | batch["value"].eq(ids[batch["row"]]) for batch in cells)
    return sum(float(found.sum()) for found in own) / cells.height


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


def _resolved(table: Nodes, name: str, target: _Target, numeric: bool) -> Reference | None:
    """A value that several rows have links to none. In a file, one column may give some rows' ids and others' names."""
    rows, other = _lookup(target), target.table
    if not numeric and not table.in_database:
        ways = (way for way in _targets(other) if way != target and way.column in ("", *other.key))
        rows = pl.concat([rows, *_unlike(rows, map(_lookup, ways))])
    repeats = repeated(rows["value"])
    again = rows.filter(repeats).unique()
    rows = pl.concat([rows.filter(~repeats), again.unique("value", keep="none")])
    pairs, strays = _pairs(_values(table, (name,)), TextIndex(rows["value"]), rows["target"])
    shared = TextIndex(again["value"])
    unsure = pl.concat(batch["text"].filter(shared.has(batch["value"])).unique() for batch in strays).unique().sort()
    if len(unsure):
        if table.in_database:
            return None
        log.warning(
            "%s: several rows are called %s, so `%s` links to none of them there. Give an id in its place.",
            table.origin.name,
            ", ".join(unsure[:5]) + ", ..." * (len(unsure) > 5),
            name,
        )
    to = (target.column,) if target.column else other.names
    link = Reference((name,), other, to, pairs, strays.select(pl.exclude("value")), by_name=to == other.names)
    return link if pairs.height else None


def _unlike(rows: pl.DataFrame, others: Iterable[pl.DataFrame]) -> list[pl.DataFrame]:
    """Of the `others`, those with a value that none of the `rows` has."""
    values = TextIndex(rows["value"])
    return [part.filter(~values.has(part["value"])) for found in others for part in sliced(found)]
