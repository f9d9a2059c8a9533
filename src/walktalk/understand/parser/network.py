"""The parser's network in NumPy. `training/parser/network.py` has the same in torch, and explains it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walktalk.text.activations import sigmoid
from walktalk.text.encoder import Floats
from walktalk.understand.parser.features import PAIR, Scene, fill_pairs
from walktalk.understand.parser.grammar import KEYWORDS

WIDTH, HEADS, LAYERS, BLOCKS = 128, 4, 4, 2
SCALE = 12.0  # of the encoder's unit vectors
SEEN = 3 * PAIR

Weights = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Trail:
    """How each node is related to the last node pointed at, to the first, and to any so far."""

    seen: Floats  # [nodes, SEEN]
    begun: bool = False

    @classmethod
    def empty(cls, nodes: int) -> "Trail":
        return cls(np.zeros((nodes, SEEN), dtype=np.float32))

    def after(self, action: int, pairs: Floats) -> "Trail":
        if action < KEYWORDS:
            return self
        last = pairs[action - KEYWORDS]
        first = self.seen[:, PAIR : 2 * PAIR] if self.begun else last
        return Trail(np.concatenate([last, first, np.maximum(self.seen[:, 2 * PAIR :], last)], axis=1), True)


@dataclass(frozen=True)
class Memory:
    """What the decoder reads of an encoded scene."""

    pairs: Floats  # [nodes, nodes, PAIR]
    inputs: Floats  # [KEYWORDS + nodes, WIDTH]: each action as the LSTM's input
    attended: list[tuple[Floats, Floats]]  # each block's keys and values [HEADS, nodes, WIDTH / HEADS]
    keys: Floats  # [nodes, WIDTH], for the pointer


class Network:
    """The weights are rearranged so that each layer norm is one division, with the same result.

    Its gain and bias are folded into the layers that read it. And since nothing but a norm reads the residual stream,
    each layer that writes to that stream has its outputs centred, so that the stream's mean stays zero.
    """

    def __init__(self, weights: Weights) -> None:
        own = self._weights = {name: np.ascontiguousarray(value.T, dtype=np.float32) for name, value in weights.items()}
        layers, blocks = [f"layers.{at}" for at in range(LAYERS)], [f"blocks.{at}" for at in range(BLOCKS)]
        norm_before = {"pointed": "norm", "key": "norm", "choose": "last"}
        norm_before |= {f"{name}.project": f"{name}.norm" for name in layers}
        norm_before |= {f"{name}.query": f"{name}.norm" for name in blocks}
        norm_before |= {f"{name}.memory": "norm" for name in blocks}
        norm_before |= {f"{name}.feed.up": f"{name}.feed.norm" for name in (*layers, *blocks)}
        for name, norm in norm_before.items():
            own[f"{name}.bias"] = self._linear(name, own[f"{norm}.bias"])
            own[f"{name}.weight"] = own[f"{name}.weight"] * (own[f"{norm}.weight"][:, None] * WIDTH**0.5)
        for name, writer, part in product((*layers, *blocks), ("out", "feed.down"), ("weight", "bias")):
            own[f"{name}.{writer}.{part}"] = _centred(own[f"{name}.{writer}.{part}"])
        own["lstm.weight"] = np.concatenate([own["lstm.weight_ih_l0"], own["lstm.weight_hh_l0"]])
        own["lstm.bias"] = own["lstm.bias_ih_l0"] + own["lstm.bias_hh_l0"]

    def _linear(self, name: str, x: Floats) -> Floats:
        found = x @ self._weights[f"{name}.weight"]
        found += self._weights[f"{name}.bias"]
        return found

    def _feed(self, name: str, x: Floats) -> Floats:
        return x + self._linear(f"{name}.down", np.maximum(self._linear(f"{name}.up", _normed(x)), 0))

    def encode(self, scene: Scene) -> Memory:
        size = len(scene.traits)
        pairs = np.zeros((size, size, PAIR), dtype=np.float32)
        fill_pairs(pairs, scene.relations, scene.matches)
        x = SCALE * self._linear("vectors", scene.vectors.reshape(size, -1)) + 3 * self._linear("traits", scene.traits)
        inner = (scene.message.inner.reshape(scene.first_type, -1) - self._weights["mean"]) * self._weights["scale"]
        x[: scene.first_type] += self._linear("inner", inner)
        x = _centred(x)
        for name in (f"layers.{at}" for at in range(LAYERS)):
            projected = self._linear(f"{name}.project", _normed(x))
            query, key, value = (_heads(projected[:, at * WIDTH : (at + 1) * WIDTH]) for at in range(3))
            asked = 2 * projected[:, 3 * WIDTH :].reshape(size, HEADS, PAIR) + self._weights[f"{name}.prior"].T
            attention = softmax(_scores(query, key) + (asked @ pairs.transpose(0, 2, 1)).transpose(1, 0, 2))
            found = [_joined(attention @ value), 2 * (attention.transpose(1, 0, 2) @ pairs).reshape(size, -1)]
            x = self._feed(f"{name}.feed", x + self._linear(f"{name}.out", np.concatenate(found, axis=1)))
        nodes = _normed(x)
        memories = (self._linear(f"blocks.{at}.memory", nodes) for at in range(BLOCKS))
        attended = [(_heads(both[:, :WIDTH]), _heads(both[:, WIDTH:])) for both in memories]
        inputs = np.concatenate([self._weights["keywords.weight"].T, self._linear("pointed", nodes)])
        return Memory(pairs, inputs, attended, self._linear("key", nodes))

    def step(self, memory: Memory, actions: Sequence[int], states: Floats, seen: Floats) -> tuple[Floats, Floats]:
        """The scores [beam, KEYWORDS + nodes] of the next actions, and the LSTM's new states [beam, 2, WIDTH]."""
        x = memory.inputs.take(actions, axis=0)
        gates = self._linear("lstm", np.concatenate([x, states[:, 0]], axis=1)).reshape(len(x), 4, WIDTH)
        opened = sigmoid(gates)
        cell = opened[:, 1] * states[:, 1] + opened[:, 0] * np.tanh(gates[:, 2])
        hidden = opened[:, 3] * np.tanh(cell)
        x = _centred(x + 3 * hidden)
        for at, (key, value) in enumerate(memory.attended):
            name = f"blocks.{at}"
            query = _heads(self._linear(f"{name}.query", _normed(x)))
            attention = softmax(_scores(query, key) + 4 * self._linear(f"{name}.seen", seen).transpose(2, 0, 1))
            x = self._feed(f"{name}.feed", x + self._linear(f"{name}.out", _joined(attention @ value)))
        chosen = self._linear("choose", _normed(x))
        query, asked = chosen[:, KEYWORDS : KEYWORDS + WIDTH], chosen[:, KEYWORDS + WIDTH :]
        pointers = query @ memory.keys.T * np.float32(WIDTH**-0.5) + (seen @ asked[..., None])[..., 0]
        return np.concatenate([chosen[:, :KEYWORDS], pointers], axis=1), np.array([hidden, cell]).swapaxes(0, 1)


def _heads(x: Floats) -> Floats:
    return x.reshape(len(x), HEADS, -1).transpose(1, 0, 2)


def _joined(x: Floats) -> Floats:
    return x.transpose(1, 0, 2).reshape(-1, WIDTH)


def _scores(query: Floats, key: Floats) -> Floats:
    return query @ key.transpose(0, 2, 1) * np.float32((WIDTH // HEADS) ** -0.5)


def _centred(x: Floats) -> Floats:
    found: Floats = x - x.sum(axis=-1, keepdims=True) / WIDTH
    return found


def _normed(centred: Floats) -> Floats:
    """A layer norm without its gain and bias, and without the factor √WIDTH, which is folded in with the gain."""
    found: Floats = centred / np.sqrt(np.vecdot(centred, centred) + WIDTH * 1e-5)[:, None]
    return found


def softmax(scores: Floats) -> Floats:
    found: Floats = np.exp(scores - scores.max(axis=-1, keepdims=True))
    found /= found.sum(axis=-1, keepdims=True)
    return found
