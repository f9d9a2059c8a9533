"""Training `understand/parser/coverage.py`: a label should pass, and the same label with one fault should not."""

import logging
from collections.abc import Callable, Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from walktalk.training.parser.batch import Batch, Item, batch_of, batched
from walktalk.training.parser.faults import with_fault
from walktalk.training.parser.network import Network
from walktalk.understand.parser.coverage import ABSENT, PREFIX, RANK, WIDTH, usage
from walktalk.understand.parser.features import PAIR, TRAITS
from walktalk.understand.parser.grammar import KEYWORDS, K
from walktalk.understand.parser.network import SCALE, Weights

log = logging.getLogger(__name__)

BATCH, FAULTS, RATE, DROPOUT = 48, 5, 3e-3, 0.15
FAULT_WEIGHT = 0.3  # of each faulty label's loss


class Coverage(nn.Module):
    def __init__(self, network: Network) -> None:
        """It standardises the encoder's inner states as the `network` does."""
        super().__init__()
        self.mean, self.scale, size = (
            nn.Buffer(network.mean.clone()),
            nn.Buffer(network.scale.clone()),
            len(network.mean),
        )
        self.vectors, self.inner = nn.Linear(size, WIDTH), nn.Linear(size, WIDTH)
        self.traits, self.history = nn.Linear(len(TRAITS), WIDTH), nn.Linear(WIDTH, WIDTH)
        # Each has a vector to align by, a weight for each kind of match, and two numbers. A word's say how much it
        # calls for anything and how harmless it is; a node's, how much it counts if implied and if not called for.
        self.word, self.node = nn.Linear(WIDTH, RANK + PAIR + 2), nn.Linear(WIDTH, RANK + PAIR + 2)
        self.keywords = nn.Embedding(KEYWORDS, RANK + PAIR + 2)
        self.up, self.down = nn.Linear(PAIR, 16), nn.Linear(16, 1)

    def forward(self, batch: Batch, used: Tensor, implied: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities that each word is accounted for [batch, labels, words], and each action called for."""
        count, vectors = batch.inner.shape[1], batch.vectors
        is_word, pairs = batch.traits[:, :count, 0], batch.pairs[:, :count]
        if self.training:
            vectors = vectors * (torch.rand(*vectors.shape[:-1], 1) > DROPOUT * batch.droppable[..., None])
        x = SCALE * self.vectors(vectors.flatten(2)) + 3 * self.traits(batch.traits)
        history = self.history((x * batch.traits[..., TRAITS.index("history"), None]).sum(1, keepdim=True))
        words = functional.relu(x[:, :count] + self.inner((batch.inner - self.mean) * self.scale) + history)
        words, nodes = self.word(functional.dropout(words, DROPOUT, self.training)), self.node(functional.relu(x))
        items = torch.cat([self.keywords.weight.expand(len(x), -1, -1), nodes], dim=1)
        asked = words[:, :, None, RANK : RANK + PAIR] + nodes[:, None, :, RANK : RANK + PAIR]
        matched = (asked * pairs).sum(-1) + 4 * self.down(functional.relu(self.up(pairs)))[..., 0]
        logits = words[..., :RANK] @ items[..., :RANK].mT * RANK**-0.5 + functional.pad(matched, (KEYWORDS, 0))
        calling = logits + words[..., -2:-1] + 2 * ABSENT * (1 - is_word[..., None])
        called = torch.logaddexp(items[..., -1], calling.logsumexp(1))
        offsets = torch.where(used, 0, torch.where(implied, items[:, None, :, -2], ABSENT))
        covered = (offsets.exp() @ logits.mT.clamp(max=-ABSENT / 2).exp() + 1e-12).log()
        covered = torch.logaddexp(words[:, None, :, -1], covered)
        return functional.logsigmoid(covered) * is_word[:, None], functional.logsigmoid(called)[:, None] * used

    def exported(self) -> Weights:
        return {PREFIX + name: value.numpy().astype(np.float16) for name, value in self.state_dict().items()}


def usages(items: Sequence[Item], labels: Sequence[Sequence[Sequence[int]]]) -> tuple[Tensor, Tensor]:
    """`usage` of each example's labels, both padded to [batch, labels, KEYWORDS + nodes]."""
    shape = len(items), len(labels[0]), KEYWORDS + max(len(example.traits) for example, _ in items)
    used, implied = np.zeros(shape, dtype=bool), np.zeros(shape, dtype=bool)
    for at, ((example, _), own) in enumerate(zip(items, labels, strict=True)):
        size = KEYWORDS + len(example.traits)
        used[at, :, :size], implied[at, :, KEYWORDS:size] = usage(own, example.traits, example.relations)
    return torch.from_numpy(used), torch.from_numpy(implied)


def _loss(coverage: Coverage, items: Sequence[Item], random: Random) -> Tensor:
    """Where a word is missing from the schema, no label at all should account for it."""
    labels, lacking = [], torch.zeros(len(items), max(len(example.inner) for example, _ in items))
    for at, (example, _) in enumerate(items):
        actions = example.actions.tolist()
        if actions[-1] == K.MISSING:
            lacking[at, [action - KEYWORDS for action in example.also or actions[:1]]] = 1
            actions = [K.SHOW, *range(KEYWORDS + len(example.inner), KEYWORDS + len(example.traits) - 1)]
        labels.append(
            [actions, *(actions if lacking[at].any() else with_fault(example, random) for _ in range(FAULTS))]
        )
    used, implied = usages(items, labels)
    words, actions = coverage(batch_of(items), used, implied)
    passes, is_missing = words.sum(-1) + actions.sum(-1), lacking.any(-1)
    is_faulty = (used[:, 1:] != used[:, :1]).any(-1)
    right = torch.where(is_missing, _log_not((words[:, 0] * lacking).sum(-1)), passes[:, 0])
    return -(right + FAULT_WEIGHT * (_log_not(passes[:, 1:]) * is_faulty).sum(-1)).mean()


def _log_not(log_probability: Tensor) -> Tensor:
    return (1e-4 - log_probability.expm1()).log()


def fit_coverage(network: Network, epoch_of: Callable[[int], Sequence[Item]], epochs: int, seed: int) -> Coverage:
    torch.manual_seed(seed)
    coverage, random = Coverage(network), Random(seed)
    optimiser = torch.optim.AdamW(coverage.parameters(), betas=(0.9, 0.98), weight_decay=0.05, foreach=True)
    for epoch in range(epochs):
        items = [item for item in epoch_of(epoch) if _has_query(item[0].actions.tolist())]
        batches, total = batched(items, BATCH, random), 0.0
        for at, own in enumerate(batches):
            progress = (epoch + (at + 1) / len(batches)) / epochs
            optimiser.param_groups[0]["lr"] = RATE * min(50 * progress, 1 - progress)
            optimiser.zero_grad()
            (loss := _loss(coverage, own, random)).backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(coverage.parameters(), 2.0, foreach=True)
            optimiser.step()
            total += loss.item()
        log.info("coverage, epoch %d of %d: loss %.3f", epoch + 1, epochs, total / len(batches))
    return coverage.eval()


def _has_query(actions: Sequence[int]) -> bool:
    """Or would have one, but for a missing word."""
    return (actions[0] >= KEYWORDS and actions[-1] != K.UNKNOWN) or actions[0] in (K.AGAIN, K.PROFILE)
