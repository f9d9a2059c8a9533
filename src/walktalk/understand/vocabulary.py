"""How well a word fits each relation and type of a graph."""

import json
from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from walktalk.graph import Graph
from walktalk.graph.arrays import is_in, load_arrays, save_arrays
from walktalk.graph.change import Change
from walktalk.graph.relations import undirected
from walktalk.link import CLEAR, Linker, Mention, Reading
from walktalk.read.dialogue import Turn
from walktalk.talk.english.inflect import past_base
from walktalk.talk.english.roots import root, roots
from walktalk.text.encoder import Encoder, Floats, products
from walktalk.text.words import readable
from walktalk.understand.foreign import is_foreign, without_stated
from walktalk.understand.question import Wants, understand

FEWEST = 2  # turns in which a word must have led to a relation, to be taken as asking for it
SMALLEST_SHARE = 0.08  # of the turns that have the word
OVERRULING = 0.45
COMMON_USES = 10  # a name is a common noun if this many messages used it unmarked,
COMMON_SHARE = 0.1  # and labels dwelt on it for less than this share of them


class Vocabulary:
    """Columns are the graph's relations, then its types, then one of zeros for "no type"."""

    def __init__(self, graph: Graph, linker: Linker, encoder: Encoder) -> None:
        self._graph, self._linker, self._encoder = graph, linker, encoder
        self._names = (*graph.relations, *graph.types)
        self._taught: dict[str, dict[int, float]] = {}
        self.common: frozenset[int] = frozenset()  # entities whose names dialogues used as common nouns: "book"
        self.vector = lru_cache(maxsize=4096)(partial(_vector, encoder))

    @cached_property
    def vectors(self) -> Floats:
        return self._encoder.vectors([readable(name) for name in self._names])

    @cached_property
    def spelled(self) -> dict[str, list[int]]:
        """The columns whose name has each root."""
        columns: dict[str, list[int]] = {}
        for column, name in enumerate(self._names):
            for part in sorted(roots(name)):
                columns.setdefault(part, []).append(column)
        return columns

    def likeness(self, texts: Sequence[str]) -> Floats:
        """Cosines with the names: [texts, columns]."""
        found = np.zeros((len(texts), len(self._names) + 1), dtype=np.float32)
        if texts:
            found[:, :-1] = products(np.stack([self.vector(text) for text in texts]), self.vectors)
        return found

    def fit(self, words: Sequence[str]) -> Floats:
        """`likeness`, but 1 where a name has the word itself."""
        found = self.likeness(words)
        for row, word in enumerate(words):
            found[row, self.spelled.get(root(word), [])] = 1
        return found

    def read(self, text: str) -> Reading:
        """The linker's reading, without the names that serve as common nouns or as a relation's word."""
        reading = self._respelled(self._linker.read(text))
        folded = reading.utterance.folded
        if is_foreign(folded):
            reading = without_stated(reading, self._graph)

        def is_word(mention: Mention) -> bool:
            one = mention.stop - mention.first == 1 and not mention.marked
            relation = any(c < len(self._graph.relations) for c in self.spelled.get(root(folded[mention.first]), ()))
            return one and (mention.entity in self.common or (relation and mention.confidence < CLEAR))

        kept = (self._as_value(mention, folded) for mention in reading.mentions if not is_word(mention))
        return replace(reading, mentions=tuple(kept))

    def _respelled(self, reading: Reading) -> Reading:
        """With a misspelled word of a relation or type put right: "publsher"."""
        named = {at for mention in reading.mentions if mention.confidence >= CLEAR for at in range(*mention.span)}
        folded = [word if at in named else self._spelling(word) for at, word in enumerate(reading.utterance.folded)]
        if folded == reading.utterance.folded:
            return reading
        utterance = copy(reading.utterance)
        utterance.folded = folded
        return replace(reading, utterance=utterance)

    @cached_property
    def _words(self) -> list[str]:
        return sorted({word for name in self._names for word in readable(name).split() if len(word) >= 4})

    def _spelling(self, word: str) -> str:
        """The encoder knows real words whole. The first letter must be right, or "unlicensed" would be a slip."""
        pool = [other for other in self._words if other[0] == word[0]]
        if len(word) < 4 or not word.isascii() or root(word) in self.spelled or self._encoder.rarity(word) < 1:
            return word
        near = extractOne(word, pool, scorer=OSA.distance, score_cutoff=1 + (len(word) >= 10))
        return near[0] if near and word.isalpha() else word

    def _as_value(self, mention: Mention, folded: Sequence[str]) -> Mention:
        """A small number is a name after all beside its own relation's word: "on floor 2", "with 3 bedrooms"."""
        if mention.confidence >= CLEAR or not folded[mention.first].isdigit() or mention.nested:
            return mention
        graph, beside = self._graph, folded[max(mention.first - 2, 0) : mention.stop + 2]
        own = undirected(graph.edge_relation[graph.offsets[mention.entity] : graph.offsets[mention.entity + 1]])
        spelled = [column for word in beside for column in self.spelled.get(root(word), ())]
        return replace(mention, confidence=0.8) if is_in(spelled, own).any() else mention

    def asks_for(self, word: str, wants: Wants = "any") -> dict[int, float]:
        """The directed relations that dialogues walked after a word, each with its share of the word's turns."""
        shares = self._taught.get(root(word), {}) | self._taught.get(f"{root(word)} {wants}", {})
        # Replies stray. A verb that is a relation's own, such as "directed", seldom asks for another.
        own = past_base(word) is not None and root(word) in self.spelled
        return {relation: share for relation, share in shares.items() if not own or share >= OVERRULING}

    def learn(self, turns: Sequence[Turn]) -> None:
        """Note which names serve as common nouns, and which relations the labelled replies walked after each word."""
        graph = self._graph
        texts = {message.content for turn in turns for message in (turn.history[-1], turn.reply) if message}
        mentions = (mention for text in texts for mention in self._linker.read(text).sure)
        used = Counter(m.entity for m in mentions if not m.marked and m.stop - m.first == 1)
        dwelt = Counter(e for turn in turns for label in turn.labels for e in (*label.starts, *label.targets))
        frequent = (entity for entity, count in used.items() if count >= max(COMMON_USES, dwelt[entity] / COMMON_SHARE))
        self.common = frozenset(entity for entity in frequent if not graph.names[entity].isdigit())

        seen: Counter[str] = Counter()
        led: Counter[tuple[str, int]] = Counter()
        for turn in turns:
            walked = {int(graph.edge_relation[e]) for label in turn.labels for route in label.routes for e in route}
            if walked and (question := understand(turn.history, self.read)).requests:
                cues = sorted({root(word) for word in question.words})
                cues += [f"{cue} {question.wants}" for cue in cues if question.wants != "any"]
                seen.update(cues)
                led.update((cue, relation) for cue in cues for relation in sorted(walked))
        self._taught = {}
        for (cue, relation), count in led.items():
            if count >= FEWEST and count >= SMALLEST_SHARE * seen[cue]:
                self._taught.setdefault(cue, {})[relation] = round(count / seen[cue], 3)

    def after(self, change: Change, linker: Linker) -> "Vocabulary":
        moved = Vocabulary(change.new, linker, self._encoder)
        moved._taught = {cue: change.by_relation(shares) for cue, shares in self._taught.items()}
        moved.common, moved.vector = change.survivors(self.common), self.vector
        known = dict(zip(self._names, self.vectors, strict=True))
        new = [name for name in moved._names if name not in known]
        known |= dict(zip(new, self._encoder.vectors([readable(name) for name in new]), strict=True))
        moved.vectors = np.stack([known[name] for name in moved._names])
        return moved

    def save(self, folder: Path) -> None:
        save_arrays(folder, {"vectors": self.vectors})
        (folder / "words.json").write_text(json.dumps({"taught": self._taught, "common": sorted(self.common)}), "utf-8")

    def load(self, folder: Path) -> None:
        self.vectors = np.array(load_arrays(folder)["vectors"])
        stored = json.loads((folder / "words.json").read_bytes())
        self._taught = {cue: {int(r): share for r, share in shares.items()} for cue, shares in stored["taught"].items()}
        self.common = frozenset(stored["common"])


def _vector(encoder: Encoder, text: str) -> Floats:
    vector: Floats = encoder.vectors([text], tile=1)[0]
    return vector
