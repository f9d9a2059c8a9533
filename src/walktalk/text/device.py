"""Where the encoder runs, and models are trained. Only a GPU needs torch."""

import os
from importlib.util import find_spec

from walktalk.errors import WalktalkError, needing


def chosen_device(setting: str) -> str:
    """torch's name for the device that `cpu`, `cuda` or `auto` means. Under `torchrun` each process has its own GPU."""
    if setting == "cpu" or (setting == "auto" and find_spec("torch") is None):
        return "cpu"
    with needing("train"):
        import torch

    if torch.cuda.is_available():
        return f"cuda:{int(os.environ.get('LOCAL_RANK', 0)) % torch.cuda.device_count()}"
    if setting == "auto":
        return "cpu"
    cause = "finds no GPU" if torch.backends.cuda.is_built() else "was built without CUDA"  # type: ignore[no-untyped-call]
    raise WalktalkError(f"the device is cuda, but PyTorch {cause}; use --device cpu")
