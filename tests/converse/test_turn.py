"""What a turn does with each kind of reading. The readings are written out here, so no weights decide these tests."""

from dataclasses import replace
from datetime import datetime

import pytest

from walktalk import Bot, WalktalkError
from walktalk.converse.model import Model
from walktalk.graph.build import Entity, Qualified, build_graph
from walktalk.query import run
from walktalk.read.dialogue import alternating
from walktalk.settings import Settings
from walktalk.understand.parse import Name, Parse

NOW = datetime(2024, 6, 1)
BOOKS = [f"Volume {letter}{number}" for letter in "ABC" for number in range(10)]


@pytest.fixture(scope="module")
def library():
    facts = [(book, "written by", "Mia Lund") for book in BOOKS]
    facts += [(book, "pages", str(100 + at)) for at, book in enumerate(BOOKS)]
    facts += [("Mia Lund", "born in", "Oslo"), ("t1", "born in", "Lima"), ("t2", "born in", "Cairo")]
    facts += [("t1", "weight", "70"), ("t2", "weight", "81"), ("t2", "phone", "555-0100"), ("Mia Lund", "weight", "60")]
    facts += [("Mia Lund", name, f"{name} of hers") for name in ("motto", "pet", "hobby")]
    facts += [
        Qualified("Mia Lund", "works at", "Norbo", qualifiers={"from": "2001", "to": "2009"}),
        Qualified("Mia Lund", "works at", "Kestra", qualifiers={"from": "2010"}),
    ]
    entities = {book: Entity(book, "book") for book in BOOKS} | {"Mia Lund": Entity("Mia Lund", "person")}
    entities |= {key: Entity("Tom Weller", "person") for key in ("t1", "t2")}
    entities |= {name: Entity(name, "city") for name in ("Oslo", "Lima", "Cairo")}
    return Model.untrained(build_graph(facts, entities), Settings())


class Chat:
    """A conversation in which each message comes with its readings: `(confidence, query)` or a `Parse`."""

    def __init__(self, model):
        understanding = replace(model.understanding)
        vars(understanding)["parse"] = self.parse
        self.bot = Bot(replace(model, understanding=understanding))
        self.messages, self.readings, self.parsed = [], {}, []

    def parse(self, text, history, scope, now, chosen=frozenset()):
        self.parsed.append(text)
        self.history, graph = history, scope.graph
        readings, words, intent = self.readings.get(text, ([Parse("unsupported", 0.1)], "", ""))
        meant = graph.find(words) or graph.find("Mia Lund")
        meant = [entity for entity in meant if entity in chosen] or meant
        names = (Name(words, tuple(meant), bool(graph.find(words))),) if words else ()
        start = {"entities": [graph.ids[entity] for entity in meant]} if words else {}
        results = [None if isinstance(own, Parse) else run(graph, start | own[1], scope, now) for own in readings]
        return [
            Parse(intent, own[0], result.query, result, names) if result else own
            for own, result in zip(readings, results, strict=True)
        ]

    def __call__(self, text, *readings, name="", intent="question", reply=None, **options):
        if readings:
            self.readings[text] = [(0.9, own) if isinstance(own, dict) else own for own in readings], name, intent
        self.messages.append({"role": "user", "content": text})
        answer = self.bot.reply(self.messages, **{"now": NOW} | options)
        self.messages.append({"role": "assistant", "content": reply or answer.text})
        return answer


@pytest.fixture
def say(library):
    return Chat(library)


def show(*path):
    return {"show": [{"path": list(path)}]}


def names(answer):
    return [entity.name for entity in answer.answers]


HER_BOOKS = {"of": "book", "where": {"path": ["written by"], "is": "Mia Lund"}}
MORE = Parse("more", 0.9)


@pytest.mark.parametrize("query", [show("written by", "born in"), {"path": ["written by", "born in"]}])
def test_a_lookup_has_its_values_for_answers_and_its_route_first(say, query):
    answer = say("Where was the author of Volume A1 born?", query, (0.05, show("written by")), name="Volume A1")
    route = [["Volume A1", "written by", "Mia Lund"], ["Mia Lund", "born in", "Oslo"]]
    assert (answer.status, names(answer), answer.table.rows, answer.confidence) == (
        "answered",
        ["Oslo"],
        [["Oslo"]],
        0.9,
    )
    assert answer.paths[0].triples == route == sorted(answer.evidence, reverse=True)
    [other] = answer.as_json()["alternatives"]
    assert (other["confidence"], say.bot.query(other["query"]).table.rows) == (0.05, [["Mia Lund"]])


@pytest.mark.parametrize(
    "query",
    [
        HER_BOOKS | {"show": [{"aggregate": "count"}]},
        {"entities": ["Mia Lund"], "show": [{"aggregate": "count", "over": ["~written by"]}]},
    ],
)
def test_a_count_has_the_set_for_answers(say, query):
    answer = say("How many books did Mia Lund write?", query)
    assert (answer.table.rows, names(answer), answer.total) == ([[30]], BOOKS, 30)
    assert answer.evidence == [["Mia Lund", "~written by", book] for book in BOOKS]
    assert all(path.triples[0] in answer.evidence for path in answer.paths)


def test_an_unsure_reading_is_declined_and_kept(say):
    answer = say("Mia Lund origin", (0.3, show("born in")), name="Mia Lund")
    assert (answer.status, answer.table, answer.answers, answer.confidence) == ("unknown", None, [], 0.3)
    assert "didn't understand" in answer.text
    assert [other.query for other in answer.alternatives] == [{"entities": ["Mia Lund"]} | show("born in")]


@pytest.mark.parametrize(("choice", "rows"), [("the first", [["Oslo"]]), ("2", [[60]]), ("the weight", [[60]])])
def test_close_readings_are_put_to_the_user(say, choice, rows):
    asked = say("Mia Lund's figures", (0.45, show("born in")), (0.4, show("weight")), name="Mia Lund", reply="?")
    assert (asked.status, asked.table) == ("ambiguous", None)
    assert "(2) The weight of Mia Lund" in asked.text
    assert say(choice).table.rows == rows


def test_a_lacking_fact_is_unknown_and_an_empty_filter_is_none(say):
    lacking = say("What is Mia Lund's phone?", show("phone"), name="Mia Lund")
    assert (lacking.status, lacking.table, lacking.answers) == ("unknown", None, [])
    none = say("Any books over 900 pages?", {"of": "book", "where": {"path": ["pages"], "above": 900}})
    assert (none.status, none.table.rows) == ("answered", [])


def test_an_inexact_name_is_shown_as_the_true_one(say):
    assert say("Where was Mya Lnd born?", show("born in"), name="Mya Lnd").text == "Mia Lund was born in Oslo."


@pytest.mark.parametrize(
    ("text", "now", "firms"),
    [
        ("Where does Mia Lund work?", NOW, ["Kestra"]),
        ("Where does Mia Lund work?", datetime(2005, 1, 1), ["Norbo"]),
        ("Mia Lund's employer", NOW, ["Kestra"]),
        ("Where did Mia Lund work?", NOW, ["Norbo", "Kestra"]),
        ("Where has Mia Lund worked?", NOW, ["Norbo", "Kestra"]),
    ],
)
def test_the_present_tense_means_now(say, text, now, firms):
    assert names(say(text, show("works at"), name="Mia Lund", now=now)) == firms


def test_now_must_be_a_time(say):
    with pytest.raises(WalktalkError, match="now must be a datetime"):
        say("Hello", now="today")


@pytest.mark.parametrize(
    ("choice", "cities"),
    [
        ("the second one", ["Lima"]),
        ("1", ["Cairo"]),
        ("the one from Lima", ["Lima"]),
        ("t2", ["Cairo"]),
        ("both", ["Lima", "Cairo"]),
    ],
)
def test_a_choice_between_namesakes_resumes_the_question_and_holds(say, choice, cities):
    asked = say("Where was Tom Weller born?", show("born in"), name="Tom Weller", reply="Which?")
    assert asked.text == "Which Tom Weller do you mean: Tom Weller (born in Cairo) or Tom Weller (born in Lima)?"
    assert (asked.status, names(say(choice))) == ("ambiguous", cities)
    for _ in range(5):
        say("Which books did Mia Lund write?", HER_BOOKS)
    assert names(say("And where was Tom Weller born?", show("born in"), name="Tom Weller")) == cities


def test_a_count_asks_which_namesake_its_condition_means():
    facts = [("t1", "city", "Lima"), ("t2", "city", "Cairo"), ("order 1", "customer", "t1")]
    facts += [(f"order {at}", "customer", "t2") for at in (2, 3)]
    entities = [{"id": key, "name": "Tom Weller", "type": "customer"} for key in ("t1", "t2")]
    bot = Bot.load(facts, entities=entities + [{"id": f"order {at}", "type": "order"} for at in (1, 2, 3)])
    asked = bot.reply(alternating([question := "How many orders does Tom Weller have?"]))
    assert asked.text == "Which Tom Weller do you mean: Tom Weller (city: Cairo) or Tom Weller (city: Lima)?"
    counts = [bot.reply(alternating([question, asked.text, choice])).table.rows for choice in ("Lima", "both")]
    assert counts == [[[1]], [[3]]]


def test_a_question_covers_more_namesakes_than_the_linker_offers():
    players = {f"r{at}": "Ann Lee" if at < 40 else "Bo Ray" for at in range(42)}
    facts = [(key, "points", key[1:]) for key in players]
    bot = Bot.load(facts, entities=[{"id": key, "name": name, "type": "result"} for key, name in players.items()])
    asked = bot.reply(alternating([question := "What are Ann Lee's points?"]))
    answer = bot.reply(alternating([question, asked.text, "all"]))
    assert sorted(row[-1] for row in answer.table.rows) == list(range(40))
    assert "Ann Lee (40 of that name)" in answer.text
    assert bot.reply(alternating([question, asked.text, "the second"])).table.rows == [[1]]


def test_a_new_question_is_no_choice(say):
    say("Where was Tom Weller born?", show("born in"), name="Tom Weller")
    answer = say("Who was born in Lima?", {"of": "person", "where": {"path": ["born in"], "is": "Lima"}})
    assert [entity.id for entity in answer.answers] == ["t1"]
    answer = say("What does Tom Weller weigh?", show("weight"), name="Tom Weller")
    assert answer.text.startswith("I took “Tom Weller” to mean Tom Weller (born in Lima).")
    assert answer.table.rows == [[70]]


def test_what_a_declined_question_names_is_the_subject(say):
    say("How long is Volume A1?", show("pages"), name="Volume A1")
    say("Who edited Volume B2?", Parse("missing", 0.9, words="edited", about="book"))
    say("Who wrote it?")
    assert [own.query and own.query.entities for own in say.history] == [["Volume A1"], ["Volume B2"], None]


def test_a_name_is_not_shared_if_only_one_has_the_fact(say):
    assert say("What is Tom Weller's phone?", show("phone"), name="Tom Weller").table.rows == [["555-0100"]]


def test_more_goes_through_a_long_list_once(say):
    texts = [say("Which books did Mia Lund write?", HER_BOOKS).text]
    say("Thanks!", Parse("courtesy", 0.9))
    second = say("more", MORE)
    texts += [second.text, say("more").text]
    assert [sum(book in text for text in texts) for book in BOOKS] == [1] * 30
    assert (second.table.rows, names(second)) == ([[book] for book in BOOKS[5:]], BOOKS[5:])
    assert (say("more").status, len(say.history)) == ("unknown", 1)


def test_a_profile_says_what_a_thing_is_and_more_goes_on(say):
    first = say("Who is Mia Lund?", {}, name="Mia Lund", intent="profile")
    assert first.text.startswith("Mia Lund is a person who was born in Oslo")
    assert (names(first), first.table.total, first.text.count(".") <= 3) == (["Mia Lund"], 36, True)
    assert ["weight", 60] in first.table.rows
    told = [first.text]
    while (answer := say("go on", MORE)).status == "answered":
        told.append(answer.text)
    facts = ("Oslo", "Kestra", "Volume A0", "60", "motto of", "pet of", "hobby of", "Norbo")
    assert [sum(fact in text for text in told) for fact in facts] == [1, 1, 1, 1, 1, 1, 1, 0]
    assert say.history[-1].query.entities == ["Mia Lund"]


def test_a_profile_keeps_to_the_scope(say):
    answer = say("Who is Mia Lund?", {}, name="Mia Lund", intent="profile", relations=["weight"])
    assert (answer.text, answer.table.rows) == ("Mia Lund is a person whose weight is 60.", [["weight", 60]])


def test_a_decline_says_what_is_missing_and_what_is_there(say):
    answer = say("Mia Lund's height?", Parse("missing", 0.9, words="height", about="person"))
    assert answer.status == "unknown"
    assert answer.text.startswith("There is no “height” for a person; there is a weight")
    assert "didn't understand" in say("Her weight?", Parse("missing", 0.9, words="weight", about="person")).text
    for words in ("2030", "books"):
        assert "didn't understand" in say(f"{words}?", Parse("missing", 0.9, words=words, about="book")).text
    for parse in (Parse("unknown", 0.9, words="Taylor Swift"), Parse("missing", 0.9, words="Taylor")):
        answer = say("Who is Taylor Swift?", parse)
        assert (answer.status, answer.text) == ("no_entity", "I don't know “Taylor Swift”.")


def test_help_gives_only_examples_that_were_understood(say):
    say.readings["How many people are there?"] = [(0.9, {"of": "city"})], "", "question"
    say.readings["How many books are there?"] = [(0.9, {"of": "book", "show": {"aggregate": "count"}})], "", "question"
    text = say("What can I ask?", Parse("help", 0.9)).text
    assert text.startswith("This graph has three people, 30 books and three cities.")
    assert text.endswith("for example: “How many books are there?”")


def test_a_remark_or_a_suggestion_gives_the_next_question_its_subject(say):
    assert say("I loved Volume A1.", Parse("remark", 0.9)).status == "answered"
    say("Anything similar?", Parse("suggestion", 0.9), reply="Mia Lund also wrote Volume B2.")
    say("How long is it?")
    assert [exchange.query.entities for exchange in say.history] == [["Volume A1"], ["Volume B2"]]


def test_given_starts_take_the_place_of_a_name(say):
    say.readings["How long is Volume C9?"] = [(0.9, show("pages"))], "Volume C9", "question"
    assert names(say("How long is Volume A1?", show("pages"), name="Volume A1", starts=["Volume C9"])) == ["129"]
    unknown = Parse("unknown", 0.9, words="the blue one")
    assert names(say("How long is the blue one?", unknown, starts=["Volume C9"])) == ["129"]
    assert say("Tell me more", MORE, starts=["Volume B0"]).text.startswith("Volume B0 is a book")


def test_a_long_conversation_is_parsed_about_twice_and_answers_as_a_fresh_bot_does(say, library):
    for turn in range(60):
        answer = say(f"How long is {BOOKS[turn % 30]}?", show("pages"), name=BOOKS[turn % 30])
    assert len(say.parsed) <= 2 * 60
    fresh = Chat(library)
    fresh.readings = say.readings
    assert fresh.bot.reply(say.messages[:-1], now=NOW) == answer
    assert len(fresh.parsed) <= 20


def test_help_on_a_graph_with_no_types():
    say = Chat(Bot.load([("Ada Brandt", "born in", "Oslo")]).model)
    assert say("Help", Parse("help", 0.9)).text == "This graph's facts include “born in”."
