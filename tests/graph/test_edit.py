import pytest
from hypothesis import given
from hypothesis import strategies as st

from walktalk import WalktalkError
from walktalk.graph import Entity, build_graph
from walktalk.graph.change import Change
from walktalk.graph.edit import with_facts, without_facts
from walktalk.graph.routes import routes_between

FACTS = st.lists(st.tuples(st.sampled_from("abcdeA"), st.sampled_from("rst"), st.sampled_from("abcdef")), max_size=12)


def held(graph):
    """Every edge with its fan-out, once the arrays' order is checked."""
    keys = [(graph.head(e), graph.edge_relation[e], graph.edge_tail[e]) for e in range(len(graph.edge_tail))]
    assert keys == sorted(set(keys))
    return {(*graph.triple(edge), int(graph.edge_fanout[edge])) for edge in range(len(keys))}


@given(FACTS.filter(bool), FACTS, FACTS)
def test_an_edited_graph_is_the_graph_of_its_facts(first, added, removed):
    old = build_graph(first)
    new = without_facts(with_facts(old, added, {}), removed)
    left = {*first, *added} - {*removed}
    assert held(new) == (held(build_graph(left)) if left else set())
    assert list(new.ids)[: old.size] == list(old.ids)
    assert all(new.find(id_) == [number] for number, id_ in enumerate(new.ids))
    counts = Change.between(old, new).report()["facts"]
    assert counts == {"added": len(left - {*first}), "removed": len({*first} - left), "kept": len(left & {*first})}


def test_the_version_follows_the_content():
    graph = build_graph([("a", "r", "b")])
    assert with_facts(graph, [("b", "~r", "a")], {}).version == graph.version == build_graph([("a", "r", "b")]).version
    sourced = with_facts(graph, [("a", "r", "b", "page 1"), ("a", "r", "b", "page 2")], {})
    assert sourced.version != graph.version
    assert sourced.sources_of(0) == ["page 1", "page 2"]


@pytest.mark.parametrize("value", ["12", "true", "2020-05-01", "$4.50", "1.8 m"])
def test_a_value_joins_nothing(value):
    built = build_graph([("Ann", "has", value), ("Oslo", "has", value)])
    for graph in (built, with_facts(build_graph([("Ann", "has", value)]), [("Oslo", "is", value)], {})):
        assert routes_between(graph, graph.find("Ann"), graph.find(value), 2, 9)
        assert routes_between(graph, graph.find(value), graph.find("Oslo"), 2, 9)
        assert not routes_between(graph, graph.find("Ann"), graph.find("Oslo"), 2, 9)


def test_a_title_that_looks_like_a_number_is_an_entity():
    graph = build_graph(
        [("Orwell", "wrote", "1984"), ("1984", "genre", "dystopia"), ("Orwell", "wrote", "Burmese Days")]
    )
    assert routes_between(graph, graph.find("Orwell"), graph.find("dystopia"), 2, 9)


@pytest.mark.parametrize(
    ("fact", "message"),
    [
        (("a", "r"), "a fact is"),
        ("abc", "a fact is"),
        (("a", "", "b"), "empty cell"),
        (("Twin", "r", "x"), "2 entities"),
    ],
)
def test_a_bad_fact_is_named(fact, message):
    graph = build_graph([("1", "r", "2")], {"1": Entity("Twin"), "2": Entity("Twin")})
    with pytest.raises(WalktalkError, match=message):
        with_facts(graph, [fact], {})


def test_an_edit_may_write_a_relation_in_another_case():
    graph = with_facts(build_graph([("a", "likes", "b")]), [("c", "~Likes", "a")], {})
    assert held(graph) == held(build_graph([("a", "likes", "b"), ("a", "likes", "c")]))
    assert held(without_facts(graph, [("a", "LIKES", "b")])) == held(build_graph([("a", "likes", "c")]))
