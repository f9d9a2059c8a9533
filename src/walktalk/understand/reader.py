"""A question and a directed relation as vectors, whose product says whether the one asks for the other.

The encoder is changed for this by low-rank weights that were trained on the phrasebook, and on no user's graph.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file

from walktalk.text.activations import log_softmax
from walktalk.text.encoder import Encoder, Floats, unit
from walktalk.text.words import readable, words

WEIGHTS = Path(__file__).with_name("reader.safetensors")  # written by benchmarks/reader.py
SCALE = 20.0  # from cosines to logits
START = "x"  # stands for the entity where a walk starts
FLAG = "yes :"  # opens a question that is read for the true-or-false relations that it asks to be true
EXAMPLE_WORDS = 5
QUESTION_WORDS = 40
FIRST, SECOND, KEY = range(3)  # the heads: a question's two hops, and a relation
NONE, STOP = range(2)  # what a hop may be besides a relation: one that the graph lacks, and no second hop
HEADS = ("attention", "down", "up", "others")  # the weights that are not the encoder's adapter

Weights = dict[str, NDArray[np.float16]]


def key_text(relation: str, backwards: bool, kind: str, example: str) -> str:
    """A directed relation, with the type of what it leads to and one such entity. Either may be empty.

    >>> key_text("reportsTo", False, "person", "Ann Lee"), key_text("reportsTo", True, "", "Bo")
    ('x reports to : person , ann lee', 'bo : reports to x')
    """
    end = " , ".join(filter(None, [kind and readable(kind), " ".join(words(example)[:EXAMPLE_WORDS])]))
    return f"{end} : {readable(relation)} {START}" if backwards else f"{START} {readable(relation)} : {end}"


def shipped_weights(encoder: Encoder) -> Weights | None:
    """None if they were trained on another encoder."""
    with safe_open(WEIGHTS, "np") as stored:
        return load_file(WEIGHTS) if stored.metadata()["encoder"] == encoder.digest else None


class Reader:
    def __init__(self, encoder: Encoder, weights: Weights, converted: bytes | None = None) -> None:
        """`converted` is the adapted encoder in int8, if a model folder has it."""
        self.weights = weights
        self._wide = wide = {name: value.astype(np.float32) for name, value in weights.items()}
        self.encoder = encoder.adapted({name: value for name, value in wide.items() if name not in HEADS}, converted)
        self.others: Floats = wide["others"]  # [2, dim]: the keys of `NONE` and `STOP`

    def question(self, text: str) -> Floats:
        """[hops, dim]"""
        return self._vectors([text], tile=1)[0, :KEY]

    def keys(self, texts: Sequence[str]) -> Floats:
        """[texts, dim]"""
        return self._vectors(texts, tile=32)[:, KEY]

    def _vectors(self, texts: Sequence[str], tile: int) -> Floats:
        vectors = np.empty((len(texts), KEY + 1, self.encoder.dim), dtype=np.float32)
        for at, encoded in self.encoder.run(texts, tile):
            vectors[at] = self._pooled(encoded.states)
        return vectors

    def _pooled(self, states: Floats) -> Floats:
        """Token states [tokens, dim] to a unit vector for each head: attention pooling, then a low-rank change."""
        attention, down, up, _ = (self._wide[name] for name in HEADS)
        mean = (np.exp(log_softmax(attention @ states.T)) @ states)[:, None]  # [heads, 1, dim]
        return unit((mean + mean @ down @ up)[:, 0])
