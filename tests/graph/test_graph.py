import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from walktalk.graph import Entity, Graph, build_graph
from walktalk.graph.arrays import SHORT, is_in
from walktalk.graph.routes import routes_between, spelled_routes
from walktalk.research.sampling import subgraph

NODES = st.sampled_from("abcdefé")
TRIPLES = st.lists(st.tuples(NODES, st.sampled_from(["r", "~r", "s"]), NODES), min_size=1, max_size=14)


def edges_of(graph):
    return [graph.triple(edge) for edge in range(len(graph.edge_tail))]


def some_entities(graph):
    return st.lists(st.integers(0, graph.size - 1), min_size=1, max_size=3)


def every_route(graph, visited, hops):
    for edge in range(len(graph.edge_tail) if hops else 0):
        if graph.head(edge) == visited[-1] and (tail := int(graph.edge_tail[edge])) not in visited:
            yield (edge,)
            yield from ((edge, *rest) for rest in every_route(graph, [*visited, tail], hops - 1))


@given(TRIPLES)
def test_each_fact_is_stored_once_each_way(triples):
    graph = build_graph(triples)
    edges = edges_of(graph)
    assert sorted(edges) == sorted({*triples, *((t, f"~{r}".removeprefix("~~"), h) for h, r, t in triples)})
    assert graph.edge_fanout.tolist() == [sum(other[:2] == edge[:2] for other in edges) for edge in edges]


@given(TRIPLES, TRIPLES)
def test_appending_facts_renumbers_nothing(first, more):
    before, after = build_graph(first), build_graph(first + more)
    assert list(after.ids)[: before.size] == list(before.ids)
    assert after.relations[: len(before.relations)] == before.relations


def test_a_large_saved_graph_is_mapped_and_the_same(graph, tmp_path, monkeypatch):
    monkeypatch.setattr("walktalk.graph.arrays.MAPPED", 0)
    graph.save(tmp_path)
    loaded = Graph.load(tmp_path)
    assert edges_of(loaded) == edges_of(graph)
    assert (loaded.types, loaded.type_of.tolist()) == (graph.types, graph.type_of.tolist())
    assert loaded.find(graph.names[3].upper()) == [3]
    for array in (loaded.edge_tail, loaded.offsets, loaded.names.data):
        assert isinstance(array.base, np.memmap)
        assert not array.flags.writeable


def test_find_prefers_an_id_then_a_name_then_any_case():
    graph = build_graph(
        [("1", "Made by", "2"), ("3", "r", "4")], dict.fromkeys("12", Entity("Léa")) | {"3": Entity("4")}
    )
    assert [graph.find(key) for key in ("4", "Léa", "LÉA", " Le\u0301a", "Lee")] == [[3], [0, 1], [0, 1], [0, 1], []]
    assert [graph.find_relation(name) for name in ("Made by", "~made\xa0by", "x")] == [[0], [1], []]
    assert [graph.entities_on(route) for route in spelled_routes(graph, [("Léa", "~Made by", "Léa")])] == [(1, 0)]


@given(TRIPLES, st.integers(1, 4), st.data())
def test_routes_between_agrees_with_brute_force(triples, hops, data):
    graph = build_graph(triples)
    starts, targets = data.draw(some_entities(graph)), data.draw(some_entities(graph))
    routes = {r for s in starts for r in every_route(graph, [s], hops) if graph.edge_tail[r[-1]] in targets}
    found = routes_between(graph, starts, targets, hops, limit=10_000)
    assert sorted(found) == sorted(routes)
    assert list(map(len, found)) == sorted(map(len, routes))
    assert list(map(len, routes_between(graph, starts, targets, hops, limit=1))) == sorted(map(len, routes))[:1]


def test_dead_ends_do_not_crowd_out_a_route():
    graph = build_graph([("s", "r", "m"), ("m", "r", "t"), *(("s", "r", leaf) for leaf in "wxyz")])
    for targets, hops in (([2], 4), ([0, 2], 2)):
        assert [graph.entities_on(route) for route in routes_between(graph, [0], targets, hops, 1)] == [(0, 1, 2)]


@given(TRIPLES, st.integers(1, 3), st.data())
def test_subgraph_agrees_with_brute_force(triples, hops, data):
    graph = build_graph(triples)
    starts = data.draw(some_entities(graph))
    near = {*starts, *(graph.edge_tail[r[-1]] for s in starts for r in every_route(graph, [s], hops - 1))}
    edges, heads = subgraph(graph, np.array(starts), hops)
    assert sorted(edges) == [e for e, tail in enumerate(graph.edge_tail) if graph.head(e) in near - {tail}]
    assert heads.tolist() == [graph.head(edge) for edge in edges]


@given(st.integers(0, 1000), st.integers(0, 19))
def test_a_sample_keeps_the_limit_and_the_wanted_edge(seed, wanted):
    graph = build_graph([("hub", "r", str(n)) for n in range(20)])
    edges, _ = subgraph(graph, np.array([0]), 1, 3, np.random.default_rng(seed), keep=[wanted])
    assert len(set(edges)) == 3
    assert wanted in edges


@given(st.lists(st.integers(-3, 9)), st.lists(st.integers(-3, 9)), st.sampled_from([1, SHORT]))
def test_is_in(values, wanted, times):
    assert is_in(values * times, wanted).tolist() == [value in wanted for value in values] * times
