import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from walktalk import Bot, Entity, WalktalkError
from walktalk.read.dialogue import alternating

QUESTIONS = [
    ["Who directed Ponyo?"],
    ["I loved Porco Rosso"],
    ["which films did takahata direct"],
    ["Who directed Ponyo?", "Hayao Miyazaki.", "What else did he direct?"],
    ["Who wrote the music for Spirited Away?"],
    ["hello"],
]


def test_a_graph_file_answers_with_no_training(untrained):
    answer = untrained.reply(alternating(["Who directed Spirited Away?"]))
    assert (answer.status, answer.text) == ("answered", "Spirited Away was directed by Hayao Miyazaki.")
    assert answer.evidence == answer.paths[0].triples == [["Spirited Away", "directed by", "Hayao Miyazaki"]]
    assert (answer.answers, answer.total) == ([Entity("Hayao Miyazaki", "Hayao Miyazaki")], 1)


def test_starts_skip_linking_and_take_ids_or_names(tmp_path):
    (tmp_path / "g.csv").write_text("film/1,directed by,person/7\nfilm/2,directed by,person/7\n")
    (tmp_path / "e.csv").write_text("id,name\nfilm/1,Solaris\nfilm/2,Solaris\nperson/7,Ann Lee\n")
    bot = Bot.load(tmp_path / "g.csv", entities=tmp_path / "e.csv")
    (path,) = bot.walk([], k=1, starts=["film/2"])
    assert (path.triples, path.ids) == ([["Solaris", "directed by", "Ann Lee"]], ["film/2", "person/7"])
    assert {path.ids[0] for path in bot.walk([], starts=["Solaris"])} == {"film/1", "film/2"}
    assert bot.walk([], k=1, starts=["person/7"])[0].triples == [["Ann Lee", "~directed by", "Solaris"]]


@pytest.mark.parametrize("source", ["sample", "model"])
def test_an_answer_depends_on_its_own_input_alone(source, request):
    path = request.getfixturevalue(source)
    path = path / "graph.csv" if source == "sample" else path
    conversations = [alternating(texts) for texts in QUESTIONS]
    first = Bot.load(path)
    expected = [first.reply(messages) for messages in conversations]
    order = random.Random(0).sample([*range(len(conversations))] * 2, 2 * len(conversations))
    shared = Bot.load(path)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda at: shared.reply(conversations[at]), order)) == [expected[at] for at in order]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda bot: bot.walk("Who directed Ponyo?"), "messages must be a list"),
        (lambda bot: bot.walk([{"role": "robot", "content": "hi"}]), "0.role"),
        (lambda bot: bot.reply([{"role": "user", "content": "x" * 100_001}]), "at most 100,000 characters"),
        (lambda bot: bot.walk([], k=0), "k must be"),
        (lambda bot: bot.walk([], starts="Ponyo"), "starts must be a list"),
        (lambda bot: bot.walk([], starts=["Spirited Awy"]), "unknown start .* did you mean 'Spirited Away'"),
    ],
)
def test_bad_arguments_name_their_cause(untrained, call, message):
    with pytest.raises(WalktalkError, match=message):
        call(untrained)


def test_answering_needs_no_network_and_no_training_library(model, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    script = f"""
import sys, walktalk
assert "torch" not in sys.modules
print(walktalk.Bot.load({str(model)!r}).reply([{{"role": "user", "content": "Who directed Ponyo?"}}]).answers[0].name)
print(sorted({{"transformers", "accelerate", "huggingface_hub", "polars", "openai"}} & set(sys.modules)))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout.splitlines() == ["Hayao Miyazaki", "[]"]


def test_wording_comes_from_a_file(model, tmp_path):
    (tmp_path / "w.toml").write_text('[wording]\n"directed by" = "{head} is the work of {tail}"\n')
    bot = Bot.load(model, config=tmp_path / "w.toml", talker="plain")
    assert bot.reply(alternating(["Who directed Ponyo?"])).text == "Ponyo is the work of Hayao Miyazaki."


def test_a_talker_that_was_not_trained_is_refused(model, sample):
    with pytest.raises(WalktalkError, match="train with --talker hred"):
        Bot.load(model, talker="hred")
    with pytest.raises(WalktalkError, match="mocha learns from dialogues"):
        Bot.load(sample / "graph.csv", talker="mocha")
