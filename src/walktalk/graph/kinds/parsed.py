"""What a column's parser is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints
from walktalk.graph.details import Conventions
from walktalk.graph.lazy import pl

Kind = Literal["link", "number", "year", "date", "duration", "truth", "text"]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


class Span(NamedTuple):
    """What a constant stands for: the point `low` if the two are equal, and else from `low` up to but not `high`."""

    low: float
    high: float


@dataclass(frozen=True)
class Texts:
    """The distinct cells of one column."""

    heading: str
    shown: "pl.Series"  # as the source writes them
    counts: Ints  # how often each occurs
    declared: Ints  # each one's place in `DECLARED_KINDS`
    exact: "pl.Series"  # the exact value that the source gives, or ""
    conventions: Conventions = field(default_factory=Conventions)  # what the user said
    neighbours: Callable[[], Conventions] = Conventions  # what the rest of the table shows; only asked if in doubt


@dataclass(frozen=True)
class Format:
    """How a column writes its values."""

    kind: Kind
    unit: str = ""
    magnitude: int = 0  # 6 under a heading such as "Population (millions)"
    decimal: str = "point"  # or "comma"
    dates: str | None = None  # "day-first" or "month-first", if known
    clock: str = ""  # for a duration, "h:mm", "m:ss" or "h:mm:ss" where it is written so
    note: str = ""  # what was assumed, or left out
    doubt: str = ""  # why the values cannot be compared


@dataclass(frozen=True)
class Parsed:
    """The values of a column's distinct cells."""

    format: Format
    numbers: Floats  # NaN for a cell that is not of the column's kind
    residuals: Floats | None = None  # for integers too large for a float: what is left of each beyond `numbers`
    ends: Floats | None = None  # for dates: where the day, month or year that each one names is over
    local: Floats | None = None  # for times with a zone, whose `numbers` are in UTC: what the clock showed


def settled(votes: dict[str, bool], said: str | None, neighbours: Callable[[], str | None]) -> str | None:
    """Which of two conventions a column follows: the one that its cells prove, the user's, or its neighbours'."""
    proven = [convention for convention, voted in votes.items() if voted]
    if len(proven) == 1:
        return proven[0]
    return said or (None if proven else neighbours())


def floats(column: "pl.Series") -> Floats:
    """A writable array of numbers or of their texts, with NaN for a null and for anything else."""
    numbers = np.array(column.cast(pl.Float64, strict=False).fill_null(np.nan).to_numpy(), dtype=np.float64)
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def matching(texts: "pl.Series", pattern: str) -> Mask:
    """Which texts the pattern is found in."""
    return np.array(texts.str.contains(pattern).fill_null(False).to_numpy(), dtype=bool)


def without_noise(numbers: Floats) -> Floats:
    """Products rounded to the digits that a float holds, so that 1.1 kg is 1100 g and not 1100.0000000000002 g."""
    return np.array([float(f"{number:.14g}") for number in numbers.tolist()], dtype=np.float64)
