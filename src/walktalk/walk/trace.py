"""Where a chain of transition probabilities takes the attention, step by step."""

from collections.abc import Sequence

import numpy as np

from walktalk.graph import Graph, Route
from walktalk.graph.arrays import Ints
from walktalk.walk.prefixes import STOP, Odds, Prefixes, Transition
from walktalk.walk.walker import Flow

TRACE_FLOOR = 1e-4
ROUNDING = 1e-9


def attention_flow(graph: Graph, starts: Ints, attention: Odds, transition: Transition, hops: int) -> list[Flow]:
    """Node and edge attention at each step (AttnIO, equation 7). A walk below `TRACE_FLOOR` stays where it is.

    So does the share that a transition gives to none of a walk's choices.
    """
    walks, odds = Prefixes.of(graph, starts[:, None]), attention
    resting: dict[int, float] = {}
    steps = [Flow(_totals(starts, odds, resting), {})]
    for _ in range(hops):
        moving = odds >= TRACE_FLOOR
        resting, walks = _totals(walks.nodes[~moving, -1], odds[~moving], resting), walks[moving]
        edges, owners = walks.choices(graph)
        flow = odds[moving][owners] * transition(walks, edges, owners)[0] if len(edges) else np.zeros(0)
        lost = odds[moving] - np.bincount(owners, flow, len(walks))
        resting = _totals(walks.nodes[lost > ROUNDING, -1], lost[lost > ROUNDING], resting)
        stops = edges == STOP
        resting = _totals(walks.nodes[owners[stops], -1], flow[stops], resting)
        walks, odds = walks.extended(graph, edges[~stops], owners[~stops]), flow[~stops]
        steps.append(Flow(_totals(walks.nodes[:, -1], odds, resting), _totals(walks.edges[:, -1], odds, {})))
    return steps


def route_flow(graph: Graph, ranked: Sequence[tuple[Route, float]], hops: int) -> list[Flow]:
    """Each route's share of all the scores, carried along it. That of a short route stays at its end."""
    ranked = [(route, max(score, 1e-30)) for route, score in ranked]
    total, hops = sum(score for _, score in ranked), max([hops, *(len(route) for route, _ in ranked)])
    steps = [Flow({}, {}) for _ in range(hops + 1)] if ranked else []
    for route, score in ranked:
        entities = graph.entities_on(route)
        for hop, step in enumerate(steps):
            entity = entities[min(hop, len(route))]
            step.nodes[entity] = step.nodes.get(entity, 0.0) + score / total
            if 0 < hop <= len(route):
                step.edges[route[hop - 1]] = step.edges.get(route[hop - 1], 0.0) + score / total
    return steps


def _totals(keys: Ints, values: Odds, onto: dict[int, float]) -> dict[int, float]:
    totals = dict(onto)
    for key, value in zip(keys.tolist(), values.tolist(), strict=True):
        totals[key] = totals.get(key, 0.0) + value
    return totals
