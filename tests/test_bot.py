"""The calls that the command line, the server and the integrations are built on."""

import re
from dataclasses import astuple
from datetime import datetime
from pathlib import Path

import pytest

import walktalk
from walktalk import Bot, WalktalkError
from walktalk.read.dialogue import alternating


@pytest.fixture(scope="module")
def namesakes():
    bot = Bot.load([("Ada Brandt", "born in", "Oslo"), ("Ada Brandt", "knows", "Ben Okri")])
    people = {key: {"name": "Tom Weller", "type": kind} for key, kind in (("p2", "actor"), ("p3", "painter"))}
    bot.add([("p2", "born in", "Lima"), ("p3", "born in", "Cairo")], people)
    return bot


def test_trace_follows_a_clarification_as_reply_does(namesakes):
    question = "Where was Tom Weller born?"
    asked = namesakes.reply(alternating([question]))
    assert asked.status == "ambiguous"
    for choice, start, city in (("the painter", "p3", "Cairo"), ("the actor", "p2", "Lima")):
        messages = alternating([question, asked.text, choice])
        assert [entity.name for entity in namesakes.reply(messages).answers] == [city]
        assert namesakes.trace(messages)[0].nodes == {start: pytest.approx(1)}


def test_answers_are_the_same_without_talking_and_after_preparing(namesakes):
    messages = alternating(["Where was Ada Brandt born?"])
    spoken = namesakes.reply(messages)
    namesakes.warm_up()
    namesakes.prepare([messages, []])
    silent = namesakes.reply(messages, talk=False)
    assert (spoken.text, silent.text) == ("Ada Brandt was born in Oslo.", "")
    assert silent.as_json(reply=False) == spoken.as_json(reply=False)


def test_browsing_sees_an_edit(namesakes):
    edited = Bot(namesakes.model)
    assert edited.find_entities("blor") == []
    edited.add([("Ada Brandt", "knows", "p/9")], {"p/9": {"name": "Quentin Blorb", "aliases": ["Zanzibar Kid"]}})
    for query in ("p/9", "blor", "zanzibra"):
        assert [astuple(found) for found in edited.find_entities(query, 1)] == [("p/9", "Quentin Blorb", None, None)]
    page = edited.entity_facts("Ada Brandt", limit=1)
    assert (page.total, [fact.text for fact in page.facts]) == (3, ["Ada Brandt was born in Oslo."])
    assert edited.describe().relations == {"born in": 3, "knows": 2}


@pytest.mark.parametrize(
    ("method", "arguments", "cause"),
    [
        ("find_entities", {"name": None}, "name must be a string"),
        ("find_entities", {"name": "a", "limit": 101}, "from 1 to 100"),
        ("entity_facts", {"entity": "p2", "offset": -1}, "offset must be"),
        ("entity_facts", {"entity": "Tom Weller"}, "such as 'p2', 'p3'"),
    ],
)
def test_bad_arguments_name_their_cause(namesakes, method, arguments, cause):
    with pytest.raises(WalktalkError, match=cause):
        getattr(namesakes, method)(**arguments)


def test_the_server_and_the_integrations_use_public_calls_only():
    inside = re.compile(r"bot\._|bot\.model\b|walktalk\.(converse|link|talk|graph)\b")
    package = Path(walktalk.__file__).parent
    files = [*package.glob("server/*.py"), *package.glob("integrations/*.py")]
    files += [package / "cli" / f"{name}.py" for name in ("chat", "mcp", "predict", "serve")]
    assert [file.name for file in files if inside.search(file.read_text("utf-8"))] == []


def test_an_answered_question_has_a_table_and_a_remark_has_none(bot):
    def table(text):
        return bot.reply([{"role": "user", "content": text}]).table

    assert table("Who directed Ponyo?").rows == [["Hayao Miyazaki"]]
    assert table("How many films did Hayao Miyazaki direct?").rows == [[11]]
    assert table("I like Ponyo.") is None


def test_a_conversation_follows_its_subject(untrained):
    messages = []

    def say(text, **options):
        messages.append({"role": "user", "content": text})
        answer = untrained.reply(messages, **options)
        messages.append({"role": "assistant", "content": answer.text})
        return answer

    assert say("Tell me about Ponyo").text.startswith("Ponyo is a film that was directed and written by Hayao Miyazaki")
    assert say("Who directed it?").table.rows == [["Hayao Miyazaki"]]
    assert say("Thanks!").status == "no_entity"
    assert say("Where was he born?").text == "Hayao Miyazaki was born in Tokyo."
    assert "“How many films are there?”" in say("What can I ask?").text
    last_year = say("Which films were released last year?", now=datetime(2009, 3, 1))
    assert [entity.name for entity in last_year.answers] == ["Ponyo"]
