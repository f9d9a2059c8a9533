"""Entities by id, or by a name that is whole, partial, unfinished or misspelt."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np
from rapidfuzz.distance import OSA

from walktalk.graph import Graph
from walktalk.graph.arrays import Ints
from walktalk.link.index import LONGEST_NAME, Form, NameIndex, pieces, word_weight
from walktalk.link.postings import Layers
from walktalk.link.spelling import Speller
from walktalk.text.words import words

MOST = 100  # results
COMPLETIONS = 300  # keys read for one prefix
POSTINGS = 20_000  # labels read for one typed word, over all its readings
SHORTLIST = 300  # labels that are compared with the query
UNFINISHED, MISSPELT = 0.9, 0.85  # what such a word is worth, at most
WHOLE = 0.05  # added where a name has no word to spare
LEAST = 0.4  # of the query that a name must match


class EntitySearch:
    """The work for a query is bounded, whatever the size of the graph."""

    def __init__(self, graph: Graph, index: NameIndex) -> None:
        self._graph, self._index, self._speller = graph, index, Speller(index.words)

    @cached_property
    def _hubs(self) -> list[int]:
        best: list[int] = np.argsort(-np.diff(self._graph.offsets), kind="stable")[:MOST].tolist()
        return best

    def find(self, query: str, limit: int) -> list[dict[str, str | None]]:
        """The best matches, and of equal ones the best connected. An empty query matches all."""
        graph = self._graph
        found = self._ranked(query.strip()) if query.strip() else self._hubs
        return [
            {"id": graph.ids[e], "name": graph.names[e], "type": graph.types[kind] if kind >= 0 else None}
            for e in found[:limit]
            for kind in [graph.type_of[e]]
        ]

    def _ranked(self, query: str) -> list[int]:
        typed = words(query)[:LONGEST_NAME]
        scored = [(entity, 3.0) for entity in self._graph.find(query)]
        if typed:
            scored += self._by_form("".join(pieces(typed)))
            scored += [(label, _match(typed, words(self._graph.label(label)))) for label in self._by_words(typed)]
        entities = self._graph.labelled(np.array([label for label, _ in scored], dtype=np.int64))
        scores = np.array([score for _, score in scored]).round(3)
        order = np.lexsort((entities, -self._graph.degree(entities), -scores))
        return list(dict.fromkeys(entities[order[scores[order] >= LEAST]].tolist()))

    def _by_form(self, joined: str) -> Iterator[tuple[int, float]]:
        """The labels that are the query or begin with it, spaces aside."""
        for key in _completions(self._index.forms, joined):
            for label, form in zip(*(row.tolist() for row in self._index.forms.row(key, MOST)), strict=True):
                if key == joined:
                    yield label, 2.0 if form <= Form.SHORT else 1.0 if form == Form.TITLE else MISSPELT
                elif form != Form.INITIALS:
                    yield label, UNFINISHED

    def _by_words(self, typed: list[str]) -> list[int]:
        """The labels that have the most of these words."""
        held = [row for word in dict.fromkeys(typed) if (row := self._holding(word))]
        if not held:
            return []
        labels, places = np.unique(np.concatenate([labels for labels, _ in held]), return_inverse=True)
        merit = np.bincount(places, np.concatenate([worth for _, worth in held]))
        order = np.lexsort((-self._graph.degree(self._graph.labelled(labels)), -merit))
        return list(labels[order[:SHORTLIST]].tolist())

    def _holding(self, word: str) -> tuple[Ints, np.ndarray] | None:
        """The labels with any reading of a word, and the worth of the best in each."""
        readings = {other: MISSPELT * likeness for other, likeness in self._speller.readings(word).items()}
        readings |= {other: 1.0 if other == word else UNFINISHED for other in _completions(self._index.words, word)}
        if not readings:
            return None
        best = sorted(readings, key=lambda other: -readings[other])
        rows = [self._index.words.row(other, POSTINGS // (1 if other == word else len(best)))[0] for other in best]
        labels, firsts = np.unique(np.concatenate(rows), return_index=True)
        return labels, np.repeat([readings[other] for other in best], [len(row) for row in rows])[firsts]


def _completions(keys: Layers, start: str) -> list[str]:
    """`start` itself comes first, if it is a key."""
    return list(dict.fromkeys(key for layer in keys.layers for key in islice(layer.trie.iterkeys(start), COMPLETIONS)))


def _match(typed: list[str], name: list[str]) -> float:
    """The share of the typed words that a name has.

    >>> _match(["knight", "da"], ["dark", "knight", "rises"]), _match(["dark", "star"], ["dark", "knight", "rises"])
    (0.95, 0.5)
    """
    found = sum(word_weight(word) * max((_likeness(word, own) for own in name), default=0) for word in typed)
    weight = sum(map(word_weight, typed))
    return found / weight + WHOLE * (sum(map(word_weight, name)) < weight + 0.5)


def _likeness(word: str, own: str) -> float:
    if own.startswith(word):
        return 1.0 if own == word else UNFINISHED
    return MISSPELT * OSA.normalized_similarity(word, own, score_cutoff=0.7) if word.isalpha() else 0.0
