"""Plays the worlds that the parser never trained on through `Bot.reply`, and scores each kind of turn.

    python benchmarks/worlds.py [--every N] [--errors]

A question is right if the answer's table shows the label's columns. Any other turn is wrong if it gets a table, or a
profile gets none. These worlds calibrate the confidence, so they flatter it a little.
"""

import argparse
from collections import Counter, defaultdict

from walktalk import Bot
from walktalk.converse.model import Model
from walktalk.settings import Settings
from walktalk.training.parser.sources import is_held_out, worlds
from walktalk.training.parser.world import NOW


def kind_of(turn):
    form, label = turn.form, turn.label
    if label.intent != "question":
        return {"missing": "unanswerable", "unknown": "unanswerable", "profile": "profile"}.get(label.intent, "other")
    operands = [operand for clause in label.form.where for test in clause for operand in test.operands]
    if label.again or any(getattr(operand, "form", None) for operand in operands):
        return "follow-up"
    if form.ask or form.group or form.order:
        return "yes or no" if form.ask else "group" if form.group else "ranking"
    if any(term.is_total for term in form.show):
        return "total"
    return "look-up" if turn.result.query.entities else "filter"


def verdict(turn, answer):
    rows = answer.table.rows if answer.status == "answered" and answer.table else None
    if turn.label.intent == "profile":
        named = turn.result.rows and str(turn.result.rows[0][0]) in answer.text
        return "declined" if rows is None else "right" if named else "wrong"
    if turn.label.intent != "question":
        may_have_rows = turn.label.intent in ("more", "suggestion", "why", "connection", "common", "comparison")
        return "right" if rows is None or may_have_rows else "wrong"
    if rows is None:
        return "declined" if any(cell is not None for row in turn.result.rows for cell in row) else "right"
    wanted, shown = ([set(column) - {None} for column in zip(*own, strict=True)] for own in (turn.result.rows, rows))
    return "right" if all(column in shown for column in wanted) and bool(wanted) == bool(shown) else "wrong"


def scores(every=1, errors=False):
    counts = defaultdict(Counter)
    for _, opened in [world for world in worlds() if is_held_out(world[0])][::every]:
        source = opened()
        bot = Bot(Model.untrained(source.catalog.graph, Settings()))
        for turns in source.conversations:
            messages = []
            for turn in turns:
                messages.append({"role": "user", "content": turn.text})
                answer = bot.reply(messages, now=NOW)
                messages.append({"role": "assistant", "content": answer.text})
                counts[kind_of(turn)][found := verdict(turn, answer)] += 1
                if errors and found != "right":
                    print(found, " / ".join(message["content"][:150] for message in messages[-4:]))
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--every", type=int, default=1, help="play one world in so many")
    parser.add_argument("--errors", action="store_true")
    for kind, count in sorted(scores(**vars(parser.parse_args())).items()):
        shares = (f"{name} {100 * count[name] / count.total():.0f}" for name in ("right", "wrong", "declined"))
        print(f"{kind:13} {count.total():4} turns ", *shares)
