"""What WordNet says of two words. To an encoder, "father" is as like "mother" as "job" is like "occupation".

A word reaches some senses and lemmas, each with a weight, and two words match by the best that they both reach.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from marisa_trie import Trie
from safetensors.numpy import load_file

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
Weighted = dict[int, float]


class Thesaurus:
    """Each table holds lists in one array, beside the offsets at which they begin."""

    def __init__(self, tables: dict[str, np.ndarray]) -> None:
        self._tables, self._lemmas = tables, Trie().frombytes(tables["lemmas"].tobytes())
        self.reach = lru_cache(maxsize=1 << 13)(self._reach)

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

    def _followed(self, table: str, start: Weighted, kept: float) -> Weighted:
        return _best((to, kept * weight) for at, weight in start.items() for to in self._row(table, at))

    def _reach(self, word: str) -> list[Weighted]:
        """By `Reach`. A rarer sense weighs less."""
        listed = [(lemma, self._row("senses", 3 * lemma + part)) for lemma, part in self.bases(word)]
        senses = _best((sense, (1 + rank) ** -0.35) for _, own in listed for rank, sense in enumerate(own))
        near = _best([*senses.items(), *self._followed("related", senses, STEP).items()])
        above = self._followed("broader", near, 1.0)
        above = _best([*above.items(), *self._followed("broader", above, 0.5).items()])
        parents, opposites, gloss = (self._followed(table, senses, 1.0) for table in ("broader", "opposite", "gloss"))
        return [senses, near, above, parents, opposites, {lemma: 1.0 for lemma, own in listed if own}, gloss]


@cache
def thesaurus() -> Thesaurus:
    return Thesaurus(load_file(TABLES))


def _best(weights: Iterable[tuple[int, float]]) -> Weighted:
    return dict(sorted(weights, key=lambda one: one[1]))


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
        self._reached: list[dict[int, list[tuple[int, float]]]] = [defaultdict(list) for _ in Reach]
        for at, word in enumerate(words):
            for reached, own in zip(self._reached, thesaurus().reach(word), strict=True):
                for key, weight in own.items():
                    reached[key].append((at, weight))

    def __call__(self, word: str) -> Floats:
        """[words, CHANNELS]"""
        found, reach = np.zeros((self._size, CHANNELS), dtype=np.float32), thesaurus().reach(word)
        for own, other, channel, scale in _MEETINGS:
            for key in reach[own].keys() & self._reached[other].keys():
                for at, weight in self._reached[other][key]:
                    found[at, channel] = max(found[at, channel], scale * weight * reach[own][key])
        found[:, RELATED] *= found[:, CONTRASTED] <= np.maximum(found[:, RELATED], 0.9)  # to father is to mother
        found[:, 1:] *= found[:, :1] < 1  # a word is neither a kind nor an opposite of itself
        return found
