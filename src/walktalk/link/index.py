"""Look-up tables from text to entities: whole names and their short forms, and single words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import chain, pairwise
from pathlib import Path

from walktalk.graph import Graph
from walktalk.link.postings import Layers, Postings, Rows
from walktalk.text.everyday import ARTICLES, EVERYDAY, FUNCTION
from walktalk.text.words import words

LONGEST_NAME = 24  # words; a longer name is a description, which nobody types
MANY_LABELS = 20_000  # from here on, the index is built in bulk
# A layer of added labels is left alone once it has more than so many, and so many times as many as the next.
SMALL_LAYER, LAYER_RATIO = 50, 8
Held = tuple[int, int]  # a number of names, and one of aliases
_QUALIFIER = re.compile(r"(?<=\S)\s*[(（][^()（）]*[)）]$")
SUFFIXES = {"inc", "ltd", "llc", "gmbh", "corp", "jr", "sr"}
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
    if not _may_differ(name):
        return words(name)
    return words(_ARTICLE_LAST.sub(r"\2 \1", _QUALIFIER.sub("", name))) or words(name)


def _may_differ(name: str) -> bool:
    """Whether a name may have a qualifier, or its article at the end."""
    return "," in name or ")" in name or "）" in name


def pieces(parts: Sequence[str]) -> list[str]:
    """Words ready to be joined without spaces, so that "H.G." meets "H. G.". Numbers are kept apart."""
    return [*parts[:1], *("." * (a[-1].isdigit() and b[0].isdigit()) + b for a, b in pairwise(parts))]


def _forms(name: str, core: list[str]) -> Iterator[tuple[list[str], Form]]:
    yield words(name) if _may_differ(name) else core, Form.FULL
    yield core, Form.BARE
    if core[0] in ARTICLES and len(core) > 1:
        yield core[1:], Form.SHORT
    if core[-1] in SUFFIXES and len(core) > 1:
        yield core[:-1], Form.SHORT
    if len(sides := _SUBTITLE.split(_QUALIFIER.sub("", name), maxsplit=1)) == 2:
        for side in map(words, sides):
            yield side, Form.TITLE
            if side[1:] and side[0] in ARTICLES:
                yield side[1:], Form.TITLE
    if 3 <= len(content := [word for word in core if word not in FUNCTION]) <= 5 and name[0].isupper():
        yield [word[0] for word in content], Form.INITIALS


def word_weight(word: str) -> float:
    """How much of a name a word stands for."""
    return 0.15 if word in FUNCTION or (len(word) == 1 and word.isascii() and word.isalpha()) else 1.0


class NameIndex:
    """`forms` maps a label's joined words to its `Form`; `words` maps a word to its share of each label."""

    def __init__(self, forms: Layers, words: Layers, graph: Graph, starts: Sequence[Held] = ()) -> None:
        self.forms, self.words = forms, words
        self._held = graph.size, len(graph.aliases)
        self._starts = starts  # where each layer but the first begins

    @classmethod
    def build(cls, graph: Graph) -> "NameIndex":
        if graph.size + len(graph.aliases) > MANY_LABELS:
            from walktalk.link.bulk import bulk_postings  # it needs Polars

            forms, words = map(Layers, bulk_postings(graph))
        else:
            forms, words = (Layers(Postings.build(rows, graph)) for rows in _rows(graph, 0, 0))
        return cls(forms, words, graph)

    def extended(self, graph: Graph) -> "NameIndex":
        """The index of a graph whose names and aliases begin with this one's.

        New labels make a new layer. It takes in the layers before it that are not far larger, so that there are few.
        """
        starts, layers = list(self._starts), [self.forms.layers, self.words.layers]
        if (total := graph.size + len(graph.aliases)) > sum(start := self._held):
            while starts and sum(start) - sum(starts[-1]) <= max(SMALL_LAYER, LAYER_RATIO * (total - sum(start))):
                start = starts.pop()
            new = (Postings.build(rows, graph) for rows in _rows(graph, *start))
            layers = [(*own[: len(starts) + 1], layer) for own, layer in zip(layers, new, strict=True)]
            starts.append(start)
        return NameIndex(Layers(*layers[0], edited=graph), Layers(*layers[1], edited=graph), graph, starts)

    def save(self, folder: Path, graph: Graph) -> None:
        whole = self if self.forms.edited is None else self.build(graph)
        whole.forms.layers[0].save(folder / "forms")
        whole.words.layers[0].save(folder / "words", spelled=True)

    @classmethod
    def load(cls, folder: Path, graph: Graph) -> "NameIndex":
        forms, words = (Layers(Postings.load(folder / name)) for name in ("forms", "words"))
        return cls(forms, words, graph)


def _rows(graph: Graph, first_name: int, first_alias: int) -> tuple[Rows, Rows]:
    """Those of the names and the aliases from these on."""
    labels = chain(range(first_name, graph.size), range(~first_alias, ~len(graph.aliases), -1))
    return label_rows(graph, labels)


def label_rows(graph: Graph, labels: Iterable[int]) -> tuple[Rows, Rows]:
    """The forms and the words of these labels. `bulk.py` does the same for plain ones: change it with this."""
    form_rows, word_rows = Rows(), Rows()
    for label in labels:
        core = core_words(name := graph.label(label))
        if not 0 < len(core) <= LONGEST_NAME:
            continue
        keys: dict[str, Form] = {}
        for parts, form in _forms(name, core):
            joined = "".join(parts)
            keys.setdefault(joined if joined.isalpha() else "".join(pieces(parts)), form)
        keys.pop("", None)
        form_rows.add(label, keys)
        total = sum(map(word_weight, core))
        word_rows.add(label, {word: word_weight(word) / total for word in core if word not in EVERYDAY})
    return form_rows, word_rows
