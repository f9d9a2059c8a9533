"""A junction table pairs the rows of two others. Its rows are entities, and its two ends are also linked directly."""

import polars as pl

from walktalk.graph.nouns import singular
from walktalk.read.formats.headings import subject, words
from walktalk.read.formats.parts import Nodes, Reference

# Words of a junction table's name that do not say how its ends are related.
_PLUMBING = {"detail", "line", "item", "link", "map", "mapping", "xref", "rel", "join", "has", "to", "in", "and", "row"}


def ends_of(table: Nodes) -> tuple[Reference, Reference] | None:
    """The two links of a table whose rows have no name, and no key but those links unless they hold nothing else."""
    if not table.wide or table.names or len(table.links) != 2:
        return None
    order = list(table.columns)
    first, second = sorted(table.links, key=lambda link: order.index(link.columns[0]))
    linking = {*first.columns, *second.columns}
    if table.key and not linking <= {*table.key} and not {*table.columns} <= linking | {*table.key}:
        return None
    return None if set(first.columns) & set(second.columns) else (first, second)


def direct_link(table: Nodes, first: Reference, second: Reference, taken: set[str]) -> tuple[str, pl.DataFrame] | None:
    """The relation's name, and the `head` and `tail` rows that each junction `row` joins.

    `film_actor` says no more than its ends do, so its link is "actor"; that of `dislikes` is "dislikes". `taken` has
    the relations that the first end already has.
    """
    title = [word for word in words(table.origin.title) if not word.isdecimal()]
    role = subject(second.columns[0]) if len(second.columns) == 1 else []
    ends = {*_PLUMBING, *words(first.target.type), *words(second.target.type), *role}
    plain = all(word in ends or singular(word) in ends for word in title)
    if first.target is not second.target or not role:
        role = role if len(role) > len(words(second.target.type)) else words(second.target.type)
    names = [" ".join(role)] * plain + [" ".join(title), f"{table.type} {second.target.type}"]
    if not (name := next((name for name in names if name and name not in taken), "")):
        return None
    heads, tails = first.pairs.collect().rename({"target": "head"}), second.pairs.collect().rename({"target": "tail"})
    if not (heads["row"].is_unique().all() or tails["row"].is_unique().all()):
        return None  # lists on both sides would multiply
    return name, heads.join(tails, on="row", maintain_order="left_right")
