"""What a finished run leaves, which is all that the tables need of it. It holds none of the data's text."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel

from walktalk.training.evaluation.bootstrap import Estimate, bootstrap, percent
from walktalk.training.evaluation.paths import CUTOFFS
from walktalk.training.evaluation.replies import COUNTS, REPLY_METRICS

Starts = Literal["given", "linked", "shuffled"]  # the last is the given starts, with another dialogue's messages
Split = Literal["valid", "test"]
SCORED: tuple[Split, ...] = ("valid", "test")
STARTS: tuple[Starts, ...] = ("given", "linked")
PATH_METRICS = (*(f"{kind}@{k}" for kind in ("path", "tgt") for k in CUTOFFS), "relation@1", "mrr")
REPLY_COLUMNS = (*REPLY_METRICS, "dist1")


class Scored(BaseModel):
    """One split. Each list has an entry for each turn."""

    dialogues: list[int]
    columns: dict[str, list[int]]  # a talker's `COUNTS`; or `seen`, and a walker's ranks, such as `given tgt`
    best: list[tuple[int, ...]] = []  # a walker's first route from the given starts, as edge numbers
    dist1: float | None = None


class Training(BaseModel):
    epoch: int
    best_epoch: int
    seconds: float
    capped: bool


class Result(BaseModel):
    digest: str
    threads: int
    training: Training | None  # of the part that the row trains
    splits: dict[Split, Scored]
    cases: list[str] = []  # for each case study, why it has no picture, or nothing


def estimate(
    results: Sequence[Result], metric: str, starts: Starts = "given", split: Split = "test", seen: bool | None = None
) -> Estimate:
    """The mean over a row's seeds. With `seen`, of the turns whose path does or does not occur in training."""
    return Estimate.mean([_estimate(result.splits[split], metric, starts, seen) for result in results])


def _estimate(scored: Scored, metric: str, starts: Starts, seen: bool | None) -> Estimate:
    if metric in REPLY_METRICS:
        return bootstrap(scored.dialogues, {name: scored.columns[name] for name in COUNTS}, REPLY_METRICS[metric])
    kind, _, k = ("path@25" if metric == "mrr" else metric).partition("@")
    rank = np.array(scored.columns[f"{starts} {kind}"])
    credit = ((rank > 0) & (rank <= int(k))) / (rank.clip(1) if metric == "mrr" else 1)
    counted = np.ones(len(rank)) if seen is None else np.array(scored.columns["seen"]) == seen
    counts = {"credit": credit * counted, "turns": counted}
    return bootstrap(scored.dialogues, counts, lambda sums: percent(sums["credit"], sums["turns"]))
