"""What the tables of entities say of each id. One table may say more about a row of another."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from walktalk.errors import WalktalkError
from walktalk.graph.batches import Batches
from walktalk.graph.build_entities import ENTITY, Described
from walktalk.graph.numbering import repeated
from walktalk.read.formats.cells import SEVERAL
from walktalk.read.formats.parts import Nodes

_SAYS = ("place", "table", "name", "type")
_FILLED = pl.col("text") != ""


def describe(tables: list[Nodes], ids: pl.Series) -> Described:
    """The entities, in the order of their first rows. `ids` are those of all the tables' rows."""
    if not tables:
        return Described.of({})
    places = _places(ids)

    def rows() -> Iterator[pl.DataFrame]:
        start = 0
        for number, table in enumerate(tables):
            value = pl.lit(False if table.wide else None, pl.Boolean)
            for batch in table.entities:
                yield batch.with_columns(*places.slice(start, batch.height), table=number, value=value)
                start += batch.height

    merged = _merged(rows(), tables) if places["repeats"].any() else None
    described = Described(Batches(), Batches(), Batches())
    for batch in rows():
        entities = batch if merged is None else batch.filter("first").update(merged, on="place")
        described.entities.append(entities.select(*ENTITY))
        described.aliases.append(_listed(batch, "aliases"))
        described.types.append(_listed(batch, "types"))
    return described


def _places(ids: pl.Series) -> pl.DataFrame:
    """Each id's `place` among the distinct ones, whether it `repeats`, and whether this is its `first` time."""
    rows, repeats = np.arange(len(ids), dtype=np.uint32), repeated(ids)
    firsts, again = rows.copy(), pl.DataFrame({"id": ids.filter(repeats), "row": rows[repeats]})
    firsts[repeats] = again.select(pl.col("row").first().over("id")).to_series().to_numpy()
    places = (firsts == rows).cumsum(dtype=np.uint32)[firsts] - 1
    return pl.DataFrame({"place": places, "repeats": repeats, "first": firsts == rows})


def _listed(rows: pl.DataFrame, name: str) -> pl.DataFrame:
    listed = rows.select(row="place", text=name).filter(_FILLED)
    if not listed["text"].str.contains(SEVERAL, literal=True).any():
        return listed
    return listed.with_columns(pl.col("text").str.split(SEVERAL)).explode("text").filter(_FILLED)


def _merged(rows: Iterator[pl.DataFrame], tables: list[Nodes]) -> pl.DataFrame:
    """The `name` and `type` of each `place` that a later row says something new of."""
    is_new = pl.struct(_SAYS).is_first_distinct()
    said = Batches(batch.filter("repeats").filter(is_new).select(*_SAYS, "line", "id", "value") for batch in rows)
    changing = said.collect().filter(is_new).filter(pl.col("place").is_duplicated())
    found: dict[int, tuple[str, str, bool | None]] = {}
    for place, number, name, type_, line, id_, value in changing.iter_rows():
        table, (old_name, old_type, value) = tables[number], found.get(place, (name, type_, value))
        retyped = type_ and old_type not in ("", type_) and not table.wide and value is None
        if (name and old_name not in ("", name, id_)) or retyped:
            raise WalktalkError(f"{table.origin.at(line)}: the id {id_!r} already has another name or type")
        found[place] = name or old_name, (old_type or type_) if table.wide else (type_ or old_type), value
    schema = {"place": pl.UInt32, "name": pl.String, "type": pl.String}
    return pl.DataFrame([(place, *own[:2]) for place, own in found.items()], schema, orient="row")
