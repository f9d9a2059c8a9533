import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

# Before NumPy loads, and for the commands that tests start too: rounding depends on the number of threads.
os.environ["OMP_NUM_THREADS"] = "1"

import pytest
import torch
from filelock import FileLock
from hypothesis import settings

import walktalk
from walktalk.cli import main
from walktalk.link import Linker
from walktalk.read import read_graph
from walktalk.settings import Settings
from walktalk.text.embeddings import Embeddings
from walktalk.text.encoder import Encoder

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)


@pytest.fixture(scope="session", autouse=True)
def shared(tmp_path_factory):
    """A folder that all of a run's workers see. The commands that tests start take this cache."""
    base = tmp_path_factory.getbasetemp()
    folder = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WALKTALK_CACHE", str(folder / "cache"))
        yield folder


@pytest.fixture(scope="session")
def sample():
    return Path(walktalk.__file__).parent / "sample"


@pytest.fixture(scope="session")
def encoder():
    return Encoder.fetch("sentence-transformers/all-MiniLM-L6-v2")


@pytest.fixture(scope="session")
def graph(sample):
    return read_graph(sample / "graph.csv", sample / "entities.csv")


@pytest.fixture(scope="session")
def parts_of(encoder):
    """What a walker or a trained talker is made from: a graph, its linker, and its embeddings in float32."""

    def make(graph):
        embeddings = Embeddings.of(graph.names, encoder, Settings(int8=False))
        return graph, Linker(graph, embeddings), embeddings

    return make


@pytest.fixture(scope="session")
def parts(parts_of, graph):
    return parts_of(graph)


@pytest.fixture(scope="session")
def linker(parts):
    return parts[1]


@pytest.fixture(scope="session")
def cli():
    """Run the real command in its own process."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "walktalk", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run


@pytest.fixture
def run(monkeypatch, capfd):
    """The command in this process, which saves its imports: its exit code or message, stdout and stderr."""
    log = logging.getLogger("walktalk")
    before = log.handlers, log.propagate, log.level

    def call(*arguments):
        monkeypatch.setattr("sys.argv", ["walktalk", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        return exit_.value.code or 0, *capfd.readouterr()

    yield call
    log.handlers, log.propagate, level = before
    log.setLevel(level)


@pytest.fixture(scope="session")
def tiny_albert(tmp_path_factory, encoder):
    """A random ALBERT of a few kilobytes a layer, for the paper's walker."""
    from transformers import AlbertConfig, AlbertModel

    folder = tmp_path_factory.mktemp("albert")
    torch.manual_seed(0)
    sizes = {"embedding_size": 16, "hidden_size": 32, "intermediate_size": 32, "initializer_range": 0.5}
    AlbertModel(AlbertConfig(vocab_size=30522, num_hidden_layers=1, num_attention_heads=2, **sizes)).save_pretrained(
        folder
    )
    shutil.copyfile(encoder.folder / "tokenizer.json", folder / "tokenizer.json")
    return folder


@pytest.fixture(scope="session")
def few_dialogues(sample, tmp_path_factory):
    file = tmp_path_factory.mktemp("dialogues") / "few.jsonl"
    file.write_text("".join((sample / "dialogues.jsonl").read_text("utf-8").splitlines(True)[::6]), "utf-8")
    return file


@pytest.fixture(scope="session")
def train(sample, few_dialogues, tmp_path_factory):
    """`walktalk.train` on the sample's graph, with `toml` for a config file and one cache of encoded texts."""
    cache = tmp_path_factory.mktemp("cache")

    def run(out, toml="", **options):
        config = tmp_path_factory.mktemp("config") / "config.toml"
        config.write_text(f"cache = '{cache}'\n{toml}", "utf-8")
        options = {"dialogues": few_dialogues, "entities": sample / "entities.csv", "config": config} | options
        return walktalk.train(sample / "graph.csv", out, **options)

    return run


@pytest.fixture(scope="session")
def model(train, sample, shared):
    """The default walker and talker, trained on the sample."""
    folder = shared / "models" / "sample"
    with FileLock(shared / "model.lock"):
        if not folder.exists():
            train(folder, dialogues=sample / "dialogues.jsonl", epochs=3)
    return folder


@pytest.fixture(scope="session")
def bot(model):
    return walktalk.Bot.load(model)


@pytest.fixture(scope="session")
def untrained(sample):
    return walktalk.Bot.load(sample / "graph.csv", entities=sample / "entities.csv")
