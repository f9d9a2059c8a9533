"""The words of a schema, and how well each word of a message matches each type and field."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np

from walktalk.caching import cached_method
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
CACHED = 8 << 20  # numbers in the matches that are kept for the latest words


class Lexicon:
    """An item is a type or a field: first the catalog's types, and then its fields.

    Items with the same label and aliases, as the fields of overlapping types often are, share one entry.
    """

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
        entries = {own: at for at, own in enumerate(dict.fromkeys(labels))}
        self.entry_of = np.array([entries[own] for own in labels], dtype=np.intp)  # [items]
        places = {phrase: at for at, phrase in enumerate(dict.fromkeys(phrase for own in entries for phrase in own))}
        phrases = list(map(_label_words, places))
        distinct = {word: at for at, word in enumerate(dict.fromkeys(word for phrase in phrases for word in phrase))}
        self._words, self._phrases = list(distinct), [phrase[:80] for phrase in places]
        self._words_of = _Groups([[distinct[word] for word in phrase] for phrase in phrases])
        self._phrases_of = _Groups([[places[phrase] for phrase in own] for own in entries])
        self._lengths = np.array([len(phrase) for phrase in phrases], dtype=np.float32)
        self._stem_numbers: dict[str, int] = {}
        self._stems = np.array([self._stem_numbers.setdefault(stem(w), len(self._stem_numbers)) for w in distinct])
        self._word_vectors = vectors(self._words)
        self._trigrams = np.array([trigrams(word) for word in distinct])
        self._phrase_vectors = vectors(self._phrases)
        self.label_vectors = self._phrase_vectors[[places[label] for label in self.labels]]
        self._alone = cached_method(self._matches_alone, CACHED // (MATCHES * len(entries) + 1))
        self.traits: dict[int, Floats] = {}  # by item: those that no message affects, once a scene has had them
        self._example_text = cached_method(self._example_text_of, None)

    @cached_property
    def _kinship(self) -> Callable[[str], Floats]:
        """[words, CHANNELS] for a word of a message."""
        ordered = sorted(self._words)
        kinship, places = _kinship_with(tuple(ordered)), np.array([bisect_left(ordered, word) for word in self._words])
        return lambda word: kinship(word).take(places, axis=0)

    def texts(self) -> list[str]:
        """All that it may have to encode."""
        return list(dict.fromkeys([*self._words, *self._phrases, *map(self._example_text, range(len(self.labels)))]))

    def matches(self, message: Message) -> Floats:
        """[words, MATCHES, entries]"""
        if not self.labels:
            return np.zeros((len(message.words), MATCHES, 0), dtype=np.float32)
        found = np.array(list(map(self._alone, message.folded, message.is_content.tolist())))
        # A label's word or phrase is the first axis, so that the best of a group is a maximum of whole rows.
        in_context = self._phrases_of.reduced(np.maximum, self._phrase_vectors @ message.states.T)
        found[:, IN_CONTEXT] = in_context.clip(0, 1).T
        stems = {at: number for at, word in enumerate(message.folded) if (number := self._stem_number(word)) >= 0}
        if stems:
            same = (self._stems[:, None] == list(stems.values())).astype(np.float32)
            share = self._words_of.reduced(np.add, same.max(axis=1)) / self._lengths
            by_phrase = self._words_of.reduced(np.maximum, same) * share[:, None]
            found[list(stems), WHOLE] = self._phrases_of.reduced(np.maximum, by_phrase).T
        return found

    def _stem_number(self, word: str) -> int:
        return self._stem_numbers.get(stem(word), -1)

    def _matches_alone(self, word: str, is_content: bool) -> Floats:
        """[MATCHES, entries]: those that the rest of the message does not affect."""
        vector = self._vectors([word])[0]
        by_word = np.zeros((len(self._words), MATCHES), dtype=np.float32)
        by_word[:, STEM] = self._stems == self._stem_number(word)
        by_word[:, SPELLING] = np.vecdot(self._trigrams, trigrams(word)) ** 2
        by_word[:, WORD_MEANING] = np.vecdot(self._word_vectors, vector)
        if is_content:
            by_word[:, RELATED : RELATED + CHANNELS] = self._kinship(word)
        by_phrase = self._words_of.reduced(np.maximum, by_word)
        by_phrase[:, MEANING] = np.vecdot(self._phrase_vectors, vector)
        return np.ascontiguousarray(self._phrases_of.reduced(np.maximum, by_phrase).clip(0, 1).T)

    def voice(self, field: Field) -> dict[str, float]:
        """A link's traits. Its owner is the subject in "manages" and "manager of"; its target in "managed by"."""
        verbal, by_owner = _voice(self.labels[len(self.catalog.types) + field.number])
        by_owner = by_owner != field.name.startswith("~")
        return {"verbal": verbal, "owner_acts" if by_owner else "target_acts": 1}

    def example_vectors(self, items: Sequence[int]) -> Floats:
        """What each item's members or cells are like: people, places, dates."""
        return self._vectors([self._example_text(item) for item in items])

    def _example_text_of(self, item: int) -> str:
        return ", ".join(str(one)[:24] for one in self._examples(item)[:2])

    def _examples(self, item: int) -> Sequence[object]:
        catalog = self.catalog
        if item < len(catalog.types):
            return catalog.schema.types[catalog.types[item]].examples
        field = catalog.fields[item - len(catalog.types)]
        return field.about.examples if field.about else catalog.schema.types[field.owners[0]].examples


class _Groups:
    """Short lists of row numbers, none empty. On these, `reduced` is many times as quick as NumPy's `reduceat`.

    >>> _Groups([[0, 2], [1]]).reduced(np.add, np.array([1.0, 2.0, 4.0])).tolist()
    [5.0, 2.0]
    """

    def __init__(self, groups: Sequence[Sequence[int]]) -> None:
        order = sorted(range(len(groups)), key=lambda at: -len(groups[at]))
        self._places = np.argsort(order).astype(np.intp)
        self._rows = [  # for each place in a group: the rows there of the groups that are so long, the longest first
            np.array([groups[at][place] for at in order if place < len(groups[at])], dtype=np.intp)
            for place in range(max(map(len, groups), default=1))
        ]

    def reduced(self, combine: np.ufunc, rows: Floats) -> Floats:
        found = rows.take(self._rows[0], axis=0)
        for later in self._rows[1:]:
            combine(found[: len(later)], rows.take(later, axis=0), out=found[: len(later)])
        return found.take(self._places, axis=0)


@lru_cache(maxsize=2)
def _kinship_with(words: tuple[str, ...]) -> Kinship:
    """An edit seldom changes the labels' words, so the lexicons before and after it share this."""
    return Kinship(words)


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
