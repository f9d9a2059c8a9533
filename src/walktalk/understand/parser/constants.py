"""A number, amount or period of a message, as the constant that one column is compared with."""

from datetime import date

import numpy as np

from walktalk.graph.column import Column
from walktalk.graph.kinds.units import is_currency
from walktalk.understand.literals import Literal
from walktalk.understand.parser.form import NoForm

PLAUSIBLE = 3  # times beyond a column's values, up to which an amount is taken to be in that column's unstated unit


def constants_of(literal: Literal, kind: str, column: Column | None) -> list[int | float | str]:
    """One constant, or the two ends of a period. There is no column for a computed value."""
    if literal.number is None:
        assert literal.days is not None
        return _ends(*literal.days, kind)
    number = _plain(literal.number)
    if kind in ("text", "link"):
        return [str(number)]
    return [_amount(number, literal.unit, column) if literal.unit and column is not None else number]


def _ends(first: date, last: date, kind: str) -> list[int | float | str]:
    if kind != "date" and first != last and (first.month, first.day, last.month, last.day) != (1, 1, 12, 31):
        raise NoForm("a part of a year against whole years")
    return list(dict.fromkeys(day.isoformat() if kind == "date" else day.year for day in (first, last)))


def _amount(number: float, unit: str, column: Column) -> int | float | str:
    """Against money, "pounds" are no weight and "2m" is no length. "2 hours" is not 2 against bare minutes."""
    own = column.format.unit
    if is_currency(own) and unit in ("lb", "m"):
        return number if unit == "lb" else f"{number} million"
    if own or column.format.kind != "number":
        return f"{number} {unit}"
    values = column.numbers[~np.isnan(column.numbers)]
    low, high = values.min(initial=np.inf), values.max(initial=-np.inf)
    if unit == "%" and high <= 1:
        return _plain(number / 100)
    if unit == "m" and high >= 100_000:
        return _plain(number * 1e6)
    if not (is_currency(unit) or unit == "years" or low / PLAUSIBLE <= number <= high * PLAUSIBLE):
        raise NoForm("the column is in some other unit")
    return number


def _plain(number: float) -> int | float:
    return int(number) if float(number).is_integer() else number
