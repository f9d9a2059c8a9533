"""The forward pass of BERT and ALBERT in torch: to train an adapter through, and to encode on a GPU."""

from collections import deque
from collections.abc import Iterator, Mapping

import torch
import torch.nn.functional as F
from torch import Tensor

from walktalk.text.checkpoint import Checkpoint, Floats


class Bert:
    """A frozen encoder."""

    def __init__(self, checkpoint: Checkpoint, adapter: Mapping[str, Floats], device: str = "cpu") -> None:
        self.config, self.blocks = checkpoint.config, checkpoint.blocks
        weights = checkpoint.adapted_weights(adapter)
        self.weights = {name: torch.from_numpy(weight).to(device) for name, weight in weights.items()}

    @property
    def device(self) -> torch.device:
        return next(iter(self.weights.values())).device

    def layers(self, ids: list[list[int]]) -> list[Floats]:
        """Token ids of texts of one length, to each layer's states as a NumPy array."""
        return [states.cpu().numpy() for states in self._layers(torch.tensor(ids, device=self.device), None, None)]

    def __call__(self, ids: Tensor, positions: Tensor | None = None, visible: Tensor | None = None) -> Tensor:
        """Token ids [batch, length] to last-layer states [batch, length, hidden].

        Several texts can share a row, given each token's position in its own and what it sees [batch, length, length].
        """
        return deque(self._layers(ids, positions, visible), maxlen=1)[0]

    def _layers(self, ids: Tensor, positions: Tensor | None, visible: Tensor | None) -> Iterator[Tensor]:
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
            yield x

    def _linear(self, x: Tensor, name: str) -> Tensor:
        return F.linear(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _norm(self, x: Tensor, name: str) -> Tensor:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return F.layer_norm(x, x.shape[-1:], weight, bias, self.config.layer_norm_eps)
