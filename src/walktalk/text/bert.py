"""The forward pass of BERT and ALBERT, so that answering needs no `transformers` import."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from pydantic import BaseModel
from safetensors.torch import load_file
from torch import Tensor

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


class Bert:
    """A frozen encoder."""

    def __init__(self, folder: Path) -> None:
        self.config = BertConfig.model_validate_json((folder / "config.json").read_bytes())
        prefix = f"{self.config.model_type}."
        self.weights = {
            name.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): value.float()
            for name, value in load_file(folder / "model.safetensors").items()
        }
        prefix, attending, feeding = _BLOCKS[self.config.model_type]
        self.blocks = [
            [prefix.format(at) + part for part in (*attending, *feeding)] for at in range(self.config.num_hidden_layers)
        ]

    @property
    def device(self) -> torch.device:
        return next(iter(self.weights.values())).device

    def on(self, device: torch.device) -> "Bert":
        other = copy.copy(self)
        other.weights = {name: weight.to(device) for name, weight in self.weights.items()}
        return other

    def changed(self, changes: Mapping[str, Tensor]) -> "Bert":
        """A copy with these matrices added to the linear layers of the same names."""
        other = copy.copy(self)
        other.weights = self.weights | {
            f"{n}.weight": self.weights[f"{n}.weight"] + d.to(self.device) for n, d in changes.items()
        }
        return other

    def linear_layers(self) -> dict[str, torch.Size]:
        """The blocks' linear layers, each with its outputs and inputs."""
        matrices = {name: weight for name, weight in self.weights.items() if weight.dim() == 2}
        return {name.removesuffix(".weight"): w.shape for name, w in matrices.items() if name.startswith("encoder.")}

    def states(self, ids: list[list[int]]) -> NDArray[np.float32]:
        """The same as calling it, for texts of one length, wherever the weights are."""
        return self(torch.tensor(ids, device=self.device)).cpu().numpy()

    def __call__(self, ids: Tensor, positions: Tensor | None = None, visible: Tensor | None = None) -> Tensor:
        """Token ids [batch, length] to last-layer states [batch, length, hidden].

        Several texts can share a row, given each token's position in its own and what it sees [batch, length, length].
        """
        weights, config = self.weights, self.config
        batch, length = ids.shape
        x = (
            weights["embeddings.word_embeddings.weight"][ids]
            + weights["embeddings.position_embeddings.weight"][slice(length) if positions is None else positions]
            + weights["embeddings.token_type_embeddings.weight"][0]
        )
        x = self._norm(x, "embeddings.LayerNorm")
        if config.model_type == "albert":
            x = self._linear(x, "encoder.embedding_hidden_mapping_in")
        for attention, merge, merge_norm, up, down, down_norm in self.blocks:
            query, key, value = (
                self._linear(x, f"{attention}.{part}")
                .view(batch, length, config.num_attention_heads, -1)
                .transpose(1, 2)
                for part in ("query", "key", "value")
            )
            mixed = F.scaled_dot_product_attention(query, key, value, None if visible is None else visible[:, None])
            mixed = mixed.transpose(1, 2).reshape(batch, length, -1)
            x = self._norm(x + self._linear(mixed, merge), merge_norm)
            wide = F.gelu(self._linear(x, up), approximate="tanh" if config.hidden_act == "gelu_new" else "none")
            x = self._norm(x + self._linear(wide, down), down_norm)
        return x

    def _linear(self, x: Tensor, name: str) -> Tensor:
        return F.linear(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _norm(self, x: Tensor, name: str) -> Tensor:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return F.layer_norm(x, x.shape[-1:], weight, bias, self.config.layer_norm_eps)
