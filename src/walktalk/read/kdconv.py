"""KdConv's graph: one JSON object from each entity's name to a list of its triples."""

import json
import logging
from collections.abc import Iterator

from walktalk.errors import WalktalkError
from walktalk.graph.graph import REVERSE, Triple
from walktalk.graph.strings import tidy

log = logging.getLogger(__name__)


def holds_kdconv(value: object) -> bool:
    """Whether every key has a list, and some key's first row starts with that key, unlike `{"triples": [...]}`."""
    return (
        isinstance(value, dict)
        and all(isinstance(rows, list) for rows in value.values())
        and any(rows and isinstance(rows[0], list) and rows[0][:1] == [name] for name, rows in value.items())
    )


def kdconv_facts(value: object, strict: bool = False) -> Iterator[Triple]:
    """The triples of a value that `holds_kdconv`, repeats and all. Messages name the entity, and not the file."""
    assert isinstance(value, dict)
    skipped = []
    for name, rows in value.items():
        for number, row in enumerate(rows, start=1):
            where = f"triple {number} of {name!r}"
            if not isinstance(row, list) or len(row) != 3 or any(isinstance(item, list | dict) for item in row):
                raise WalktalkError(f"{where} is not a list of three texts: head, relation and tail")
            head, relation, tail = map(cell, row)
            if head and tail and relation.lstrip(REVERSE):
                yield head, relation, tail
            elif strict:
                raise WalktalkError(f"{where} has an empty cell")
            else:
                skipped.append(where)
    if skipped:
        log.warning("triples skipped for an empty cell: %d (the first is %s)", len(skipped), skipped[0])


def cell(value: object) -> str:
    """One spelling for the graph and for the labels of its dialogues."""
    if isinstance(value, str):
        return tidy(value.encode(errors="replace").decode())  # a JSON escape can hold a lone surrogate
    return "" if value is None else json.dumps(value)
