"""How much of Spider's and CoSQL's training SQL becomes a query that gives SQLite's own rows.

    python benchmarks/sql.py DATA [--cache DIR] [--failures FILE] [--only FILE] [--labels FILE]

DATA holds spider.train.jsonl, cosql.train.jsonl and the databases that they name. Every turn counts, also one whose SQL
SQLite refuses. Both sides get the SQL with its split operators joined again ("< =").

Rows are compared as sets, with the same columns in the same order. Cells ignore letter case and spacing, numbers keep
two decimals, and an empty text is null. A row with nothing in it is no row. Each figure is a share of all the turns:

  right     under ORDER BY, rows come in SQLite's order, except among those that tie. Under LIMIT, the query also gives
            whatever ties with the last row; SQLite supplies those from the same SQL with its sort keys and no limit.
  strict    exactly SQLite's rows, in its order under ORDER BY. A tie that SQLite happens to break counts as a failure.
  repeats   strict, and each row as often as SQLite gives it.
  empty     right, but with no rows, or only a count of 0. Such a match says little.
"""

import argparse
import json
import math
import pickle
import re
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import sqlglot
from sqlglot import exp

from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.query import run
from walktalk.query.limits import MAX_ROWS
from walktalk.read.databases import read_mapped
from walktalk.training.sql import Database, Unconvertible, convert, mended

SETS = ("spider.train", "cosql.train")
NUMBER = re.compile(r"[-+]?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?")
MAX_STEPS = 50_000  # thousands of SQLite's instructions for one statement


def cell(value):
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, int | float):
        text = "" if value is None else " ".join(str(value).split()).casefold()
        if not NUMBER.fullmatch(text):
            return text
        value = text.replace(",", "")
    return round(float(value) + 1e-9, 2) if math.isfinite(float(value)) else str(value)


def tidy(rows):
    return [row for row in (tuple(map(cell, row)) for row in rows) if set(row) != {""}]


def fetch(connection, sql):
    steps = iter(range(MAX_STEPS))
    connection.set_progress_handler(lambda: next(steps, None) is None, 1000)
    return connection.execute(sql).fetchall()


def with_ties(connection, statement):
    """SQLite's rows with all that tie at the limit, and the ranks at which each comes."""
    keyed, width = statement.copy(), len(statement.args["order"].expressions)
    named = {node.alias.lower(): node.this for node in keyed.expressions if isinstance(node, exp.Alias)}
    keys = [named.get(key.this.sql().lower(), key.this).copy() for key in keyed.args["order"].expressions]
    keyed.set("expressions", [*keyed.expressions, *keys])
    keyed.set("limit", None)
    rows = fetch(connection, keyed.sql("sqlite"))
    if statement.args.get("distinct"):
        firsts = {}
        for row in rows:
            firsts.setdefault(row[:-width], row)
        rows = list(firsts.values())
    if (limit := statement.args.get("limit")) and len(rows) > (count := int(limit.expression.name)):
        rows = [row for at, row in enumerate(rows) if at < count or row[-width:] == rows[count - 1][-width:]]
    rank_of, ranks = {}, {}
    for row in rows:
        for shown in tidy([row[:-width]]):
            ranks.setdefault(shown, rank_of.setdefault(row[-width:], len(rank_of)))
    return ranks


def judge(sql, connection, database):
    """The figures that a turn counts towards, and what went wrong."""
    try:
        want = tidy(fetch(connection, mended(sql)))
    except (sqlite3.Error, sqlite3.Warning) as error:
        return {"failure": "SQLite refuses it", "why": str(error)}
    try:
        query = convert(sql, database)
    except WalktalkError as error:
        return {"failure": "not converted" if isinstance(error, Unconvertible) else "query refused", "why": str(error)}
    try:
        result = run(database.graph, query)
        got = tidy(result.rows)
        for offset in range(MAX_ROWS, result.total if query.limit is None else 0, MAX_ROWS):
            got += tidy(run(database.graph, query.to_json() | {"offset": offset, "ties": False}).rows)
    except WalktalkError as error:
        return {"failure": "query refused", "why": str(error), "query": query.to_json()}
    statement = sqlglot.parse_one(mended(sql), read="sqlite")
    ordered = bool(statement.args.get("order"))
    distinct = list(dict.fromkeys(got))
    right = strict = distinct == list(dict.fromkeys(want)) if ordered else set(got) == set(want)
    if not right and ordered and isinstance(statement, exp.Select) and not statement.args.get("offset"):
        ranks = with_ties(connection, statement)
        right = set(got) == set(ranks) and [ranks[row] for row in distinct] == sorted(ranks.values())
    if not right:
        return {
            "failure": "other rows",
            "why": f"{len(want)} {want[:3]} but {len(got)} {got[:3]}",
            "query": query.to_json(),
        }
    figures = {"right": True, "strict": strict, "repeats": strict and Counter(got) == Counter(want)}
    return figures | {"empty": want in ([], [(0.0,)]), "query": query.to_json()}


def opened(source, cache):
    folder = cache and cache / source.stem
    if folder and folder.exists():
        return Database(Graph.load(folder), pickle.loads((folder / "tables.pickle").read_bytes()))
    graph, tables = read_mapped(source)
    if folder:
        graph.save(folder)
        (folder / "tables.pickle").write_bytes(pickle.dumps(tables))
    return Database(graph, tables)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="keep the graphs here; empty it when a reader changes")
    parser.add_argument("--failures", type=Path, help="write the failures here, one a line")
    parser.add_argument("--only", type=Path, help="run only the failures in this file")
    parser.add_argument("--labels", type=Path, help="write each right query here, with its source and SQL")
    arguments = parser.parse_args()
    only = arguments.only and {(line["source"], line["sql"]) for line in map(json.loads, arguments.only.open())}
    work = defaultdict(lambda: defaultdict(Counter))
    for name in SETS:
        for case in map(json.loads, (arguments.data / f"{name}.jsonl").read_text("utf-8").splitlines()):
            for turn in case["turns"]:
                if only is None or (case["source"], turn["sql"]) in only:
                    work[case["source"]][turn["sql"]][name] += 1
    counts, lines = {name: Counter() for name in SETS}, []
    for source, statements in work.items():
        path = (arguments.data / source).resolve()
        database = opened(path, arguments.cache)
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable=1", uri=True)) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            for sql, turns in statements.items():
                found = judge(sql, connection, database)
                lines.append({"source": source, "sql": sql, "turns": turns} | found)
                earned = [figure for figure in ("right", "strict", "repeats", "empty") if found.get(figure)]
                for name, count in turns.items():
                    counts[name].update(dict.fromkeys(["turns", *(earned or [found["failure"]])], count))
    for file, right in ((arguments.failures, False), (arguments.labels, True)):
        if file:
            file.write_text("".join(json.dumps(line) + "\n" for line in lines if ("right" in line) == right))
    for name, count in counts.items():
        turns = count.pop("turns", 0)
        print(f"{name}: {turns:,} turns")
        for figure, number in count.most_common():
            print(f"  {figure:18} {number:6,} {100 * number / turns:5.1f}%")


if __name__ == "__main__":
    main()
