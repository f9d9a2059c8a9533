"""A model folder that a release wrote goes on opening, and answering as it did."""

import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path

import pytest

import walktalk
from walktalk import Bot
from walktalk.read.dialogue import alternating
from walktalk.store.folder import FORMAT, read_manifest
from walktalk.understand.usage import Usage

FIXTURES = Path(__file__).parents[1] / "fixtures"
CLOSE = 5e-3  # another processor may round one of the encoder's int8 values the other way


@pytest.fixture(scope="module", params=sorted(FIXTURES.glob("format-*")), ids=lambda folder: folder.name)
def fixture(request):
    return request.param


@pytest.fixture(scope="module")
def released(fixture):
    return Bot.load(fixture / "model")


def close(number):
    return number and pytest.approx(number, rel=CLOSE)


def assert_as_stored(bot, fixture):
    for line in (fixture / "answers.jsonl").read_text("utf-8").splitlines():
        assert_same(bot, json.loads(line))


def assert_same(bot, case):
    """The words of a reply, its confidence and the order of its answers come from code, and not from the folder."""
    found, stored = bot.reply(**case["asked"]), case["answer"]
    assert found.status == stored["status"]
    if "query" in stored:
        if found.query is None or stored["answers"] == []:
            assert_same_paths(found.as_json()["paths"], stored["paths"])
    elif stored["paths"]:  # formats 1 and 2 kept the walker's own order in every reply
        assert_same_paths([asdict(path) for path in bot.walk(**case["asked"], k=25)], stored["paths"])
    if "query" not in stored and "suggest" in case["asked"]["messages"][-1]["content"]:
        assert [entity.name for entity in found.answers] == ["Kiki's Delivery Service"]  # in place of a genre
        return
    assert {entity.id for entity in found.answers} == {entity["id"] for entity in stored["answers"]}
    if stored["confidence"] is None:  # no question, so the walker and the talker alone made the reply
        assert (found.text, found.evidence) == (stored["reply"], stored["evidence"])


def assert_same_paths(found, stored):
    assert [path["score"] for path in found[:8]] == [close(path["score"]) for path in stored]
    for path in stored:  # two that nearly tie may change places
        assert (path["triples"], close(path["score"])) in [(own["triples"], own["score"]) for own in found]


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_every_format_has_a_fixture(number):
    assert read_manifest(FIXTURES / f"format-{number}" / "model").format_version == number


def test_format_3_keeps_facts_about_facts():
    query = {"entities": "Ponyo", "show": [{"path": ["directed by"]}, {"path": ["directed by", "@since"]}]}
    assert Bot.load(FIXTURES / "format-3" / "model").query(query).table.rows == [["Hayao Miyazaki", 2006]]


def test_an_update_with_the_graph_that_it_has_changes_nothing(released, fixture, tmp_path, monkeypatch):
    """Its stored version is of an earlier kind of digest, so the two graphs cannot be compared by that."""
    copy = shutil.copytree(fixture / "model", tmp_path / "model")
    monkeypatch.setattr("walktalk.store.updating.read_graph", lambda *_: replace(released.model.graph))
    report = walktalk.update(copy, "graph.csv")
    assert report["graph_version"] == dict.fromkeys(("old", "new"), released.graph_version)
    assert read_manifest(copy) == read_manifest(fixture / "model")


def test_it_answers_as_it_did(released, fixture):
    assert_as_stored(released, fixture)


def test_saved_again_it_answers_the_same(released, fixture, tmp_path):
    released.save(tmp_path / "model")
    assert_as_stored(Bot.load(tmp_path / "model"), fixture)


def test_a_copy_takes_a_newer_graph(fixture, tmp_path):
    folder, graph = shutil.copytree(fixture / "model", tmp_path / "model"), tmp_path / "graph.csv"
    graph.write_bytes((fixture / "graph.csv").read_bytes() + b"Porco Rosso,directed by,Hayao Miyazaki,\n")
    report = walktalk.update(folder, graph, entities=fixture / "entities.csv")
    assert (report["facts"]["added"], report["facts"]["removed"]) == (1, 0)
    bot = Bot.load(folder)
    for question, fact in {
        "Who directed Porco Rosso?": ["Porco Rosso", "directed by", "Hayao Miyazaki"],
        "Who directed Sen to Chihiro?": ["Spirited Away", "directed by", "Hayao Miyazaki"],  # its alias
        "Whose tunes are in Spirited Away?": ["Spirited Away", "music by", "Joe Hisaishi"],  # its example
    }.items():
        assert bot.reply(alternating([question])).evidence == [fact]


def answers(bot, question):
    return [entity.name for entity in bot.reply(alternating([question])).answers]


def test_its_example_settles_a_question_about_another_entity(released):
    assert answers(released, "Whose tunes are in Ponyo?") == ["Joe Hisaishi"]
    untaught = Bot(released.model.with_hints(released.model.hints.model_copy(update={"examples": ()})))
    assert answers(untaught, "Whose tunes are in Ponyo?") == []


@pytest.mark.parametrize(
    ("question", "answer"), [("Who scored Ponyo?", "Joe Hisaishi"), ("When was Hayao Miyazaki born?", "1941")]
)
def test_the_words_of_its_dialogues_count(released, tmp_path, question, answer):
    released.save(tmp_path / "model")
    for bot in (released, Bot.load(tmp_path / "model")):
        assert answers(bot, question) == [answer]
        assert bot.model.understanding.vocabulary.usage.spellings["scor"] == "scored"
    assert answers(Bot(released.model.with_usage(Usage())), question) != [answer]
