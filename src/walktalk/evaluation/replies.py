"""MOCHA's metrics: BLEU-3, Dist-1, and the precision and recall of the entities that replies name."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

from walktalk.dialogue import Turn
from walktalk.link import Form, Linker
from walktalk.text.words import words

Names = frozenset[str]


@dataclass(frozen=True)
class _Case:
    speaker: str
    reply: str
    reference: str
    said: Names  # by the reply
    wanted: Names  # by the reference
    known: Names  # by the history


def score_replies(linker: Linker, turns: Sequence[Turn], replies: Sequence[str]) -> dict[str, dict[str, float]]:
    """Score one reply for each turn against the human's, over all turns and over the assistant's.

    A turn with no human reply is not a case. `cases` is a count, and the rest are percentages.
    """
    names = cache(partial(named_in, linker))
    cases = []
    for turn, reply in zip(turns, replies, strict=True):
        if (human := turn.reply) and human.content.strip():
            known = frozenset(name for message in turn.history for name in names(message.content))
            cases.append(_Case(human.role, reply, human.content, names(reply), names(human.content), known))
    return {"all": _scores(cases), "assistant": _scores([case for case in cases if case.speaker == "assistant"])}


def named_in(linker: Linker, text: str) -> Names:
    """The folded names of the entities that a text spells out. Of those that share a span, the surest counts."""
    entities: dict[tuple[int, int], int] = {}
    for mention in linker.read(text).sure:
        if mention.form is not Form.PART:
            entities.setdefault(mention.span, mention.entity)
    return frozenset(" ".join(words(linker.graph.names[entity])) for entity in entities.values())


def _scores(cases: Sequence[_Case]) -> dict[str, float]:
    spoken = [word for case in cases for word in words(case.reply)]
    every = _agreement([(case.said, case.wanted) for case in cases])
    new = _agreement([(case.said - case.known, case.wanted - case.known) for case in cases])
    text = {"cases": len(cases), "bleu3": _bleu3(cases), "dist1": _percent(len(set(spoken)), len(spoken))}
    return text | every | {f"new_{metric}": value for metric, value in new.items()}


def _agreement(pairs: Sequence[tuple[Names, Names]]) -> dict[str, float]:
    """Micro-averaged: each entity of each case weighs the same."""
    right = sum(len(said & wanted) for said, wanted in pairs)
    extra = sum(len(said - wanted) for said, wanted in pairs)
    missed = sum(len(wanted - said) for said, wanted in pairs)
    return {
        "precision": _percent(right, right + extra),
        "recall": _percent(right, right + missed),
        "f1": _percent(2 * right, 2 * right + extra + missed),
    }


def _bleu3(cases: Sequence[_Case]) -> float:
    if not cases:
        return 0.0
    from sacrebleu.metrics.bleu import BLEU

    metric = BLEU(lowercase=True, max_ngram_order=3, force=True)  # force: no warning about replies that end in " ."
    result = metric.corpus_score([case.reply for case in cases], [[case.reference for case in cases]])
    return round(float(result.score), 1)


def _percent(part: int, whole: int) -> float:
    return round(100 * part / whole, 1) if whole else 0.0
