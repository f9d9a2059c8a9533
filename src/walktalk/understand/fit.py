"""How well each option answers a specific question, as features that mean the same on any graph."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from walktalk.graph import Graph
from walktalk.graph.arrays import is_in
from walktalk.graph.relations import directed, inverse, is_backwards, undirected
from walktalk.graph.values import NUMBER, TRUTH
from walktalk.link import CLEAR
from walktalk.talk.english.inflect import past_base
from walktalk.talk.english.roots import root, roots
from walktalk.text.embeddings import Embeddings
from walktalk.text.encoder import Floats, products
from walktalk.text.everyday import EVERYDAY
from walktalk.understand.anchors import Anchor, start_span
from walktalk.understand.matcher import Match
from walktalk.understand.options import Leg, Option, Ways
from walktalk.understand.profile import Profile
from walktalk.understand.question import Question
from walktalk.understand.syntax import count_phrases, kind_agreement, word_order
from walktalk.understand.vocabulary import Vocabulary

MOST_WORDS = 8
# Each feature with its sign: 1 can only speak for an option, -1 only against it, and 0 is left to the fit.
ANY_LANGUAGE = {
    "bias": 0, "walker": 1, "start": 1, "start_named": 1, "start_answered": 0, "start_stale": -1, "start_value": -1,
    "two_hops": 0, "turns_back": -1, "joined": 0, "empty": -1, "flagged": 0, "unused_names": -1,
    "describing_names": -1, "unused_hints": -1, "from_hints": 0, "sentence": 1, "sentence_outbid": -1,
    "name_spelled": 1,
}  # fmt: skip
ENGLISH = ANY_LANGUAGE | {
    "worst_word": 1, "mean_word": 1, "missed_word": -1, "weakest_hop": 1, "missed_type": -1, "kind_agrees": 1,
    "kind_clashes": -1, "unasked_value": -1, "flag_answer": 1, "direction": 1, "swapped": -1, "plainly_swapped": -1,
    "wordless": 0, "words": 0, "too_few_hops": -1, "too_many_hops": -1, "everyday_words": 0, "missed_verb": -1,
    "missed_flag": -1, "unnamed_rare_word": -1, "focus_met": 1, "all_spelled": 1,
    "other_spelled": -1,
}  # fmt: skip
FEATURES = ENGLISH | {"first": 1, "first_over_none": 1, "second": 1, "second_gap": 1, "stop": 1, "other_legs": 1}
FLOOR = -8.0  # of a log-probability, below which the reader's opinion says no more


@dataclass(frozen=True)
class Weighing:
    """One question, with all that its options' features are made from."""

    question: Question
    anchors: list[Anchor]
    attention: Mapping[int, float]  # the walker's, on the starts
    recent: tuple[set[int], set[int]]  # named by the previous message, and by the one before it
    matches: Mapping[int, Match]  # by start; empty where there is no reader
    graph: Graph
    embeddings: Embeddings
    vocabulary: Vocabulary
    ways: Ways

    @property
    def profile(self) -> Profile:
        return self.ways.profile

    def features(self, options: Sequence[Option]) -> Floats:
        """[options, FEATURES]"""
        ends = self.graph.edge_tail[[option[0].example[-1] for option in options]]
        vectors = self.embeddings.names[ends]
        words = np.stack(list(map(self.vocabulary.vector, self._words))) if self._words else vectors[:0]
        rows = []
        for option, person, like in zip(
            options, self.embeddings.names.personhood_of(vectors), products(vectors, words), strict=True
        ):
            values = self._shape(option) | self._wording(option, float(person), like) | self._reading(option)
            rows.append([values.get(name, 0) for name in FEATURES])
        return np.array(rows, dtype=np.float32)

    def merit(self, leg: Leg) -> float:
        """A quick guess at a leg's worth, for a shortlist."""
        if match := self.matches.get(leg.start):
            return match.logit(0, leg.relations[0]) + match.logit(1, (*leg.relations, None)[1])
        return float(self._likeness[[undirected(relation) for relation in leg.relations]].mean()) - 0.05 * len(
            leg.relations
        )

    def finishes(self, leg: Leg) -> bool:
        """Whether only a leg's second hop gives the kind of thing that is asked for.

        "Which country is Ann based in?" goes on from her city, though its words speak of one relation.
        """
        if self._focus is None or len(leg.relations) != 2 or any(is_backwards(relation) for relation in leg.relations):
            return False
        if leg.relations[1] not in self.profile.kin(inverse(leg.relations[0])):
            return False
        graph, noun = self.graph, root(self._words[self._focus])
        first, second = (roots(graph.relations[undirected(relation)]) for relation in leg.relations)
        kind = graph.type_of[graph.edge_tail[leg.example[0]]]
        return second == {noun} and noun not in first and (kind < 0 or noun not in roots(graph.types[kind]))

    @cached_property
    def _words(self) -> list[str]:
        return [] if self.question.foreign else self.question.words[:MOST_WORDS]

    @cached_property
    def _fit(self) -> Floats:
        """[words, relations + types + 1]"""
        return self.vocabulary.fit(self._words)

    @cached_property
    def _likeness(self) -> Floats:
        """Of the sentence without its names: [relations]."""
        return self.vocabulary.likeness([_without_names(self.question)])[0, : len(self.graph.relations)]

    @cached_property
    def _roots(self) -> set[str]:
        return set(map(root, self.question.words))

    @cached_property
    def _ends(self) -> Callable[[Leg], set[int]]:
        ways = self.ways
        return cache(lambda leg: set(ways.ends((leg,)).tolist()))

    @cached_property
    def _focus(self) -> int | None:
        """The word after "which" or "what", if a relation or type has it: "Which country is Ann based in?"."""
        folded = self.question.reading.utterance.folded
        opened = (folded[at - 1] in ("which", "what") for at in self.question.asked[: len(self._words)])
        return next((row for row, first in enumerate(opened) if first and self._fit[row].max() == 1), None)

    def _spells_other(self, leg: Leg, spelled: np.ndarray) -> bool:
        """Whether a word that is left over names a relation of the start's kind, which this start may lack."""
        return bool(self._spells_usual(leg.start)[~spelled].any())

    @cached_property
    def _spells_usual(self) -> Callable[[int], np.ndarray]:
        """For a start, which words name a relation of its kind."""
        fit, usual_for = self._fit, self.profile.usual_for
        return cache(lambda start: (fit[:, list(map(undirected, usual_for(start)))] == 1).any(axis=1))

    @cached_property
    def _usual_total(self) -> Callable[[int], float]:
        """For a start, the log of the reader's softmax denominator over the relations of its kind."""
        matches, usual_for = self.matches, self.profile.usual_for
        return cache(lambda start: matches[start].total(0, usual_for(start)))

    def _shape(self, option: Option) -> dict[str, float]:
        graph, leg = self.graph, option[0]
        hops = [undirected(relation) for relation in leg.relations]
        flagged = [one.relations[0] in self.profile.flags for one in option]
        unnamed = not flagged[0] and not any(leg.start in anchor.entities for anchor in self.anchors)
        attention = [self.attention.get(one.start, 0) for one in option]
        if not unnamed and self.question.named:  # a long talk about another subject takes nothing from a new name
            named = sum(self.attention.get(entity, 0) for entity in {e for a in self.anchors for e in a.entities})
            attention = [share / max(named, 1e-9) for share in attention]
        name = roots(graph.relations[hops[-1]])
        recent = self.recent[0] | self.recent[1]
        uses = [(self._use(anchor, option), anchor.clear) for anchor in self.anchors if not unnamed]
        return {
            "bias": 1,
            "walker": np.log(leg.chance) / 4 * (len(option) == 1),
            "start": np.log(max(attention) + 1e-3) / 2 * (not flagged[0] or len(option) > 1),
            "start_named": -(unnamed and bool(self.question.named)),
            "start_answered": unnamed and leg.start in self.recent[0] - self.recent[1],
            "start_stale": unnamed and bool(recent) and leg.start not in recent,
            "start_value": unnamed and bool(is_backwards(leg.relations[0]) and graph.edge_value[leg.example[0]]),
            "two_hops": sum(len(one.relations) > 1 for one in option),
            "turns_back": len(set(hops)) < len(hops) and leg.relations[0] != leg.relations[1],
            "joined": len(option) - 1 - sum(flagged[1:]),
            "empty": len(option) > 1 and not set.intersection(*map(self._ends, option)),
            "flagged": sum(flagged),
            "unused_names": uses.count(("none", True)),
            "unused_hints": uses.count(("none", False)),
            "from_hints": uses.count(("starts", False)),
            "describing_names": uses.count(("describes", True)),
            "sentence": self._likeness[hops].mean(),
            "sentence_outbid": self._likeness.max() - self._likeness[hops].max(),
            "name_spelled": len(name & self._roots) / max(len(name), 1),
        }

    def _use(self, anchor: Anchor, option: Option) -> str:
        """What an option makes of a name."""
        graph, leg = self.graph, option[0]
        if any(one.start in anchor.entities for one in option):
            return "starts"
        if self.question.polar:
            kin = self.profile.kin(inverse(leg.relations[-1]))
            if not all(kin.isdisjoint(self.profile.kinds(entity)) for entity in anchor.entities):
                return "is checked"
        spelled = set(map(root, self.question.reading.utterance.folded[slice(*anchor.span)]))
        types = [
            graph.types[kind] for kind in graph.type_of[list(graph.entities_on(leg.example))].tolist() if kind >= 0
        ]
        if any(spelled <= roots(name) for name in (*types, *(graph.relations[undirected(r)] for r in leg.relations))):
            return "is a word"
        return "describes" if is_in(graph.neighbours(leg.start), anchor.entities).any() else "none"

    def _wording(self, option: Option, person: float, like_end: Floats) -> dict[str, float]:
        question, graph, leg, words, fit = self.question, self.graph, option[0], self._words, self._fit
        count, hops = len(graph.relations), [undirected(relation) for relation in leg.relations]
        walked = [relation for one in option for relation in one.relations]
        taught = [self.vocabulary.asks_for(word, question.wants) for word in words]
        learned = np.array([[min(0.6 + t.get(r, -0.6), 1.0) for r in walked] for t in taught])
        by_leg = np.maximum(fit[:, [undirected(r) for r in walked]], learned.reshape(len(words), len(walked)))
        by_hop = by_leg[:, : len(hops)]  # [words, hops]
        types = graph.type_of[[entity for one in option for entity in graph.entities_on(one.example)]]
        by_type = fit[:, np.where(types < 0, -1, types + count)]  # [words, entities on the routes]
        end = graph.names[int(graph.edge_tail[leg.example[-1]])]
        agreement, phrases = kind_agreement(question, end, person), count_phrases(question)
        direction = word_order(
            question, start_span(question, self.anchors, leg.start), leg.relations[0], by_hop[:, 0], self.graph
        )
        direction *= not self.profile.mutual(directed(hops[0]))
        values = {
            "kind_agrees": max(agreement, 0),
            "kind_clashes": max(-agreement, 0),
            "unasked_value": question.wants == "any" and bool(NUMBER.fullmatch(end)),
            "flag_answer": bool(TRUTH.fullmatch(end)) * (1 if question.polar else -1),
            "direction": direction,
            "swapped": -direction if direction < 0 and self.profile.between_peers(directed(hops[0])) else 0,
            "plainly_swapped": direction == -1 and self.profile.between_peers(directed(hops[0])),
            "too_few_hops": phrases > len(walked),
            "too_many_hops": len(hops) > max(phrases, 1),
            "wordless": not words,
            "words": np.log1p(len(words)),
        }
        if not words:
            return values
        weight = np.array([0.5 if word in EVERYDAY else 1.0 for word in words])
        covered = np.max(np.c_[by_leg, 0.9 * by_type, 0.9 * like_end], axis=1)
        used = {at for a in self.anchors if any(one.start in a.entities for one in option) for at in range(*a.span)}
        covered[[at in used and not question.repeats for at in question.asked[:MOST_WORDS]]] = 1
        best = fit[:, :count].max(axis=1)
        gaps, verbs = (best - covered).clip(min=0), np.array([past_base(word) is not None for word in words])
        flags = fit[:, [undirected(relation) for relation in self.profile.flags] or [-1]].max(axis=1)
        spelled = np.c_[by_leg, by_type].max(axis=1) == 1
        spelled[[at in used and not question.repeats for at in question.asked[:MOST_WORDS]]] = True
        focus = self._focus
        met = focus is not None and max(by_hop[focus, -1], by_type[focus, len(hops)]) == 1
        rare = np.array(list(map(self.embeddings.encoder.rarity, words)))
        return values | {
            "worst_word": (1 - (1 - covered) * weight).min(),
            "mean_word": np.average(covered, weights=weight),
            "missed_word": (gaps * (best == 1)).max(),
            "missed_flag": (flags - covered).clip(min=0).max(),
            "missed_type": ((fit[:, count:].max(axis=1) == 1) * (1 - covered)).max(),
            "weakest_hop": _weakest_hop(by_hop, by_type[:, : len(hops) + 1]),
            "everyday_words": all(word in EVERYDAY for word in words),
            "missed_verb": (verbs & (best == 1) & (by_leg.max(axis=1) < 0.9)).any(),
            "focus_met": met,
            "all_spelled": spelled.all() and (by_leg.max(axis=0) == 1).all(),
            "other_spelled": self._spells_other(leg, spelled) and by_hop[:, 0].max() < 1,
            "unnamed_rare_word": (rare * (1 - covered)).max() * (not self.anchors and not question.refers),
        }

    def _reading(self, option: Option) -> dict[str, float]:
        if not self.matches:
            return {}
        leg, match = option[0], self.matches[option[0].start]
        first, second = (*leg.relations, None)[:2]
        assert first is not None
        onward = max(match.logit(1, second) - match.total(1), FLOOR) / 4
        return {
            "first": max(match.logit(0, first) - self._usual_total(leg.start), FLOOR) / 4,
            "first_over_none": np.clip(match.over_none(0, first), FLOOR, -FLOOR) / 4,
            "stop" if second is None else "second": onward,
            "second_gap": 0
            if second is None
            else max(match.logit(1, second) - float(match.logits[1, 2:].max()), FLOOR) / 4,
            "other_legs": sum(self._sureness(other) + self._onward(other) for other in option[1:]),
        }

    def _sureness(self, leg: Leg) -> float:
        match = self.matches[leg.start]
        return max(match.logit(0, leg.relations[0]) - match.total(0), FLOOR) / 4

    def _onward(self, leg: Leg) -> float:
        match = self.matches[leg.start]
        return 0.0 if len(leg.relations) == 1 else max(match.logit(1, leg.relations[1]) - match.total(1), FLOOR) / 4


def _without_names(question: Question) -> str:
    inside = {at for m in question.reading.sure if m.confidence >= CLEAR for at in range(*m.span)}
    return " ".join(question.reading.utterance.folded[at] for at in question.sentence if at not in inside)


def _weakest_hop(by_hop: Floats, by_type: Floats) -> float:
    """How well the least supported hop is asked for, when no word may ask for two."""
    support = np.maximum(by_hop, 0.8 * by_type[:, 1:])
    weakest = 1.0
    for _ in range(support.shape[1]):
        word, hop = np.unravel_index(support.argmax(), support.shape)
        weakest = min(weakest, max(float(support[word, hop]), 0.0))
        support[by_hop[:, hop] == 1] = support[word, :] = support[:, hop] = -1
    return weakest
