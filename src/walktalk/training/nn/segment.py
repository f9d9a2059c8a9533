"""Sums and softmaxes over groups of rows."""

import torch
from torch import Tensor


def _widened(values: Tensor) -> Tensor:
    """bfloat16 as float32, since a long sum in bfloat16 would lose its small terms."""
    return values.float() if values.dtype == torch.bfloat16 else values


def segment_sum(values: Tensor, index: Tensor, size: int) -> Tensor:
    """Add up the rows that share an index: [rows, ...] to [size, ...].

    >>> segment_sum(torch.tensor([1.0, 2.0, 4.0]), torch.tensor([0, 2, 0]), 3)
    tensor([5., 0., 2.])
    """
    values = _widened(values)
    return values.new_zeros(size, *values.shape[1:]).index_add(0, index, values)


def segment_logsumexp(values: Tensor, index: Tensor, size: int) -> Tensor:
    """The log of the summed exponentials of the rows that share an index; -inf where there are none."""
    values = _widened(values)
    spread = index.view(-1, *[1] * (values.dim() - 1)).expand_as(values)
    peak = values.new_full((size, *values.shape[1:]), -torch.inf).scatter_reduce(0, spread, values.detach(), "amax")
    total = segment_sum((values - peak.index_select(0, index)).exp(), index, size)
    return total.clamp(min=1e-30).log() + peak


def segment_log_softmax(values: Tensor, index: Tensor, size: int) -> Tensor:
    return values - segment_logsumexp(values, index, size).index_select(0, index)


def segment_softmax(values: Tensor, index: Tensor, size: int) -> Tensor:
    """A softmax over each group of rows that share an index.

    >>> segment_softmax(torch.zeros(3), torch.tensor([0, 1, 0]), 2)
    tensor([0.5000, 1.0000, 0.5000])
    """
    return segment_log_softmax(values, index, size).exp()
