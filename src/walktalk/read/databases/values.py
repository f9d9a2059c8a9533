"""A database's values as text, with the kind and exact value of those that it does not store as text."""

import datetime as dt
import math
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import polars as pl

from walktalk.read.formats.cells import SEVERAL, cell

MAX_SHOWN_BYTES = 32  # as many as a binary key has


def as_texts(values: Sequence[Any]) -> tuple[pl.Series, pl.Series | None, pl.Series | None]:
    """A column's `text_of`, and its two parts of `declaration_of` if it has any. Polars does the usual types."""
    types = {*map(type, values)} - {type(None)}
    with suppress(OverflowError, TypeError, UnicodeError):  # over 64 bits, or half a character
        if types <= {int}:
            return pl.Series(values, dtype=pl.Int64).cast(pl.String), None, None
        if types == {str}:
            return pl.Series(values, dtype=pl.String).str.replace_all(SEVERAL, "", literal=True), None, None
    if types == {float}:
        numbers = pl.Series(values, dtype=pl.Float64).fill_nan(None)
        texts = pl.Series(list(map(str, values))).str.strip_suffix(".0").set(numbers.is_null(), None)
        return texts, pl.select(pl.when(numbers != numbers.floor()).then(pl.lit("number"))).to_series(), None
    texts = pl.Series(list(map(text_of, values)), dtype=pl.String)
    kinds, exacts = (pl.Series(part, dtype=pl.String) for part in zip(*map(declaration_of, values), strict=True))
    return texts, kinds if kinds.count() else None, exacts if exacts.count() else None


def text_of(value: Any) -> str:
    """
    >>> [text_of(value) for value in (None, 12.0, b"\\x00\\xff", b"\\xff" * 2000, dt.timedelta(hours=37, minutes=30))]
    ['', '12', '0x00ff', 'binary data (2,000 bytes)', '37:30:00']
    """
    if type(value) is int:
        return str(value)
    if isinstance(value, bytes | memoryview):
        data = bytes(value)
        if (text := data.decode(errors="replace")).isprintable() and "\ufffd" not in text:
            return text
        return f"0x{data.hex()}" if len(data) <= MAX_SHOWN_BYTES else f"binary data ({len(data):,} bytes)"
    if isinstance(value, dt.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, Decimal):
        return "" if value.is_nan() else format(value, "f")
    return cell(value)


def declaration_of(value: Any) -> tuple[str | None, str | None]:
    """The kind and exact value, where the text could be misread: 1.234 has a decimal point, and 1:30:00 is a duration.

    A whole number is left to its column, which may hold years or flags.
    """
    if isinstance(value, float):
        return "number" if math.isfinite(value) and not value.is_integer() else None, None
    if isinstance(value, Decimal):
        return "number" if value.is_finite() and value != value.to_integral_value() else None, None
    if isinstance(value, dt.timedelta):
        return "duration", format(Decimal(str(value.total_seconds())), "f")
    return None, None
