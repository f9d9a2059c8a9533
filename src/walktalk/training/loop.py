"""Train any `Learner`: seeded, stopped early, and resumable from the last finished epoch."""

import logging
import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from walktalk.errors import WalktalkError
from walktalk.progress import track
from walktalk.settings import Recipe
from walktalk.training.checkpoint import Groups, Progress, read_checkpoint, write_checkpoint
from walktalk.training.nn.device import computing_on, mixes_precision
from walktalk.training.nn.learner import Learner
from walktalk.training.processes import ProcessGroup

log = logging.getLogger(__name__)

FEWEST_STEPS = 60  # a small set is gone over several times in one epoch, or it would stop before it had learned


def fit(
    model: Learner,
    train: Sequence[Any],
    valid: Sequence[Any],
    recipe: Recipe,
    seed: int,
    checkpoint: Path,
    processes: ProcessGroup | None = None,
) -> Progress:
    """Leave `model` with the weights of its best epoch. An existing `checkpoint` is continued.

    Each epoch's randomness comes from the seed and its number alone, so a resumed run ends as an unbroken one does.
    The processes share each batch, and their gradient is the one that a single process would get. Once
    `recipe.minutes` are spent, by rank 0's clock, the epoch ends there and is validated like any other.
    """
    processes = processes or ProcessGroup()
    device = torch.device(processes.device)
    accelerator, mixed = processes.accelerator, mixes_precision(device, recipe.bfloat16)
    model.to(device)
    optimizer = torch.optim.AdamW(
        model.parameters(),
        recipe.learning_rate,
        weight_decay=recipe.weight_decay,
        fused=device.type in ("cpu", "cuda"),
    )
    progress, best, average = Progress(learning_rate=recipe.learning_rate), _weights(model), _weights(model)
    if stored := processes.broadcast(
        read_checkpoint(checkpoint) if processes.is_main and checkpoint.exists() else None
    ):
        progress, groups = stored
        best, average = groups["best"], {n: v.to(device) for n, v in groups.get("average", average).items()}
        _restore(model, optimizer, groups)
        log.info("%s: resuming after epoch %d", checkpoint.stem, progress.epoch)
    wrapped, stepper = accelerator.prepare(model, optimizer)

    cap = 60 * (recipe.minutes or math.inf)
    while _unfinished(progress, recipe) and progress.seconds < cap:
        progress.epoch += 1
        began, rng = time.monotonic(), np.random.default_rng([seed, progress.epoch])
        torch.manual_seed(int(rng.integers(2**62)) + processes.rank)
        batches = _batches(len(train), recipe.batch_size, rng)
        for group in optimizer.param_groups:
            group["lr"] = progress.learning_rate
        model.train()
        total, steps = 0.0, 0
        for step, batch in enumerate(
            track(batches, f"{checkpoint.stem}, epoch {progress.epoch}" if processes.is_main else None),
            (progress.epoch - 1) * len(batches),
        ):
            examples = [train[at] for at in batch]
            own = examples[processes.rank :: processes.size]
            with computing_on(device, mixed):  # one with no share must still take part in the sum
                loss = wrapped(own or examples[:1]) * (model.terms(own) / model.terms(examples))
            total += processes.total(loss.item())
            if not math.isfinite(total):
                raise WalktalkError(f"the loss diverged in epoch {progress.epoch}; lower learning_rate")
            accelerator.backward(loss * processes.size)  # the processes' gradients are averaged
            accelerator.clip_grad_norm_(model.parameters(), recipe.clip)
            stepper.step()
            stepper.zero_grad()
            if recipe.averaging:
                # At first the average follows more closely, so that it soon forgets the untrained weights.
                share = max(1 - recipe.averaging ** (1 / len(batches)), 4 / (step + 4))
                for name, value in model.named_parameters():
                    average[name].lerp_(value.detach(), share)
            steps += 1
            if recipe.minutes and processes.broadcast(progress.seconds + time.monotonic() - began >= cap):
                break

        current = _weights(model)
        if recipe.averaging:
            model.load_state_dict(average)
        with computing_on(device):
            score = processes.broadcast(model.eval().validate(valid) if valid and processes.is_main else None)
        if score is None or progress.best_score is None or score > progress.best_score:
            progress.best_epoch, progress.best_score, best = progress.epoch, score, _weights(model)
        elif recipe.plateau and (progress.epoch - progress.best_epoch) % 2 == 0:
            progress.learning_rate *= recipe.plateau
        model.load_state_dict(current)
        seconds = processes.broadcast(time.monotonic() - began)
        progress.seconds, progress.cut_short = progress.seconds + seconds, steps < len(batches)
        if processes.is_main:
            kept = {"model": current, "best": best, "average": average if recipe.averaging else {}}
            moments = {f"adam{number}": state for number, state in optimizer.state_dict()["state"].items()}
            write_checkpoint(checkpoint, progress, kept | moments)
        verdict = "" if score is None else f", valid {score:.4f}" + " (best)" * (progress.best_epoch == progress.epoch)
        log.info("%s: epoch %d, loss %.4f%s, %.0f s", checkpoint.stem, progress.epoch, total / steps, verdict, seconds)

    progress.capped = progress.cut_short or _unfinished(progress, recipe)
    if progress.capped:
        log.info("%s: stopped by the time cap, after %.1f minutes", checkpoint.stem, progress.seconds / 60)
    model.load_state_dict(best)
    model.cpu().eval()
    accelerator.free_memory()
    return progress


def _unfinished(progress: Progress, recipe: Recipe) -> bool:
    return progress.epoch < recipe.epochs and progress.epoch - progress.best_epoch < recipe.patience


def _batches(examples: int, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    count = -(-examples // size)
    passes = min(-(-FEWEST_STEPS // count), 5)
    return [batch for _ in range(passes) for batch in np.array_split(rng.permutation(examples), count)]


def _weights(model: Learner) -> dict[str, Tensor]:
    return {name: value.detach().clone() for name, value in model.state_dict().items()}


def _restore(model: Learner, optimizer: torch.optim.Optimizer, groups: Groups) -> None:
    model.load_state_dict(groups["model"])
    moments = {int(name.removeprefix("adam")): state for name, state in groups.items() if name.startswith("adam")}
    optimizer.load_state_dict({"state": moments, "param_groups": optimizer.state_dict()["param_groups"]})
