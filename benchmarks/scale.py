"""Time replies on seeded power-law graphs, beside those on a smaller model's own dialogues.

python benchmarks/scale.py FOLDER [--facts 10000000] [--reference MODEL DIALOGUES]

FOLDER keeps the generated files and their model folders, so only the first run imports them. The conversations are
about the ends of random facts, so hubs come up as often as the graph has them. Each has a question and a request for a
profile, which are "the replies". A remark, which takes a walk, is timed apart from them.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
from importing import apart, generate
from timing import PERCENTILES, Clock, parser_of, show, show_heading, time_replies, users_turns

CONVERSATIONS = 100
TARGET = 2  # times as long as a reply of the reference, at p50


def made_up_turns(model):
    """Show the times of the made-up conversations on a model folder, and return the replies' p50."""
    from walktalk import Bot

    bot, clock, right = Bot.load(model, talker="plain"), Clock(), []
    bot.warm_up()
    graph = bot.model.graph
    for edge in np.random.default_rng(1).integers(len(graph.edge_tail), size=CONVERSATIONS):
        head, relation, tail = graph.fact(edge)
        messages = [{"role": "user", "content": f"Who is the {graph.relations[relation]} of {graph.names[head]}?"}]
        with clock("reply"):
            answer = bot.reply(messages)
        right.append(graph.ids[tail] in [entity.id for entity in answer.answers])
        messages += [{"role": "assistant", "content": answer.text}]
        messages += [{"role": "user", "content": f"Tell me about {graph.names[tail]}."}]
        with clock("reply"):
            bot.reply(messages)
    for edge in np.random.default_rng(2).integers(len(graph.edge_tail), size=CONVERSATIONS // 2):
        with clock("remark"):
            bot.reply([{"role": "user", "content": f"I like {graph.names[graph.head(edge)]}."}])
    largest = int(np.diff(graph.offsets).max())
    show_heading(f"{graph.summary()['facts']:,} facts, ms")
    note = f"{graph.size:,} entities, a hub of {largest:,} edges, {np.mean(right):.0%} of the questions answered right"
    show("the replies", clock.percentiles("reply"), note)
    show("a remark", clock.percentiles("remark"))
    return clock.percentiles("reply")[0]


def own_turns(model, dialogues):
    """The same for a model's own dialogues, as in latency.py."""
    from walktalk import Bot

    bot = Bot.load(model, talker="plain")
    times = np.percentile(time_replies(bot, users_turns(dialogues, bot.model.graph))[0], PERCENTILES)
    show("its own dialogues", times)
    return times[0]


if __name__ == "__main__":
    parser = parser_of(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--facts", type=int, nargs="+", default=[10_000_000])
    parser.add_argument("--reference", type=Path, nargs=2, metavar=("MODEL", "DIALOGUES"))
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for facts in arguments.facts:
        file, model = arguments.folder / f"{facts}.csv", arguments.folder / f"{facts}.model"
        if not file.exists():
            apart(generate, file, facts)
        if not model.exists():
            command = [sys.executable, "-m", "walktalk", "train", "--graph", file, "--epochs", "0", "--out", model]
            subprocess.run(command, check=True)
        last = apart(made_up_turns, model)
    if arguments.reference:
        alike, own = apart(made_up_turns, arguments.reference[0]), apart(own_turns, *arguments.reference)
        print(f"at p50, {last / own:.1f} times as long as the reference's own dialogues; the target is {TARGET}")
        print(f"and {last / alike:.1f} times as long as the same kind of replies on the reference")
