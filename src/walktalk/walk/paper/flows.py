"""Equations 1 to 8. N nodes, E edges, K heads, d features.

Each per-edge product is factored: W(h + r) = Wh + Wr, one product a node and one a relation.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from walktalk.nn.segment import segment_softmax, segment_sum


class Edges(NamedTuple):
    """Edge `e` goes from node `head[e]` to node `tail[e]`. Every node has a self-loop."""

    head: Tensor  # [E]
    relation: Tensor  # [E]
    tail: Tensor  # [E]


def _per_edge(layer: nn.Module, h: Tensor, nodes: Tensor, r: Tensor, relations: Tensor) -> Tensor:
    product: Tensor = layer(h).index_select(0, nodes) + layer(r).index_select(0, relations)
    return product


class Inflow(nn.Module):
    """Section 3.3: each node gathers from its incoming neighbours, then takes in the dialogue."""

    def __init__(self, dim: int, heads: int, context: int) -> None:
        super().__init__()
        self.heads = heads
        self.w_m, self.w_q, self.w_k = (nn.Linear(dim, dim, bias=False) for _ in range(3))
        self.w_h = nn.Linear(dim + context, dim, bias=False)

    def forward(self, h: Tensor, r: Tensor, edges: Edges, context: Tensor, turn: Tensor) -> Tensor:
        """h [N, d], r [relations, d], context [turns, c] and each node's turn [N], to the next h [N, d]."""
        size, dim = h.shape
        split = (len(edges.head), self.heads, -1)
        messages = _per_edge(self.w_m, h, edges.head, r, edges.relation).view(split)  # (1)
        keys = _per_edge(self.w_k, h, edges.head, r, edges.relation).view(split)
        queries = self.w_q(h).index_select(0, edges.tail).view(split)
        attention = segment_softmax(F.leaky_relu((queries * keys).sum(dim=2)), edges.tail, size)  # (3): [E, K]
        gathered = segment_sum((attention[..., None] * messages).flatten(1), edges.tail, size)  # (2) and (4)
        for_nodes, for_context = self.w_h.weight[:, :dim], self.w_h.weight[:, dim:]
        return F.linear(gathered, for_nodes) + F.linear(context, for_context).index_select(0, turn)  # (5)


class Outflow(nn.Module):
    """Section 3.4: each node hands its attention on along its outgoing edges."""

    def __init__(self, dim: int, heads: int, context: int) -> None:
        super().__init__()
        self.heads = heads
        self.w_init = nn.Linear(context, dim, bias=False)
        self.w_q, self.w_k = (nn.Linear(dim, dim, bias=False) for _ in range(2))

    def start(self, h: Tensor, starts: Tensor, context: Tensor, turn: Tensor) -> Tensor:
        """(6): the attention a⁰ [N], zero outside `starts`."""
        logits = (self.w_init(context)[turn[starts]] * h[starts]).sum(dim=1)
        return segment_sum(segment_softmax(logits, turn[starts], len(context)), starts, len(h))

    def forward(self, h: Tensor, r: Tensor, edges: Edges, attention: Tensor) -> tuple[Tensor, Tensor]:
        """Node attention [N] to the next step's node attention [N] and edge attention [E]."""
        live = torch.nonzero(attention[edges.head] > 0).squeeze(1)  # the others carry nothing
        head, relation, tail = (column[live] for column in edges)
        split = (len(live), self.heads, -1)
        queries = self.w_q(h).index_select(0, head).view(split)
        keys = _per_edge(self.w_k, h, tail, r, relation).view(split)
        transition = segment_softmax(F.leaky_relu((queries * keys).sum(dim=2)), head, len(h)).mean(dim=1)  # (8)
        flow = transition * attention.index_select(0, head)  # (7)
        return segment_sum(flow, tail, len(h)), segment_sum(flow, live, len(edges.head))
