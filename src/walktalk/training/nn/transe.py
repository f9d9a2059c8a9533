"""TransE (Bordes et al., 2013): vectors in which head + relation lies near tail."""

from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor
from torch.nn.functional import normalize

from walktalk.graph import Graph
from walktalk.graph.relations import is_backwards, undirected

MARGIN = 1.0
BATCH = 4096
EPOCHS = 100
MOST_STEPS = 1200
LEARNING_RATE = 0.3  # falls linearly to zero


def transe(graph: Graph, dim: int, seed: int) -> Tensor:
    """One unit vector for each entity: [entities, dim]."""
    return train_transe(graph, dim, seed)[0]


def cached_transe(graph: Graph, dim: int, folder: Path) -> tuple[Tensor, Tensor]:
    """`train_transe` with a fixed seed, done once for each graph and size that `folder` sees."""
    file = folder / f"{graph.version}-{dim}.transe"
    with suppress(FileNotFoundError, SafetensorError):
        stored = load(file.read_bytes())
        return stored["entities"], stored["relations"]
    entities, relations = train_transe(graph, dim, seed=0)
    partial = file.with_suffix(f".{uuid4().hex}")  # other runs may share the folder
    partial.write_bytes(save({"entities": entities, "relations": relations}))
    partial.replace(file)
    return entities, relations


@torch.no_grad()
def train_transe(graph: Graph, dim: int, seed: int) -> tuple[Tensor, Tensor]:
    """Minimise max(0, margin + ‖h + r - t‖ - ‖h + r - t'‖) over random t': [entities, dim] and [relations, dim].

    Every fact is stored in both directions, and a reversed one is read as t - r ≈ h, so replacing the end of an edge
    corrupts heads and tails alike. The gradient is written out, so that a step touches only the rows of its batch.
    """
    random = torch.Generator().manual_seed(seed)
    entities = normalize(torch.randn(graph.size, dim, generator=random))
    relations = normalize(torch.randn(len(graph.relations), dim, generator=random)) / 2
    heads = np.repeat(np.arange(graph.size), np.diff(graph.offsets))
    edges = torch.from_numpy(np.stack([heads, graph.edge_relation, graph.edge_tail], axis=1).astype(np.int64))
    size = min(BATCH, len(edges))
    steps = min(MOST_STEPS, EPOCHS * len(edges) // max(size, 1))
    for step in range(steps):
        head, walked, tail = edges[torch.randint(len(edges), (size,), generator=random)].T
        wrong = torch.randint(graph.size, (size,), generator=random)
        relation, sign = undirected(walked), (1 - 2 * is_backwards(walked).long())[:, None]
        moved = entities.index_select(0, head) + sign * relations.index_select(0, relation)  # [batch, dim]
        to_tail, to_wrong = moved - entities.index_select(0, tail), moved - entities.index_select(0, wrong)
        near, far = (gap.norm(dim=1, keepdim=True).clamp(min=1e-9) for gap in (to_tail, to_wrong))
        rate = LEARNING_RATE * (1 - step / steps) * (MARGIN + near > far)  # [batch, 1]: zero past the margin
        pull, push = to_tail * (rate / near), to_wrong * (rate / far)
        _move(entities, torch.cat([head, tail, wrong]), torch.cat([push - pull, pull, -push]), unit=True)
        _move(relations, relation, sign * (push - pull), unit=False)
    return entities, relations


def _move(table: Tensor, rows: Tensor, steps: Tensor, unit: bool) -> None:
    """Move each row by the mean of its steps: their sum would throw a hub or a common relation about."""
    distinct, place, counts = torch.unique(rows, return_inverse=True, return_counts=True)
    moved = table.index_select(0, distinct).index_add_(0, place, steps / counts[place, None])
    table.index_copy_(0, distinct, normalize(moved) if unit else moved)
