"""Finding the cells of a table's text keys by their words. They are no nodes, so the linker does not know them.

A column's index is one sorted array: for each distinct cell, the CRC-32 of its words and then its place among them.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.column import Column
from walktalk.graph.spill import slices
from walktalk.text.words import words

LONGEST = 60  # characters of a cell that a message may name
_PLACE = 0xFFFFFFFF

Codes = NDArray[np.uint64]


def codes_of(phrases: Iterable[str]) -> Codes:
    """Where in an index each phrase's cells would begin. A phrase is folded words with single spaces between."""
    return np.fromiter((zlib.crc32(phrase.encode(errors="replace")) << 32 for phrase in phrases), np.uint64)


def index_of(column: Column) -> Codes:
    firsts, parts = column.facts.distinct.firsts, [np.zeros(0, np.uint64)]
    for part in slices(len(firsts)):
        texts = column.facts.texts(firsts[part])
        short = {place: text for place, text in enumerate(texts, part.start) if len(text) <= LONGEST}
        parts.append(codes_of(map(_phrase, short.values())) + np.fromiter(short, np.uint64))
    return np.sort(np.concatenate(parts))


def cells_in(
    index: Codes, column: Callable[[], Column], phrases: Sequence[str], codes: Codes
) -> Iterator[tuple[int, str]]:
    """The place of each phrase that spells a cell, and the last such cell. The column is read only to confirm one."""
    starts, stops = index.searchsorted(codes), index.searchsorted(codes | np.uint64(_PLACE), "right")
    for at in np.flatnonzero(starts < stops).tolist():
        facts = column().facts
        texts = (facts.text(facts.distinct.firsts[int(code) & _PLACE]) for code in index[starts[at] : stops[at]][::-1])
        if (cell := next((text for text in texts if _phrase(text) == phrases[at]), None)) is not None:
            yield at, cell


def _phrase(text: str) -> str:
    return " ".join(words(text))
