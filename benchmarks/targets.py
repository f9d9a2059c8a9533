"""How soon a reply's ranking reaches what a person named next.

    python benchmarks/targets.py SOURCE CASES.jsonl [--new TYPE]

A line is {"messages", "targets"}. The ranking is the entities that end the reply's paths. With `--new`, as for
suggestions, the reply's own answers lead it, and it keeps only things of that type that the messages have not named.
"""

import argparse
import json
from pathlib import Path

from walktalk import Bot

CUTOFFS = (1, 5, 10, 25)


def ranking(bot, messages, kind):
    answer = bot.reply(messages)
    ends = [path.triples[-1][2] for path in answer.paths]
    if kind is None:
        return list(dict.fromkeys(ends))
    graph, said = bot.model.graph, " ".join(message["content"] for message in messages)
    names = dict.fromkeys([*(entity.name for entity in answer.answers), *ends])
    return [name for name in names if name not in said and graph.schema.is_member(kind)[graph.find(name)].any()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--new", metavar="TYPE")
    arguments = parser.parse_args()
    bot, cases = Bot.load(arguments.source), list(map(json.loads, arguments.cases.read_text("utf-8").splitlines()))
    found = [(ranking(bot, case["messages"], arguments.new), {*case["targets"]}) for case in cases]
    hits = {k: sum(not targets.isdisjoint(ranked[:k]) for ranked, targets in found) for k in CUTOFFS}
    print(len(cases), "turns:", *(f"@{k} {100 * count / len(cases):.1f}" for k, count in hits.items()))
