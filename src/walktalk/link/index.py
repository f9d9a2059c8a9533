"""Look-up tables from text to entities: whole names and their short forms, and single words."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from marisa_trie import Trie
from numpy.typing import NDArray

from walktalk.graph import Graph
from walktalk.graph.arrays import Ints, map_arrays, save_arrays
from walktalk.text.everyday import ARTICLES, EVERYDAY, FUNCTION
from walktalk.text.words import words

LONGEST_NAME = 24  # words; a longer name is a description, which nobody types
_QUALIFIER = re.compile(r"(?<=\S)\s*[(（][^()（）]*[)）]$")
_SUFFIXES = {"inc", "ltd", "llc", "gmbh", "corp", "jr", "sr"}
_SUBTITLE = re.compile(r":\s|\s[-–—]\s|[,;] or,? ")
_ARTICLE_LAST = re.compile(r"(.+), (The|An?)$")


class Form(IntEnum):
    """How a mention relates to the name."""

    FULL = 0
    BARE = 1  # without a qualifier: "Emma (film)"
    SHORT = 2  # without its article, or a suffix such as "Inc."
    TITLE = 3  # one side of a subtitle
    INITIALS = 4
    PART = 5  # some of its words, or misspelt ones


def core_words(name: str) -> list[str]:
    """The words of a name without its qualifier."""
    return words(_ARTICLE_LAST.sub(r"\2 \1", _QUALIFIER.sub("", name))) or words(name)


def pieces(parts: Sequence[str]) -> list[str]:
    """Words ready to be joined without spaces, so that "H.G." meets "H. G.". Numbers are kept apart."""
    return [*parts[:1], *("." * (a[-1].isdigit() and b[0].isdigit()) + b for a, b in pairwise(parts))]


def _forms(name: str, core: list[str]) -> Iterator[tuple[list[str], Form]]:
    yield words(name), Form.FULL
    yield core, Form.BARE
    if core[0] in ARTICLES and len(core) > 1:
        yield core[1:], Form.SHORT
    if core[-1] in _SUFFIXES and len(core) > 1:
        yield core[:-1], Form.SHORT
    if len(sides := _SUBTITLE.split(_QUALIFIER.sub("", name), maxsplit=1)) == 2:
        for side in map(words, sides):
            yield side, Form.TITLE
            if side[1:] and side[0] in ARTICLES:
                yield side[1:], Form.TITLE
    if 3 <= len(content := [word for word in core if word not in FUNCTION]) <= 5 and name[0].isupper():
        yield [word[0] for word in content], Form.INITIALS


class Postings:
    """Keys in a trie, each with a row of labels and one number for each, the best connected entity's first."""

    def __init__(self, trie: Trie, arrays: dict[str, NDArray[Any]]) -> None:
        self.trie = trie
        self._arrays = arrays

    @classmethod
    def build(cls, rows: list[tuple[str, int, float]], graph: Graph) -> "Postings":
        trie = Trie(key for key, _, _ in rows)
        keys = np.array([trie[key] for key, _, _ in rows], dtype=np.int64)
        entities = np.array([entity for _, entity, _ in rows], dtype=np.int32)
        values = np.array([value for _, _, value in rows], dtype=np.float32)
        order = np.lexsort((-graph.degree(graph.labelled(entities)), keys))
        offsets = np.searchsorted(keys[order], np.arange(len(trie) + 1))
        return cls(trie, {"offsets": offsets, "entities": entities[order], "values": values[order]})

    def row(self, key: str, limit: int) -> tuple[Ints, NDArray[np.float32]]:
        number = self.trie[key]
        start, stop = self._arrays["offsets"][number : number + 2]
        stop = min(stop, start + limit)
        return self._arrays["entities"][start:stop], self._arrays["values"][start:stop]

    def save(self, folder: Path) -> None:
        save_arrays(folder, self._arrays)
        (folder / "keys.marisa").write_bytes(self.trie.tobytes())

    @classmethod
    def load(cls, folder: Path) -> "Postings":
        return cls(Trie().frombytes((folder / "keys.marisa").read_bytes()), map_arrays(folder))


class Layers:
    """Postings that are read as one, so that a few new names need no rebuilding of the rest."""

    def __init__(self, *layers: Postings) -> None:
        self.layers = layers

    def __contains__(self, key: str) -> bool:
        return any(key in layer.trie for layer in self.layers)

    def beginning_with(self, start: str) -> list[str]:
        return list(dict.fromkeys(key for layer in self.layers for key in layer.trie.keys(start)))

    def prefixes(self, text: str) -> list[str]:
        return list(dict.fromkeys(key for layer in self.layers for key in layer.trie.prefixes(text)))

    def row(self, key: str, limit: int) -> tuple[Ints, NDArray[np.float32]]:
        labels, values = zip(*(layer.row(key, limit) for layer in self.layers if key in layer.trie), strict=True)
        return np.concatenate(labels), np.concatenate(values)


def word_weight(word: str) -> float:
    """How much of a name a word stands for."""
    return 0.15 if word in FUNCTION or (len(word) == 1 and word.isascii() and word.isalpha()) else 1.0


class NameIndex:
    """`forms` maps a label's joined words to its `Form`; `words` maps a word to its share of each label."""

    def __init__(self, forms: Layers, words: Layers, settled: tuple[int, int]) -> None:
        self.forms, self.words = forms, words
        self._settled = settled  # how many names and aliases the first layer holds

    @classmethod
    def build(cls, graph: Graph) -> "NameIndex":
        forms, words = _postings(graph, 0, 0)
        return cls(Layers(forms), Layers(words), (graph.size, len(graph.aliases)))

    def extended(self, graph: Graph) -> "NameIndex":
        """The index of a graph whose names and aliases begin with this one's."""
        forms, words = _postings(graph, *self._settled)
        return NameIndex(Layers(self.forms.layers[0], forms), Layers(self.words.layers[0], words), self._settled)

    def save(self, folder: Path, graph: Graph) -> None:
        whole = self if len(self.forms.layers) == 1 else self.build(graph)
        whole.forms.layers[0].save(folder / "forms")
        whole.words.layers[0].save(folder / "words")

    @classmethod
    def load(cls, folder: Path, graph: Graph) -> "NameIndex":
        forms, words = (Layers(Postings.load(folder / name)) for name in ("forms", "words"))
        return cls(forms, words, (graph.size, len(graph.aliases)))


def _postings(graph: Graph, first_name: int, first_alias: int) -> tuple[Postings, Postings]:
    form_rows: list[tuple[str, int, float]] = []
    word_rows: list[tuple[str, int, float]] = []
    for label in (*range(first_name, graph.size), *range(~first_alias, ~len(graph.aliases), -1)):
        core = core_words(name := graph.label(label))
        if not 0 < len(core) <= LONGEST_NAME:
            continue
        keys: dict[str, Form] = {}
        for parts, form in _forms(name, core):
            keys.setdefault("".join(pieces(parts)), form)
        form_rows += [(key, label, form) for key, form in keys.items() if key]
        total = sum(map(word_weight, core))
        word_rows += [(w, label, word_weight(w) / total) for w in dict.fromkeys(core) if w not in EVERYDAY]
    return Postings.build(form_rows, graph), Postings.build(word_rows, graph)
