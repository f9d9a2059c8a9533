"""Two real processes under `torchrun`."""

import json
import os
import signal
import subprocess
import sys

import psutil
import torch
from safetensors.torch import load_file

from walktalk import Bot

TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--rdzv-backend", "c10d"]
TORCHRUN += ["--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1"]

# With a learning rate near zero, Adam's first moments are a running mean of the gradients at the first weights.
GRADIENTS = """
import os, shutil, sys, walktalk
from walktalk.training import loop
write, loop.FEWEST_STEPS = loop.write_checkpoint, 1
def kept(file, *state):
    write(file, *state)
    shutil.copy(file, f"{sys.argv[1]}.{os.environ.get('RANK', 0)}.{file.name}")
loop.write_checkpoint = kept
walktalk.train(sys.argv[2], sys.argv[1], dialogues=sys.argv[3], config=sys.argv[4], epochs=1)
"""
STEADY = "batch_size = 7\ndropout = 0\nlearning_rate = 1e-12\nclip = 1e9\n"


def test_two_processes_get_the_gradients_of_one_and_only_the_first_writes(sample, few_dialogues, tmp_path):
    (tmp_path / "run.py").write_text(GRADIENTS)
    (tmp_path / "c.toml").write_text(f"cache = 'cache'\n[walk]\ntext_dropout = 0\n{STEADY}[talk]\ndim = 32\n{STEADY}")
    for out, launcher in (("one", [sys.executable]), ("two", TORCHRUN)):
        subprocess.run(
            [*launcher, "run.py", out, sample / "graph.csv", few_dialogues, "c.toml"], cwd=tmp_path, check=True
        )
    assert sorted(file.name for file in tmp_path.glob("two.*")) == [
        "two.0.talker.safetensors",
        "two.0.walker.safetensors",
    ]
    for part in ("walker", "talker"):
        one, two = (load_file(tmp_path / f"{out}.0.{part}.safetensors") for out in ("one", "two"))
        moments = [name for name in one if name.endswith("exp_avg")]
        assert max(one[name].abs().max() for name in moments) > 0.01
        for name in moments:
            torch.testing.assert_close(two[name], one[name], atol=1e-6, rtol=1e-3)


def test_a_run_resumes_after_a_worker_is_killed(sample, few_dialogues, tmp_path):
    command = [*TORCHRUN, "-m", "walktalk", "train", "--graph", sample / "graph.csv", "--dialogues", few_dialogues]
    command += ["--talker", "plain", "--epochs", "3", "--resume", "--out"]
    subprocess.run([*command, tmp_path / "whole"], check=True)
    with subprocess.Popen([*command, tmp_path / "broken"], stderr=subprocess.PIPE, text=True) as run:
        next(line for line in run.stderr if line.startswith("walker: epoch 1"))
        second = next(child for child in psutil.Process(run.pid).children() if child.environ().get("RANK") == "1")
        os.kill(second.pid, signal.SIGKILL)
        run.stderr.read()
    assert run.returncode
    assert not (tmp_path / "broken").exists()
    resumed = subprocess.run([*command, tmp_path / "broken"], check=True, capture_output=True, text=True)
    assert resumed.stderr.count("walker: resuming after epoch") == 1
    whole, broken = (json.loads((tmp_path / out / "manifest.json").read_text())["files"] for out in ("whole", "broken"))
    assert whole == broken
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]
    assert "Miyazaki" in Bot.load(tmp_path / "broken").reply([{"role": "user", "content": "Who directed Ponyo?"}]).text
