"""Numbers for texts that come in batches, and columns of text as a graph stores them."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from walktalk.graph import spill
from walktalk.graph.arrays import Ints, ranges, run_starts
from walktalk.graph.memory import reserve
from walktalk.graph.strings import Strings


class Numbering:
    """Numbers texts by their first appearance. It holds each distinct text once, as a category of Polars'."""

    def __init__(self, what: str = "other distinct texts", *, empty_first: bool = False) -> None:
        """`what` is the entry of `memory.COSTS` that each new text counts as."""
        self._what, self._type = what, pl.Categorical(pl.Categories.random())
        self._texts = pl.Series("text", [""] * empty_first, dtype=self._type)  # the categories last as long as this

    def __len__(self) -> int:
        return len(self._texts)

    def of(self, texts: pl.Series) -> Ints:
        """Each text's number. The texts hold no null."""
        categories = texts.rechunk().cast(self._type)
        numbers: Ints = categories.to_physical().to_numpy().astype(np.int32)
        if len(new := np.flatnonzero(numbers >= len(self))):
            rows = np.zeros(numbers[new].max() + 1 - len(self), dtype=np.uint32)  # one that has each new text
            rows[numbers[new] - len(self)] = new
            self._texts.append(categories[rows])
            reserve(len(rows), self._what, int(texts[rows].estimated_size()))
        return numbers

    def texts(self) -> pl.Series:
        """In the order of their numbers."""
        return self._texts.cast(pl.String)

    def packed(self) -> Strings:
        return packed(self._texts)


class TextIndex:
    """Texts, made ready once for many batches to be looked up. A join or `is_in` would hash them anew each time."""

    def __init__(self, texts: pl.Series) -> None:
        hashes = texts.hash().to_numpy()
        self._texts, self._order = texts.rechunk(), np.argsort(hashes).astype(np.uint32)
        self._hashes = hashes[self._order]

    def has(self, texts: pl.Series) -> pl.Series:
        starts, stops = self._spans(texts)
        if (found := starts < stops).any():
            found[found] = (self._texts[self._order[starts[found]]] == texts.filter(found)).to_numpy()
        return pl.Series(found)

    def matches(self, texts: pl.Series) -> tuple[Ints, Ints]:
        """Every pair of equal texts, in order: the place in `texts`, and the place among the indexed ones.

        >>> [part.tolist() for part in TextIndex(pl.Series([*"aba"])).matches(pl.Series([*"bca"]))]
        [[0, 2, 2], [1, 0, 2]]
        """
        ranks, rows = ranges(*self._spans(texts))
        pairs = np.sort(rows << 32 | self._order[ranks])
        rows, places = pairs >> 32, pairs & 0xFFFFFFFF
        same = (self._texts[places] == texts[rows]).to_numpy()
        return rows[same], places[same]

    def count(self, texts: pl.Series) -> int:
        """How many pairs `matches` would look at."""
        starts, stops = self._spans(texts)
        return int((stops - starts).sum())

    def _spans(self, texts: pl.Series) -> tuple[Ints, Ints]:
        """Where each text's hash starts and stops among the sorted ones."""
        hashes, spans = texts.hash().to_numpy(), np.zeros((2, len(texts)), dtype=np.int64)
        order = np.argsort(hashes)  # searching in order misses the processor's cache far less
        spans[:, order] = [self._hashes.searchsorted(hashes[order], side) for side in ("left", "right")]
        return spans[0], spans[1]


def repeated(texts: pl.Series) -> NDArray[np.bool_]:
    """Polars' `is_duplicated`, in a fraction of its memory where few texts are.

    >>> repeated(pl.Series([*"aba"])).tolist()
    [True, False, True]
    """
    if (found := repeated_hashes(texts.hash().to_numpy())).any():
        found[found] = texts.filter(found).is_duplicated().to_numpy()
    return found


def repeated_hashes(hashes: Ints) -> NDArray[np.bool_]:
    """Which of these occur more than once."""
    in_order = np.sort(hashes)
    return np.isin(hashes, in_order[~run_starts(in_order)])


def numbered(column: pl.Series) -> tuple[list[str], Ints]:
    """The few distinct texts of a column in order of first appearance, and each cell's place among them."""
    numbers = (numbering := Numbering()).of(column)
    return numbering.texts().to_list(), numbers


def packed(texts: pl.Series) -> Strings:
    """`Strings.pack`, a batch at a time."""
    data, offsets = spill.ArrayWriter(np.uint8), np.zeros(len(texts) + 1, dtype=np.int64)
    for part in spill.slices(len(texts)):
        own = Strings.pack(texts[part].to_list())
        data.extend(own.data)
        offsets[part.start : part.stop + 1] = offsets[part.start] + own.offsets
    return Strings(data.finished(), spill.stowed(offsets))


def folded_order(texts: pl.Series) -> Ints:
    """The places of the texts, sorted by their `str.casefold`, which Polars lacks. Equal ones keep their order."""
    folded = pl.Series("text", dtype=pl.String)
    for part in spill.slices(len(texts)):
        folded.append(pl.Series(list(map(str.casefold, texts[part].to_list())), dtype=pl.String))
    order = folded.to_frame().select(pl.arg_sort_by("text", maintain_order=True))
    return order.to_series().to_numpy().astype(np.int32)
