"""An estimate of the memory that an import needs, so that one which cannot fit is refused and not killed.

Facts and cells pass through temporary files. What stays in memory is counted here before it is made. The costs are
checked by `benchmarks/importing.py --cap`, and docs/formats.md lists them.
"""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from walktalk.errors import WalktalkError

SETTING = "WALKTALK_MEMORY_GB"
BASE = 1_200_000_000  # bytes: the libraries, the encoder, the batches being worked on, and opening the saved folder
_LEAST = BASE + 50_000_000  # so a small source is read on any machine


class Cost(NamedTuple):
    each: int  # bytes
    per_byte: int = 0  # of their text
    step: str | None = None  # each step frees its memory for the next; None is for what may last through them all


COSTS = {
    "rows of entities": Cost(350, 2, "linking tables"),  # the text is that of a table's largest column
    "keys, names and qualifiers": Cost(110, 2, "storing cells"),  # distinct ones
    "entities, values and aliases": Cost(130, 5, "indexing"),
    "facts of the commonest relation": Cost(30, step="indexing"),
    "facts with qualifiers": Cost(150),
    "other distinct texts": Cost(130, 5),  # sources and exact values, mostly
    "bytes to parse at once": Cost(5),
    "JSON values": Cost(200),
    "XML tags": Cost(1200),
    "RDF statements": Cost(1000),
    "cells of a workbook": Cost(600),
}


@dataclass
class Budget:
    """What `reserve` has been told, by the names of `COSTS`."""

    source: str
    counts: Counter[str] = field(default_factory=Counter)
    sizes: Counter[str] = field(default_factory=Counter)  # bytes of memory

    def in_step(self, step: str | None) -> Counter[str]:
        return Counter({what: size for what, size in self.sizes.items() if COSTS[what].step in (step, None)})

    def needed(self) -> int:
        return BASE + max(self.in_step(cost.step).total() for cost in COSTS.values())


_current: ContextVar[Budget | None] = ContextVar("memory", default=None)


@contextmanager
def budgeted(source: str) -> Iterator[Budget]:
    """Yields the budget of this block, which is that of one around it if there is any. `source` is for the refusal."""
    token = _current.set(budget := _current.get() or Budget(source))
    try:
        yield budget
    finally:
        _current.reset(token)


def reserve(count: int, what: str, text: int = 0) -> None:
    """Count so many more of one of the `COSTS`, and bytes of their `text`. Refuse the source if they do not fit."""
    if not (budget := _current.get()):
        return
    cost = COSTS[what]
    budget.counts[what] += count
    budget.sizes[what] += count * cost.each + text * cost.per_byte
    if (total := budget.needed()) > _LEAST and total > _limit():
        most = (budget.in_step(cost.step) if cost.step else budget.sizes).most_common(1)[0][0]
        raise WalktalkError(
            f"{budget.source} is too large for {_limit() / 1e9:.3g} GB of memory: it has at least "
            f"{budget.counts[most]:,} {most}. Choose tables and columns with --include or --exclude, or use a larger "
            f"machine. CSV, TSV, Parquet and databases need the least. {SETTING} sets another limit."
        )


def room_for(what: str) -> int:
    """How many of one of the `COSTS` would fit, with nothing else."""
    return (max(_limit(), _LEAST) - BASE) // COSTS[what].each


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

    return min([int(psutil.virtual_memory().total), *cgroup_limits(Path("/"))])


def cgroup_limits(root: Path) -> Iterator[int]:
    """The limits of this process's control group and of those above it, as Docker, systemd and Slurm set them."""
    with suppress(OSError):  # this is not Linux
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controller, path = line.split(":", 2)
            name = {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller)  # versions 2 and 1
            for group in [own := Path(path.lstrip("/")), *own.parents] if name else []:
                with suppress(OSError, ValueError):  # a container hides the group, or it says "max"
                    yield int((root / "sys/fs/cgroup" / controller / group / str(name)).read_text())
