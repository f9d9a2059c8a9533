"""The dialogue encoder of section 3.2, and the two that section 4.1 puts in its place."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from torch import Tensor, nn

from walktalk.compiled import Array
from walktalk.read.dialogue import Message, Turn
from walktalk.research.walkers.words import Words
from walktalk.text.encoder import Encoder, Floats
from walktalk.text.recent import RecentStates
from walktalk.text.store import TextStore
from walktalk.training.nn.recurrent import run_gru

EMBEDDING, HIDDEN, DROPOUT = 64, 128, 0.2  # of the GRU, which has half of the hidden size each way
STATISTICS = "context.safetensors"

Histories = Sequence[Sequence[Message]]


class Listener(nn.Module):
    dim: int

    def fit_statistics(self, turns: Sequence[Turn], store: TextStore) -> None:
        pass

    def standardise(self, histories: Histories, store: TextStore, spread: float) -> None:
        """Give each fixed feature a mean of zero and this standard deviation, over these histories."""

    def inputs(self, histories: Histories, store: TextStore | None = None) -> list[Array]:
        """The part of each context that training does not change."""
        raise NotImplementedError

    def forward(self, inputs: Sequence[Array]) -> Tensor:
        """The dialogue context C of section 3.2: [turns, dim]."""
        return torch.as_tensor(np.stack(inputs))

    def save(self, folder: Path) -> None:
        """Whatever is not a weight."""

    def load(self, folder: Path) -> None:
        pass


class Pretrained(Listener):
    """The frozen encoder's `[CLS]` state. Most of a raw one is the same in every dialogue."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder, self.dim, self._recent = encoder, encoder.dim, RecentStates(encoder)
        self._mean: Array = np.zeros(self.dim, np.float32)
        self._gain: Array = np.ones(self.dim, np.float32)

    def standardise(self, histories: Histories, store: TextStore, spread: float) -> None:
        states = np.stack(self._states(histories, store))
        deviation = states.std(axis=0)
        self._mean, self._gain = states.mean(axis=0), spread / np.where(deviation > 1e-4, deviation, 1)

    def inputs(self, histories: Histories, store: TextStore | None = None) -> list[Array]:
        return [(state - self._mean) * self._gain for state in self._states(histories, store)]

    def _states(self, histories: Histories, store: TextStore | None) -> list[Floats]:
        texts = [" ".join(message.content for message in history) for history in histories]
        if store:
            return list(store.using(self.encoder).vectors(texts, "encoding messages", "cls"))
        return [encoded.pooled("cls") for encoded in self._recent(texts)]

    def save(self, folder: Path) -> None:
        self.encoder.save(folder / "encoder")
        save_file({"mean": self._mean, "gain": self._gain}, folder / STATISTICS)

    def load(self, folder: Path) -> None:
        if (folder / STATISTICS).exists():  # a model of version 0.1.0 has none, and was trained on raw states
            stored = load_file(folder / STATISTICS)
            self._mean, self._gain = stored["mean"], stored["gain"]


class Recurrent(Listener):
    """A bidirectional GRU's last states."""

    dim = HIDDEN

    def __init__(self) -> None:
        super().__init__()
        self.words = Words(EMBEDDING, DROPOUT)
        self.gru = nn.GRU(EMBEDDING, HIDDEN // 2, batch_first=True, bidirectional=True)

    def fit_statistics(self, turns: Sequence[Turn], store: TextStore) -> None:
        self.words.fit_statistics(turns, store)

    def inputs(self, histories: Histories, store: TextStore | None = None) -> list[Array]:
        return [np.array(self.words.tokens(history)) for history in histories]

    def forward(self, inputs: Sequence[Array]) -> Tensor:
        return run_gru(self.gru, *self.words(inputs))[1]

    def save(self, folder: Path) -> None:
        self.words.vocabulary.save(folder)

    def load(self, folder: Path) -> None:
        self.words.load(folder)


class Deaf(Listener):
    """C = 0, which also makes equation 6 uniform."""

    dim = 1

    def inputs(self, histories: Histories, store: TextStore | None = None) -> list[Array]:
        return [np.zeros(1, np.float32)] * len(histories)
