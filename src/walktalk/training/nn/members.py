"""Layers of an ensemble whose members run side by side, along the first axis."""

import torch
from torch import Tensor, nn

NARROW = 16  # outputs, below which one product for all members is quicker than one for each


class Linears(nn.Module):
    """A linear layer for each member: [members, rows, in], or a shared [rows, in], to [members, rows, out]."""

    def __init__(self, members: int, inputs: int, outputs: int, scale: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(members, inputs, outputs) * scale / max(inputs, 1) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(members, 1, outputs))

    def forward(self, x: Tensor) -> Tensor:
        members, _, outputs = self.weight.shape
        if x.dim() == 2 and outputs < NARROW:
            together = torch.addmm(self.bias.flatten(), x, self.weight.transpose(0, 1).flatten(1))
            return together.view(len(x), members, outputs).transpose(0, 1)
        return torch.baddbmm(self.bias, x.expand(members, -1, -1), self.weight)


class Dropout(nn.Dropout):
    """`nn.Dropout` from uniform numbers, which a CPU draws in under half the time of torch's Bernoulli ones."""

    def forward(self, x: Tensor) -> Tensor:
        return x * torch.rand_like(x, dtype=torch.float32).ge_(self.p).div_(1 - self.p) if self.training else x


def pick(x: Tensor, rows: Tensor) -> Tensor:
    """`x[:, rows]` as one flat look-up, whose gradient is much quicker to add up."""
    members, size = x.shape[:2]
    flat = (rows + size * torch.arange(members)[:, None]).flatten()
    return x.flatten(0, 1).index_select(0, flat).view(members, len(rows), *x.shape[2:])
