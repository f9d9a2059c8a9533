"""MOCHA's meta-paths: the commonest runs of three entity types in conversations, and a vector for each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from walktalk.graph import Graph
from walktalk.graph.arrays import Ints
from walktalk.link import Linker
from walktalk.read.dialogue import Turn
from walktalk.talk.meta_paths import described
from walktalk.talk.types import MOST_TYPES, entity_types
from walktalk.text.encoder import Encoder
from walktalk.training.nn.learner import arrays_of
from walktalk.training.nn.transe import transe

INSTANCES = 16  # kept for each meta-path
NAME_BYTES = 96

Trigram = tuple[int, int, int]


def mine(
    conversations: Iterable[Sequence[int]], type_of: Ints, count: int, covering: bool = False
) -> dict[Trigram, list[Trigram]]:
    """The `count` commonest type trigrams with their instances, commonest first. An immediate repeat counts once.

    With `covering`, each type first gets the commonest trigram that ends in it, the most mentioned type first.

    >>> mine([[0, 1, 1, 2], [0, 2, 1, 0]], np.array([7, 8, 8]), count=1)
    {(7, 8, 8): [(0, 1, 2), (0, 2, 1)]}
    """
    found: dict[Trigram, Counter[Trigram]] = defaultdict(Counter)
    for mentioned in conversations:
        entities = [entity for entity, _ in groupby(mentioned)]
        for a, b, c in zip(entities, entities[1:], entities[2:], strict=False):
            found[int(type_of[a]), int(type_of[b]), int(type_of[c])][a, b, c] += 1
    commonest = sorted(found, key=lambda path: (-found[path].total(), path))
    mentions: Counter[int] = Counter()
    for path in commonest if covering else ():
        mentions[path[-1]] += found[path].total()
    first = [next(path for path in commonest if path[-1] == end) for end, _ in mentions.most_common()]
    chosen = list(dict.fromkeys([*first, *commonest]))[:count]
    return {path: [instance for instance, _ in found[path].most_common()] for path in commonest if path in chosen}


class MetaPaths(nn.Module):
    """Entity types, TransE vectors and meta-paths. No shape depends on the data, so `state_dict` holds them all."""

    MOST_TYPES: ClassVar[int] = MOST_TYPES

    type_of: Tensor  # [entities]
    type_names: Tensor  # [MOST_TYPES, NAME_BYTES]: UTF-8, padded with zeros
    vectors: Tensor  # [entities, dim_of_transe]
    instances: Tensor  # [count, INSTANCES, 3, dim_of_transe]: entities' vectors; a meta-path with fewer repeats them
    types: Tensor  # [count, 3]
    ends: Tensor  # [count]: the type that a meta-path ends in, or -1 for an unused slot

    def __init__(self, graph_size: int, dim_of_transe: int, dim: int, count: int = 10) -> None:
        super().__init__()
        self.gru = nn.GRU(dim_of_transe, dim, batch_first=True)
        self.register_buffer("type_of", torch.zeros(graph_size, dtype=torch.long))
        self.register_buffer("type_names", torch.zeros(MOST_TYPES, NAME_BYTES, dtype=torch.uint8))
        self.register_buffer("vectors", torch.zeros(graph_size, dim_of_transe))
        self.register_buffer("instances", torch.zeros(count, INSTANCES, 3, dim_of_transe))
        self.register_buffer("types", torch.zeros(count, 3, dtype=torch.long))
        self.register_buffer("ends", torch.full((count,), -1))

    def fit_statistics(
        self, turns: Sequence[Turn], graph: Graph, linker: Linker, encoder: Encoder, covering: bool = False
    ) -> None:
        """Find the types, train TransE with a seed from torch's generator, and mine the meta-paths."""
        types = entity_types(graph, encoder)
        self.type_of.copy_(torch.from_numpy(types.of))
        for row, name in zip(self.type_names.zero_(), types.names, strict=False):
            encoded = list(name.encode()[:NAME_BYTES])
            row[: len(encoded)] = torch.tensor(encoded)
        self.vectors.copy_(transe(graph, self.vectors.shape[1], int(torch.randint(2**31, ()))))
        last = {turn.dialogue: turn for turn in sorted(turns, key=lambda turn: len(turn.history))}
        conversations = (
            [m.entity for said in (*turn.history, turn.reply) if said for m in linker.in_order(said.content)]
            for turn in last.values()
        )
        self.ends.fill_(-1)
        for slot, (path, instances) in enumerate(mine(conversations, types.of, len(self.ends), covering).items()):
            self.instances[slot] = self.vectors[torch.from_numpy(np.resize(instances, (INSTANCES, 3)))]
            self.types[slot], self.ends[slot] = torch.tensor(path), path[-1]

    def forward(self) -> Tensor:
        """p_m: a GRU's last state over each instance, max-pooled; zero for an unused slot. [count, dim]"""
        _, last = self.gru(self.instances.flatten(0, 1))  # [1, count · INSTANCES, dim]
        pooled: Tensor = last.view(len(self.ends), INSTANCES, -1).amax(1)
        return pooled * (self.ends >= 0)[:, None]

    def describe(self) -> dict[str, Any]:
        return described(arrays_of(self))
