"""How well each option answers a specific question, as features that mean the same on any graph."""

import re
from collections.abc import Sequence

import numpy as np

from walktalk.link import Linker
from walktalk.talk.english import lexicon
from walktalk.talk.english.inflect import is_participle, past_base, present_base
from walktalk.talk.plan.options import Option
from walktalk.talk.plan.question import CLEAR, Question
from walktalk.talk.plan.vocabulary import Vocabulary
from walktalk.text.encoder import Floats, products
from walktalk.text.everyday import EVERYDAY
from walktalk.text.words import readable

MOST_WORDS = 8
FEATURES = (
    "bias", "walker", "start", "start_named", "two_hops", "turns_back", "worst_word", "mean_word", "best_word",
    "outbid", "missed_word", "weakest_hop", "hop_spelled", "phrase", "phrase_outbid", "sentence", "sentence_outbid",
    "type_fit", "kind_agrees", "kind_clashes", "unasked_value", "direction", "swapped", "wordless", "words",
    "too_few_hops", "too_many_hops", "everyday_words", "first_word", "missed_verb",
)  # fmt: skip
_DATE = re.compile(r"(1[0-9]|20)\d\d|.*\b\d{4}-\d\d.*|.*[A-Za-z] (\d\d?, )?\d{4}|\d+ (BCE?|AD|CE)")
_NUMBER = re.compile(r"[^\w\s]?\d[\d.,]*( ?[^\d\s]{1,10})?")


def fit_features(
    question: Question, choices: Sequence[Option], starts: dict[int, float], vocabulary: Vocabulary, linker: Linker
) -> Floats:
    """[choices, FEATURES]"""
    graph, words = linker.graph, question.words[:MOST_WORDS]
    relations = len(graph.relations)
    fit = vocabulary.fit(words)  # [words, relations + types + 1]
    phrase, sentence = vocabulary.likeness([" ".join(words), _without_names(question)])[:, :relations]
    weight = np.array([0.5 if word in EVERYDAY else 1.0 for word in words])
    ends = np.array([graph.edge_tail[choice.example[-1]] for choice in choices])
    persons = linker.names.personhood(ends)
    vectors = np.stack([vocabulary.vector(word) for word in words]) if words else linker.names[ends[:0]]
    like_end = products(linker.names[ends], vectors)  # [choices, words]
    named = {mention.entity for mention in question.named}
    taught = [vocabulary.asks_for(word, question.wants) for word in words]
    phrases = _phrases(question)
    verbs = np.array([past_base(word) is not None for word in words], dtype=bool) & (
        fit[:, :relations].max(axis=1) == 1
    )

    rows = []
    for choice, end, person, like in zip(choices, ends.tolist(), persons, like_end, strict=True):
        hops = [relation >> 1 for relation in choice.relations]
        learned = np.array([[min(0.6 + t.get(r, -0.6), 1.0) for r in choice.relations] for t in taught])
        by_hop = np.maximum(fit[:, hops], learned.reshape(len(words), len(hops)))  # [words, hops]
        types = graph.type_of[list(graph.entities_on(choice.example))]
        by_type = fit[:, np.where(types < 0, -1, types + relations)]  # [words, entities on the route]
        covered = np.max(np.c_[by_hop, 0.9 * by_type, 0.9 * like], axis=1)
        gaps = (fit[:, :relations].max(axis=1) - covered).clip(min=0)
        agreement = _kind_agreement(question, graph.names[end], float(person))
        direction = _direction(question, choice.relations[0], by_hop[:, 0], linker)
        values = {
            "bias": 1,
            "walker": np.log(choice.chance / starts[choice.start] + 1e-9) / 4,
            "start": np.log(starts[choice.start] + 1e-4) / 2,
            "start_named": 0 if not named or choice.start in named else -1,
            "two_hops": len(hops) > 1,
            "turns_back": len(set(hops)) < len(hops) and choice.relations[0] != choice.relations[1],
            "phrase": phrase[hops].mean() * bool(words),
            "phrase_outbid": (phrase.max() - phrase[hops].max()) * bool(words),
            "sentence": sentence[hops].mean(),
            "sentence_outbid": sentence.max() - sentence[hops].max(),
            "kind_agrees": max(agreement, 0),
            "kind_clashes": max(-agreement, 0),
            "unasked_value": question.wants == "any" and bool(_NUMBER.fullmatch(graph.names[end])),
            "direction": direction,
            "swapped": max(-direction, 0) * vocabulary.between_peers(hops[0]),
            "too_few_hops": phrases > len(hops),
            "too_many_hops": len(hops) > max(phrases, 1),
            "wordless": not words,
            "words": np.log1p(len(words)),
        }
        if words:
            values |= {
                "worst_word": (1 - (1 - covered) * weight).min(),
                "mean_word": np.average(covered, weights=weight),
                "best_word": by_hop.max(),
                "outbid": gaps.max(),
                "missed_word": (gaps * (fit[:, :relations].max(axis=1) == 1)).max(),
                "weakest_hop": _weakest_hop(by_hop, by_type),
                "hop_spelled": (by_hop.max(axis=0) == 1).mean(),
                "everyday_words": all(word in EVERYDAY for word in words),
                "missed_verb": (verbs & (by_hop.max(axis=1) < 0.9)).any(),
                "first_word": covered[0],
                "type_fit": by_type[:, -1].max(),
            }
        rows.append([values.get(name, 0) for name in FEATURES])
    return np.array(rows, dtype=np.float32)


def _without_names(question: Question) -> str:
    utterance = question.reading.utterance
    inside = {at for m in question.reading.sure if m.confidence >= CLEAR for at in range(*m.span)}
    sentence = utterance.sentence[question.asked[0]] if question.asked else utterance.sentence[-1]
    return " ".join(
        w for at, w in enumerate(utterance.folded) if at not in inside and utterance.sentence[at] == sentence
    )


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
    date, number = bool(_DATE.fullmatch(name)), bool(_NUMBER.fullmatch(name))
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


def _direction(question: Question, relation: int, fit: Floats, linker: Linker) -> float:
    """Whether word order puts the named entity on this side of the relation: from -1 to 1.

    "Who does Ann report to?" walks `reports to` forwards, and "Who reports to Ann?" backwards.
    """
    words, name = question.reading.utterance.folded, readable(linker.graph.relations[relation >> 1]).split()
    passive = name[-1] == "by"
    verb = name[0] not in ("has", "in") and (is_participle(name[0]) or bool(present_base(name[0])))
    noun = not (passive or verb or name[-1] in lexicon.PREPOSITIONS)
    subjects = [m.first for m in question.reading.sure[:1]] or [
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
