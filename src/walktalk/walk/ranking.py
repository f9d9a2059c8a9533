"""The exact best routes under a chain of transition probabilities, by best-first search."""

from typing import NamedTuple

import numpy as np

from walktalk.compiled import Array, hash_set, helper, kernel, place_of
from walktalk.graph import Route
from walktalk.graph.arrays import Ints
from walktalk.graph.graph import Rows
from walktalk.graph.scope import Scope
from walktalk.walk.prefixes import STOP, Odds, Prefixes, Transition

FIRST_WAVE = 8  # walks that are expanded together
LARGEST_WAVES = 16, 64  # for a small k and a large one: a larger wave takes more walks that turn out not to matter
ESTIMATED = 0.1  # an estimated edge ends its walk with this share, or a hub's many equal ones would all be expanded
END, HOPS, DONE, START = range(4)  # a walk's columns; its edges follow


class Frontier(NamedTuple):
    """Every walk that was met, and a heap of those that have not been expanded, the likeliest on top."""

    walks: Ints  # [room, START + 1 + hops]
    odds: Odds  # [room]
    heap: Ints  # [room]
    sizes: Ints  # how many walks, and how many of them in the heap

    def with_room(self, more: int) -> "Frontier":
        if self.sizes[0] + more <= len(self.odds):
            return self

        def longer(array: Array) -> Array:
            return np.concatenate([array, np.empty((len(array) + more, *array.shape[1:]), array.dtype)])

        return Frontier(longer(self.walks), longer(self.odds), longer(self.heap), self.sizes)


def leading(odds: Odds, ends: Ints, k: int, targets: bool) -> Ints:
    """The places of the best `k` or, with `targets`, of the best until `k` ends differ."""
    order = np.argsort(-odds, kind="stable")
    places = np.sort(np.unique(ends[order], return_index=True)[1]) if targets else np.arange(len(order))
    return order[: places[k - 1] + 1] if len(places) >= k else order


def best_routes(
    scope: Scope, starts: Ints, attention: Odds, transition: Transition, hops: int, k: int, targets: bool
) -> list[tuple[Route, float]]:
    """A walk's probability only falls as it grows, so one below the k-th finished walk is never expanded."""
    graph, count = scope.graph, len(starts)
    frontier = Frontier(np.empty((0, START + 1 + hops), np.int64), np.empty(0), np.empty(0, np.int64), np.full(2, 0))
    frontier = frontier.with_room(count + 2048)
    frontier.walks[:count] = STOP
    frontier.walks[:count, START], frontier.walks[:count, HOPS:START] = starts, 0
    frontier.odds[:count], frontier.heap[:count] = attention, np.argsort(-attention, kind="stable")
    frontier.sizes[:] = count
    wave, largest = FIRST_WAVE, min(max(k // 2, LARGEST_WAVES[0]), LARGEST_WAVES[1])
    while True:
        most = min(k, int(frontier.sizes[1]))
        taken = np.empty((2, frontier.sizes[1]), dtype=np.int64)
        opened, passed = _take(frontier, most, targets, wave, hash_set(most), taken[0], taken[1])
        if not opened:
            best = taken[1, :passed]
            rows = zip(frontier.walks[best].tolist(), frontier.odds[best].tolist(), strict=True)
            return [(tuple(row[START + 1 : START + 1 + row[HOPS]]), chance) for row, chance in rows]
        parents = taken[0, :opened]
        walks = Prefixes.of(graph, frontier.walks[parents, START : START + 1 + frontier.walks[parents[0], HOPS]])
        edges, owners = walks.choices(graph)
        if len(edges):
            frontier, (shares, estimated) = frontier.with_room(len(edges)), transition(walks, edges, owners)
            enough = min(k, len(edges))
            _grow(frontier, graph.rows, scope.relations, scope.ends, parents[owners], edges, shares, estimated, enough)
        wave = min(2 * wave, largest)


@kernel
def _take(
    frontier: Frontier, k: int, targets: bool, wave: int, seen: Ints, opened: Ints, passed: Ints
) -> tuple[int, int]:
    """Go down the heap as far as the k-th finished walk, and take out a wave of open ones of one length.

    If there is none, `passed` holds the result.
    """
    walks, odds = frontier.walks, frontier.odds
    n_opened = n_passed = found = 0
    while frontier.sizes[1] > 0 and found < k and n_opened < wave:
        # Expanding a hub is dear, so an unlikely walk waits until the likely ones have raised the bar.
        if n_opened > 0 and odds[frontier.heap[0]] * wave * wave < odds[opened[0]]:
            break
        walk = _pop(frontier)
        if walks[walk, DONE]:
            place = place_of(seen, walks[walk, END])
            found += not targets or seen[place] == 0
            seen[place] = walks[walk, END] + 1
        elif n_opened == 0 or walks[walk, HOPS] == walks[opened[0], HOPS]:
            opened[n_opened] = walk
            n_opened += 1
            continue
        passed[n_passed] = walk
        n_passed += 1
    for at in range(n_passed):
        _push(frontier, passed[at])
    return n_opened, n_passed


@kernel
def _grow(
    frontier: Frontier,
    graph: Rows,
    walkable: Array,
    ends_in: Array,
    parents: Ints,
    edges: Ints,
    shares: Odds,
    estimated: Array,
    k: int,
) -> None:
    """Add the walk that each choice makes, unless it leaves the scope.

    One walk's estimated edges of one relation have equal odds and different ends, so only the first `k` can rank.
    """
    walks, equals = frontier.walks, 0
    for at in range(len(edges)):
        parent, edge, walk = parents[at], edges[at], frontier.sizes[0]
        if at and (parent != parents[at - 1] or graph.relation[edge] != graph.relation[edges[at - 1]]):
            equals = 0
        if estimated[at] and equals >= k:
            continue
        for column in range(walks.shape[1]):
            walks[walk, column] = walks[parent, column]
        if edge >= 0:
            walks[walk, HOPS] += 1
            walks[walk, START + walks[walk, HOPS]], walks[walk, END] = edge, graph.tail[edge]
        done = edge < 0 or estimated[at] or START + 1 + walks[walk, HOPS] == walks.shape[1]
        if (edge < 0 or walkable[graph.relation[edge]]) and (not done or ends_in[walks[walk, END]]):
            walks[walk, DONE], frontier.odds[walk] = (
                done,
                frontier.odds[parent] * shares[at] * (ESTIMATED if estimated[at] else 1.0),
            )
            frontier.sizes[0] += 1
            equals += estimated[at]
            _push(frontier, walk)


@helper
def _before(odds: Odds, walk: int, other: int) -> bool:
    return bool(odds[walk] > odds[other] or (odds[walk] == odds[other] and walk < other))


@helper
def _push(frontier: Frontier, walk: int) -> None:
    heap, at = frontier.heap, frontier.sizes[1]
    frontier.sizes[1] += 1
    while at > 0 and _before(frontier.odds, walk, heap[(at - 1) >> 1]):
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at] = walk


@helper
def _pop(frontier: Frontier) -> int:
    heap, size = frontier.heap, frontier.sizes[1] - 1
    top: int = heap[0]
    frontier.sizes[1], last, at = size, heap[size], 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and _before(frontier.odds, heap[child + 1], heap[child])
        if not _before(frontier.odds, heap[child], last):
            break
        heap[at] = heap[child]
        at = child
    heap[at] = last
    return top
