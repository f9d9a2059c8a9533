"""The LSTMs of the compared walkers."""

import torch
from torch import Tensor, nn

from walktalk.training.nn.recurrent import Context


class Reader(nn.Module):
    """An LSTM over words, whose states have `hidden` numbers in all.

    Each direction runs by itself with its padding last, since a CPU takes several times as long over packed sequences.
    """

    def __init__(self, embedding: int, hidden: int, both_ways: bool = False) -> None:
        super().__init__()
        ways = 1 + both_ways
        self.ways = nn.ModuleList(nn.LSTM(embedding, hidden // ways, batch_first=True) for _ in range(ways))

    def forward(self, words: Tensor, real: Tensor) -> Context:
        """Encode word vectors [B, S, embedding], given which of them are not padding [B, S]."""
        rows, ends, places = (
            torch.arange(len(real))[:, None],
            real.sum(1, keepdim=True) - 1,
            torch.arange(real.shape[1]),
        )
        orders = places.expand_as(real), torch.where(real, ends - places, places)
        with torch.autocast(words.device.type, enabled=False):  # not every CPU has a bfloat16 LSTM
            found = [(lstm(words[rows, order])[0], order) for lstm, order in zip(self.ways, orders, strict=False)]
        last = torch.cat([states[rows, ends][:, 0] for states, _ in found], dim=1)
        return Context(last, torch.cat([states[rows, order] for states, order in found], dim=2), real)


class Decoder(nn.LSTMCell):
    def unrolled(self, first: Tensor, inputs: Tensor) -> Tensor:
        """From a first state [W, H] and the inputs [W, T, in], to the state after each [W, T, H]."""
        state, states = (first, first), []
        for step in inputs.unbind(dim=1):
            state = self(step, state)
            states.append(state[0])
        return torch.stack(states, dim=1)
