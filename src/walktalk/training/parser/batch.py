"""Examples of like size, padded into tensors."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from walktalk.training.parser.examples import STEPS, Example
from walktalk.understand.parser.features import PAIR, TRAITS, fill_pairs
from walktalk.understand.parser.grammar import KEYWORDS, K
from walktalk.understand.parser.network import SEEN, Trail

Item = tuple[Example, NDArray[np.float16]]  # with its shard's table of vectors


@dataclass(frozen=True)
class Batch:
    vectors: Tensor  # [batch, nodes, 2, dim]
    inner: Tensor  # [batch, words, 2 * dim]
    droppable: Tensor  # [batch, nodes, 1]: how readily training blanks a vector
    traits: Tensor  # [batch, nodes, TRAITS]
    pairs: Tensor  # [batch, nodes, nodes, PAIR]
    padding: Tensor  # [batch, 1, 1, nodes]: added to attention scores
    actions: Tensor  # [batch, steps]; past its end a sequence has END, which is then all that is allowed
    seen: Tensor  # [batch, steps, nodes, SEEN]
    allowed: Tensor  # [batch, steps, KEYWORDS + nodes]
    firsts: Tensor  # [batch, KEYWORDS + nodes]: the right first actions


def batch_of(items: Sequence[Item]) -> Batch:
    count, dim = len(items), items[0][1].shape[1]
    nodes, steps = (max(len(getattr(example, part)) for example, _ in items) for part in ("traits", "actions"))
    vectors = np.zeros((count, nodes, 2, dim), dtype=np.float16)
    inner = np.zeros((count, max(len(example.inner) for example, _ in items), 2, dim), dtype=np.float16)
    traits = np.zeros((count, nodes, len(TRAITS)), dtype=np.float32)
    pairs = np.zeros((count, nodes, nodes, PAIR), dtype=np.float32)
    padding = np.full((count, 1, 1, nodes), -1e4, dtype=np.float32)
    actions = np.full((count, steps), K.END, dtype=np.int64)
    seen = np.zeros((count, steps, nodes, SEEN), dtype=np.float32)
    allowed, firsts = np.zeros((count, steps, KEYWORDS + nodes), bool), np.zeros((count, KEYWORDS + nodes), bool)
    for at, (example, table) in enumerate(items):
        size, length = len(example.traits), len(example.actions)
        vectors[at, :size], traits[at, :size], padding[at, ..., :size] = table[example.vectors], example.traits, 0
        inner[at, : len(example.inner)] = table[example.inner]
        fill_pairs(pairs[at], example.relations, example.matches * np.float32(1 / STEPS))
        actions[at, :length] = example.actions
        allowed[at, :length, : KEYWORDS + size], allowed[at, length:, K.END] = example.allowed, True
        firsts[at, [example.actions[0], *example.also]] = True
        trail = Trail.empty(nodes)
        for step, action in enumerate(example.actions[:-1].tolist(), 1):
            trail = trail.after(action, pairs[at])
            seen[at, step] = trail.seen
    traits /= STEPS
    droppable = 1 - 0.75 * traits[..., TRAITS.index("word"), None] + 2 * traits[..., TRAITS.index("named"), None] ** 2
    rest = map(torch.from_numpy, (droppable, traits, pairs, padding, actions, seen, allowed, firsts))
    return Batch(torch.from_numpy(vectors).float(), torch.from_numpy(inner).float().flatten(2), *rest)


def batched(items: Sequence[Item], size: int, random: Random) -> list[list[Item]]:
    """In a random order, each batch of about one size of scene and one length of query."""
    shuffled, batches = random.sample(list(items), len(items)), list[list[Item]]()
    for first in range(0, len(shuffled), 96 * size):
        pool = sorted(shuffled[first : first + 96 * size], key=lambda item: len(item[0].traits))
        for start in range(0, len(pool), 4 * size):
            alike = sorted(pool[start : start + 4 * size], key=lambda item: len(item[0].actions))
            batches += [alike[at : at + size] for at in range(0, len(alike), size)]
    return random.sample(batches, len(batches))
