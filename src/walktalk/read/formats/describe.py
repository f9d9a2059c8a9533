"""What the tables of entities say of each id. One table may say more about a row of another."""

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.graph.build_entities import ENTITY, Described
from walktalk.read.formats.cells import SEVERAL
from walktalk.read.formats.parts import Nodes

_ROWS = pl.Schema({"table": pl.UInt32, "line": pl.Int64, **ENTITY, "types": pl.String, "aliases": pl.String})


def describe(tables: list[Nodes]) -> Described:
    """The entities, in the order of their first rows."""
    own = [
        table.entities.with_columns(
            table=pl.lit(number, pl.UInt32), value=pl.lit(False if table.wide else None, pl.Boolean)
        ).select(*_ROWS)
        for number, table in enumerate(tables)
    ]
    if not own:
        return Described.of({})
    rows = pl.concat(own, rechunk=False)
    entities, places = rows.select(*ENTITY), pl.int_range(rows.height, dtype=pl.UInt32, eager=True)
    if rows["id"].n_unique() < rows.height:
        entities, places = _merged(rows, tables)
    return Described(entities, *(_listed(rows[name], places) for name in ("aliases", "types")))


def _listed(cells: pl.Series, places: pl.Series) -> pl.DataFrame:
    filled = pl.col("text") != ""
    listed = pl.DataFrame({"row": places, "text": cells}).filter(filled)
    if not listed["text"].str.contains(SEVERAL, literal=True).any():
        return listed
    return listed.with_columns(pl.col("text").str.split(SEVERAL)).explode("text").filter(filled)


def _merged(rows: pl.DataFrame, tables: list[Nodes]) -> tuple[pl.DataFrame, pl.Series]:
    """One entity for each id, and each row's place among them. Only a row that says something new is looked at."""
    first = pl.col("id").is_first_distinct()
    entities = rows.filter(first).select(*ENTITY).with_row_index("place")
    rows = rows.join(entities.select("id", "place"), on="id", maintain_order="left")
    later = rows.filter(~first & pl.struct("place", "table", "name", "type").is_first_distinct())
    changed = entities.filter(pl.col("place").is_in(later["place"].implode()))
    found = {place: (name, type_, value) for place, _, name, type_, value in changed.iter_rows()}
    for place, number, line, id_, name, type_ in later.select(
        "place", "table", "line", "id", "name", "type"
    ).iter_rows():
        table, (old_name, old_type, value) = tables[number], found[place]
        retyped = type_ and old_type not in ("", type_) and not table.wide and value is None
        if (name and old_name not in ("", name, id_)) or retyped:
            raise WalktalkError(f"{table.origin.at(line)}: the id {id_!r} already has another name or type")
        found[place] = name or old_name, (old_type or type_) if table.wide else (type_ or old_type), value
    if found:
        names, types, _ = zip(*found.values(), strict=True)
        entities = entities.with_columns(
            entities[name].scatter(changed["place"], list(texts)) for name, texts in (("name", names), ("type", types))
        )
    return entities.drop("place"), rows["place"]
