"""What WordNet says of two words. To an encoder, "father" is as like "mother" as "job" is like "occupation".

A word reaches some senses and lemmas, each with a weight, and two words match by the best that they both reach.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from marisa_trie import Trie
from numpy.typing import NDArray
from safetensors.numpy import load_file

from walktalk.graph.arrays import Ints, ranges
from walktalk.text.encoder import Floats

TABLES = Path(__file__).with_name("thesaurus.safetensors")  # written by `python -m walktalk.training.parser.wordnet`

# Synonyms and derived words; a kind of the other; opposites, and two kinds of one thing; in the other's definition.
RELATED, BROADER, CONTRASTED, DEFINED = range(4)
CHANNELS = 4
STEP = 0.8  # of a weight is left after following a pointer
ENDINGS = (
    *(("s", ""), ("es", ""), ("ies", "y"), ("men", "man"), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e")),
    *(("er", ""), ("er", "e"), ("est", ""), ("est", "e")),
)
NOUN, VERB, ADJECTIVE = range(3)  # adverbs count as adjectives
_INFLECTS = {"s": (NOUN, VERB), "es": (NOUN, VERB), "ies": (NOUN, VERB), "men": (NOUN,), "ed": (VERB,), "ing": (VERB,)}


class Reach(IntEnum):
    SENSE, NEAR, ABOVE, PARENT, OPPOSITE, LEMMA, GLOSS = range(7)


# What a word reaches, what the other must reach, and the channel and the weight of that.
_MEETINGS = (
    (Reach.NEAR, Reach.NEAR, RELATED, 1.0),
    (Reach.LEMMA, Reach.LEMMA, RELATED, 1.0),
    (Reach.NEAR, Reach.ABOVE, BROADER, 1.0),
    (Reach.ABOVE, Reach.NEAR, BROADER, 1.0),
    (Reach.OPPOSITE, Reach.NEAR, CONTRASTED, 1.0),
    (Reach.NEAR, Reach.OPPOSITE, CONTRASTED, 1.0),
    (Reach.PARENT, Reach.PARENT, CONTRASTED, 0.6),
    (Reach.LEMMA, Reach.GLOSS, DEFINED, 1.0),
    (Reach.GLOSS, Reach.LEMMA, DEFINED, 1.0),
)


class Reached(NamedTuple):
    """Which of some words reaches which sense or lemma, and with what weight. `_best` sorts them by key."""

    keys: Ints
    words: Ints
    weights: NDArray[np.float64]


class Thesaurus:
    """Each table holds lists in one array, beside the offsets at which they begin."""

    def __init__(self, tables: dict[str, np.ndarray]) -> None:
        self._tables, self._lemmas = tables, Trie().frombytes(tables["lemmas"].tobytes())
        self.sought = lru_cache(maxsize=1 << 13)(self._sought)

    def _row(self, table: str, at: int) -> list[int]:
        first, stop = self._tables[f"{table}.offsets"][at : at + 2].tolist()
        found: list[int] = self._tables[table][first:stop].tolist()
        return found

    def bases(self, word: str) -> Iterator[tuple[int, int]]:
        """The lemmas that a word may be a form of, each with its part of speech."""
        if (own := self._lemmas.get(word)) is not None:
            yield from ((own, part) for part in (NOUN, VERB, ADJECTIVE))
            yield from (divmod(base, 3) for base in self._row("irregular", own))
        for ending, base in ENDINGS if len(word) > 3 else ():
            if word.endswith(ending) and (lemma := self._lemmas.get(word.removesuffix(ending) + base)) is not None:
                yield from ((lemma, part) for part in _INFLECTS.get(ending, (ADJECTIVE,)))

    def is_adjective(self, word: str) -> bool:
        return any(part == ADJECTIVE and self._row("senses", 3 * lemma + part) for lemma, part in self.bases(word))

    def _followed(self, table: str, start: Reached, kept: float) -> Reached:
        offsets = self._tables[f"{table}.offsets"]
        rows, sources = ranges(offsets[start.keys].astype(np.int64), offsets[start.keys + 1].astype(np.int64))
        return Reached(self._tables[table][rows].astype(np.int64), start.words[sources], kept * start.weights[sources])

    def reach(self, words: Sequence[str]) -> list[Reached]:
        """By `Reach`. A rarer sense weighs less."""
        listed = [
            (at, lemma, self._row("senses", 3 * lemma + part))
            for at, word in enumerate(words)
            for lemma, part in self.bases(word)
        ]
        senses = _listed([(sense, at, (1 + rank) ** -0.35) for at, _, own in listed for rank, sense in enumerate(own)])
        near = _best(senses, self._followed("related", senses, STEP))
        above = self._followed("broader", near, 1.0)
        above = _best(above, self._followed("broader", above, 0.5))
        parents, opposites, gloss = (self._followed(table, senses, 1.0) for table in ("broader", "opposite", "gloss"))
        lemmas = _listed([(lemma, at, 1.0) for at, lemma, own in listed if own])
        return [senses, near, above, parents, opposites, lemmas, gloss]

    def _sought(self, word: str) -> tuple[Ints, Ints, NDArray[np.float64], NDArray[np.float64]]:
        """What another word must reach to meet this one, as `Kinship` numbers it; and the channels and both factors."""
        reach = self.reach([word])
        owns, others, channels, scales = zip(*_MEETINGS, strict=True)
        sizes = [len(reach[own].keys) for own in owns]
        keys, _, weights = map(np.concatenate, zip(*(reach[own] for own in owns), strict=True))
        return _numbered(keys, np.repeat(others, sizes)), np.repeat(channels, sizes), np.repeat(scales, sizes), weights


@cache
def thesaurus() -> Thesaurus:
    return Thesaurus(load_file(TABLES))


def _listed(rows: Sequence[tuple[int, int, float]]) -> Reached:
    keys, words, weights = np.array(rows, dtype=np.float64).reshape(-1, 3).T
    return Reached(keys.astype(np.int64), words.astype(np.int64), weights)


def _best(*parts: Reached) -> Reached:
    """Their union, with the greatest weight for each key and word."""
    keys, words, weights = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((-weights, words, keys))
    keys, words, is_first = keys[order], words[order], np.ones(len(order), dtype=bool)
    is_first[1:] = (keys[1:] != keys[:-1]) | (words[1:] != words[:-1])
    return Reached(keys[is_first], words[is_first], weights[order[is_first]])


def _numbered(keys: Ints, how: Ints | int) -> Ints:
    """One number for a key and the `Reach` by which it is reached."""
    return keys * len(Reach) + how


class Kinship:
    """How any word is related to each of some given words.

    >>> kinship = Kinship(["mother", "supplier", "price"])
    >>> [kinship(word).max(axis=1).argmax().item() for word in ("father", "supplies", "expensive")]
    [0, 1, 2]
    >>> kinship("father")[0, CONTRASTED].item(), kinship("mothers")[0, CONTRASTED].item()
    (1.0, 0.0)
    """

    def __init__(self, words: Sequence[str]) -> None:
        self._size = len(words)
        reach = thesaurus().reach(words)
        self._reached = _best(*(own._replace(keys=_numbered(own.keys, how)) for how, own in enumerate(reach)))

    def __call__(self, word: str) -> Floats:
        """[words, CHANNELS]"""
        found = np.zeros((self._size, CHANNELS), dtype=np.float32)
        if next(thesaurus().bases(word), None) is None:  # as for most names
            return found
        (keys, words, weights), (sought, channels, scales, own) = self._reached, thesaurus().sought(word)
        met, by = ranges(keys.searchsorted(sought, "left"), keys.searchsorted(sought, "right"))
        np.maximum.at(found, (words[met], channels[by]), (scales[by] * weights[met] * own[by]).astype(np.float32))
        found[:, RELATED] *= found[:, CONTRASTED] <= np.maximum(found[:, RELATED], 0.9)  # to father is to mother
        found[:, 1:] *= found[:, :1] < 1  # a word is neither a kind nor an opposite of itself
        return found
