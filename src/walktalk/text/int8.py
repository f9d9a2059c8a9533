"""The encoder's forward pass in ONNX Runtime, with whole-number products."""

import os
from functools import cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from walktalk.text.bert import Bert
from walktalk.text.onnx import CONTRIB, OnnxGraph

LARGEST_WEIGHT = 63  # at 127, a pair of products overflows on processors without VNNI
_TABLES = ("word", "position", "token_type")


class Int8Bert:
    """Each token is scaled by itself, and sums of whole numbers are exact, so a text's states ignore its batch."""

    def __init__(self, model: Bert) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read on import; by default it reports to its makers
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = torch.get_num_threads(), 3
        options.add_session_config_entry("session.force_spinning_stop", "1")  # leave the cores free between runs
        self._words, self._positions, kinds = (
            model.weights[f"embeddings.{t}_embeddings.weight"].numpy() for t in _TABLES
        )
        self._positions = self._positions + kinds[0]
        self._session = onnxruntime.InferenceSession(_described(model), options, ["CPUExecutionProvider"])

    def states(self, ids: list[list[int]]) -> NDArray[np.float32]:
        embedded = self._words[np.array(ids)] + self._positions[: len(ids[0])]
        found: NDArray[np.float32] = self._session.run(None, {"x": embedded})[0]
        return found


def _described(model: Bert) -> bytes:
    """`Bert.__call__` after the embeddings, as an ONNX model."""
    graph, config = OnnxGraph(), model.config
    node, constant = graph.node, graph.constant
    one, middle, per_step = constant(np.float32(1)), constant(np.uint8(128)), constant(np.float32(1 / 127))

    def array(name: str) -> NDArray[Any]:
        return model.weights[name].numpy()

    @cache  # ALBERT's blocks share their weights
    def layer(name: str) -> tuple[str, str, str]:
        weight = array(f"{name}.weight")
        scale = np.maximum(np.abs(weight).max(axis=1), np.float32(1e-12)) / LARGEST_WEIGHT
        whole = np.rint(weight / scale[:, None]).astype(np.int8)
        return constant(whole.T), constant(scale), constant(array(f"{name}.bias"))

    @cache
    def quantised(x: str) -> tuple[str, str]:
        step = node("Mul", node("ReduceMax", node("Abs", x), axes=[2]), per_step)
        return node("QuantizeLinear", node("Div", x, step), one, middle), step

    def linear(x: str, name: str) -> str:
        (whole, step), (weight, scale, bias) = quantised(x), layer(name)
        product = node("MatMulIntegerToFloat", whole, weight, one, scale, middle, domain=CONTRIB)
        return node("Add", node("Mul", product, step), bias)

    def norm(x: str, name: str) -> str:
        weights = (constant(array(f"{name}.{part}")) for part in ("weight", "bias"))
        return node("LayerNormalization", x, *weights, epsilon=float(config.layer_norm_eps))

    x = norm("x", "embeddings.LayerNorm")
    if config.model_type == "albert":
        x = linear(x, "encoder.embedding_hidden_mapping_in")
    for attention, merge, merge_norm, up, down, down_norm in model.blocks:
        parts = [linear(x, f"{attention}.{part}") for part in ("query", "key", "value")]
        mixed = node("MultiHeadAttention", *parts, domain=CONTRIB, num_heads=config.num_attention_heads)
        x = norm(node("Add", x, linear(mixed, merge)), merge_norm)
        wide = node("FastGelu" if config.hidden_act == "gelu_new" else "Gelu", linear(x, up), domain=CONTRIB)
        x = norm(node("Add", x, linear(wide, down)), down_norm)
    return graph.serialised(x)
