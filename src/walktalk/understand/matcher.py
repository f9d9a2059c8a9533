"""The matcher: plain look-ups in any language, by the encoder and by spelling. It has no trained weights.

A look-up is one entity and one of its relations, in either direction. The entity is named in the message, or is the
subject of the talk. Every relation of the graph competes for the message in one softmax, and so do the things that a
message may do besides asking.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from walktalk.caching import cached_method
from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.relations import directed_count, inverse, is_backwards, undirected
from walktalk.graph.scope import Scope
from walktalk.link import Reading
from walktalk.query import Query, run
from walktalk.talk.english.roots import root, roots
from walktalk.text.encoder import Floats, products
from walktalk.text.everyday import ARTICLES, ASKING, EVERYDAY, FUNCTION, QUALIFYING
from walktalk.text.words import is_unspaced
from walktalk.understand.clauses import LONGEST, asking_part, has_question_mark, last_clause, names_in
from walktalk.understand.foreign import has_facts, in_another_script, is_negated, may_be_foreign
from walktalk.understand.parse import Exchange, Intent, Name, Parse
from walktalk.understand.unread import Unread
from walktalk.understand.vocabulary import Vocabulary

READINGS = 4
RIVAL = 0.3  # the share of the likeliest namesake's chance from which another may be meant as well
REMEMBERED = 6  # earlier turns in which a subject is looked for
CONFIDENCE = (0, 0.5, 0.6, 1), (0, 0.5, 0.7, 1)  # by a look-up's chance: one of 0.6 is enough at the default setting
FADING = 0.3  # of a subject's weight, with each turn
LIKELY = 0.5
KEYWORDS = 6  # the most words, besides names, of a question with no sign of being one
NEAR = 4  # words after a name, among which its relation may end
SHORTEST_CLAUSE = 3  # words
EXPLAINED = 0.45  # the fit from which a relation accounts for a word

# Logits, for a cosine or a share of 1.
SENTENCE = 10.0  # the question without its names, against a relation's label
WORD = 4.0  # its nearest word, against that label
SPELLED = 5.0  # the share of the label that it spells, or of a word's turns in dialogues that led to the relation
TAUGHT = 3.0  # the latter again, since dialogues know a word better than its spelling does
TYPED = 1.5  # it spells the type that the relation leads to
BACKWARDS = 0.5  # against following a fact backwards, and more so if the entity has that relation both ways
REVERSED = 12.0  # against a relation between things of one type, if the words stand the other way round
LEFT_OVER = 3.0  # against a relation, for each word that it does not account for
NOTHING = 6.5  # of "it asks for something that the graph lacks"
OTHER = 14.0  # the question against one of `_OTHERS`

_REFUSING = QUALIFYING - {"else", "other", "more", "besides"}  # in a wish, those only ask for the next one

# A multilingual encoder brings the same in any language near to these.
_OTHERS: dict[str, Intent] = {
    "thanks": "courtesy",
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
    written: list[str]  # the same with their accents, which an encoder needs
    logits: Floats  # [relations]
    spelled: Floats  # [the vocabulary's columns]
    taught: Floats  # [directed relations]
    others: Floats  # logits, [_OTHERS]


class Matcher:
    def __init__(self, graph: Graph, vocabulary: Vocabulary) -> None:
        self._graph, self._vocabulary = graph, vocabulary
        self._asked = cached_method(self._read, 256)
        self._unread = Unread(vocabulary, len(graph.relations))

    def parse(
        self, text: str, history: Sequence[Exchange], scope: Scope, now: datetime, chosen: frozenset[int] = frozenset()
    ) -> list[Parse]:
        """The readings of a message, the likeliest first."""
        reading = self._vocabulary.read(text)
        names = tuple(names_in(reading, asking_part(reading), chosen).values())
        names = tuple(name for name in names if not self._is_type(name)) or names
        starts = {entity: 1.0 for name in names for entity in name.entities} or self.subjects(text, history)
        asked = self._asked(text)
        lookups, other = self.lookups(text, starts, scope)
        if (relation := self._repeated(asked.words, history) if names else None) is not None:
            lookups, other = [replace(one, chance=1 / len(starts)) for one in lookups if one.relation == relation], 0.0
        elif len(names) == 1 and not asked.words:
            return [self._other("profile", 1.0, names, scope, now)]
        elif other > LIKELY and asked.words:
            intent = [*_OTHERS.values()][int(asked.others.argmax())]
            if intent == "suggestion" and self._steers(reading):
                return [Parse("unsupported", 0.0, names=names)]
            return [self._other(intent, other, names, scope, now)]
        elif not self._asks(text, asked):
            return [Parse("remark", 1.0, names=names)]
        if not names and (strange := self._strange_name(reading)):
            return [Parse("unknown", 1.0, words=strange)]
        if not (questions := list(self._questions(lookups, names, asked, scope, now))):
            return [Parse("missing" if starts else "unknown", 1.0, names=names)]
        if len(names) > 1 or self._asks_for_more(asked, lookups[0].relation):
            return [replace(question, confidence=0.0) for question in questions]
        if relation is not None:
            return questions
        return [
            replace(own, confidence=0.0) if own.confidence >= RIVAL and self._leaves_words(asked, own) else own
            for own in questions
        ]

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
        """The look-ups from these weighted entities, the likeliest first, and the chance of one of `_OTHERS`.

        What is left of 1 says that the message asks for something that they lack.
        """
        graph, asked, reading = self._graph, self._asked(text), self._vocabulary.read(text)
        pairs, logits, top = [], [], max(starts.values(), default=1.0)
        had = np.zeros(len(graph.relations), dtype=bool)
        for start, weight in starts.items():
            edges, _ = graph.edges(np.array([start]))
            edges = edges[scope.holds(edges[:, None])]
            relations, firsts = np.unique(graph.edge_relation[edges], return_index=True)
            had[undirected(relations)] = True
            for relation, edge in zip(relations.tolist(), edges[firsts].tolist(), strict=True):
                type_ = int(graph.type_of[graph.edge_tail[edge]])
                reversible = type_ == graph.type_of[start] and not graph.edge_value[edge]
                pairs.append((start, relation))
                logits.append(
                    asked.logits[undirected(relation)]
                    + SPELLED * max(asked.spelled[undirected(relation)], asked.taught[relation])
                    + TAUGHT * asked.taught[relation]
                    + TYPED * (type_ >= 0 and asked.spelled[len(graph.relations) + type_] == 1)
                    - BACKWARDS * is_backwards(relation) * (1 + 3 * (inverse(relation) in relations))
                    - REVERSED * (reversible and self._is_reversed(reading, start, relation))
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
        spans = names_in(reading, part)
        named = {at for span in [s for s in spans if not self._is_type(spans[s])] or spans for at in range(*span)}
        if in_another_script(folded) and len(clause := last_clause(reading, part)) >= SHORTEST_CLAUSE:
            part = clause
        words = [folded[at] for at in part if at not in named]
        written = [reading.utterance.surface(at, at + 1).lower() for at in part if at not in named]
        content = [word for word in dict.fromkeys(words) if word not in FUNCTION]
        sentence = "".join(word if is_unspaced(word) else f" {word} " for word in words).replace("  ", " ").strip()
        logits = SENTENCE * vocabulary.likeness([sentence])[0, :count]
        taught = np.zeros((len(content), directed_count(self._graph)), dtype=np.float32)
        for row, word in enumerate(content):
            for relation, share in vocabulary.asks_for(word, words).items():
                taught[row, relation] = share
        spaced = [row for row, word in enumerate(content) if not is_unspaced(word)]
        fits = vocabulary.fit([self._respelled(content[row]) for row in spaced])
        fits[:, :count] = np.maximum(fits[:, :count], taught[spaced].reshape(len(spaced), count, 2).max(axis=2))
        if content:  # where no spaces set words apart, the sentence stands in for them
            logits += WORD * (fits[:, :count].max(axis=0) if spaced else logits / SENTENCE)
        others = OTHER * products(vocabulary.vector(sentence)[None], self._others)[0]
        if not may_be_foreign(words):  # elsewhere we cannot tell a word that matters from one that does not
            for row, fit in zip(spaced, fits, strict=True):
                if content[row] not in EVERYDAY and fit[count:].max(initial=0) < 1:
                    logits -= LEFT_OVER * (1 - fit[:count] / EXPLAINED).clip(0, 1)
                    others -= LEFT_OVER
        return _Asked(words, written, logits, self._spelled(content), taught.max(axis=0, initial=0), others)

    def _spelled(self, words: Sequence[str]) -> Floats:
        """For each column, the largest share of a label's words that are among these."""
        vocabulary, said = self._vocabulary, {root(self._respelled(word)) for word in words}
        shares = np.zeros(len(vocabulary.labels), dtype=np.float32)
        for column in {column for part in said for column in vocabulary.spelled.get(part, ())}:
            shares[column] = max(len(own & said) / len(own) for own in map(roots, vocabulary.labels[column]) if own)
        return shares

    def _respelled(self, word: str) -> str:
        """The label's word that this is a slip for. The first letter must be right, or "unlicensed" would be one."""
        vocabulary = self._vocabulary
        if len(word) < 5 or root(word) in vocabulary.spelled or not vocabulary.is_unknown(word):
            return word
        known = self._label_words.get(word[0], ())
        near = process.extractOne(word, known, scorer=OSA.distance, score_cutoff=1 + (len(word) >= 10))
        return near[0] if near else word

    def _is_reversed(self, reading: Reading, start: int, relation: int) -> bool:
        """Whether the words stand the other way round. Ann is the tail of "reports to Ann", and else the head."""
        last = root(self._vocabulary.labels[undirected(relation)][0].split()[-1])
        folded = reading.utterance.folded
        for first, stop in (mention.span for mention in reading.sure if mention.entity == start):
            before = [word for word in folded[max(first - 2, 0) : first] if word not in ARTICLES]
            if before and root(self._respelled(before[-1])) == last:
                return not is_backwards(relation)
            if not is_unspaced(last) and last in (root(self._respelled(word)) for word in folded[stop : stop + NEAR]):
                return bool(is_backwards(relation))
        return False

    def _asks(self, text: str, asked: _Asked) -> bool:
        """By its question mark or first word, or because it is little more than a name and a relation."""
        if has_question_mark(text) or not ASKING.isdisjoint(asked.words[:1]):
            return True
        spells = asked.spelled[: len(self._graph.relations)].max(initial=0) == 1
        return bool(spells) and len(asked.words) <= KEYWORDS and {"i", "we"}.isdisjoint(asked.words)

    def _repeated(self, words: Sequence[str], history: Sequence[Exchange]) -> int | None:
        """The last turn's relation, if the message only gives it another name: "And Ponyo?"."""
        path = history[-1].query.path if history and history[-1].query else None
        is_bare = (len(words) == 1 and root(words[0]) not in self._vocabulary.spelled) or [*words[1:]] == ["about"]
        if is_bare and path and len(path) == 1 and isinstance(path[0], str):
            return next(iter(self._graph.find_relation(path[0])), None)
        return None

    def _asks_for_more(self, asked: _Asked, relation: int) -> bool:
        """Whether a number, a word such as "not", or a second relation asks for more than this look-up gives."""
        labels, count = self._vocabulary.labels, len(self._graph.relations)
        own = {root(word) for label in labels[undirected(relation)] for word in label.split()}
        own.update(root(w) for w in asked.words if self._vocabulary.asks_for(w, asked.words).get(relation, 0) > LIKELY)
        others = [word for word in asked.words if root(word) not in own]
        negated = is_negated(asked.words) and is_negated(others)  # unless it is the relation's own word
        if negated or any(word.isdigit() or word in QUALIFYING for word in others):
            return True
        spelled = [(column, roots(labels[column][0])) for column in np.flatnonzero(asked.spelled == 1).tolist()]
        own.update(part for column, parts in spelled if column >= count for part in parts)  # a type is no relation
        return any(not parts <= own for _, parts in spelled)

    def _leaves_words(self, asked: _Asked, question: Parse) -> bool:
        """Whether the message has a word, such as "longest" or "mother", that this look-up does not account for."""
        assert question.result is not None
        graph, vocabulary, plan = self._graph, self._vocabulary, question.result.plan
        relation = graph.relations.index(plan.path[0].name)
        names = {*plan.types, *plan.path[0].types, *graph.schema.types_of(plan.entities[0].entities[0])}
        types = [len(graph.relations) + at for at, name in enumerate(graph.types) if name in names]
        own = {part for column in (relation, *types) for label in vocabulary.labels[column] for part in roots(label)}
        spelled = [
            written
            for word, written in zip(asked.words, asked.written, strict=True)
            if root(self._respelled(word)) in own
            or any(undirected(to) == relation and s > RIVAL for to, s in vocabulary.asks_for(word, asked.words).items())
        ]
        return self._unread.in_lookup(asked.written, spelled, relation, types)

    def _steers(self, reading: Reading) -> bool:
        """Whether a wish refuses or ranks something. Every name in it would count as liked."""
        named = {at for mention in reading.sure for at in range(*mention.span)}
        places = [at for at in range(len(reading.utterance.words))[-LONGEST:] if at not in named]
        folded = [reading.utterance.folded[at] for at in places]
        content = self._unread.content([reading.utterance.surface(at, at + 1).lower() for at in places])
        return is_negated(folded) or not _REFUSING.isdisjoint(folded) or any(map(self._unread.qualifies, content))

    def _is_type(self, name: Name) -> bool:
        """A table's column of types makes each of them an entity too."""
        return all(self._graph.names[entity] in self._graph.types for entity in name.entities)

    def _wanted(self, asked: _Asked, start: int, relation: int) -> str | None:
        """The type that the answers must have: "which films". The "produced" of "who produced it" is no type."""
        graph, own = self._graph, roots(self._graph.relations[undirected(relation)])
        spelled = (graph.types[at] for at in np.flatnonzero(asked.spelled[len(graph.relations) :] == 1).tolist())
        return next((n for n in spelled if not roots(n) <= own and n not in graph.schema.types_of(start)), None)

    def _strange_name(self, reading: Reading) -> str:
        """Words that are written as a name, and are none of the schema's."""
        utterance = reading.utterance
        marked = ((at, utterance.folded[at]) for at in asking_part(reading) if utterance.marked(at, at + 1))
        strange = [at for at, word in marked if word not in EVERYDAY and root(word) not in self._vocabulary.spelled]
        return utterance.surface(strange[0], strange[-1] + 1) if strange else ""

    def _questions(
        self, lookups: Sequence[Lookup], names: tuple[Name, ...], asked: _Asked, scope: Scope, now: datetime
    ) -> Iterator[Parse]:
        """One for each relation: namesakes that have it, and the subjects of earlier turns, count for it together."""
        by_relation: dict[int, list[Lookup]] = {}
        for lookup in lookups:
            by_relation.setdefault(lookup.relation, []).append(lookup)
        for relation, alike in sorted(by_relation.items(), key=lambda item: -sum(o.chance for o in item[1]))[:READINGS]:
            able = [lookup.start for lookup in alike if lookup.chance >= RIVAL * alike[0].chance]
            able = able if names else able[:1]
            used = [replace(name, entities=tuple(able)) for name in names if set(able) <= set(name.entities)]
            ids = [self._graph.ids[entity] for entity in able]
            query = Query(
                of=self._wanted(asked, able[0], relation), entities=ids, path=[self._graph.relation_name(relation)]
            )
            with suppress(WalktalkError):  # the relation never leads to that type
                result = run(self._graph, query, scope, now)
                confidence = float(np.interp(sum(lookup.chance for lookup in alike), *CONFIDENCE))
                yield Parse("question", confidence, query, result, tuple(used))

    def _other(self, intent: Intent, chance: float, names: tuple[Name, ...], scope: Scope, now: datetime) -> Parse:
        if intent == "suggestion" or (intent != "profile" and not names):
            return Parse(intent, chance, names=names)
        with suppress(WalktalkError):
            if intent == "profile" and len(names) == 1 and scope.ends_in(np.array(names[0].entities)).any():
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
        written = {word for labels in self._vocabulary.labels for label in labels for word in label.split()}
        for word in sorted({*written, *self._vocabulary.spelled}):
            found.setdefault(word[0], []).append(word)
        return found
