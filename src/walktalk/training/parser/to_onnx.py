"""The parser's network as two ONNX graphs, which the package ships. `network.py` has the same in torch.

    python -m walktalk.training.parser.to_onnx

The graphs name their weights and hold none, so they need writing again only when the network's shape changes.
"""

import numpy as np
from onnx import TensorProto
from safetensors.numpy import load_file

from walktalk.text.convert import GraphBuilder
from walktalk.understand.parser.features import PAIR
from walktalk.understand.parser.grammar import KEYWORDS
from walktalk.understand.parser.network import (
    BLOCKS,
    DECODER,
    ENCODER,
    HEADS,
    LAYERS,
    READ,
    SCALE,
    SEEN,
    WIDTH,
    Weights,
    weights_of,
)
from walktalk.understand.parser.parser import WEIGHTS

HEAD = WIDTH // HEADS


class _Layers(GraphBuilder):
    """torch's layers, by the names of their weights."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        for name, value in sorted(weights.items()):
            self.external(name, value.shape)

    def linear(self, name: str, x: str, gain: float = 1.0, part: str = "") -> str:
        return self.node("Gemm", x, f"{name}.weight{part}", f"{name}.bias{part}", alpha=gain, beta=gain, transB=1)

    def norm(self, name: str, x: str) -> str:
        return self.node("LayerNormalization", x, f"{name}.weight", f"{name}.bias", epsilon=1e-5)

    def feed(self, name: str, x: str) -> str:
        wide = self.node("Relu", self.linear(f"{name}.up", self.norm(f"{name}.norm", x)))
        return self.node("Add", x, self.linear(f"{name}.down", wide))

    def times(self, x: str, factor: float) -> str:
        return self.node("Mul", x, self.constant(np.float32(factor)))

    def shaped(self, x: str, *shape: int) -> str:
        """0 keeps an axis as it is."""
        return self.node("Reshape", x, self.constant(np.array(shape)))

    def turned(self, x: str, *axes: int) -> str:
        return self.node("Transpose", x, perm=axes)

    def split(self, x: str, *sizes: int) -> list[str]:
        return self.nodes("Split", len(sizes), x, self.constant(np.array(sizes)), axis=1)

    def heads(self, x: str, *axes: int) -> str:
        """[rows, WIDTH] as [rows, HEADS, HEAD], with those axes in a new order."""
        return self.turned(self.shaped(x, 0, HEADS, HEAD), *axes)

    def scores(self, query: str, keys: str) -> str:
        """[HEADS, rows, nodes], from a query [rows, WIDTH] and keys [HEADS, HEAD, nodes]."""
        return self.times(self.node("MatMul", self.heads(query, 1, 0, 2), keys), HEAD**-0.5)

    def attended(self, attention: str, values: str) -> str:
        """[rows, WIDTH], from attention [HEADS, rows, nodes] and values [HEADS, nodes, HEAD]."""
        return self.shaped(self.turned(self.node("MatMul", attention, values), 1, 0, 2), 0, WIDTH)


def encoder(weights: Weights) -> bytes:
    """From a scene to what the decoder reads of it."""
    graph = _Layers(weights_of(ENCODER, weights))
    node = graph.node
    x = node("Add", graph.linear("vectors", "vectors", SCALE), graph.linear("traits", "traits", 3.0))
    inner = graph.linear("inner", node("Mul", node("Sub", "inner", "mean"), "scale"))
    others = node("Sub", node("Shape", x), node("Shape", inner))  # the nodes that are no words have no inner states
    x = node("Add", x, node("Pad", inner, node("Concat", graph.constant(np.array([0, 0])), others, axis=0)))
    pairs_turned = graph.turned("pairs", 0, 2, 1)
    for name in (f"layers.{at}" for at in range(LAYERS)):
        projected = graph.linear(f"{name}.project", graph.norm(f"{name}.norm", x))
        query, key, value, asked = graph.split(projected, WIDTH, WIDTH, WIDTH, HEADS * PAIR)
        asked = node("Add", graph.times(graph.shaped(asked, 0, HEADS, PAIR), 2), f"{name}.prior")
        by_relation = graph.turned(node("MatMul", asked, pairs_turned), 1, 0, 2)
        attention = node("Softmax", node("Add", graph.scores(query, graph.heads(key, 1, 2, 0)), by_relation))
        relations = graph.shaped(graph.times(node("MatMul", graph.turned(attention, 1, 0, 2), "pairs"), 2), 0, -1)
        found = node("Concat", graph.attended(attention, graph.heads(value, 1, 0, 2)), relations, axis=1)
        x = graph.feed(f"{name}.feed", node("Add", x, graph.linear(f"{name}.out", found)))
    nodes = graph.norm("norm", x)
    read = [node("Concat", "keywords.weight", graph.linear("pointed", nodes), axis=0), graph.linear("key", nodes)]
    for at in range(BLOCKS):
        key, value = graph.split(graph.linear(f"blocks.{at}.memory", nodes), WIDTH, WIDTH)
        read += [graph.heads(key, 1, 2, 0), graph.heads(value, 1, 0, 2)]
    return graph.serialised(dict.fromkeys(["vectors", "traits", "inner", "pairs"], TensorProto.FLOAT), read)


def decoder(weights: Weights) -> bytes:
    """One step: from each last action and LSTM state to the next actions' scores and the new state."""
    graph = _Layers(weights_of(DECODER, weights))
    node = graph.node
    x, (hidden, cell) = node("Gather", "inputs", "actions"), graph.split("states", WIDTH, WIDTH)
    gates = node("Add", graph.linear("lstm", x, part="_ih_l0"), graph.linear("lstm", hidden, part="_hh_l0"))
    admit, keep, new, show = graph.split(gates, *[WIDTH] * 4)
    cell = node("Add", node("Mul", node("Sigmoid", keep), cell), node("Mul", node("Sigmoid", admit), node("Tanh", new)))
    hidden = node("Mul", node("Sigmoid", show), node("Tanh", cell))
    x, seen = node("Add", x, graph.times(hidden, 3)), graph.shaped("seen", -1, SEEN)
    for at in range(BLOCKS):
        name = f"blocks.{at}"
        scores = graph.scores(graph.linear(f"{name}.query", graph.norm(f"{name}.norm", x)), f"keys{at}")
        by_trail = node("Reshape", graph.turned(graph.linear(f"{name}.seen", seen, 4.0), 1, 0), node("Shape", scores))
        found = graph.attended(node("Softmax", node("Add", scores, by_trail)), f"values{at}")
        x = graph.feed(f"{name}.feed", node("Add", x, graph.linear(f"{name}.out", found)))
    keywords, query, asked = graph.split(graph.linear("choose", graph.norm("last", x)), KEYWORDS, WIDTH, SEEN)
    by_trail = graph.shaped(node("MatMul", "seen", graph.shaped(asked, 0, SEEN, 1)), 0, -1)
    pointers = node("Add", node("Gemm", query, "pointer_keys", alpha=WIDTH**-0.5, transB=1), by_trail)
    sources = {"actions": TensorProto.INT64} | dict.fromkeys(["states", "seen", *READ], TensorProto.FLOAT)
    return graph.serialised(sources, [node("Concat", keywords, pointers, axis=1), node("Concat", hidden, cell, axis=1)])


if __name__ == "__main__":
    ENCODER.write_bytes(encoder(load_file(WEIGHTS)))
    DECODER.write_bytes(decoder(load_file(WEIGHTS)))
