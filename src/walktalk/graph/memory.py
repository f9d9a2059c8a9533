"""An estimate of the memory that an import needs, so that one which cannot fit is refused and not killed.

Facts and cells pass through temporary files. What stays in memory is counted here before it is made. The costs are
checked by `benchmarks/importing.py --costs`, and docs/formats.md lists them.
"""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from walktalk.errors import WalktalkError

SETTING = "WALKTALK_MEMORY_GB"
BASE = 1_200_000_000  # bytes: the libraries, the encoder, the batches being worked on, and opening the saved folder
_LEAST = BASE + 50_000_000  # so a small source is read on any machine
# Bytes for each of these:
COSTS = {
    "entities": 130,
    "distinct texts": 130,  # keys, names, sources, qualifiers and exact values
    "bytes of text": 5,  # of those two, and of a file that is read whole
    "facts of the commonest relation": 30,
    "facts with qualifiers": 150,
    "keys, names and qualifiers": 50,
    "rows of entities": 450,
    "bytes of a table's largest column": 2,
    "JSON values": 200,
    "XML tags": 1200,
    "RDF statements": 1000,
    "cells of a workbook": 600,
}
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")

_current: ContextVar[tuple[str, Counter[str]] | None] = ContextVar("memory", default=None)


@contextmanager
def budgeted(source: str) -> Iterator[Counter[str]]:
    """Yields the sums of what `reserve` is told in this block, or in one around it. `source` is for the refusal."""
    counts = outer[1] if (outer := _current.get()) else Counter[str]()
    token = _current.set((source, counts))
    try:
        yield counts
    finally:
        _current.reset(token)


def reserve(count: int, what: str) -> None:
    """Count so many more of one of the `COSTS`, and refuse the source if they do not fit."""
    if not (current := _current.get()):
        return
    source, counts = current
    counts[what] += count
    if (total := needed(counts)) > _LEAST and total > _limit():
        most = max(counts, key=lambda what: counts[what] * COSTS[what])
        raise WalktalkError(
            f"{source} is too large for {_limit() / 1e9:.3g} GB of memory: it has at least {counts[most]:,} {most}. "
            "Choose tables and columns with --include or --exclude, or use a larger machine. Triples in CSV, TSV or "
            f"Parquet need the least. {SETTING} sets another limit."
        )


def room_for(what: str) -> int:
    """How many more of one of the `COSTS` would fit."""
    current = _current.get()
    return max(0, max(_limit(), _LEAST) - needed(current[1] if current else Counter())) // COSTS[what]


def needed(counts: Counter[str]) -> int:
    return BASE + sum(count * COSTS[what] for what, count in counts.items())


def _limit() -> int:
    if not (given := os.environ.get(SETTING)):
        return _installed()
    with suppress(ValueError, OverflowError):
        if (limit := int(float(given) * 1e9)) > 0:
            return limit
    raise WalktalkError(f"{SETTING} is a number of gigabytes, and not {given!r}")


@cache
def _installed() -> int:
    """The machine's memory, or its container's if that is less."""
    import psutil  # type: ignore[import-untyped]

    limits: list[int] = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # there is no container, or it says "max"
            limits.append(int(Path(path).read_text()))
    return min(limits)
