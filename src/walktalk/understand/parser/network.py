"""The parser's network in NumPy. `training/parser/network.py` has the same in torch, and explains it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walktalk.text.activations import log_softmax, sigmoid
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
    def __init__(self, weights: Weights) -> None:
        self._weights = {name: np.ascontiguousarray(value.T, dtype=np.float32) for name, value in weights.items()}

    def _linear(self, name: str, x: Floats) -> Floats:
        return x @ self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]

    def _norm(self, name: str, x: Floats) -> Floats:
        centred = x - x.sum(axis=-1, keepdims=True) / WIDTH
        spread = np.sqrt((centred * centred).sum(axis=-1, keepdims=True) / WIDTH + np.float32(1e-5))
        found: Floats = centred / spread * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
        return found

    def _feed(self, name: str, x: Floats) -> Floats:
        return x + self._linear(
            f"{name}.down", np.maximum(self._linear(f"{name}.up", self._norm(f"{name}.norm", x)), 0)
        )

    def encode(self, scene: Scene) -> Memory:
        size = len(scene.traits)
        pairs = np.zeros((size, size, PAIR), dtype=np.float32)
        fill_pairs(pairs, scene.relations, scene.matches)
        x = SCALE * self._linear("vectors", scene.vectors.reshape(size, -1)) + 3 * self._linear("traits", scene.traits)
        inner = (scene.message.inner.reshape(scene.first_type, -1) - self._weights["mean"]) * self._weights["scale"]
        x[: scene.first_type] += self._linear("inner", inner)
        for name in (f"layers.{at}" for at in range(LAYERS)):
            projected = self._linear(f"{name}.project", self._norm(f"{name}.norm", x))
            query, key, value = (_heads(projected[:, at * WIDTH : (at + 1) * WIDTH]) for at in range(3))
            asked = 2 * projected[:, 3 * WIDTH :].reshape(size, HEADS, PAIR) + self._weights[f"{name}.prior"].T
            attention = _softmax(_scores(query, key) + (asked @ pairs.transpose(0, 2, 1)).transpose(1, 0, 2))
            found = [_joined(attention @ value), 2 * (attention.transpose(1, 0, 2) @ pairs).reshape(size, -1)]
            x = self._feed(f"{name}.feed", x + self._linear(f"{name}.out", np.concatenate(found, axis=1)))
        nodes = self._norm("norm", x)
        memories = (self._linear(f"blocks.{at}.memory", nodes) for at in range(BLOCKS))
        attended = [(_heads(both[:, :WIDTH]), _heads(both[:, WIDTH:])) for both in memories]
        inputs = np.concatenate([self._weights["keywords.weight"].T, self._linear("pointed", nodes)])
        return Memory(pairs, inputs, attended, self._linear("key", nodes))

    def step(self, memory: Memory, actions: Sequence[int], states: Floats, seen: Floats) -> tuple[Floats, Floats]:
        """The scores [beam, KEYWORDS + nodes] of the next actions, and the LSTM's new states [beam, 2, WIDTH]."""
        own, x = self._weights, memory.inputs[list(actions)]
        gates = x @ own["lstm.weight_ih_l0"] + states[:, 0] @ own["lstm.weight_hh_l0"]
        gates = (gates + own["lstm.bias_ih_l0"] + own["lstm.bias_hh_l0"]).reshape(len(x), 4, WIDTH)
        opened = sigmoid(gates)
        cell = opened[:, 1] * states[:, 1] + opened[:, 0] * np.tanh(gates[:, 2])
        hidden = opened[:, 3] * np.tanh(cell)
        x = x + 3 * hidden
        for at, (key, value) in enumerate(memory.attended):
            name = f"blocks.{at}"
            query = _heads(self._linear(f"{name}.query", self._norm(f"{name}.norm", x)))
            attention = _softmax(_scores(query, key) + 4 * self._linear(f"{name}.seen", seen).transpose(2, 0, 1))
            x = self._feed(f"{name}.feed", x + self._linear(f"{name}.out", _joined(attention @ value)))
        chosen = self._linear("choose", self._norm("last", x))
        query, asked = chosen[:, KEYWORDS : KEYWORDS + WIDTH], chosen[:, KEYWORDS + WIDTH :]
        pointers = query @ memory.keys.T * np.float32(WIDTH**-0.5) + (seen @ asked[..., None])[..., 0]
        return np.concatenate([chosen[:, :KEYWORDS], pointers], axis=1), np.stack([hidden, cell], axis=1)


def _heads(x: Floats) -> Floats:
    return x.reshape(len(x), HEADS, -1).transpose(1, 0, 2)


def _joined(x: Floats) -> Floats:
    return x.transpose(1, 0, 2).reshape(-1, WIDTH)


def _scores(query: Floats, key: Floats) -> Floats:
    return query @ key.transpose(0, 2, 1) * np.float32((WIDTH // HEADS) ** -0.5)


def _softmax(scores: Floats) -> Floats:
    return np.exp(log_softmax(scores))
