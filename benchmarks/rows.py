"""Play conversations whose answers are known, and score the rows of each answer.

    python benchmarks/rows.py CASES.jsonl...

A line is {"source", "turns": [{"question", "rows", "ordered"}]}, with `source` relative to the file. "rows": null
marks a question that must be declined, and a turn with no "rows" is only played. With "prose": true the reply's text
must have the cells. "without" lists the [table, column] pairs to leave out of a SQLite source.
"""

import argparse
import json
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from functools import lru_cache
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

from walktalk import Bot, WalktalkError

HELPING = 2  # columns that an answer may show besides those asked for
MOST_TRIED = 1000  # ways to pair the columns


def plain(cell):
    """A number to two decimals, or text in lower case with no midnight after a date."""
    text = " ".join(("" if cell is None else str(cell)).lower().split())
    if text.lstrip("+-")[:1].isdigit() and not (text.isalnum() and not text.isdigit()):
        with suppress(ValueError):
            return round(float(text.replace(",", "")), 2)
    day, _, clock = text.partition(" 00:00:00")
    return text if clock.strip(".0") else day


def has_rows(shown, wanted, ordered):
    """Whether some of the shown columns make the wanted rows. Repeated and empty rows do not count."""
    if not (shown and wanted) or len(shown[0]) > len(wanted[0]) + HELPING:
        return not (shown or wanted)

    def rows(columns):
        found = dict.fromkeys(row for row in zip(*columns, strict=True) if any(cell != "" for cell in row))
        return list(found) if ordered else set(found)

    ours, theirs = ([[*map(plain, column)] for column in zip(*own, strict=True)] for own in (shown, wanted))
    fitting = [[own for own in ours if {*own, ""} == {*column, ""}] for column in theirs]
    return any(rows(columns) == rows(theirs) for columns in islice(product(*fitting), MOST_TRIED))


def verdict(turn, answer):
    if answer and turn.get("prose") and all(str(c).lower() in answer.text.lower() for row in turn["rows"] for c in row):
        return "right"
    if not answer or answer.status != "answered":
        return "declined"
    shown = answer.table.rows if answer.table else [[entity.name] for entity in answer.answers]
    is_scored = turn["rows"] is not None and not turn.get("prose")
    return "right" if is_scored and has_rows(shown, turn["rows"], turn.get("ordered")) else "wrong"


@lru_cache(maxsize=1)
def bot_for(source, without):
    """None if the source is refused, which declines its questions."""
    with TemporaryDirectory() as scratch, suppress(WalktalkError):
        if without:
            (copy := Path(scratch, source.name)).write_bytes(source.read_bytes())
            with closing(sqlite3.connect(source := copy)) as database:
                database.executescript("".join(f'alter table "{t}" drop column "{c}";' for t, c in without))
        return Bot.load(source)


def scores(file):
    counts = {"answerable": Counter(), "unanswerable": Counter()}
    for case in map(json.loads, file.read_text("utf-8").splitlines()):
        bot, messages = bot_for(file.parent / case["source"], tuple(map(tuple, case.get("without", ())))), []
        for turn in case["turns"]:
            messages.append({"role": "user", "content": turn["question"]})
            answer = bot and bot.reply(messages)
            messages.append({"role": "assistant", "content": answer.text if answer else ""})
            if "rows" in turn:
                counts["unanswerable" if turn["rows"] is None else "answerable"][verdict(turn, answer)] += 1
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path, nargs="+")
    for file in parser.parse_args().cases:
        for kind, count in scores(file).items():
            shares = (f"{name} {100 * count[name] / count.total():.1f}" for name in ("right", "wrong", "declined"))
            if count:
                print(file.stem, kind, count.total(), "turns:", *shares, flush=True)
