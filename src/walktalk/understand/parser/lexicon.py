"""The words of a schema, and how well each word of a message matches each type and field."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from walktalk.graph.labels import spoken
from walktalk.talk.english.grammar import shape_of
from walktalk.talk.english.shapes import Noun, Verb
from walktalk.text.encoder import Floats
from walktalk.text.everyday import FUNCTION
from walktalk.text.words import stem, words
from walktalk.understand.glossary import Glossary
from walktalk.understand.parser.catalog import Catalog, Field
from walktalk.understand.parser.message import Message, TextVectors, trigrams
from walktalk.understand.parser.thesaurus import CHANNELS, Kinship

# How a word matches a label: the same stem; with how much of the label in the message; alike in spelling; and the
# cosines of the word with the label, with the label's nearest word, and of the word in its context with the label.
STEM, WHOLE, SPELLING, MEANING, WORD_MEANING, IN_CONTEXT = range(6)
# What the thesaurus says of it and the label's words.
RELATED, BROADER, CONTRASTED, DEFINED = range(6, 10)
# Its cosine with the item's values, and its match with the type that a link leads to. A scene fills these in.
VALUES, TARGET = 10, 11
MATCHES = 12
LABEL_WORDS = 8


class Lexicon:
    """An item is a type or a field: first the catalog's types, and then its fields."""

    def __init__(
        self, catalog: Catalog, vectors: TextVectors, glossary: Glossary, renamed: Mapping[int, str] | None = None
    ) -> None:
        """Training gives items other labels through `renamed`."""
        self.catalog, self._vectors = catalog, vectors
        labels = [(catalog.schema.types[name].label, *glossary.types.get(name, ())) for name in catalog.types]
        labels += [
            (field.label, *glossary.relations.get((field.name or field.column_name).lstrip("~@"), ()))
            for field in catalog.fields
        ]
        labels = [(spoken(renamed[at]),) if renamed and at in renamed else own for at, own in enumerate(labels)]
        self.labels = [own[0] for own in labels]
        phrases = [_label_words(phrase) for own in labels for phrase in own]
        self._first_phrase = np.cumsum([0, *map(len, labels)])[:-1]
        self._first_word = np.cumsum([0, *map(len, phrases)])[:-1]
        self._lengths = np.array([len(phrase) for phrase in phrases], dtype=np.float32)
        distinct = {word: at for at, word in enumerate(dict.fromkeys(word for phrase in phrases for word in phrase))}
        self._word_of = np.array([distinct[word] for phrase in phrases for word in phrase], dtype=np.intp)
        self._stems = np.array([stem(word) for word in distinct])
        self._word_vectors = vectors(list(distinct))
        self._kinship = lru_cache(maxsize=1 << 10)(Kinship(list(distinct)))
        self._trigrams = np.array([trigrams(word) for word in distinct])
        self._phrase_vectors = vectors([phrase[:80] for own in labels for phrase in own])
        self.label_vectors = self._phrase_vectors[self._first_phrase]

    def matches(self, message: Message) -> Floats:
        """[words, items, MATCHES]"""
        if not self.labels:
            return np.zeros((len(message.words), 0, MATCHES), dtype=np.float32)
        same = np.array([stem(word) for word in message.folded])[:, None] == self._stems
        spelling = np.array([trigrams(word) for word in message.folded]) @ self._trigrams.T
        by_word = np.stack([same.astype(np.float32), spelling, message.vectors @ self._word_vectors.T], axis=-1)
        kin = np.zeros((*same.shape, CHANNELS), dtype=np.float32)
        for at in np.flatnonzero(message.is_content).tolist():
            kin[at] = self._kinship(message.folded[at])
        by_word = np.concatenate([by_word, kin], axis=-1)
        by_phrase = np.maximum.reduceat(by_word[:, self._word_of], self._first_word, axis=1)
        share = np.add.reduceat(same.any(axis=0)[self._word_of].astype(np.float32), self._first_word) / self._lengths
        channels = [
            by_phrase[..., 0],
            by_phrase[..., 0] * share,
            by_phrase[..., 1] ** 2,
            message.vectors @ self._phrase_vectors.T,
            by_phrase[..., 2],
            message.states @ self._phrase_vectors.T,
            *by_phrase.transpose(2, 0, 1)[3:],
            *np.zeros((2, *by_phrase.shape[:2]), dtype=np.float32),
        ]
        found: Floats = np.maximum.reduceat(np.stack(channels, axis=-1), self._first_phrase, axis=1).clip(0, 1)
        return found

    def voice(self, field: Field) -> dict[str, float]:
        """A link's traits. Its owner is the subject in "manages" and "manager of"; its target in "managed by"."""
        verbal, by_owner = _voice(self.labels[len(self.catalog.types) + field.number])
        by_owner = by_owner != field.name.startswith("~")
        return {"verbal": verbal, "owner_acts" if by_owner else "target_acts": 1}

    def example_vectors(self, items: Sequence[int]) -> Floats:
        """What each item's members or cells are like: people, places, dates."""
        return self._vectors([", ".join(str(one)[:24] for one in self._examples(item)[:2]) for item in items])

    def _examples(self, item: int) -> Sequence[object]:
        catalog = self.catalog
        if item < len(catalog.types):
            return catalog.schema.types[catalog.types[item]].examples
        field = catalog.fields[item - len(catalog.types)]
        return field.about.examples if field.about else catalog.schema.types[field.owners[0]].examples


@lru_cache(maxsize=1 << 12)
def _voice(label: str) -> tuple[bool, bool]:
    """Whether a label is a verb, and whether the stored fact's head is the subject of its main word."""
    shape = shape_of(label, ["Name"])
    if isinstance(shape, Verb) and not shape.predicate.startswith("has"):
        return True, not shape.predicate.endswith(" by")
    return False, isinstance(shape, Noun) and shape.inverse


def _label_words(label: str) -> list[str]:
    own = words(label)[:LABEL_WORDS]
    return [word for word in own if word not in FUNCTION] or own or [label or "."]
