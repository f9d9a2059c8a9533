"""Static vectors: what the encoder would make of a name, estimated from its tokens with no forward pass.

As in model2vec, a text's vector is the mean of its tokens' vectors. Here a token's vector is the encoder's own input
embedding times one matrix, which is fitted by ridge regression to the encoder's vectors of some of the graph's names.
So there is no table to make or to load, whatever the size of the vocabulary.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from walktalk.graph.strings import Strings
from walktalk.text.encoder import BULK, Encoder, Floats, products, unit

SAMPLE = 4096  # names that are encoded to fit the matrix
RIDGE = 0.5
LONGEST = 200  # characters of a name that are read


class StaticVectors:
    """`projection` is one that was fitted earlier. Otherwise it is fitted to `names` when it is first needed."""

    def __init__(self, encoder: Encoder, names: Strings, projection: Floats | None = None) -> None:
        self._encoder, self._names = encoder, names
        if projection is not None:
            self.projection = projection

    @cached_property
    def projection(self) -> Floats:
        """[dim, embedding + 1], with the bias last."""
        chosen = np.random.default_rng(0).choice(len(self._names), min(SAMPLE, len(self._names)), replace=False)
        texts = [name[:LONGEST] for name in self._names.take(chosen)]
        inputs, wanted = self._inputs(texts).astype(np.float64), self._encoder.vectors(texts, tile=BULK)
        fitted = np.linalg.solve(inputs.T @ inputs + RIDGE * np.eye(inputs.shape[1]), inputs.T @ wanted)
        return np.ascontiguousarray(fitted.T, np.float32)

    def vectors(self, texts: Sequence[str]) -> Floats:
        """Unit vectors [texts, dim], each the same to the last bit whatever is beside it."""
        return unit(products(self._inputs([text[:LONGEST] for text in texts]), self.projection))

    def _inputs(self, texts: Sequence[str]) -> Floats:
        """The direction of each text's summed token embeddings, and a one: [texts, embedding + 1]."""
        table = self._encoder.token_embeddings
        inputs = np.ones((len(texts), table.shape[1] + 1), dtype=np.float32)
        for row, ids in zip(inputs, self._encoder.token_ids(texts), strict=True):
            table.take(ids[1:-1], axis=0).sum(axis=0, out=row[:-1])  # without [CLS] and [SEP]
        inputs[:, :-1] = unit(inputs[:, :-1])
        return inputs
