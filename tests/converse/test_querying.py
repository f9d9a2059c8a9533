"""A query's answer in words, on a small graph and with no encoder."""

import json
from datetime import datetime

import pytest

from walktalk import WalktalkError
from walktalk.converse.querying import answer_query
from walktalk.graph.build import Entity, build_graph
from walktalk.graph.scope import Scope
from walktalk.talk.english import Wording

COUNT = {"aggregate": "count"}


def path(*steps, **test):
    return {"path": list(steps), **{name.rstrip("_"): value for name, value in test.items()}}


BY_MIA = path("directed by", is_="Mia Lund")


BIG, IN_SHOP = path("amount", above=10), path("channel", is_="Shop")
SAID = [
    ({"of": "film", "show": COUNT}, "The number of films", "There are four films."),
    (
        {
            "of": "film",
            "where": {"all": [BY_MIA, path("release year", above=2000)]},
            "show": [path(), path("release year")],
        },
        "The films directed by Mia Lund and released after 2000; showing the film and the release year",
        "Two films directed by Mia Lund were released after 2000: Bay (2001) and Cove (2004).",
    ),
    (
        {"of": "film", "where": path("release year", below=1950)},
        "The films released before 1950",
        "None of the four films was released before 1950.",
    ),
    (
        {"of": "film", "where": path("price", above=20)},
        "The films whose price is above $20",
        "As far as the graph says, none of the four films has a price above $20. For one film, the graph lacks "
        "the facts to tell.",
    ),
    (
        {"of": "film", "where": {"not": {"all": [BY_MIA, path("genre", is_="drama")]}}, "show": COUNT},
        'The number of films that were not directed by Mia Lund or that do not have the genre "drama"',
        'There are two films that were not directed by Mia Lund or that do not have the genre "drama".',
    ),
    (
        {
            "of": "film",
            "where": {"all": [{"any": [BY_MIA, path("restored", is_=True)]}, path("weight_kg", at_least=100)]},
        },
        "The films (that were directed by Mia Lund or that are restored) and whose weight is at least 100 kg",
        "There are three films (that were directed by Mia Lund or that are restored) and whose weight is at least "
        "100 kg: Bay, Cove and Dune Sea.",
    ),
    (
        {"of": "film", "where": path({"relation": "~FilmId", "where": {"all": [BIG, IN_SHOP]}}, has=True)},
        "The films that have a sale (whose amount is above 10 and whose channel is Shop)",
        "One film has a sale (whose amount is above 10 and whose channel is Shop): Bay.",
    ),
    (
        {"of": "film", "where": {"all": [path("~FilmId", "amount", above=10), path("~FilmId", "channel", is_="Shop")]}},
        "The films that have a sale (whose amount is above 10) and that have a sale (whose channel is Shop)",
        "There are two films that have a sale (whose amount is above 10) and that have a sale (whose channel is "
        "Shop): Aria and Bay.",
    ),
    (
        {"of": "film", "order": path("weight_kg", descending=True), "limit": 1},
        "All films; ordered by weight (highest first); keeping the first one with any ties",
        "Of the four films, the two with the highest weight, counting ties, are Bay (120 kg) and Cove (120 kg).",
    ),
    (
        {"of": "film", "order": path("release year"), "limit": 1, "offset": 1},
        "All films; ordered by release year (earliest first); skipping the first one and keeping the next one "
        "with any ties",
        "There are four films. Ordered by release year (earliest first), skipping the first one and keeping the "
        "next one with any ties: Bay (2001).",
    ),
    (
        {"of": "film", "show": path("price", aggregate="sum")},
        "The total price of all films",
        "The total price of all films is $22.50. That leaves out one film with no price.",
    ),
    (
        {"of": "film", "where": BY_MIA, "show": path("weight_kg", aggregate="average")},
        "The average weight of the films directed by Mia Lund",
        "The average weight of the films directed by Mia Lund is 110 kg.",
    ),
    (
        {"of": "film", "group": path("directed by")},
        "The number of films for each director, among all films",
        "The four films, counted by director: Mia Lund (3) and Tom Reed (1).",
    ),
    (
        {
            "of": "sale",
            "group": path("channel"),
            "show": [path("channel"), path("amount", aggregate="sum")],
            "having": COUNT | {"above": 1},
        },
        "The total amount for each channel, among all sales; only the groups where the number of sales is above 1",
        "Among the three sales, the total amount by channel, only where the number of sales is above 1: Shop (45).",
    ),
    (
        {"of": "person", "where": COUNT | {"over": ["~directed by"], "above": 2}},
        "The people who directed more than 2 films",
        "One person directed more than 2 films: Mia Lund.",
    ),
    (
        {"of": "film", "where": path("price", above={"query": {"entities": "Aria", "show": path("price")}})},
        "The films whose price is above that of Aria",
        "There are two films whose price is above that of Aria: Bay and Cove. For one film, the graph lacks "
        "the facts to tell.",
    ),
    (
        {"of": "film", "where": path("release year", above={"query": {"entities": "Bay", "path": ["release year"]}})},
        "The films released after Bay",
        "Two films were released after Bay: Cove and Dune Sea.",
    ),
    (
        {"of": "film", "where": {"all": [BY_MIA, path(is_not="Bay")]}},
        "The films directed by Mia Lund and that are not Bay",
        "Leaving out Bay, two films were directed by Mia Lund: Aria and Cove.",
    ),
    (
        {"of": "film", "where": path("directed by", has=False)},
        "The films directed by no person",
        "There are none: each of the four films was directed by a person.",
    ),
    (
        {"entities": ["Aria", "Dune Sea"], "show": path("directed by")},
        "The directors of Aria and Dune Sea",
        "The director of each: Aria (Mia Lund) and Dune Sea (Tom Reed).",
    ),
    (
        {
            "entities": "Eva Holm",
            "where": path("acted in", is_="Aria"),
            "show": path({"relation": "acted in", "where": path(is_="Aria")}, "@role"),
        },
        "The role recorded for the fact that Eva Holm acted in Aria",
        "Eva Holm acted in Aria. The role is Queen.",
    ),
    (
        {"entities": "Bay", "show": [path("restored"), path("copies in stock"), path("weight_kg"), path("genre")]},
        'The "restored" flag, copies in stock, weight and genre of Bay',
        "Bay is not restored. Bay has 11 copies in stock. The weight of Bay is 120 kg. Bay has the genres drama "
        "and comedy.",
    ),
    (
        {"entities": "Dune Sea", "show": path("price")},
        "The price of Dune Sea",
        "The graph doesn't give the price of Dune Sea.",
    ),
    ({"entities": "sale 0", "path": ["FilmId"]}, "The film of sale 0", "The film of sale 0 is Aria."),
    (
        {"entities": "Mia Lund", "path": [{"relation": "~reports to", "repeat": True}]},
        "The people who directly or indirectly report to Mia Lund",
        "There are two people who directly or indirectly report to Mia Lund: Tom Reed and Eva Holm.",
    ),
    ({"entities": "Mia Lund", "show": path("birth date", part="age")}, "Mia Lund's age", "Mia Lund's age is 54."),
    (
        {"entities": "Eva Holm", "path": ["works at"], "at": "now"},
        "The firms that Eva Holm works at; at present",
        "At present, Eva Holm works at Kestra.",
    ),
    (
        {"of": "person", "where": path("acted in", "@role", is_="Queen"), "show": COUNT},
        "The number of people who acted in a film where the role is Queen",
        "One person acted in a film where the role is Queen. For two people, the graph lacks the facts to tell.",
    ),
    (
        {"entities": "Bay", "ask": path("release year", above=2000)},
        "Whether Bay was released after 2000",
        "Yes, Bay was released after 2000. Bay was released in 2001.",
    ),
    (
        {"entities": "Bay", "ask": path("directed by", is_="Tom Reed")},
        "Whether Bay was directed by Tom Reed",
        "No, Bay was not directed by Tom Reed. Bay was directed by Mia Lund.",
    ),
    (
        {"entities": "Mia Lund", "ask": COUNT | {"over": ["~directed by"], "above": 5}},
        "Whether Mia Lund directed more than 5 films",
        "No, Mia Lund directed at most 5 films. Mia Lund directed 3 films.",
    ),
    (
        {"of": "film", "ask": path("genre", is_="comedy")},
        'Whether any of the films has the genre "comedy"',
        'Yes, two of the four films have the genre "comedy": Bay and Cove.',
    ),
    (
        {"entities": "Dune Sea", "ask": path("price", above=1)},
        "Whether Dune Sea's price is above $1",
        "The graph doesn't say whether Dune Sea's price is above $1.",
    ),
]


@pytest.mark.parametrize(("query", "reading", "text"), SAID)
def test_the_reading_and_the_sentence(ask, query, reading, text):
    answer = ask(query)
    assert (answer.reading, answer.text) == (reading, text)


def test_an_answer_has_its_table_evidence_and_sources(ask, films):
    query = {"of": "film", "where": BY_MIA, "show": [COUNT]}
    answer = ask(json.dumps(query))
    assert (answer.status, answer.table.rows, answer.table.total, answer.query) == ("answered", [[3]], 1, query)
    assert ([entity.name for entity in answer.answers], answer.total) == (["Aria", "Bay", "Cove"], 3)
    assert answer.evidence == [[film, "directed by", "Mia Lund"] for film in ("Aria", "Bay", "Cove")]
    assert (answer.sources, answer.sampled, answer.graph_version) == ([["credits.csv"]] * 3, False, films.version)
    printed = json.loads(json.dumps(answer.as_json()))
    assert (printed["table"]["rows"], printed["query"], printed["reading"]) == ([[3]], query, answer.reading)


def test_the_table_has_the_columns_asked_for_or_else_the_value_that_ranked(ask):
    ranking = {"of": "film", "order": path("release year", descending=True), "limit": 1}
    assert ask(ranking).table.rows == [["Dune Sea", 2010]]
    shown = ask(ranking | {"show": path("directed by")})
    assert (shown.table.columns, shown.table.rows) == (["directed by"], [["Tom Reed"]])
    assert "Dune Sea" in shown.text


def test_a_query_near_the_size_limit_is_not_refused_for_the_sentences_sake(ask):
    answer = ask({"of": "film", "order": {"add": [path("weight_kg")] * 60}, "limit": 1})
    assert answer.table.rows == [["Aria"]]


def test_a_ranking_warns_only_if_one_of_its_own_things_lacks_the_value(ask):
    dearest = {"order": path("price", descending=True), "limit": 1}
    assert ask(dearest | {"entities": ["Aria", "Bay"]}).text.endswith("Bay ($7.50).")
    assert ask(dearest | {"of": "film", "where": BY_MIA}).text.endswith("Cove ($10).")
    assert ask(dearest | {"entities": ["Aria", "Dune Sea"]}).text.endswith("That leaves out one film with no price.")


@pytest.fixture(scope="module")
def clinic():
    facts = [("p1", "species", "cat"), ("p2", "species", "dog"), ("p3", "species", "dog")]
    facts += [("p1", "born", "2019"), ("p2", "born", "2021"), ("p3", "born", "2016")]
    facts += [(f"visit {at}", "pet", pet) for at, pet in enumerate(["p1", "p1", "p2"])]
    facts += [(f"visit {at}", "date", f"2024-0{at // 2 + 1}-15") for at in range(3)]
    facts += [(f"visit {at}", "ship via", "Zip") for at in range(3)]
    entities = {"p1": Entity("Luna", "pet"), "p2": Entity("Luna", "pet"), "p3": Entity("Rex (2016)", "pet")}
    entities |= {f"visit {at}": Entity(f"visit {at}", "visit") for at in range(3)} | {"Zip": Entity("Zip", "courier")}
    return build_graph(facts, entities)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        (
            {"of": "visit", "where": path("pet", is_="p2")},
            "There is one visit whose pet is Luna (species: dog): visit 2.",
        ),
        ({"entities": "visit 0", "show": path("ship via")}, 'The "ship via" courier of visit 0 is Zip.'),
        (
            {"of": "visit", "group": path("pet")},
            "The three visits, counted by pet: Luna (species: cat; 2) and Luna (species: dog; 1).",
        ),
        (
            {"entities": ["p2", "p3"], "order": path("born")},
            "Ordered by birth year (earliest first): Rex (2016) and Luna (2021).",
        ),
        (
            {"of": "visit", "group": path("date", part="month")},
            "The three visits, counted by month of the date: January (2) and February (1).",
        ),
        (
            {"entities": "p3", "show": path("born", part="age")},
            "Counted from the birth year alone, Rex (2016)'s age is 8.",
        ),
    ],
)
def test_namesakes_are_told_apart_and_nothing_is_said_twice(clinic, query, text):
    assert answer_query(clinic, query, Wording({}, clinic), now=datetime(2024, 6, 1)).text == text


def test_no_fact_outside_the_scope_tells_namesakes_apart(clinic):
    def said(*relations):
        answer = answer_query(
            clinic, {"of": "visit", "where": path("pet", is_="p2")}, Wording(), Scope.of(clinic, relations)
        )
        return answer.text + answer.reading

    assert said("pet", "born").count("Luna (born 2021)") == 2
    assert "dog" not in said("pet")


def test_a_count_says_that_its_type_is_a_guess():
    graph = build_graph(
        [(name, *fact) for name in ("Up", "Lost") for fact in [("director", "Al"), ("stars", "Bo")]], {}
    )
    count = answer_query(graph, {"of": "film", "show": COUNT}, Wording())
    assert count.text == "There are two films. The source has no such type, so what counts as a film is a guess."
    assert answer_query(graph, {"of": "director", "show": COUNT}, Wording()).text == "There is one director."


def test_a_column_that_is_a_clause_follows_the_names(ask):
    answer = ask({"entities": ["Mia Lund", "Tom Reed"], "show": [path(), path("~directed by")]})
    assert answer.text.startswith("For Mia Lund and Tom Reed, the films directed by them: Mia Lund (Aria, Bay and")


def test_the_greatest_rank_is_not_called_the_highest():
    graph = build_graph([("Ann", "rank", "1"), ("Bob", "rank", "2")], {n: Entity(n, "runner") for n in ("Ann", "Bob")})
    answer = answer_query(graph, {"of": "runner", "order": path("rank", descending=True), "limit": 1}, Wording())
    assert answer.text == "Of the two runners, the one with the largest rank number is Bob (2)."


def test_an_age_says_when_it_runs_past_a_death_or_rests_on_a_year():
    born = [
        ("Ann", "birth_date", "1950-07-01"),
        ("Bob", "birth_date", "1940-01-01"),
        ("Cy", "birth_date", "1930-01-01"),
    ]
    died = [("Bob", "death_date", "2001-02-03"), ("Cy", "death_date", "1999-01-01"), ("Ann", "death_date", "n/a")]
    facts = [*born, *died, ("Di", "birth year", "1980"), ("Di", "father", "Bob")]
    graph = build_graph(facts, {name: Entity(name, "person") for name in ("Ann", "Bob", "Cy", "Di")})

    def said(query):
        return answer_query(graph, query, Wording({}, graph), now=datetime(2020, 6, 1)).text

    age = path("birth_date", part="age")
    assert said({"entities": "Ann", "show": age}) == "Ann's age is 69."
    assert said({"entities": "Bob", "show": age}) == "Bob died on 2001-02-03. Counted to today, Bob's age is 80."
    assert said({"entities": "Di", "show": path("father", "birth_date", part="age")}).startswith("Bob died on")
    assert said({"of": "person", "where": age | {"above": 70}}).startswith("Counted to today, even for those who have")
    by_year = said({"entities": "Di", "show": path("birth year", part="age")})
    assert by_year == "Counted from the birth year alone, Di's age is 40."


@pytest.mark.parametrize(("type_", "text"), [("books", "Emma was published by Ace."), ("firm", "Emma published Ace.")])
def test_a_bare_past_form_is_passive_where_a_work_has_it(type_, text):
    graph = build_graph([("Emma", "published", "Ace")], {"Emma": Entity("Emma", type_)})
    wording = Wording({}, graph)
    assert wording.say([[("Emma", "published", "Ace")]]) == text
    assert answer_query(graph, {"entities": "Emma", "path": ["published"]}, wording).text == text


def test_nothing_is_an_answer_and_a_missing_fact_is_unknown(ask):
    empty = ask({"of": "film", "where": path("release year", below=1950)})
    assert (empty.status, empty.table.rows, empty.total) == ("answered", [], 0)
    no = ask({"entities": "Bay", "ask": path("directed by", is_="Tom Reed")})
    assert (no.table.rows, no.answers, no.evidence) == ([[False]], [], [["Bay", "directed by", "Mia Lund"]])
    unknown = ask({"entities": "Dune Sea", "ask": path("price", above=1)})
    assert (unknown.status, unknown.table, unknown.answers) == ("unknown", None, [])


def test_a_large_aggregate_cites_a_stated_sample_and_a_long_list_is_counted():
    facts = [(f"item {number}", "size", str(number)) for number in range(1200)]
    graph = build_graph(facts, {head: Entity(head, "item") for head, _, _ in facts})
    total = answer_query(graph, {"of": "item", "show": path("size", aggregate="sum")}, Wording())
    assert (total.text, len(total.evidence)) == ("The total size of all items is 719,400.", 100)
    assert total.as_json()["sampled"] is True
    assert answer_query(graph, {"of": "item"}, Wording()).text.endswith("item 4 and 1,195 more.")


def test_the_scope_and_the_clock_apply(ask, films):
    with pytest.raises(WalktalkError, match="unknown relation 'price'"):
        ask({"entities": "Bay", "show": path("price")}, scope=Scope.of(films, ["genre"]))
    job = {"entities": "Eva Holm", "path": ["works at"], "at": "now"}
    assert ask(job, now=datetime(2005, 1, 1)).table.rows == [["Norbo"]]
    with pytest.raises(WalktalkError, match="now must be a datetime"):
        ask(job, now="2005")


def test_the_users_wording_is_used(ask):
    wording = {"directed by": "{head} was helmed by {tail}", "city": "The base of {head} is {tail}"}
    assert ask({"of": "film", "where": BY_MIA}, wording).reading == "The films helmed by Mia Lund"
    assert ask({"of": "person", "where": path("city", is_="York")}, wording).reading == "The people whose base is York"
    assert ask({"entities": "Bay", "show": path("directed by")}, wording).text == "Bay was helmed by Mia Lund."


def test_a_constant_stays_text_on_one_line(ask):
    reading = ask({"of": "person", "where": path("city", is_='York" or\nLeeds')}).reading
    assert reading == r'The people whose city is "York\" or\nLeeds"'


def test_the_plain_talker_follows_a_columns_kind(films):
    def say(*triple):
        return Wording(graph=films).say([[triple]])

    assert say("Bay", "restored", "0") == "Bay is not restored."
    assert say("Bay", "copies in stock", "11") == "Bay has 11 copies in stock."
    assert say("Bay", "sales", "3.5") == "The sales of Bay are 3.5."
    assert say("sale 0", "FilmId", "Aria") == "The film of sale 0 is Aria."
    assert Wording().say([[("Bay", "restored", "0")]]) == 'Bay has 0 listed under "restored".'


def test_a_no_gives_the_things_own_facts_in_one_sentence(ask):
    answer = ask({"entities": ["Mia Lund"], "ask": {"path": ["~directed by"], "is": "Dune Sea"}})
    assert answer.text == "No, Mia Lund did not direct Dune Sea. Mia Lund directed Aria, Bay and Cove."
