"""Layers of an ensemble whose members run side by side, along the first axis."""

import torch
from torch import Tensor, nn


class Linears(nn.Module):
    """A linear layer for each member: [members, rows, in], or a shared [rows, in], to [members, rows, out]."""

    def __init__(self, members: int, inputs: int, outputs: int, scale: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(members, inputs, outputs) * scale / max(inputs, 1) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(members, 1, outputs))

    def forward(self, x: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, x.expand(len(self.weight), -1, -1), self.weight)


def pick(x: Tensor, rows: Tensor) -> Tensor:
    """`x[:, rows]` as one flat look-up, whose gradient is much quicker to add up."""
    members, size = x.shape[:2]
    flat = (rows + size * torch.arange(members)[:, None]).flatten()
    return x.flatten(0, 1).index_select(0, flat).view(members, len(rows), *x.shape[2:])
