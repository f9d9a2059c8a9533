"""Answering needs no torch, no research code and, on a saved model, no conversion. A question needs no Numba."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parent / "fixtures"

# `None` in `sys.modules` makes an import fail, and `find_spec` say that it is missing.
PRELUDE = """
import json, sys
sys.modules.update(dict.fromkeys(["torch", "accelerate", "transformers", "walktalk.research"]))
import walktalk
from walktalk import Bot
def ask(bot, text):
    return bot.reply([{"role": "user", "content": text}])
"""


def without_torch(script, *arguments, **env):
    command = [sys.executable, "-c", PRELUDE + script, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | env, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_trained_model_answers_explains_and_changes(model, bot, sample, tmp_path):
    script = """
from walktalk.explain import explain
folder, graph, entities = sys.argv[1:]
bot = Bot.load(folder, device="auto")
said = [ask(bot, text).text for text in ("Who directed Ponyo?", "I liked Porco Rosso.")]
converted = "onnx" in sys.modules
tokens = explain(bot, [{"role": "user", "content": "Who directed Ponyo?"}]).as_json()["talker"]["tokens"]
bot.add([("Zorblat Rising", "mascot", "Quibble")])
walktalk.update(folder, graph, entities=entities)
later = [ask(bot, "What is the mascot of Zorblat Rising?").text, ask(Bot.load(folder), "Who directed Glass Bay?").text]
print(json.dumps([said, converted, len(tokens), later]))
"""
    graph = tmp_path / "graph.csv"
    graph.write_text((sample / "graph.csv").read_text("utf-8") + "Glass Bay,directed by,Isao Takahata\n", "utf-8")
    folder = shutil.copytree(model, tmp_path / "model")
    said, converted, tokens, later = without_torch(
        script, folder, graph, sample / "entities.csv", WALKTALK_CACHE=str(tmp_path / "empty"), HF_HUB_OFFLINE="1"
    )
    texts = ("Who directed Ponyo?", "I liked Porco Rosso.")
    assert said == [bot.reply([{"role": "user", "content": text}]).text for text in texts]
    assert not converted
    assert tokens > 0
    assert "Quibble" in later[0]
    assert "Isao Takahata" in later[1]


def test_a_graph_answers_and_imports_and_training_says_what_to_install(sample, tmp_path):
    script = """
graph, dialogues, out = sys.argv[1:]
said = [ask(bot, "Who directed Ponyo?").text for bot in (Bot.load(graph), walktalk.train(graph, out, epochs=0))]
for options in ({}, {"dialogues": dialogues}, {"epochs": 0, "device": "cuda"}):
    try:
        walktalk.train(graph, out, **options)
    except walktalk.WalktalkError as error:
        said.append(str(error))
print(json.dumps(said))
"""
    said = without_torch(script, sample / "graph.csv", sample / "dialogues.jsonl", tmp_path / "model")
    assert said[:2] == ["Ponyo was directed by Hayao Miyazaki."] * 2
    assert ["with its [train] extra" in message for message in said[2:]] == [True] * 3


@pytest.mark.parametrize("talker", ["plain", "mocha"])
def test_asking_a_question_imports_neither_numba_nor_torch_and_encodes_only_its_own_words(model, talker):
    script = """
import json, sys
from walktalk.cli import main
from walktalk.text.encoder import Encoder
encoded, run = [], Encoder.run
Encoder.run = lambda self, texts, *rest: encoded.extend(texts) or run(self, texts, *rest)
try:
    main()
finally:
    print(json.dumps([encoded, sorted({"numba", "torch", "onnx", "polars", "ml_dtypes"} & sys.modules.keys())]))
"""
    question = "Who directed Ponyo?"
    command = [sys.executable, "-c", script, "ask", model, question, "--talker", talker]
    reply, path, *_, last = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    encoded, imported = json.loads(last)
    assert reply == "Ponyo was directed by Hayao Miyazaki." if talker == "plain" else "Hayao Miyazaki" in reply
    assert path.startswith("  Ponyo ─directed by→ Hayao Miyazaki   ")
    assert imported == []
    assert encoded.count(question) == 1
    assert {text.lower() for text in encoded if text != question} <= {"who", "directed", "ponyo", "?"}


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_a_released_folder_opens_offline_with_nowhere_to_write(name, tmp_path):
    folder, nowhere = FIXTURES / name / "model", tmp_path / "file"
    nowhere.touch()
    files = sorted(folder.rglob("*"))
    case = json.loads((FIXTURES / name / "answers.jsonl").read_text("utf-8").splitlines()[0])
    script = "print(json.dumps(Bot.load(sys.argv[1]).reply(**json.loads(sys.argv[2])).text))"
    said = without_torch(script, folder, json.dumps(case["asked"]), WALKTALK_CACHE=str(nowhere), HF_HUB_OFFLINE="1")
    assert said == case["answer"]["reply"]
    assert sorted(folder.rglob("*")) == files
