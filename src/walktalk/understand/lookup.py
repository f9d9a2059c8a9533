"""The matcher: plain look-ups in any language, by the encoder and by spelling. It needs no trained weights.

A look-up is one entity and one of its relations, in either direction. The entity is named in the message, or is the
subject of the talk.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.relations import is_backwards, undirected
from walktalk.graph.scope import Scope
from walktalk.link import CLEAR, Form, Mention, Reading
from walktalk.query import Query, run
from walktalk.understand.parse import Exchange, Name, Parse
from walktalk.understand.vocabulary import Vocabulary

READINGS = 4
REMEMBERED = 4  # earlier turns in which a subject is looked for
FADING = 0.5  # of a subject's weight, with each turn
SHARPNESS = 10.0  # from fits to logits
NOTHING = 0.5  # the fit of "none of these relations"


@dataclass(frozen=True)
class Lookup:
    start: int
    relation: int  # directed
    chance: float


class Matcher:
    def __init__(self, graph: Graph, vocabulary: Vocabulary) -> None:
        self._graph, self._vocabulary = graph, vocabulary

    def parse(
        self, text: str, history: Sequence[Exchange], scope: Scope, now: datetime, chosen: frozenset[int] = frozenset()
    ) -> list[Parse]:
        reading = self._vocabulary.read(text)
        names = _names(reading, chosen)
        starts = {entity: 1.0 for name in names for entity in name.entities} or self._subjects(history)
        parses = list(self._questions(self.lookups(text, starts, scope)[:READINGS], names, scope, now))
        if "?" in text or "？" in text:
            return parses or [Parse("unknown", 1.0)]
        return sorted([*parses, Parse("remark", 1 - sum(p.confidence for p in parses))], key=lambda p: -p.confidence)

    def lookups(self, text: str, starts: Mapping[int, float], scope: Scope) -> list[Lookup]:
        """The relations of these weighted entities, the likeliest first. What is left of 1 says that none is asked."""
        graph, reading = self._graph, self._vocabulary.read(text)
        named = {at for m in reading.sure if m.entity in starts for at in range(*m.span)}
        words = [word for at, word in enumerate(reading.utterance.folded) if at not in named]
        if not words or not starts:
            return []
        fits = (self._vocabulary.fit(words).max(axis=0) + self._vocabulary.likeness([" ".join(words)])[0]) / 2
        pairs = []
        for start in starts:
            edges, _ = graph.edges(np.array([start]))
            pairs += [(start, r) for r in np.unique(graph.edge_relation[edges[scope.holds(edges[:, None])]]).tolist()]
        logits = np.array([SHARPNESS * fits[undirected(r)] + np.log(starts[s]) - is_backwards(r) for s, r in pairs])
        chances = np.exp(logits - np.logaddexp.reduce([*logits, SHARPNESS * NOTHING]))
        return [Lookup(*pairs[at], float(chances[at])) for at in np.argsort(-chances, kind="stable")]

    def _subjects(self, history: Sequence[Exchange]) -> dict[int, float]:
        weights: dict[int, float] = {}
        for age, exchange in enumerate(reversed(history[-REMEMBERED:])):
            found = [mention.entity for mention in self._vocabulary.read(exchange.text).sure]
            if exchange.result is not None:
                found = [e for given in exchange.result.plan.entities for e in given.entities]
                found += exchange.result.entities.tolist() if exchange.result.total == 1 else []
            for entity in found:
                weights.setdefault(entity, FADING**age)
        return weights

    def _questions(
        self, lookups: Sequence[Lookup], names: tuple[Name, ...], scope: Scope, now: datetime
    ) -> Iterator[Parse]:
        for lookup in lookups:
            query = Query(entities=[self._graph.ids[lookup.start]], path=[self._graph.relation_name(lookup.relation)])
            used = tuple(name for name in names if lookup.start in name.entities)
            with suppress(WalktalkError):
                yield Parse("question", lookup.chance, query, run(self._graph, query, scope, now), used)


def _names(reading: Reading, chosen: frozenset[int]) -> tuple[Name, ...]:
    spans: dict[tuple[int, int], list[Mention]] = {}
    for mention in [m for m in reading.sure if m.confidence >= CLEAR] or reading.sure:
        spans.setdefault(mention.span, []).append(mention)
    return tuple(
        Name(
            reading.utterance.surface(*span),
            tuple([m.entity for m in mentions if m.entity in chosen] or [m.entity for m in mentions]),
            mentions[0].form <= Form.BARE and mentions[0].spelling == 1,
        )
        for span, mentions in sorted(spans.items())
    )
