"""Padded sequences through a recurrent layer. B is the batch, S the longest sequence, H the hidden size."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from walktalk.graph.arrays import Ints


@dataclass(frozen=True)
class Context:
    """What a decoder reads."""

    first: Tensor  # [B, H]: its first state
    states: Tensor  # [B, S, H]: what it attends over
    real: Tensor  # [B, S]

    @classmethod
    def of_vector(cls, vector: Tensor) -> "Context":
        """One vector [B, H] that starts the decoder and is read at every step: no attention."""
        return cls(vector, vector[:, None], torch.ones(len(vector), 1, dtype=torch.bool))

    def __getitem__(self, rows: Tensor) -> "Context":
        return Context(self.first.index_select(0, rows), self.states.index_select(0, rows), self.real[rows])

    def attended(self, queries: Tensor) -> Tensor:
        """Scaled dot-product attention over the states: [B, T, H] to [B, T, H]."""
        scores = queries @ self.states.mT / queries.shape[-1] ** 0.5  # [B, T, S]
        weights: Tensor = scores.masked_fill(~self.real[:, None], -torch.inf).softmax(-1)
        return weights @ self.states


def padded(rows: Sequence[Sequence[int] | Ints], filler: int = 0) -> Tensor:
    """[rows, longest], and at least one wide.

    >>> padded([[7, 8], []]).tolist()
    [[7, 8], [0, 0]]
    """
    table = np.full((len(rows), max(1, *map(len, rows))), filler, dtype=np.int64)
    for line, row in zip(table, rows, strict=True):
        line[: len(row)] = row
    return torch.as_tensor(table)


def run_gru(gru: nn.GRU, inputs: Tensor, real: Tensor, first: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """Run over the real places of [B, S, in]: all states [B, S, H] and the last [B, H], with the directions joined."""
    packed = pack_padded_sequence(inputs, real.sum(1).cpu(), batch_first=True, enforce_sorted=False)
    states, last = gru(packed, None if first is None else first[None])
    return pad_packed_sequence(states, batch_first=True)[0], torch.cat(tuple(last), dim=-1)
