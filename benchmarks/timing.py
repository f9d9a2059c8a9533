"""What the speed benchmarks share."""

import argparse
import time
from collections import defaultdict
from contextlib import contextmanager

import numpy as np

from walktalk.read.dialogue import cut_turns, read_dialogues
from walktalk.training.evaluation.paths import hits, percentages

PERCENTILES = (50, 95, 99)


def parser_of(doc):
    return argparse.ArgumentParser(description=doc, formatter_class=argparse.RawTextHelpFormatter)


def labelled_turns(dialogues, graph):
    return [turn for turn in cut_turns(read_dialogues(dialogues), graph)[0] if turn.labels]


def users_turns(dialogues, graph):
    """The labelled turns that follow a user's message."""
    return [turn for turn in labelled_turns(dialogues, graph) if turn.history[-1].role == "user"]


def time_replies(bot, turns):
    """Each reply's milliseconds, and its answer. As in a real conversation, only the last two messages are new."""
    clock, answers = Clock(), []
    bot.warm_up()
    for turn in turns:
        if turn.history[2:]:
            bot.reply(turn.history[:-2])
        with clock("reply"):
            answers.append(bot.reply(turn.history))
    return np.array(clock.times["reply"]), answers


class Clock:
    """Milliseconds by stage, one for each turn."""

    def __init__(self):
        self.times = defaultdict(list)

    @contextmanager
    def __call__(self, stage):
        began = time.perf_counter()
        yield
        self.times[stage].append(1000 * (time.perf_counter() - began))

    def percentiles(self, *stages):
        """Of the stages' sum, or of all."""
        return np.percentile(np.sum([self.times[stage] for stage in stages or self.times], axis=0), PERCENTILES)


def accuracy(graph, turns, ranked):
    scores = percentages(hits(graph, turn.labels, routes) for turn, routes in zip(turns, ranked, strict=True))
    return "  ".join(f"{name} {scores[name]}" for name in ("path@1", "path@25", "tgt@1", "tgt@25"))


def show_heading(unit="ms"):
    print(f"{unit:34}", *(f"{f'p{percentile}':>7}" for percentile in PERCENTILES))


def show(label, values, note=""):
    print(f"{label:34}", *(f"{value:7.1f}" for value in values), f" {note}", flush=True)
