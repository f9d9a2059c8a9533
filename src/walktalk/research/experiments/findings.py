"""The finished runs, by row, and what they say of a claim."""

from dataclasses import dataclass
from typing import Self

from walktalk.research.experiments.results import Result, Split, Starts, estimate
from walktalk.research.experiments.rows import Row
from walktalk.research.experiments.runs import Run
from walktalk.training.evaluation.bootstrap import Estimate


@dataclass(frozen=True)
class Finding:
    """A row, with the results of those of its seeds that are finished."""

    row: Row
    results: list[Result]

    @property
    def capped(self) -> bool:
        return any(result.training and result.training.capped for result in self.results)

    @property
    def label(self) -> str:
        notes = [f"{len(self.results)} seeds"] * (len(self.results) > 1)
        notes += [f"capped at {self.row.recipe['minutes']:g} min"] if self.capped else []
        title = self.row.about.title.replace("|", r"\|").replace("\n", " ")
        return f"{title} ({', '.join(notes)})" if notes else title

    def score(self, metric: str, starts: Starts = "given", split: Split = "test", seen: bool | None = None) -> Estimate:
        return estimate(self.results, metric, starts, split, seen)

    def minus(self, other: Self, metric: str, starts: Starts = "given", split: Split = "test") -> Estimate:
        return self.score(metric, starts, split) - other.score(metric, starts, split)


Findings = dict[str, Finding]


def findings_of(rows: dict[str, Row], runs: list[Run]) -> Findings:
    found: Findings = {}
    for run in runs:
        if result := run.result():
            found.setdefault(run.row, Finding(rows[run.row], [])).results.append(result)
    return found


def verdict(difference: Estimate, above: float) -> str:
    """Whether the data bear out the claim that the difference is more than `above`."""
    low, high = difference.interval
    return "held" if low > above else "reversed" if high < above else "not settled"
