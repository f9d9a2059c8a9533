"""Import seeded sources of growing size, and print each import's time and peak of memory.

python benchmarks/importing.py FOLDER [--facts 10000000 50000000] [--kind triples.csv] [--cap GB]

An import is `walktalk train --graph G --epochs 0`. A second process then opens the folder, and replies to a question
and to a remark. FOLDER keeps the sources and the models.

With --cap, walktalk is told of so much memory, and Linux allows each process no more (RLIMIT_DATA). Like a container's
limit, that leaves out the mapped files, whose pages the system can take back. Unlike it, it counts untouched pages too.
"""

import argparse
import os
import resource
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl

FACTS_AN_ENTITY = 5
FACTS_A_ROW = 8  # of a wide table
HUB = 100_000
PART = 1_000_000  # rows that are generated at a time
RELATIONS = """author, director, founder, owner, designer, sponsor, supplier, mentor, publisher, manager, editor, coach,
architect, producer, composer, distributor, auditor, curator, inventor, operator""".replace("\n", " ").split(", ")
SYLLABLES = [a + b + c for a in "bdfghklmnprstvz" for b in "aeiou" for c in ("", "", "n", "r", "l", "s")]
KINDS = (
    *("triples.csv", "triples.tsv", "triples.parquet", "short.csv", "dated.csv"),
    *("wide.csv", "wide.parquet", "wide.sqlite", "wide.xlsx", "triples.json", "triples.graphml", "triples.nt"),
)


def names(rng, size):
    """Distinct names of two words, some words far commoner than others."""
    syllables = pl.Series(SYLLABLES)
    first, second, third = (syllables[rng.integers(len(syllables), size=size // 4)] for _ in range(3))
    words = (first + second + third).str.to_titlecase()
    given, family = (words[(len(words) * rng.random(2 * size) ** 2).astype(int)] for _ in range(2))
    return (given + " " + family).unique(maintain_order=True)[:size]


def triples(rng, facts, hub=HUB):
    """An entity's share of the tails falls as its rank to the power -0.7, and the first has `hub` edges more."""
    entities = names(rng, size := facts // FACTS_AN_ENTITY)
    heads, tails = rng.integers(size, size=facts), (size * rng.random(facts) ** (1 / 0.3)).astype(int)
    if size > hub:
        heads[:hub], tails[:hub] = 1 + rng.permutation(size - 1)[:hub], 0
    for start in range(0, facts, PART):
        head, tail = (entities[ends[start : start + PART]] for ends in (heads, tails))
        relation = pl.Series(RELATIONS)[(len(RELATIONS) * rng.random(len(head)) ** 2).astype(int)]
        yield pl.DataFrame({"head": head, "relation": relation, "tail": tail})


def short(rng, facts):
    """Rows of ten bytes, such as `kus,p,dal`."""
    for start in range(0, facts, PART):
        heads, tails = (pl.Series(SYLLABLES)[rng.integers(len(SYLLABLES), size=min(PART, facts - start))] for _ in "ht")
        yield pl.DataFrame({"head": heads, "relation": "p", "tail": tails})


def dated(rng, facts):
    """Triples with a qualifier."""
    return (part.with_columns(since=rng.integers(1950, 2025, part.height)) for part in triples(rng, facts))


def wide(rng, facts):
    """People with a key, a name, a link to another row, and texts, numbers and dates. A salary is one of a million."""
    people = names(rng, facts // FACTS_A_ROW)
    for start in range(0, len(people), PART):
        count = min(PART, len(people) - start)
        yield pl.DataFrame(
            {
                "id": np.arange(start, start + count) + 1,
                "name": people[start : start + count],
                "manager_id": rng.integers(len(people), size=count) + 1,
                "role": pl.Series(RELATIONS)[rng.integers(len(RELATIONS), size=count)],
                "city": pl.Series(SYLLABLES)[rng.integers(len(SYLLABLES), size=count)] + "ville",
                "age": rng.integers(18, 70, count),
                "salary": rng.integers(2_000_000, 3_000_000, count) / 100,
                "hired": pl.Series(rng.integers(20_000, size=count), dtype=pl.Int32).cast(pl.Date).cast(pl.String),
                "rating": rng.integers(10, 50, count) / 10,
                "remote": pl.Series(["yes", "no"])[rng.integers(2, size=count)],
            }
        )


def generate(file, facts, kind="triples.csv", **options):
    shape, form = kind.split(".")
    make = {"triples": triples, "short": short, "dated": dated, "wide": wide}[shape]
    parts = make(np.random.default_rng(0), facts, **options)
    if form in ("csv", "tsv"):
        with open(file, "wb") as out:
            for at, part in enumerate(parts):
                part.write_csv(out, include_header=not at, separator="," if form == "csv" else "\t")
        return
    table = pl.concat(parts)
    if form == "sqlite":
        with closing(sqlite3.connect(file)) as database, database:
            database.execute(f"CREATE TABLE employees (id INTEGER PRIMARY KEY, {', '.join(table.columns[1:])})")
            database.executemany(f"INSERT INTO employees VALUES ({', '.join('?' * table.width)})", table.iter_rows())
    elif form == "graphml":
        edges = table.select(pl.format('<edge source="{}" target="{}" label="{}"/>', "head", "tail", "relation"))
        Path(file).write_text(f"<graphml><graph>{''.join(edges.to_series())}</graph></graphml>")
    elif form == "nt":
        iris = table.select(pl.format("<http://example.org/{}>", pl.all().str.replace(" ", "_")), end=pl.lit("."))
        iris.write_csv(file, include_header=False, separator=" ")
    else:
        {"parquet": table.write_parquet, "json": table.write_json, "xlsx": table.write_excel}[form](file)


def imported(file, model):
    """Seconds, seconds of CPU time, the peak of resident memory in GB, and whether the source was refused."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "walktalk", "train", "--graph", file, "--epochs", "0", "--out", model]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        said = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    refused = "GB of memory" in said
    if status and not refused:
        sys.exit(f"the import failed:\n{said}")
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9, refused


def answered(model):
    """The replies to a question and to a remark about one fact, and the peak of resident memory in GB."""
    from walktalk import Bot

    bot = Bot.load(model)
    graph = bot.model.graph
    head, relation, _ = graph.fact(int(graph.offsets[graph.size // 2]))
    texts = f"Who is the {graph.relations[relation]} of {graph.names[head]}?", f"I like {graph.names[head]}."
    replies = [bot.reply([{"role": "user", "content": text}]).text[:100] for text in texts]
    return replies, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def cap(gigabytes):
    """For this process and those that it starts."""
    os.environ["WALKTALK_MEMORY_GB"] = str(gigabytes)
    os.environ["_RJEM_MALLOC_CONF"] = "retain:false"  # or Polars keeps the addresses that it has freed, and they count
    resource.setrlimit(resource.RLIMIT_DATA, (int(gigabytes * 1e9),) * 2)


def apart(function, *arguments):
    """In a new process, with empty caches. This one stays small: a child's peak of memory counts its parent's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--facts", type=int, nargs="+", default=[10_000_000, 50_000_000])
    parser.add_argument("--kind", choices=KINDS, default=KINDS[0])
    parser.add_argument("--cap", type=float, metavar="GB")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    files, rows = {facts: arguments.folder / f"{facts}-{arguments.kind}" for facts in arguments.facts}, []
    for facts, file in files.items():
        if not file.exists():
            apart(generate, file, facts, arguments.kind)
    if arguments.cap:
        cap(arguments.cap)
    for facts, file in files.items():
        seconds, cpu, memory, refused = imported(file, model := file.with_name(file.name + ".model"))
        print(f"{facts:,} facts, {arguments.kind} of {file.stat().st_size / 1e6:,.0f} MB:", end=" ")
        outcome = "refused" if refused else "imported"
        print(f"{outcome} in {seconds:.0f} s, {cpu:.0f} s of CPU and {memory:.2f} GB", flush=True)
        if not refused:
            disk = sum(path.stat().st_size for path in model.rglob("*") if path.is_file())
            replies, answering = apart(answered, model)
            print(f"  a folder of {disk / 1e6:,.0f} MB, which replies in {answering:.2f} GB: {replies}", flush=True)
            rows.append((facts, seconds, cpu, memory))
    if len(rows) > 1:
        ratios = np.divide(rows[-1], rows[0])
        print("last against first: facts {:.1f}, time {:.2f}, CPU time {:.2f}, memory {:.2f}".format(*ratios))


if __name__ == "__main__":
    main()
