"""Attention with no trained weights, and the links between two entities, on a graph that can be checked on paper."""

from datetime import datetime

import numpy as np
import pytest

from walktalk.graph.build import Qualified, build_graph
from walktalk.graph.scope import Scope
from walktalk.walk import spread as spreading
from walktalk.walk.links import long_links, short_links
from walktalk.walk.spread import Spread

NOW = datetime(2024, 6, 1)
DRAMAS = ["Aria", "Bay", "Cove", *(f"Filler {letter}" for letter in "ABCDEFGHIJKLM")]  # 16, and 16 ** -0.25 is 1/2


@pytest.fixture(scope="module")
def graph():
    facts = [(film, "genre", "drama") for film in DRAMAS]
    facts += [("Aria", "by", "Mia"), ("Bay", "by", "Mia"), ("Aria", "year", "1999"), ("Dune", "year", "1999")]
    facts += [
        ("Bay", "stars", "Tom"),
        ("Elm", "stars", "Tom"),
        ("Aria", "note", "x" * 200),
        ("Dune", "note", "x" * 200),
    ]
    facts += [Qualified(name, "works at", "Norbo", qualifiers={"to": "2009"}) for name in ("Eva", "Ola")]
    return build_graph(facts)


def spread_from(graph, starts, hops=2, **scope):
    spread = Spread(Scope.of(graph, **scope), {graph.find(name)[0]: weight for name, weight in starts.items()})
    for _ in range(hops):
        spread.step()
    return spread


def arrived(graph, spread, *names):
    return spread.arrived(np.array([graph.find(name)[0] for name in names])).tolist()


def on(graph, route):
    return [graph.names[entity] for entity in graph.entities_on(route)]


def test_what_arrives_by_all_paths_adds_up_and_a_rare_neighbour_counts_for_more(graph):
    spread = spread_from(graph, {"Aria": 1.0})
    assert arrived(graph, spread, "Bay", "Cove", "Aria") == pytest.approx([2**-0.25 + 0.5, 0.5, 0])
    assert on(graph, spread.strongest_routes(np.array(graph.find("Bay")))[0]) == ["Aria", "Mia", "Bay"]
    both = spread_from(graph, {"Aria": 1.0, "Tom": 0.5})
    assert arrived(graph, both, "Bay") == pytest.approx([1.5 * 2**-0.25 + 0.5])


def test_neither_a_value_nor_prose_is_a_bridge_but_a_value_may_be_a_start(graph):
    assert arrived(graph, spread_from(graph, {"Aria": 1.0}, hops=4), "Dune") == [0]
    assert arrived(graph, spread_from(graph, {"1999": 1.0}), "Dune") == pytest.approx([2**-0.25])


def test_attention_keeps_to_the_scope(graph):
    assert arrived(graph, spread_from(graph, {"Aria": 1.0}, relations=["by"]), "Bay", "Cove") == pytest.approx(
        [2**-0.25, 0]
    )


def test_a_hub_is_cut_short_and_starves_no_rare_neighbour(graph, monkeypatch):
    monkeypatch.setattr(spreading, "MOST_EDGES", 8)
    spread = spread_from(graph, {"Aria": 1.0})
    assert len(spread.layers[2].entities) == 5  # Mia's two edges, and six of the hub's, less those back to Aria and Bay
    assert on(graph, spread.strongest_routes(np.array(graph.find("Bay")))[0]) == ["Aria", "Mia", "Bay"]


def test_links_avoid_hubs_and_facts_that_have_ended(graph):
    def links(find, start, end):
        return [on(graph, route) for route in find(Scope.of(graph), graph.find(start)[0], graph.find(end)[0], NOW)]

    assert links(short_links, "Aria", "Bay") == [["Aria", "Mia", "Bay"], ["Aria", "drama", "Bay"]]
    assert links(long_links, "Aria", "Elm")[0] == ["Aria", "Mia", "Bay", "Tom", "Elm"]
    assert (
        links(short_links, "Eva", "Ola")
        == links(short_links, "Aria", "Dune")
        == links(long_links, "Aria", "Dune")
        == []
    )
