"""How a server runs."""

import os
from dataclasses import dataclass, field

KEY_VARIABLE = "WALKTALK_API_KEY"
MOST_BYTES = 1_000_000  # of a body
MOST_ITEMS = 1000  # messages, or names in one list
MOST_ENTITIES = 100  # results of one search


@dataclass(frozen=True)
class Serving:
    workers: int = 1
    threads: int = 1  # turns that a worker answers at once
    queue: int = 128  # turns that may wait in a worker
    origins: tuple[str, ...] = ()
    log_requests: bool = False
    log_text: bool = False
    key: str = field(default="", repr=False)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def share_of(users: int) -> int:
    """The cores for each of so many users. One process gains nothing from more than four."""
    return min(4, max(1, cores() // users))
