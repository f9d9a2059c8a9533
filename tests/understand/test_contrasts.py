"""Messages that differ from a likely one in a word that turns their meaning round."""

import pytest

from walktalk import Bot
from walktalk.read.dialogue import alternating

MANAGES = {"Alice Moore": ["Bob Stone", "Carol King"], "Bob Stone": ["Dan Wu", "Eve Park"], "Dan Wu": ["Finn Roy"]}
CITIES = """city,country,population,founded
Lyon,France,522000,1843
Porto,Portugal,231000,1868
Graz,Austria,291000,1128
Turin,Italy,848000,1528
Nice,France,342000,1350
"""


@pytest.fixture(scope="module")
def staff():
    facts = [(boss, "manages", name) for boss, names in MANAGES.items() for name in names]
    return Bot.load([*facts, ("Bob Stone", "works in", "Berlin"), ("Dan Wu", "works in", "Paris")])


@pytest.fixture(scope="module")
def cities(tmp_path_factory):
    (path := tmp_path_factory.mktemp("cities") / "cities.csv").write_text(CITIES)
    return Bot.load(path)


def names(answer):
    return [entity.name for entity in answer.answers]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Who manages Bob Stone?", ["Alice Moore"]),
        ("Who is Bob Stone's manager?", ["Alice Moore"]),
        ("Who does Bob Stone manage?", ["Dan Wu", "Eve Park"]),
        ("Who reports to Bob Stone?", ["Dan Wu", "Eve Park"]),
    ],
)
def test_a_link_within_bare_triples_is_read_in_its_direction(staff, text, expected):
    assert sorted(names(staff.reply(alternating([text])))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Which cities were founded after 1500?", ["Lyon", "Porto", "Turin"]),
        ("Which cities weren't founded after 1500?", ["Graz", "Nice"]),
        ("Which cities were not founded before 1500?", ["Lyon", "Porto", "Turin"]),
        ("Which cities don't have a population over 300000?", ["Graz", "Porto"]),
    ],
)
def test_a_negation_turns_a_bound_round(cities, text, expected):
    assert sorted(names(cities.reply(alternating([text])))) == expected


@pytest.mark.parametrize(("way", "first"), [("increasing", "Porto"), ("decreasing", "Turin")])
def test_a_list_is_sorted_the_way_that_was_said(cities, way, first):
    rows = cities.reply(alternating([f"List the cities by {way} population"])).table.rows
    assert (len(rows), rows[0][0]) == (5, first)


def steered(bot, *texts):
    said = []
    for text in texts:
        answer = bot.reply(alternating([*said, text]))
        said += [text, answer.text]
    return answer


def test_a_refused_side_is_not_wished_for(untrained):
    answer = steered(untrained, "I loved Spirited Away. Anything similar?", "Nothing after 1990")
    assert answer.query["where"] == {"path": ["release year"], "at_most": 1990}


def test_a_withdrawn_condition_rules_nothing_out(untrained):
    wish = "Recommend a film directed by Isao Takahata"
    assert "where" in steered(untrained, wish).query
    answer = steered(untrained, wish, "It needn't be Takahata")
    assert answer.answers
    assert not (answer.query or {}).get("where")
    assert "left out" not in answer.text
    assert "don't know" not in answer.text


@pytest.mark.parametrize(
    "text", ["Which sad films did Hayao Miyazaki direct?", "¿Qué películas tristes dirigió Hayao Miyazaki?"]
)
def test_a_word_that_the_graph_has_nothing_for_is_not_dropped(untrained, text):
    assert steered(untrained, text).status != "answered"


def test_a_role_narrows_the_people(untrained, graph):
    facts = map(graph.triple, range(len(graph.edge_tail)))
    directors = {tail for _, relation, tail in facts if relation == "directed by"}
    assert steered(untrained, "How many directors are there?").table.rows == [[len(directors)]]
    assert names(steered(untrained, "Which director was born first?")) == ["Isao Takahata"]


def test_a_reply_does_not_repeat_an_induced_type_that_its_condition_implies(staff):
    assert steered(staff, "Who manages Bob Stone?").text == "One thing manages Bob Stone: Alice Moore."


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    rows = [
        "Oolong,tea,12,40,no",
        "Sencha,tea,35,10,no",
        "Assam,tea,9,25,yes",
        "Brie,cheese,28,45,no",
        "Feta,cheese,6,5,yes",
    ]
    (path := tmp_path_factory.mktemp("shop") / "products.csv").write_text(
        "\n".join(["name,category,unit price,reorder level,discontinued", *rows])
    )
    return Bot.load(path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("Keep it under 30", {"Oolong", "Assam", "Brie", "Feta"}), ("Nothing discontinued", {"Oolong", "Sencha", "Brie"})],
)
def test_a_short_condition_means_what_a_shopper_would(shop, text, expected):
    answer = steered(shop, "Can you recommend a product?", text)
    assert {row[0] for row in shop.query(answer.query).table.rows} == expected


def test_a_day_of_the_week_is_no_unknown_name(untrained):
    assert "don't know" not in steered(untrained, "Can you recommend a film for Friday?").text


def test_a_question_too_long_to_read_whole_is_declined(untrained):
    asked = "which films did Isao Takahata direct?"
    assert steered(untrained, "We talked for a while. " * 20 + asked.capitalize()).status == "answered"
    assert steered(untrained, "Leaving out the long ones, " + "and all that, " * 25 + asked).status != "answered"
