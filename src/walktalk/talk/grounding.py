"""The check that a reply passes before it leaves: it says only what its evidence holds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

from walktalk.graph import Fact, Graph
from walktalk.graph.arrays import distinct
from walktalk.graph.relations import directed, undirected
from walktalk.link import Linker, Reading
from walktalk.link.index import core_words
from walktalk.talk.english import lexicon
from walktalk.talk.english.inflect import is_participle, past_base, present_base, singular
from walktalk.talk.english.roots import root, roots
from walktalk.talk.talker import Brief, Draft
from walktalk.text.encoder import Floats
from walktalk.text.everyday import EVERYDAY, FUNCTION
from walktalk.text.words import readable, words

LONGEST = 1000  # characters
SYNONYM = 0.6  # the likeness from which a word stands for a relation
TAUGHT = 0.4  # or the share of dialogue turns in which it asked for it
_DENIALS = {"not", "t", "never", "nor", "neither"}


@dataclass(frozen=True)
class Name:
    """Words of the reply that stand for an entity; for one of several, where they share the name."""

    first: int
    stop: int
    entities: frozenset[int]


class Lexicon(Protocol):
    """What the check needs to know of the words for a graph's relations."""

    common: frozenset[int]  # entities whose names also serve as common nouns

    def asks_for(self, word: str) -> dict[int, float]:
        """The directed relations that dialogues walked after a word, each with its share."""

    def fit(self, words: Sequence[str]) -> Floats:
        """How well each word fits each relation, from 0 to 1: [words, relations and more]."""


class Grounding:
    def __init__(self, graph: Graph, linker: Linker, vocabulary: Lexicon) -> None:
        self._linker, self._graph, self._vocabulary = linker, graph, vocabulary

    def fault(self, draft: Draft, brief: Brief) -> str | None:
        """Why a draft must not go out, or None."""
        graph = self._graph
        if not draft.text.strip() or len(draft.text) > LONGEST:
            return "is empty or too long"
        reading = self._linker.read(draft.text)
        edges = {edge for route in draft.evidence for edge in route}
        facts = {graph.fact(edge) for edge in edges}
        cited = {entity for head, _, tail in facts for entity in (head, tail)}
        names = self._names(reading, cited, self._linker.named(brief.history))
        inside = {at for name in names for at in range(name.first, name.stop)}

        answers = {int(graph.edge_tail[route[-1]]) for route in brief.answer}
        if all(answers.isdisjoint(name.entities) for name in names):
            return "does not name the answer"
        wording = {word for _, relation, _ in facts for word in roots(graph.relations[relation])}
        wording |= {word for e in cited if graph.type_of[e] >= 0 for word in roots(graph.types[graph.type_of[e]])}
        plain = {
            at
            for m in reading.mentions
            if m.entity in self._vocabulary.common and not m.marked
            for at in range(*m.span)
        }
        folded = reading.utterance.folded
        harmless = inside | plain | {at for at, word in enumerate(folded) if root(word) in wording}
        if any(not harmless.issuperset(range(*mention.span)) for mention in reading.sure):
            return "brings up an entity that is not in its evidence"
        heard = {word for message in brief.history[-2:] for word in self._linker.read(message.content).utterance.folded}
        counts = {str(len(answers) - named) for named in range(min(len(answers), 30))}
        for at, word in enumerate(folded):
            proper = word.isdigit() or (word not in EVERYDAY and reading.utterance.marked(at, at + 1))
            if proper and at not in harmless and word not in heard | counts:
                return "brings up a name or number that is not in its evidence"
        for at in self._claims(reading, inside, plain, cited):
            if not self._supported(reading, at, names, facts):
                return "puts an entity into the wrong relation"
        return None

    def _names(self, reading: Reading, cited: set[int], said: set[int]) -> list[Name]:
        """Where the reply names an entity of its evidence or of the conversation, left to right. The longest wins."""
        folded = reading.utterance.folded
        spans: dict[tuple[int, int], set[int]] = {}
        for entity in cited:
            for name in (words(self._graph.names[entity]), core_words(self._graph.names[entity])):
                for first in range(len(folded) - len(name) + 1):
                    if name and folded[first : first + len(name)] == name:
                        spans.setdefault((first, first + len(name)), set()).add(entity)
        longer = [m.span for m in reading.sure if m.verbatim]  # "Cars 2" does not name Cars
        for mention in reading.sure:
            if mention.entity in cited | said:
                spans.setdefault(mention.span, set()).add(mention.entity)
        return [
            Name(first, stop, frozenset(entities))
            for (first, stop), entities in sorted(spans.items())
            if not any(a <= first and stop <= b and b - a > stop - first for a, b in (*spans, *longer))
        ]

    def _claims(self, reading: Reading, in_names: set[int], common: set[int], cited: set[int]) -> Iterator[int]:
        """The words that state a relation: a role or deed, or the name of one that these entities have."""
        graph = self._graph
        rows = (graph.edge_relation[graph.offsets[e] : graph.offsets[e + 1]] for e in cited)
        had = {undirected(relation) for row in rows for relation in distinct(row).tolist()}
        cues = {part for relation in had if len(parts := roots(graph.relations[relation])) <= 2 for part in parts}
        for at, word in enumerate(reading.utterance.folded):
            role = singular(word) in lexicon.PEOPLE or past_base(word) in lexicon.PERSONAL_VERBS
            if at not in in_names and word not in EVERYDAY and (role or (root(word) in cues and at not in common)):
                yield at

    def _supported(self, reading: Reading, at: int, names: list[Name], facts: set[Fact]) -> bool:
        """Whether the names around the word `at` are joined by a fact of the evidence that the word can mean."""
        utterance, word = reading.utterance, reading.utterance.folded[at]
        sentence = _sentence(reading, names, at)
        left = [name for name in names if name.stop <= at and name.first in sentence]
        right = [name for name in names if name.first > at and name.first in sentence]
        if right and re.search(r"\b(and|but|which|who)\b", " ".join(utterance.folded[at + 1 : right[0].first][1:])):
            right = []
        if not left and not right:
            return True
        if not _DENIALS.isdisjoint(utterance.folded[max(at - 2, sentence.start) : at]) and not utterance.asks(at):
            return False
        meant = [fact for fact in facts if self._means(word, fact)]
        objects = _listed(reading, right) or left[-1:]
        for name in objects:
            mine = [fact for fact in meant if not name.entities.isdisjoint((fact[0], fact[2]))]
            if right and left and not _pronoun_is_subject(reading, at, left, sentence):
                by = utterance.folded[at + 1] == "by"
                mine = [f for f in mine for other in left if self._joins(f, other, name, word, by)]
            if not mine:
                return False
        return True

    def _means(self, word: str, fact: Fact) -> bool:
        graph, vocabulary, relation = self._graph, self._vocabulary, fact[1]
        types = [graph.types[kind] for kind in graph.type_of[[fact[0], fact[2]]].tolist() if kind >= 0]
        if root(word) in {part for name in (graph.relations[relation], *types) for part in roots(name)}:
            return True
        taught = vocabulary.asks_for(word)
        if taught.get(directed(relation), 0) + taught.get(directed(relation, backwards=True), 0) >= TAUGHT:
            return True
        fit = vocabulary.fit([word])[0, : len(graph.relations)]
        return bool(fit[relation] >= SYNONYM and fit.max() < 1)

    def _joins(self, fact: Fact, subject: Name, object_: Name, word: str, by: bool) -> bool:
        """Whether a fact joins two names, and the right way round where both it and the word are verbs."""
        head, relation, tail = fact
        forward = head in subject.entities and tail in object_.entities
        backward = tail in subject.entities and head in object_.entities
        name = [part for part in readable(self._graph.relations[relation]).split() if part not in ("is", "was")] or [""]
        if name[-1] == "by" and is_participle(name[0]) and past_base(word):
            return forward if by else backward
        if name[0] == word and name[0] not in FUNCTION and present_base(word):
            return forward
        return forward or backward


def _sentence(reading: Reading, names: list[Name], at: int) -> range:
    """The words of the sentence that holds `at`. A full stop inside a name ends none."""
    utterance = reading.utterance
    within = {place for name in names for place in range(name.first + 1, name.stop)}
    cuts = [
        place for place in range(len(utterance.words) + 1) if utterance.opens_sentence(place) and place not in within
    ]
    return range(max(cut for cut in cuts if cut <= at), min(cut for cut in cuts if cut > at))


def _pronoun_is_subject(reading: Reading, at: int, left: list[Name], sentence: range) -> bool:
    """As in "she wrote", and in "it was written by Ann and directed"."""
    since_name = reading.utterance.folded[left[-1].stop : at]
    opening = reading.utterance.folded[sentence.start : left[0].first] if "and" in since_name else []
    return not {"he", "she", "it", "they"}.isdisjoint(since_name + opening)


def _listed(reading: Reading, names: list[Name]) -> list[Name]:
    """The first name, and those that follow it in one list."""
    for count, (before, after) in enumerate(pairwise(names), start=1):
        between = reading.utterance.folded[before.stop : after.first]
        follows = reading.utterance.folded[after.stop : after.stop + 1]
        own_clause = (
            bool(follows) and reading.utterance.gap(after.stop) == " " and follows[0] not in ("and", "or", "as", "too")
        )
        if between not in ([], ["and"], ["or"]) or own_clause:
            return names[:count]
    return names
