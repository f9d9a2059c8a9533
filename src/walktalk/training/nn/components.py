"""A linear map from a pretrained model's vectors to a smaller table's first weights."""

import torch
from torch import Tensor
from torch.nn.functional import pad


def principal_components(vectors: Tensor, dim: int, scale: float = 1.0) -> Tensor:
    """[rows, any] to [rows, dim], with `scale` as the standard deviation. Components that do not exist are zero.

    >>> principal_components(torch.tensor([[1.0], [2.0], [3.0]]), 2).abs().tolist()
    [[1.0, 0.0], [0.0, 0.0], [1.0, 0.0]]
    """
    vectors = vectors - vectors.mean(dim=0)
    features: Tensor = vectors @ torch.linalg.eigh(vectors.T @ vectors).eigenvectors.flip(1)[:, :dim]
    return pad(scale * features / features.std().clamp(min=1e-6), (0, dim - features.shape[1]))
