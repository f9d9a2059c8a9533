"""Polars, imported on first use. That takes a tenth of a start, and a question that parses no cell never needs it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["pl"]


class _Polars:
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # doctest and `inspect` probe each of a module's names
            raise AttributeError(name)
        return getattr(import_module("polars"), name)


if TYPE_CHECKING:
    import polars as pl
else:
    pl = _Polars()
