"""Score whole answers on benchmarks/questions, or fit the planner's weights on the `tune` half.

python benchmarks/questions.py score held [--errors] [--train]
python benchmarks/questions.py fit
"""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch

import walktalk
from walktalk.converse.turn import TARGETS, situate
from walktalk.read.dialogue import spoken
from walktalk.settings import MULTILINGUAL_ENCODER
from walktalk.understand import confidence
from walktalk.understand.fit import FEATURES
from walktalk.understand.gather import gather
from walktalk.understand.options import Ways

DATA = Path(__file__).parent / "questions"
RIDGE = 0.1


def domains(split: str, train: bool = False, encoder: str | None = None):
    for folder in sorted((DATA / split).iterdir()):
        options = {"entities": next(folder.glob("entities.csv"), None), "encoder": encoder}
        cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text("utf-8").splitlines()]
        with tempfile.TemporaryDirectory() as scratch:
            graph, out = folder / "graph.csv", Path(scratch) / "model"
            yield walktalk.train(graph, out, **options) if train else walktalk.Bot.load(graph, **options), cases


def score(split: str, errors: bool, train: bool) -> None:
    right, bins = defaultdict(list), defaultdict(list)
    for bot, cases in domains(split, train):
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


def questions(bot: walktalk.Bot, cases: list[dict]):
    """Each specific question's option features, and which options are right; the last stands for "none"."""
    model = bot.model
    graph = model.graph
    for case in cases:
        turn, understood = situate(model, spoken(case["messages"]), None, None, TARGETS)
        question, weighed = understood.question, understood.weighed
        if weighed is None or case["kind"] == "unsupported" or case["status"] == "ambiguous":
            continue
        said = {graph.ids[entity] for entity in model.linker.named(turn.history)} if question.again else set()
        ways, right = Ways(turn.scope, model.planner.weigher.profile), []
        for option in weighed.options:
            ends = graph.edge_tail[gather(ways, option, question, weighed.anchors).routes[:, -1]]
            right.append(bool(case["answers"]) and {graph.ids[end] for end in ends} - said == {*case["answers"]})
        if any(right) or not case["answers"]:
            yield torch.from_numpy(weighed.features), torch.tensor([*right, not case["answers"]])


def fitted(data: list, names: dict[str, int]) -> dict[str, float]:
    """Maximum likelihood, which is what calibrates the softmax. Each weight keeps its feature's sign."""
    pad = torch.nn.utils.rnn.pad_sequence
    columns = [list(FEATURES).index(name) for name in names]
    features = pad([torch.cat([rows[:, columns], torch.zeros(1, len(names))]) for rows, _ in data], batch_first=True)
    right = pad([flags for _, flags in data], batch_first=True)
    real = pad([torch.ones_like(flags) for _, flags in data], batch_first=True)
    signs, free = torch.tensor(list(names.values())), torch.full((len(names),), 0.5, requires_grad=True)
    optimizer = torch.optim.LBFGS([free], max_iter=200, line_search_fn="strong_wolfe")

    def signed() -> torch.Tensor:
        return torch.where(signs == 0, free, signs * free**2)

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        weights = signed()
        chances = (features @ weights).masked_fill(~real, -1e4).log_softmax(1)
        total = RIDGE * weights.square().sum() - chances.masked_fill(~right, -1e4).logsumexp(1).sum()
        total.backward()
        return total

    optimizer.step(loss)
    print(f"{len(data)} questions, {len(names)} features, loss {loss().item() / len(data):.3f}")
    return {name: round(weight, 3) for name, weight in zip(names, signed().tolist(), strict=True)}


def fit(models: list[str]) -> None:
    """The model for other languages is fitted on English too, through the multilingual encoder."""
    stored, data = json.loads(confidence.WEIGHTS.read_bytes()), {}
    for model in models:
        encoder = MULTILINGUAL_ENCODER if model == "any language" else None
        if encoder not in data:
            data[encoder] = [one for bot, cases in domains("tune", encoder=encoder) for one in questions(bot, cases)]
        stored[model] = fitted(data[encoder], confidence.MODELS[model])
    confidence.WEIGHTS.write_text(json.dumps(stored, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("verb", choices=["score", "fit"])
    parser.add_argument("split", choices=["tune", "held"], nargs="?", default="held")
    parser.add_argument("--errors", action="store_true")
    parser.add_argument("--train", action="store_true", help="score `train --graph` in place of the graph file")
    parser.add_argument("--models", nargs="+", choices=confidence.MODELS, default=list(confidence.MODELS))
    arguments = parser.parse_args()
    fit(arguments.models) if arguments.verb == "fit" else score(arguments.split, arguments.errors, arguments.train)
