"""Mentions by an adjective that is made from a name: "Spanish" for Spain."""

import re

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from walktalk.caching import cached_method
from walktalk.graph import Graph
from walktalk.link.index import Form, NameIndex
from walktalk.link.mention import Mention
from walktalk.link.utterance import Utterance
from walktalk.text.encoder import Encoder
from walktalk.text.everyday import EVERYDAY

_ENDING = re.compile(r"(?<=[a-z]{4})(?:ian|ean|an|ish|ese|ic)$")
TRIED = 3  # names that are spelled like the stem
ALIKE = 0.65  # the cosine from which the encoder agrees that the two words are of one thing
CONFIDENCE = 0.65


class Adjectives:
    def __init__(self, graph: Graph, index: NameIndex, encoder: Encoder) -> None:
        self._graph, self._index, self._encoder = graph, index, encoder
        self._entities = cached_method(self._entities_of, 1 << 14)

    def match(self, utterance: Utterance, taken: set[int]) -> list[Mention]:
        """Words at the `taken` positions are names already."""
        return [
            Mention(entity, at, at + 1, Form.PART, CONFIDENCE, 1.0, 0.8, utterance.marked(at, at + 1))
            for at, word in enumerate(utterance.folded)
            if at not in taken and word not in EVERYDAY and _ENDING.search(word)
            for entity in self._entities(word)
        ]

    def _entities_of(self, word: str) -> list[int]:
        """Spelling finds a few one-word names, and meaning picks among them."""
        stem = _ENDING.sub("", word)
        alike = extract(
            stem, self._index.words.beginning_with(stem[:3]), scorer=OSA.distance, score_cutoff=2, limit=None
        )
        names = [name for name, _, _ in alike if name in self._index.forms][:TRIED]
        rows = [self._index.forms.row(name, 1) for name in names]
        if not any((forms <= Form.BARE).any() for _, forms in rows):
            return []
        own, *others = self._encoder.vectors([word, *names], tile=self._encoder.turn_tile)
        cosines = np.stack(others) @ own
        labels, forms = rows[int(cosines.argmax())]
        found: list[int] = self._graph.labelled(labels[(forms <= Form.BARE) & (cosines.max() >= ALIKE)]).tolist()
        return found
