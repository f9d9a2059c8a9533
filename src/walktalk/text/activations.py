"""The non-linear functions of the trained networks, in NumPy."""

import numpy as np

from walktalk.compiled import kernel
from walktalk.text.encoder import Floats

_ERF = tuple(map(np.float32, (0.0705230784, 0.0422820123, 0.0092705272, 0.0001520143, 0.0002765672, 0.0000430638)))


def gelu(x: Floats) -> Floats:
    """x·Φ(x). It overwrites `x` if that is contiguous."""
    x = np.ascontiguousarray(x)
    _apply_gelu(x.reshape(-1))
    return x


@kernel
def _apply_gelu(x: Floats) -> None:
    """GELU in place, using Abramowitz and Stegun's approximation 7.1.28 of erf, which vectorises."""
    one, half = np.float32(1), np.float32(0.5)
    for at in range(len(x)):
        z = abs(x[at]) * np.float32(0.5**0.5)
        y = one / (one + z * (_ERF[0] + z * (_ERF[1] + z * (_ERF[2] + z * (_ERF[3] + z * (_ERF[4] + z * _ERF[5]))))))
        for _ in range(4):
            y *= y
        x[at] = half * (x[at] + abs(x[at]) * (one - y))


def sigmoid(x: Floats) -> Floats:
    found: Floats = 0.5 + 0.5 * np.tanh(0.5 * x)
    return found


def log_sigmoid(x: Floats) -> Floats:
    found: Floats = -np.logaddexp(0, -x)
    return found


def log_sum_exp(x: Floats, axis: int = -1) -> Floats:
    """log Σ exp(x) over one axis, which is kept with size one."""
    peak = x.max(axis=axis, keepdims=True)
    found: Floats = peak + np.log(np.exp(x - peak).sum(axis=axis, keepdims=True))
    return found


def log_softmax(x: Floats, axis: int = -1) -> Floats:
    """
    >>> np.exp(log_softmax(np.log(np.array([1, 3], dtype=np.float32)))).round(2).tolist()
    [0.25, 0.75]
    """
    return x - log_sum_exp(x, axis)
