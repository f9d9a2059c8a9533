"""A message as the parser's words, each with its vectors."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from walktalk.text.encoder import BULK, Encoded, Encoder, Floats, unit
from walktalk.text.everyday import FUNCTION
from walktalk.text.words import Word, split

MOST_WORDS = 64  # of a longer message, the end is read
KEPT = 50_000  # texts whose vectors are kept
TRIGRAMS = 256  # the size of a word's hashed character trigrams
_SENTENCE_END = re.compile(r"[.!?\n]\s*[^\W\d]")
_SIGN = re.compile(r"[<>]=?|[=+≥≤?#]|!=")  # these say something, so they count as words


class TextVectors:
    """Unit vectors of single words and labels, out of any context."""

    def __init__(self, encoder: Encoder, known: dict[str, Floats] | None = None) -> None:
        self.encoder, self._kept = encoder, known or {}

    def __call__(self, texts: Sequence[str]) -> Floats:
        kept = self._kept
        if len(kept) > KEPT:
            kept = self._kept = {}
        if new := [text for text in dict.fromkeys(texts) if text not in kept]:
            tile = BULK if self.encoder.precision == "int8" else 32
            kept.update(zip(new, self.encoder.vectors(new, tile=tile), strict=True))
        return np.array([kept[text] for text in texts], dtype=np.float32).reshape(len(texts), self.encoder.dim)


@lru_cache(maxsize=1 << 14)
def trigrams(word: str) -> Floats:
    """A unit vector that is near those of the word's misspellings, short forms and compounds."""
    padded = f"<{word[:30]}>"
    grams = [padded[at : at + size] for size in (2, 3) for at in range(len(padded) - size + 1)]
    places = [zlib.crc32(gram.encode(errors="replace")) % TRIGRAMS for gram in grams]
    return unit(np.bincount(places, minlength=TRIGRAMS).astype(np.float32))


class Message:
    def __init__(self, text: str, encoded: Encoded, vectors: TextVectors) -> None:
        self.text = text
        signs = [Word(found[0], *found.span()) for found in _SIGN.finditer(text)]
        words = sorted([*split(text), *signs], key=lambda word: word.start) or [Word(".", 0, len(text))]
        self.words = words[-MOST_WORDS:]
        # Whether even the last sentence is too long to be read whole.
        self.is_cut = len(words) > MOST_WORDS and not _SENTENCE_END.search(text, self.words[0].start)
        self.folded = [word.text for word in self.words]
        starts, ends = (np.array(side) for side in zip(*((word.start, word.end) for word in self.words), strict=True))
        covers = ((encoded.offsets[:, 0] < ends[:, None]) & (starts[:, None] < encoded.offsets[:, 1])).astype(
            np.float32
        )
        layers = unit(covers @ np.array([encoded.states, *encoded.inner]))  # the mean of each word's tokens
        self.states = layers[0]  # [words, dim]: in context
        self.inner = np.ascontiguousarray(layers[1:].transpose(1, 0, 2))  # [words, 2, dim]
        self.vectors = vectors(self.folded)  # [words, dim]
        self.rarities = list(map(vectors.encoder.rarity, self.folded))
        self.whole = encoded.pooled()
        self.is_content = np.array([word not in FUNCTION and word[0].isalnum() for word in self.folded])

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The first word within some characters, and the one after the last."""
        inside = [at for at, word in enumerate(self.words) if word.start < end and start < word.end]
        return (inside[0], inside[-1] + 1) if inside else (0, 0)

    def surface(self, first: int, stop: int) -> str:
        return self.text[self.words[first].start : self.words[stop - 1].end]
