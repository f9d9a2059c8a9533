"""The GRU encoder and decoder. B is the batch, S the history's tokens, T the reply's, H the hidden size."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


@dataclass(frozen=True)
class Context:
    """What the decoder reads."""

    first: Tensor  # [B, H]: its first state
    states: Tensor  # [B, S, H]: what it attends over
    real: Tensor  # [B, S]

    @classmethod
    def of_vector(cls, vector: Tensor) -> "Context":
        """One vector [B, H] that starts the decoder and is read at every step: no attention."""
        return cls(vector, vector[:, None], torch.ones(len(vector), 1, dtype=torch.bool))


def run_gru(gru: nn.GRU, inputs: Tensor, real: Tensor, first: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """Run over the real places of [B, S, in]: all states [B, S, H] and the last [B, H], with the directions joined."""
    packed = pack_padded_sequence(inputs, real.sum(1).cpu(), batch_first=True, enforce_sorted=False)
    states, last = gru(packed, None if first is None else first[None])
    return pad_packed_sequence(states, batch_first=True)[0], torch.cat(tuple(last), dim=-1)


class Decoder(nn.Module):
    def __init__(self, embedding: int, hidden: int) -> None:
        super().__init__()
        self.gru = nn.GRU(embedding, hidden, batch_first=True)
        self.mix = nn.Linear(2 * hidden, embedding)

    def attend(self, states: Tensor, context: Context) -> Tensor:
        """Each state s_t beside its context h_t, by scaled dot-product attention: [B, T, H] to [B, T, 2H]."""
        scores = states @ context.states.mT / states.shape[-1] ** 0.5  # [B, T, S]
        weights = scores.masked_fill(~context.real[:, None], -torch.inf).softmax(-1)
        return torch.cat([states, weights @ context.states], dim=-1)

    def read_out(self, attended: Tensor) -> Tensor:
        """o_t = tanh(W [s_t; h_t]), from which words and entities are scored: [..., 2H] to [..., embedding]."""
        return torch.tanh(self.mix(attended))
