"""How well each option answers a specific question, as features that mean the same on any graph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from walktalk.graph.values import DATE, NUMBER, TRUTH
from walktalk.link import Linker
from walktalk.talk.english import lexicon
from walktalk.talk.english.inflect import is_participle, past_base, present_base
from walktalk.talk.plan.anchors import Anchor, start_span
from walktalk.talk.plan.matcher import Match
from walktalk.talk.plan.options import Leg, Option
from walktalk.talk.plan.profile import Profile
from walktalk.talk.plan.question import CLEAR, Question
from walktalk.talk.plan.vocabulary import Vocabulary, root, roots
from walktalk.text.encoder import Floats, products
from walktalk.text.everyday import EVERYDAY, IMPERSONAL, PERSONAL
from walktalk.text.words import readable

MOST_WORDS = 8
ANY_LANGUAGE = (
    "bias", "walker", "start", "start_named", "start_answered", "start_asked", "start_value", "two_hops", "turns_back",
    "joined", "flagged", "unused_names", "describing_names", "unused_hints", "from_hints",
    "sentence", "sentence_outbid", "name_spelled",
)  # fmt: skip
ENGLISH = (
    *ANY_LANGUAGE, "pronoun_agrees", "worst_word", "mean_word", "best_word", "outbid", "missed_word", "weakest_hop",
    "hop_spelled", "phrase", "phrase_outbid", "type_fit", "missed_type", "kind_agrees", "kind_clashes",
    "unasked_value", "flag_answer", "direction", "swapped", "wordless", "words", "too_few_hops", "too_many_hops",
    "everyday_words", "first_word", "missed_verb", "missed_flag", "unnamed_rare_word",
)  # fmt: skip
FEATURES = (
    *ENGLISH, "first", "first_usual", "first_over_none", "first_gap", "first_reversed", "second", "second_gap",
    "stop", "other_legs",
)  # fmt: skip
FLOOR = -8.0  # of a log-probability, below which the reader's opinion says no more


@dataclass(frozen=True)
class Weighing:
    """One question, with all that its options' features are made from."""

    question: Question
    anchors: list[Anchor]
    attention: Mapping[int, float]  # the walker's, on the starts
    recent: tuple[set[int], set[int]]  # named by the previous message, and by the one before it
    matches: Mapping[int, Match]  # by start; empty where there is no reader
    linker: Linker
    vocabulary: Vocabulary
    profile: Profile

    def features(self, options: Sequence[Option]) -> Floats:
        """[options, FEATURES]"""
        ends = self.linker.graph.edge_tail[[option[0].example[-1] for option in options]]
        vectors = self.linker.names[ends]
        words = np.stack(list(map(self.vocabulary.vector, self._words))) if self._words else vectors[:0]
        rows = []
        for option, person, like in zip(
            options, self.linker.names.personhood_of(vectors), products(vectors, words), strict=True
        ):
            values = self._shape(option) | self._wording(option, float(person), like) | self._reading(option)
            rows.append([values.get(name, 0) for name in FEATURES])
        return np.array(rows, dtype=np.float32)

    def merit(self, leg: Leg) -> float:
        """A quick guess at a leg's worth, for a shortlist."""
        if match := self.matches.get(leg.start):
            return match.logit(0, leg.relations[0]) + match.logit(1, (*leg.relations, None)[1])
        return float(self._likeness[1, [relation >> 1 for relation in leg.relations]].mean()) - 0.05 * len(
            leg.relations
        )

    @cached_property
    def _words(self) -> list[str]:
        return [] if self.question.foreign else self.question.words[:MOST_WORDS]

    @cached_property
    def _fit(self) -> Floats:
        """[words, relations + types + 1]"""
        return self.vocabulary.fit(self._words)

    @cached_property
    def _likeness(self) -> Floats:
        """Of the asking words, and of the sentence without its names: [2, relations]."""
        texts = [" ".join(self._words), _without_names(self.question)]
        return self.vocabulary.likeness(texts)[:, : len(self.linker.graph.relations)]

    @cached_property
    def _roots(self) -> set[str]:
        return set(map(root, self.question.words))

    def _shape(self, option: Option) -> dict[str, float]:
        graph, leg = self.linker.graph, option[0]
        hops = [relation >> 1 for relation in leg.relations]
        flagged = [one.relations[0] in self.profile.flags for one in option]
        unnamed = not flagged[0] and not any(leg.start in anchor.entities for anchor in self.anchors)
        attention = [self.attention.get(one.start, 0) for one in option]
        name = roots(graph.relations[hops[-1]])
        uses = [(self._use(anchor, option), anchor.clear) for anchor in self.anchors if not unnamed]
        return {
            "bias": 1,
            "walker": np.log(leg.chance) / 4 * (len(option) == 1),
            "start": np.log(max(attention) + 1e-3) / 2 * (not flagged[0] or len(option) > 1),
            "start_named": -(unnamed and bool(self.question.named)),
            "start_answered": unnamed and leg.start in self.recent[0] - self.recent[1],
            "start_asked": unnamed and leg.start in self.recent[1],
            "start_value": unnamed and bool(leg.relations[0] & 1 and graph.edge_value[leg.example[0]]),
            "two_hops": sum(len(one.relations) > 1 for one in option),
            "turns_back": len(set(hops)) < len(hops) and leg.relations[0] != leg.relations[1],
            "joined": len(option) - 1 - sum(flagged[1:]),
            "flagged": sum(flagged),
            "unused_names": uses.count(("none", True)),
            "unused_hints": uses.count(("none", False)),
            "from_hints": uses.count(("starts", False)),
            "describing_names": uses.count(("describes", True)),
            "sentence": self._likeness[1, hops].mean(),
            "sentence_outbid": self._likeness[1].max() - self._likeness[1, hops].max(),
            "name_spelled": len(name & self._roots) / max(len(name), 1),
            "pronoun_agrees": unnamed and self._pronoun_agrees(leg.start),
        }

    def _use(self, anchor: Anchor, option: Option) -> str:
        """What an option makes of a name."""
        graph, leg = self.linker.graph, option[0]
        if any(one.start in anchor.entities for one in option):
            return "starts"
        beside = {relation for entity in anchor.entities for relation in self.profile.kinds(entity)}
        if self.question.polar and any(r in beside for r in self.profile.kin(leg.relations[-1] ^ 1)):
            return "is checked"
        spelled = set(map(root, self.question.reading.utterance.folded[slice(*anchor.span)]))
        types = [
            graph.types[kind] for kind in graph.type_of[list(graph.entities_on(leg.example))].tolist() if kind >= 0
        ]
        if any(spelled <= roots(name) for name in (*types, *(graph.relations[r >> 1] for r in leg.relations))):
            return "is a word"
        return "describes" if np.isin(graph.neighbours(leg.start), anchor.entities).any() else "none"

    def _pronoun_agrees(self, start: int) -> float:
        said = {self.question.reading.utterance.folded[at] for at in self.question.sentence}
        pronoun = bool(said & PERSONAL) - bool(said & IMPERSONAL)
        return pronoun and pronoun * float(self.linker.names.personhood(np.array([start]))[0])

    def _wording(self, option: Option, person: float, like_end: Floats) -> dict[str, float]:
        question, graph, leg, words, fit = self.question, self.linker.graph, option[0], self._words, self._fit
        count, hops = len(graph.relations), [relation >> 1 for relation in leg.relations]
        walked = [relation for one in option for relation in one.relations]
        taught = [self.vocabulary.asks_for(word, question.wants) for word in words]
        learned = np.array([[min(0.6 + t.get(r, -0.6), 1.0) for r in walked] for t in taught])
        by_leg = np.maximum(fit[:, [r >> 1 for r in walked]], learned.reshape(len(words), len(walked)))
        by_hop = by_leg[:, : len(hops)]  # [words, hops]
        types = graph.type_of[[entity for one in option for entity in graph.entities_on(one.example)]]
        by_type = fit[:, np.where(types < 0, -1, types + count)]  # [words, entities on the routes]
        end = graph.names[int(graph.edge_tail[leg.example[-1]])]
        agreement, phrases = _kind_agreement(question, end, person), _phrases(question)
        direction = _direction(
            question, start_span(question, self.anchors, leg.start), leg.relations[0], by_hop[:, 0], self.linker
        )
        direction *= not self.profile.mutual(leg.relations[0] & ~1)
        values = {
            "phrase": self._likeness[0, hops].mean() * bool(words),
            "phrase_outbid": (self._likeness[0].max() - self._likeness[0, [r >> 1 for r in walked]].max())
            * bool(words),
            "kind_agrees": max(agreement, 0),
            "kind_clashes": max(-agreement, 0),
            "unasked_value": question.wants == "any" and bool(NUMBER.fullmatch(end)),
            "flag_answer": bool(TRUTH.fullmatch(end)) * (1 if question.polar else -1),
            "direction": direction,
            "swapped": max(-direction, 0) * self.profile.between_peers(2 * hops[0]),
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
        flags = fit[:, [relation >> 1 for relation in self.profile.flags] or [-1]].max(axis=1)
        rare = np.array(list(map(self.linker.encoder.rarity, words)))
        return values | {
            "worst_word": (1 - (1 - covered) * weight).min(),
            "mean_word": np.average(covered, weights=weight),
            "best_word": by_hop.max(),
            "outbid": gaps.max(),
            "missed_word": (gaps * (best == 1)).max(),
            "missed_flag": (flags - covered).clip(min=0).max(),
            "missed_type": ((fit[:, count:].max(axis=1) == 1) * (1 - covered)).max(),
            "weakest_hop": _weakest_hop(by_hop, by_type[:, : len(hops) + 1]),
            "hop_spelled": (by_leg.max(axis=0) == 1).mean(),
            "everyday_words": all(word in EVERYDAY for word in words),
            "missed_verb": (verbs & (best == 1) & (by_leg.max(axis=1) < 0.9)).any(),
            "first_word": covered[0],
            "type_fit": by_type[:, len(hops)].max(),
            "unnamed_rare_word": (rare * (1 - covered)).max() * (not self.anchors and not question.refers),
        }

    def _reading(self, option: Option) -> dict[str, float]:
        if not self.matches:
            return {}
        leg, match = option[0], self.matches[option[0].start]
        first, second = (*leg.relations, None)[:2]
        assert first is not None
        usual = self.profile.usual_for(leg.start) | {first}
        onward = max(match.logit(1, second) - match.total(1), FLOOR) / 4
        return {
            "first": self._sureness(leg),
            "first_usual": max(match.logit(0, first) - match.total(0, usual), FLOOR) / 4,
            "first_over_none": np.clip(match.over_none(0, first), FLOOR, -FLOOR) / 4,
            "first_gap": max(match.logit(0, first) - max(match.logit(0, r) for r in usual), FLOOR) / 4,
            "first_reversed": max(min(match.logit(0, first) - match.logit(0, first ^ 1), 0), FLOOR)
            / 4
            * (first ^ 1 in usual),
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


def _phrases(question: Question) -> int:
    """How many relations the grammar speaks of: two for "the capital of the country ..." and "Ann's manager's age"."""
    words = question.reading.utterance.folded
    runs = [at for at in question.asked if at - 1 not in question.asked]
    nested = [at for at in runs if words[at - 1 : at] == ["s"] or words[max(at - 1, 0) : at] == ["the"]]
    return min(len(runs), 1 + bool(nested) + (len(nested) > 1), 2)


def _weakest_hop(by_hop: Floats, by_type: Floats) -> float:
    """How well the least supported hop is asked for, when no word may ask for two."""
    support = np.maximum(by_hop, 0.8 * by_type[:, 1:])
    weakest = 1.0
    for _ in range(support.shape[1]):
        word, hop = np.unravel_index(support.argmax(), support.shape)
        weakest = min(weakest, max(float(support[word, hop]), 0.0))
        support[by_hop[:, hop] == 1] = support[word, :] = support[:, hop] = -1
    return weakest


def _kind_agreement(question: Question, name: str, person: float) -> float:
    """From -1 to 1: whether an answer is the kind of thing that "who", "when", "where" or "how many" wants."""
    date, number = bool(DATE.fullmatch(name)), bool(NUMBER.fullmatch(name))
    match question.wants:
        case "time":
            return 1.0 if date else 0.0 if number else -1.0
        case "number":
            return 1.0 if number and not date else 0.0 if date or "many" in question.reading.utterance.folded else -1.0
        case "person":
            return -1.0 if date or number else person if person > 0 else person / 2
        case "place":
            return -1.0 if date or number else -person if person > 0 else -person / 2
    return 0.0


def _direction(question: Question, span: tuple[int, int] | None, relation: int, fit: Floats, linker: Linker) -> float:
    """Whether word order puts the named entity on this side of the relation: from -1 to 1.

    "Who does Ann report to?" walks `reports to` forwards, and "Who reports to Ann?" backwards.
    """
    words, name = question.reading.utterance.folded, readable(linker.graph.relations[relation >> 1]).split()
    passive = name[-1] == "by"
    verb = name[0] not in ("has", "in") and (is_participle(name[0]) or bool(present_base(name[0])))
    noun = not (passive or verb or name[-1] in lexicon.PREPOSITIONS)
    subjects = [*(span or ())][:1] or [
        at for at, word in enumerate(words) if word in ("he", "she", "it", "they", "him", "her", "them", "his", "its")
    ]
    if not len(fit) or not subjects:
        return 0.0
    cue = question.asked[int(fit.argmax())]
    before, after_cue = subjects[-1] < cue, words[cue + 1 : cue + 2]
    if noun:
        as_role = before and ("as" in words[subjects[-1] : cue] or words[-1] in ("of", "for", "to"))
        forward = not (as_role or "whose" in words or (not before and not {"has", "have"}.isdisjoint(words[:cue])))
    else:
        forward = (before == (after_cue == ["by"])) if passive else (before != (after_cue == ["by"]))
    return (1.0 if forward != bool(relation & 1) else -1.0) * float(fit.max())
