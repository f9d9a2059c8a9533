"""An edited graph is held to one that is built from the same facts, and its schema to one that is worked out anew."""

import json
import random
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from walktalk import WalktalkError
from walktalk.graph import Entity, Graph, build_graph
from walktalk.graph.build import Qualified, Value, from_columns
from walktalk.graph.change import Change
from walktalk.graph.edit import Edits
from walktalk.graph.kinds.parsed import Format, Parsed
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


def test_names_added_one_by_one_make_few_layers(monkeypatch):
    monkeypatch.setattr("walktalk.link.index.SMALL_LAYER", 1)
    index, depths = NameIndex.build(graph := build_graph([("Ann Marlow", "r", "b")])), set()
    for at in range(40):
        index = index.extended(graph := with_facts(graph, [(f"Zed{at} Marlow", "r", "b")], {}))
        depths.add(len(index.words.layers))
    assert depths == {2, 3}
    assert index.words.row("marlow", 99)[0].tolist() == NameIndex.build(graph).words.row("marlow", 99)[0].tolist()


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
    assert once.version == graph.version == replace(graph).version


@pytest.mark.parametrize("seed", range(4))
def test_statements_that_are_added_and_removed_give_the_version_of_a_build(seed):
    rng, said = (
        random.Random(seed),
        [{}, {"to": "2001"}, {"role": ["cook", "2001"], "to": Value("MMII", "date", "2002")}],
    )
    first = [Qualified(head, "r", "b", "x", {"role": "host"}) for head in "abc"] + [Qualified("a", "s", "a")]
    rows = [Qualified(*fact, rng.choice(["", "x", "y"]), own) for fact in product("abc", "rs", "bc") for own in said]
    graph, added = build_graph(first), rng.sample(rows, 14)
    for start in range(0, len(added), 2):
        graph = with_facts(graph, added[start : start + 2], {})
    gone = {row[:3] for row in added[:3]} - {row[:3] for row in first}
    graph, built = without_facts(graph, gone), build_graph(first + [row for row in added if row[:3] not in gone])
    assert (statements(graph), graph.version) == (statements(built), built.version)


def described(graph):
    """The schema, and the rows and values of every column."""
    schema, found = graph.schema, []
    for type_ in [None, *schema.types]:
        for name, about in schema.properties(type_).items():
            column = schema.column(type_, name)
            numbers = [] if about.kind in ("link", "text") or about.doubt else column.numbers.tolist()
            found += [about, column.owners.tolist(), column.edges.tolist(), column.texts, str(numbers)]
        found.append(schema.names(type_).ranks.tolist())
        assert not type_ or schema.owner_counts(type_) == {n: own.owners for n, own in schema.properties(type_).items()}
    for name in {graph.relations[at] for at in graph.details.stated_relation}:
        found += [
            (own.owners.tolist(), own.texts) for own in (schema.qualifier(name, q) for q in schema.qualifiers(name))
        ]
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


def random_edits(rng, graph, facts, fact, entities=dict):
    """The graph after a few adds and removes, in one merge. `facts` is kept up to date."""
    edits = Edits(graph)
    for _ in range(rng.choice([1, 1, 3])):
        if facts and rng.random() < 0.45:
            edits.remove([facts.pop(rng.randrange(len(facts)))])
        else:
            facts.append((*(new := entities()), *fact()[len(new) :]))
            edits.add(facts[-1:], new)
    return edits.merged().new


def outlined(graph):
    """The types, and the descriptions of all their properties."""
    schema = graph.schema
    members = {name: schema.members(name).tolist() for name in schema.types}
    properties = [list(schema.properties(name).values()) for name in [None, *members]]
    for own in members.values():
        held = [name for entity in own for name in schema.types_of(entity)]
        assert schema.membership.types_of_each(np.array(own, dtype=int)) == held
        assert Counter(held) == Counter(name for entity in own for name in members if entity in members[name])
    return list(schema.types.values()), members, properties, [schema.owner_counts(name) for name in members]


@pytest.mark.parametrize("seed", range(6))
def test_types_and_links_after_random_edits_are_those_worked_out_anew(seed, monkeypatch):
    monkeypatch.setattr("walktalk.graph.column.parse_column", lambda t: Parsed(Format("text"), t.counts * np.nan))
    monkeypatch.setattr("walktalk.graph.scans.MOST_EDITED", 30)
    rng, size = random.Random(seed), 12 + 8 * seed
    things = [f"thing {at}" for at in range(size)]
    relations = ["directed by", "starred actors", "likes", "director", "author", "isbn", "is a", "subclass of"]

    def fact():
        return rng.choice(things), rng.choices(relations, [9, 5, 4, 2, 2, 1, 1, 0.5])[0], rng.choice(things[-8:])

    def entities():
        if rng.random() < 0.8:
            return {}
        things.append(f"thing {len(things)}")
        return {things[-1]: Entity("", rng.choice(["", "", "film", "actor"]), types=rng.choice([(), (), ("work",)]))}

    facts = [fact() for _ in range(2 * size)]
    typed = {thing: Entity("", rng.choice(["film", "book"])) for thing in things[: seed % 3 * size // 3]}
    graph = build_graph(facts, typed | {thing: Entity("") for thing in things if thing not in typed})
    for _ in range(12):
        graph = random_edits(rng, graph, facts, fact, entities)
        if rng.random() < 0.3:  # a reader may work out only a part of the schema
            [graph.schema.owner_counts(name) for name in graph.schema.types]
        else:
            assert outlined(graph) == outlined(replace(graph))
            assert graph.version == replace(graph).version


CELLS = {
    "numbers": ("{n}", "{n}.5", "$1,{n}", "1.{n}", "0{n}", "1{n}", "n/a", "ask"),
    "amounts": ("{n} kg", "{n} g", "{n}", "0", "{n},5 kg", "{n} km"),
    "dates": ("2{n}-01-02", "2{n}-03-04 05:06", "2{n}-01-02 03:04+02:00", "01/02/2{n}", "25/02/2{n}", "2{n}-13-40"),
}


@pytest.mark.parametrize("sort", CELLS)
def test_a_large_column_after_random_edits_is_the_one_parsed_anew(sort, monkeypatch):
    monkeypatch.setattr("walktalk.graph.column.MANY_TEXTS", 5)
    rng, (usual, *odd) = random.Random(0), CELLS[sort]

    def fact(form=usual):
        return f"item {rng.randrange(99)}", "size", form.format(n=rng.randrange(100, 200))

    def read(graph):
        column = graph.schema.column(None, "size")
        return column.property, column.format, str(column.numbers.tolist() if not column.format.doubt else "")

    facts = [fact() for _ in range(30)]
    read(graph := build_graph(facts))
    for form in odd:
        own = fact(form)
        for edit in (
            lambda graph: with_facts(graph, [own], {}),  # noqa: B023
            lambda graph: random_edits(rng, graph, facts, fact),
            lambda graph: without_facts(graph, [own]),  # noqa: B023
        ):
            graph = edit(graph)
            if graph.schema.column(None, "size").format.kind == "text":
                assert replace(graph).schema.column(None, "size").format.kind == "text"
            else:
                assert read(graph) == read(replace(graph))


@pytest.mark.parametrize("form", ["${n}.50", "2020-01-02 03:04:05.{n}"])
def test_an_edit_parses_few_cells_of_a_large_column(form, monkeypatch):
    graph = build_graph([(f"item {n}", "size", form.format(n=n)) for n in range(1000, 3100)])
    before = graph.schema.column(None, "size").numbers
    monkeypatch.delattr("walktalk.graph.column.parse_column")
    column = with_facts(graph, [("new", "size", form.format(n=9999))], {}).schema.column(None, "size")
    assert column.numbers[:-1].tolist() == before.tolist()
    assert column.numbers[-1] == column.parse(form.format(n=9999)).low


@pytest.mark.parametrize("kept", ["in memory", "saved", "saved with no more than descriptions"])
def test_a_date_in_one_column_settles_those_of_another(kept, tmp_path):
    graph = build_graph([("a", "born", "01/02/2020"), ("a", "died", "03/04/2021")], {"a": Entity("", "person")})
    assert graph.schema.find_property("person", "born").doubt
    if kept != "in memory":
        graph.save(tmp_path)
        if kept != "saved":
            described = json.loads((file := tmp_path / "described" / "types.json").read_bytes())
            file.write_text(json.dumps({name: described[name] for name in ("induced", "properties")}))
        graph = Graph.load(tmp_path)
    graph = with_facts(graph, [("b", "likes", "c")], {})  # which leaves the table alone
    assert graph.schema.find_property("person", "born").doubt
    assert not with_facts(graph, [("a", "died", "25/12/2021")], {}).schema.find_property("person", "born").doubt


def test_a_new_relation_can_take_the_label_of_another():
    graph = build_graph(
        [("a", "customer_id", "b"), ("c", "customer", "b"), ("b", "r", "c")], {"a": Entity("", "order")}
    )
    assert graph.schema.find_property("order", "customer_id").label == "customer"
    graph = with_facts(graph, [("a", "customer", "b")], {})
    assert graph.schema.find_property("order", "customer_id").label == "customer id"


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


def test_a_tail_of_a_declared_kind_is_a_value_as_in_a_build():
    first, more = [("a", "r", "b"), ("a", "r", "c")], [Qualified("a", "r", "twelve", kind="number", exact="12")]
    assert with_facts(build_graph(first), more, {}).version == build_graph(first + more).version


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
