"""A question and a directed relation as vectors, whose product says whether the one asks for the other.

The encoder is changed for this by low-rank weights that were trained on the phrasebook, and on no user's graph.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor

from walktalk.text.encoder import Encoder, Floats
from walktalk.text.words import readable, words

WEIGHTS = Path(__file__).with_name("reader.safetensors")  # written by benchmarks/reader.py
SCALE = 20.0  # from cosines to logits
START = "x"  # stands for the entity where a walk starts
FLAG = "yes :"  # opens a question that is read for the true-or-false relations that it asks to be true
EXAMPLE_WORDS = 5
QUESTION_WORDS = 40
FIRST, SECOND, KEY = range(3)  # the heads: a question's two hops, and a relation
NONE, STOP = range(2)  # what a hop may be besides a relation: one that the graph lacks, and no second hop


def key_text(relation: str, backwards: bool, kind: str, example: str) -> str:
    """A directed relation, with the type of what it leads to and one such entity. Either may be empty.

    >>> key_text("reportsTo", False, "person", "Ann Lee"), key_text("reportsTo", True, "", "Bo")
    ('x reports to : person , ann lee', 'bo : reports to x')
    """
    end = " , ".join(filter(None, [kind and readable(kind), " ".join(words(example)[:EXAMPLE_WORDS])]))
    return f"{end} : {readable(relation)} {START}" if backwards else f"{START} {readable(relation)} : {end}"


@dataclass(frozen=True)
class Heads:
    attention: Tensor  # [heads, dim]
    down: Tensor  # [heads, dim, rank]
    up: Tensor  # [heads, rank, dim]
    others: Tensor  # [2, dim]: the keys of `NONE` and `STOP`

    def pooled(self, states: Tensor, real: Tensor) -> Tensor:
        """Token states [texts, tokens, dim], of which `real` are no padding, to unit vectors [heads, texts, dim]."""
        weights = (states @ self.attention.T).masked_fill(~real[..., None], -1e9).softmax(dim=1)
        mean = torch.einsum("nth,ntd->hnd", weights, states)
        return F.normalize(mean + mean @ self.down @ self.up, dim=2)


def shipped_weights(encoder: Encoder) -> dict[str, Tensor] | None:
    """None if they were trained on another encoder."""
    with safe_open(WEIGHTS, "pt") as stored:
        return load_file(WEIGHTS) if stored.metadata()["encoder"] == encoder.digest else None


class Reader:
    def __init__(self, encoder: Encoder, weights: dict[str, Tensor]) -> None:
        self.weights, weights = weights, {name: value.float() for name, value in weights.items()}
        layers = [name.removesuffix(".down") for name in weights if name.endswith(".down")]
        self._encoder = encoder.changed({name: weights[f"{name}.up"] @ weights[f"{name}.down"] for name in layers})
        self._heads = Heads(*(weights[name] for name in ("attention", "down", "up", "others")))
        self.others: Floats = self._heads.others.numpy()

    def question(self, text: str) -> Floats:
        """[hops, dim]"""
        return self._vectors([text], tile=1)[0, :KEY]

    def keys(self, texts: Sequence[str]) -> Floats:
        """[texts, dim]"""
        return self._vectors(texts, tile=32)[:, KEY]

    def _vectors(self, texts: Sequence[str], tile: int) -> Floats:
        vectors = np.empty((len(texts), KEY + 1, self._encoder.dim), dtype=np.float32)
        for at, encoded in self._encoder.run(texts, tile):
            states = torch.from_numpy(encoded.states)[None]
            vectors[at] = self._heads.pooled(states, torch.ones(states.shape[:2], dtype=torch.bool))[:, 0].numpy()
        return vectors
