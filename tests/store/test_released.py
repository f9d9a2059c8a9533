"""A model folder that a release wrote goes on opening, and answering as it did."""

import json
import shutil
from pathlib import Path

import pytest

import walktalk
from walktalk import Bot
from walktalk.read.dialogue import alternating
from walktalk.store.folder import FORMAT, read_manifest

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
    found, stored = bot.reply(**case["asked"]).as_json(), dict(case["answer"])
    paths = stored.pop("paths")
    assert {name: found[name] for name in stored} == stored | {"confidence": close(stored["confidence"])}
    assert [path["score"] for path in found["paths"][:8]] == [close(path["score"]) for path in paths]
    for path in paths:  # two that nearly tie may change places
        assert path | {"score": close(path["score"])} in found["paths"]


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_every_format_has_a_fixture(number):
    assert read_manifest(FIXTURES / f"format-{number}" / "model").format_version == number


def test_format_3_keeps_facts_about_facts():
    query = {"entities": "Ponyo", "show": [{"path": ["directed by"]}, {"path": ["directed by", "@since"]}]}
    assert Bot.load(FIXTURES / "format-3" / "model").query(query).table.rows == [["Hayao Miyazaki", 2006]]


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
