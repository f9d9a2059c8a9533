"""What an edit costs, alone and with a question after it, in CPU milliseconds.

python benchmarks/edits.py [--facts 1000 1000000] [--graphs table network] [--model FOLDER]

A `table` has typed rows of five columns. A `network` is the untyped power-law graph of importing.py, whose types are
induced and overlap, so one fact can change many of their columns. Each is saved and opened as a model folder. `--model`
times an existing folder instead, such as one of scale.py. The graphs take turns, and so share the machine's noise.

A fact is added to a random entity under a random relation, and leads to a new entity or value. A row is a new entity
with one fact for each relation, or for five of them.
"""

import tempfile
import time
from collections import defaultdict
from functools import partial
from itertools import count, zip_longest
from pathlib import Path

import importing
import numpy as np
import polars as pl
from importing import SYLLABLES
from timing import parser_of

from walktalk import Bot

LOOP = 1000  # single adds with nothing read between them
ROUNDS = 21
TARGET = 1.5  # times as long on the largest graph as on the smallest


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
    importing.generate(file, facts, hub=facts // 10)


def milliseconds(work, *arguments):
    began = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - began)


def new_tail(relation, number):
    values = {"price": f"{100 + number}.25", "weight": 1000 + number, "sold": str(np.datetime64("1990-01-01") + number)}
    return values.get(relation, f"Zed {SYLLABLES[number % 97]}{SYLLABLES[number // 97]}")


def rounds(folder, times):
    """Appends to `times`, and pauses after each round."""
    bot, rng, numbers = Bot.load(folder), np.random.default_rng(0), count()
    bot.warm_up()
    graph = bot.model.graph
    facts = [graph.fact(edge) for edge in rng.integers(len(graph.edge_tail), size=4 * ROUNDS + 1)]
    asked = [(graph.names[head], graph.relations[relation]) for head, relation, _ in facts]
    relations, kind = graph.relations, {"type": graph.types[0]} if graph.types else {}
    del graph

    def ask(edit=lambda: None):
        edit()
        name, relation = asked.pop()
        bot.reply([{"role": "user", "content": f"What is the {relation} of {name}?"}])

    for at in range(ROUNDS):
        fact = (asked[-2][0], relation := str(rng.choice(relations)), new_tail(relation, next(numbers)))
        row = [(f"new/{at}", name, new_tail(name, next(numbers))) for name in rng.permutation(relations)[:5].tolist()]
        described = {f"new/{at}": {"name": new_tail("", next(numbers)), **kind}}
        times["a question"].append(milliseconds(ask))
        times["an added fact, then a question"].append(milliseconds(ask, partial(bot.add, [fact])))
        times["an added row, then a question"].append(milliseconds(ask, partial(bot.add, row, described)))
        times["a removed fact, then a question"].append(milliseconds(ask, partial(bot.remove, [fact])))
        yield
    times["the first add, then a question"] = times["an added fact, then a question"][:1]
    for at in range(LOOP):
        fact = f"new/{at % ROUNDS}", "owner", new_tail("", next(numbers))
        times[f"an add, in a loop of {LOOP:,}"].append(milliseconds(bot.add, [fact]))
    times["the question after that loop"].append(milliseconds(ask))


def measure(folders):
    times = {name: defaultdict(list) for name in folders}
    list(zip_longest(*(rounds(folder, times[name]) for name, folder in folders.items())))
    print(f"{'median, and mean':34}", *(f"{name:>22}" for name in folders), f"  ratio (target {TARGET})")
    for what in next(iter(times.values())):
        medians, means = ([average(own[what]) for own in times.values()] for average in (np.median, np.mean))
        cells = (f"{median:13,.1f}{mean:9,.1f}" for median, mean in zip(medians, means, strict=True))
        print(f"{what:34}", *cells, f"{medians[-1] / medians[0]:7.2f}", flush=True)


def saved(kind, facts, folder):
    MAKERS[kind](file := folder / "items.csv", facts)
    Bot.load(file).save(folder / f"{kind}-{facts}")
    return folder / f"{kind}-{facts}"


MAKERS = {"table": table, "network": network}

if __name__ == "__main__":
    parser = parser_of(__doc__)
    parser.add_argument("--facts", type=int, nargs="+", default=[1000, 1_000_000])
    parser.add_argument("--graphs", choices=MAKERS, nargs="+", default=list(MAKERS))
    parser.add_argument("--model", type=Path, nargs="+")
    arguments = parser.parse_args()
    if arguments.model:
        measure({folder.name: folder for folder in arguments.model})
    for kind in [] if arguments.model else arguments.graphs:
        with tempfile.TemporaryDirectory() as scratch:
            measure({f"{kind}, {facts:,}": saved(kind, facts, Path(scratch)) for facts in arguments.facts})
