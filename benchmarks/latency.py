"""Time whole turns from raw text beside the paper's model in PyTorch Geometric, and beside a vector search.

python benchmarks/latency.py MODEL DIALOGUES [--paper PAPER_MODEL] [--vectors] [--exact] [--turns N]

The turns are the labelled ones that follow a user's message. As in a real conversation, the last two messages are new
and those before them have been read. PAPER_MODEL is an `attnio-paper` model, whose weights the baseline takes.
--exact also walks in float32 with no shortlist. --vectors first encodes every fact, which takes some minutes.
"""

from pathlib import Path

import numpy as np
from timing import PERCENTILES, Clock, accuracy, parser_of, show, show_heading, time_replies, users_turns

from walktalk import Bot
from walktalk.converse.turn import find_routes
from walktalk.store.model import load_model

K = 25
WALK_TARGET, QUESTION_TARGET = 10, 4  # times as fast as the baseline


def walk_row(label, model, turns):
    bot, clock = Bot(model), Clock()
    bot.warm_up()
    for turn in turns:
        for message in turn.history[:-2]:
            model.linker.read(message.content)
        with clock("link"):
            for message in turn.history[-2:]:
                model.linker.read(message.content)
        with clock("encode and walk"):
            bot.walk(turn.history, k=K)
    ranked = [[route for route, _ in find_routes(model, turn.history, None, K, True).routes] for turn in turns]
    show(label, clock.percentiles(), accuracy(model.graph, turns, ranked))
    for stage in clock.times:
        show(f"  {stage}", clock.percentiles(stage))
    return clock.percentiles()


def reply_rows(folder, turns):
    """For each kind of turn, which turns are of it and their percentiles. The model is opened anew, with no caches."""
    times, answers = time_replies(Bot.load(folder, talker="plain"), turns)
    kinds = {
        "any turn": np.ones(len(turns), dtype=bool),
        "a message with a ?": np.array(["?" in turn.history[-1].content for turn in turns]),
        "read as a question": np.array([answer.confidence is not None for answer in answers]),
    }
    rows = {kind: (own, np.percentile(times[own], PERCENTILES)) for kind, own in kinds.items() if own.any()}
    for kind, (own, percentiles) in rows.items():
        show(f"Bot.reply, {kind}", percentiles, f"{own.sum()} turns")
    return rows


def baseline_row(folder, turns):
    from baseline import Albert, Baseline, text_of

    walker = load_model(folder).walker
    albert, baseline, clock, ranked = Albert(walker.settings.encoder), Baseline(walker.graph), Clock(), []
    baseline.load_state_dict(walker.state_dict())
    mean, gain = map(baseline.inflow.w_h.weight.new_tensor, (walker.listener._mean, walker.listener._gain))
    albert(["Who wrote The Hobbit?"])
    for turn in turns:
        with clock("encode"):
            context = (albert([text_of(turn.history)])[0] - mean) * gain
        with clock("walk"):
            ranked.append([route for route, _ in baseline.walk(turn.labels[0].starts[0], context, K)])
    show("baseline, given the start", clock.percentiles(), accuracy(walker.graph, turns, ranked))
    for stage in clock.times:
        show(f"  {stage}", clock.percentiles(stage))
    return np.sum(list(clock.times.values()), axis=0)


def vector_row(model, turns):
    from vector_search import VectorSearch

    store, clock, ranked = VectorSearch(model.graph, model.embeddings.encoder), Clock(), []
    for turn in turns:
        with clock("search"):
            edges = store.search(store.encode(turn.history), K)
        ranked.append(list(store.routes(turn.history, edges)))
    show("vector search", clock.percentiles(), accuracy(model.graph, turns, ranked))
    return clock.percentiles()


if __name__ == "__main__":
    parser = parser_of(__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("dialogues", type=Path)
    parser.add_argument("--paper", type=Path)
    parser.add_argument("--vectors", action="store_true")
    parser.add_argument("--exact", action="store_true")
    parser.add_argument("--turns", type=int)
    arguments = parser.parse_args()
    model = load_model(arguments.model, {"talker": "plain"})
    turns = users_turns(arguments.dialogues, model.graph)[: arguments.turns]
    show_heading(f"{len(turns)} turns, ms")
    walks, replies = walk_row("Bot.walk", model, turns), reply_rows(arguments.model, turns)
    if arguments.exact:
        exact = load_model(arguments.model, {"talker": "plain", "int8": False})
        exact.walker.settings = exact.walker.settings.model_copy(update={"shortlist": 0})
        walk_row("Bot.walk, float32, no shortlist", exact, turns)
    if arguments.paper:
        theirs = baseline_row(arguments.paper, turns)
        show("  times Bot.walk", np.percentile(theirs, PERCENTILES) / walks, f"the target is {WALK_TARGET}")
        for kind, (own, ours) in replies.items():
            target = "" if own.all() else f"the target is {QUESTION_TARGET}"
            show(f"  times {kind}", np.percentile(theirs[own], PERCENTILES) / ours, target)
    if arguments.vectors:
        show("  times Bot.walk", vector_row(model, turns) / walks)
