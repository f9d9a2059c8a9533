"""The matcher: plain look-ups in any language, by the encoder and by spelling. It has no trained weights.

A look-up is one entity and one of its relations, in either direction. The entity is named in the message, or is the
subject of the talk. Every relation of the graph competes for the message in one softmax, and so do the things that a
message may do besides asking.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, lru_cache

import numpy as np
from rapidfuzz import fuzz, process

from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.relations import directed_count, inverse, is_backwards, undirected
from walktalk.graph.scope import Scope
from walktalk.link import Reading
from walktalk.query import Query, run
from walktalk.talk.english.roots import root, roots
from walktalk.text.encoder import Floats, products
from walktalk.text.everyday import EVERYDAY, FUNCTION, QUALIFYING
from walktalk.text.words import is_unspaced
from walktalk.understand.clauses import asking_part, has_question_mark, last_clause, names_in
from walktalk.understand.foreign import has_facts, in_another_script, may_be_foreign
from walktalk.understand.parse import Exchange, Intent, Name, Parse
from walktalk.understand.vocabulary import Vocabulary

READINGS = 4
RIVAL = 0.3  # the share of the likeliest namesake's chance from which another may be meant as well
REMEMBERED = 6  # earlier turns in which a subject is looked for
FADING = 0.3  # of a subject's weight, with each turn
SHORTEST_CLAUSE = 3  # words
MISSPELT = 80  # the likeness, in percent, from which two long words are one
EXPLAINED = 0.45  # the fit from which a relation accounts for a word

# Logits, for a cosine or a share of 1.
SENTENCE = 10.0  # the question without its names, against a relation's label
WORD = 4.0  # its nearest word, against that label
SPELLED = 5.0  # the share of the label that it spells, or of a word's turns in dialogues that led to the relation
TYPED = 1.5  # it spells the type that the relation leads to
ORDER = 2.0  # the words stand as they do in the fact
LEFT_OVER = 3.0  # against a relation, for each word that it does not account for
NOTHING = 6.5  # of "it asks for something that the graph lacks"
OTHER = 14.0  # the question against one of `_OTHERS`

# A multilingual encoder brings the same in any language near to these.
_OTHERS: dict[str, Intent] = {
    "thank you": "courtesy",
    "hello": "courtesy",
    "goodbye": "courtesy",
    "how are you": "courtesy",
    "can you recommend something similar": "suggestion",
    "what can i ask you": "help",
    "tell me about": "profile",
    "who is": "profile",
    "have you heard of": "remark",
    "i really like": "remark",
}


@dataclass(frozen=True)
class Lookup:
    start: int
    relation: int  # directed
    chance: float


@dataclass(frozen=True)
class _Asked:
    """What a message's words say, whichever entity it is about."""

    words: list[str]  # without the names
    logits: Floats  # [relations]
    spelled: Floats  # [the vocabulary's columns]
    taught: Floats  # [directed relations]
    others: Floats  # logits, [_OTHERS]


class Matcher:
    def __init__(self, graph: Graph, vocabulary: Vocabulary) -> None:
        self._graph, self._vocabulary = graph, vocabulary
        self._asked = lru_cache(maxsize=256)(self._read)

    def parse(
        self, text: str, history: Sequence[Exchange], scope: Scope, now: datetime, chosen: frozenset[int] = frozenset()
    ) -> list[Parse]:
        """The readings of a message, the likeliest first."""
        reading = self._vocabulary.read(text)
        names = tuple(names_in(reading, asking_part(reading), chosen).values())
        starts = {entity: 1.0 for name in names for entity in name.entities} or self.subjects(text, history)
        lookups, other = self.lookups(text, starts, scope)
        asked = self._asked(text)
        spells = asked.spelled[: len(self._graph.relations)].max(initial=0) == 1 or asked.taught.max(initial=0) > 0.5
        asks = has_question_mark(text) or (spells and not text.rstrip().endswith(("!", "！", "。")))
        if not asked.words and len(names) == 1:
            return [self._other("profile", 1.0, names, scope, now)]
        intent = [*_OTHERS.values()][int(asked.others.argmax())]
        if other > 0.5 and not (intent in ("courtesy", "help") and names):
            return [self._other(intent, other, names, scope, now)]
        if not asks:
            return [Parse("remark", 1.0, names=names)]
        if strange := self._strange_name(reading, names):
            return [Parse("unknown", 1.0, words=strange)]
        if not lookups:
            return [Parse("missing" if starts else "unknown", 1.0, names=names)]
        questions = list(self._questions(lookups, names, scope, now))
        if len(names) > 1 or self._is_qualified(asked.words, lookups[0].relation):
            return [Parse("unsupported", 1.0, names=names), *(replace(one, confidence=0.0) for one in questions)]
        return questions or [Parse("missing", 1.0, names=names)]

    def subjects(self, text: str, history: Sequence[Exchange]) -> dict[int, float]:
        """What a question that names nothing may be about, each with a weight: what was last named or answered."""
        weights: dict[int, float] = {}
        for age, exchange in enumerate(reversed([*history[-REMEMBERED:], Exchange(text)])):
            found = {mention.entity: 1.0 for mention in self._vocabulary.read(exchange.text).sure}
            if (result := exchange.result) is not None:
                cells = [cell for row in result.cell_entities[:1] for cell in row if cell is not None]
                about = {entity: 1.0 for given in result.plan.entities for entity in given.entities} or found
                found = dict.fromkeys(cells if result.total == 1 else (), 0.5) | about
            for entity, weight in found.items():
                weights.setdefault(entity, weight * FADING**age * (1 if has_facts(self._graph, entity) else FADING))
        return weights

    def lookups(self, text: str, starts: Mapping[int, float], scope: Scope) -> tuple[list[Lookup], float]:
        """The look-ups from these weighted entities, the likeliest first, and the chance that the message does something
        else. What is left of 1 says that it asks for what they lack."""
        graph, asked, reading = self._graph, self._asked(text), self._vocabulary.read(text)
        pairs, logits, top = [], [], max(starts.values(), default=1.0)
        had = np.zeros(len(graph.relations), dtype=bool)
        for start, weight in starts.items():
            edges, _ = graph.edges(np.array([start]))
            edges = edges[scope.holds(edges[:, None])]
            relations, firsts = np.unique(graph.edge_relation[edges], return_index=True)
            types = graph.type_of[graph.edge_tail[edges[firsts]]]
            had[undirected(relations)] = True
            for relation, type_ in zip(relations.tolist(), types.tolist(), strict=True):
                pairs.append((start, relation))
                logits.append(
                    asked.logits[undirected(relation)]
                    + SPELLED * max(asked.spelled[undirected(relation)], asked.taught[relation])
                    + TYPED * (type_ >= 0 and asked.spelled[len(graph.relations) + type_] == 1)
                    + self._order(reading, start, relation, inverse(relation) in relations)
                    + np.log(max(weight / top, 1e-9))
                )
        lacking = np.r_[(asked.logits + SPELLED * asked.spelled[: len(had)])[~had].max(initial=-np.inf), NOTHING]
        everything = np.r_[logits, asked.others.max(), lacking]
        chances = np.exp(everything - np.logaddexp.reduce(everything)).tolist()
        found = [Lookup(*pair, chance) for pair, chance in zip(pairs, chances, strict=False)]
        return sorted(found, key=lambda lookup: -lookup.chance), chances[-3]

    def _read(self, text: str) -> _Asked:
        vocabulary, count = self._vocabulary, len(self._graph.relations)
        reading = vocabulary.read(text)
        part, folded = asking_part(reading), reading.utterance.folded
        named = {at for span in names_in(reading, part) for at in range(*span)}
        if in_another_script(folded) and len(clause := last_clause(reading, part)) >= SHORTEST_CLAUSE:
            part = clause
        words = [folded[at] for at in part if at not in named]
        content = [word for word in dict.fromkeys(words) if word not in FUNCTION]
        sentence = "".join(word if is_unspaced(word) else f" {word} " for word in words).replace("  ", " ").strip()
        logits = SENTENCE * vocabulary.likeness([sentence])[0, :count]
        taught = np.zeros((len(content), directed_count(self._graph)), dtype=np.float32)
        for row, word in enumerate(content):
            for relation, share in vocabulary.asks_for(word, words).items():
                taught[row, relation] = share
        spaced = [row for row, word in enumerate(content) if not is_unspaced(word)]
        fits = vocabulary.fit([self._respelled(content[row]) for row in spaced])
        logits += WORD * fits[:, :count].max(axis=0) if spaced else logits * WORD / SENTENCE
        if not may_be_foreign(words):  # elsewhere we cannot tell a word that matters from one that does not
            for row, fit in zip(spaced, fits, strict=True):
                if content[row] not in EVERYDAY and fit[count:].max(initial=0) < 1:
                    explained = np.maximum(fit[:count], taught[row].reshape(-1, 2).max(axis=1))
                    logits -= LEFT_OVER * (1 - explained / EXPLAINED).clip(0, 1)
        others = OTHER * products(vocabulary.vector(sentence)[None], self._others)[0]
        return _Asked(words, logits, self._spelled(content), taught.max(axis=0, initial=0), others)

    def _spelled(self, words: Sequence[str]) -> Floats:
        """For each column, the largest share of a label's words that are among these."""
        vocabulary, said = self._vocabulary, {root(self._respelled(word)) for word in words}
        shares = np.zeros(len(vocabulary.labels), dtype=np.float32)
        for column in {column for part in said for column in vocabulary.spelled.get(part, ())}:
            shares[column] = max(len(own & said) / len(own) for own in map(roots, vocabulary.labels[column]) if own)
        return shares

    def _respelled(self, word: str) -> str:
        """The label's word that this is a slip for, or another form of. "Unlicensed" is neither, by its first letter."""
        if len(word) < 5 or word in EVERYDAY or root(word) in self._vocabulary.spelled:
            return word
        near = process.extractOne(word, self._label_words.get(word[0], ()), scorer=fuzz.ratio, score_cutoff=MISSPELT)
        return near[0] if near else word

    def _order(self, reading: Reading, start: int, relation: int, both_ways: bool) -> float:
        """A name straight after a relation's last word is its tail: "reports to Ann", and not "Ann reports to"."""
        last = root(self._vocabulary.labels[undirected(relation)][0].split()[-1])
        firsts = [mention.first for mention in reading.sure if mention.entity == start and mention.first]
        is_tail = any(root(reading.utterance.folded[first - 1]) == last for first in firsts)
        if is_backwards(relation) == is_tail:
            return 0.0
        return -ORDER * (2 if both_ways or is_tail else 0.25)

    def _is_qualified(self, words: Sequence[str], relation: int) -> bool:
        """Whether a number, or a word such as "not", asks for more than a look-up gives."""
        own = {word for label in self._vocabulary.labels[undirected(relation)] for word in label.split()}
        return any((word.isdigit() or word in QUALIFYING) and word not in own for word in words)

    def _strange_name(self, reading: Reading, names: Sequence[Name]) -> str:
        """Words that are written as a name, in a question that names nothing of the graph."""
        utterance = reading.utterance
        plain = (
            at for at in asking_part(reading) if utterance.folded[at] not in EVERYDAY and utterance.marked(at, at + 1)
        )
        strange = [at for at in plain if root(utterance.folded[at]) not in self._vocabulary.spelled]
        return utterance.surface(strange[0], strange[-1] + 1) if strange and not names else ""

    def _questions(
        self, lookups: Sequence[Lookup], names: tuple[Name, ...], scope: Scope, now: datetime
    ) -> Iterator[Parse]:
        """One for each relation: namesakes that have it, and the subjects of earlier turns, count for it together."""
        by_relation: dict[int, list[Lookup]] = {}
        for lookup in lookups:
            by_relation.setdefault(lookup.relation, []).append(lookup)
        for relation, alike in sorted(by_relation.items(), key=lambda item: -sum(o.chance for o in item[1]))[:READINGS]:
            able = [lookup.start for lookup in alike if lookup.chance >= RIVAL * alike[0].chance][
                : None if names else 1
            ]
            used = [replace(name, entities=tuple(able)) for name in names if set(able) <= set(name.entities)]
            ids = [self._graph.ids[entity] for entity in able]
            query = Query(entities=ids, path=[self._graph.relation_name(relation)])
            with suppress(WalktalkError):  # past a limit on a query's size
                result = run(self._graph, query, scope, now)
                yield Parse("question", sum(lookup.chance for lookup in alike), query, result, tuple(used))

    def _other(self, intent: Intent, chance: float, names: tuple[Name, ...], scope: Scope, now: datetime) -> Parse:
        if intent != "profile":
            return Parse(intent, chance, names=names)
        with suppress(WalktalkError):
            if len(names) == 1:
                query = Query(entities=[self._graph.ids[entity] for entity in names[0].entities])
                return Parse(intent, chance, query, run(self._graph, query, scope, now), names)
        return Parse("remark", chance, names=names)

    @cached_property
    def _others(self) -> Floats:
        return np.stack([self._vocabulary.vector(text) for text in _OTHERS])

    @cached_property
    def _label_words(self) -> dict[str, list[str]]:
        """By first letter."""
        found: dict[str, list[str]] = {}
        for word in sorted({word for labels in self._vocabulary.labels for label in labels for word in label.split()}):
            found.setdefault(word[0], []).append(word)
        return found
