"""The processes that train together: those that `torchrun` started, or else this one alone."""

import os
from typing import TypeVar

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import broadcast_object_list

T = TypeVar("T")
CPU = torch.device("cpu")


class Team:
    """Every process prepares the same examples. The leader alone reads and writes the run's files."""

    def __init__(self, device: torch.device = CPU) -> None:
        self.device, several = device, int(os.environ.get("WORLD_SIZE", 1)) > 1
        # A batch need not reach every weight, and no buffer changes in training.
        options = DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False)
        self.accelerator = Accelerator(cpu=several and device == CPU, device_placement=False, kwargs_handlers=[options])
        self.rank: int = self.accelerator.process_index
        self.size: int = self.accelerator.num_processes

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def told(self, value: T) -> T:
        """The leader's value."""
        found: T = broadcast_object_list([value])[0] if self.size > 1 else value
        return found

    def total(self, value: float) -> float:
        """The sum of everyone's value."""
        return (
            float(self.accelerator.reduce(torch.tensor(value, device=self.device), "sum")) if self.size > 1 else value
        )
