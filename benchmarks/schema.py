"""What the schema and typed values cost, in CPU seconds, on made-up tables.

python benchmarks/schema.py [--facts 1000000]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
import polars as pl

from walktalk.graph import Entity, Graph
from walktalk.graph.build import from_columns

T = TypeVar("T")


def timed(what: str, work: Callable[[], T]) -> T:
    start = time.process_time()
    result = work()
    print(f"{what:46}{1000 * (time.process_time() - start):12,.2f} ms", flush=True)
    return result


def table(rows: int, columns: int) -> tuple[pl.DataFrame, dict[str, Entity]]:
    """The columns are in turn decimals, dates, amounts of money and words."""
    random, ids = np.random.default_rng(0), "row " + pl.int_range(rows, eager=True).cast(pl.String)
    writers: list[Callable[[pl.Series], pl.Series]] = [
        lambda numbers: (numbers / 100).cast(pl.String),
        lambda numbers: (numbers % 20_000).cast(pl.Date).cast(pl.String),
        lambda numbers: "$" + numbers.cast(pl.String),
        lambda numbers: (numbers % 3).replace_strict({0: "red", 1: "green", 2: "blue"}),
    ]
    parts = [
        pl.DataFrame({"head": ids, "tail": writers[at % 4](pl.Series(random.integers(10**6, size=rows)))}).with_columns(
            relation=pl.lit(f"column {at}"), source=pl.lit("")
        )
        for at in range(columns)
    ]
    return pl.concat(parts), dict.fromkeys(ids, Entity("", "row"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=1_000_000)
    facts, entities = table(parser.parse_args().facts // 4, 4)
    graph = timed(f"build {facts.height:,} facts", lambda: from_columns(facts, entities))
    timed("describe every column", graph.schema.as_json)
    with tempfile.TemporaryDirectory() as folder:
        graph.save(Path(folder))
        loaded = Graph.load(Path(folder))
        timed("describe the saved graph", loaded.schema.as_json)
        timed("first filter on one of its columns", lambda: loaded.schema.column("row", "column 0").compare(">", 5))
    for name, op, constant in (("column 0", ">", 5), ("column 1", "=", "May 2000"), ("column 3", "=", "red")):
        column = graph.schema.column("row", name)
        timed(f"filter {len(column):,} cells: {op} {constant}", lambda: column.compare(op, constant))  # noqa: B023
    timed("look up one cell", lambda: column.cell(column.rows_of(column.owners[7:8])[0][0]))
    for width in (100, 800):
        timed(f"describe 100 rows of {width} columns", from_columns(*table(100, width)).schema.as_json)


if __name__ == "__main__":
    main()
