"""The arrays that the executor passes around: a value for each row, or a truth value for each."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints
from walktalk.graph.column import Column
from walktalk.query.evidence import Proof, no_proof, through
from walktalk.query.plan import Hop

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

MISSING = -1
DIGITS = 14  # a computed number is exact to so many, which makes 0.1 + 0.2 equal to 0.3


def pick(array: NDArray[Any], index: Ints, missing: Any = MISSING) -> NDArray[Any]:
    """`array[index]`, with `missing` where the index is -1.

    >>> pick(np.array([7, 8]), np.array([1, -1])).tolist()
    [8, -1]
    """
    if not len(array):
        return np.full(len(index), missing, array.dtype)
    picked: NDArray[Any] = array[index]
    picked[index < 0] = missing
    return picked


def flags(size: int, places: Ints) -> Flags:
    marked = np.zeros(size, bool)
    marked[places] = True
    return marked


def rounded(numbers: Floats) -> Floats:
    """Without the last digits, where binary arithmetic leaves its errors. Whole numbers stay as they are.

    >>> rounded(np.array([0.1 + 0.2, 2.0**53])).tolist()
    [0.3, 9007199254740992.0]
    """
    rough = np.flatnonzero(np.isfinite(numbers) & (numbers != np.rint(numbers)) & (np.abs(numbers) > 1e-200))
    if not len(rough):
        return numbers
    scale = 10.0 ** np.maximum(DIGITS - 1 - np.floor(np.log10(np.abs(numbers[rough]))), 0)
    numbers = numbers.copy()
    numbers[rough] = np.rint(numbers[rough] * scale) / scale
    return numbers


def numbered(*keys: NDArray[Any]) -> tuple[Ints, Ints]:
    """Number the different rows of some key columns in order: each row's number, and each number's first row.

    >>> [part.tolist() for part in numbered(np.array([5, 2, 5]), np.array([1, 1, 1]))]
    [[1, 0, 1], [1, 0]]
    """
    size = len(keys[0])
    combined, span = np.zeros(size, np.int64), 1
    for key in keys if size else ():
        if key.dtype.kind == "f":
            key = np.unique(key, return_inverse=True)[1]
        low = int(key.min())
        width = int(key.max()) - low + 1
        if span * width >= 2**62:
            combined, span = np.unique(combined, return_inverse=True)[1], size
        combined, span = combined * width + (key - low), span * width
    if span > 4 * size:
        _, firsts, numbers = np.unique(combined, return_index=True, return_inverse=True)
        return numbers, firsts
    first_of = np.full(span, size)  # few enough keys to count them out, which needs no sort
    np.minimum.at(first_of, combined, np.arange(size))
    used = first_of < size
    return (np.cumsum(used) - 1)[combined], first_of[used]


def first_of_each(*keys: NDArray[Any]) -> Ints:
    """The first row of each different row of some key columns, in the rows' order."""
    return np.sort(numbered(*keys)[1])


@dataclass(frozen=True)
class Values:
    """One value for each row: entities, or cells of a column, or computed numbers.

    Entities that were reached by a link have both `entities` and the `rows` of that link's column.
    """

    entities: Ints | None = None
    column: Column | None = None  # for computed numbers, the column whose unit they have
    rows: Ints | None = None
    numbers: Floats | None = None  # NaN is missing
    hop: Hop | None = None  # the one by which they were reached
    statements: Ints | None = None  # of that hop's fact, once each has its own row
    proof: Proof = no_proof

    def __len__(self) -> int:
        return len(next(array for array in (self.entities, self.rows, self.numbers) if array is not None))

    def take(self, index: Ints) -> "Values":
        """The values at these places, and a missing one for -1."""
        entities, rows, statements = (
            None if array is None else pick(array, index) for array in (self.entities, self.rows, self.statements)
        )
        numbers = None if self.numbers is None else pick(self.numbers, index, np.nan)
        return Values(entities, self.column, rows, numbers, self.hop, statements, through(self.proof, index))

    def present(self) -> Flags:
        if self.numbers is not None:
            return ~np.isnan(self.numbers)
        return (self.cells()[1] if self.entities is None else self.entities) >= 0

    def cells(self) -> tuple[Column, Ints]:
        assert self.column is not None
        assert self.rows is not None
        return self.column, self.rows

    def nodes(self) -> Ints:
        """The entity or value node of each, or -1 where it has none."""
        if self.entities is not None:
            return self.entities
        if self.rows is None:
            return np.full(len(self), MISSING)
        return pick(self.cells()[0].nodes, self.rows)

    def floats(self, like: Column | None = None) -> Floats:
        """As numbers, in the unit of another column if given. NaN is missing, or a stray cell such as "n/a"."""
        if self.numbers is not None:
            return self.numbers
        column, rows = self.cells()
        if not len(column):
            return np.full(len(rows), np.nan)
        return pick(column.numbers if like is None or like is column else column.numbers_like(like), rows, np.nan)

    def identity(self) -> NDArray[Any]:
        """Keys that are equal where the values are. Namesakes differ, and so do stray cells."""
        if self.numbers is not None:
            return rounded(self.numbers)
        if self.entities is not None:
            return self.entities
        column, rows = self.cells()
        ranks = pick(column.ranks, rows)
        stray = np.flatnonzero((ranks < 0) & (rows >= 0))
        ranks[stray] = MISSING - 1 - column.codes[rows[stray]]
        return ranks


@dataclass(frozen=True)
class Truth:
    """For each row, true, false or (where neither is set) unknown."""

    true: Flags
    false: Flags
    proof: Proof = no_proof

    def unknown(self) -> Flags:
        return ~(self.true | self.false)

    def take(self, index: Ints) -> "Truth":
        return Truth(self.true[index], self.false[index], through(self.proof, index))
