"""From what a source says of its ids to a graph's names, types and aliases."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from walktalk.graph import spill
from walktalk.graph.arrays import Ints
from walktalk.graph.batches import Batches
from walktalk.graph.details import Details
from walktalk.graph.memory import reserve
from walktalk.graph.numbering import folded_order, numbered, packed
from walktalk.graph.strings import Strings
from walktalk.graph.values import looks_like_value

if TYPE_CHECKING:
    from walktalk.graph.build import Entity

ENTITY = {"id": pl.String, "name": pl.String, "type": pl.String, "value": pl.Boolean}
LISTED = {"row": pl.UInt32, "text": pl.String}
_MAY_BE_VALUE = r"\d|^.{2,5}$"  # a value has a digit, or is as short as "false"


class Described(NamedTuple):
    """`Entity`s as tables."""

    entities: Batches  # as `ENTITY`, with each id once
    aliases: Batches  # as `LISTED`, in which a row is a place in `entities`
    types: Batches  # the same, for types besides the main one

    @classmethod
    def of(cls, entities: Mapping[str, "Entity"]) -> "Described":
        own = list(entities.values())
        columns = list(entities), [one.name for one in own], [one.type for one in own], [one.value for one in own]
        aliases = [(row, text) for row, one in enumerate(own) for text in one.aliases]
        types = [(row, text) for row, one in enumerate(own) for text in one.types]
        return cls(
            Batches([pl.DataFrame(dict(zip(ENTITY, columns, strict=True)), ENTITY)]),
            *(Batches([pl.DataFrame(pairs, LISTED, orient="row")]) for pairs in (aliases, types)),
        )


@dataclass(frozen=True)
class Entities:
    """As in `Graph`."""

    ids: Strings
    names: Strings
    by_id: Ints
    by_name: Ints
    types: tuple[str, ...]
    type_of: Ints
    aliases: Strings
    alias_of: Ints
    declared: Ints  # [entities]: 1 for a value, 0 for an entity, -1 for unsaid
    shaped: NDArray[np.bool_]  # [entities]: a value, or unsaid and written like one


def entities_of(ids: pl.Series, described: Described, numbers: Ints) -> Entities:
    """`numbers` has the place in `ids` of each entity that is described."""
    table, names, aliases = described.entities, ids, Strings.pack([])
    alias_of: Ints = np.zeros(0, dtype=np.int32)
    type_of, declared = np.full(len(ids), -1, dtype=np.int32), np.full(len(ids), -1, dtype=np.int8)
    types: list[str] = []
    if table.height:
        name, value = pl.col("name"), pl.col("value").cast(pl.Int8).fill_null(-1)
        flags = table.select((name != "") & (name != pl.col("id")), pl.col("type") != "", value)
        named, typed, said = (column.to_numpy() for column in flags.collect())
        rows = np.flatnonzero(typed)[np.argsort(numbers[typed])]
        types, type_of[numbers[rows]] = numbered(table.series("type")[rows])
        if named.any():
            places = np.arange(len(ids), dtype=np.uint32)
            places[numbers[named]] = len(ids) + np.flatnonzero(named)
            given = table.series("name")
            reserve(0, "entities, values and aliases", int(given.estimated_size()))
            names = pl.concat([ids, given])[places]
        is_entity = named | typed
        is_entity[described.types.series("row").to_numpy()] = True
        declared[numbers] = np.where((said < 0) & is_entity, 0, said)
    if described.aliases.height:
        reserve(described.aliases.height, "entities, values and aliases", described.aliases.appended_bytes)
        alias_of, texts = _listed(described.aliases.collect(), numbers)
        differs = texts != names[alias_of]
        aliases, alias_of = packed(texts.filter(differs)), alias_of[differs.to_numpy()]
    stored, by_id = packed(ids), folded_order(ids)
    shown, by_name = (stored, by_id) if names is ids else (packed(names), folded_order(names))
    shaped = (declared == 1) | look_like_values(ids, declared < 0)
    return Entities(stored, shown, by_id, by_name, tuple(types), type_of, aliases, alias_of, declared, shaped)


def with_types(details: Details, described: Described, numbers: Ints) -> Details:
    """The details with the entities' types besides their main ones."""
    if not described.types.height:
        return details
    main, text = described.entities.series("type"), pl.col("text")
    further = Batches(listed.filter(text != "", text != main[listed["row"]]) for listed in described.types)
    typed, texts = _listed(further.collect(), numbers)
    names, type_of = numbered(texts)
    return replace(details, further_types=tuple(names), typed=typed, further_type_of=type_of)


def _listed(listed: pl.DataFrame, numbers: Ints) -> tuple[Ints, pl.Series]:
    """The distinct pairs of an entity's number and a text, by entity and then as they were given."""
    entities = numbers[listed["row"].to_numpy()]
    order = np.argsort(entities, kind="stable")
    entities, texts = entities[order], listed["text"][order]
    if (entities[1:] == entities[:-1]).any():
        pairs = pl.DataFrame({"entity": entities, "text": texts}).unique(keep="first", maintain_order=True)
        return pairs["entity"].to_numpy(), pairs["text"]
    return entities, texts


def look_like_values(texts: pl.Series, asked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """`looks_like_value` for the texts that are `asked`, and false for the others."""
    found = np.zeros(len(texts), dtype=bool)
    for part in spill.slices(len(texts)):
        if asked[part].any():
            at = part.start + np.flatnonzero(asked[part] & texts[part].str.contains(_MAY_BE_VALUE).to_numpy())
            found[at] = list(map(looks_like_value, texts[at].to_list()))
    return found
