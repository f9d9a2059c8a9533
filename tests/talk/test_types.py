from walktalk.graph import Entity, build_graph
from walktalk.read import read_graph
from walktalk.talk.types import MOST_TYPES, entity_types

FILMS = [
    fact
    for film, actor, genre, year in [
        ("Jaws", "Roy Scheider", "thriller", "1975"),
        ("Casablanca", "Ingrid Bergman", "romance", "1942"),
        ("The Godfather", "Al Pacino", "thriller", "1972"),
    ]
    for fact in [(film, "starred_actors", actor), (film, "hasGenre", genre), (film, "release year", year)]
]


def kinds(graph, encoder, *names):
    types = entity_types(graph, encoder)
    assert len(set(types.names)) == len(types.names) <= MOST_TYPES
    assert sorted(set(types.of.tolist())) == list(range(len(types.names)))
    return [types.names[types.of[graph.find(name)[0]]] for name in names]


def test_types_are_induced_from_relations(encoder):
    found = kinds(build_graph(FILMS), encoder, "Jaws", "Al Pacino", "romance", "1942")
    assert found == ["film", "actor", "genre", "year"]


def test_the_sample_comes_apart_without_its_type_column(sample, encoder):
    found = kinds(read_graph(sample / "graph.csv"), encoder, "Ponyo", "Porco Rosso", "fantasy", "1988", "Lord Yupa")
    assert found == ["film", "film", "genre", "year", "character"]


def test_a_type_column_is_kept(graph, encoder):
    types = entity_types(graph, encoder)
    assert [types.names[kind] for kind in types.of] == [graph.types[kind] for kind in graph.type_of]


def test_an_untyped_entity_joins_the_typed_ones_that_it_is_like(encoder):
    graph = build_graph(FILMS, {"Jaws": Entity("", "Movie")})
    assert kinds(graph, encoder, "Casablanca", "1975") == ["Movie", "year"]


def test_is_a_facts_are_types_where_they_cover_the_graph(encoder):
    facts = [("Rex", "is-a", "dog"), ("Fido", "is-a", "dog"), ("Tom", "is-a", "cat"), ("Rex", "chases", "Tom")]
    assert kinds(build_graph(facts), encoder, "Rex", "Fido", "Tom") == ["dog", "dog", "cat"]


def test_a_graph_with_too_many_types_keeps_within_the_limit(encoder):
    facts = [(f"a{n}", f"link{n}", f"b{n}") for n in range(50)]
    kinds(build_graph(facts, {f"a{n}": Entity("", f"kind {n}") for n in range(50)}), encoder)
