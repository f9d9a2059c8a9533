"""Arithmetic, parts of dates and aggregates, on arrays of values."""

from collections.abc import Sequence
from datetime import datetime
from functools import reduce

import numpy as np

from walktalk.graph.arrays import Ints
from walktalk.query.evidence import gathered, together
from walktalk.query.plan import Aggregate, Arithmetic, DatePart
from walktalk.query.values import MISSING, Floats, Values, first_of_each, pick

DAY = 86_400  # seconds
_OPERATORS = {"add": np.add, "subtract": np.subtract, "multiply": np.multiply, "divide": np.divide}


def arithmetic(expression: Arithmetic, operands: Sequence[Values]) -> Values:
    """A missing operand gives a missing result, and so does division by zero."""
    is_sum = expression.operator in ("add", "subtract")
    like = expression.column if is_sum else None
    numbers = [operand.floats(like) for operand in operands]
    if like is None:  # unless all are percentages, 12% is 0.12
        numbers = [
            own * (operand.column.factor if operand.column else 1)
            for own, operand in zip(numbers, operands, strict=True)
        ]
    with np.errstate(all="ignore"):
        result = reduce(_OPERATORS[expression.operator], numbers)
    if expression.operands[0].kind == "date":
        result = result / DAY
    proof = together(*(operand.proof for operand in operands))
    return Values(column=expression.column, numbers=np.where(np.isfinite(result), result, np.nan), proof=proof)


def date_part(expression: DatePart, dates: Values, now: datetime) -> Values:
    numbers = dates.floats()
    if expression.date.kind == "year":
        return Values(numbers=now.year - numbers if expression.part == "age" else numbers, proof=dates.proof)
    if dates.rows is not None:  # the day where it happened, and not in UTC
        numbers = pick(dates.cells()[0].local_times, dates.rows, np.nan)
    days = (np.nan_to_num(numbers) // DAY).astype(np.int64).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    year, month = months.astype(np.int64) // 12 + 1970, months.astype(np.int64) % 12 + 1
    day = (days - months).astype(np.int64) + 1
    age = now.year - year - (month * 100 + day > now.month * 100 + now.day)
    part = {"year": year, "month": month, "day": day, "age": age}[expression.part]
    return Values(numbers=np.where(np.isnan(numbers), np.nan, part), proof=dates.proof)


def aggregated(expression: Aggregate, values: Values, owners: Ints, size: int, known_different: bool) -> Values:
    """A count, sum or average of each owner's values. Where it has none, a count is 0 and the others are missing."""
    proof = gathered(values.proof, owners)
    if expression.function == "count":
        counted = np.flatnonzero(values.present())
        if not known_different:
            counted = counted[first_of_each(owners[counted], values.identity()[counted])]
        return Values(numbers=np.bincount(owners[counted], minlength=size).astype(float), proof=proof)
    numbers = values.floats()
    known = ~np.isnan(numbers)
    owners, numbers = owners[known], numbers[known]
    counts = np.bincount(owners, minlength=size)
    sums = _sums(owners, numbers, size)
    result = sums / np.maximum(counts, 1) if expression.function == "average" else sums
    return Values(column=expression.column, numbers=np.where(counts > 0, result, np.nan), proof=proof)


def _sums(owners: Ints, numbers: Floats, size: int) -> Floats:
    """Coarse parts add up with no rounding, and the remainders are too small for theirs to show."""
    coarse = np.rint(numbers * 1024) / 1024
    return (np.bincount(owners, coarse, size) + np.bincount(owners, numbers - coarse, size)).astype(float)


def least_of_each(keys: Floats, owners: Ints, size: int) -> Ints:
    """For each owner, the place of its least finite key, or -1."""
    least = np.full(size, np.inf)
    np.minimum.at(least, owners, keys)
    winners = np.flatnonzero((keys == least[owners]) & np.isfinite(keys))[::-1]
    places = np.full(size, MISSING)
    places[owners[winners]] = winners
    return places
