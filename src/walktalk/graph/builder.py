"""A `Graph` from batches of facts, however many there are.

Each text is numbered as it comes, and the facts go on as three numbers each, through temporary files inside a
`spilling` block. So memory grows with the entities, and not with the facts.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from walktalk.errors import WalktalkError
from walktalk.graph import spill
from walktalk.graph.arrays import Ints
from walktalk.graph.batches import Batches, regrouped, sliced
from walktalk.graph.build_details import cells_of, declarations, with_statements
from walktalk.graph.build_edges import sorted_edges, value_edges
from walktalk.graph.build_entities import Described, entities_of, with_types
from walktalk.graph.details import Conventions, Details
from walktalk.graph.graph import REVERSE, Graph
from walktalk.graph.memory import reserve
from walktalk.graph.numbering import Numbering
from walktalk.graph.spill import Columns

FACT = dict.fromkeys(("head", "relation", "tail", "source"), pl.String)
MAX_FACTS = 1_000_000_000  # so that an edge's number fits 32 bits
_ABSENT = {"source": np.int32, "kind": np.int8, "exact": np.int32}  # zeros stand for a column that a batch lacks


class GraphBuilder:
    """Each table that is added may also have the columns `kind` and `exact`, which are as in `Value`, or null."""

    def __init__(self) -> None:
        self._ids, self._relations = Numbering("entities, values and aliases"), Numbering()
        self._sources, self._exacts = Numbering(empty_first=True), Numbering(empty_first=True)
        self._waiting: list[pl.DataFrame] = []  # small tables are numbered together
        self._facts: list[Columns | Callable[[], Columns]] = []
        self._count = self._waiting_count = 0
        self._relation_counts = np.zeros(0, dtype=np.int64)
        self._is_declared = False
        self._attributes, self._qualifiers = Batches(), Batches()

    def add_facts(self, facts: pl.DataFrame) -> None:
        """The columns of `FACT`, which hold no nulls. A `statement` number ties a row to its qualifiers."""
        for batch in sliced(facts):
            self._waiting.append(batch)
            self._waiting_count += batch.height
            if 2 * self._waiting_count >= spill.BATCH:
                self._number_waiting()

    def add_attributes(self, cells: pl.DataFrame) -> None:
        """Cells that can be queried but are no nodes: `head` is an id, `relation` the heading and `tail` the text."""
        for batch in sliced(cells):
            self._attributes.append(batch)

    def add_qualifiers(self, cells: pl.DataFrame) -> None:
        """The columns `statement`, `name` and `value`."""
        self._qualifiers.append(cells)

    def relation_counts(self) -> dict[str, int]:
        """How many of the facts so far have each relation, as it is written."""
        self._number_waiting()
        return dict(zip(self._relations.texts().to_list(), self._relation_counts.tolist(), strict=True))

    def graph(
        self,
        described: Described,
        conventions: Conventions | None = None,
        tables: Mapping[str, Sequence[str]] | None = None,
        respelled: Mapping[str, str] | None = None,
    ) -> Graph:
        """The graph, after which the builder is used up.

        `tables` has the columns of each type, in order, so that an empty table or column is in the schema too.
        `respelled` has what to call some of the relations and headings instead.
        """
        respelled = respelled or {}
        written = [respelled.get(name, name) for name in self.relation_counts()]
        bare = [name.lstrip(REVERSE) for name in written]
        relations = {name: at for at, name in enumerate(dict.fromkeys(bare))}
        relation_of = np.array([relations[name] for name in bare], dtype=np.int32)
        backwards = np.array([(len(a) - len(b)) % 2 for a, b in zip(written, bare, strict=True)], dtype=bool)

        # The ids, the names and the attributes' texts are in memory one after another.
        numbers = np.concatenate([self._ids.of(batch["id"]) for batch in described.entities])
        name = pl.col("relation").replace(respelled) if respelled else pl.col("relation")
        attributes = Batches(
            batch.select(pl.exclude(*FACT), owner=self._ids.of(batch["head"]), name=name, value="tail")
            for batch in regrouped(self._attributes.tracked("numbering keys"))
        )
        ids = self._ids.texts()
        del self._ids, self._attributes
        entities = entities_of(ids, described, numbers)
        del ids
        details = Details(conventions or Conventions(), tuple((t, *names) for t, names in (tables or {}).items() if t))
        details = with_types(details, described, numbers)
        if attributes.height:
            details = replace(details, attributes=cells_of(attributes.tracked("storing keys and names")))
        if self._qualifiers.height:
            stated = pl.concat(
                pl.DataFrame({name: batch[name] for name in (*"hrt", "statement")}).filter(pl.col("statement") >= 0)
                for batch in self._stored(relation_of, backwards)
                if "statement" in batch
            )
            details = with_statements(details, stated, self._qualifiers)
        sources = self._sources if len(self._sources) > 1 else None
        carried = [*"hrt", *("source", "row") * (sources is not None), *("kind", "exact") * self._is_declared]
        edges = sorted_edges(
            lambda: (
                {name: _column(batch, name) for name in carried} for batch in self._stored(relation_of, backwards)
            ),
            len(entities.ids),
            len(relations),
            sources,
            self._is_declared,
        )
        if self._is_declared:
            details = replace(details, exacts=self._exacts.packed(), edge_kind=edges.kind, edge_exact=edges.exact)
        return Graph(
            relations=tuple(relations),
            types=entities.types,
            ids=entities.ids,
            names=entities.names,
            aliases=entities.aliases,
            sources=edges.sources,
            type_of=entities.type_of,
            alias_of=entities.alias_of,
            by_id=entities.by_id,
            by_name=entities.by_name,
            offsets=edges.offsets,
            edge_relation=edges.relation,
            edge_tail=edges.tail,
            edge_fanout=edges.fanout,
            edge_value=value_edges(edges, len(relations), entities.declared, entities.shaped),
            edge_source=edges.source,
            details=details,
        )

    def _number_waiting(self) -> None:
        waiting, count = self._waiting, self._waiting_count
        self._waiting, self._waiting_count = [], 0
        if not count:
            return
        if (total := self._count + count) > MAX_FACTS:
            raise WalktalkError(f"a graph may have {MAX_FACTS:,} facts, repeats included, and this one has more")
        table = pl.concat(waiting, how="diagonal") if len(waiting) > 1 else waiting[0]
        ends = table["head"].clone().append(table["tail"]).rechunk()
        ends_in_order = self._ids.of(ends[np.arange(2 * count, dtype=np.uint32).reshape(2, -1).T.ravel()])
        batch = {"h": ends_in_order[::2].copy(), "t": ends_in_order[1::2].copy()}
        batch["r"] = self._relations.of(table["relation"])
        if (table["source"] != "").any():
            batch["source"] = self._sources.of(table["source"])
        if "kind" in table.columns and table["kind"].null_count() < count:
            batch["kind"], exact = declarations(table)
            batch["exact"], self._is_declared = self._exacts.of(exact), True
        if "statement" in table.columns:
            reserve(count - table["statement"].null_count(), "facts with qualifiers")
            batch["statement"] = table["statement"].cast(pl.Int64).fill_null(-1).to_numpy()
        self._facts.append(spill.kept(batch, sum(column.nbytes for column in batch.values())))
        self._count = total

        before, counts = self._relation_counts, np.bincount(batch["r"], minlength=len(self._relations))
        counts[: len(before)] += before
        reserve(int(counts.max() - before.max(initial=0)), "facts of the commonest relation")
        self._relation_counts = counts

    def _stored(self, relation_of: Ints, backwards: Ints) -> Iterator[Columns]:
        """The facts in their stored direction, each with its `row` among them all."""
        start = 0
        for batch in map(spill.fetched, self._facts):
            first, second, turned = batch["h"], batch["t"], backwards[batch["r"]]
            if turned.any():
                first, second = np.where(turned, second, first), np.where(turned, first, second)
            rows = np.arange(start, start := start + len(first))
            yield batch | {"h": first, "r": relation_of[batch["r"]], "t": second, "row": rows}


def _column(batch: Columns, name: str) -> Ints:
    return batch[name] if name in batch else np.zeros(len(batch["h"]), dtype=_ABSENT[name])
