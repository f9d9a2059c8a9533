"""Questions on a graph that nothing was trained or fitted on."""

import pytest

from walktalk import Bot
from walktalk.read.dialogue import alternating

TABLE = """\
name,type,age,reports to,based in,speaks,plays,certified,married to
Ada Quill,musician,61,,Leeds,French|German,oboe,true,
Ben Marlow,musician,34,Ada Quill,Leeds,French,cello,false,Cleo Finch
Cleo Finch,musician,29,Ben Marlow,Ghent,German,cello,true,
Dev Rao,musician,,Ben Marlow,Ghent,French|Tamil,harp,false,
Eli Stone,technician,61,Ada Quill,Leeds,Tamil,,true,
"""
CITIES = [("Leeds", "country", "England"), ("Ghent", "country", "Belgium"), ("Belgium", "largest city", "Brussels")]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    file = tmp_path_factory.mktemp("orchestra") / "people.csv"
    file.write_text(TABLE)
    return file


@pytest.fixture(scope="module")
def orchestra(file):
    bot = Bot.load(file, split="|")
    bot.add(CITIES)
    return bot


def found(answer):
    return {entity.name.split()[0] for entity in answer.answers}


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("How old is Ben Marlow?", "34"),
        ("ben marlow age", "34"),
        ("how old is ben marlwo", "34"),
        ("Who reports to Ben Marlow?", "Cleo Dev"),
        ("Who does Ben Marlow report to?", "Ada"),
        ("Which languages does Dev Rao know?", "French Tamil"),
        ("How old is the person that Cleo Finch reports to?", "34"),
        ("How old is Ben Marlow?/He is 34./Where is he based?", "Leeds"),
        ("How old is Ben Marlow?/He is 34./And Cleo Finch?", "29"),
        ("Who is Cleo Finch married to?", "Ben"),
        ("Who does Ben Marlow report to?/Ada Quill./How old is he?", "34"),
        ("Who does Ben Marlow report to?/Ada Quill./How old is she?", "61"),
        ("Who in Ghent speaks French?", "Dev"),
        ("Who speaks both French and German?", "Ada"),
        ("Who plays the oboe or the harp?", "Ada Dev"),
        ("What are the ages of Ben Marlow and Cleo Finch?", "34 29"),
        ("Which technicians are based in Leeds?", "Eli"),
        ("Who is certified?", "Ada Cleo Eli"),
        ("Who doesn't speak French?", "Cleo Eli"),
        ("Which musicians are not based in Leeds?", "Cleo Dev"),
        ("Who in Leeds is over 40?", "Ada Eli"),
        ("What is the largest city of Belgium?", "Brussels"),
        ("I don't remember who Dev Rao reports to", "Ben"),
    ],
)
def test_the_answers_are_the_true_set(orchestra, texts, expected):
    answer = orchestra.reply(alternating(texts.split("/")))
    assert (answer.status, found(answer)) == ("answered", set(expected.split()))
    assert all(entity.name in answer.text for entity in answer.answers)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Who is Ben Marlow's boss?", "Ada"),
        ("who does ben marlow reprot to", "Ada"),
        ("Who is older, Ben Marlow or Cleo Finch?", "Ben"),
        ("Who is the oldest musician in Leeds?", "Ada"),
        ("Which country is Dev Rao based in?", "Belgium"),
        ("Who is certified and plays the cello?", "Cleo"),
    ],
)
def test_what_the_parser_doubts_is_right_or_asked_back(orchestra, text, expected):
    """The shipped weights are unsure of these, and so do not answer them outright."""
    answer = orchestra.reply(alternating([text]))
    if answer.status != "answered":
        offered = [orchestra.query(one.query) for one in answer.alternatives]
        assert any(expected in str(one.table.rows) and one.table.total == 1 for one in offered)
    else:
        assert found(answer) == {expected}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Is Dev Rao in Ghent?", True),
        ("Is Dev Rao in Leeds?", False),
        ("Is Ada Quill older than Ben Marlow?", True),
        ("How many people are based in Leeds?", 3),
        ("What is the average age in Leeds?", 52),
        ("What is the combined age of Ben Marlow and Cleo Finch?", 63),
    ],
)
def test_a_verdict_or_a_figure_is_the_true_one(orchestra, text, value):
    assert orchestra.reply(alternating([text])).table.rows == [[value]]


@pytest.mark.parametrize(
    "text", ["How old is Dev Rao?", "Who does Ada Quill report to?", "What is Ben Marlow's salary?"]
)
def test_what_the_graph_cannot_say_is_declined(orchestra, text):
    answer = orchestra.reply(alternating([text]))
    assert (answer.status, answer.answers) == ("unknown", [])


@pytest.mark.parametrize(
    "text",
    [
        "Who in Ghent plays the oboe?",
        "Who in Leeds plays the harp?",
        "Who is certified and plays the harp?",
        "Who speaks both Tamil and German?",
    ],
)
def test_no_constraint_is_dropped(orchestra, text):
    assert orchestra.reply(alternating([text])).answers == []


def test_each_constraint_is_in_the_evidence(orchestra):
    evidence = orchestra.reply(alternating(["Who in Ghent speaks French?"])).evidence
    assert {frozenset(fact[::2]) for fact in evidence} == {frozenset(["Dev Rao", end]) for end in ("French", "Ghent")}


def test_the_paths_lead_to_the_answers(orchestra):
    paths = orchestra.reply(alternating(["Where is the person that Dev Rao reports to based?"])).paths
    assert paths[0].triples == [["Dev Rao", "reports to", "Ben Marlow"], ["Ben Marlow", "based in", "Leeds"]]


def test_a_shared_value_is_no_bridge(orchestra):
    paths = orchestra.walk(alternating(["Tell me about Ada Quill"]), k=500)
    assert any(path.triples[-1][2] == "61" for path in paths)
    assert not any(triple[2] in ("61", "true") for path in paths for triple in path.triples[:-1])


def test_a_walk_can_be_restricted(orchestra):
    messages = alternating(["Who is based in Leeds?"])
    assert found(orchestra.reply(messages, types=["technician"])) == {"Eli"}
    assert orchestra.reply(messages, relations=["plays"]).status == "unknown"
    paths = orchestra.walk(messages, k=50, relations=["based in", "plays"])
    assert {triple[1].lstrip("~") for path in paths for triple in path.triples} == {"based in", "plays"}


@pytest.mark.parametrize("text", ["who directed the third man", "Who directed The Third Man?"])
def test_the_longest_name_is_meant(text):
    facts = [
        ("The Third Man", "directed by", "Carol Reed"),
        ("Third Man", "directed by", "Al"),
        ("Man", "directed by", "Bo"),
    ]
    assert found(Bot.load(facts).reply(alternating([text]))) == {"Carol"}


def test_a_table_whose_names_come_from_a_column_gets_profiles(tmp_path):
    rows = ["1,Norrby Cycles,Sweden,1962", "2,Okada Works,Japan,1988", "3,Piedra Alta,Chile,2001"]
    (tmp_path / "makers.csv").write_text("\n".join(["makerID,companyName,country,founded", *rows]))
    answer = Bot.load(tmp_path / "makers.csv").reply(alternating(["Tell me about Okada Works"]))
    assert answer.text.startswith("Okada Works is a maker")
