"""A graph's statements and attributes, after facts are added or removed."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from walktalk.graph.arrays import Ints
from walktalk.graph.build import Qualified, qualifier_table
from walktalk.graph.build_details import with_statements
from walktalk.graph.details import DECLARED_KINDS, Cells, Details
from walktalk.graph.graph import Fact


def with_more_statements(details: Details, added: Sequence[tuple[Fact, Qualified]], known: Collection[Fact]) -> Details:
    """A statement that is there already is passed over. `known` are the facts that the graph had before.

    A plain statement of a fact counts like any other, so that a fact that had ended holds again once it is added anew.
    """
    added = [(fact, one) for fact, one in added if one.qualifiers or len(_statements_of(details, fact))]
    if not added:
        return details
    import polars as pl

    had_none = [
        (fact, Qualified("", "", "")) for fact, _ in added if fact in known and not len(_statements_of(details, fact))
    ]
    first, cells = len(details.stated_head), details.qualifiers
    seen = {(fact, _said(cells, at)) for fact, _ in added for at in _statements_of(details, fact).tolist()}
    new = []
    for fact, statement in had_none + added:
        said = frozenset(qualifier_table([(0, statement)]).select("name", "value").iter_rows())
        if (fact, said) not in seen:
            seen.add((fact, said))
            new.append((fact, statement))
    if not new:
        return details
    heads, relations, tails = np.array([fact for fact, _ in new], dtype=np.int32).T
    rows = pl.DataFrame(
        {
            "h": np.r_[details.stated_head, heads],
            "r": np.r_[details.stated_relation, relations],
            "t": np.r_[details.stated_tail, tails],
        }
    )
    more = qualifier_table((first + at, statement) for at, (_, statement) in enumerate(new))
    before = {
        "statement": cells.owners,
        "name": [cells.names[at] for at in cells.name_of.tolist()],
        "value": cells.texts.take(cells.text_of),
        "kind": [DECLARED_KINDS[at] for at in cells.kind_of.tolist()],
        "exact": cells.texts.take(cells.exact_of),
    }
    qualifiers = pl.concat([pl.DataFrame(before, schema=more.schema), more])
    return with_statements(details, rows.with_row_index("statement"), rows, qualifiers)


def without_statements(details: Details, facts: Iterable[Fact]) -> Details:
    """The details without the statements of these facts. The later statements are renumbered."""
    kept = np.ones(len(details.stated_head), dtype=bool)
    for fact in facts:
        kept[_statements_of(details, fact)] = False
    if kept.all():
        return details
    cells = _only(details.qualifiers, np.flatnonzero(kept[details.qualifiers.owners]))
    return replace(
        details,
        stated_relation=details.stated_relation[kept],
        stated_head=details.stated_head[kept],
        stated_tail=details.stated_tail[kept],
        qualifiers=replace(cells, owners=(kept.cumsum(dtype=np.int32) - 1)[cells.owners]),
    )


def attribute_places(details: Details, entity: int, name: str, text: str) -> list[int]:
    """Where an entity has this text in a key or name column."""
    cells = details.attributes
    if name not in cells.names:
        return []
    own = np.flatnonzero((cells.owners == entity) & (cells.name_of == cells.names.index(name)))
    return [at for at in own.tolist() if cells.texts[int(cells.text_of[at])] == text]


def without_attributes(details: Details, places: Sequence[int]) -> Details:
    if not places:
        return details
    kept = np.delete(np.arange(len(details.attributes.owners)), places)
    return replace(details, attributes=_only(details.attributes, kept))


def _statements_of(details: Details, fact: Fact) -> Ints:
    head, relation, tail = fact
    first, stop = 0, len(details.stated_head)
    for column, number in (
        (details.stated_relation, relation),
        (details.stated_head, head),
        (details.stated_tail, tail),
    ):
        first, stop = first + column[first:stop].searchsorted(np.array([number, number + 1], dtype=column.dtype))
    return np.arange(first, stop)


def _said(cells: Cells, statement: int) -> frozenset[tuple[str, str]]:
    """A statement's qualifiers, as pairs of a name and a text."""
    own = np.flatnonzero(cells.owners == statement)
    return frozenset(
        zip([cells.names[at] for at in cells.name_of[own]], cells.texts.take(cells.text_of[own]), strict=True)
    )


def _only(cells: Cells, places: Ints) -> Cells:
    columns = ("name_of", "owners", "text_of", "kind_of", "exact_of")
    return replace(cells, **{column: getattr(cells, column)[places] for column in columns})
