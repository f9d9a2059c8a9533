"""Mentions that hold only some of a name's words, or misspell them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from walktalk.caching import cached_method
from walktalk.graph import Graph
from walktalk.graph.arrays import Ints
from walktalk.link.index import Form, NameIndex, core_words, word_weight
from walktalk.link.mention import Mention
from walktalk.link.spelling import PLURAL, Speller
from walktalk.link.utterance import Utterance
from walktalk.text.encoder import Encoder
from walktalk.text.everyday import ARTICLES, EVERYDAY, FUNCTION
from walktalk.text.names import NameVectors
from walktalk.text.words import is_unspaced

POSTINGS = 2000  # entities read for one word
SHORTLIST = 6  # entities tried for one word, by overlap and again by degree
WIDEST_SKIP = 2  # words of a name that may be left out between two that are written
SHORTEST_RUN = 3  # characters

Alignment = list[tuple[int, int, float]]  # position in the message, position in the name, likeness


class _Typed(NamedTuple):
    """For each of a message's words, those of the graph that it may be, and whether a name may pass over it."""

    readings: Sequence[dict[str, float]]
    minor: Sequence[bool]


class PartMatcher:
    def __init__(self, graph: Graph, index: NameIndex, encoder: Encoder, names: NameVectors) -> None:
        self._graph, self._index, self._encoder = graph, index, encoder
        self._speller = Speller(index.words)
        self._row, self._words = cached_method(self._row_of, 1024), cached_method(self._words_of, 1 << 15)
        self._personhood = lru_cache(maxsize=1 << 15)(lambda entity: float(names.personhood(np.array([entity]))[0]))

    def match(self, utterance: Utterance, taken: set[int]) -> tuple[list[Mention], Ints, NDArray[np.float32]]:
        """The mentions, and every entity that shares a word with the message, with the share of its name.

        Words at the `taken` positions belong to a whole name, so none of them is a mention by itself.
        """
        readings = [{word: 1.0} if word in EVERYDAY else self._speller.readings(word) for word in utterance.folded]
        rows = {
            word: self._row(word) for at, word in enumerate(utterance.folded) if word not in EVERYDAY and readings[at]
        }
        if not rows:
            return [], np.zeros(0, dtype=np.int32), np.zeros(0, dtype=np.float32)
        labels, shares = map(np.concatenate, zip(*rows.values(), strict=True))
        touched, places = _distinct(labels)
        overlap = np.minimum(np.bincount(places, shares), 1)
        owners = touched if touched[0] >= 0 else self._graph.labelled(touched)
        merit = (np.bincount(places) + 2 * overlap + 0.02 * np.log1p(self._graph.degree(owners)))[places]
        best, first = {}, 0
        for word, (own, _) in rows.items():
            best[word] = own[(-merit[first : first + len(own)]).argsort(kind="stable")[:SHORTLIST]].tolist()
            first += len(own)
        typed = _Typed(readings, [any(word in ARTICLES or len(word) == 1 for word in own) for own in readings])
        mentions = {}
        for at, word in enumerate(utterance.folded):
            if word in rows:
                nearby = set().union(*readings[max(at - 2, 0) : at], *readings[at + 1 : at + 3])
                lone_counts = at not in taken and self._may_stand_alone(word, readings[at])
                for label in dict.fromkeys([*best[word], *rows[word][0][: SHORTLIST * (at not in taken)].tolist()]):
                    name, entity = self._words(label)
                    if nearby.isdisjoint(name) and not lone_counts and len(name) > 1 + (name[0] in ARTICLES):
                        continue  # one word of a longer name, which is how most candidates end
                    alignment = max(_alignments(typed, at, name), key=len)
                    if mention := self._judge(utterance, entity, name, alignment, taken):
                        mentions[label, mention.span] = mention
        if touched[0] >= 0:  # no alias
            return list(mentions.values()), owners, overlap.astype(np.float32)
        order = np.argsort(-overlap, kind="stable")  # of an entity's labels, the one that is most written counts
        entities, firsts = np.unique(owners[order], return_index=True)
        return list(mentions.values()), entities, overlap[order[firsts]].astype(np.float32)

    def _may_stand_alone(self, word: str, readings: dict[str, float]) -> bool:
        """Whether a word by itself can stand for a longer name. A real word must be spelled as the name has it."""
        return 1.0 in readings.values() or self._encoder.rarity(word) >= 1

    def _words_of(self, label: int) -> tuple[list[str], int]:
        """A label's words, and its entity."""
        return core_words(self._graph.label(label)), label if label >= 0 else int(self._graph.alias_of[~label])

    def _row_of(self, typed: str) -> tuple[Ints, NDArray[np.float32]]:
        """The entities with any reading of a word, those with the likest reading first."""
        ordered = sorted(self._speller.readings(typed).items(), key=lambda reading: (-reading[1], reading[0]))
        rows = [(self._index.words.row(word, POSTINGS), likeness) for word, likeness in ordered]
        shares = [shares * likeness**3 for (_, shares), likeness in rows]
        return np.concatenate([entities for (entities, _), _ in rows]), np.concatenate(shares)

    def _is_person(self, entity: int, name: list[str]) -> bool:
        shaped = len(name) <= 4 and name[0] not in FUNCTION and name[-1] not in FUNCTION
        return shaped and self._personhood(entity) > 0.1

    def _judge(
        self, utterance: Utterance, entity: int, name: list[str], alignment: Alignment, taken: set[int]
    ) -> Mention | None:
        if len(alignment) == 1 and (alignment[0][0] in taken or (0 < alignment[0][1] < len(name) - 1)):
            return None  # as below, and at once, since most candidates end here
        weights = list(map(word_weight, name))
        coverage = sum([weights[place] for _, place, _ in alignment]) / sum(weights)
        content = [match for match in alignment if weights[match[1]] == 1]
        if not content or (is_unspaced(name[content[0][1]]) and not _is_run(alignment, coverage)):
            return None
        first, stop = (alignment[0][0], alignment[-1][0] + 1) if coverage > 0.9 else (content[0][0], content[-1][0] + 1)
        stop -= utterance.folded[stop - 1] == "s" and stop - first > 1 and coverage < 1  # "Ann's" is Ann, not Ann's Day
        spelling = min([likeness for _, _, likeness in alignment])
        rarity = max([self._encoder.rarity(utterance.folded[at]) for at, _, _ in content])
        marked = utterance.marked(first, stop)
        misspelt = spelling < PLURAL
        if len(content) > 1:
            if all(likeness < PLURAL for _, _, likeness in content) and rarity < 1:
                return None
            telling = sum(name[place] not in EVERYDAY for _, place, _ in content) > 1
            confidence = (0.3 + 0.6 * coverage) * (1.0 if marked or telling or coverage > 0.9 else 0.5)
        else:
            at, place, _ = content[0]
            real_word = rarity < 1 and len(alignment) < 3
            if at in taken or (misspelt and real_word) or name[place].isdigit():
                return None
            if len(alignment) >= len(name) - (name[0] in ARTICLES):
                confidence = 0.8 if marked else (0.45 if len(alignment) == len(name) else 0.2) + 0.35 * rarity
            elif place not in (0, len(name) - 1) or (spelling < 1 and real_word):
                return None
            elif self._is_person(entity, name):
                confidence = (0.75 if marked else 0.3 + 0.45 * rarity) * (1.0 if place else 0.85)
            elif marked or rarity > 0.55:
                confidence = 0.4 + 0.4 * coverage if marked else 0.55 * rarity
            else:
                return None
        if utterance.sentence[first] != utterance.sentence[stop - 1]:
            confidence *= 0.5
        return Mention(entity, first, stop, Form.PART, confidence * spelling**0.5, coverage, spelling, marked, rarity)


def _is_run(alignment: Alignment, coverage: float) -> bool:
    """Characters say less than words: only an unbroken run of most of a name stands for it."""
    unbroken = all(alignment[-1][side] - alignment[0][side] == len(alignment) - 1 for side in (0, 1))
    return unbroken and len(alignment) >= SHORTEST_RUN and coverage > 0.5


def _distinct(labels: Ints) -> tuple[Ints, Ints]:
    """`np.unique` with its inverse, in half the time for a message's few hundred labels.

    >>> [part.tolist() for part in _distinct(np.array([7, -1, 7]))]
    [[-1, 7], [1, 0, 1]]
    """
    ordered = np.sort(labels)
    distinct = ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])]
    return distinct, distinct.searchsorted(labels)


def _alignments(typed: _Typed, at: int, name: list[str]) -> Iterator[Alignment]:
    """For each word of the name that the word `at` can be, the run around it that follows the name."""
    own = typed.readings[at]
    for place, word in enumerate(name):
        if word in own:
            left = _follow(typed, at, name, place, -1)[::-1] if place else []
            right = _follow(typed, at, name, place, 1) if place + 1 < len(name) else []
            yield [*left, (at, place, own[word]), *right]


def _follow(typed: _Typed, at: int, name: list[str], place: int, step: int) -> Alignment:
    """Match onward in one direction. The name may skip a few words, and the message an article or an initial."""
    run: Alignment = []
    skipped, readings = False, typed.readings
    while 0 <= (at := at + step) < len(readings):
        for found in range(place + step, place + step * (WIDEST_SKIP + 2), step):
            if 0 <= found < len(name) and name[found] in readings[at]:
                place, skipped = found, False
                run.append((at, place, readings[at][name[place]]))
                break
        else:
            if skipped or not typed.minor[at]:
                break
            skipped = True
    return run
