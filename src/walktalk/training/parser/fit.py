"""The training loop. It keeps a checkpoint after each epoch, and goes on from it."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from random import Random

import torch

from walktalk.training.parser.batch import Item, batch_of, batched
from walktalk.training.parser.muon import Muon
from walktalk.training.parser.network import Network, loss_of

log = logging.getLogger(__name__)

BATCH, PIECES = 20, 4  # a step is of several batches, since a batch's examples are alike in size
WARM_UP, COOL_DOWN = 0.02, 0.7  # the shares of training in which the rate rises from nothing, and falls to it


def fit(
    network: Network,
    epoch_of: Callable[[int], Sequence[Item]],
    epochs: int,
    rate: float,
    seed: int,
    checkpoint: Path | None = None,
    held_out: Mapping[str, Sequence[Item]] | None = None,
) -> None:
    with _workers() as pool:
        _fit(network, epoch_of, epochs, rate, seed, checkpoint, held_out, pool)


@contextmanager
def _workers() -> Iterator[Executor]:
    """The operations are too small to share among threads, so each thread takes a batch of its own."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with ThreadPoolExecutor(min(threads, PIECES), initializer=torch.set_num_threads, initargs=(1,)) as pool:
            yield pool
    finally:
        torch.set_num_threads(threads)


def _fit(
    network: Network,
    epoch_of: Callable[[int], Sequence[Item]],
    epochs: int,
    rate: float,
    seed: int,
    checkpoint: Path | None,
    held_out: Mapping[str, Sequence[Item]] | None,
    pool: Executor,
) -> None:
    optimiser, done = Muon(network.named_parameters(), pool), 0
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["epochs"]
    parameters = list(network.parameters())

    def gradients(items: Sequence[Item]) -> tuple[float, Sequence[torch.Tensor]]:
        batch = batch_of(items)
        loss = loss_of(network(batch), batch).sum()
        return loss.item(), torch.autograd.grad(loss, parameters)

    for epoch in range(done, epochs):
        torch.manual_seed(seed + epoch)
        items, began, total = epoch_of(epoch), time.monotonic(), 0.0
        batches = batched(items, BATCH, Random(seed + epoch))
        network.train()
        for first in range(0, len(batches), PIECES):
            losses, parts = zip(*pool.map(gradients, batches[first : first + PIECES]), strict=True)
            for parameter, *own in zip(parameters, *parts, strict=True):
                parameter.grad = torch.stack(own).sum(0) / (BATCH * PIECES)
            total += sum(losses)
            torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0, foreach=True)
            progress = (epoch + (first + 1) / len(batches)) / epochs
            optimiser.step(rate * min(1, progress / WARM_UP, max(1 - progress, 0) / COOL_DOWN))
        speed = len(items) / (time.monotonic() - began)
        log.info("epoch %d of %d: loss %.3f, %.0f examples a second", epoch + 1, epochs, total / len(items), speed)
        if held_out:
            log.info("  held out, loss and share exact: %s", measured(network, held_out))
        if checkpoint:
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "epochs": epoch + 1}
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)


@torch.no_grad()
def measured(network: Network, groups: Mapping[str, Sequence[Item]]) -> dict[str, tuple[float, float]]:
    """Each group's mean loss, and the share of it in which the likeliest action is always the label's."""
    network.eval()
    sums: dict[str, torch.Tensor] = defaultdict(lambda: torch.zeros(2))
    for name, items in groups.items():
        for batch in map(batch_of, batched(items, BATCH, Random(0))):
            scores = network(batch)
            best = scores.argmax(-1)
            exact = batch.firsts.gather(1, best[:, :1])[:, 0] & (best == batch.actions)[:, 1:].all(-1)
            sums[name] += torch.stack([loss_of(scores, batch).sum(), exact.sum()]) / len(items)
    return {name: (round(float(own[0]), 2), round(float(own[1]), 3)) for name, own in sums.items()}
