"""A conversation as the walker sees it: what was asked, what was named, and where that flows in the graph."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from walktalk.graph.arrays import Ints
from walktalk.link import CLEAR, HISTORY, Linker, Mention
from walktalk.read.dialogue import Message
from walktalk.text.encoder import Encoded, Floats, products, unit
from walktalk.text.everyday import AGAIN, FUNCTION, IMPERSONAL, PERSONAL
from walktalk.text.names import NameVectors
from walktalk.text.words import stem
from walktalk.walk.attnio.context import context_features
from walktalk.walk.attnio.layers import name_vectors
from walktalk.walk.attnio.memory import Memory
from walktalk.walk.attnio.schema import Schema

FLAGS = 9


class Asked(NamedTuple):
    """What the features need of the last messages' words."""

    probes: Floats  # [4, text]: the last message, the same without its names, the one before, and personhood
    token_match: Floats  # [content tokens + 1, relations]: cosines with the relations' names, then zeros; or empty
    relation_match: Floats  # [relations, 5]: with each of the three texts, with the best token, and by spelling
    type_match: Floats  # [types + 1]
    wants_person: float
    again: float


class Scene:
    """`encoded` holds the last message and, if there is one, the one before it.

    What only the `left_out` groups of features need is not worked out.
    """

    def __init__(
        self,
        history: Sequence[Message],
        encoded: Sequence[Encoded],
        linker: Linker,
        names: NameVectors,
        schema: Schema,
        memory: Memory,
        left_out: Collection[str] = (),
    ) -> None:
        self.left_out = left_out
        self.names, self.graph, self.schema, self.memory = names, schema.graph, schema, memory
        self.messages = history[-HISTORY:][::-1]  # by age: the last first
        self.readings = [linker.read(message.content) for message in self.messages]
        self.mentions: dict[int, list[tuple[int, Mention]]] = {}
        for age, reading in enumerate(self.readings):
            for mention in reading.mentions:
                self.mentions.setdefault(mention.entity, []).append((age, mention))
        self._read_last(encoded)
        spreads = "nearness" not in left_out
        self.context = context_features(self.graph, self.mentions, self.readings, memory.tallies[1], spreads)

    def compared_names(self, entities: Ints) -> Floats:
        """These entities' name vectors, or none if no feature in use compares them."""
        if "wording" in self.left_out and "similarity" in self.left_out:
            return np.zeros((0, self.text.shape[1]), dtype=np.float32)
        return name_vectors(self.names, entities)

    def _read_last(self, encoded: Sequence[Encoded]) -> None:
        """Set `text`, `asked` and `flags`, and the two flags that a start's features use too."""
        reading, last = self.readings[0], encoded[0]
        words, states = reading.utterance.words, last.states.astype(np.float32, copy=False)
        named = {at for m in reading.mentions if m.confidence >= CLEAR for at in range(*m.span)}
        asked = {at for at, word in enumerate(words) if at not in named and word.text not in FUNCTION}
        starts = last.offsets[:, 0] - (len(self.messages[0].content) - len(reading.utterance.text))
        word_of: Ints = np.searchsorted([word.start for word in words], starts, side="right") - 1
        word_of[last.offsets[:, 1] == 0] = -1
        free = [at for at, word in enumerate(word_of.tolist()) if word not in named]
        before = encoded[1].states.sum(axis=0, dtype=np.float32) if len(encoded) > 1 else 0 * states[0]
        self.text = unit(np.array([states.sum(axis=0), states[free].sum(axis=0), before]))
        content = states[[at for at, word in enumerate(word_of.tolist()) if word in asked]]
        matches = self._matches(content, [words[at].text for at in sorted(asked)])

        said = {word.text for at, word in enumerate(words) if at not in named}
        self.pronoun = float(bool(said & PERSONAL)) - float(bool(said & IMPERSONAL))
        wants_person, again = float(bool(said & {"who", "whom"})), float(bool(said & {*AGAIN, "similar"}))
        probes = np.vstack([self.text, self.names.person])
        self.asked = Asked(probes, *matches, wants_person, again)
        self.names_something = max((mention.confidence for mention in reading.mentions), default=0.0)
        self.flags = np.array(
            [
                self.messages[0].role == "user",
                len(self.messages) == 1,
                np.log(len(self.messages)) / 2,
                "?" in reading.utterance.text,
                self.pronoun,
                wants_person,
                again,
                self.names_something,
                np.log1p(len(reading.sure)),
            ],
            dtype=np.float32,
        )

    def _matches(self, content: Floats, asked: Sequence[str]) -> tuple[Floats, Floats, Floats]:
        """`Asked`'s three matches, from the states of the question's content tokens and from its words."""
        relation_match = np.zeros((len(self.graph.relations), 5), dtype=np.float32)
        if "wording" in self.left_out:
            token_match = np.zeros((0, len(relation_match)), dtype=np.float32)
            return token_match, relation_match, np.zeros(len(self.schema.type_vectors), dtype=np.float32)
        rows = np.vstack([self.text, unit(content), 0 * self.text[0]])
        match, by_type = products(rows, self.schema.relation_vectors), rows @ self.schema.type_vectors.T
        relation_match[:, :3], relation_match[:, 3] = match[:3].T, match[3:].max(axis=0)
        for root in dict.fromkeys(map(stem, asked)):
            for relation, share in self.schema.relations_by_stem.get(root, ()):
                relation_match[relation, 4] += share
        return match[3:], relation_match, by_type[[1, *range(3, len(rows) - 1)]].max(axis=0)
