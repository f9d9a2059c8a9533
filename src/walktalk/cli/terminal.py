"""Printing for people. Whatever came from a file or a user stays text."""

import json
import logging
import re
import sys
from collections.abc import Mapping
from typing import Any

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


def print_tree(values: Mapping[str, Any], indent: str = "") -> None:
    for name, value in values.items():
        if isinstance(value, Mapping) and value:
            print(f"{indent}{safe(name)}:")
            print_tree(value, indent + "  ")
        elif isinstance(value, list) and value:
            print(f"{indent}{safe(name)}:")
            for item in value:
                print(f"{indent}  {safe(_in_one_line(item))}")
        elif value not in ({}, [], None):
            print(f"{indent}{safe(name)}: {safe(value)}")


def _in_one_line(item: Any) -> str:
    """
    >>> _in_one_line({"columns": ["a", "b"], "table": "pets"})
    'columns: a | b, table: pets'
    """
    if isinstance(item, Mapping):
        return ", ".join(f"{name}: {_in_one_line(value)}" for name, value in item.items())
    return " | ".join(item) if isinstance(item, list) else str(item)


def print_table(columns: Mapping[str, Mapping[str, float]]) -> None:
    print(" " * 16 + "".join(f"{name:>11}" for name in columns))
    for row in dict.fromkeys(name for column in columns.values() for name in column):
        print(f"{row:16}" + "".join(f"{column.get(row, '-'):>11}" for column in columns.values()))
