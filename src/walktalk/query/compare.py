"""Comparing values, row by row: with constants, with other values, and with the values of a sub-query."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import is_in
from walktalk.query.evidence import Citations, only, together
from walktalk.query.plan import Constant, Kind
from walktalk.query.values import Flags, Floats, Truth, Values, pick, rounded

SIGNS = {"is": "=", "above": ">", "below": "<", "at_least": ">=", "at_most": "<="}
FEW_CONSTANTS = 8  # so many texts are each compared with the whole column, and more are looked up in a set
TEXT_TESTS = ("contains", "starts_with", "ends_with")
_FUNCTIONS = {
    "is": operator.eq,
    "above": operator.gt,
    "below": operator.lt,
    "at_least": operator.ge,
    "at_most": operator.le,
}


def _truth(hit: Flags, known: Flags, *sides: Values) -> Truth:
    return Truth(hit & known, ~hit & known, together(*(side.proof for side in sides)))


def with_constants(values: Values, name: str, constants: Sequence[Constant]) -> Truth:
    """Whether each value compares so with any of the constants. Missing values and stray cells are unknown."""
    if name in TEXT_TESTS:
        return _truth(_text_test(values, name, str(constants[0].given)), values.present(), values)
    if values.entities is not None:
        wanted = [entity for constant in constants for entity in constant.entities]
        hit = values.entities == wanted[0] if len(wanted) == 1 else is_in(values.entities, wanted)
        return _truth(hit, values.present(), values)
    hit = np.zeros(len(values), bool)
    if values.numbers is not None:
        numbers = rounded(values.numbers)
        for constant in constants:
            hit |= _with_span(numbers, name, constant)
        return _truth(hit, values.present(), values)
    column, rows = values.cells()
    there = np.flatnonzero(rows >= 0)
    if (
        len(constants) > FEW_CONSTANTS
        and all(isinstance(constant.given, str) for constant in constants)
        and column.property.kind == "text"
    ):
        texts = {str(constant.given).lower() for constant in constants}
        codes, places = np.unique(column.codes[rows[there]], return_inverse=True)
        hit[there] = np.array([column.texts[code].lower() in texts for code in codes.tolist()], bool)[places]
        return _truth(hit, rows >= 0, values)
    for constant in constants:
        hit[there] |= column.compare(SIGNS[name], constant.given, rows[there], fold=True)
    known = rows >= 0 if column.property.kind == "text" else hit | ~np.isnan(values.floats())
    return _truth(hit, known, values)


def _with_span(numbers: Floats, name: str, constant: Constant) -> Flags:
    """A constant is a point, or a period that includes its start and not its end."""
    before = numbers < constant.low
    after = numbers > constant.low if constant.low == constant.high else numbers >= constant.high
    return {"is": ~before & ~after, "above": after, "below": before, "at_least": ~before, "at_most": ~after}[name]


def _text_test(values: Values, name: str, part: str) -> Flags:
    column, rows = values.cells()
    hit = rows >= 0
    hit[hit] = column.compare("contains", part, rows[hit])
    if name != "contains":
        test = str.startswith if name == "starts_with" else str.endswith
        codes, numbers = np.unique(column.codes[rows[hit]], return_inverse=True)
        hit[hit] = np.array([test(column.texts[code].lower(), part.lower()) for code in codes.tolist()], bool)[numbers]
    return hit


def comparable(left: Values, right: Values, kind: Kind, any_case: bool = True) -> list[NDArray[Any]]:
    """Both sides as numbers on one scale, with NaN for what is missing."""
    if any(side.column is not None and not len(side.column) for side in (left, right)):
        return [np.where(left.present(), 0.0, np.nan), np.where(right.present(), 1.0, np.nan)]  # one has no values
    if left.entities is not None and right.entities is not None:
        return [np.where(side >= 0, side, np.nan) for side in (left.entities, right.entities)]
    if kind == "text":
        return _text_ranks((left, right), any_case)
    if left.rows is not None and right.rows is not None and left.column is right.column:
        ranks = (pick(left.cells()[0].ranks, side) for side in (left.rows, right.rows))  # exact, however long
        return [np.where(side >= 0, side, np.nan) for side in ranks]
    target = left.column if left.numbers is not None or right.numbers is None else right.column
    if left.numbers is None and right.numbers is None and right.cells()[0].property.kind == "date":
        target = right.column
    numbers = [left.floats(target), right.floats(target)]
    return numbers if left.numbers is None and right.numbers is None else [rounded(side) for side in numbers]


def _text_ranks(sides: Sequence[Values], any_case: bool) -> list[NDArray[Any]]:
    texts, numbers = [], []
    for column, rows in (side.cells() for side in sides):
        codes, number = np.unique(pick(column.codes, rows), return_inverse=True)
        written = [None if code < 0 else column.texts[code] for code in codes.tolist()]
        texts.append([text and text.lower() for text in written] if any_case else written)
        numbers.append(number)
    rank = {text: at for at, text in enumerate(sorted({text for own in texts for text in own if text is not None}))}
    return [
        np.array([np.nan if text is None else rank[text] for text in own], float)[number]
        for own, number in zip(texts, numbers, strict=True)
    ]


def with_values(left: Values, name: str, right: Values, kind: Kind) -> Truth:
    ours, theirs = comparable(left, right, kind, any_case=name == "is")
    return _truth(_FUNCTIONS[name](ours, theirs), ~np.isnan(ours) & ~np.isnan(theirs), left, right)


def among(left: Values, right: Values, kind: Kind) -> Truth:
    """Whether each value is one of a sub-query's."""
    ours, theirs = comparable(left, right, kind)
    truth = _truth(np.isin(ours, theirs), ~np.isnan(ours), left)

    def cite_matches(places: Any, citations: Citations) -> None:
        right.proof(citations.sample(np.flatnonzero(np.isin(theirs, ours[places]))), citations)

    def cite_all(places: Any, citations: Citations) -> None:
        if len(places):
            right.proof(citations.sample(np.arange(len(right))), citations)

    proof = together(truth.proof, only(cite_matches, truth.true), only(cite_all, truth.false))
    return Truth(truth.true, truth.false, proof)


def both(truths: Sequence[Truth]) -> Truth:
    """Three-valued AND. A false row cites only the parts that are false."""
    true = np.logical_and.reduce([truth.true for truth in truths])
    false = np.logical_or.reduce([truth.false for truth in truths])
    return Truth(true, false, together(*(only(truth.proof, truth.false | ~false) for truth in truths)))


def negated(truth: Truth) -> Truth:
    return Truth(truth.false, truth.true, truth.proof)


def either(truths: Sequence[Truth]) -> Truth:
    return negated(both([negated(truth) for truth in truths]))
