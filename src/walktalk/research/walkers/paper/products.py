"""The two per-edge products of both flows. E edges, K heads, and rows of [K, d / K] for nodes and relations.

Each is a derivative of Σ w[e]·x[i]·(y[j] + r[kind]) over the edges e = (i, kind, j), and so are their own gradients.
On a CPU three loops therefore do it all, with no [E, d] tensor.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from walktalk.compiled import kernel
from walktalk.graph.arrays import Ints
from walktalk.text.encoder import Floats
from walktalk.training.nn.segment import segment_sum

NEGLIGIBLE = 1e-12  # smaller weights would breed subnormal numbers, on which later products are many times slower

Ends = tuple[Tensor, Tensor, Tensor]  # each edge's i, kind and j


def edge_dots(x: Tensor, y: Tensor, r: Tensor, ends: Ends) -> Tensor:
    """x[i]·(y[j] + r[kind]): [E, K]"""
    if _compiled(y):
        return _Dots.apply(x, y, r, *ends)  # type: ignore[no-untyped-call, no-any-return]
    i, kind, j = ends
    return (x.index_select(0, i) * (y.index_select(0, j) + r.index_select(0, kind))).sum(dim=2)


def edge_sums(w: Tensor, y: Tensor, r: Tensor, ends: Ends, size: int) -> Tensor:
    """Σ w[e]·(y[j] + r[kind]) over the edges of each i: [size, K, d / K]"""
    if _compiled(y):
        return _Sums.apply(size, w, y, r, *ends)  # type: ignore[no-untyped-call, no-any-return]
    i, kind, j = ends
    return segment_sum(w[..., None] * (y.index_select(0, j) + r.index_select(0, kind)), i, size)


def _compiled(y: Tensor) -> bool:
    return y.device.type == "cpu" and y.dtype == torch.float32


class _Dots(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *inputs: Tensor) -> Tensor:
        ctx.save_for_backward(*inputs)
        return _by_w(*map(_array, inputs))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        w, x, y, r, *ends = map(_array, (gradient, *ctx.saved_tensors))
        return _by_x(len(x), w, y, r, *ends), *_by_y_and_r(w, x, y, r, *ends), None, None, None


class _Sums(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, size: int, *inputs: Tensor) -> Tensor:
        ctx.save_for_backward(*inputs)
        return _by_x(size, *map(_array, inputs))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        x, w, y, r, *ends = map(_array, (gradient, *ctx.saved_tensors))
        return None, _by_w(x, y, r, *ends), *_by_y_and_r(w, x, y, r, *ends), None, None, None


def _array(tensor: Tensor) -> Any:
    return tensor.detach().cpu().contiguous().numpy()


def _by_w(x: Floats, y: Floats, r: Floats, *ends: Ints) -> Tensor:
    _dots(w := np.empty((len(ends[0]), x.shape[1]), np.float32), x, y, r, *ends)
    return torch.as_tensor(w)


def _by_x(size: int, w: Floats, y: Floats, r: Floats, *ends: Ints) -> Tensor:
    _collect(w, x := np.zeros((size, *y.shape[1:]), np.float32), y, r, *ends)
    return torch.as_tensor(x)


def _by_y_and_r(w: Floats, x: Floats, y: Floats, r: Floats, *ends: Ints) -> tuple[Tensor, Tensor]:
    _spread(w, x, y := np.zeros_like(y), r := np.zeros_like(r), *ends)
    return torch.as_tensor(y), torch.as_tensor(r)


@kernel
def _dots(w: Floats, x: Floats, y: Floats, r: Floats, i: Ints, kind: Ints, j: Ints) -> None:
    for e in range(len(w)):
        a, b, c = i[e], j[e], kind[e]
        for k in range(x.shape[1]):
            total = np.float32(0)
            for n in range(x.shape[2]):
                total += x[a, k, n] * (y[b, k, n] + r[c, k, n])
            w[e, k] = total


@kernel
def _collect(w: Floats, x: Floats, y: Floats, r: Floats, i: Ints, kind: Ints, j: Ints) -> None:
    for e in range(len(w)):
        a, b, c = i[e], j[e], kind[e]
        for k in range(x.shape[1]):
            weight = w[e, k]
            if abs(weight) > NEGLIGIBLE:
                for n in range(x.shape[2]):
                    x[a, k, n] += weight * (y[b, k, n] + r[c, k, n])


@kernel
def _spread(w: Floats, x: Floats, y: Floats, r: Floats, i: Ints, kind: Ints, j: Ints) -> None:
    for e in range(len(w)):
        a, b, c = i[e], j[e], kind[e]
        for k in range(x.shape[1]):
            weight = w[e, k]
            if abs(weight) > NEGLIGIBLE:
                for n in range(x.shape[2]):
                    part = weight * x[a, k, n]
                    y[b, k, n] += part
                    r[c, k, n] += part
