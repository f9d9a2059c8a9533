"""Where the models run."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch

from walktalk.errors import WalktalkError


def chosen_device(name: str) -> torch.device:
    """`cpu`, `cuda` or `auto`. Under `torchrun` each process takes its own GPU."""
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        cause = "finds no GPU" if torch.backends.cuda.is_built() else "was built without CUDA"  # type: ignore[no-untyped-call]
        raise WalktalkError(f"the device is cuda, but PyTorch {cause}; use --device cpu")
    return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count())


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
        return on_cpu and torch.cpu._is_avx512_bf16_supported()
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
