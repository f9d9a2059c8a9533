"""The compiled arithmetic of the walker's features and network. It runs on the calling thread, with no BLAS pool."""

import numpy as np

from walktalk.compiled import Array, dot, frozen, helper, kernel, wide
from walktalk.graph.arrays import Ints
from walktalk.text.activations import ERF
from walktalk.text.encoder import Floats
from walktalk.text.names import NameVectors


def name_vectors(names: NameVectors, entities: Ints) -> Floats:
    """`names[entities]`, several times as quickly."""
    table, rows = names.located(entities)
    vectors = np.empty((len(rows), table.shape[1]), dtype=np.float32)
    _widen(frozen(table.view(np.uint16), np.uint16), rows, vectors.view(np.uint32), vectors)
    return vectors


def projected_names(names: NameVectors, entities: Ints, directions: Floats) -> Floats:
    """`names[entities] @ directions.T`, widening one name at a time."""
    table, rows = names.located(entities)
    one, found = np.empty((1, table.shape[1]), np.float32), np.empty((len(rows), len(directions)), np.float32)
    _project(frozen(table.view(np.uint16), np.uint16), rows, one.view(np.uint32), one, directions, found)
    return found


def affine(x: Floats, weight: Floats, bias: Floats) -> Floats:
    """`x @ weight + bias`, which costs nothing for the zeros of `x`."""
    out = np.empty((len(x), len(bias)), dtype=np.float32)
    _affine(x, weight, bias, out, np.empty(x.shape[1] + 3, dtype=np.int64))
    return out


def gelu(x: Floats) -> Floats:
    """`text.activations.gelu`. It overwrites `x` if that is contiguous."""
    x = np.ascontiguousarray(x)
    _apply_gelu(x.reshape(-1))
    return x


@helper
def _widen_row(halves: Array, row: int, bits: Array, vectors: Floats, at: int) -> None:
    """A row of float16 as float32. `bits` is `vectors` viewed as integers."""
    for column in range(halves.shape[1]):
        half = np.uint32(halves[row, column])
        bits[at, column] = (half & np.uint32(0x7FFF)) << np.uint32(13) | (half & np.uint32(0x8000)) << np.uint32(16)
    for column in range(halves.shape[1]):
        vectors[at, column] *= np.float32(2.0**112)


@kernel
def _widen(halves: Array, rows: Ints, bits: Array, vectors: Floats) -> None:
    for at in range(len(rows)):
        _widen_row(halves, rows[at], bits, vectors, at)


@kernel
def _project(halves: Array, rows: Ints, bits: Array, one: Floats, directions: Floats, found: Floats) -> None:
    for at in range(len(rows)):
        _widen_row(halves, rows[at], bits, one, wide(0))
        for first in range(0, len(directions) - 3, 4):  # four at a time read the name once
            a = b = c = d = np.float32(0)
            for n in range(one.shape[1]):
                x = one[0, n]
                a, b = a + x * directions[first, n], b + x * directions[first + 1, n]
                c, d = c + x * directions[first + 2, n], d + x * directions[first + 3, n]
            found[at, first], found[at, first + 1], found[at, first + 2], found[at, first + 3] = a, b, c, d
        for direction in range(len(directions) & ~3, len(directions)):
            found[at, direction] = dot(directions, direction, one, 0)


@kernel
def _apply_gelu(x: Floats) -> None:
    one, half = np.float32(1), np.float32(0.5)
    for at in range(len(x)):
        z = abs(x[at]) * np.float32(0.5**0.5)
        y = one / (one + z * (ERF[0] + z * (ERF[1] + z * (ERF[2] + z * (ERF[3] + z * (ERF[4] + z * ERF[5]))))))
        for _ in range(4):
            y *= y
        x[at] = half * (x[at] + abs(x[at]) * (one - y))


@kernel
def _affine(x: Floats, weight: Floats, bias: Floats, out: Floats, live: Ints) -> None:
    """Over each row's inputs that are not zero, four at a time."""
    zero = np.float32(0)
    for row in range(len(x)):
        count = 0
        for at in range(x.shape[1]):
            live[count] = at
            count += x[row, at] != 0
        live[count] = live[count + 1] = live[count + 2] = 0
        for column in range(len(bias)):
            out[row, column] = bias[column]
        for at in range(0, count, 4):
            a, b, c, d = live[at], live[at + 1], live[at + 2], live[at + 3]
            xa, xb = x[row, a], x[row, b] if at + 1 < count else zero
            xc, xd = x[row, c] if at + 2 < count else zero, x[row, d] if at + 3 < count else zero
            for n in range(len(bias)):
                out[row, n] += xa * weight[a, n] + xb * weight[b, n] + xc * weight[c, n] + xd * weight[d, n]
