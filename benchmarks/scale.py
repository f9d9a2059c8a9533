"""Import seeded power-law graphs of growing size, and time turns on them.

python benchmarks/scale.py FOLDER [--facts 1000000 10000000]

FOLDER keeps the generated files. An import is `walktalk train --graph G --epochs 0`, in a process of its own. The turns
are two-turn conversations about the heads of random facts, so hubs come up as often as the graph has them.
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl
from timing import Clock, parser_of, show, show_heading

FACTS_AN_ENTITY = 5
HUB = 100_000
TURNS = 150
RELATIONS = """author, director, founder, owner, designer, sponsor, supplier, mentor, publisher, manager, editor, coach,
architect, producer, composer, distributor, auditor, curator, inventor, operator""".replace("\n", " ").split(", ")
SYLLABLES = [a + b + c for a in "bdfghklmnprstvz" for b in "aeiou" for c in ("", "", "n", "r", "l", "s")]


def generate(file, facts, seed=0, hub=HUB):
    """An entity's share of the tails falls as its rank to the power -0.7, and the first has `hub` edges more."""
    rng, size = np.random.default_rng(seed), facts // FACTS_AN_ENTITY
    syllables = pl.Series(SYLLABLES)
    words = sum(
        (syllables.gather(rng.integers(len(syllables), size=size // 4)) for _ in range(3)), start=pl.Series([""])
    )
    words = words.str.to_titlecase()
    first, second = (words.gather((len(words) * rng.random(2 * size) ** 2).astype(int)) for _ in range(2))
    names = (first + " " + second).unique(maintain_order=True)[:size]
    heads, tails = rng.integers(size, size=facts), (size * rng.random(facts) ** (1 / 0.3)).astype(int)
    heads[:hub], tails[:hub] = 1 + rng.permutation(size - 1)[:hub], 0
    relations = pl.Series(RELATIONS).gather((len(RELATIONS) * rng.random(facts) ** 2).astype(int))
    pl.DataFrame({"head": names.gather(heads), "relation": relations, "tail": names.gather(tails)}).write_csv(file)


def imported(file, model):
    """Seconds, and the peak of memory in GB."""
    began = time.perf_counter()
    run = subprocess.Popen(
        [sys.executable, "-m", "walktalk", "train", "--graph", file, "--epochs", "0", "--out", model]
    )
    _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit("the import failed")
    return time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e9


def turns_on(model):
    from walktalk import Bot

    bot, clock, right = Bot.load(model), Clock(), []
    graph = bot.model.graph
    for edge in np.random.default_rng(1).integers(len(graph.edge_tail), size=TURNS // 2 + 1):
        head, relation, tail = graph.fact(edge)
        messages = [{"role": "user", "content": f"Who is the {graph.relations[relation]} of {graph.names[head]}?"}]
        with clock("turn"):
            answer = bot.reply(messages)
        right.append(graph.ids[tail] in [entity.id for entity in answer.answers])
        messages += [{"role": "assistant", "content": answer.text}]
        messages += [{"role": "user", "content": f"Tell me about {graph.names[tail]}."}]
        with clock("turn"):
            bot.reply(messages)
    del clock.times["turn"][:2]  # these loaded the compiled code
    largest = int(np.diff(graph.offsets).max())
    return clock.percentiles(), f"{graph.size:,} entities, a hub of {largest:,} edges, {np.mean(right):.0%} right"


def apart(function, *arguments):
    """In a new process, so that this one stays small: a child's peak of memory counts its parent's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


if __name__ == "__main__":
    parser = parser_of(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--facts", type=int, nargs="+", default=[1_000_000, 10_000_000])
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for facts in arguments.facts:
        file, model = arguments.folder / f"{facts}.csv", arguments.folder / f"{facts}.model"
        if not file.exists():
            apart(generate, file, facts)
        seconds, memory = imported(file, model)
        disk = sum(path.stat().st_size for path in model.rglob("*") if path.is_file())
        print(f"{facts:,} facts: a file of {file.stat().st_size / 1e6:.0f} MB, imported in {seconds:.0f} s", end=" ")
        print(f"and {memory:.1f} GB, to a folder of {disk / 1e6:.0f} MB")
        times, note = apart(turns_on, model)
        show_heading()
        show("Bot.reply", times, note)
        rows.append((seconds, times[1]))
    print(f"last against first: import {rows[-1][0] / rows[0][0]:.1f} times, p95 {rows[-1][1] / rows[0][1]:.2f} times")
