"""A checkpoint's forward pass as an ONNX model. Only converting imports this, since `onnx` is slow to import."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from walktalk.text.checkpoint import Checkpoint, Floats

CONTRIB = "com.microsoft"  # the domain of ONNX Runtime's own fused operators
OPSET, IR_VERSION = 17, 8
LARGEST_WEIGHT = 63  # at 127, a pair of products overflows on processors without VNNI


class GraphBuilder:
    """Collects an ONNX graph's nodes and constants, and names them."""

    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, value: NDArray[Any] | np.generic) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self._constants)}"))
        return self._constants[-1].name

    def external(self, name: str, shape: Sequence[int]) -> None:
        """Declare a float32 constant whose value is given when a session is opened."""
        tensor = TensorProto(name=name, dims=shape, data_type=TensorProto.FLOAT, data_location=TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value=name)
        self._constants.append(tensor)

    def node(self, operator: str, *inputs: str, **options: Any) -> str:
        """Add an operator, and return its output's name."""
        return self.nodes(operator, 1, *inputs, **options)[0]

    def nodes(self, operator: str, count: int, *inputs: str, **options: Any) -> list[str]:
        """Add an operator with several outputs, and return their names."""
        names = [f"n{len(self._nodes)}" + "'" * at for at in range(count)]
        self._nodes.append(helper.make_node(operator, inputs, names, **options))
        return names

    def serialised(self, sources: Mapping[str, int], results: Sequence[str]) -> bytes:
        """`sources` are the inputs, each with its `TensorProto` type."""
        first = [helper.make_tensor_value_info(name, kind, None) for name, kind in sources.items()]
        last = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in results]
        graph = helper.make_graph(self._nodes, "encoder", first, last, self._constants)
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(CONTRIB, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION).SerializeToString())


def to_onnx(checkpoint: Checkpoint, adapter: Mapping[str, Floats], int8: bool) -> bytes:
    """From the summed embeddings `x` [batch, length, width] to each layer's states [batch, length, hidden].

    With `int8`, the linear layers use int8 matrix multiplication. Each token is scaled by itself, and sums of
    integers are exact, so a text's states do not depend on its batch.
    """
    graph, config, weights = GraphBuilder(), checkpoint.config, checkpoint.adapted_weights(adapter)
    node, constant = graph.node, graph.constant
    one, zero_point, per_step = constant(np.float32(1)), constant(np.uint8(128)), constant(np.float32(1 / 127))

    @cache  # ALBERT's blocks share their weights
    def stored(name: str) -> str:
        return constant(weights[name].T)

    @cache
    def quantised_weight(name: str) -> tuple[str, str]:
        scale = np.maximum(np.abs(weights[name]).max(axis=1), np.float32(1e-12)) / LARGEST_WEIGHT
        return constant(np.rint(weights[name] / scale[:, None]).astype(np.int8).T), constant(scale)

    @cache  # the query, key and value share their input
    def quantised_input(x: str) -> tuple[str, str]:
        step = node("Mul", node("ReduceMax", node("Abs", x), axes=[2]), per_step)
        return node("QuantizeLinear", node("Div", x, step), one, zero_point), step

    def linear(x: str, name: str) -> str:
        if not int8:
            return node("Add", node("MatMul", x, stored(f"{name}.weight")), stored(f"{name}.bias"))
        (integers, step), (weight, scale) = quantised_input(x), quantised_weight(f"{name}.weight")
        product = node("MatMulIntegerToFloat", integers, weight, one, scale, zero_point, domain=CONTRIB)
        return node("Add", node("Mul", product, step), stored(f"{name}.bias"))

    def norm(x: str, name: str) -> str:
        weight, bias = stored(f"{name}.weight"), stored(f"{name}.bias")
        return node("LayerNormalization", x, weight, bias, epsilon=float(config.layer_norm_eps))

    x = norm("x", "embeddings.LayerNorm")
    if config.model_type == "albert":
        x = linear(x, "encoder.embedding_hidden_mapping_in")
    layers = []
    for block in checkpoint.blocks:
        parts = [linear(x, f"{block.attention}.{part}") for part in ("query", "key", "value")]
        mixed = node("MultiHeadAttention", *parts, domain=CONTRIB, num_heads=config.num_attention_heads)
        x = norm(node("Add", x, linear(mixed, block.merge)), block.merge_norm)
        wide = node("FastGelu" if config.hidden_act == "gelu_new" else "Gelu", linear(x, block.up), domain=CONTRIB)
        x = norm(node("Add", x, linear(wide, block.down)), block.down_norm)
        layers.append(x)
    return graph.serialised({"x": TensorProto.FLOAT}, layers)
