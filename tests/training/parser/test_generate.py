"""Generated conversations: their forms run, and their words say what the forms ask."""

import re

import pytest

from walktalk.graph.build import Entity, Qualified, build_graph
from walktalk.training.parser.generate import conversations
from walktalk.training.parser.notation import take
from walktalk.training.parser.world import NOW
from walktalk.understand.parser.catalog import Catalog
from walktalk.understand.parser.form import NoForm

PEOPLE = ["Ann Lee", "Bo Roy", "Cy Kim", "Di Fox"]
BOOKS = [f"The {first} {last}" for first in ("Red", "Old", "Far") for last in ("Sea", "Key", "Hill", "Door")]


def library(typed: bool):
    facts = []
    for at, book in enumerate(BOOKS):
        facts += [
            (book, "written by", PEOPLE[at % 4]),
            (book, "publisher", ("Acme", "Bolt", "Corn")[at % 3]),
            (book, "price", f"${5 + 3 * at}"),
            (book, "released", f"{2010 + at}-03-0{1 + at % 9}"),
            (book, "is_signed", ("yes", "no")[at % 2]),
        ]
    for at, person in enumerate(PEOPLE):
        facts += [(person, "date of birth", f"{1950 + 9 * at}-05-17"), (person, "city", ("Leeds", "York")[at % 2])]
        facts += [(person, "mentor", PEOPLE[at - 1])] * bool(at)
        facts.append(Qualified(person, "works for", ("Acme", "Bolt")[at % 2], qualifiers={"since": str(2001 + at)}))
    types = dict.fromkeys(BOOKS, "book") | dict.fromkeys(PEOPLE, "person")
    types |= dict.fromkeys(("Acme", "Bolt", "Corn"), "publisher")
    return build_graph(facts, {name: Entity(name, type_) for name, type_ in types.items()} if typed else None)


@pytest.fixture(scope="module")
def turns():
    return [turn for conversation in conversations(library(True), 3000, 0) for turn in conversation]


@pytest.mark.parametrize("typed", [True, False])
def test_every_form_runs_unless_an_earlier_answer_was_empty(typed):
    graph = library(typed)
    catalog, ran, stopped = Catalog(graph), 0, []
    for conversation in conversations(graph, 250, 1):
        earlier = []
        try:
            for message, form in conversation:
                earlier.append(take(message, form, earlier, catalog, NOW))
        except NoForm as error:
            stopped.append(str(error))
        ran += len(earlier)
    assert [error for error in stopped if not re.search("is empty|not so many", error)] == []
    assert ran > 450


def test_the_seed_decides():
    assert conversations(library(True), 20, 3) == conversations(library(True), 20, 3)
    assert conversations(library(True), 20, 3) != conversations(library(True), 20, 4)


def test_every_construct_is_written(turns):
    forms = " \n".join(form for _, form in turns)
    wanted = """GROUP HAVING DESC LIMIT NTH DISTINCT ASK THOSE ANSWER THOSE2 AGAIN COUNT( COUNT[ SUM( AVG( YEAR( AGE(
        BETWEEN HAS NOT OR CONTAINS STARTS ENDS TRUE FALSE != mentor* .@since PROFILE MISSING UNKNOWN MORE"""
    assert [word for word in wanted.split() if word not in forms] == []
    assert re.search(r'book WHERE publisher\.~publisher = "[\w ]+" AND SELF != "[\w ]+" SHOW `written by`', forms)


@pytest.mark.parametrize(
    ("word", "clause"),
    [
        ("cheapest", r"ORDER price(?! DESC)"),
        ("priciest", "ORDER price DESC"),
        ("youngest", "ORDER `date of birth` DESC"),
        ("newest", "ORDER released DESC"),
    ],
)
def test_an_adjective_orders_by_its_measure(turns, word, clause):
    forms = [form for message, form in turns if word in message and " to " not in message and "ORDER" in form]
    assert forms
    assert [form for form in forms if not re.search(clause, form)] == []


def test_verbs_are_turned_round_for_each_direction(turns):
    asked = {(message.lower().rstrip("?"), form) for message, form in turns}
    assert any((f"who wrote {book.lower()}", f'book "{book}" SHOW `written by`') in asked for book in BOOKS)
    books_by = [form for message, form in asked if re.fullmatch(r"wh\w+( books)? did \w+ \w+ write", message)]
    assert any(form.startswith("book WHERE `written by` = ") for form in books_by)


def test_braces_and_brackets_in_a_cell_stay_text():
    names = ["{x} [a|b]", "semi; colon"]
    graph = build_graph([(name, "colour", "red") for name in names], {name: Entity(name, "toy") for name in names})
    named = [turn for own in conversations(graph, 200, 0) for turn in own if turn[1].startswith('toy "{x} [a|b]"')]
    assert named
    assert all("{x} [a|b]" in message for message, _ in named)
