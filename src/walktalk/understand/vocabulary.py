"""The words for a graph's relations and types: their names, the user's aliases, and what dialogues taught."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np

from walktalk.graph import Graph
from walktalk.graph.arrays import load_arrays, save_arrays
from walktalk.graph.change import Change
from walktalk.graph.relations import undirected
from walktalk.link import CLEAR, Linker, Mention, Reading
from walktalk.talk.english.inflect import past_base
from walktalk.talk.english.roots import root, roots
from walktalk.text.encoder import Encoder, Floats, products
from walktalk.text.words import readable
from walktalk.understand.foreign import in_another_script, without_stated
from walktalk.understand.glossary import Glossary
from walktalk.understand.usage import Usage

OVERRULING = 0.45  # the share from which a relation's own verb is taken to ask for another relation
TYPE_LIKE = 0.6  # the cosine from which a word is taken for a type's, as "movie" is for "film"
GLOSSED = 0.65  # the share of its turns from which a word from dialogues becomes a label of a relation,
MOST_GLOSSED = 3  # for so many words a relation


class Vocabulary:
    """Columns are the graph's relations, and then its types. Each has its name and its aliases for labels."""

    def __init__(
        self,
        graph: Graph,
        linker: Linker,
        encoder: Encoder,
        aliases: Glossary | None = None,
        usage: Usage | None = None,
    ) -> None:
        self._graph, self._linker, self._encoder = graph, linker, encoder
        self.aliases, self.usage = aliases or Glossary(), usage or Usage()
        self.common = self.usage.common
        self._names = (*graph.relations, *graph.types)
        further = [self.aliases.relations.get(name, ()) for name in graph.relations]
        further += [self.aliases.types.get(name, ()) for name in graph.types]
        self.labels = [(readable(name), *map(readable, more)) for name, more in zip(self._names, further, strict=True)]
        self._known: dict[str, Floats] = {}  # vectors of labels
        self._taught: dict[str, Floats] = {}  # vectors of the words in `_glossable`, if a model folder had them
        self.vector = lru_cache(maxsize=4096)(partial(_vector, encoder))

    def taught(self, aliases: Glossary, usage: Usage) -> "Vocabulary":
        return self._sharing(Vocabulary(self._graph, self._linker, self._encoder, aliases, usage))

    def after(self, change: Change, linker: Linker) -> "Vocabulary":
        return self._sharing(Vocabulary(change.new, linker, self._encoder, self.aliases, self.usage.after(change)))

    def _sharing(self, other: "Vocabulary") -> "Vocabulary":
        other._known, other._taught, other.vector = dict(self._known), self._taught, self.vector
        return other

    @cached_property
    def glossary(self) -> Glossary:
        """The aliases, and the words that mostly asked for one relation in dialogues and are no label already."""
        learned: dict[int, list[tuple[float, str]]] = {}
        for word, shares in self._glossable():
            relation = max(shares, key=shares.__getitem__)
            cosines = self.likeness([word])[0]
            own = float(cosines[undirected(relation)])
            if cosines[len(self._graph.relations) :].max(initial=0) < max(own, TYPE_LIKE):
                learned.setdefault(undirected(relation), []).append((-shares[relation] * own, word))
        relations = dict(self.aliases.relations)
        for column, found in learned.items():
            name = self._names[column]
            relations[name] = (*relations.get(name, ()), *(word for _, word in sorted(found)[:MOST_GLOSSED]))
        return replace(self.aliases, relations=relations)

    def _glossable(self) -> Iterator[tuple[str, dict[int, float]]]:
        for cue, word in self.usage.spellings.items():
            shares = self.usage.shares.get(cue, {})
            if shares and cue not in self.spelled and max(shares.values()) >= GLOSSED:
                yield word, shares

    def _vectors_of(self, texts: Sequence[str]) -> Floats:
        return np.stack([self._taught[text] if text in self._taught else self.vector(text) for text in texts])

    @cached_property
    def spelled(self) -> dict[str, list[int]]:
        """The columns whose labels have each root."""
        columns: dict[str, list[int]] = {}
        for column, labels in enumerate(self.labels):
            for part in sorted({part for label in labels for part in roots(label)}):
                columns.setdefault(part, []).append(column)
        return columns

    def likeness(self, texts: Sequence[str]) -> Floats:
        """Cosines with each column's nearest label: [texts, columns]."""
        if not texts or not self.labels:
            return np.zeros((len(texts), len(self.labels)), dtype=np.float32)
        cosines = products(self._vectors_of(texts), self._vectors)
        return np.maximum.reduceat(cosines, self._firsts, axis=1)

    def fit(self, words: Sequence[str]) -> Floats:
        """`likeness`, but 1 where a label has the word itself."""
        found = self.likeness(words)
        for row, word in enumerate(words):
            found[row, self.spelled.get(root(word), [])] = 1
        return found

    def asks_for(self, word: str, beside: Sequence[str] = ()) -> dict[int, float]:
        """The directed relations that dialogues walked after a word, each with its share of the word's turns."""
        shares = self.usage.asked_by(word, beside)
        # Replies stray. A verb that is a relation's own, such as "directed", seldom asks for another.
        own = past_base(word) is not None and root(word) in self.spelled
        return {relation: share for relation, share in shares.items() if not own or share >= OVERRULING}

    def is_unknown(self, word: str) -> bool:
        """Whether the encoder lacks a word, as it does one that is misspelt or of another language."""
        return word.isalpha() and self._encoder.rarity(word) == 1

    def read(self, text: str) -> Reading:
        """The linker's reading, without the names that serve as common nouns or as a relation's word."""
        reading = self._linker.read(text)
        folded = reading.utterance.folded
        if in_another_script(folded):
            reading = without_stated(reading, self._graph)

        def is_word(mention: Mention) -> bool:
            one = mention.stop - mention.first == 1 and not mention.marked
            relation = any(c < len(self._graph.relations) for c in self.spelled.get(root(folded[mention.first]), ()))
            return one and (mention.entity in self.common or (relation and mention.confidence < CLEAR))

        return replace(reading, mentions=tuple(mention for mention in reading.mentions if not is_word(mention)))

    @cached_property
    def _firsts(self) -> list[int]:
        """Each column's first row in `_vectors`."""
        firsts: list[int] = np.cumsum([0, *map(len, self.labels)])[:-1].tolist()
        return firsts

    @cached_property
    def _vectors(self) -> Floats:
        """[labels, dim]"""
        texts = [label for labels in self.labels for label in labels]
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        self._known = self._known | dict(zip(new, self._encoder.vectors(new), strict=True))
        return np.array([self._known[text] for text in texts], dtype=np.float32).reshape(-1, self._encoder.dim)

    def save(self, folder: Path) -> None:
        """Write the vectors of the names and of the glossary's words, which each start would have to encode."""
        words = [word for word, _ in self._glossable()]
        taught = {"words": np.array(words), "word_vectors": self._vectors_of(words)} if words else {}
        save_arrays(folder, {"vectors": self._vectors[self._firsts]} | taught)

    def load(self, folder: Path) -> None:
        arrays = load_arrays(folder)
        vectors = np.array(arrays["vectors"])
        if "words" in arrays:
            self._taught = dict(zip(arrays["words"].tolist(), arrays["word_vectors"], strict=True))
        self._known = {labels[0]: vector for labels, vector in zip(self.labels, vectors, strict=True)}


def _vector(encoder: Encoder, text: str) -> Floats:
    vector: Floats = encoder.vectors([text], tile=1)[0]
    return vector
