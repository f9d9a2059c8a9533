"""MOCHA's metrics: BLEU-3, Dist-1, and the precision and recall of the entities that replies name."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from walktalk.graph import Graph
from walktalk.link import Form, Linker
from walktalk.read.dialogue import Turn
from walktalk.text.words import words
from walktalk.training.evaluation.bootstrap import Metric, Sums, Values, percent

Names = frozenset[str]
ORDER = 3  # of BLEU
COUNTS = (
    *(f"{kind}{n}" for kind in ("matched", "grams") for n in range(1, ORDER + 1)), "length", "human_length",
    *(f"{new}{kind}" for new in ("", "new_") for kind in ("right", "said", "wanted")),
)  # fmt: skip


@dataclass(frozen=True)
class Case:
    turn: Turn
    speaker: str
    reply: str
    counts: dict[str, int]  # each of `COUNTS`


def _bleu3(sums: Sums) -> Values:
    from sacrebleu.metrics.bleu import BLEU

    rows = np.column_stack([sums[name] for name in COUNTS[: 2 * ORDER + 2]]).astype(int).tolist()
    score = partial(BLEU.compute_bleu, smooth_method="exp", max_ngram_order=ORDER)
    return np.array([score(row[:ORDER], row[ORDER:-2], row[-2], row[-1]).score for row in rows])


def _agreement(new: str) -> dict[str, Metric]:
    """Micro-averaged: each entity of each case weighs the same."""
    right, said, wanted = f"{new}right", f"{new}said", f"{new}wanted"
    return {
        f"{new}precision": lambda sums: percent(sums[right], sums[said]),
        f"{new}recall": lambda sums: percent(sums[right], sums[wanted]),
        f"{new}f1": lambda sums: percent(2 * sums[right], sums[said] + sums[wanted]),
    }


REPLY_METRICS: dict[str, Metric] = {"bleu3": _bleu3} | _agreement("") | _agreement("new_")


def score_replies(
    graph: Graph, linker: Linker, turns: Sequence[Turn], replies: Sequence[str]
) -> dict[str, dict[str, float]]:
    """Score one reply for each turn against the human's, over all turns and over the assistant's.

    `cases` is a count, and the rest are percentages.
    """
    cases = reply_cases(graph, linker, turns, replies)
    return {"all": _scores(cases), "assistant": _scores([case for case in cases if case.speaker == "assistant"])}


def reply_cases(graph: Graph, linker: Linker, turns: Sequence[Turn], replies: Sequence[str]) -> list[Case]:
    """What each reply adds to the sums behind `REPLY_METRICS`. A turn with no human reply is not a case."""
    from sacrebleu.metrics.bleu import BLEU

    metric = BLEU(lowercase=True, max_ngram_order=ORDER, force=True)  # force: no warning about replies that end in " ."
    names = cache(partial(named_in, graph, linker))
    cases = []
    for turn, reply in zip(turns, replies, strict=True):
        if (human := turn.reply) and human.content.strip():
            bleu = metric.corpus_score([reply], [[human.content]])
            counts = [*bleu.counts, *bleu.totals, bleu.sys_len, bleu.ref_len]
            for known in ((), [name for message in turn.history for name in names(message.content)]):
                said, wanted = names(reply).difference(known), names(human.content).difference(known)
                counts += [len(said & wanted), len(said), len(wanted)]
            cases.append(Case(turn, human.role, reply, dict(zip(COUNTS, counts, strict=True))))
    return cases


def dist1(cases: Sequence[Case]) -> float:
    """Different words over all words. It is no sum over cases, and falls as they grow in number."""
    spoken = [word for case in cases for word in words(case.reply)]
    return 100 * len(set(spoken)) / max(len(spoken), 1)


def named_in(graph: Graph, linker: Linker, text: str) -> Names:
    """The folded names of the entities that a text spells out. Of those that share a span, the surest counts."""
    entities: dict[tuple[int, int], int] = {}
    for mention in linker.read(text).sure:
        if mention.form is not Form.PART:
            entities.setdefault(mention.span, mention.entity)
    return frozenset(" ".join(words(graph.names[entity])) for entity in entities.values())


def _scores(cases: Sequence[Case]) -> dict[str, float]:
    sums = {name: np.array([sum(case.counts[name] for case in cases)], dtype=float) for name in COUNTS}
    scores = {name: round(float(np.nan_to_num(metric(sums)[0])), 1) for name, metric in REPLY_METRICS.items()}
    return {"cases": len(cases), "bleu3": scores["bleu3"], "dist1": round(dist1(cases), 1)} | scores
