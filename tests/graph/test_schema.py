"""Types, properties and statements, and how they survive edits, saving and an earlier release's folder."""

import json
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from walktalk import WalktalkError
from walktalk.cli.inspect import describe
from walktalk.graph import Entity, Graph, build_graph
from walktalk.graph.build import Conventions, Qualified, from_columns
from walktalk.graph.edit import Edits
from walktalk.graph.scope import Scope
from walktalk.store.migration import migrated_graph

TODAY = date(2024, 6, 1)


@pytest.fixture
def shop():
    facts = [
        ("c1", "SupportRepId", "e1", None, None, None),
        ("c2", "SupportRepId", "e1", None, None, None),
        ("c1", "City", "Oslo", None, None, None),
        ("c1", "Discount", "12%", "number", "0.1234", None),
        ("c2", "Discount", "12%", "number", "0.12", None),
        ("e1", "works at", "c1", None, None, 7),
        ("e1", "works at", "c1", None, None, 3),
        ("c2", "~works at", "e1", None, None, 5),
    ]
    table = pl.DataFrame(facts, ["head", "relation", "tail", "kind", "exact", "statement"], orient="row")
    qualifiers = [(7, "valid_to", "2015"), (7, "role", "clerk"), (3, "role", "buyer"), (5, "valid_to", "2020")]
    keys = [("c1", "CustomerId", "10"), ("c2", "CustomerId", "9"), ("c1", "Name", "Norbo")]
    return from_columns(
        table.with_columns(source=pl.lit("")),
        {
            "c1": Entity("Norbo", "Customer", types=("Supplier", "Party")),
            "c2": Entity("customer 9", "Customer", types=("Party",)),
            "e1": Entity("Eva", "Employee", types=("Party",)),
        },
        attributes=pl.DataFrame(keys, ["head", "relation", "tail"], orient="row"),
        qualifiers=pl.DataFrame(qualifiers, ["statement", "name", "value"], orient="row"),
        conventions=Conventions("day-first"),
        declared={"Customer": ["CustomerId", "Name", "Fax"], "Refund": ["Amount"]},
    )


def edited(graph, added=(), entities=None, removed=()):
    edits = Edits(graph)
    edits.add(added, entities or {})
    edits.remove(removed)
    return edits.merged().new


def names(graph, entities):
    return [graph.names[int(entity)] for entity in entities]


def cells(graph, type_, name):
    column = graph.schema.column(type_, name)
    return [(graph.names[int(owner)], column.cell(row)) for row, owner in enumerate(column.owners)]


def ended(graph, name="works at", at=TODAY):
    column = graph.schema.column(None, name)
    return dict(zip(names(graph, column.nodes), graph.schema.ended(column.edges, at).tolist(), strict=True))


def test_an_entity_is_a_member_of_each_of_its_types(shop):
    counts = {name: type_.count for name, type_ in shop.schema.types.items()}
    assert counts == {"Customer": 2, "Employee": 1, "Supplier": 1, "Party": 3, "Refund": 0}
    assert shop.schema.types_of(shop.find("Norbo")[0]) == ["Customer", "Supplier", "Party"]
    assert cells(shop, "supplier", "city") == [("Norbo", "Oslo")]
    assert shop.types == ("Customer", "Employee")


def test_a_scope_honours_every_type_and_takes_labels(shop):
    assert names(shop, np.flatnonzero(Scope.of(shop, types=["supplier"]).ends)) == ["Norbo"]
    scope = Scope.of(shop, relations=["support rep", "name", "~works at"])
    asked = ["SupportRepId", "~SupportRepId", "Name", "~works at", "works at", "CustomerId", "City"]
    assert [scope.allows(name) for name in asked] == [True] * 4 + [False] * 3


def test_a_link_is_seen_from_both_ends_and_found_by_its_label(shop):
    rep, served = (
        shop.schema.find_property("customer", "Support Rep"),
        shop.schema.properties("employee")["~SupportRepId"],
    )
    assert (rep.name, rep.label, rep.kind, rep.targets, rep.many) == (
        "SupportRepId",
        "support rep",
        "link",
        ("Employee",),
        False,
    )
    assert (served.backwards, served.targets, served.facts, served.many) == (True, ("Customer",), 2, True)
    assert shop.schema.find_property("employee", "~support rep") == served
    with pytest.raises(WalktalkError, match="unknown property of customer 'cty'; did you mean 'City'"):
        shop.schema.column("customer", "cty")
    with pytest.raises(WalktalkError, match="unknown type 'custmer'; did you mean 'Customer'"):
        shop.schema.members("custmer")


def test_a_key_can_be_queried_and_is_no_entity(shop):
    assert cells(shop, "customer", "customer id") == [("Norbo", 10), ("customer 9", 9)]
    assert cells(shop, "customer", "name") == [("Norbo", "Norbo")]
    assert not shop.schema.find_property("customer", "name").walked
    assert shop.find("10") == []


def test_an_empty_table_or_column_is_in_the_schema(shop):
    assert list(shop.schema.properties("customer"))[:3] == ["CustomerId", "Name", "Fax"]
    amount = shop.schema.column("refund", "amount")
    assert (amount.property.facts, amount.numbers.tolist(), amount.compare(">", 5).tolist()) == (0, [], [])


def test_a_table_of_names_alone_has_a_schema():
    nothing = pl.DataFrame(schema=dict.fromkeys(["head", "relation", "tail", "source"], pl.String))
    keys = pl.DataFrame({"head": ["a"], "relation": ["name"], "tail": ["Ann"]})
    graph = from_columns(nothing, {"a": Entity("Ann", "guest")}, attributes=keys, declared={"guest": ["name"]})
    assert graph.schema.as_json()["types"][0]["properties"][0]["examples"] == ["Ann"]


def test_cells_that_look_alike_keep_their_exact_values(shop):
    assert shop.schema.column("customer", "discount").numbers.tolist() == [12.34, 12]


def test_a_fact_has_ended_when_all_its_statements_have(shop):
    assert shop.schema.period("works at") == (None, "valid_to")
    assert ended(shop) == {"Norbo": False, "customer 9": True}
    assert ended(shop, at=date(2020, 12, 31)) == {"Norbo": False, "customer 9": False}
    assert shop.schema.ended(shop.schema.column(None, "~works at").edges, TODAY).tolist() == [False, True]
    statements, positions = shop.schema.statements_of(shop.schema.column(None, "works at").edges)
    role = shop.schema.qualifier("works at", "role")
    assert positions.tolist() == [0, 0, 1]
    assert [role.text(row) for row in role.rows_of(statements)[0]] == ["buyer", "clerk"]


def test_a_saved_graph_describes_itself_without_reading_a_cell(shop, tmp_path, monkeypatch):
    shop.save(tmp_path)
    loaded = Graph.load(tmp_path)
    with monkeypatch.context() as patch:
        patch.delattr("walktalk.graph.column.parse_column")
        assert loaded.schema.properties("customer") == shop.schema.properties("customer")
    assert json.dumps(loaded.schema.as_json()) == json.dumps(shop.schema.as_json())
    assert ended(loaded) == ended(shop)
    edit = [("Eva", "City", "Bergen")]
    assert edited(loaded, edit).version == edited(shop, edit).version != shop.version


def test_the_version_covers_what_is_not_an_edge():
    fact = ("a", "r", "b")
    graphs = [
        build_graph([fact]),
        build_graph([fact], conventions=Conventions("day-first")),
        build_graph([fact], {"a": Entity("", types=("x",))}),
        build_graph([Qualified(*fact, qualifiers={"role": "x"})]),
        build_graph([Qualified(*fact, qualifiers={"role": "y"})]),
        build_graph([Qualified(*fact, kind="text")]),
    ]
    assert len({graph.version for graph in graphs}) == len(graphs)


def test_added_facts_join_their_columns(shop):
    new = {"c3": Entity("Kestra", "Customer", types=("Supplier",))}
    graph = edited(
        shop, [("c3", "discount", "5%"), ("Norbo", "Discount", "12%", "audit"), ("c3", "support rep", "Eva")], new
    )
    assert graph.schema.column("customer", "discount").numbers.tolist() == [12.34, 12, 5]
    assert names(graph, graph.schema.members("supplier")) == ["Norbo", "Kestra"]
    assert graph.schema.find_property("customer", "SupportRepId").facts == 3
    assert ended(graph) == ended(shop)


def test_statements_are_added_once_and_removed_with_their_fact(shop):
    job = ("Eva", "works at", "Oslo", {"valid_to": 2001})
    graph = edited(shop, [job])
    assert ended(graph) == {"Norbo": False, "customer 9": True, "Oslo": True}
    assert edited(graph, [job]) is graph
    assert ended(edited(graph, [job[:3]]))["Oslo"] is False
    graph = edited(graph, removed=[("Eva", "works at", "Norbo")])
    assert ended(graph) == {"customer 9": True, "Oslo": True}
    assert list(graph.schema.qualifiers("works at")) == ["valid_to"]


def test_a_key_is_not_added_twice_and_can_be_removed(shop):
    assert edited(shop, [("Norbo", "CustomerId", 10)]) is shop
    assert cells(edited(shop, removed=[("Norbo", "CustomerId", 10)]), "customer", "CustomerId") == [("customer 9", 9)]


def test_types_are_induced_from_relations_and_leave_the_walk_alone(tmp_path):
    facts = [("Up", "directed_by", "Pete"), ("Up", "starring", "Ed"), ("Heat", "directed_by", "Mann")]
    facts += [("Heat", "written_by", "Mann"), ("Heat", "hasGenre", "crime"), ("Heat", "year", "1995")]
    facts += [("Up", "year", "2009"), ("Solo", "year", "2018"), ("mug", "price", "$4"), ("cup", "price", "$3")]
    facts += [("Rex", "is a", "Dog"), ("Dog", "subclass of", "Animal")]
    graph = build_graph(facts)
    members = {name: names(graph, graph.schema.members(name)) for name in graph.schema.types}
    assert (
        members.items()
        >= {
            "film": ["Up", "Heat", "Solo"],
            "director": ["Pete", "Mann"],
            "writer": ["Mann"],
            "genre": ["crime"],
            "thing with price": ["mug", "cup"],
            "dog": ["Rex"],
            "animal": ["Rex"],
        }.items()
    )
    assert graph.schema.find_property("film", "directed by").targets == ("director",)
    assert graph.schema.find_property("film", "year").kind == "year"
    assert (graph.types, graph.type_of.max()) == ((), -1)
    graph.save(tmp_path)
    assert Graph.load(tmp_path).schema.as_json() == graph.schema.as_json()


@pytest.mark.parametrize("format_", [1, 2])
def test_a_graph_of_an_earlier_format_keeps_its_version_and_gets_typed_values(format_, tmp_path):
    model = Path(__file__).parents[1] / "fixtures" / f"format-{format_}" / "model"
    folder = next(model.glob("*/graph"))
    graph = migrated_graph(folder, format_)
    stored = json.loads((folder / "schema.json").read_bytes())["version"]
    graph.save(tmp_path)
    assert graph.version == stored == Graph.load(tmp_path).version
    year = graph.schema.column("film", "release year")
    assert year.property.kind == "year"
    assert "Ponyo" in names(graph, year.owners[year.compare(">", 2000)])
    assert "Ponyo" not in names(graph, year.owners[year.compare("<", 2000)])


@pytest.mark.parametrize("no_end", ["", "present", "9999", "9999-12-31"])
def test_however_an_open_end_is_written_the_other_facts_have_ended(no_end):
    ends = {"Norbo": "2020", "Kestra": no_end, "Alta": no_end}
    graph = build_graph(Qualified("Ida", "works at", firm, qualifiers={"until": end}) for firm, end in ends.items())
    assert ended(graph) == {"Norbo": True, "Kestra": False, "Alta": False}


def test_either_of_two_ends_ends_a_statement():
    stated = {
        "Norbo": {"valid_at": "2015-01-01", "invalid_at": "2020-01-01T00:00:00Z", "expired_at": "2030-01-01"},
        "Kestra": {"valid_at": "2020-01-01", "expired_at": "2022-03-04T10:00:00Z"},
        "Alta": {"valid_at": "2022-01-01", "created_at": "2022-03-04"},
    }
    graph = build_graph(Qualified("Ida", "works at", firm, qualifiers=dates) for firm, dates in stated.items())
    assert ended(graph) == {"Norbo": True, "Kestra": True, "Alta": False}


def test_inspect_shows_the_schema_in_words_or_as_json(tmp_path):
    file = tmp_path / "products.csv"
    file.write_text("id,name,UnitPrice,due\n1,Mug,$4.50,03/04/2020\n2,Cup,$3,\n")
    shown = describe(file, None, None)
    lines = [" ".join(line.split()) for line in shown["schema"]["product (2)"]]
    assert "unit price number in $ $4.50 | $3" in lines
    assert "due date (see notes) 1 of 2 03/04/2020" in lines
    assert "--dates" in shown["notes"][0]
    assert describe(file, None, None, {"dates": "day-first"}, as_json=True)["schema"]["notes"] == []


def test_years_that_an_entities_table_lists_are_still_values(graph):
    assert graph.schema.find_property("film", "release year").kind == "year"
    assert graph.schema.find_property("film", "directed by").kind == "link"
