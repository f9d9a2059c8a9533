"""Win, tie and loss for the first system, and how far the judges agree."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np

from walktalk.research.judging.key import RESULTS, Key
from walktalk.research.judging.verdicts import Verdicts
from walktalk.training.evaluation.bootstrap import Estimate, Sums, Values, bootstrap, percent

log = logging.getLogger(__name__)

FEW = 30  # pairs, below which a bootstrap's interval is too narrow


def tally(key: Key, judges: Mapping[str, Verdicts]) -> dict[str, Any]:
    """A pair counts once, shared among its verdicts. In `all_turns`, the judged pairs stand for the blank ones too."""
    votes = np.array([[sum(own.get(id_) == r for own in judges.values()) for r in RESULTS] for id_ in key.rows], float)
    judged = votes.sum(axis=1) > 0
    if judged.sum() < FEW:
        log.warning("only %d pairs have a verdict, which is too few to trust the intervals", judged.sum())
    dialogues = [row.dialogue for row, kept in zip(key.rows.values(), judged, strict=True) if kept]
    shares = votes[judged] / votes[judged].sum(axis=1, keepdims=True)
    settled = np.eye(len(RESULTS))[[RESULTS.index(turn.result) for turn in key.settled]]
    _, identical, _ = counts = settled.sum(axis=0).astype(int).tolist()
    return {
        "systems": list(key.systems),
        "pairs": len(key.rows),
        "pairs_judged": len(shares),
        "identical": identical,
        "no_path": [counts[2], counts[0]],
        "judged": _rates(dialogues, shares),
        "all_turns": _rates(
            dialogues + [turn.dialogue for turn in key.settled], np.concatenate([shares / judged.mean(), settled])
        ),
        "agreement": agreement(votes),
        "judges": {
            name: {result: [*own.values()].count(result) for result in RESULTS} | {"blank": len(key.rows) - len(own)}
            for name, own in judges.items()
        },
    }


def agreement(votes: Values) -> dict[str, Any] | None:
    """From votes [pairs, results]: how often two verdicts on a pair match, and Krippendorff's nominal alpha.

    >>> agreement(np.array([[2, 0, 0], [0, 0, 2], [1, 0, 1], [2, 0, 0], [0, 1, 0]]))
    {'pairs': 4, 'percent': 75.0, 'alpha': 0.533}
    """
    if not len(votes := votes[votes.sum(axis=1) > 1]):
        return None
    total, each = votes.sum(), votes.sum(axis=0)
    observed = ((votes * (votes - 1)).sum(axis=1) / (votes.sum(axis=1) - 1)).sum() / total
    expected = (each * (each - 1)).sum() / (total * (total - 1))
    alpha = round(float((observed - expected) / (1 - expected)), 3) if expected < 1 else None
    return {"pairs": len(votes), "percent": round(100 * float(observed), 1), "alpha": alpha}


def _rates(dialogues: list[int], shares: Values) -> dict[str, dict[str, float]]:
    def share(sums: Sums) -> Values:
        return percent(sums["part"], sums["whole"])

    rates: dict[str, Estimate] = {
        result: bootstrap(dialogues, {"part": part, "whole": shares.sum(axis=1)}, share)
        for result, part in zip(RESULTS, shares.T, strict=True)
    }
    rates["margin"] = rates["win"] - rates["loss"]
    return {
        name: {
            key: round(x, 1) + 0.0 for key, x in zip(("percent", "low", "high"), (r.value, *r.interval), strict=True)
        }
        for name, r in rates.items()
    }
