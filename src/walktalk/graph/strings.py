"""Many strings in two flat arrays, so that they can be memory-mapped."""

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

FEW = 30  # so many texts are quicker to search for, or to compare, one by one


def tidy(text: str) -> str:
    r"""One spelling for texts that look the same: accents composed, no-break spaces plain, no space at the ends.

    >>> tidy(" Le\u0301a\xa0Seydoux")
    'Léa Seydoux'
    """
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ").replace("\ufeff", "")
    return text.strip()


@dataclass(frozen=True)
class Strings:
    """String `i` is `data[offsets[i]:offsets[i + 1]]`, in UTF-8.

    >>> Strings.pack(["Ponyo", "Nausicaä"])[1]
    'Nausicaä'
    """

    data: NDArray[np.uint8]
    offsets: NDArray[np.int64]

    @classmethod
    def pack(cls, strings: Sequence[str]) -> "Strings":
        encoded = [string.encode() for string in strings]
        offsets = np.zeros(len(encoded) + 1, dtype=np.int64)
        np.cumsum(np.fromiter(map(len, encoded), dtype=np.int64, count=len(encoded)), out=offsets[1:])
        return cls(np.frombuffer(b"".join(encoded), dtype=np.uint8), offsets)

    def extended(self, strings: Sequence[str]) -> "Strings":
        if not strings:
            return self
        more = Strings.pack(strings)
        return Strings(np.append(self.data, more.data), np.append(self.offsets, self.offsets[-1] + more.offsets[1:]))

    def numbers(self, texts: Collection[str]) -> dict[str, int]:
        """The number of each of these texts that is among the strings.

        >>> Strings.pack(["ab", "b", "cb"]).numbers(["cb", "c"])
        {'cb': 2}
        """
        if len(texts) > FEW:
            return {text: number for number, text in enumerate(self) if text in texts}
        lengths, found = np.diff(self.offsets), dict[str, int]()
        for text in texts:
            left = list(text.encode())
            alike = np.flatnonzero(lengths == len(left))
            while left and len(alike) > FEW:
                byte = left.pop()
                alike = alike[self.data.take(self.offsets.take(alike) + len(left)) == byte]
            found |= {own: number for number in alike.tolist() if (own := self[number]) == text}
        return found

    def take(self, indices: NDArray[np.integer[Any]]) -> list[str]:
        """Several strings, a few times quicker than one by one."""
        data, starts, stops = self.data.data, self.offsets[indices].tolist(), self.offsets[indices + 1].tolist()
        return [str(data[start:stop], "utf-8") for start, stop in zip(starts, stops, strict=True)]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> str:
        return self.data[self.offsets.item(index) : self.offsets.item(index + 1)].tobytes().decode()

    def __iter__(self) -> Iterator[str]:
        parts = (np.arange(start, min(start + 4096, len(self))) for start in range(0, len(self), 4096))
        return chain.from_iterable(map(self.take, parts))
