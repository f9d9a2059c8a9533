"""Score the planner on benchmarks/questions, or fit its weights on the `tune` half.

python benchmarks/questions.py score held [--errors]
python benchmarks/questions.py fit
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch

from walktalk import Bot
from walktalk.dialogue import spoken
from walktalk.talk.plan import Situation, confidence
from walktalk.talk.plan.fit import FEATURES
from walktalk.talk.plan.options import reach
from walktalk.talk.plan.question import understand
from walktalk.turn import TARGETS

DATA = Path(__file__).parent / "questions"
RIDGE = 0.02


def domains(split: str):
    for folder in sorted((DATA / split).iterdir()):
        entities = folder / "entities.csv"
        bot = Bot.load(folder / "graph.csv", entities=entities if entities.exists() else None)
        yield folder.name, bot, [json.loads(line) for line in (folder / "cases.jsonl").read_text("utf-8").splitlines()]


def score(split: str, errors: bool) -> None:
    right, bins = defaultdict(list), defaultdict(list)
    for _, bot, cases in domains(split):
        for case in cases:
            answer = bot.reply(case["messages"])
            exact = answer.status == case["status"] and {entity.id for entity in answer.answers} == {*case["answers"]}
            answerable = case["status"] == "answered"
            right[case["kind"]].append(exact)
            right["ANSWERABLE, right" if answerable else "OTHERS, declined"].append(
                exact if answerable else answer.status != "answered"
            )
            if answer.confidence is not None and answer.status == "answered":
                bins[min(int(answer.confidence * 5), 4)].append((answer.confidence, exact))
            if errors and not exact:
                turns = " | ".join(message["content"] for message in case["messages"])
                print(f"{case['kind']}: {turns}\n    {answer.status} {answer.confidence or 0:.2f} {answer.text}")
    for kind, hits in sorted(right.items()):
        print(f"{kind:20}{100 * np.mean(hits):6.1f}% of {len(hits)}")
    for _, pairs in sorted(bins.items()):
        claimed, true = np.mean(pairs, axis=0)
        print(f"confidence {claimed:.2f}: {100 * true:.0f}% of {len(pairs)} answers right")


def questions(bot: Bot, cases: list[dict]):
    """Each specific question's option features, and which options are right; the last stands for "none"."""
    model = bot._model
    graph = model.linker.graph
    for case in cases:
        history = spoken(case["messages"])
        question = understand(history, model.planner.vocabulary.read)
        walk = model.walker.walk(history, None, TARGETS, targets=True)
        if case["status"] not in ("answered", "unknown") or not question.specific or not walk.routes:
            continue
        choices, features = model.planner.weigh(Situation(history, walk.starts, walk.routes, False), question)
        said = {graph.ids[m.entity] for message in history for m in model.linker.read(message.content).sure}
        right = []
        for choice in choices:
            ends = {graph.ids[end] for end in graph.edge_tail[reach(graph, choice.start, choice.relations)[:, -1]]}
            right.append(bool(case["answers"]) and (ends - said if question.again else ends) == {*case["answers"]})
        if any(right) or not case["answers"]:
            yield torch.from_numpy(features), torch.tensor([*right, not case["answers"]])


def fit() -> None:
    """Maximum likelihood, which is what calibrates the softmax."""
    data = [question for _, bot, cases in domains("tune") for question in questions(bot, cases)]
    weights = torch.zeros(len(FEATURES), requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        total = RIDGE * weights.square().sum()
        for features, right in data:
            total = total - torch.cat([features @ weights, torch.zeros(1)]).log_softmax(0)[right].logsumexp(0)
        total.backward()
        return total

    optimizer.step(loss)
    print(f"{len(data)} questions, loss {loss().item() / len(data):.3f}")
    fitted = {name: round(weight, 3) for name, weight in zip(FEATURES, weights.tolist(), strict=True)}
    confidence.WEIGHTS.write_text(json.dumps(fitted, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("verb", choices=["score", "fit"])
    parser.add_argument("split", choices=["tune", "held"], nargs="?", default="held")
    parser.add_argument("--errors", action="store_true")
    arguments = parser.parse_args()
    fit() if arguments.verb == "fit" else score(arguments.split, arguments.errors)
