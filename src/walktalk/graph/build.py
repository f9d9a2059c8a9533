"""From columns of text to a `Graph`."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from walktalk.graph.arrays import Ints
from walktalk.graph.graph import REVERSE, Graph, Triple, folded_order
from walktalk.graph.strings import Strings

if TYPE_CHECKING:
    import polars as pl

CHUNK = 200_000  # triples held as Python objects at a time


class Entity(NamedTuple):
    """A row of the entities table. An empty name means the id; an empty type means none."""

    name: str
    type: str = ""


def build_graph(triples: Iterable[Triple], entities: Mapping[str, Entity] | None = None) -> Graph:
    """Index triples of ids. A repeated fact, or one given again as its `~` reverse, counts once."""
    import polars as pl

    entities = entities or {}
    schema = dict.fromkeys(("head", "relation", "tail"), pl.String)
    rows, chunks = iter(triples), [pl.DataFrame(schema=schema)]
    while chunk := list(islice(rows, CHUNK)):
        chunks.append(pl.DataFrame(dict(zip(schema, zip(*chunk, strict=True), strict=True)), schema=schema))
    table = pl.concat(chunks)
    count = table.height

    interleaved = np.arange(2 * count).reshape(2, count).T.ravel()
    ends = pl.concat([table["head"], table["tail"]]).gather(interleaved)
    ids, numbers = _number(pl.concat([ends, pl.Series(list(entities), dtype=pl.String)]))
    heads, tails = numbers[: 2 * count].reshape(count, 2).T
    bare = table["relation"].str.strip_chars_start(REVERSE)
    relations, relation = _number(bare)
    backwards = (table["relation"].str.len_bytes() - bare.str.len_bytes()).to_numpy() % 2
    directed = 2 * relation + backwards.astype(np.int32)

    both = {"h": np.r_[heads, tails], "r": np.r_[directed, directed ^ 1], "t": np.r_[tails, heads]}
    edges = pl.DataFrame(both).unique().sort("h", "r", "t").with_columns(fanout=pl.len().over("h", "r"))
    described = [entities.get(id_, Entity("")) for id_ in ids]
    names = [entity.name or id_ for entity, id_ in zip(described, ids, strict=True)]
    types = {name: number for number, name in enumerate(dict.fromkeys(e.type for e in described if e.type))}
    return Graph(
        relations=tuple(relations),
        types=tuple(types),
        ids=Strings.pack(ids),
        names=Strings.pack(names),
        type_of=np.array([types.get(entity.type, -1) for entity in described], dtype=np.int32),
        by_id=folded_order(ids),
        by_name=folded_order(names),
        offsets=np.searchsorted(edges["h"].to_numpy(), np.arange(len(ids) + 1)),
        edge_relation=edges["r"].to_numpy(),
        edge_tail=edges["t"].to_numpy(),
        edge_fanout=edges["fanout"].to_numpy().astype(np.int32),
    )


def _number(column: "pl.Series") -> tuple[list[str], Ints]:
    """The distinct values in order of first appearance, and each cell's place among them."""
    import polars as pl

    distinct = column.unique(maintain_order=True)
    return distinct.to_list(), column.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int32)
