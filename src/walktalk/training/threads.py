"""Importing torch so that training shares the machine well."""

import os
import sys

# An OpenMP thread spins while it waits for the others. At the default of 300,000 turns, a thread whose core is busy
# with other work holds the rest up at every operation, and an epoch takes ten times as long.
SPINS = {"GOMP_SPINCOUNT": "1000", "KMP_BLOCKTIME": "0"}  # GNU's OpenMP, and Intel's and LLVM's
_CHOSEN = ("OMP_WAIT_POLICY", *SPINS)


def prepare_torch() -> None:
    """Import torch with threads that soon sleep while they wait, unless the user has chosen how they behave.

    OpenMP reads that setting only as it loads. If torch was imported earlier, it is given one thread fewer instead.
    """
    too_late, chosen = "torch" in sys.modules, any(name in os.environ for name in _CHOSEN)
    if not chosen:
        os.environ.update(SPINS)
    import accelerate  # noqa: F401 (so that its absence is reported now, and not after the texts are encoded)
    import torch

    if too_late and not chosen:
        torch.set_num_threads(max(torch.get_num_threads() - 1, 1))
