"""What the training loop and the model folder need from any model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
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

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        weights = {name: value.cpu().contiguous() for name, value in self.state_dict().items()}
        save_file(weights, folder / "weights.safetensors")

    def load(self, folder: Path) -> None:
        self.load_state_dict(load_file(folder / "weights.safetensors"))
