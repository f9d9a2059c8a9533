"""An edited graph is held to one that is built from the same facts, and its schema to one that is worked out anew."""

import random
from dataclasses import replace

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from walktalk import WalktalkError
from walktalk.graph import Entity, Graph, build_graph
from walktalk.graph.build import Qualified, from_columns
from walktalk.graph.change import Change
from walktalk.graph.edit import Edits
from walktalk.graph.routes import routes_between
from walktalk.link.index import NameIndex

FACTS = st.lists(st.tuples(st.sampled_from("abcdeA"), st.sampled_from("rst"), st.sampled_from("abcdef")), max_size=12)


def with_facts(graph, facts, entities):
    (edits := Edits(graph)).add(facts, entities)
    return edits.merged().new


def without_facts(graph, facts):
    (edits := Edits(graph)).remove(facts)
    return edits.merged().new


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


@given(FACTS.filter(bool), FACTS)
def test_facts_added_one_by_one_give_the_very_arrays_of_a_build(first, added):
    edits = Edits(build_graph(first))
    for fact in added:
        edits.add([fact], {})
    assert edits.merged().new.version == build_graph(first + added).version


@given(FACTS.filter(bool), st.lists(FACTS, max_size=3))
def test_the_name_index_after_edits_is_the_one_built_anew(first, batches):
    def named(facts):
        return [(f"{head} Marlow", relation, f"{tail} Marlow") for head, relation, tail in facts]

    index = NameIndex.build(graph := build_graph(named(first)))
    for at, facts in enumerate(batches):
        graph = with_facts(graph, named(facts), {f"new {at}": Entity(f"Zed Marlow {at}", aliases=("Marlow",))})
        index = index.extended(graph)
    rows = [[part.tolist() for part in one.words.row("marlow", 4)] for one in (index, NameIndex.build(graph))]
    assert rows[0] == rows[1]


def statements(graph):
    details, cells = graph.details, graph.details.qualifiers
    said = [set() for _ in details.stated_head]
    for owner, name, text in zip(cells.owners, cells.name_of, cells.texts.take(cells.text_of), strict=True):
        said[owner].add((cells.names[name], text))
    return list(zip(details.stated_head, details.stated_relation, details.stated_tail, said, strict=True))


RICH = st.tuples(
    st.sampled_from("ab1"),
    st.sampled_from(["r", "~r", "s"]),
    st.sampled_from("b12"),
    st.sampled_from(["", "x", "y"]),
    st.sampled_from([{}, {}, {"to": 2001}, {"role": "cook", "to": 2002}]),
)


@given(st.lists(st.tuples(st.booleans(), st.lists(RICH, max_size=3)), max_size=12))
def test_a_graph_is_the_same_whenever_its_log_is_merged(calls):
    graph = build_graph([("a", "r", "b", "x"), Qualified("a", "s", "b", "", {"role": "cook"})])
    edits = Edits(graph)
    for adds, facts in calls:
        graph = with_facts(graph, facts, {}) if adds else without_facts(graph, facts)
        edits.add(facts, {}) if adds else edits.remove(facts)
    once = edits.merged().new
    assert statements(once) == statements(graph)
    assert replace(once, details=graph.details).version == graph.version


def described(graph):
    """The schema, and the rows and values of every column."""
    schema, found = graph.schema, []
    for type_ in [None, *schema.types]:
        for name, about in schema.properties(type_).items():
            column = schema.column(type_, name)
            numbers = [] if about.kind in ("link", "text") or about.doubt else column.numbers.tolist()
            found += [about, column.owners.tolist(), column.edges.tolist(), column.texts, str(numbers)]
        found.append(schema.names(type_).ranks.tolist())
    return schema.as_json(), found


@pytest.mark.parametrize("seed", range(3))
def test_the_schema_after_edits_is_the_one_worked_out_anew(seed, tmp_path):
    rng, things = random.Random(seed), [f"thing {letter}" for letter in "abcdefghijklmn"]
    cells = {"born": ["01/02/2020", "03/04/2021"], "died": ["05/06/2020", "25/12/2020"], "price": ["3", "4.5", "n/a"]}

    def fact():
        relation = rng.choice(["directed by", "written by", "is a", *cells])
        return rng.choice(things), relation, rng.choice(cells.get(relation, things[6:]))

    facts = [fact() for _ in range(16)]
    typed = {thing: Entity("", rng.choice(["film", "book"])) for thing in things[: seed % 3 * 5]}
    columns = ["head", "relation", "tail"]
    keys = pl.DataFrame([(thing, "code", thing[-1]) for thing in typed], columns, orient="row")
    table = pl.DataFrame(facts, columns, orient="row").with_columns(source=pl.lit(""))
    graph = from_columns(table, typed, attributes=keys)
    described(graph)
    for step in range(6):
        if step == 3:
            graph.save(tmp_path)
            graph = Graph.load(tmp_path)
        for _ in range(rng.choice([1, 1, 2])):  # two merges may come with no reader of the schema between them
            if rng.random() < 0.3:
                graph = without_facts(graph, [facts.pop(rng.randrange(len(facts)))])
            else:
                new = {f"new {len(things)}": Entity("", rng.choice(["", "film", "director"]))} if step % 3 == 2 else {}
                things += new
                facts.append((*new, *fact()[len(new) :]))
                graph = with_facts(graph, [(*facts[-1], {"to": 2001} if rng.random() < 0.2 else {})], new)
        assert described(graph) == described(replace(graph))


def test_a_date_in_one_column_settles_those_of_another():
    graph = build_graph([("a", "born", "01/02/2020"), ("a", "died", "03/04/2021")])
    assert graph.schema.find_property(None, "born").doubt
    assert not with_facts(graph, [("b", "died", "25/12/2021")], {}).schema.find_property(None, "born").doubt


def test_an_edit_parses_only_the_columns_that_it_changes(monkeypatch):
    graph = build_graph([("a", "price", "3"), ("a", "owner", "b")], {"a": Entity("", "item")})
    graph.schema.as_json()
    monkeypatch.delattr("walktalk.graph.column.parse_column")
    edited = with_facts(graph, [("new", "owner", "b")], {"new": Entity("", "item")})
    assert edited.schema.column("item", "price").numbers.tolist() == [3]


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
    edited = build_graph([("Orwell", "wrote", "Burmese Days"), ("Orwell", "wrote", "Animal Farm")])
    edited = with_facts(with_facts(edited, [("Orwell", "wrote", "1984")], {}), [("1984", "genre", "dystopia")], {})
    for one in (graph, edited):
        assert routes_between(one, one.find("Orwell"), one.find("dystopia"), 2, 9)


@pytest.mark.parametrize(
    ("fact", "message"),
    [
        (("a", "r"), "a fact is"),
        ("abc", "a fact is"),
        (("a", "", "b"), "empty cell"),
        (("Twin", "r", "x"), "2 entities"),
        (Qualified("a", "r", "b", kind="colour"), "unknown kind"),
    ],
)
def test_a_bad_fact_is_named(fact, message):
    graph = build_graph([("1", "r", "2")], {"1": Entity("Twin"), "2": Entity("Twin")})
    edits = Edits(graph)
    with pytest.raises(WalktalkError, match=message):
        edits.add([("new", "s", "2"), fact], {})
    assert edits.merged().new is graph


def test_a_call_is_checked_against_the_entities_that_are_not_merged_yet():
    edits = Edits(build_graph([("1", "r", "2")], {"1": Entity("Twin")}))
    edits.add([], {"3": Entity("Twin")})
    with pytest.raises(WalktalkError, match="give one of their ids: '1', '3'"):
        edits.remove([("1", "r", "2"), ("Twin", "r", "2")])
    with pytest.raises(WalktalkError, match="'3' exists"):
        edits.add([], {"3": Entity("Other")})
    with pytest.raises(WalktalkError, match="not valid Unicode"):
        edits.add([], {"4": Entity("\ud800")})
    assert edits.merged().new.summary() == {"entities": 3, "relations": 1, "facts": 1}


def test_an_edit_may_write_a_relation_in_another_case():
    graph = with_facts(build_graph([("a", "likes", "b")]), [("c", "~Likes", "a")], {})
    assert held(graph) == held(build_graph([("a", "likes", "b"), ("a", "likes", "c")]))
    assert held(without_facts(graph, [("a", "LIKES", "b")])) == held(build_graph([("a", "likes", "c")]))
