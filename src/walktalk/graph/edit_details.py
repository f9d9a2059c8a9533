"""The part of a log of edits that concerns a graph's statements and attributes."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from walktalk.graph.arrays import Ints, Splice
from walktalk.graph.build import Qualified, Value, qualifiers_of
from walktalk.graph.details import DECLARED_KINDS, Cells, Details
from walktalk.graph.graph import Fact

Said = frozenset[tuple[str, str]]  # a statement's qualifiers, as pairs of a name and a text
_PLAIN = Qualified("", "", "")
_COLUMNS = ("name_of", "owners", "text_of", "kind_of", "exact_of")  # of `Cells`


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
        stored = range(0) if fact in self._cleared else self._details.statements_of(*fact)
        if not (stored or fact in self._added):
            if not statement.qualifiers:
                return
            self._added[fact] = {frozenset(): _PLAIN} if known else {}
        said = frozenset((name, value.text) for name, value in qualifiers_of(statement))
        if all(said != _said(self._details.qualifiers, at) for at in stored):
            self._added.setdefault(fact, {}).setdefault(said, statement)

    def remove(self, facts: Iterable[Fact], attributes: Iterable[int]) -> None:
        for fact in facts:
            self._added.pop(fact, None)
            if self._details.statements_of(*fact):
                self._cleared.add(fact)
        self._dropped.update(attributes)

    def attribute_places(self, entity: int, name: str, text: str) -> list[int]:
        """Where an entity has this text in a key or name column."""
        cells = self._details.attributes
        own = cells.of(cells.names.index(name), entity)
        return [at for at in own if at not in self._dropped and cells.texts[cells.text_of.item(at)] == text]

    def applied(self) -> Details:
        details = self._restated() if self._added or self._cleared else self._details
        if not self._dropped:
            return details
        cells = details.attributes
        kept: dict[str, Any] = {column: np.delete(getattr(cells, column), [*self._dropped]) for column in _COLUMNS}
        return replace(details, attributes=replace(cells, **kept))

    def _restated(self) -> Details:
        """A fact's new statements follow those that it keeps."""
        details, facts = self._details, sorted(self.restated, key=lambda fact: (fact[1], fact))
        stored = [details.statements_of(*fact) for fact in facts]
        starts = np.array(
            [own.start if fact in self._cleared else own.stop for fact, own in zip(facts, stored, strict=True)]
        )
        stops = np.array([own.stop for own in stored])
        new = [(at, statement) for at, fact in enumerate(facts) for statement in self._added.get(fact, {}).values()]
        cut_of = np.array([at for at, _ in new], dtype=np.int64)
        splice = Splice(starts, stops, np.bincount(cut_of, minlength=len(facts)))
        heads, relations, tails = np.array(facts)[cut_of].T

        # Until the last step, the new statements are numbered after the old ones.
        count = len(details.stated_head)
        cells = _with_cells(details.qualifiers, starts, stops, dict(enumerate(new, count)))
        order = splice(np.arange(count), count + np.arange(len(new)))
        numbers = np.zeros(count + len(new), dtype=np.int32)
        numbers[order] = np.arange(len(order))
        return replace(
            details,
            stated_relation=splice(details.stated_relation, relations),
            stated_head=splice(details.stated_head, heads),
            stated_tail=splice(details.stated_tail, tails),
            qualifiers=replace(cells, owners=numbers.take(cells.owners)),
        )


def _with_cells(cells: Cells, starts: Ints, stops: Ints, new: dict[int, tuple[int, Qualified]]) -> Cells:
    """The cells without those of some ranges of owners. Each `new` owner's cells go in place of the range it names."""
    given: dict[tuple[int, str, str], tuple[int, Value]] = {}
    for owner, (cut, statement) in new.items():
        for name, value in qualifiers_of(statement):
            given.setdefault((owner, name, value.text), (cut, value))
    names = {name: at for at, name in enumerate(dict.fromkeys([*cells.names, *(name for _, name, _ in given)]))}
    values = [value for _, value in given.values()]
    texts = dict.fromkeys([*(value.text for value in values), *(value.exact for value in values if value.exact)])
    numbers = {"": 0} | cells.texts.numbers(texts)
    unknown = [text for text in texts if text not in numbers]
    numbers |= {text: number for number, text in enumerate(unknown, len(cells.texts))}
    rows = [
        (cut, names[name], owner, numbers[text], DECLARED_KINDS.index(value.kind), numbers[value.exact])
        for (owner, name, text), (cut, value) in given.items()
    ]
    cuts, *columns = np.array(sorted(rows, key=lambda row: row[1]), dtype=np.int64).reshape(-1, 6).T
    firsts, ends = np.concatenate([cells.runs(name, starts, stops) for name in range(len(names))], axis=1)
    splice = Splice(firsts, ends, np.bincount(columns[0] * len(starts) + cuts, minlength=len(firsts)))
    arrays = (splice(getattr(cells, name), column) for name, column in zip(_COLUMNS, columns, strict=True))
    return Cells(tuple(names), cells.texts.extended(unknown), *arrays)


def _said(cells: Cells, statement: int) -> Said:
    return frozenset(
        (name, cells.texts[cells.text_of.item(at)])
        for number, name in enumerate(cells.names)
        for at in cells.of(number, statement)
    )
