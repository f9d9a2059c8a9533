"""Time queries on a seeded graph of a million facts: the first call, which reads the columns, and later calls.

    python benchmarks/query.py [--facts 1000000] [--repeats 30] [--cpu]

A call is everything from the JSON to the rows and their evidence. For each first call the graph is loaded afresh.
The graph has orders with five facts each: a customer, a city, a date, a price and a quantity.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from walktalk.graph import Entity, Graph
from walktalk.graph.build import from_columns
from walktalk.query import run

PRICE, DEAR = {"path": ["price"]}, {"path": ["price"], "above": 990}
QUERIES = {
    "look-up": {"entities": "order/777", "show": PRICE},
    "look-up, two steps": {"entities": "order/777", "show": {"path": ["customer", "country"]}},
    "yes or no": {"entities": "order/777", "ask": DEAR},
    "filter": {"of": "order", "where": DEAR},
    "filter, two conditions": {"of": "order", "where": {"all": [DEAR, {"path": ["city"], "is": "City 7"}]}},
    "filter, two steps": {"of": "order", "where": {"path": ["customer", "country"], "is": "Country 7"}},
    "filter, half pass": {"of": "order", "where": {"path": ["price"], "above": 500}},
    "count": {"of": "order", "where": {"path": ["date"], "at_least": "2015"}, "show": {"aggregate": "count"}},
    "top ten": {"of": "order", "show": [{"path": []}, PRICE], "order": PRICE | {"descending": True}, "limit": 10},
    "top ten by a sum": {
        "of": "customer",
        "order": {
            "aggregate": "sum",
            "over": ["~customer"],
            "multiply": [PRICE, {"path": ["quantity"]}],
            "descending": True,
        },
        "limit": 10,
    },
    "count by group": {"of": "order", "group": {"path": ["city"]}},
}


def generate(facts):
    rng, size = np.random.default_rng(0), facts // 5
    orders, customers = [f"order/{at}" for at in range(size)], [f"customer/{at}" for at in range(size // 20)]
    columns = {
        "customer": (orders, [customers[at] for at in rng.integers(len(customers), size=size)]),
        "city": (orders, [f"City {at}" for at in rng.integers(200, size=size)]),
        "date": (orders, (np.datetime64("2010-01-01") + rng.integers(4000, size=size)).astype(str).tolist()),
        "price": (orders, [f"{cents / 100:.2f}" for cents in rng.integers(100_000, size=size)]),
        "quantity": (orders, rng.integers(1, 50, size=size).astype(str).tolist()),
        "country": (customers, [f"Country {at}" for at in rng.integers(50, size=len(customers))]),
    }
    table = pl.concat(
        pl.DataFrame({"head": heads, "relation": relation, "tail": tails, "source": ""})
        for relation, (heads, tails) in columns.items()
    )
    return from_columns(table, {key: Entity(key.replace("/", " "), key.split("/")[0]) for key in orders + customers})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--facts", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=30)
    parser.add_argument("--cpu", action="store_true", help="measure CPU time, for a busy machine")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu else time.perf_counter
    with tempfile.TemporaryDirectory() as folder:
        generate(arguments.facts).save(Path(folder))
        print(Graph.load(Path(folder)).summary())
        print(f"{'ms':24} {'first':>8} {'median':>8} {'p95':>8} {'rows':>8}")
        for name, query in QUERIES.items():
            graph, times = Graph.load(Path(folder)), []
            for _ in range(1 + arguments.repeats):
                began = clock()
                result = run(graph, query)
                times.append(1000 * (clock() - began))
            figures = (times[0], *np.percentile(times[1:], (50, 95)))
            print(f"{name:24}", *(f"{figure:8.2f}" for figure in figures), f"{result.total:8,}", flush=True)


if __name__ == "__main__":
    main()
