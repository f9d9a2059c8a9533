"""Training on a device, in mixed precision where it has the instructions for that."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch
from llvmlite.binding import get_host_cpu_features


@contextmanager
def computing_on(device: torch.device, mixed: bool = False) -> Iterator[None]:
    """Tensors that are made meanwhile, `torch.as_tensor`'s too, are made there. `mixed` products are in bfloat16."""
    with ExitStack() as stack:
        if device.type != "cpu":
            stack.enter_context(device)
        if mixed:
            stack.enter_context(torch.autocast(device.type, torch.bfloat16))
        yield


def mixes_precision(device: torch.device, on_cpu: bool = False) -> bool:
    """Whether to train in bfloat16. Without instructions for it, that is slower than float32."""
    if device.type == "cpu":
        return on_cpu and bool(get_host_cpu_features().get("avx512bf16"))
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
