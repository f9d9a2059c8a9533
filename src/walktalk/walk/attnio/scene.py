"""A conversation as the walker sees it: what was asked, what was named, and where that flows in the graph."""

from collections.abc import Sequence

import numpy as np

from walktalk.dialogue import Message
from walktalk.graph.arrays import Ints, look_up
from walktalk.link import HISTORY, Linker, Mention
from walktalk.text.encoder import Encoded, Floats, products, unit
from walktalk.text.everyday import AGAIN, FUNCTION, IMPERSONAL, PERSONAL
from walktalk.text.words import stem
from walktalk.walk.attnio.memory import FOLLOWED, TOGETHER, Memory
from walktalk.walk.attnio.schema import Schema

FADING = 0.6  # what a mention keeps of its weight with each later message
SOURCES = 12  # named entities whose weight flows to their neighbours
RECENT = 6  # named entities whose company in other dialogues is looked up
HUB = 5000  # an entity with more edges passes nothing on
BRIDGE = 60  # nor does one with more than this pass anything on a second hop

# Columns of `Scene.about`.
LAST, PREVIOUS, EARLIER, TIMES, OVERLAP, OVERLAP_BEFORE, NEAR_LAST, NEAR_EARLIER, SPREAD, WITH, AFTER = range(11)
FLAGS = 9


class Scene:
    """`encoded` holds the last message and, if there is one, the one before it."""

    def __init__(
        self, history: Sequence[Message], encoded: Sequence[Encoded], linker: Linker, schema: Schema, memory: Memory
    ) -> None:
        self.linker, self.graph, self.schema, self.memory = linker, linker.graph, schema, memory
        self.messages = history[-HISTORY:][::-1]  # by age: the last first
        self.readings = [linker.read(message.content) for message in self.messages]
        self.mentions: dict[int, list[tuple[int, Mention]]] = {}
        for age, reading in enumerate(self.readings):
            for mention in reading.mentions:
                self.mentions.setdefault(mention.entity, []).append((age, mention))
        self._read_question(encoded)
        self._let_flow()

    def about(self, entities: Ints) -> Floats:
        """How the conversation bears on each entity: [entities, 11]."""
        return look_up(self._keys, self._values, entities)

    def named(self, entities: Ints) -> Floats:
        """How surely the conversation has named each entity."""
        return look_up(self._named, self._sureness, entities)

    def passed_on(self, entities: Ints) -> Floats:
        """What each entity adds to its neighbours' `NEAR_LAST` and `NEAR_EARLIER`: [entities, 2]."""
        return look_up(self._sources, self._passed, entities)

    def _read_question(self, encoded: Sequence[Encoded]) -> None:
        reading, last = self.readings[0], encoded[0]
        words, states = reading.utterance.words, last.states.astype(np.float32)
        named = {at for m in reading.mentions if m.confidence >= 0.7 for at in range(*m.span)}
        starts = last.offsets[:, 0] - (len(self.messages[0].content) - len(reading.utterance.text))
        word_of = np.searchsorted([word.start for word in words], starts, side="right") - 1
        word_of[last.offsets[:, 1] == 0] = -1
        free = ~np.isin(word_of, list(named))
        asked = [at for at, word in enumerate(words) if at not in named and word.text not in FUNCTION]
        before = encoded[1].states.astype(np.float32) if len(encoded) > 1 else np.zeros_like(states)
        # The last message, the same without its names, and the message before: [3, text].
        self.text = unit(np.stack([states.mean(axis=0), states[free].mean(axis=0), before.mean(axis=0)]))

        # Each content token against each relation's name, [tokens, relations], and what the best of them say.
        tokens = unit(states[np.isin(word_of, asked)])
        self.token_match = products(np.r_[tokens, 0 * self.text[:1]], self.schema.relation_vectors)
        spelled = np.zeros(len(self.graph.relations), dtype=np.float32)
        for root in dict.fromkeys(stem(words[at].text) for at in asked):
            for relation, share in self.schema.relations_by_stem.get(root, ()):
                spelled[relation] += share
        self.relation_match: Floats = np.c_[
            products(self.schema.relation_vectors, self.text), self.token_match.max(axis=0), spelled
        ]
        self.type_match: Floats = (np.r_[tokens, self.text[1:2]] @ self.schema.type_vectors.T).max(axis=0)

        said = {word.text for at, word in enumerate(words) if at not in named}
        self.pronoun = float(bool(said & PERSONAL)) - float(bool(said & IMPERSONAL))
        self.wants_person = float(bool(said & {"who", "whom"}))
        self.again = float(bool(said & {*AGAIN, "similar"}))
        self.names_something = max((mention.confidence for mention in reading.mentions), default=0.0)
        self.flags = np.array(
            [
                self.messages[0].role == "user",
                len(self.messages) == 1,
                np.log(len(self.messages)) / 2,
                "?" in reading.utterance.text,
                self.pronoun,
                self.wants_person,
                self.again,
                self.names_something,
                np.log1p(len(reading.sure)),
            ],
            dtype=np.float32,
        )

    def _let_flow(self) -> None:
        """Inflow from the conversation: each named entity sends its weight one and two hops along its edges."""
        graph = self.graph
        named = np.array(sorted(self.mentions), dtype=np.int64)
        levels = np.zeros((len(named), 4), dtype=np.float32)
        weights = np.zeros((len(named), 2), dtype=np.float32)
        for row, entity in enumerate(named.tolist()):
            for age, mention in self.mentions[entity]:
                levels[row, min(age, EARLIER)] = max(levels[row, min(age, EARLIER)], mention.confidence)
                levels[row, TIMES] += mention.confidence / 3
                weight = mention.confidence**2 * FADING ** max(age - 1, 0)
                weights[row, min(age, 1)] = max(weights[row, min(age, 1)], weight)
        self._named, self._sureness = named, levels[:, :TIMES].max(axis=1)
        degrees = graph.degree(named)
        weights *= ((degrees <= HUB) / np.log(degrees + 2))[:, None] * 3
        strongest = np.argsort(-weights.sum(axis=1), kind="stable")[:SOURCES]
        self._sources, self._passed = named[np.sort(strongest)], weights[np.sort(strongest)]

        self.near, source = self._distinct_neighbours(np.where(self._passed.any(axis=1))[0], self._sources)
        arriving = self._passed[source]
        small = (graph.degree(self.near) <= BRIDGE) & (graph.degree(self._sources)[source] <= 3 * BRIDGE)
        far, via = self._distinct_neighbours(np.flatnonzero(small), self.near)
        onward = (
            arriving[via].sum(axis=1) / np.log(graph.degree(self.near)[via] + 2) * (far != self._sources[source][via])
        )

        columns: list[tuple[Ints, Floats]] = [(named, levels[:, column]) for column in range(4)]
        columns += [(reading.touched, reading.overlap) for reading in self.readings[:2]]
        columns += [(named[:0], levels[:0, 0])] * (len(self.readings) == 1)
        columns += [(self.near, arriving[:, 0]), (self.near, arriving[:, 1]), (far, onward)]
        recent = dict.fromkeys(mention.entity for reading in self.readings for mention in reading.sure)
        company = [self.memory.company(entity) for entity in list(recent)[:RECENT]]
        others = np.concatenate([named[:0], *(entities for entities, _ in company)])
        counts = np.concatenate([levels[:0, :3], *(counts for _, counts in company)])
        columns += [(others, counts[:, TOGETHER]), (others, counts[:, FOLLOWED])]
        self._keys, rows = np.unique(np.concatenate([keys for keys, _ in columns]), return_inverse=True)
        cells = rows * len(columns) + np.repeat(np.arange(len(columns)), [len(keys) for keys, _ in columns])
        sums = np.bincount(cells, np.concatenate([values for _, values in columns]), len(self._keys) * len(columns))
        self._values = sums.reshape(-1, len(columns)).astype(np.float32)
        self._values[:, SPREAD:] = np.log1p(self._values[:, SPREAD:])

    def _distinct_neighbours(self, rows: Ints, entities: Ints) -> tuple[Ints, Ints]:
        """The neighbours of `entities[rows]`, each once for each, and the row that each belongs to."""
        edges, owners = self.graph.edges(entities[rows])
        pairs = np.unique(owners * self.graph.size + self.graph.edge_tail[edges])
        return pairs % self.graph.size, rows[pairs // self.graph.size]
