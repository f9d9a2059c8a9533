"""Score whole answers on benchmarks/questions.

python benchmarks/questions.py held [--errors] [--train] [--encoder NAME]
"""

import argparse
import json
import math
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import walktalk

DATA = Path(__file__).parent / "questions"


def domains(split: str, train: bool, encoder: str | None):
    for folder in sorted((DATA / split).iterdir()):
        options = {"entities": next(folder.glob("entities.csv"), None), "encoder": encoder}
        cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text("utf-8").splitlines()]
        with tempfile.TemporaryDirectory() as scratch:
            graph, out = folder / "graph.csv", Path(scratch) / "model"
            yield walktalk.train(graph, out, **options) if train else walktalk.Bot.load(graph, **options), cases


def is_right(answer: walktalk.Answer, case: dict) -> bool:
    """Whether an answer is the true set or value or, for a case that has neither, gives none."""
    rows = answer.table.rows if answer.table else []
    if case["status"] != "answered" or answer.status != "answered":
        return case["status"] != "answered" and answer.status != "answered"
    if "value" in case:
        return len(rows) == 1 and any(_equal(cell, case["value"]) for cell in rows[0])
    if case["answers"] in (["true"], ["false"], ["yes"], ["no"], ["TRUE"], ["FALSE"]) and rows in ([[True]], [[False]]):
        return rows[0][0] == (case["answers"][0].lower() in ("true", "yes"))
    return {entity.id for entity in answer.answers} - {*case.get("optional", ())} == {*case["answers"]}


def _equal(cell: object, value: bool | float) -> bool:
    if isinstance(cell, bool) or isinstance(value, bool):
        return cell is value
    return isinstance(cell, int | float) and math.isclose(cell, value, rel_tol=1e-3)


def score(split: str, errors: bool, train: bool, encoder: str | None) -> None:
    outcomes, bins = defaultdict(list), defaultdict(list)
    for bot, cases in domains(split, train, encoder):
        for case in cases:
            answer = bot.reply(case["messages"])
            right, answered = is_right(answer, case), answer.status == "answered"
            for kind in (case["kind"], "ANSWERABLE" if case["status"] == "answered" else "TO DECLINE"):
                outcomes[kind].append((right, answered and not right))
            if answered and answer.confidence is not None:
                bins[min(int(answer.confidence * 5), 4)].append((answer.confidence, right))
            if errors and not right:
                turns = " | ".join(message["content"] for message in case["messages"])
                print(f"{case['kind']}: {turns}\n    {answer.status} {answer.confidence or 0:.2f} {answer.text}")
    for kind, pairs in sorted(outcomes.items()):
        right, wrong = 100 * np.mean(pairs, axis=0)
        print(f"{kind:20}{right:6.1f}% right {wrong:6.1f}% wrong, of {len(pairs)}")
    for _, pairs in sorted(bins.items()):
        claimed, true = np.mean(pairs, axis=0)
        print(f"confidence {claimed:.2f}: {100 * true:.0f}% of {len(pairs)} answers right")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("split", choices=["tune", "held"])
    parser.add_argument("--errors", action="store_true")
    parser.add_argument("--train", action="store_true", help="score `train --graph` in place of the graph file")
    parser.add_argument("--encoder", help="with any but the default, this scores the matcher")
    score(**vars(parser.parse_args()))
