"""The parser's network in ONNX Runtime. `training/parser/network.py` has the same in torch, and explains it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walktalk.text.encoder import Floats
from walktalk.text.runtime import open_session
from walktalk.understand.parser.features import PAIR, Scene, fill_pairs
from walktalk.understand.parser.grammar import KEYWORDS

WIDTH, HEADS, LAYERS, BLOCKS = 128, 4, 4, 2
SCALE = 12.0  # of the encoder's unit vectors
SEEN = 3 * PAIR
# Graphs with no weights in them, written by `python -m walktalk.training.parser.to_onnx`.
ENCODER, DECODER = Path(__file__).with_name("encoder.onnx"), Path(__file__).with_name("decoder.onnx")
# From the one to the other: each action as the LSTM's input, the pointer's keys, and each block's keys and values.
READ = ("inputs", "pointer_keys", *(f"{part}{at}" for at in range(BLOCKS) for part in ("keys", "values")))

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
    read: dict[str, Floats]  # by the names in `READ`


class Network:
    """Each pass runs on the calling thread, since its products are too small to share out."""

    def __init__(self, weights: Weights) -> None:
        self._encoder, self._decoder = (
            open_session(part.read_bytes(), 1, weights_of(part, weights)) for part in (ENCODER, DECODER)
        )

    def encode(self, scene: Scene) -> Memory:
        size = len(scene.traits)
        pairs = np.zeros((size, size, PAIR), dtype=np.float32)
        fill_pairs(pairs, scene.relations, scene.matches)
        vectors, inner = scene.vectors.reshape(size, -1), scene.message.inner.reshape(scene.first_type, -1)
        read = self._encoder.run(None, {"vectors": vectors, "traits": scene.traits, "inner": inner, "pairs": pairs})
        return Memory(pairs, dict(zip(READ, read, strict=True)))

    def step(self, memory: Memory, actions: Sequence[int], states: Floats, seen: Floats) -> tuple[Floats, Floats]:
        """The scores [beam, KEYWORDS + nodes] of the next actions, and the LSTM's new states [beam, 2 * WIDTH]."""
        given = {"actions": np.array(actions, dtype=np.int64), "states": states, "seen": seen}
        scores, states = self._decoder.run(None, given | memory.read)
        return scores, states


def weights_of(part: Path, weights: Weights) -> Weights:
    """Those that `ENCODER` or `DECODER` reads, in float32."""

    def reader(name: str) -> Path | None:
        if name.startswith(("coverage.", "calibration")):
            return None
        is_stepped = name.startswith(("lstm.", "blocks.", "last.", "choose.")) and ".memory." not in name
        return DECODER if is_stepped else ENCODER

    return {name: value.astype(np.float32) for name, value in weights.items() if reader(name) == part}
