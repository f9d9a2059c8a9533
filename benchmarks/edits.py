"""What `Bot.add` costs, alone and with a question after it, in CPU milliseconds.

python benchmarks/edits.py [--facts 1000 1000000] [--graphs table network]

A `table` has typed rows of five columns. A `network` is the untyped power-law graph of scale.py, whose types are
induced and overlap, so one fact can change many of their columns. Each added fact has a new entity at one end.
"""

import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
import scale
from timing import parser_of

from walktalk import Bot

LOOP = 1000  # single adds with nothing read between them
ROUNDS = 5


def table(file, facts):
    rng, rows = np.random.default_rng(0), facts // 5

    def drawn(most):
        return pl.Series(rng.integers(most, size=rows))

    columns = {
        "name": "Item " + pl.int_range(rows, eager=True).cast(pl.String),
        "owner": "Owner " + drawn(rows // 10).cast(pl.String),
        "city": "City " + drawn(50).cast(pl.String),
        "price": drawn(10_000) / 100,
        "weight": drawn(1000),
        "sold": drawn(3000).cast(pl.Date),
    }
    pl.DataFrame(columns).write_csv(file)


def network(file, facts):
    scale.generate(file, facts, hub=facts // 10)


def milliseconds(work, *arguments):
    began = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - began)


def measure(file):
    bot, right = Bot.load(file), []
    graph = bot.model.graph
    names = graph.names.take(graph.schema.column(None, "owner").owners[::7][: 2 * ROUNDS + 1])
    del graph

    def ask(name):
        answer = bot.reply([{"role": "user", "content": f"Who is the owner of {name}?"}])
        return [entity.name for entity in answer.answers]

    def add_and_ask(name, owner):
        bot.add([(name, "owner", owner)])
        right.append(owner in ask(name))

    def add_many():
        for number in range(LOOP):
            bot.add([(names[number % len(names)], "owner", f"Firm {number}")])

    ask(names[-1])
    times = {"a question": np.median([milliseconds(ask, name) for name in names[:ROUNDS]])}
    rounds = [milliseconds(add_and_ask, name, f"Zed {at}") for at, name in enumerate(names[ROUNDS:-1])]
    times["an add, then a question"] = np.median(rounds)
    times["an add in a loop"] = milliseconds(add_many) / LOOP
    times[f"a question after {LOOP:,} adds"] = milliseconds(ask, names[-1])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return times, f"{sum(right)} of {ROUNDS} new facts in their answers; peak so far {peak:.1f} GB"


if __name__ == "__main__":
    makers = {"table": table, "network": network}
    parser = parser_of(__doc__)
    parser.add_argument("--facts", type=int, nargs="+", default=[1000, 1_000_000])
    parser.add_argument("--graphs", choices=makers, nargs="+", default=list(makers))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for facts in arguments.facts:
            for kind in arguments.graphs:
                makers[kind](file := Path(folder) / "items.csv", facts)
                times, note = measure(file)
                print(f"a {kind} of {facts:,} facts: {note}")
                print(*(f"  {what:30}{value:10,.2f} ms" for what, value in times.items()), sep="\n", flush=True)
