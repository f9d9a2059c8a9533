"""What the comparison with SQLite cannot show: several values, qualifiers, evidence, scope, errors and limits."""

import random
from datetime import datetime

import pytest

from walktalk.errors import WalktalkError
from walktalk.graph.build import Entity, Qualified, build_graph
from walktalk.graph.scope import Scope
from walktalk.query import run

NOW = datetime(2020, 6, 15)
COUNT = {"aggregate": "count"}


def path(*steps, **more):
    return {"path": list(steps)} | {name.rstrip("_"): value for name, value in more.items()}


@pytest.fixture(scope="module")
def graph():
    films = {
        "Alpha": {
            "director": ["Ann"],
            "actor": ["Bob", "Cy"],
            "genre": ["drama", "crime"],
            "budget": ["$10"],
            "off": ["10%"],
        },
        "Beta": {"director": ["Ann", "Bob"], "actor": ["Bob"], "genre": ["drama"], "budget": ["$10"], "off": ["50%"]},
        "Gamma": {"director": ["Cy"], "genre": ["comedy"], "budget": ["$1,200"], "length": ["1:30:00"]},
        "Delta": {"length": ["2:00:30"]},
        "Ann": {"salary": ["5"], "born": ["1970-06-15"], "country": ["Peru"], "knows": ["Bob"]},
        "Bob": {"salary": ["7"], "born": ["1970-06-16"], "country": ["Chile"], "knows": ["Cy"]},
        "Cy": {"salary": ["7"], "country": ["Chile"], "knows": ["Ann"]},
        "person/9": {"salary": ["100"]},
    }
    facts = [(head, name, tail) for head, own in films.items() for name, tails in own.items() for tail in tails]
    jobs = [
        ("Ann", "Acme", {"role": "clerk", "from": "2000-01-01", "to": "2004-12-31"}),
        ("Ann", "Acme", {"role": "chief", "from": "2010-01-01"}),
        ("Bob", "Acme", {"role": "clerk", "from": "2012-01-01", "to": "2013-01-01"}),
        ("Bob", "Bolt", {"role": "cook", "from": "2030-01-01"}),
    ]
    facts += [Qualified(who, "works at", firm, qualifiers=qualifiers) for who, firm, qualifiers in jobs]
    types = {"film": "Alpha Beta Gamma Delta", "person": "Ann Bob Cy", "firm": "Acme Bolt"}
    entities = {name: Entity(name, kind) for kind, names in types.items() for name in names.split()}
    return build_graph([*facts, ("Cy", "works at", "Bolt")], entities | {"person/9": Entity("ANN", "person")})


def job(**test):
    return {
        "relation": "works at",
        "where": {"all": [path(f"@{name.rstrip('_')}", **own) for name, own in test.items()]},
    }


CASES = {
    "a name covers its namesakes": ({"entities": "Ann", "show": path("salary")}, [[5], [100]]),
    "an id is one entity": ({"entities": "person/9", "show": path("salary")}, [[100]]),
    "is_not means none of several": ({"of": "film", "where": path("director", is_not="Bob")}, [["Alpha"], ["Gamma"]]),
    "a thing reached twice counts once, and equal values both count": (
        {"entities": "Ann", "show": {"aggregate": "sum", "path": ["~director", "actor", "salary"]}},
        [[14]],
    ),
    "a thing is in each of its groups": (
        {"of": "film", "where": path("genre", has=True), "group": path("genre")},
        [["comedy", 1], ["crime", 1], ["drama", 2]],
    ),
    "a thing that falls into a group twice counts once": (
        {
            "entities": "Alpha",
            "group": path("actor", "country"),
            "show": [{"aggregate": "sum", "path": ["budget"]}, {"aggregate": "sum", "path": ["actor", "salary"]}],
        },
        [[10, 14]],
    ),
    "a group reads on from its key": (
        {
            "entities": ["Alpha", "Beta"],
            "group": path("director"),
            "show": [path("director", "salary"), COUNT, COUNT | {"over": ["director", "~actor"]}],
        },
        [[5, 2, 0], [7, 1, 2]],
    ),
    "a path goes on through a shared value": (
        {"entities": "Alpha", "path": ["genre", "~genre"]},
        [["Alpha"], ["Beta"]],
    ),
    "a cycle ends": ({"entities": "Bob", "path": [{"relation": "knows", "repeat": True}]}, [["Cy"], ["Ann"]]),
    "ties can be cut": ({"of": "film", "order": path("budget"), "limit": 1, "ties": False}, [["Alpha"]]),
    "an offset keeps ties too": (
        {"of": "person", "order": path("salary", descending=True), "offset": 2, "limit": 1},
        [["Bob"], ["Cy"]],
    ),
    "distinct rows are limited": (
        {"of": "person", "show": path("salary"), "distinct": True, "order": path("salary"), "limit": 3},
        [[5], [7], [100]],
    ),
    "a stored value keeps its text": (
        {"of": "film", "show": {"aggregate": "maximum", "path": ["budget"]}},
        [["$1,200"]],
    ),
    "a percentage is a fraction in a product": (
        {"of": "film", "show": {"aggregate": "sum", "multiply": [path("budget"), {"subtract": [1, path("off")]}]}},
        [[14]],
    ),
    "one of many texts": (
        {"of": "film", "where": path("genre", one_of=[*"abcdefghij", "CRIME", "comedy"])},
        [["Alpha"], ["Gamma"]],
    ),
    "a computed duration is written as its column's are": (
        {"entities": "Gamma", "show": {"multiply": [path("length"), path("director", "salary")]}},
        [["10:30:00"]],
    ),
    "durations compare": ({"of": "film", "where": path("length", above="1:45:00")}, [["Delta"]]),
    "an age changes on the birthday": (
        {"of": "person", "where": path("born", has=True), "show": path("born", part="age")},
        [[50], [49]],
    ),
    "dates subtract to days": ({"entities": "Bob", "show": {"subtract": [path("born"), "1970-06-01"]}}, [[15]]),
    "a sub-query gives things": (
        {"of": "film", "where": path("actor", is_={"query": {"of": "person", "where": path("born", has=False)}})},
        [["Alpha"]],
    ),
    "each statement has a row": (
        {
            "entities": "Acme",
            "show": [path("~works at"), path("~works at", "@role"), path("~works at", "@from", part="year")],
        },
        [["Ann", "clerk", 2000], ["Ann", "chief", 2010], ["Bob", "clerk", 2012]],
    ),
    "two qualifiers are of one statement": (
        {"of": "person", "where": path(job(role={"is": "clerk"}, from_={"above": 2005}), has=True)},
        [["Bob"]],
    ),
    "a filtered step shows only its statements": (
        {
            "of": "person",
            "entities": "Ann",
            "where": path("born", has=True),
            "show": path(job(role={"is": "chief"}), "@from"),
        },
        [["2010-01-01"]],
    ),
    "two statements are one thing": (
        {
            "entities": "Acme",
            "show": {"aggregate": "sum", "over": ["~works at"], "where": path("@role", has=True), "path": ["salary"]},
        },
        [[12]],
    ),
    "ended and future facts are left out": (
        {
            "of": "person",
            "where": path("works at", has=True),
            "show": [path(), path("works at"), path("works at", "@role")],
            "at": "now",
        },
        [["Ann", "Acme", "chief"], ["Cy", "Bolt", None]],
    ),
    "at a past time": ({"entities": "Acme", "path": ["~works at"], "at": "2012-05-05"}, [["Ann"], ["Bob"]]),
}


@pytest.mark.parametrize(("query", "rows"), CASES.values(), ids=CASES)
def test_rows(graph, query, rows):
    assert sorted(run(graph, query, now=NOW).rows, key=repr) == sorted(rows, key=repr)


def cited(graph, result):
    return {" ".join(graph.triple(edge)) for edge in result.evidence.edges}


@pytest.mark.parametrize(
    ("entity", "ask", "verdict", "facts"),
    [
        ("Beta", path("director", is_="Bob"), True, {"Beta director Bob"}),
        ("Beta", path("director", is_="Cy"), False, {"Beta director Ann", "Beta director Bob"}),
        ("Delta", path("director", is_="Cy"), None, set()),
        ("Delta", {"not": path("director", is_="Cy")}, None, set()),
        ("person/9", path("~director", has=True), None, set()),
        ("person/9", COUNT | {"over": ["~director"], "above": 1}, None, set()),
        ("Cy", COUNT | {"over": ["~director"], "above": 1}, False, {"Gamma director Cy"}),
        (
            "Alpha",
            path("actor", "born", above=1990),
            None,
            {"Alpha actor Bob", "Alpha actor Cy", "Bob born 1970-06-16"},
        ),
        (
            "Cy",
            path({"relation": "~director", "where": path("genre", is_="drama")}, has=True),
            False,
            {"Gamma director Cy", "Gamma genre comedy"},
        ),
        ("Bob", {"all": [path("salary", is_=7), path("country", is_="Peru")]}, False, {"Bob country Chile"}),
        ("Bob", path({"relation": "knows", "repeat": True}, is_="Ann"), True, {"Bob knows Cy", "Cy knows Ann"}),
    ],
)
def test_yes_no_and_unknown_cite_their_facts(graph, entity, ask, verdict, facts):
    result = run(graph, {"entities": entity, "ask": ask})
    assert (result.verdict, result.rows) == (verdict, [] if verdict is None else [[verdict]])
    assert cited(graph, result) == facts


def test_a_fact_that_has_ended_is_the_grounds_for_a_no(graph):
    result = run(graph, {"entities": "Bob", "ask": path("works at", is_="Acme"), "at": "now"}, now=NOW)
    assert result.verdict is False
    assert "Bob works at Acme" in cited(graph, result)
    assert ("to", "2013-01-01") in [(detail.name, detail.text) for detail in result.evidence.details]


def test_a_deeply_nested_query_ends(graph):
    value = path("salary")
    for _ in range(35):
        value = {"aggregate": "maximum", "over": ["knows"], "value": value}
    assert run(graph, {"entities": "Bob", "show": value}).rows == [[5]]


def test_a_count_has_its_set_and_its_facts(graph):
    result = run(graph, {"of": "film", "where": path("director", "salary", below=6), "show": COUNT})
    assert (result.rows, result.considered, result.matched, result.undecided) == ([[2]], 4, 2, 1)
    assert [graph.names[entity] for entity in result.entities] == ["Alpha", "Beta"]
    assert cited(graph, result) == {"Alpha director Ann", "Beta director Ann", "Ann salary 5"}
    assert not result.evidence.sampled


def test_an_empty_answer_cites_what_was_turned_down(graph):
    result = run(graph, {"of": "film", "where": path("budget", above=5000)})
    assert (result.rows, result.considered) == ([], 4)
    assert "Gamma budget $1,200" in cited(graph, result)


def test_a_qualifier_is_cited_with_its_fact(graph):
    result = run(graph, {"entities": "Bolt", "path": ["~works at"], "where": path("@role", is_="cook")})
    [detail] = result.evidence.details
    assert (graph.triple(detail.edge), detail.name, detail.text) == (("Bob", "works at", "Bolt"), "role", "cook")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"of": "flim"}, "of: unknown type 'flim'; the nearest are 'film'"),
        ({"entities": "Alpah"}, "entities.0: no entity has the id or name 'Alpah'; the nearest are 'Alpha'"),
        ({"of": "person", "show": path("director")}, "show.0.path.0: unknown relation .* '~director'"),
        ({"of": "film", "where": path("director", is_="Beta")}, "where.is: no person has"),
        ({"of": "film", "where": path("budget", above="cheap")}, "where.above: .*cheap"),
        ({"of": "film", "where": path("budget", is_=path("genre"))}, "where.is: cannot compare a number with"),
        ({"of": "film", "where": path("director", above=3)}, "where.above: an entity is neither"),
        ({"of": "film", "where": path("director", is_=path())}, "where.is: cannot compare things of type person"),
        ({"of": "film", "where": COUNT | {"above": 1}}, 'where: an aggregate here needs "over"'),
        ({"of": "film", "show": [path(), COUNT]}, "show.0: differs among"),
        ({"of": "film", "show": {"aggregate": "sum", "path": ["genre"]}}, "show.0: cannot take the sum"),
        ({"of": "film", "show": path("budget", "genre")}, "show.0.path.1: 'budget' is a number"),
        ({"of": "person", "show": path("works at", "@rol")}, "show.0.path.1: .* no qualifier 'rol'; .*'@role'"),
        ({"of": "person", "show": path("@role")}, "must come straight after a relation"),
        (
            {"of": "person", "show": path({"relation": "knows", "of": "firm"})},
            "never leads to the type firm; .*'works at'",
        ),
        ({"entities": "Bob", "path": ["knows"], "of": "film"}, "of: 'knows' never leads to the type film"),
        ({"of": "person", "at": "soon"}, "at: 'soon' is neither"),
        (
            {"of": "person", "where": path("salary", above={"query": {"entities": "Ann", "show": path("salary")}})},
            "where.above.query: gives 2 different values",
        ),
        ({"of": "person", "show": path(*["knows"] * 300)}, "more than 200 steps"),
    ],
)
def test_a_bad_query_names_its_field(graph, query, message):
    with pytest.raises(WalktalkError, match=message):
        run(graph, query)


@pytest.mark.parametrize("scope", [{"relations": ["director", "budget"]}, {"types": ["film"]}])
@pytest.mark.parametrize(
    "query",
    [
        {"of": "film", "show": path("director", "salary")},
        {"of": "film", "where": path("director", "salary", above=6)},
        {"of": "film", "where": path({"relation": "director", "where": path("salary", is_=7)}, "~director", has=True)},
        {"of": "film", "order": path("director", "salary")},
        {"of": "film", "group": path("director", "salary")},
        {"of": "film", "where": path("budget", above={"query": {"entities": "Bob", "show": path("salary")}})},
        {"entities": "Bob", "ask": path("salary", is_=7)},
    ],
)
def test_nothing_outside_the_scope_is_read(graph, scope, query):
    run(graph, query)
    with pytest.raises(WalktalkError, match=r"unknown relation|outside the types"):
        run(graph, query, Scope.of(graph, **scope))


def test_a_scope_allows_what_a_walk_would(graph):
    scope = Scope.of(graph, types=["film"])
    assert run(graph, {"of": "film", "where": path("director", is_="Cy")}, scope).rows == [["Gamma"]]
    assert run(graph, {"entities": "Gamma", "path": ["director", "~actor"]}, scope).rows == [["Alpha"]]
    assert run(graph, {"show": COUNT}, scope).rows == [[4]]


def test_an_error_suggests_nothing_outside_the_scope(graph):
    scope = Scope.of(graph, relations=["director"])
    for query, hidden in (({"of": "person", "show": path("salar")}, "salary"), ({"entities": "Chil"}, "Chile")):
        with pytest.raises(WalktalkError) as error:
            run(graph, query, scope)
        assert hidden not in str(error.value)


@pytest.fixture(scope="module")
def crowd():
    names = [f"member {number}" for number in range(12_000)]
    entities = {name: Entity(name, "member") for name in names} | {"Club": Entity("Club", "club")}
    facts = [(name, "club", "Club") for name in names] + [
        (name, "mentor", names[at // 2]) for at, name in enumerate(names)
    ]
    return build_graph(facts, entities)


def test_a_large_answer_is_capped_and_its_evidence_sampled(crowd):
    result = run(crowd, {"of": "member", "where": path("club", is_="Club")})
    assert (len(result.rows), result.total, len(result.entities)) == (10_000, 12_000, 12_000)
    assert (len(result.evidence.edges), result.evidence.sampled) == (100, True)


def test_every_pair_is_refused_but_a_filter_through_a_hub_runs(crowd):
    with pytest.raises(WalktalkError, match="more than 2,000,000 facts in one step"):
        run(crowd, {"of": "member", "show": path("club", "~club")})
    assert run(crowd, {"of": "member", "where": path("club", "~club", is_="member 5"), "show": COUNT}).rows == [
        [12_000]
    ]


def test_many_large_steps_are_refused_on_a_small_graph(crowd):
    some = [f"member {number}" for number in range(150)]
    counts = [{"aggregate": "count", "over": ["club", "~club", *["mentor"] * hops]} for hops in range(1, 6)]
    with pytest.raises(WalktalkError, match="more than 6,000,000 facts in all"):
        run(crowd, {"entities": some, "show": counts})


def test_a_repeated_step_in_a_filter_costs_no_more_than_its_facts(crowd):
    under = path({"relation": "mentor", "repeat": True}, is_="member 3")
    above = path({"relation": "~mentor", "repeat": True}, is_="member 11")
    assert run(crowd, {"of": "member", "where": under, "show": COUNT}).rows == [[2**12 - 2]]
    assert run(crowd, {"of": "member", "where": above}).rows == [["member 0"], ["member 1"], ["member 2"], ["member 5"]]


def scrambled(rng):
    """A query of the right shape whose names, kinds and constants are chosen with no regard to each other."""
    links = ["director", "~director", "actor", "~actor", "knows", "~knows", "works at", "~works at", "genre", "~genre"]
    cells = ["salary", "born", "budget", "off", "length", "country", "@role", "@from"]
    constants = ["Ann", "Acme", "drama", 7, 2.5, 10**400, "1970", "1:00:00", "$10", True, "", "clerk"]

    def maybe(chance, **makers):
        return {name.rstrip("_"): make() for name, make in makers.items() if rng.random() < chance}

    def steps(depth, valued=0.7):
        def step():
            more = maybe(0.1, repeat=lambda: True, of=lambda: "person", where=lambda: condition(depth + 1))
            return {"relation": rng.choice(links)} | (more if depth < 3 else {})

        return [step() for _ in range(rng.choice([0, 0, 1, 1, 2]))] + [rng.choice(cells)] * (rng.random() < valued)

    def value(depth):
        choice = rng.random() if depth < 3 else 0
        if choice < 0.6:
            return {"path": steps(depth)} | maybe(0.05, part=lambda: rng.choice(["year", "age"]))
        if choice < 0.7:
            return {rng.choice(["add", "subtract", "multiply", "divide"]): [value(depth + 1), operand(depth + 1)]}
        if choice < 0.75:
            return {"query": query(depth + 1)}
        function = rng.choice(["count", "count", "sum", "average", "minimum", "maximum"])
        more = maybe(0.5, over=lambda: steps(depth, 0.1)) | maybe(0.2, where=lambda: condition(depth + 1))
        return {"aggregate": function, "value": value(depth + 1)} | more

    def operand(depth):
        return rng.choice(constants) if rng.random() < 0.7 else value(depth + 1)

    def condition(depth):
        if depth < 3 and rng.random() < 0.2:
            return rng.choice([{"not": condition(depth + 1)}, {"any": [condition(depth + 1), condition(depth + 1)]}])
        name = rng.choice(["is", "is_not", "above", "has", "has", "contains", "ends_with"])
        return value(depth) | {name: True if name == "has" else operand(depth) if name[0] in "ia" else "a"}

    def query(depth):
        start = rng.choice([{}, {"of": "film"}, {"of": "person"}, {"entities": "Bob", "path": steps(depth, 0.2)}])
        start |= maybe(0.3, where=lambda: condition(depth), at=lambda: "now")
        if rng.random() < 0.2:
            return start | {"ask": condition(depth)}
        parts = dict.fromkeys(["show", "group", "order"], lambda: value(depth))
        return start | maybe(0.35, **parts, limit=lambda: 2, distinct=lambda: True)

    return query(0)


@pytest.mark.parametrize(
    "scope", [{}, {"types": ["film", "firm"]}, {"relations": ["director", "actor", "budget", "works at"]}]
)
def test_any_query_is_answered_within_its_scope_or_clearly_refused(graph, scope):
    rng, answered = random.Random(0), 0
    for _ in range(1500):
        query = scrambled(rng)
        try:
            result = run(graph, query, Scope.of(graph, **scope) if scope else None)
        except WalktalkError:
            continue
        answered += 1
        assert result.total == len(result.rows)
        if scope:
            assert not {graph.triple(edge)[1] for edge in result.evidence.edges} & {"salary", "born", "country"}, query
    assert answered > 100


def test_a_cell_with_an_entitys_name_is_not_its_namesake():
    facts = [("firm/1", "city", "Oslo"), ("order/1", "ship to", "Acme"), ("order/1", "buyer", "firm/1")]
    graph = build_graph(facts, {"firm/1": Entity("Acme", "firm"), "order/1": Entity("order 1", "order")})
    assert run(graph, {"entities": "Acme"}).rows == [["Acme"]]
    assert run(graph, {"entities": "Acme", "show": path("city")}).rows == [["Oslo"]]
    assert run(graph, {"entities": "Acme", "path": ["~ship to"]}).rows == [["order 1"]]
