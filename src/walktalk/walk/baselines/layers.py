"""The LSTMs of the compared walkers."""

import torch
from torch import Tensor, nn

from walktalk.nn.recurrent import Context, run_rnn


class Reader(nn.Module):
    """An LSTM over words, whose states have `hidden` numbers in all."""

    def __init__(self, embedding: int, hidden: int, both_ways: bool = False) -> None:
        super().__init__()
        self.lstm = nn.LSTM(embedding, hidden // (1 + both_ways), batch_first=True, bidirectional=both_ways)

    def forward(self, words: Tensor, real: Tensor) -> Context:
        states, last = run_rnn(self.lstm, words, real)
        return Context(last, states, real)


class Decoder(nn.LSTMCell):
    def unrolled(self, first: Tensor, inputs: Tensor) -> Tensor:
        """From a first state [W, H] and the inputs [W, T, in], to the state after each [W, T, H]."""
        state, states = (first, first), []
        for step in inputs.unbind(dim=1):
            state = self(step, state)
            states.append(state[0])
        return torch.stack(states, dim=1)
