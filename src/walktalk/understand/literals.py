"""The numbers, amounts, dates and periods that a message spells out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Literal as OneOf

from walktalk.understand.amounts import amounts, in_digits, ordinals
from walktalk.understand.periods import months, periods

YEARS = range(1000, 2201)


@dataclass(frozen=True)
class Literal:
    start: int  # characters of the message
    end: int
    kind: OneOf["number", "ordinal", "period", "month"]
    number: float | None = None  # "2.5k" is 2500, "second" 2, "March" 3, "1999" 1999; None for other periods
    unit: str = ""  # as a column's constant takes it: "minutes", "kg", "$", "%"
    days: tuple[date, date] | None = None  # a period's first and last day. A number that may be a year has them too


def literals(text: str, now: datetime) -> list[Literal]:
    """In the message's order. No two overlap, unless the same words have two meanings.

    >>> [(found.kind, found.number, found.unit) for found in literals("the third over 2kg", datetime(2025, 1, 1))]
    [('ordinal', 3.0, ''), ('number', 2.0, 'kg')]
    """
    digits, starts, ends = in_digits(text)
    kept: list[Literal] = []
    taken = bytearray(len(digits))
    for readings in _by_precedence(digits, now.date()):
        start, end = readings[0].start, readings[0].end
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            kept += [replace(reading, start=starts[start], end=ends[end - 1]) for reading in readings]
    return sorted(kept, key=lambda literal: literal.start)


def _by_precedence(text: str, today: date) -> Iterator[list[Literal]]:
    """The meanings of each span. Dates come first, so that their parts are not also numbers."""
    for (start, end), meanings in periods(text, today):
        yield [Literal(start, end, "period", days=days) for days in meanings]
    for (start, end), month in months(text):
        yield [Literal(start, end, "month", month)]
    for (start, end), place in ordinals(text):
        yield [Literal(start, end, "ordinal", place)]
    for (start, end), numbers, unit in amounts(text):
        yield [Literal(start, end, "number", n, unit, None if unit else _as_year(n)) for n in numbers]


def _as_year(number: float) -> tuple[date, date] | None:
    return (date(int(number), 1, 1), date(int(number), 12, 31)) if number % 1 == 0 and int(number) in YEARS else None
