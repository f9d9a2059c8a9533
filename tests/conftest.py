import subprocess
import sys
from pathlib import Path

import pytest
import torch
from hypothesis import settings

import walktalk
from walktalk.graph import read_graph
from walktalk.link import Linker
from walktalk.text.encoder import Encoder

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)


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
def linker(graph, encoder):
    return Linker(graph, encoder)


@pytest.fixture(scope="session")
def cli():
    """Run the real command in its own process."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "walktalk", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run
