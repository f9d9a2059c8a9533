"""What can be done with each kind of value: which constants fit it, and what arithmetic and aggregates give."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from walktalk.errors import WalktalkError
from walktalk.query.compare import SIGNS
from walktalk.query.names import problem, quoted
from walktalk.query.plan import Aggregate, Arithmetic, Constant, Expression, Follow, Kind, Subquery, Test

Given = bool | int | float | str

NUMERIC = ("number", "year", "truth")
_NO_ROWS = np.zeros(0, np.int64)
_WORDS = {"link": "an entity", "text": "a text", "truth": "a truth value"}


def a_kind(kind: Kind) -> str:
    return _WORDS.get(kind, f"a {kind}")


def is_blank(expression: Expression) -> bool:
    """Whether it reads a column with no cells, which shows no kind and so may be taken for any."""
    return expression.column is not None and not len(expression.column)


def is_stored(expression: Expression) -> bool:
    """Whether its values are a column's own cells, and not computed."""
    match expression:
        case Subquery():
            return is_stored(expression.plan.show[0])
        case Aggregate():
            return expression.function in ("minimum", "maximum") and is_stored(expression.value)
    return isinstance(expression, Follow)


def plain_number(given: Given, field: str) -> Constant:
    with suppress(ValueError, OverflowError):
        if not isinstance(given, bool) and math.isfinite(number := float(given)):
            return Constant(given, "number", number, number)
    raise problem(field, f"{quoted(given)} is not a number")


def constant_like(given: Given, value: Expression, operator: str, field: str) -> Constant:
    """A constant, read as the values that it is compared with are."""
    column = value.column
    if column is None:
        return plain_number(given, field)
    if is_blank(value):
        return Constant(given, value.kind)
    if value.kind == "text" and isinstance(given, bool):
        raise problem(field, "cannot compare a text with a truth value")
    low = high = 0.0
    try:
        if value.kind != "text":
            low, high = column.parse(given)
        elif operator != "is" and not isinstance(given, str):  # only codes such as 007 are above or below a number
            column.compare(SIGNS[operator], given, _NO_ROWS)
    except WalktalkError as error:
        # A stray cell, such as "n/a" among numbers, may be asked for as it is written.
        if operator != "is" or not isinstance(value, Follow) or not _is_stray(value, given):
            raise problem(field, str(error)) from None
    return Constant(given, value.kind, low, high, unit=value.unit, column=column)


def _is_stray(value: Follow, given: Given) -> bool:
    with suppress(WalktalkError):
        return value.column is not None and bool(value.column.compare("=", given).any())
    return False


def check_comparable(left: Expression, right: Expression, field: str) -> None:
    kinds = {side.kind for side in (left, right) if not is_blank(side)}
    year_with_date = kinds == {"year", "date"} and is_stored(left) and is_stored(right)
    if len(kinds) > 1 and not kinds <= set(NUMERIC) and not year_with_date:
        raise problem(field, f"cannot compare {a_kind(left.kind)} with {a_kind(right.kind)}")
    if not is_stored(left) and not is_stored(right):
        _check_units([left, right], field)


def _check_units(values: Sequence[Expression], field: str) -> None:
    if len(units := sorted({value.unit for value in values if value.unit})) > 1:
        raise problem(field, f"these computed values are in different units: {' and '.join(units)}")


def arithmetic(operator: Any, operands: Sequence[Expression | Given], field: str) -> Arithmetic:
    values = [operand for operand in operands if not isinstance(operand, Given)]
    kinds = {value.kind for value in values if not is_blank(value)}
    if kinds == {"date"} and operator == "subtract" and len(operands) == 2:
        return Arithmetic(operator, _typed(operands, values[0], field), "number", "days")
    if wrong := sorted(kinds - {*NUMERIC, "duration"}):
        hint = "; one date can be subtracted from another" * (wrong[0] == "date")
        raise problem(field, f"cannot {operator} {a_kind(wrong[0])}{hint}")
    measured = [value for value in values if value.column is not None and value.kind in ("number", "duration")]
    like = None
    if operator in ("add", "subtract"):
        if "duration" in kinds and len(kinds) > 1:
            raise problem(field, f"cannot {operator} a duration and a number")
        percentages = [value for value in measured if value.column is not None and value.column.factor != 1]
        if measured and "year" not in kinds and len(percentages) in (0, len(operands)):
            like = next((value for value in measured if value.unit), measured[0])
            _check_units([like, *(value for value in values if not is_stored(value))], field)
        typed = _typed(operands, like, field)
    else:
        typed = _typed(operands, None, field)
        # Money times a count is money, and so is money divided by one.
        with_unit = [value for value in measured if value.kind == "duration" or value.unit not in (None, "%")]
        if len(with_unit) == 1 and (operator == "multiply" or with_unit[0] is operands[0]):
            like = with_unit[0]
    if like is None:
        return Arithmetic(operator, typed, "number")
    return Arithmetic(operator, typed, like.kind, like.unit, like.column)


def _typed(operands: Sequence[Expression | Given], like: Expression | None, field: str) -> tuple[Expression, ...]:
    def typed(at: int, given: Given) -> Constant:
        place = f"{field}.{at}"
        return plain_number(given, place) if like is None else constant_like(given, like, "above", place)

    return tuple(typed(at, operand) if isinstance(operand, Given) else operand for at, operand in enumerate(operands))


def aggregate(function: Any, value: Expression, over: Follow | None, where: Test | None, field: str) -> Aggregate:
    if function == "count" or (is_blank(value) and function in ("sum", "average")):
        return Aggregate(function, value, over, where, "number")
    ordered = function in ("minimum", "maximum")
    if value.kind == "link" or (value.kind == "text" and not ordered) or (value.kind, function) == ("date", "sum"):
        raise problem(field, f"cannot take the {function} of {a_kind(value.kind)}")
    if value.kind in ("year", "truth") and not ordered:
        return Aggregate(function, value, over, where, "number")
    return Aggregate(function, value, over, where, value.kind, value.unit, value.column)
