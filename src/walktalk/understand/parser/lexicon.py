"""The words of a schema, and how well each word of a message matches each type and field."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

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
        distinct = {word: at for at, word in enumerate(dict.fromkeys(word for phrase in phrases for word in phrase))}
        self._words, self._phrases = list(distinct), [phrase[:80] for own in labels for phrase in own]
        self._words_of = _Groups([[distinct[word] for word in phrase] for phrase in phrases])
        firsts = list(accumulate(map(len, labels), initial=0))
        self._phrases_of = _Groups([range(first, stop) for first, stop in pairwise(firsts)])
        self._lengths = np.array([len(phrase) for phrase in phrases], dtype=np.float32)
        self._stem_numbers: dict[str, int] = {}
        self._stems = np.array([self._stem_numbers.setdefault(stem(w), len(self._stem_numbers)) for w in distinct])
        self._word_vectors = vectors(self._words)
        self._trigrams = np.array([trigrams(word) for word in distinct])
        self._phrase_vectors = vectors(self._phrases)
        self.label_vectors = self._phrase_vectors[firsts[:-1]]

    @cached_property
    def _kinship(self) -> Callable[[str], Floats]:
        return lru_cache(maxsize=1 << 10)(Kinship(self._words))

    def texts(self) -> list[str]:
        """All that it may have to encode."""
        return list(dict.fromkeys([*self._words, *self._phrases, *map(self._example_text, range(len(self.labels)))]))

    def matches(self, message: Message) -> Floats:
        """[words, items, MATCHES]"""
        count = len(message.words)
        if not self.labels:
            return np.zeros((count, 0, MATCHES), dtype=np.float32)
        # A label's word or phrase is the first axis, so that the best of a group is a maximum of whole rows.
        same = self._stems[:, None] == [self._stem_numbers.get(stem(word), -1) for word in message.folded]
        by_word = np.zeros((len(same), 3 + CHANNELS, count), dtype=np.float32)
        by_word[:, 0] = same
        by_word[:, 1] = (np.array([trigrams(word) for word in message.folded]) @ self._trigrams.T).T
        by_word[:, 2] = (message.vectors @ self._word_vectors.T).T
        for at in np.flatnonzero(message.is_content).tolist():
            by_word[:, 3:, at] = self._kinship(message.folded[at])
        best = self._words_of.reduced(np.maximum, by_word)
        share = self._words_of.reduced(np.add, same.any(axis=1).astype(np.float32)) / self._lengths
        by_phrase = np.zeros((len(best), MATCHES, count), dtype=np.float32)
        by_phrase[:, STEM], by_phrase[:, WHOLE] = best[:, 0], best[:, 0] * share[:, None]
        by_phrase[:, SPELLING], by_phrase[:, WORD_MEANING] = best[:, 1] ** 2, best[:, 2]
        by_phrase[:, MEANING] = (message.vectors @ self._phrase_vectors.T).T
        by_phrase[:, IN_CONTEXT] = (message.states @ self._phrase_vectors.T).T
        by_phrase[:, RELATED : RELATED + CHANNELS] = best[:, 3:]
        by_item = self._phrases_of.reduced(np.maximum, by_phrase)
        return by_item.clip(0, 1, out=by_item).transpose(2, 0, 1)

    def voice(self, field: Field) -> dict[str, float]:
        """A link's traits. Its owner is the subject in "manages" and "manager of"; its target in "managed by"."""
        verbal, by_owner = _voice(self.labels[len(self.catalog.types) + field.number])
        by_owner = by_owner != field.name.startswith("~")
        return {"verbal": verbal, "owner_acts" if by_owner else "target_acts": 1}

    def example_vectors(self, items: Sequence[int]) -> Floats:
        """What each item's members or cells are like: people, places, dates."""
        return self._vectors([self._example_text(item) for item in items])

    def _example_text(self, item: int) -> str:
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
        self._firsts = np.array([group[0] for group in groups], dtype=np.intp)
        self._later = [  # for each later place: the groups that are so long, and their rows there
            np.array([(at, group[place]) for at, group in enumerate(groups) if place < len(group)]).T
            for place in range(1, max(map(len, groups), default=0))
        ]

    def reduced(self, combine: np.ufunc, rows: Floats) -> Floats:
        found = rows[self._firsts]
        for groups, members in self._later:
            found[groups] = combine(found[groups], rows[members])
        return found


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
