"""One turn as numbers, and several as padded tensors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from walktalk.graph.arrays import Ints
from walktalk.talk.seq2seq.collector import Candidates
from walktalk.talk.seq2seq.vocabulary import PAD


@dataclass(frozen=True)
class Example:
    """A token is a word's number, or the size of the vocabulary plus an entity's."""

    utterances: list[list[int]]  # oldest first, each opened by its speaker's token
    reply: list[int]  # the speaker's token, and in training what was said
    candidates: Candidates | None = None
    facts: Sequence[Sequence[int]] = ()  # bags of words

    @property
    def history(self) -> list[int]:
        return [token for utterance in self.utterances for token in utterance]


def padded(rows: Sequence[Sequence[int] | Ints], filler: int = PAD) -> Tensor:
    """[rows, longest], and at least one wide.

    >>> padded([[7, 8], []]).tolist()
    [[7, 8], [0, 0]]
    """
    table = np.full((len(rows), max(1, *map(len, rows))), filler, dtype=np.int64)
    for line, row in zip(table, rows, strict=True):
        line[: len(row)] = row
    return torch.as_tensor(table)
