import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from walktalk.graph import build_graph
from walktalk.graph.scope import Scope
from walktalk.walk.prefixes import STOP
from walktalk.walk.ranking import ESTIMATED, best_routes
from walktalk.walk.trace import attention_flow

names = st.sampled_from("abcdefghijkl")
graphs = st.lists(st.tuples(names, st.sampled_from("pq"), names), min_size=8, max_size=40).map(build_graph)


def weight(route, edge):
    """Arbitrary, uneven, and dependent on the whole walk."""
    return float(np.random.default_rng([len(route), *route, edge + 1]).random() ** 4) + 1e-3


def transition(walks, edges, owners):
    weights = np.array([weight(walks.edges[o].tolist(), int(e)) for e, o in zip(edges, owners, strict=True)])
    return weights / np.bincount(owners, weights)[owners], edges % 7 == 0


def every_route(graph, visited, route, chance, hops):
    if len(route) == hops:
        yield route, chance
        return
    leaving = range(graph.offsets[visited[-1]], graph.offsets[visited[-1] + 1])
    choices = [edge for edge in leaving if graph.edge_tail[edge] not in visited] + [STOP] * bool(route)
    for edge in choices:
        share = chance * weight(route, edge) / sum(weight(route, other) for other in choices)
        if edge == STOP:
            yield route, share
        elif edge % 7 == 0:
            yield (*route, edge), share * ESTIMATED
        else:
            yield from every_route(graph, (*visited, graph.edge_tail[edge]), (*route, edge), share, hops)


@given(graphs, st.integers(1, 3), st.integers(1, 12), st.booleans())
def test_best_first_search_is_exact(graph, hops, k, targets):
    starts = np.arange(min(3, graph.size))
    attention = np.array([0.9, 0.099, 0.001])[starts]
    every = [found for s in starts for found in every_route(graph, (s,), (), attention[s], hops)]
    every.sort(key=lambda found: -found[1])
    ends = [int(graph.edge_tail[route[-1]]) for route, _ in every]
    count = next((n for n in range(len(ends)) if len(set(ends[:n])) == k), len(ends)) if targets else k
    found = best_routes(Scope.of(graph), starts, attention, transition, hops, k, targets)
    assert [route for route, _ in found] == [route for route, _ in every[:count]]
    assert [chance for _, chance in found] == pytest.approx([chance for _, chance in every[:count]])


def test_a_trace_on_paper():
    graph = build_graph([("a", "p", "b"), ("a", "p", "c"), ("b", "p", "c")])
    steps = attention_flow(graph, np.array([0]), np.array([1.0]), lambda _, e, o: (1 / np.bincount(o)[o], None), hops=2)
    assert [step.nodes for step in steps] == [{0: 1}, {1: 0.5, 2: 0.5}, {1: 0.5, 2: 0.5}]
    assert {graph.triple(edge): flow for edge, flow in steps[2].edges.items()} == {
        ("b", "p", "c"): 0.25,
        ("c", "~p", "b"): 0.25,
    }
