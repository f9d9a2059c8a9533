"""95% intervals from resampling whole dialogues, since the turns of one dialogue are not independent."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 2000

Values = NDArray[np.float64]
Sums = Mapping[str, Values]  # each count, summed over the turns of each resample
Metric = Callable[[Sums], Values]


@dataclass(frozen=True)
class Estimate:
    """A metric on the dialogues as they are, and then on each resample of them.

    The same dialogues always get the same resamples, so a difference or a mean of estimates is a paired one.
    """

    draws: Values

    @property
    def value(self) -> float:
        return float(self.draws[0])

    @property
    def interval(self) -> tuple[float, float]:
        """The middle 95% of the resamples on which the metric is defined."""
        defined = self.draws[1:][~np.isnan(self.draws[1:])]
        low, high = np.percentile(defined, [2.5, 97.5]).tolist() if len(defined) else (np.nan, np.nan)
        return low, high

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.draws - other.draws)

    @classmethod
    def mean(cls, estimates: Sequence["Estimate"]) -> "Estimate":
        return cls(np.mean([estimate.draws for estimate in estimates], axis=0))


def bootstrap(dialogues: Sequence[int], counts: Mapping[str, ArrayLike], metric: Metric) -> Estimate:
    """`dialogues` and each of `counts` have an entry for each turn.

    >>> hits = {"hit": [1, 1, 0, 0], "turn": [1, 1, 1, 1]}
    >>> found = bootstrap([7, 7, 8, 9], hits, lambda sums: percent(sums["hit"], sums["turn"]))
    >>> found.value, found.interval
    (50.0, (0.0, 100.0))
    """
    distinct, owners = np.unique(np.array(dialogues, dtype=int), return_inverse=True)
    times = _resamples(len(distinct))
    sums = {name: times @ np.bincount(owners, np.asarray(column, dtype=float)) for name, column in counts.items()}
    return Estimate(metric(sums))


def percent(part: Values, whole: Values) -> Values:
    """NaN where the whole is nothing."""
    return 100 * part / np.where(whole > 0, whole, np.nan)


@lru_cache(maxsize=4)
def _resamples(size: int) -> Values:
    """How often each resample holds each dialogue: [1 + RESAMPLES, size]."""
    picks = np.random.default_rng(0).integers(size, size=(RESAMPLES, size))
    return np.array([np.ones(size), *(np.bincount(picked, minlength=size) for picked in picks)])
