"""The parser's network in torch. `understand/parser/network.py` runs the same weights, by `to_onnx.py`.

An encoder of relation-aware attention (Shaw and others, NAACL 2018; RAT-SQL) reads the scene's nodes. An LSTM reads the
actions so far, attends to the nodes, and scores the keywords and a pointer at each node.
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from walktalk.training.parser.batch import Batch
from walktalk.understand.parser.features import PAIR, TRAITS
from walktalk.understand.parser.grammar import KEYWORDS, K
from walktalk.understand.parser.network import BLOCKS, HEADS, LAYERS, SCALE, SEEN, WIDTH, Weights

DROPOUT, VECTOR_DROPOUT = 0.1, 0.15  # of the decoder's states; of a node's whole vector


class FeedForward(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.up, self.down = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        found: Tensor = x + self.down(functional.relu(self.up(self.norm(x))))
        return found


class RelationAware(nn.Module):
    """Each head asks for a kind of relation as well as for a kind of node, and reports the relations that it found."""

    def __init__(self) -> None:
        super().__init__()
        self.norm, self.project = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH + HEADS * PAIR)
        self.out, self.feed = nn.Linear(WIDTH + HEADS * PAIR, WIDTH), FeedForward()
        self.prior = nn.Parameter(2 * torch.randn(HEADS, PAIR).clamp(min=-0.25))

    def forward(self, x: Tensor, pairs: Tensor, padding: Tensor) -> Tensor:
        """x [batch, nodes, WIDTH]; pairs [batch, nodes, nodes, PAIR]; padding [batch, 1, 1, nodes]."""
        *parts, asked = self.project(self.norm(x)).split([WIDTH] * 3 + [HEADS * PAIR], dim=-1)
        query, key, value = (part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in parts)
        by_relation = (2 * asked.unflatten(-1, (HEADS, PAIR)) + self.prior) @ pairs.transpose(-1, -2)
        scores = query * (WIDTH // HEADS) ** -0.5 @ key.transpose(-1, -2) + by_relation.transpose(1, 2) + padding
        attention = scores.softmax(-1)  # [batch, HEADS, nodes, nodes]
        found = [(attention @ value).transpose(1, 2).flatten(2), 2 * (attention.transpose(1, 2) @ pairs).flatten(2)]
        result: Tensor = self.feed(x + self.out(torch.cat(found, dim=-1)))
        return result


class CrossAttention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.query, self.memory = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, 2 * WIDTH)
        self.seen, self.out, self.feed = nn.Linear(SEEN, HEADS), nn.Linear(WIDTH, WIDTH), FeedForward()

    def forward(self, x: Tensor, nodes: Tensor, seen: Tensor, padding: Tensor) -> Tensor:
        parts = self.query(self.norm(x)), *self.memory(nodes).chunk(2, dim=-1)
        query, key, value = (part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in parts)
        scores = query * (WIDTH // HEADS) ** -0.5 @ key.transpose(-1, -2) + 4 * self.seen(seen).permute(0, 3, 1, 2)
        result: Tensor = self.feed(x + self.out(((scores + padding).softmax(-1) @ value).transpose(1, 2).flatten(2)))
        return result


class Network(nn.Module):
    def __init__(self, dim: int) -> None:
        super().__init__()
        self.vectors, self.traits = nn.Linear(2 * dim, WIDTH), nn.Linear(len(TRAITS), WIDTH)
        self.inner = nn.Linear(2 * dim, WIDTH)
        self.mean, self.scale = nn.Buffer(torch.zeros(2 * dim)), nn.Buffer(torch.ones(2 * dim))
        self.layers, self.norm = nn.ModuleList(RelationAware() for _ in range(LAYERS)), nn.LayerNorm(WIDTH)
        self.keywords, self.pointed = nn.Embedding(KEYWORDS, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.lstm = nn.LSTM(WIDTH, WIDTH, batch_first=True)
        self.blocks, self.last = nn.ModuleList(CrossAttention() for _ in range(BLOCKS)), nn.LayerNorm(WIDTH)
        self.choose, self.key = nn.Linear(WIDTH, KEYWORDS + WIDTH + SEEN), nn.Linear(WIDTH, WIDTH)

    def fit_statistics(self, batch: Batch) -> None:
        """A few dimensions of the encoder's inner states are far larger than the rest, so each is standardised."""
        states = batch.inner[batch.traits[:, : batch.inner.shape[1], 0] > 0]
        self.mean.copy_(states.mean(0))
        self.scale.copy_(SCALE / states.shape[1] ** 0.5 / states.std(0))

    def _standardised(self, inner: Tensor) -> Tensor:
        found = (inner - self.mean) * self.scale
        return found * (torch.rand(*found.shape[:-1], 1) > VECTOR_DROPOUT / 2) if self.training else found

    def encode(self, batch: Batch) -> Tensor:
        vectors = batch.vectors
        if self.training:  # so that no one label is learned by heart
            vectors = vectors * (torch.rand(*vectors.shape[:-1], 1) > VECTOR_DROPOUT * batch.droppable[..., None])
        x = SCALE * self.vectors(vectors.flatten(2)) + 3 * self.traits(batch.traits)
        words = self.inner(self._standardised(batch.inner)) * batch.traits[:, : batch.inner.shape[1], :1]
        x = functional.dropout(
            x + functional.pad(words, (0, 0, 0, x.shape[1] - words.shape[1])), DROPOUT, self.training
        )
        for layer in self.layers:
            x = layer(x, batch.pairs, batch.padding)
        nodes: Tensor = self.norm(x)
        return nodes

    def forward(self, batch: Batch) -> Tensor:
        """Log-probabilities [batch, steps, KEYWORDS + nodes] of each action, given the right ones before it."""
        nodes = self.encode(batch)
        before = functional.pad(batch.actions[:, :-1], (1, 0), value=K.BEGIN)
        pointed = nodes.gather(1, (before - KEYWORDS).clamp(min=0)[..., None].expand(-1, -1, WIDTH))
        x = torch.where(
            (before >= KEYWORDS)[..., None], self.pointed(pointed), self.keywords(before.clamp(max=KEYWORDS - 1))
        )
        x = x + functional.dropout(self.lstm(x)[0], DROPOUT, self.training) * 3
        for block in self.blocks:
            x = block(x, nodes, batch.seen, batch.padding)
        x = functional.dropout(self.last(x), DROPOUT, self.training)
        keywords, query, asked = self.choose(x).split([KEYWORDS, WIDTH, SEEN], dim=-1)
        pointers = query @ self.key(nodes).transpose(1, 2) * WIDTH**-0.5 + (batch.seen @ asked[..., None])[..., 0]
        return torch.cat([keywords, pointers], dim=-1).masked_fill(~batch.allowed, -1e4).log_softmax(-1)

    def exported(self) -> Weights:
        return {name: value.detach().numpy().astype(np.float16) for name, value in self.state_dict().items()}

    def load(self, weights: Mapping[str, np.ndarray]) -> None:
        self.load_state_dict({name: torch.tensor(weights[name], dtype=torch.float32) for name in self.state_dict()})


def loss_of(scores: Tensor, batch: Batch) -> Tensor:
    """[batch]: minus the log-probability of the right actions."""
    right = scores.gather(2, batch.actions[..., None])[..., 0]
    first = scores[:, 0].masked_fill(~batch.firsts, -1e4).logsumexp(-1)
    return -first - right[:, 1:].sum(-1)
