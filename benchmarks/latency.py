"""Time whole turns from raw text beside the paper's model in PyTorch Geometric, and beside a vector search.

python benchmarks/latency.py MODEL DIALOGUES [--paper PAPER_MODEL] [--vectors]

The turns are the labelled ones that follow a user's message. As in a real conversation, the last two messages are new
and those before them have been linked. PAPER_MODEL is an `attnio-paper` model, whose weights the baseline takes.
"""

from pathlib import Path

import numpy as np
from timing import PERCENTILES, Clock, accuracy, labelled_turns, parser_of, show, show_heading

from walktalk import Bot
from walktalk.converse.turn import find_routes
from walktalk.store.model import load_model

K = 25
WARMING = [{"role": "user", "content": "Who wrote The Hobbit?"}]


def time_walktalk(bot, histories, replying=True):
    linker, encode, clock = bot.model.linker, bot.model.embeddings.messages, Clock()
    bot.reply(WARMING)  # loads the compiled code
    for history in histories:
        for message in history[:-2]:
            linker.read(message.content)
        texts = [message.content for message in history[-2:]]
        with clock("link"):
            for text in texts:
                linker.read(text)
        with clock("encode"):
            encode(texts)
        with clock("walk"):
            bot.walk(history, k=K)
    for history in histories if replying else ():
        encode([message.content for message in history[-2:]])
        for message in history:
            linker.read(message.content)
        with clock("walk and talk"):
            bot.reply(history)
        clock.times["talk"].append(clock.times["walk and talk"][-1] - clock.times["walk"][len(clock.times["talk"])])
    return clock


def walktalk_row(label, model, turns, replying):
    clock = time_walktalk(Bot(model), [turn.history for turn in turns], replying)
    ranked = [[route for route, _ in find_routes(model, turn.history, None, K, True).routes] for turn in turns]
    show(label, clock.percentiles("link", "encode", "walk"), accuracy(model.graph, turns, ranked))
    return clock


def question_row(folder, turns):
    """The places of the turns that are read as questions, answered or not, and the percentiles of their replies."""
    bot, clock, asked = Bot.load(folder), Clock(), {}
    bot.warm_up()
    for at, turn in enumerate(turns):
        if "?" in turn.history[-1].content:
            if earlier := turn.history[:-2]:
                bot.reply(earlier, talk=False)
            with clock("reply"):
                answer = bot.reply(turn.history)
            if answer.confidence is not None:
                asked[at] = clock.times["reply"][-1]
    found = np.percentile(list(asked.values()), PERCENTILES)
    show(f"Bot.reply to {len(asked)} questions", found)
    return list(asked), found


def baseline_row(folder, turns):
    from baseline import Albert, Baseline, text_of

    walker = load_model(folder).walker
    albert, baseline, clock, ranked = Albert(walker.settings.encoder), Baseline(walker.graph), Clock(), []
    baseline.load_state_dict(walker.state_dict())
    albert([WARMING[0]["content"]])
    for turn in turns:
        with clock("encode"):
            context = albert([text_of(turn.history)])[0]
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
    arguments = parser.parse_args()
    tuned, untuned = load_model(arguments.model), load_model(arguments.model, {"int8": False})
    untuned.walker.settings = untuned.walker.settings.model_copy(update={"shortlist": 0})
    turns = labelled_turns(arguments.dialogues, tuned.graph)
    turns = [turn for turn in turns if turn.history[-1].role == "user"]
    show_heading(f"{len(turns)} turns, ms")
    ours = walktalk_row("Bot.walk", tuned, turns, replying=True)
    for stage in ("link", "encode", "walk"):
        show(f"  {stage}", ours.percentiles(stage))
    show("  outside the encoder", ours.percentiles("link", "walk"))
    show(f"Bot.reply, {tuned.settings.talker}", ours.percentiles("link", "encode", "walk and talk"))
    show("  talk", ours.percentiles("talk"))
    walktalk_row("Bot.walk, float32, no shortlist", untuned, turns, replying=False)
    whole = ours.percentiles("link", "encode", "walk")
    questions, replying = question_row(arguments.model, turns)
    if arguments.paper:
        theirs = baseline_row(arguments.paper, turns)
        show("  times Bot.walk", np.percentile(theirs, PERCENTILES) / whole)
        show("  times Bot.reply to a question", np.percentile(theirs[questions], PERCENTILES) / replying)
    if arguments.vectors:
        show("  times Bot.walk", vector_row(tuned, turns) / whole)
