"""Mentions that spell out a name, or one of its short forms."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from walktalk.caching import cached_method
from walktalk.graph import Graph
from walktalk.graph.relations import undirected
from walktalk.link.index import Form, NameIndex, core_words, pieces
from walktalk.link.mention import Mention
from walktalk.link.utterance import Utterance
from walktalk.text.encoder import Encoder
from walktalk.text.everyday import ARTICLES, EVERYDAY, FUNCTION, INTERJECTIONS, PARTICIPLES, PRONOUNS, TRAILING
from walktalk.text.words import readable, stem, words

NAMESAKES = 24  # entities kept for one spelling
LONGEST_KEY = 200
_TRUST = {Form.FULL: 1.0, Form.BARE: 0.95, Form.SHORT: 0.9, Form.TITLE: 0.75, Form.INITIALS: 0.7}
_PRONOUNS = PRONOUNS | {"me", "you", "us", "i", "we"}
_NAMING = {"called", "named", "titled"}
_WORKS = {"film", "movie", "book", "novel", "song", "album"}
_TAKES_TITLE = {"about", "read", "reading", "saw", "seen", "watch", "watched", "watching", "like", "liked", "loved"}
_SIGNS = re.compile(r"[+#]*(?!\w)")  # all that tells C from C++ and C#


class _Name(NamedTuple):
    """One of the labels that a key spells."""

    entity: int
    text: str
    form: Form
    words: frozenset[str]
    length: int  # in words, without its qualifier


class _Span(NamedTuple):
    """A run of a message's words that spells a key."""

    first: int
    stop: int
    marked: bool
    rarity: float
    everyday: bool  # whether each of its words is an everyday one, or a letter


OwnWords = Callable[[int], frozenset[str]]  # the stems of an entity's type and relations


class WholeMatcher:
    def __init__(self, graph: Graph, index: NameIndex, encoder: Encoder) -> None:
        self._graph, self._index, self._encoder = graph, index, encoder
        self._names = cached_method(self._names_of, 1 << 14)
        self._own_words = lru_cache(maxsize=1 << 12)(partial(_own_words, graph))

    def match(self, utterance: Utterance) -> Iterator[Mention]:
        parts = pieces(utterance.folded)
        joined, ends = "".join(parts), list(accumulate(map(len, parts)))
        stop_at = {end: at + 1 for at, end in enumerate(ends)}
        for first, word in enumerate(utterance.folded):
            if first and utterance.gap(first) in ("'", "’"):
                continue
            begin = ends[first] - len(word)
            for key in self._index.forms.prefixes(joined[begin : begin + LONGEST_KEY]):
                if stop := stop_at.get(begin + len(key)):
                    yield from self._mentions(utterance, key, first, stop)

    def _mentions(self, utterance: Utterance, key: str, first: int, stop: int) -> Iterator[Mention]:
        marked, typed = utterance.marked(first, stop), utterance.folded[first:stop]
        if names := self._names(key, marked and utterance.surface(first, stop).isupper()):
            everyday = all(word in EVERYDAY or (len(word) == 1 and word.isascii() and word.isalpha()) for word in typed)
            span = _Span(first, stop, marked, max(map(self._encoder.rarity, typed)), everyday)
            yield from filter(None, (_judge(utterance, span, name, self._graph, self._own_words) for name in names))

    def _names_of(self, key: str, initials: bool) -> list[_Name]:
        """The labels that a key spells. Most short words are some names' initials, which count only in capitals."""
        labels, forms = self._index.forms.row(key, NAMESAKES)
        return [
            _Name(entity, text, Form(int(form)), frozenset(words(text)), len(core_words(text)))
            for label, form in zip(labels.tolist(), forms.tolist(), strict=True)
            if initials or form != Form.INITIALS
            for entity, text in [(label if label >= 0 else int(self._graph.alias_of[~label]), self._graph.label(label))]
        ]


def _judge(utterance: Utterance, span: _Span, label: _Name, graph: Graph, own_words: OwnWords) -> Mention | None:
    """The mention with its confidence, or None where the words are in their everyday use."""
    (first, stop, marked, rarity, everyday), (entity, name, form, spelled, length) = span, label
    typed, surface = utterance.folded[first:stop], utterance.surface(first, stop)
    if form is Form.FULL and _signs(utterance.text, utterance.words[stop - 1].end) != name[len(name.rstrip("+#")) :]:
        form = Form.SHORT
    as_spaced = spelled.issuperset(typed)
    if everyday:
        if not as_spaced and not (marked and utterance.capitalised(first)):
            return None
        if marked or _used_as_name(utterance, first, stop, entity, graph, own_words):
            confidence = 0.85 if form <= Form.BARE else 0.3 if typed[0] in FUNCTION else 0.6
        elif len(typed) >= 3 or _may_be_title(utterance, first, stop):
            confidence = 0.15
        else:
            return None
    elif surface.isdigit():
        counts = len(surface) <= 2 and not marked and len(utterance.words) > 1  # "name 2 films"
        confidence = 0.4 if counts and not _used_as_name(utterance, first, stop, entity, graph, own_words) else 0.8
    elif marked or sum(word not in FUNCTION for word in typed) > 1:
        confidence = 0.95
    elif _used_as_name(utterance, first, stop, entity, graph, own_words):
        confidence = 0.85
    elif form <= Form.BARE and (as_spaced or rarity == 1):
        confidence = 0.5 + 0.45 * rarity
    elif form is Form.TITLE and rarity < 0.5:
        return None
    else:
        confidence = 0.25 + 0.6 * rarity if as_spaced or rarity == 1 else 0.2
    if utterance.sentence[first] != utterance.sentence[stop - 1] and surface.casefold() not in name.casefold():
        confidence *= 0.5
    begin = utterance.words[first].start
    verbatim = name in utterance.text[max(begin - 3, 0) : begin + len(name)]
    confidence *= _TRUST[form] * (1.0 if verbatim else 0.98)
    coverage = min(1.0, len(typed) / length)
    return Mention(entity, first, stop, form, confidence, coverage, 1.0, marked, rarity, verbatim)


def _signs(text: str, at: int) -> str:
    return match[0] if (match := _SIGNS.match(text, at)) else ""


def _may_be_title(utterance: Utterance, first: int, stop: int) -> bool:
    """Whether `the` and one word follow a word that often takes a title: "I read the help"."""
    typed = utterance.folded[first:stop]
    shaped = len(typed) == 2 and typed[0] == "the" and typed[1] not in FUNCTION
    return shaped and (utterance.folded[first - 1] in _TAKES_TITLE if first else stop == len(utterance.words))


def _used_as_name(utterance: Utterance, first: int, stop: int, entity: int, graph: Graph, own_words: OwnWords) -> bool:
    """Whether words with no telling capital still stand where only a name can.

    That is after a word for what the entity is or has ("who directed up?"), as a subject ("Up is a film"), or alone.
    """
    typed = utterance.folded[first:stop]
    lead = utterance.folded[max(first - 2, 0) : first]
    apposed = len(lead) == 2 and lead[0] == "the" and lead[1] in _WORKS  # "the film her"
    if all(word in INTERJECTIONS or word in ARTICLES or (word in _PRONOUNS and not apposed) for word in typed):
        return False
    if first and len(typed) == 1 and typed[0] in TRAILING and lead[0] != "who" and lead[-1] not in _NAMING:
        return False
    if (first == 0 or utterance.folded[:first] == ["and"]) and stop == len(utterance.words):
        several = len(typed) > 1 and not {*typed} & INTERJECTIONS
        return several and utterance.surface(first, stop) == graph.names[entity]
    if utterance.opens_sentence(first):
        after = utterance.folded[stop : stop + 2]
        if len(after) < 2 or utterance.gap(stop) != " " or typed[0].startswith(("wh", "how")):
            return False
        return after[0] in ("is", "was") and stem(after[1]) in own_words(entity)
    if utterance.gap(first) != " ":
        return False
    before = utterance.folded[first - 1]
    if before in ("in", "of") and first > 1 and utterance.opens_sentence(stop):
        before = utterance.folded[first - 2]
    naming = apposed or before in _NAMING or (before in _WORKS and not EVERYDAY.issuperset(typed))
    if not utterance.opens_sentence(stop) and not (len(typed) > 1 and typed[0] == "the"):
        return False
    return naming or stem(PARTICIPLES.get(before, before)) in own_words(entity)


def _own_words(graph: Graph, entity: int) -> frozenset[str]:
    relations = graph.edge_relation[graph.offsets[entity] : graph.offsets[entity + 1]]
    names = [graph.relations[undirected(relation)] for relation in np.flatnonzero(np.bincount(relations)).tolist()]
    if (type_ := int(graph.type_of[entity])) >= 0:
        names.append(graph.types[type_])
    return frozenset().union(*map(_stems, names))


@lru_cache(maxsize=1 << 12)
def _stems(name: str) -> frozenset[str]:
    return frozenset(stem(PARTICIPLES.get(word, word)) for word in readable(name).split() if word not in EVERYDAY)
