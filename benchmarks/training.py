"""Time training from the raw files until it reaches the baseline's best path@1 on `valid`, with given starts.

python benchmarks/training.py GRAPH TRAIN VALID PAPER_MODEL

walktalk's time is measured. The baseline's is an estimate: each of its stages is timed on a random sample and scaled
up. Its best score, and the epochs to it, are those of PAPER_MODEL, an `attnio-paper` model of the same files.
Validation is left out of both times.
"""

import tempfile
import time
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from baseline import Albert, Baseline, text_of
from timing import labelled_turns, parser_of

import walktalk
from walktalk.store.folder import read_manifest
from walktalk.store.model import load_model
from walktalk.training.attnio.learner import AttnIOLearner
from walktalk.training.evaluation.paths import hits

TARGET = 20


class Reached(Exception):
    pass


def path_at_1(walker, turns):
    walks = (walker.walk(turn.history, turn.labels[0].starts, 1).routes for turn in turns)
    found = [
        hits(walker.graph, t.labels, [r for r, _ in routes])["path@1"] for t, routes in zip(turns, walks, strict=True)
    ]
    return 100 * np.mean(found)


def scaled(work, batches, sample):
    """The seconds that all the batches would take."""
    chosen = np.random.default_rng(0).permutation(len(batches))[:sample]
    work(batches[chosen[0]])
    began = time.perf_counter()
    for at in chosen:
        work(batches[at])
    return (time.perf_counter() - began) * len(batches) / len(chosen)


def in_batches(items, size):
    return [items[at : at + size] for at in range(0, len(items), size)]


def baseline_seconds(paper, train, epochs):
    graph, albert = paper.graph, Albert(paper.settings.encoder)
    baseline = Baseline(graph)
    optimizer = torch.optim.Adam(baseline.parameters(), 5e-4, fused=True)

    def step(turns):
        baseline.loss([turn.labels[0].routes[0] for turn in turns], torch.randn(len(turns), 768)).backward()
        torch.nn.utils.clip_grad_norm_(baseline.parameters(), 5)
        optimizer.step()
        optimizer.zero_grad()

    def by_length(texts, size):
        return in_batches(sorted(texts, key=lambda text: len(albert.tokenizer.tokenize(text))), size)

    stages = {
        "names": scaled(albert, by_length(list(graph.names), 128), 8),
        "messages": scaled(albert, by_length([text_of(turn.history) for turn in train], 16), 8),
        f"{epochs} epochs": epochs * scaled(step, in_batches(np.random.default_rng(0).permutation(train), 8), 30),
    }
    print("baseline, estimated:", ", ".join(f"{name} {seconds:.0f} s" for name, seconds in stages.items()))
    return sum(stages.values())


def walktalk_seconds(arguments, valid, wanted):
    began, reached, validate = time.perf_counter(), [], AttnIOLearner.validate

    def checking(learner, examples):
        nonlocal began
        paused, score = time.perf_counter(), path_at_1(learner.exported(), valid)
        print(f"walktalk: path@1 {score:.1f} after {paused - began:.0f} s", flush=True)
        if score >= wanted:
            reached.append(paused - began)
            raise Reached
        verdict = validate(learner, examples)
        began += time.perf_counter() - paused
        return verdict

    with tempfile.TemporaryDirectory() as folder, patch.object(AttnIOLearner, "validate", checking), suppress(Reached):
        walktalk.train(arguments.graph, f"{folder}/m", dialogues=arguments.train, valid=arguments.valid, talker="plain")
    return reached[0] if reached else float("inf")


if __name__ == "__main__":
    parser = parser_of(__doc__)
    for name in ("graph", "train", "valid", "paper"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    paper, epochs = load_model(arguments.paper).walker, read_manifest(arguments.paper).metrics["walker"]["best_epoch"]
    train, valid = (labelled_turns(file, paper.graph) for file in (arguments.train, arguments.valid))
    print(f"baseline: path@1 {(best := path_at_1(paper, valid)):.1f} after {epochs} epochs", flush=True)
    theirs, ours = baseline_seconds(paper, train, epochs), walktalk_seconds(arguments, valid, best)
    print(f"{theirs:.0f} s against {ours:.0f} s: {theirs / ours:.1f} times as fast; the target is {TARGET}")
