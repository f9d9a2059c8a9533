"""Parsing a large column of numbers or dates after an edit, without reading all of its cells again.

A cell's shape is its text with the digits blanked out: "$9,999.99". For a column that was read with no note or doubt,
`parse_column` decides by how many cells have each shape. So it is given only the new cells and two of each shape. If
it finds the format unchanged, the other cells keep their values.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from walktalk.graph.arrays import Ints, distinct
from walktalk.graph.details import DECLARED_KINDS
from walktalk.graph.kinds.dates import YEAR_FIRST
from walktalk.graph.kinds.decide import parse_column
from walktalk.graph.kinds.parsed import Floats, Parsed, Texts

_DIGIT = r"[1-9]|\B0"  # a zero that leads stays, since 007 is a code and 0.125 has no thousands mark
_VALUES = ("numbers", "residuals", "ends", "local")  # the arrays of `Parsed`


class CellKeys(NamedTuple):
    """What tells a column's distinct cells apart, in terms that an edit does not change."""

    texts: Ints  # a node, or else `~` the number of a text that is no node
    exacts: Ints
    declared: Ints

    def places_of(self, other: "CellKeys") -> Ints:
        """Where each of the other cells is among these, or -1."""
        nodes, cells = (max(own.max(initial=0) for own in (sign * self.texts, sign * other.texts)) for sign in (1, -1))
        table = np.full(nodes + 1 + cells, -1, dtype=np.int32)
        table[self.texts] = np.arange(len(self.texts), dtype=np.int32)
        places = table.take(other.texts)
        places[(self.exacts.take(places) != other.exacts) | (self.declared.take(places) != other.declared)] = -1
        return places


class _Shapes(NamedTuple):
    numbers: Mapping[tuple[str, str, int], int]  # by the shapes of a text and its exact value, and the declared kind
    of: Ints  # [cells]


@dataclass(frozen=True)
class ParsedCells:
    keys: CellKeys
    parsed: Parsed
    shapes: _Shapes | None = None  # worked out at the first edit

    def after(self, keys: CellKeys, counts: Ints, texts_at: Callable[[Ints], Texts]) -> "ParsedCells | None":
        """The same for the column's cells after an edit, or None if all of them must be parsed."""
        form = self.parsed.format
        if form.kind not in ("number", "duration", "date") or form.note or form.doubt or form.clock or form.unit == "%":
            return None
        places = self.keys.places_of(keys)
        shapes, new = self._shapes(places, texts_at), np.flatnonzero(places < 0)
        everyone = np.arange(len(places))
        firsts, lasts = np.full((2, len(shapes.numbers)), -1)
        firsts[shapes.of[::-1]], lasts[shapes.of] = everyone[::-1], everyone
        firsts, lasts = firsts[firsts >= 0], lasts[lasts >= 0]
        read = distinct(np.concatenate([everyone[:3], firsts, lasts, new]))  # it takes three numbers to be years

        weights, unread = counts[read], counts.copy()
        unread[read] = 0
        weights[read.searchsorted(firsts)] += np.bincount(shapes.of, unread).astype(weights.dtype)[shapes.of[firsts]]
        texts = replace(texts_at(read), counts=weights)
        sample = parse_column(texts)
        if sample.format != form or (form.kind == "date" and not _are_year_first(texts, sample)):
            return None
        values: dict[str, Floats] = {}
        for name in _VALUES:
            old, own = getattr(self.parsed, name), getattr(sample, name)
            if (old is None) != (own is None):
                return None
            if own is not None:
                values[name] = old.take(places)
                values[name][read] = own
        return ParsedCells(keys, Parsed(form, **values), shapes=shapes)

    def _shapes(self, places: Ints, texts_at: Callable[[Ints], Texts]) -> _Shapes:
        """Those of the cells that are at `places` among these."""
        numbers, known = self.shapes or ({}, np.full(len(self.keys.texts), -1, dtype=np.int32))
        numbers, found = dict(numbers), np.where(places < 0, -1, known.take(places))
        texts = texts_at(unknown := np.flatnonzero(found < 0))
        shown, exact = (own.str.replace_all(_DIGIT, "9").to_list() for own in (texts.shown, texts.exact))
        shapes = zip(shown, exact, texts.declared.tolist(), strict=True)
        found[unknown] = [numbers.setdefault(shape, len(numbers)) for shape in shapes]
        return _Shapes(numbers, found)


def _are_year_first(texts: Texts, parsed: Parsed) -> bool:
    """Whether a column's dates mean the same whatever their digits prove about the order of day and month."""
    cells = zip(texts.shown, texts.exact, texts.declared.tolist(), np.isnan(parsed.numbers).tolist(), strict=True)
    return all(
        is_missing or re.match(YEAR_FIRST, exact if exact and DECLARED_KINDS[declared] == "date" else shown)
        for shown, exact, declared, is_missing in cells
    )
