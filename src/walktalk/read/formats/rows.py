"""An id and a name for every row of a wide table. Rows stay apart even if they look the same."""

import numpy as np
import polars as pl

from walktalk.graph.batches import Batches
from walktalk.graph.numbering import TextIndex, repeated
from walktalk.read.formats.headings import stem
from walktalk.read.formats.parts import Column, Nodes

MAX_KEY_COLUMNS = 3  # that are tried together as the key of a table that has none
MAX_KEY_LENGTH = 60  # characters


def identify_rows(tables: list[Nodes]) -> None:
    """Settle the ids, names, types and spaces of wide tables, whose links are known."""
    wide = [table for table in tables if table.wide]
    types = {table.type for table in wide}
    for table in wide:
        _unname_if_linked(table)
        _name_rows(table)
        if not table.merges:
            _number_repeats(table)
        _type_rows(table, types - {table.type})
    _separate_spaces(wide)


def _unname_if_linked(table: Nodes) -> None:
    """In a table of orders, a column of customers names the customers and not the orders."""
    if any(link.columns == table.names and link.target is not table for link in table.links):
        table.columns |= {name: Column(table.columns[name].cells) for name in table.names}
        keyless = not table.key
        table.entities = table.entities.with_columns(name=pl.lit(""), id=pl.lit("") if keyless else "id")
        table.names = ()
        table.note["columns"].pop("name", None)


def _name_rows(table: Nodes) -> None:
    """A row with no name is called by its type and key, as in "order 10248", or else by its place in the table."""
    if not table.key and not table.names and not table.in_database:
        table.key = _natural_key(table)
    table.prefixed |= len(table.key) > 1 or not (table.key or table.names)
    place, key, keys = (pl.col("row") + 1).cast(pl.String), pl.col("key"), _key_texts(table, table.key)
    label = pl.lit(table.type + " ") + pl.coalesce(
        key, pl.lit("row " * (table.type != "row" and bool(table.key))) + place
    )
    name, id_ = pl.col("name").replace("", None), pl.col("id").replace("", None)
    code = pl.when(name.is_null() & key.str.contains(r"^\S*\p{L}\S*$") & (len(table.key) == 1)).then(key)
    named = {
        "id": pl.coalesce(key if table.key else id_, place if table.prefixed and not table.key else label),
        "name": pl.coalesce(name, label),
        "aliases": pl.concat_str("aliases", code, separator="\0", ignore_nulls=True),  # people say "A7" for "order A7"
    }
    table.entities = Batches(
        rows.with_columns(key=keys[rows["row"]]).with_columns(**named).drop("key")
        for rows in table.entities.tracked("naming rows")
    )


def _number_repeats(table: Nodes) -> None:
    """The second `Ann` gets the id `Ann #2`."""
    ids = given = table.entities.series("id")
    again = pl.int_range(1, pl.len() + 1).over("id")
    while len(at := np.flatnonzero(repeated(ids))):
        numbered = ids[at].to_frame().select(pl.when(again > 1).then(pl.format("{} #{}", "id", again)).otherwise("id"))
        ids = ids.clone().scatter(at, numbered.to_series())
    if ids is not given:
        table.entities = Batches(rows.with_columns(id=ids[rows["row"]]) for rows in table.entities)


def _key_texts(table: Nodes, key: tuple[str, ...]) -> pl.Series:
    """Each row's key as one text, or null if it has none."""
    if not key:
        return pl.repeat(None, table.entities.height, dtype=pl.String, eager=True)
    rows = pl.select(row=pl.int_range(table.entities.height, dtype=pl.UInt32))
    for at, name in enumerate(key):
        cells = table.columns[name].cells.select("row", "text").collect()
        if cells.height == rows.height and (cells["row"] == rows["row"]).all():  # as nearly always, one in each row
            rows = rows.with_columns(cells["text"].alias(str(at)))
        else:
            cells = cells.group_by("row").agg(pl.col("text").str.join(", ").alias(str(at)))
            rows = rows.join(cells, on="row", how="left", maintain_order="left")
    joined = pl.concat_str(pl.exclude("row"), separator=", ", ignore_nulls=True)
    return rows.select(joined.replace("", None)).to_series().rechunk()


def _natural_key(table: Nodes) -> tuple[str, ...]:
    """The fewest leading columns that tell the rows apart, such as year, quarter and region. Amounts are none."""
    linked = {link.columns[0] for link in table.links}
    key: tuple[str, ...] = ()
    for name, column in list(table.columns.items())[:MAX_KEY_COLUMNS]:
        cells, text = column.cells, pl.col("text")
        last = len(key) + 1 == len(table.columns) and name not in linked
        if cells.height != table.entities.height or last or cells.any(text.str.len_chars() > MAX_KEY_LENGTH):
            break
        if name not in linked and cells.any(text.str.contains(r"^[-+]?\d[\d,]*\.\d+$")):
            break
        key += (name,)
        if (len(key) > 1 or name not in linked) and not repeated(_key_texts(table, key)).any():
            return key
    return ()


def _type_rows(table: Nodes, other_tables: set[str]) -> None:
    """A column of types gives the main type, unless it links or would mix the rows with another table's."""
    given = pl.col("type")
    linked = any(link.columns == (table.note["columns"].get("type"),) for link in table.links)
    if linked or table.entities.any(given.str.to_lowercase().is_in(list(other_tables))):
        given = pl.lit("")
    further = [table.type, *[table.other_type] * (table.other_type not in other_tables)]
    table.entities = table.entities.with_columns(type=given.replace("", table.type), types=pl.lit("\0".join(further)))


def _separate_spaces(tables: list[Nodes]) -> None:
    """Give tables spaces of their own where they would otherwise share ids."""
    used: dict[str, list[Batches]] = {}
    for table in sorted(tables, key=lambda table: table.space != stem(table.origin.title)):
        shares = not table.space and "" in used and _share_an_id(Batches.joined(*used[""]), table.entities)
        if shares or (table.space and table.space in used) or (table.prefixed and not table.space):
            wanted = stem(table.origin.title) if table.type == "row" else table.type
            spaces = (f"{wanted or table.type} {n}".removesuffix(" 1") for n in range(1, len(tables) + 2))
            table.space = next(space for space in spaces if space not in used)
            table.prefixed |= shares
        used.setdefault(table.space, []).append(table.entities)


def _share_an_id(rows: Batches, others: Batches) -> bool:
    ids = TextIndex(rows.series("id"))
    return any(ids.has(batch["id"]).any() for batch in others)
