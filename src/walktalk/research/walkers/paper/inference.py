"""Both flows for one turn on a CPU: the same numbers as `flows.py`, with fewer products and no per-edge tensor."""

import math

import numpy as np
import torch
from torch import Tensor

from walktalk.compiled import kernel
from walktalk.graph.arrays import Ints
from walktalk.research.walkers.paper.flows import Edges, Inflow, Outflow
from walktalk.text.encoder import Floats

SLOPE = np.float32(0.01)  # of the leaky ReLU


class Inference:
    """A state is h = g·Whᵀ + c for what was gathered, g, so each product with h is folded into one with g."""

    @torch.no_grad()
    def __init__(self, inflow: Inflow, outflow: Outflow, relations: Tensor) -> None:
        self._heads, dim = inflow.heads, relations.shape[1]
        self._gather, self._context = inflow.w_h.weight[:, :dim], inflow.w_h.weight[:, dim:]
        self._in = torch.cat([inflow.w_q.weight, inflow.w_k.weight, inflow.w_m.weight]).T
        self._out = torch.cat([outflow.w_q.weight, outflow.w_k.weight]).T
        self._in_folded, self._out_folded = self._gather.T @ self._in, self._gather.T @ self._out
        self._in_relations, self._out_relations = self._split(relations @ self._in), self._split(relations @ self._out)

    @torch.no_grad()
    def flow(self, h: Tensor, edges: Edges, context: Tensor, start: Floats, hops: int) -> tuple[Floats, Floats]:
        """From first states [N, d] and a⁰, to the node attention [hops + 1, N] and the edge attention [hops, E]."""
        head, relation, tail = (column.numpy() for column in edges)
        c, size = self._context @ context, len(h)
        nodes, flows = np.zeros((hops + 1, size), np.float32), np.zeros((hops, len(head)), np.float32)
        nodes[0], parts = start, h @ self._in
        for hop in range(hops):
            gathered = torch.zeros_like(h)
            own = self._split(parts)
            shares = self._softmax(own, self._in_relations, tail, relation, head)  # (3)
            _gather(own, self._in_relations, head, relation, tail, shares, self._split(gathered))  # (1), (2), (4)

            live = np.flatnonzero(nodes[hop, head])  # the others carry nothing, and their ends need no product
            used = np.zeros(size, dtype=bool)
            used[tail[live]] = True
            own, row = self._split(torch.addmm(c @ self._out, gathered[used], self._out_folded)), used.cumsum() - 1
            shares = self._softmax(own, self._out_relations, row[head[live]], relation[live], row[tail[live]])  # (8)
            flows[hop, live] = shares.mean(axis=1) * nodes[hop, head[live]]  # (7)
            nodes[hop + 1] = np.bincount(tail, flows[hop], size)
            if hop + 1 < hops:
                parts = torch.addmm(c @ self._in, gathered, self._in_folded)  # (5)
        return nodes, flows

    def _split(self, products: Tensor) -> Floats:
        """[rows, query, key and so on, heads, d / heads]"""
        return products.numpy().reshape(len(products), -1, self._heads, len(self._gather) // self._heads)

    def _softmax(self, own: Floats, relations: Floats, asking: Ints, relation: Ints, answering: Ints) -> Floats:
        """A softmax over the edges of each querying node: [edges, heads]."""
        shares, peaks = np.empty((len(asking), self._heads), "f4"), np.full((len(own), self._heads), -np.inf, "f4")
        _attend(own, relations, asking, relation, answering, shares, peaks, np.zeros_like(peaks))
        return shares


@kernel
def _attend(
    own: Floats,
    relations: Floats,
    asking: Ints,
    relation: Ints,
    answering: Ints,
    shares: Floats,
    peaks: Floats,
    totals: Floats,
) -> None:
    heads, width = own.shape[2:]
    for edge in range(len(asking)):
        i, r, j = asking[edge], relation[edge], answering[edge]
        for k in range(heads):
            logit = np.float32(0)
            for n in range(width):
                logit += own[i, 0, k, n] * (own[j, 1, k, n] + relations[r, 1, k, n])
            shares[edge, k] = logit = logit if logit > 0 else SLOPE * logit
            peaks[i, k] = logit if logit > peaks[i, k] else peaks[i, k]
    for edge in range(len(asking)):
        for k in range(heads):
            below = shares[edge, k] - peaks[asking[edge], k]
            shares[edge, k] = math.exp(below) if below < 0 else 1
            totals[asking[edge], k] += shares[edge, k]
    for edge in range(len(asking)):
        for k in range(heads):
            shares[edge, k] /= totals[asking[edge], k]


@kernel
def _gather(
    own: Floats, relations: Floats, head: Ints, relation: Ints, tail: Ints, shares: Floats, gathered: Floats
) -> None:
    heads, width = own.shape[2:]
    for edge in range(len(head)):
        i, r, j = head[edge], relation[edge], tail[edge]
        for k in range(heads):
            share = shares[edge, k]
            for n in range(width):
                gathered[j, 0, k, n] += share * (own[i, 2, k, n] + relations[r, 2, k, n])
