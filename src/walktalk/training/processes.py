"""The processes that train together: those that `torchrun` started, or else this one alone."""

import os
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from accelerate import Accelerator

T = TypeVar("T")


class ProcessGroup:
    """Every process prepares the same examples. The main one, rank 0, alone reads and writes the run's files.

    A process that is alone imports torch only once it trains.
    """

    def __init__(self, device: str = "cpu") -> None:
        self.device, self.size = device, int(os.environ.get("WORLD_SIZE", 1))
        self.rank: int = self.accelerator.process_index if self.size > 1 else 0

    @cached_property
    def accelerator(self) -> "Accelerator":
        from accelerate import Accelerator, DistributedDataParallelKwargs

        # A batch need not reach every weight, and no buffer changes in training.
        options = DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False)
        on_cpus = self.size > 1 and self.device == "cpu"
        return Accelerator(cpu=on_cpus, device_placement=False, kwargs_handlers=[options])

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def broadcast(self, value: T) -> T:
        """The value that rank 0 gave. Every process waits here for it."""
        if self.size == 1:
            return value
        from accelerate.utils import broadcast_object_list

        found: T = broadcast_object_list([value])[0]
        return found

    def total(self, value: float) -> float:
        """The sum of the values that all the processes gave."""
        if self.size == 1:
            return value
        import torch

        return float(self.accelerator.reduce(torch.tensor(value, device=self.device), "sum"))
