"""Where a chain of transition probabilities takes the attention, step by step."""

import numpy as np

from walktalk.graph import Graph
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


def _totals(keys: Ints, values: Odds, onto: dict[int, float]) -> dict[int, float]:
    totals = dict(onto)
    for key, value in zip(keys.tolist(), values.tolist(), strict=True):
        totals[key] = totals.get(key, 0.0) + value
    return totals
