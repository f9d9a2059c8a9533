"""Embeddings and other long lists of numbers. Nobody talks about them, and each number would become a fact."""

import logging
import re
from collections.abc import Iterable
from numbers import Number

import numpy as np

log = logging.getLogger(__name__)

MIN_LENGTH = 16  # numbers in a list that is left out
_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
# A list as JSON, Python or NumPy writes it. Polars' regular expressions read this pattern too.
SPELLED = rf"^\s*[\[(]\s*{_NUMBER}(?:[\s,]+{_NUMBER}){{{MIN_LENGTH - 1},}}[\s,]*[\])]\s*$"
_SPELLED = re.compile(SPELLED)
_MAX_DEPTH = 4  # of lists in lists, as in a map's polygons


def is_vector(value: object) -> bool:
    """Whether a value is a long list of numbers, a list of such lists, or a text that spells one.

    >>> [is_vector(value) for value in ([0.5] * 16, [[1, 2]] * 8, str([0.5] * 16), [1999, 2004], ["a"] * 16)]
    [True, True, True, False, False]
    """
    if isinstance(value, str):
        return bool(_SPELLED.match(value))
    return (_count_numbers(value, _MAX_DEPTH) or 0) >= MIN_LENGTH


def _count_numbers(value: object, depth: int) -> int | None:
    """How many numbers a value holds, or None if it holds anything else."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "iuf":
        return value.size
    if value is None or (isinstance(value, Number) and not isinstance(value, bool)):
        return int(value is not None)
    if not depth or not (isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim)):
        return None
    total = 0
    for item in value:
        if (count := _count_numbers(item, depth - 1)) is None:
            return None
        total += count
    return total


def report(name: str, columns: Iterable[str]) -> dict[str, list[str]]:
    """Say which columns of the table `name` are left out. Returns the same as a note for `Grid.note`."""
    if not (columns := list(dict.fromkeys(columns))):
        return {}
    log.warning("%s: not reading %s: embeddings and other long lists of numbers are left out", name, ", ".join(columns))
    return {"vectors_left_out": columns}
