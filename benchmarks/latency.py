"""Time whole turns from raw text, each once, on the labelled turns of a dialogues file.

python benchmarks/latency.py MODEL DIALOGUES
"""

import argparse
import time
from pathlib import Path

import numpy as np

from walktalk import Bot
from walktalk.dialogue import cut_turns, read_dialogues

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("dialogues", type=Path)
    parser.add_argument("--turns", type=int, default=200)
    arguments = parser.parse_args()
    for method in ("walk", "reply"):
        bot = Bot.load(arguments.model)  # anew, so that neither finds the other's caches warm
        turns, _ = cut_turns(read_dialogues(arguments.dialogues), bot._model.linker.graph)
        times = []
        for turn in [turn for turn in turns if turn.labels][: arguments.turns]:
            began = time.perf_counter()
            getattr(bot, method)(turn.history)
            times.append(1000 * (time.perf_counter() - began))
        print(f"Bot.{method}: p50 {np.percentile(times, 50):.0f} ms, p95 {np.percentile(times, 95):.0f} ms")
