"""What the training loop needs from any model."""

from collections.abc import Sequence
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn


class Learner(nn.Module):
    """A model whose `forward` maps a batch of its own examples to their mean loss."""

    def forward(self, batch: Sequence[Any]) -> Tensor:
        raise NotImplementedError

    def terms(self, batch: Sequence[Any]) -> int:
        """How many terms a batch's loss is the mean of."""
        return len(batch)

    @torch.no_grad()
    def validate(self, examples: Sequence[Any]) -> float:
        """The score that early stopping follows; higher is better. By default, minus the loss."""
        batches = [examples[at : at + 32] for at in range(0, len(examples), 32)]
        return -sum(float(self(batch)) * len(batch) for batch in batches) / len(examples)


def arrays_of(module: nn.Module) -> dict[str, NDArray[Any]]:
    """A network's weights and buffers by name, as the runtime reads them."""
    return {name: value.cpu().contiguous().numpy().copy() for name, value in module.state_dict().items()}
