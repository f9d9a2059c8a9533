import json
import signal
import subprocess
import sys
from functools import partial

import pytest

import walktalk
from walktalk import WalktalkError
from walktalk.read.dialogue import cut_turns, read_dialogues
from walktalk.text.runtime import OnnxBert
from walktalk.training import loop
from walktalk.training.evaluation.paths import score_walker
from walktalk.training.parser import adapt
from walktalk.training.run import running


def files(folder):
    return json.loads((folder / "manifest.json").read_text())["files"]


@pytest.fixture(scope="module")
def small(tiny_albert):
    """Settings for a run whose files matter, and not its accuracy."""
    return f"encoder = '{tiny_albert}'\nwalk.members = 1\n"


def test_a_seed_reproduces_a_run_and_nothing_is_encoded_twice(train, small, tmp_path, monkeypatch):
    passes, forward = [], OnnxBert.layers
    monkeypatch.setattr(OnnxBert, "layers", lambda model, ids: (passes.append(1), forward(model, ids))[1])
    train(tmp_path / "other", small, talker="plain", epochs=1, seed=2)
    counts = []
    for name, epochs in (("a", 1), ("b", 1), ("longer", 2)):
        passes.clear()
        train(tmp_path / name, small, talker="plain", epochs=epochs, seed=1)
        counts.append(len(passes))
    assert files(tmp_path / "a") == files(tmp_path / "b") != files(tmp_path / "other")
    assert counts[1] == counts[2]


def test_a_killed_run_resumes_to_the_same_model(sample, few_dialogues, small, tmp_path_factory, monkeypatch, caplog):
    (config := tmp_path_factory.mktemp("config") / "c.toml").write_text(f"epochs = 3\ntalk.dim = 32\n{small}")
    tmp_path, write = tmp_path_factory.mktemp("runs"), loop.write_checkpoint
    train = partial(walktalk.train, sample / "graph.csv", dialogues=few_dialogues, config=config)
    train(tmp_path / "whole")
    out = tmp_path / "broken"
    command = ["train", "--graph", sample / "graph.csv", "--dialogues", few_dialogues, "--config", config, "--out", out]
    with subprocess.Popen([sys.executable, "-m", "walktalk", *command], stderr=subprocess.PIPE, text=True) as run:
        next(line for line in run.stderr if line.startswith("walker: epoch 1"))
        run.kill()
    assert run.returncode == -signal.SIGKILL

    def interrupt_the_talker(file, *state):
        write(file, *state)
        if file.stem == "talker":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(loop, "write_checkpoint", interrupt_the_talker)
        with pytest.raises(KeyboardInterrupt):
            train(out, resume=True)
    assert not out.exists()
    with pytest.raises(WalktalkError, match="differ from the interrupted run's"):
        train(out, resume=True, seed=5)
    with caplog.at_level("INFO"):
        train(out, resume=True)
    assert "talker: resuming after epoch" in caplog.text
    assert files(out) == files(tmp_path / "whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]


def test_target_supervision_reads_no_relation_and_no_middle(train, few_dialogues, small, tmp_path):
    dialogues = [json.loads(line) for line in few_dialogues.read_text("utf-8").splitlines()]
    for message in (message for dialogue in dialogues for message in dialogue["messages"]):
        message["paths"] = [[[p[0][0], "?", "nowhere"], ["nowhere", "?", p[-1][2]]] for p in message.get("paths", [])]
    (tmp_path / "ends.jsonl").write_text("\n".join(map(json.dumps, dialogues)))
    train(tmp_path / "a", small, supervision="targets", epochs=1)
    train(tmp_path / "b", small, supervision="targets", epochs=1, dialogues=tmp_path / "ends.jsonl")
    assert files(tmp_path / "a") == files(tmp_path / "b")


def test_text_supervision_reads_no_label_and_learns(train, few_dialogues, graph, tmp_path):
    dialogues = [json.loads(line) for line in few_dialogues.read_text("utf-8").splitlines()]
    bare = [{"messages": [{key: m[key] for key in ("role", "content")} for m in d["messages"]]} for d in dialogues]
    (tmp_path / "bare.jsonl").write_text("\n".join(map(json.dumps, bare)))
    options = {"supervision": "text", "talker": "plain"}
    before = train(tmp_path / "before", epochs=0, **options)
    train(tmp_path / "a", epochs=2, **options)
    after = train(tmp_path / "b", epochs=2, dialogues=tmp_path / "bare.jsonl", **options)
    assert files(tmp_path / "a") == files(tmp_path / "b")
    turns = cut_turns(read_dialogues(few_dialogues), graph)[0][:40]
    was, now = (score_walker(graph, bot.model.walker.walk, turns)["linked"]["tgt@1"] for bot in (before, after))
    assert now > was + 5
    with pytest.raises(WalktalkError, match="use --supervision text"):
        train(tmp_path / "c", dialogues=tmp_path / "bare.jsonl")


def test_a_graph_alone_adapts_the_parser_and_only_those_weights_are_stored(tmp_path, monkeypatch):
    monkeypatch.setattr(adapt, "CONVERSATIONS", 8)
    monkeypatch.setattr(adapt, "WORLDS", 1)
    facts = [("Ann", "mentors", "Bo"), ("Bo", "mentors", "Cy"), ("Ann", "age", "51"), ("Bo", "age", "34")]
    trained, plain = (walktalk.train(facts, tmp_path / str(epochs), epochs=epochs) for epochs in (1, 0))
    answers = [bot.reply([{"role": "user", "content": "What is the age of Bo?"}]) for bot in (trained, plain)]
    assert answers[0].answers == answers[1].answers == [walktalk.Entity("34", "34")]
    assert answers[0].confidence != answers[1].confidence
    assert files(tmp_path / "1").keys() - files(tmp_path / "0").keys() == {"parser/weights.safetensors"}


def test_two_runs_cannot_share_an_out(train, tmp_path):
    with running(tmp_path / "model", "first", resume=False), pytest.raises(WalktalkError, match="another run"):
        train(tmp_path / "model", dialogues=None)


@pytest.mark.parametrize(
    ("toml", "options", "message"),
    [
        ("", {"walker": "nope"}, "unknown walker 'nope'; choose from attnio"),
        ("", {"talker": "nope"}, "unknown talker 'nope'"),
        ("", {"supervision": "nope"}, "supervision: Input should be 'paths', 'targets' or 'text'"),
        ("", {"epochs": -1}, "epochs: Input should be greater than or equal to 0"),
        ("", {"dialogues": None, "walker": "attnio-paper"}, "attnio-paper learns from dialogues"),
        ("sed = 1", {}, r"config\.toml: sed: unknown name\. The settings are: walker"),
        ("[walk]\nhop = 1", {}, r"\[walk\]: hop: unknown name"),
        ("[wording]\ngenre = '{head} only'", {}, "genre"),
        ("seed = = 1", {}, "not valid TOML.*line 2"),
        ("encoder = 'not a name'", {}, "could not download the encoder 'not a name'"),
    ],
)
def test_a_bad_setting_is_named_and_leaves_nothing(train, tmp_path, toml, options, message):
    with pytest.raises(WalktalkError, match=message):
        train(tmp_path / "model", toml, **options)
    assert not list(tmp_path.iterdir())


def test_dialogues_with_no_usable_label_say_why(train, tmp_path):
    turns = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Jaws", "targets": ["Jaws"]}]
    (tmp_path / "d.jsonl").write_text(json.dumps({"messages": turns}))
    with pytest.raises(WalktalkError, match="1 name an entity that the graph lacks"):
        train(tmp_path / "model", dialogues=tmp_path / "d.jsonl")
