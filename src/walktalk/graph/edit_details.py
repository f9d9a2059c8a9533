"""The part of a log of edits that concerns a graph's statements and attributes."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from walktalk.graph.arrays import run_of
from walktalk.graph.build import Qualified, qualifier_table
from walktalk.graph.build_details import with_statements
from walktalk.graph.details import DECLARED_KINDS, Cells, Details
from walktalk.graph.graph import Fact

Said = frozenset[tuple[str, str]]  # a statement's qualifiers, as pairs of a name and a text
_PLAIN = Qualified("", "", "")


class CellEdits:
    def __init__(self, details: Details) -> None:
        self._details = details
        self._added: dict[Fact, dict[Said, Qualified]] = {}
        self._cleared: set[Fact] = set()  # facts that have lost the statements that `details` has of them
        self._dropped: set[int] = set()  # places among the attributes

    @property
    def pending(self) -> bool:
        return bool(self._added or self._cleared or self._dropped)

    @property
    def restated(self) -> set[Fact]:
        """The facts whose statements have changed."""
        return self._cleared | self._added.keys()

    def add(self, fact: Fact, statement: Qualified, known: bool) -> None:
        """A statement that is there already is passed over. `known` says that the fact itself was there.

        A plain statement counts like any other, so that a fact that had ended holds again once it is added anew.
        """
        stored = range(0) if fact in self._cleared else _statements_of(self._details, fact)
        if not (stored or fact in self._added):
            if not statement.qualifiers:
                return
            self._added[fact] = {frozenset(): _PLAIN} if known else {}
        said = frozenset((name, value[0]) for name, values in statement.qualifiers.items() for value in values)
        if all(said != _said(self._details.qualifiers, at) for at in stored):
            self._added.setdefault(fact, {}).setdefault(said, statement)

    def remove(self, facts: Iterable[Fact], attributes: Iterable[int]) -> None:
        for fact in facts:
            self._added.pop(fact, None)
            if _statements_of(self._details, fact):
                self._cleared.add(fact)
        self._dropped.update(attributes)

    def attribute_places(self, entity: int, name: str, text: str) -> list[int]:
        """Where an entity has this text in a key or name column."""
        cells = self._details.attributes
        own = _cells_of(cells, cells.names.index(name), entity)
        return [at for at in own if at not in self._dropped and cells.texts[cells.text_of.item(at)] == text]

    def applied(self) -> Details:
        details = self._restated() if self._added or self._cleared else self._details
        if not self._dropped:
            return details
        cells, columns = details.attributes, ("name_of", "owners", "text_of", "kind_of", "exact_of")
        kept: dict[str, Any] = {column: np.delete(getattr(cells, column), [*self._dropped]) for column in columns}
        return replace(details, attributes=replace(cells, **kept))

    def _restated(self) -> Details:
        """The statements are indexed anew, which numbers their names and texts as building the graph would."""
        import polars as pl

        details, cells = self._details, self._details.qualifiers
        new = [(fact, statement) for fact, statements in self._added.items() for statement in statements.values()]
        heads, relations, tails = np.array([fact for fact, _ in new], dtype=np.int32).reshape(-1, 3).T
        rows = pl.DataFrame(
            {
                "h": np.r_[details.stated_head, heads],
                "r": np.r_[details.stated_relation, relations],
                "t": np.r_[details.stated_tail, tails],
            }
        )
        more = qualifier_table(enumerate((statement for _, statement in new), len(details.stated_head)))
        texts = pl.Series(cells.texts.take(np.arange(len(cells.texts))), dtype=pl.String)
        before = {
            "statement": cells.owners,
            "name": pl.Series(cells.names, dtype=pl.String).gather(cells.name_of),
            "value": texts.gather(cells.text_of),
            "kind": pl.Series(DECLARED_KINDS).gather(cells.kind_of),
            "exact": texts.gather(cells.exact_of),
        }
        gone = [at for fact in self._cleared for at in _statements_of(details, fact)]
        kept = pl.DataFrame(before, schema=more.schema).filter(~np.isin(cells.owners, gone))
        stated = ("stated_relation", "stated_head", "stated_tail", "qualifiers")
        bare = replace(details, **{name: getattr(Details(), name) for name in stated})
        return with_statements(bare, rows.with_columns(statement=np.arange(rows.height)), [pl.concat([kept, more])])


def _statements_of(details: Details, fact: Fact) -> range:
    head, relation, tail = fact
    span = run_of(details.stated_relation, relation, 0, len(details.stated_relation))
    return range(*run_of(details.stated_tail, tail, *run_of(details.stated_head, head, *span)))


def _cells_of(cells: Cells, name: int, owner: int) -> range:
    return range(*run_of(cells.owners, owner, *run_of(cells.name_of, name, 0, len(cells.name_of))))


def _said(cells: Cells, statement: int) -> Said:
    return frozenset(
        (name, cells.texts[cells.text_of.item(at)])
        for number, name in enumerate(cells.names)
        for at in _cells_of(cells, number, statement)
    )
