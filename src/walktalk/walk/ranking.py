"""The exact best routes under a chain of transition probabilities, by best-first search."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from walktalk.graph import Graph, Route
from walktalk.graph.arrays import Ints
from walktalk.graph.scope import Scope
from walktalk.walk.walker import Flow

STOP = -1  # the self-loop that ends a walk early
FIRST_WAVE = 8
LARGEST_WAVE = 64
TRACE_FLOOR = 1e-4

Odds = NDArray[np.float64]


@dataclass(frozen=True)
class Prefixes:
    """Walks of one length."""

    nodes: Ints  # [walks, hops + 1]
    edges: Ints  # [walks, hops]

    @classmethod
    def at(cls, starts: Ints) -> "Prefixes":
        return cls(starts[:, None].astype(np.int64), np.zeros((len(starts), 0), dtype=np.int64))

    def __getitem__(self, rows: Ints | NDArray[np.bool_]) -> "Prefixes":
        return Prefixes(self.nodes[rows], self.edges[rows])

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def hops(self) -> int:
        return int(self.edges.shape[1])

    def choices(self, graph: Graph) -> tuple[Ints, Ints]:
        """Each walk's next edges, and whose they are. One that has moved may `STOP`.

        No walk revisits an entity, or passes through a value.
        """
        edges, owners = graph.edges(self.nodes[:, -1])
        if not self.hops:
            return edges, owners
        fresh = (self.nodes[owners, :-1] != graph.edge_tail[edges, None]).all(axis=1)
        fresh &= graph.may_follow(self.edges[owners, -1], edges)
        return np.r_[edges[fresh], np.full(len(self), STOP)], np.r_[owners[fresh], np.arange(len(self))]

    def extended(self, graph: Graph, edges: Ints, owners: Ints) -> "Prefixes":
        return Prefixes(np.c_[self.nodes[owners], graph.edge_tail[edges]], np.c_[self.edges[owners], edges])


Transition = Callable[[Prefixes, Ints, Ints], Odds]  # the probability of each of the walks' choices


def _advance(
    scope: Scope, walks: Prefixes, odds: Odds, transition: Transition
) -> tuple[tuple[Prefixes, Odds], tuple[Prefixes, Odds]]:
    """One step of outflow: the walks that stop, and those that go on, each with its probability."""
    edges, owners = walks.choices(scope.graph)
    flow = odds[owners] * transition(walks, edges, owners) if len(edges) else np.zeros(0)
    stops = edges == STOP
    moves = ~stops & scope.walks(edges)
    return (walks[owners[stops]], flow[stops]), (walks.extended(scope.graph, edges[moves], owners[moves]), flow[moves])


def leading(odds: Odds, ends: Ints, k: int, targets: bool) -> tuple[Ints, bool]:
    """The places of the best `k` or, with `targets`, of the best until `k` ends differ; and whether there were `k`."""
    order = np.argsort(-odds, kind="stable")
    places = np.sort(np.unique(ends[order], return_index=True)[1]) if targets else np.arange(len(order))
    return (order[: places[k - 1] + 1], True) if len(places) >= k else (order, False)


def best_routes(
    scope: Scope, starts: Ints, attention: Odds, transition: Transition, hops: int, k: int, targets: bool
) -> list[tuple[Route, float]]:
    """A walk's probability only falls as it grows, so one below the k-th finished walk is never expanded."""
    unfinished = {0: (Prefixes.at(starts), attention)}
    routes, odds, ends = np.zeros((0, hops), dtype=np.int64), np.zeros(0), np.zeros(0, dtype=np.int64)
    bar, wave = -1.0, FIRST_WAVE
    while unfinished := {n: (w[p > bar], p[p > bar]) for n, (w, p) in unfinished.items() if (p > bar).any()}:
        length = max(unfinished, key=lambda n: unfinished[n][1].max())
        walks, chances = unfinished[length]
        order = np.argsort(-chances, kind="stable")
        # Expanding a hub is dear, so an unlikely walk waits until the likely ones have raised the bar.
        now = min(wave, int((chances >= chances[order[0]] / wave**2).sum()))
        unfinished[length] = walks[order[now:]], chances[order[now:]]
        stopped, (longer, flow) = _advance(scope, walks[order[:now]], chances[order[:now]], transition)
        finished = [stopped]
        if length + 1 == hops:
            finished.append((longer[flow > bar], flow[flow > bar]))
        else:
            old, old_flow = unfinished.get(length + 1, (longer[np.arange(0)], flow[:0]))
            merged = Prefixes(np.r_[old.nodes, longer.nodes], np.r_[old.edges, longer.edges])
            unfinished[length + 1] = merged, np.r_[old_flow, flow]
        for done, chance in finished:
            done, chance = done[fits := scope.ends_in(done.nodes[:, -1])], chance[fits]
            routes = np.r_[routes, np.c_[done.edges, np.full((len(done), hops - done.hops), STOP)]]
            odds, ends = np.r_[odds, chance], np.r_[ends, done.nodes[:, -1]]
        best, enough = leading(odds, ends, k, targets)
        routes, odds, ends = routes[best], odds[best], ends[best]
        bar = float(odds[-1]) if enough else bar
        wave = min(2 * wave, LARGEST_WAVE)
    return [(tuple(e for e in route if e != STOP), p) for route, p in zip(routes.tolist(), odds.tolist(), strict=True)]


def attention_flow(graph: Graph, starts: Ints, attention: Odds, transition: Transition, hops: int) -> list[Flow]:
    """Node and edge attention at each step (AttnIO, equation 7). A walk below `TRACE_FLOOR` stays where it is."""
    walks, odds = Prefixes.at(starts), attention
    resting: dict[int, float] = {}
    steps = [Flow(_totals(starts, odds, resting), {})]
    for _ in range(hops):
        moving = odds >= TRACE_FLOOR
        resting = _totals(walks.nodes[~moving, -1], odds[~moving], resting)
        (stopped, chance), (walks, odds) = _advance(Scope.of(graph), walks[moving], odds[moving], transition)
        resting = _totals(stopped.nodes[:, -1], chance, resting)
        steps.append(Flow(_totals(walks.nodes[:, -1], odds, resting), _totals(walks.edges[:, -1], odds, {})))
    return steps


def _totals(keys: Ints, values: Odds, onto: dict[int, float]) -> dict[int, float]:
    totals = dict(onto)
    for key, value in zip(keys.tolist(), values.tolist(), strict=True):
        totals[key] = totals.get(key, 0.0) + value
    return totals
