"""From columns of text to a graph's `Details`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from walktalk.graph.arrays import Ints
from walktalk.graph.details import DECLARED_KINDS, Cells, Details
from walktalk.graph.strings import Strings

if TYPE_CHECKING:
    import polars as pl


def numbered(column: "pl.Series") -> tuple["pl.Series", Ints]:
    """The distinct texts in order of first appearance, and each cell's place among them."""
    import polars as pl

    distinct = column.unique(maintain_order=True)
    return distinct, places(column, pl.Enum(distinct))


def places(column: "pl.Series", among: "pl.Enum") -> Ints:
    """Each cell's place among some distinct texts."""
    return column.cast(among).to_physical().to_numpy().astype(np.int32)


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
    return places(kind, pl.Enum(DECLARED_KINDS)).astype(np.int8), exact


def with_declared_values(
    details: Details, table: "pl.DataFrame", rows: "pl.DataFrame", facts: "pl.DataFrame", fact_of_edge: Ints
) -> Details:
    """The details with what `table` declares of its values.

    `rows` has the numbers `h`, `r` and `t` of each row of `table`, and `facts` has those of each distinct fact.
    """
    import polars as pl

    if "kind" not in table.columns or table["kind"].null_count() == table.height:
        return details
    kinds, exact = declarations(table)
    exacts, exact_of = numbered(pl.concat([pl.Series([""]), exact]))
    declared = rows.with_columns(kind=kinds, exact=exact_of[1:]).filter(pl.col("kind") > 0)
    declared = declared.unique(["h", "r", "t"], keep="first")
    by_fact = facts.join(declared, on=["h", "r", "t"], how="left", maintain_order="left").fill_null(0)
    return replace(
        details,
        exacts=Strings.pack(exacts.to_list()),
        edge_kind=by_fact["kind"].to_numpy().astype(np.int8)[fact_of_edge],
        edge_exact=by_fact["exact"].to_numpy().astype(np.int32)[fact_of_edge],
    )


def with_attributes(details: Details, attributes: "pl.DataFrame | None", ids: Sequence[str]) -> Details:
    """The details with the cells `relation` and `tail` of the entities `head`."""
    import polars as pl

    if attributes is None or not attributes.height:
        return details
    owners = places(attributes["head"], pl.Enum(ids))
    cells = attributes.with_columns(owner=owners, name="relation", value="tail")
    return replace(details, attributes=cells_of(cells))


def with_statements(
    details: Details, table: "pl.DataFrame", rows: "pl.DataFrame", qualifiers: "pl.DataFrame | None"
) -> Details:
    """The details with a statement for each row of `table` that has a `statement` number, and with its qualifiers."""
    import polars as pl

    if qualifiers is None or not qualifiers.height:
        return details
    stated = rows.with_columns(table["statement"].cast(pl.Int64)).drop_nulls().unique(maintain_order=True)
    qualifiers = qualifiers.with_columns(pl.col("statement").cast(pl.Int64))
    # A statement with no qualifiers matters only beside one that has some: it says that the fact has not ended.
    qualified = stated.join(qualifiers, on="statement", how="semi")
    stated = stated.join(qualified, on=["h", "r", "t"], how="semi").sort("r", "h", "t", "statement")
    stated = stated.with_row_index("owner")
    cells = qualifiers.join(stated.select("statement", "owner"), on="statement", maintain_order="left_right")
    relations, heads, tails = (stated[name].to_numpy() for name in "rht")
    return replace(details, stated_relation=relations, stated_head=heads, stated_tail=tails, qualifiers=cells_of(cells))


def cells_of(table: "pl.DataFrame") -> Cells:
    """From the columns `owner`, `name` and `value`, and perhaps `kind` and `exact`. A repeated cell counts once."""
    import polars as pl

    table = table.unique(["owner", "name", "value"], keep="first", maintain_order=True)
    names, name_of = numbered(table["name"])
    kinds, exact = declarations(table)
    texts, text_of = numbered(pl.concat([pl.Series([""]), table["value"], exact]))
    owners = table["owner"].to_numpy().astype(np.int32)
    order = np.lexsort((owners, name_of))
    shown, exact_of = text_of[1:].reshape(2, -1)[:, order]
    return Cells(
        tuple(names), Strings.pack(texts.to_list()), name_of[order], owners[order], shown, kinds[order], exact_of
    )
