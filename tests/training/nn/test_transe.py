import numpy as np
import torch

from walktalk.training.nn.transe import train_transe, transe


def test_true_tails_rank_above_random_ones(graph):
    entities, relations = train_transe(graph, 32, seed=0)
    edges = np.flatnonzero(graph.edge_relation % 2 == 0)
    moved = entities[[graph.head(edge) for edge in edges]] + relations[graph.edge_relation[edges] // 2]
    distances = torch.cdist(moved, entities)
    true = distances[range(len(edges)), graph.edge_tail[edges].tolist()]
    assert (true[:, None] < distances).float().mean() > 0.95


def test_the_seed_alone_decides_the_vectors(graph):
    state = torch.get_rng_state()
    vectors = transe(graph, 8, seed=1)
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.equal(vectors, transe(graph, 8, seed=1))
    assert not torch.equal(vectors, transe(graph, 8, seed=2))
    torch.testing.assert_close(vectors.norm(dim=1), torch.ones(graph.size))
