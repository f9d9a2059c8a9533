"""Numbers for texts that come in batches, and columns of text as a graph stores them."""

import numpy as np
import polars as pl

from walktalk.graph import spill
from walktalk.graph.arrays import Ints
from walktalk.graph.memory import reserve
from walktalk.graph.strings import Strings


class Numbering:
    """Numbers texts by their first appearance. It holds each distinct text once, as a category of Polars'."""

    def __init__(self, what: str = "distinct texts", *, empty_first: bool = False) -> None:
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
            reserve(len(rows), self._what)
            reserve(int(texts[rows].estimated_size()), "bytes of text")
        return numbers

    def texts(self) -> pl.Series:
        """In the order of their numbers."""
        return self._texts.cast(pl.String)


class TextSet:
    """Distinct texts, made ready once for many columns to be looked up. `is_in` would hash them anew each time."""

    def __init__(self, texts: pl.Series) -> None:
        hashes = texts.hash().to_numpy()
        self._texts, self._order = texts, np.argsort(hashes).astype(np.uint32)
        self._hashes = hashes[self._order]

    def has(self, texts: pl.Series) -> pl.Series:
        if not len(self._texts):
            return texts.is_null()
        hashes = texts.hash().to_numpy()
        places = self._hashes.searchsorted(hashes).clip(max=len(self._hashes) - 1)
        found = self._hashes[places] == hashes
        if found.any():
            found[found] = (self._texts[self._order[places[found]]] == texts.filter(found)).to_numpy()
        return pl.Series(found)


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
