"""A model folder that a release wrote goes on opening, and answering as it did."""

import json
import shutil
from pathlib import Path

import pytest

import walktalk
from walktalk import Bot
from walktalk.dialogue import alternating

FIXTURE = Path(__file__).parent / "fixtures" / "format-1"
CASES = [json.loads(line) for line in (FIXTURE / "answers.jsonl").read_text("utf-8").splitlines()]
CLOSE = 5e-3  # another processor may round one of the encoder's int8 values the other way


@pytest.fixture(scope="module")
def released():
    return Bot.load(FIXTURE / "model")


def close(number):
    return number and pytest.approx(number, rel=CLOSE)


def assert_same(bot, case):
    found, stored = bot.reply(**case["asked"]).as_json(), dict(case["answer"])
    paths = stored.pop("paths")
    assert {name: found[name] for name in stored} == stored | {"confidence": close(stored["confidence"])}
    assert [path["score"] for path in found["paths"][:8]] == [close(path["score"]) for path in paths]
    for path in paths:  # two that nearly tie may change places
        assert path | {"score": close(path["score"])} in found["paths"]


@pytest.mark.parametrize("case", CASES, ids=[case["asked"]["messages"][-1]["content"] for case in CASES])
def test_it_answers_as_it_did(released, case):
    assert_same(released, case)


def test_saved_again_it_answers_the_same(released, tmp_path):
    released.save(tmp_path / "model")
    saved = Bot.load(tmp_path / "model")
    for case in CASES:
        assert_same(saved, case)


def test_a_copy_takes_a_newer_graph(tmp_path):
    folder, graph = shutil.copytree(FIXTURE / "model", tmp_path / "model"), tmp_path / "graph.csv"
    graph.write_bytes((FIXTURE / "graph.csv").read_bytes() + b"Porco Rosso,directed by,Hayao Miyazaki,\n")
    report = walktalk.update(folder, graph, entities=FIXTURE / "entities.csv")
    assert (report["facts"]["added"], report["facts"]["removed"]) == (1, 0)
    bot = Bot.load(folder)
    for question, fact in {
        "Who directed Porco Rosso?": ["Porco Rosso", "directed by", "Hayao Miyazaki"],
        "Who directed Sen to Chihiro?": ["Spirited Away", "directed by", "Hayao Miyazaki"],  # its alias
        "Whose tunes are in Spirited Away?": ["Spirited Away", "music by", "Joe Hisaishi"],  # its example
    }.items():
        assert bot.reply(alternating([question])).evidence == [fact]
