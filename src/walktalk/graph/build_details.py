"""From columns of text to a graph's `Details`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from walktalk.graph.arrays import Ints, distinct, ranges, run_starts
from walktalk.graph.details import DECLARED_KINDS, Cells, Details
from walktalk.graph.spill import ArrayWriter, Buckets, stowed

if TYPE_CHECKING:
    import polars as pl

    from walktalk.graph.batches import Batches


def with_further_types(details: Details, memberships: Sequence[tuple[int, str]]) -> Details:
    """The details with these (entity, type) pairs as well."""
    names = dict.fromkeys([*details.further_types, *(name for _, name in memberships)])
    numbers = {name: number for number, name in enumerate(names)}
    return replace(
        details,
        further_types=tuple(names),
        typed=np.r_[details.typed, [entity for entity, _ in memberships]].astype(np.int32),
        further_type_of=np.r_[details.further_type_of, [numbers[name] for _, name in memberships]].astype(np.int32),
    )


def declarations(table: "pl.DataFrame") -> tuple[Ints, "pl.Series"]:
    """Each row's kind, as a place in `DECLARED_KINDS`, and its exact value or "". The columns may be absent."""
    import polars as pl

    kind, exact = (
        table[name].cast(pl.String).fill_null("") if name in table.columns else pl.repeat("", table.height, eager=True)
        for name in ("kind", "exact")
    )
    return kind.cast(pl.Enum(DECLARED_KINDS)).to_physical().to_numpy().astype(np.int8), exact


def with_statements(details: Details, stated: "pl.DataFrame", qualifiers: "Batches | list[pl.DataFrame]") -> Details:
    """The details with these statements, and their qualifiers.

    `stated` has the numbers `h`, `r` and `t` of each `statement`'s fact. `qualifiers` are as `GraphBuilder` takes them.
    """
    import polars as pl

    qualified = distinct(np.concatenate([distinct(batch["statement"].to_numpy()) for batch in qualifiers]))
    if not len(qualified):
        return details
    stated = stated.sort("r", "h", "t", "statement")
    opens_fact = pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in "rht")
    stated = stated.filter(opens_fact | pl.col("statement").ne_missing(pl.col("statement").shift()))
    # A statement with no qualifiers matters only beside one that has some: it says that the fact has not ended.
    facts = stated.select(opens_fact.cum_sum()).to_series().to_numpy()
    is_qualified = np.zeros(len(facts) + 1, dtype=bool)
    is_qualified[facts[np.isin(stated["statement"].to_numpy(), qualified)]] = True
    stated = stated.filter(is_qualified[facts])
    owners = np.argsort(stated["statement"].to_numpy(), kind="stable").astype(np.int32)
    numbers = stated["statement"].to_numpy()[owners]
    relations, heads, tails = (stowed(stated[name].to_numpy()) for name in "rht")
    del stated, facts, qualified

    def owned() -> Iterator[pl.DataFrame]:
        for batch in qualifiers:
            own = batch["statement"].to_numpy()
            places, rows = ranges(numbers.searchsorted(own, "left"), numbers.searchsorted(own, "right"))
            yield batch[rows].with_columns(owner=owners[places])

    cells = cells_of(owned())
    return replace(details, stated_relation=relations, stated_head=heads, stated_tail=tails, qualifiers=cells)


def cells_of(batches: Iterable["pl.DataFrame"]) -> Cells:
    """From the columns `owner`, `name` and `value`, and perhaps `kind` and `exact`. A repeated cell counts once.

    One name's cells are in memory at a time.
    """
    import polars as pl

    from walktalk.graph.numbering import Numbering

    names, exacts, by_name = Numbering(), Numbering(empty_first=True), Buckets()
    texts = Numbering("keys, names and qualifiers", empty_first=True)
    for batch in batches:
        kinds, exact = declarations(batch)
        cells = {"owners": batch["owner"].to_numpy().astype(np.int32), "text_of": texts.of(batch["value"])}
        by_name.deal(cells | {"kind_of": kinds, "exact_of": exacts.of(exact)}, names.of(batch["name"]))
    exact_texts = texts.of(exacts.texts())  # they are numbered after the others
    stored = texts.packed()
    del texts, exacts
    arrays = {name: ArrayWriter(np.int32) for name in ("name_of", "owners", "text_of", "exact_of")}
    arrays["kind_of"] = ArrayWriter(np.int8)
    for number, cells in by_name.drained():
        order = np.argsort(cells["owners"], kind="stable")
        if not run_starts(cells["owners"][order]).all():  # only the cells of one owner can repeat
            pairs = cells["owners"][order].astype(np.int64) << 32 | cells["text_of"][order]
            order = order[pl.Series(pairs).is_first_distinct().to_numpy()]
        cells |= {
            "name_of": np.full(len(cells["owners"]), number, np.int32),
            "exact_of": exact_texts[cells["exact_of"]],
        }
        for name, array in arrays.items():
            array.extend(cells.pop(name)[order])
    return Cells(tuple(names.texts().to_list()), stored, **{name: array.finished() for name, array in arrays.items()})
