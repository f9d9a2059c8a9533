"""A decoder that is not told which entities are within reach: its softmax is over all of them.

Only the walks that exist are ranked, by those probabilities, so what it puts anywhere else is lost.
"""

from collections.abc import Sequence

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor

from walktalk.read.dialogue import Turn
from walktalk.research.walkers.baselines.choices import Choices
from walktalk.research.walkers.baselines.stepper import Stepper, StepperSettings, tensor
from walktalk.text.encoder import Floats
from walktalk.text.store import TextStore
from walktalk.training.nn.segment import segment_sum
from walktalk.walk.prefixes import Odds

ROWS = 32  # states that meet all entities at once


class UnmaskedSettings(StepperSettings):
    negatives: PositiveInt = 1024


class Unmasked(Stepper):
    """`decode` gives a query [K] for the `outputs`."""

    @property
    def outputs(self) -> Tensor:
        """A vector for each entity, and for stopping: [entities + 1, K]."""
        raise NotImplementedError

    def fit_statistics(self, turns: Sequence[Turn], store: TextStore) -> None:
        super().fit_statistics(turns, store)
        labels = [label for turn in turns for label in turn.labels]
        passed = [entity for label in labels for route in label.routes for entity in self.graph.entities_on(route)[1:]]
        self._reached = np.unique([self.graph.size, *passed, *(target for label in labels for target in label.targets)])

    def rivals(self, choices: Choices) -> Choices:
        """The graph's edges must not tell it which entities to tell apart."""
        return choices[choices.taken]

    def score(self, states: Tensor, choices: Choices) -> Tensor:
        """Each choice's log-probability."""
        queries = states / self.dim**0.5
        if self.training:
            return self._estimated(queries, choices)
        totals = torch.cat([(rows @ self.outputs.T).float().logsumexp(dim=1) for rows in queries.split(ROWS)])
        return self.match(states, choices.owners, self.outputs, choices.tails) - totals[tensor(choices.owners)]

    def _estimated(self, queries: Tensor, choices: Choices) -> Tensor:
        """A sampled softmax. The entities that labels reach hold most of the probability, so they are always in it."""
        exact, size = np.union1d(self._reached, choices.tails), len(self.outputs)
        drawn = torch.randint(size, (self.settings.negatives,)).cpu().numpy()
        pool = np.r_[exact, drawn[~np.isin(drawn, exact)]]
        weights = np.where(np.arange(len(pool)) < len(exact), 1, size / len(drawn))
        logits = queries @ self.outputs.index_select(0, tensor(pool)).T + tensor(weights).float().log()
        return logits.log_softmax(dim=1)[tensor(choices.owners), tensor(np.searchsorted(exact, choices.tails))]

    def costs(self, scores: Tensor, choices: Choices, states: int) -> Tensor:
        return -segment_sum(scores * tensor(choices.taken), tensor(choices.owners), states)

    def shares(self, scores: Floats, choices: Choices) -> Odds:
        return np.exp(scores.astype(np.float64))
