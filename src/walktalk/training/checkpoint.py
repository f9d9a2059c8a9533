"""The whole state of a run in one safetensors file, replaced atomically."""

import os
from pathlib import Path

from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from walktalk.errors import WalktalkError

Groups = dict[str, dict[str, Tensor]]


class Progress(BaseModel):
    epoch: int = 0  # finished
    learning_rate: float
    best_epoch: int = 0
    best_score: float | None = None
    seconds: float = 0.0  # that the finished epochs took, with their validation
    cut_short: bool = False  # the last epoch, by the time cap
    capped: bool = False  # training would have gone on, but for the time cap


def write_checkpoint(file: Path, progress: Progress, groups: Groups) -> None:
    tensors = {
        f"{group}/{name}": value.to("cpu", copy=True)
        for group, named in groups.items()
        for name, value in named.items()
    }
    partial = file.with_suffix(".partial")
    with partial.open("wb") as out:
        out.write(save(tensors, {"progress": progress.model_dump_json()}))
        out.flush()
        os.fsync(out.fileno())
    partial.replace(file)


def read_checkpoint(file: Path) -> tuple[Progress, Groups]:
    groups: Groups = {}
    try:
        with safe_open(file, "pt") as stored:
            for key in stored.keys():  # noqa: SIM118 (not a dict)
                group, _, name = key.partition("/")
                groups.setdefault(group, {})[name] = stored.get_tensor(key).clone()
            return Progress.model_validate_json(stored.metadata()["progress"]), groups
    except SafetensorError as error:
        raise WalktalkError(f"the checkpoint {file} is damaged; train again without --resume") from error
