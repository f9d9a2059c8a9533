"""The GRU decoder. B is the batch, T the reply's tokens, H the hidden size."""

import torch
from torch import Tensor, nn

from walktalk.training.nn.recurrent import Context


class Decoder(nn.Module):
    def __init__(self, embedding: int, hidden: int) -> None:
        super().__init__()
        self.gru = nn.GRU(embedding, hidden, batch_first=True)
        self.mix = nn.Linear(2 * hidden, embedding)

    def attend(self, states: Tensor, context: Context) -> Tensor:
        """Each state s_t beside its context h_t: [B, T, H] to [B, T, 2H]."""
        return torch.cat([states, context.attended(states)], dim=-1)

    def read_out(self, attended: Tensor) -> Tensor:
        """o_t = tanh(W [s_t; h_t]), from which words and entities are scored: [..., 2H] to [..., embedding]."""
        return torch.tanh(self.mix(attended))
