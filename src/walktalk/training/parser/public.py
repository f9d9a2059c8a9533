"""The public data sets that the parser learns from, as sources. Their SQL is read with sqlglot."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from walktalk.read import read_graph
from walktalk.training.parser.from_sql import SqlLabels
from walktalk.training.parser.lookups import worlds as lookup_worlds
from walktalk.training.parser.sources import Opener, Source, written
from walktalk.training.parser.sqa import Sequences, by_table, labelled

SQL_SETS = ("spider", "synonyms", "cosql")


def lookups(data: Path) -> Iterator[tuple[str, Opener]]:
    for at, (graph, conversations) in enumerate(lookup_worlds(data, 0)):
        yield f"lookups-{at}", partial(written, graph, conversations)


def tables(data: Path) -> Iterator[tuple[str, Opener]]:
    for path, sequences in by_table(data).items():
        yield f"table-{path.stem}", partial(_table, path, sequences)


def _table(path: Path, sequences: Sequences) -> Source:
    return written(read_graph(path), labelled(path, sequences))


def databases(data: Path) -> Iterator[tuple[str, Opener]]:
    cases: dict[str, list[list[tuple[str, str]]]] = defaultdict(list)
    for name in SQL_SETS:
        for case in map(json.loads, (data / "questions" / f"{name}.train.jsonl").read_text("utf-8").splitlines()):
            if (turns := [(turn["question"], turn["sql"]) for turn in case["turns"]]) not in cases[case["source"]]:
                cases[case["source"]].append(turns)
    for source, conversations in cases.items():
        yield f"sql-{Path(source).stem}", partial(_database, data / "questions" / source, conversations)


def _database(path: Path, conversations: list[list[tuple[str, str]]]) -> Source:
    labels = SqlLabels(path)
    return Source(labels.catalog, [turns for own in conversations for turns in labels.conversation(own) if turns])
