"""Two real processes under `torchrun`. Starting them is what costs, so one start serves three runs."""

import json
import subprocess
import sys
from pathlib import Path

import torch
from safetensors.torch import load_file

import walktalk
from walktalk.training import loop

TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--rdzv-backend", "c10d"]
TORCHRUN += ["--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1"]

THREE_RUNS = """
import os, shutil, signal, sys, walktalk
from walktalk.training import loop

graph, dialogues, rank = *sys.argv[1:], os.environ["RANK"]
write, batches, steps = loop.write_checkpoint, loop._batches, loop.FEWEST_STEPS

def write_and_keep(file, *state):
    write(file, *state)
    shutil.copy(file, f"two.{rank}.{file.name}")

loop.write_checkpoint, loop.FEWEST_STEPS = write_and_keep, 1
walktalk.train(graph, "two", dialogues=dialogues, config="steady.toml")
loop.write_checkpoint, loop.FEWEST_STEPS = write, steps
walktalk.train(graph, "whole", dialogues=dialogues, config="short.toml")

epochs = []
def batches_until_killed(*arguments):
    epochs.append(1)
    if len(epochs) == 3 and rank == "1":  # rank 0 has written the first epoch's checkpoint, at least
        os.kill(os.getpid(), signal.SIGKILL)
    return batches(*arguments)

loop._batches = batches_until_killed
walktalk.train(graph, "broken", dialogues=dialogues, config="short.toml")
"""
# With a learning rate near zero, Adam's first moments are a running mean of the gradients at the first weights.
STEADY = "epochs = 1\nbatch_size = 7\ndropout = 0\nlearning_rate = 1e-12\nclip = 1e9\n"


def test_two_processes_get_the_gradients_of_one_and_resume_after_one_is_killed(
    sample, few_dialogues, tiny_albert, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    graph, tiny = sample / "graph.csv", f"cache = 'cache'\nencoder = '{tiny_albert}'\n"
    Path("run.py").write_text(THREE_RUNS)
    Path("steady.toml").write_text(f"{tiny}[walk]\ntext_dropout = 0\n{STEADY}[talk]\ndim = 32\n{STEADY}")
    Path("short.toml").write_text(f"talker = 'plain'\n{tiny}[walk]\nmembers = 1\nepochs = 3\npatience = 3\n")

    write = loop.write_checkpoint
    monkeypatch.setattr(loop, "write_checkpoint", lambda file, *state: write(Path(f"one.{file.name}"), *state))
    monkeypatch.setattr(loop, "FEWEST_STEPS", 1)
    walktalk.train(graph, "one", dialogues=few_dialogues, config="steady.toml")
    killed = subprocess.run([*TORCHRUN, "run.py", graph, few_dialogues], capture_output=True, text=True, check=False)
    assert "SIGKILL" in killed.stderr

    assert sorted(map(str, Path().glob("two.*"))) == ["two.0.talker.safetensors", "two.0.walker.safetensors"]
    for part in ("walker", "talker"):
        one, two = load_file(f"one.{part}.safetensors"), load_file(f"two.0.{part}.safetensors")
        moments = [name for name in one if name.endswith("exp_avg")]
        assert max(one[name].abs().max() for name in moments) > 0.01
        for name in moments:
            torch.testing.assert_close(two[name], one[name], atol=1e-6, rtol=1e-3)

    assert not Path("broken").exists()
    command = [*TORCHRUN, "-m", "walktalk", "train", "--graph", graph, "--dialogues", few_dialogues]
    command += ["--config", "short.toml", "--resume", "--out", "broken"]
    resumed = subprocess.run(command, check=True, capture_output=True, text=True)
    assert resumed.stderr.count("walker: resuming after epoch") == 1
    whole, broken = (json.loads(Path(out, "manifest.json").read_text())["files"] for out in ("whole", "broken"))
    assert whole == broken
    assert {path.name for path in Path().iterdir() if path.is_dir()} == {"broken", "cache", "one", "two", "whole"}
    assert walktalk.Bot.load("broken").walk([{"role": "user", "content": "Who directed Ponyo?"}])
