"""Any value as the text that a person would write for it."""

import datetime as dt
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from walktalk.errors import WalktalkError

SEVERAL = "\0"  # parts the values of a cell that held a list; no text holds it
MAX_DEPTH = 100
TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"
UNPLAIN = r"[^\x00-\x9f\xa1-\u02ff]"  # what tidying may change inside a text
UNTIDY = rf"{UNPLAIN}|^[\x00-\x20\x85]|[\x00-\x20\x85]$"  # or at its ends

_SPACE = "".join(filter(str.isspace, map(chr, range(0x3001))))
_MIDNIGHT = r"[ T]00:00:00$"


class TooDeep(WalktalkError):
    """Whoever knows the place adds it to the message."""


def tidied(text: pl.Expr, plain: bool = False) -> pl.Expr:
    """`strings.tidy` for a column. `plain` text is known to hold nothing `UNPLAIN`."""
    if not plain:
        text = text.str.normalize("NFC").str.replace_many(["\xa0", "\u202f", "\ufeff"], [" ", " ", ""])
    return text.str.strip_chars(_SPACE)


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple | set | frozenset) or (isinstance(value, np.ndarray) and value.ndim > 0)


def cell(value: Any, depth: int = 0) -> str:
    """
    >>> [cell(value) for value in ("nan", 12.0, True, None, float("nan"), dt.datetime(2008, 7, 19))]
    ['nan', '12', 'true', '', '', '2008-07-19']
    """
    if isinstance(value, str):  # an escape in JSON can hold a lone surrogate
        return (value if value.isascii() else value.encode(errors="replace").decode()).replace(SEVERAL, "")
    if depth > MAX_DEPTH:
        raise TooDeep(TOO_DEEP)
    if isinstance(value, Mapping):
        return ", ".join(f"{cell(key)}: {cell(item, depth + 1).replace(SEVERAL, ', ')}" for key, item in value.items())
    if is_list(value):
        items = [text for item in value if (text := cell(item, depth + 1))]
        return SEVERAL.join(sorted(items) if isinstance(value, set | frozenset) else items)
    if isinstance(value, bytes):
        return cell(value.decode(errors="replace"))
    if value is None or (text := str(value)) in ("nan", "NaT", "<NA>"):
        return ""
    if isinstance(value, bool | np.bool_):
        return text.lower()
    if isinstance(value, float | np.floating):
        return text.removesuffix(".0")
    return re.sub(_MIDNIGHT, "", text) if isinstance(value, dt.datetime) else cell(text)


def flat(record: Mapping[Any, Any], depth: int = 0) -> dict[str, str]:
    """A record's cells. An inner object stands for its name, and its other keys become columns.

    >>> flat({"title": "Ponyo", "director": {"name": "Miyazaki", "born": 1941}})
    {'title': 'Ponyo', 'director': 'Miyazaki', 'director born': '1941'}
    """
    if depth > MAX_DEPTH:
        raise TooDeep(TOO_DEEP)
    cells: dict[str, list[str]] = {}
    for key, value in record.items():
        key = cell(key)
        for item in value if isinstance(value, list) and value else [value]:
            if isinstance(item, str) or not isinstance(item, Mapping):
                cells.setdefault(key, []).append(cell(item, depth + 1))
                continue
            inner = flat(item, depth + 1)
            own = next((name for name in ("name", "title", "label", "value", "id") if name in inner), None)
            for name, text in inner.items():
                cells.setdefault(key if name == own else f"{key} {name}", []).append(text)
    return {key: SEVERAL.join(filter(None, texts)) for key, texts in cells.items()}


def as_text(values: pl.Expr, kind: pl.DataType) -> pl.Expr | None:
    """`cell` for a column, or None where its type needs `cell` itself."""
    if isinstance(kind, pl.List):
        inner = as_text(pl.element(), kind.inner)  # type: ignore[arg-type]
        return None if inner is None else values.list.eval(inner).list.join(SEVERAL)
    if kind.is_float():
        return values.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if isinstance(kind, pl.Datetime):
        return values.dt.to_string("%F %T%.f").str.replace(_MIDNIGHT, "")
    if kind.is_numeric() or kind in (pl.Boolean, pl.Date, pl.Null):
        return values.cast(pl.String)
    if kind in (pl.String, pl.Categorical, pl.Enum):
        return values.cast(pl.String).str.replace_all(SEVERAL, "", literal=True)
    return None
