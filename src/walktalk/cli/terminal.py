"""Printing for people. Whatever came from a file or a user stays text."""

import json
import logging
import re
import sys
from collections.abc import Mapping
from typing import Any

from walktalk.answer import Answer, with_arrows

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def safe(text: object) -> str:
    r"""Show control characters instead of letting the terminal obey them.

    >>> print(safe("a\x1b[2Jb"))
    a\x1b[2Jb
    """
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text))


class Notes(logging.Handler):
    """Progress and warnings, on stderr."""

    def emit(self, record: logging.LogRecord) -> None:
        print("warning: " * (record.levelno >= logging.WARNING) + safe(record.getMessage()), file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def print_answer(answer: Answer, prompt: str = "") -> None:
    """The reply, and under it each path that it rests on with its score."""
    print(prompt + safe(answer.text))
    left = list(answer.evidence)
    walks: list[tuple[list[list[str]], str]] = []
    for path in sorted(answer.paths, key=lambda path: -len(path.triples)):
        if all(triple in answer.evidence for triple in path.triples) and path.triples[-1] in left:
            walks.append((path.triples, f"   {path.score:.2f}"))
            left = [triple for triple in left if triple not in path.triples]
    walks += [([triple], "") for triple in left]
    for triples, score in sorted(walks, key=lambda walk: answer.evidence.index(walk[0][-1])):
        sources = (
            [s for triple in triples for s in answer.sources[answer.evidence.index(triple)]] if answer.sources else []
        )
        cited = f"   [{safe('; '.join(dict.fromkeys(sources)))}]" * bool(sources)
        print(" " * (len(prompt) or 2) + safe(with_arrows(triples)) + score + cited)


def print_tree(values: Mapping[str, Any], indent: str = "") -> None:
    for name, value in values.items():
        if isinstance(value, Mapping) and value:
            print(f"{indent}{safe(name)}:")
            print_tree(value, indent + "  ")
        elif isinstance(value, list) and value:
            print(f"{indent}{safe(name)}:")
            for item in value:
                print(f"{indent}  {safe(' | '.join(item) if isinstance(item, list) else item)}")
        elif value not in ({}, [], None):
            print(f"{indent}{safe(name)}: {safe(value)}")


def print_table(columns: Mapping[str, Mapping[str, float]]) -> None:
    print(" " * 16 + "".join(f"{name:>11}" for name in columns))
    for row in dict.fromkeys(name for column in columns.values() for name in column):
        print(f"{row:16}" + "".join(f"{column.get(row, '-'):>11}" for column in columns.values()))
