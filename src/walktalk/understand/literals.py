"""The numbers, amounts, dates and periods that a message spells out."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal as OneOf


@dataclass(frozen=True)
class Literal:
    start: int  # characters of the message
    end: int
    kind: OneOf["number", "ordinal", "period", "month"]
    number: float | None = None  # "2.5k" is 2500, "second" 2, "March" 3, "1999" 1999; None for other periods
    unit: str = ""  # as a column's constant takes it: "minutes", "kg", "$", "%"
    days: tuple[date, date] | None = None  # a period's first and last day. A number that may be a year has them too


def literals(text: str, now: datetime) -> list[Literal]:
    raise NotImplementedError
