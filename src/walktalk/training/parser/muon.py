"""Muon (Jordan and others, 2024) for the weight matrices, and AdamW for the rest.

torch's own Muon computes in bfloat16, which most CPUs do many times more slowly than float32.
"""

from collections.abc import Iterable
from concurrent.futures import Executor
from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM, DECAY = 0.95, 0.1
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def orthogonalised(matrix: Tensor) -> Tensor:
    """About the nearest matrix whose singular values are all one."""
    tall, (a, b, c) = matrix.shape[0] > matrix.shape[1], NEWTON_SCHULZ
    x: Tensor = (matrix.T if tall else matrix) / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.T if tall else x


def _direction(matrix: Tensor, momentum: Tensor) -> Tensor:
    assert matrix.grad is not None
    momentum.lerp_(matrix.grad, 1 - MOMENTUM)
    return orthogonalised(matrix.grad.lerp(momentum, MOMENTUM))


class Muon:
    def __init__(self, parameters: Iterable[tuple[str, nn.Parameter]], pool: Executor) -> None:
        named, self._pool = dict(parameters), pool
        large = [name for name, own in named.items() if own.ndim == 2 and min(own.shape) >= 64 and "keyw" not in name]
        self.matrices = [named.pop(name) for name in large]
        self.momenta = [torch.zeros_like(matrix) for matrix in self.matrices]
        self.adam = torch.optim.AdamW(named.values(), betas=(0.9, 0.98), weight_decay=0.0, foreach=True)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """A matrix's step is scaled to the size of AdamW's, so that one learning rate serves both."""
        for matrix, direction in zip(
            self.matrices, self._pool.map(_direction, self.matrices, self.momenta), strict=True
        ):
            matrix.mul_(1 - rate * DECAY).add_(direction, alpha=-rate * 0.2 * max(matrix.shape) ** 0.5)
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()

    def state_dict(self) -> dict[str, Any]:
        return {"momenta": self.momenta, "adam": self.adam.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.momenta = state["momenta"]
        self.adam.load_state_dict(state["adam"])
