"""Trained word vectors, for the walkers that read the dialogue with a recurrent layer."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from walktalk.link.linker import MAX_CHARACTERS
from walktalk.read.dialogue import Message, Turn
from walktalk.research.vocabulary import END, PAD, SPEAKERS, SPECIAL, USER, Vocabulary
from walktalk.text.store import TextStore
from walktalk.training.nn.components import principal_components
from walktalk.training.nn.recurrent import padded

MOST_WORDS = 25_000
MIN_COUNT = 3
MOST_TOKENS = 48  # of a longer sequence, the end is read


class Words(nn.Module):
    def __init__(self, dim: int, dropout: float) -> None:
        super().__init__()
        self.vocabulary, self.dropout = Vocabulary(), nn.Dropout(dropout)
        self.table = nn.Parameter(torch.zeros(len(self.vocabulary), dim))

    def fit_statistics(self, turns: Sequence[Turn], store: TextStore) -> None:
        """A word starts from the pretrained encoder's vector for it, where the published models have GloVe's."""
        texts = dict.fromkeys(turn.history[-1].content[-MAX_CHARACTERS:] for turn in turns)
        self.vocabulary = Vocabulary.count(texts, MOST_WORDS, MIN_COUNT)
        table = torch.randn(len(self.vocabulary), self.table.shape[1])
        if self.vocabulary.words[1:]:
            vectors = torch.as_tensor(store.vectors(self.vocabulary.words, "encoding words"))
            table[len(SPECIAL) :] = principal_components(vectors, table.shape[1])
        self.table = nn.Parameter(table)

    def tokens(self, messages: Sequence[Message]) -> list[int]:
        """Each message is closed by its speaker's token, so that the last token says whose turn is over."""
        tokens = []
        for message in messages:
            tokens += [*self.vocabulary.encode(message.content[-MAX_CHARACTERS:]), SPEAKERS.get(message.role, USER)]
        return tokens[-MOST_TOKENS:] or [END]

    def forward(self, rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """The vectors [B, S, dim], and which places are real [B, S]."""
        tokens = padded(rows)
        return self.dropout(nn.functional.embedding(tokens, self.table)), tokens != PAD

    def load(self, folder: Path) -> None:
        """Take a stored vocabulary, and make room for its vectors."""
        self.vocabulary = Vocabulary.load(folder)
        self.table = nn.Parameter(torch.zeros(len(self.vocabulary), self.table.shape[1]))
