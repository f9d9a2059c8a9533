"""How a server runs."""

import os
from dataclasses import dataclass, field

KEY_VARIABLE = "WALKTALK_API_KEY"
MOST_HEAD_BYTES = 65_536  # of a request's line and headers
MOST_BYTES = 1_000_000  # of a body
MOST_BYTES_WITH_ATTACHMENTS = 50_000_000  # of a body for OpenAI's routes, whose pictures and files are dropped unread
MOST_ITEMS = 1000  # messages, or names in one list
MOST_ENTITIES = 100  # results of one search


@dataclass(frozen=True)
class Serving:
    """The options of `walktalk serve` that a worker needs."""

    workers: int = 1
    threads: int = 1  # turns that a worker answers at once
    queue: int = 128  # turns that may wait in a worker
    origins: tuple[str, ...] = ()  # other sites whose pages may call the API, or `*`
    hosts: tuple[str, ...] = ()  # names that `Host` may have beside this machine's own, or `*`
    log_requests: bool = False
    log_text: bool = False
    key: str = field(default="", repr=False)


def cores() -> int:
    """How many cores this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def cores_each(users: int) -> int:
    """The cores for each of so many users. One process gains nothing from more than four."""
    return min(4, max(1, cores() // users))
