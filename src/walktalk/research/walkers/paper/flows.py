"""Equations 1 to 8. N nodes, E edges, K heads, d features.

Each per-edge product is factored: W(h + r) = Wh + Wr, one product a node and one a relation.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from walktalk.research.walkers.paper.products import edge_dots, edge_sums
from walktalk.training.nn.segment import segment_softmax, segment_sum


class Edges(NamedTuple):
    """Edge `e` goes from node `head[e]` to node `tail[e]`. Every node has a self-loop."""

    head: Tensor  # [E]
    relation: Tensor  # [E]
    tail: Tensor  # [E]


class Inflow(nn.Module):
    """Section 3.3: each node gathers from its incoming neighbours, then takes in the dialogue."""

    def __init__(self, dim: int, heads: int, context: int) -> None:
        super().__init__()
        self.heads = heads
        self.w_m, self.w_q, self.w_k = (nn.Linear(dim, dim, bias=False) for _ in range(3))
        self.w_h = nn.Linear(dim + context, dim, bias=False)

    def initialise_apart(self) -> None:
        """Draw W_h's two blocks as two layers. As one, the context's many columns drown the node's few."""
        dim = self.w_h.out_features
        for block in (self.w_h.weight.data[:, :dim], self.w_h.weight.data[:, dim:]):
            bound = block.shape[1] ** -0.5  # as in `nn.Linear`
            block.uniform_(-bound, bound)

    def forward(self, h: Tensor, r: Tensor, edges: Edges, context: Tensor, turn: Tensor) -> Tensor:
        """From h [N, d], r [relations, d], context [turns, c] and the first M nodes' turns, to their next h [M, d]."""
        size, dim = len(turn), h.shape[1]
        ends = edges.tail, edges.relation, edges.head
        products = self.w_q(h[:size]), self.w_k(h), self.w_k(r), self.w_m(h), self.w_m(r)
        q, k_h, k_r, m_h, m_r = (rows.unflatten(1, (self.heads, -1)) for rows in products)
        attention = segment_softmax(F.leaky_relu(edge_dots(q, k_h, k_r, ends)), edges.tail, size)  # (3): [E, K]
        gathered = edge_sums(attention, m_h, m_r, ends, size).flatten(1)  # (1), (2), (4)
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
        senders, sender = torch.unique(head, return_inverse=True)
        products = self.w_q(h.index_select(0, senders)), self.w_k(h), self.w_k(r)
        q, k_h, k_r = (rows.unflatten(1, (self.heads, -1)) for rows in products)
        scores = edge_dots(q, k_h, k_r, (sender, relation, tail))
        transition = segment_softmax(F.leaky_relu(scores), sender, len(senders)).mean(dim=1)  # (8)
        flow = transition * attention.index_select(0, head)  # (7)
        return segment_sum(flow, tail, len(attention)), segment_sum(flow, live, len(edges.head))
