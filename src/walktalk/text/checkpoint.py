"""A pretrained BERT or ALBERT model's configuration and weights, as Hugging Face stores them."""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

Floats = NDArray[np.float32]

# Where each architecture keeps a block's weights: attention, its output and norm, the feed-forward pair and its norm.
_BLOCKS = {
    "bert": (
        "encoder.layer.{}.",
        ("attention.self", "attention.output.dense", "attention.output.LayerNorm"),
        ("intermediate.dense", "output.dense", "output.LayerNorm"),
    ),
    "albert": (
        "encoder.albert_layer_groups.0.albert_layers.0.",
        ("attention", "attention.dense", "attention.LayerNorm"),
        ("ffn", "ffn_output", "full_layer_layer_norm"),
    ),
}


class BertConfig(BaseModel):
    """The part of a Hugging Face `config.json` that the forward pass depends on."""

    model_type: Literal["bert", "albert"]
    hidden_size: int
    num_hidden_layers: int
    num_attention_heads: int
    max_position_embeddings: int
    hidden_act: Literal["gelu", "gelu_new"]
    layer_norm_eps: float = 1e-12
    position_embedding_type: Literal["absolute"] = "absolute"
    num_hidden_groups: Literal[1] = 1
    inner_group_num: Literal[1] = 1


class Block(NamedTuple):
    """The names of one transformer block's layers."""

    attention: str  # the prefix of `query`, `key` and `value`
    merge: str
    merge_norm: str
    up: str
    down: str
    down_norm: str


class Checkpoint:
    """Held in memory, in float32, so that nothing depends on the folder once it has been read."""

    def __init__(self, folder: Path) -> None:
        self._config_json = (folder / "config.json").read_bytes()
        self.config = BertConfig.model_validate_json(self._config_json)
        self.weights: dict[str, Floats] = {
            name.removeprefix(f"{self.config.model_type}.").replace(".gamma", ".weight").replace(".beta", ".bias"): (
                value.astype(np.float32, copy=False)
            )
            for name, value in _stored(folder / "model.safetensors").items()
            if not name.endswith("position_ids")
        }
        prefix, attending, feeding = _BLOCKS[self.config.model_type]
        self.blocks = [
            Block(*(prefix.format(at) + part for part in (*attending, *feeding)))
            for at in range(self.config.num_hidden_layers)
        ]
        needed = [f"embeddings.{table}_embeddings" for table in ("word", "position", "token_type")]
        needed += [name for block in self.blocks for name in (f"{block.attention}.query", *block[1:])]
        if missing := [name for name in needed if f"{name}.weight" not in self.weights]:
            raise KeyError(f"it has no weights for {missing[0]}")

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the weights' names and values, whatever the layout of their file."""
        return digest_of(self.weights)

    def linear_layers(self) -> dict[str, tuple[int, ...]]:
        """The shape of each linear layer in the blocks: its outputs and its inputs."""
        matrices = {name: weight for name, weight in self.weights.items() if weight.ndim == 2}
        return {name.removesuffix(".weight"): w.shape for name, w in matrices.items() if name.startswith("encoder.")}

    def adapted_weights(self, adapter: Mapping[str, Floats]) -> dict[str, Floats]:
        """The weights with a low-rank change (LoRA) merged in: `LAYER.up @ LAYER.down` is added to each LAYER."""
        layers = [name.removesuffix(".down") for name in adapter if name.endswith(".down")]
        return self.weights | {
            f"{name}.weight": self.weights[f"{name}.weight"] + adapter[f"{name}.up"] @ adapter[f"{name}.down"]
            for name in layers
        }

    def save(self, folder: Path) -> None:
        (folder / "config.json").write_bytes(self._config_json)
        save_file(self.weights, folder / "model.safetensors", {"format": "pt"})


def _stored(file: Path) -> dict[str, NDArray[Any]]:
    with safe_open(file, "np") as stored:
        kinds = {stored.get_slice(name).get_dtype() for name in stored.keys()}  # noqa: SIM118 (it is no dict)
    if not kinds <= {"F32", "F16", "I64"}:
        import ml_dtypes  # noqa: F401 (gives NumPy the bfloat16 that some models are stored in, and is slow to import)
    return load_file(file)


def digest_of(arrays: Mapping[str, Floats]) -> str:
    digest = hashlib.sha256()
    for name in sorted(arrays):
        digest.update(name.encode())
        digest.update(np.ascontiguousarray(arrays[name]).data)
    return digest.hexdigest()
