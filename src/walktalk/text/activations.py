"""The non-linear functions of the trained networks, in NumPy."""

import numpy as np

from walktalk.text.encoder import Floats

# Abramowitz and Stegun's approximation 7.1.28: erf(z) = 1 - (1 + a₁z + … + a₆z⁶)⁻¹⁶.
ERF = tuple(map(np.float32, (0.0705230784, 0.0422820123, 0.0092705272, 0.0001520143, 0.0002765672, 0.0000430638)))


def gelu(x: Floats) -> Floats:
    """x·Φ(x).

    >>> gelu(np.array([-1, 0, 1], dtype=np.float32)).astype(float).round(4).tolist()
    [-0.1587, 0.0, 0.8413]
    """
    size = np.abs(x)
    z = np.minimum(size * np.float32(0.5**0.5), np.float32(6))  # erf is 1 from there
    series = z * ERF[-1]
    for coefficient in ERF[-2::-1]:
        series += coefficient
        series *= z
    series += 1
    for _ in range(4):
        series *= series
    return ((x + size - size / series) / 2).astype(np.float32, copy=False)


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
