"""Records (JSON objects, dicts, a network's nodes) as a grid, and any grid without its embeddings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Number
from typing import Any

import polars as pl

from walktalk.graph.batches import Batches
from walktalk.read.formats.cells import MAX_DEPTH, cell
from walktalk.read.formats.grid import CELLS, Grid, Origin, column
from walktalk.read.formats.headings import TRIPLE, columns_for
from walktalk.read.formats.vectors import SPELLED, is_vector, report

Record = Mapping[Any, Any]
KeyPath = tuple[Any, ...]  # the keys that lead to a value inside nested objects

_NUMBERS = r"^[\[(][-+\d.eE,\s]*[\])]$"  # a list of numbers of any length


class JsonNumber(str):
    """A JSON number, kept as it was written."""

    __slots__ = ()


Number.register(JsonNumber)


def records_grid(
    origin: Origin,
    records: Sequence[Record],
    lines: Sequence[int] | None = None,
    kinds: Mapping[str, str] | None = None,
) -> Grid:
    """A column for each key, but those that hold a vector in any record. `kinds` is what the source declares."""
    found: dict[KeyPath, None] = {}
    for record in records:
        _find_vectors(record, (), found)
    if found and None not in (places := columns_for([cell(key) for key in records[0]], TRIPLE)):
        tail = list(records[0])[places[2] or 0]  # the tails of triples share a key, so only the vectors among them go
        records = [{**row, tail: None} if is_vector(row.get(tail)) else row for row in records]
        records = [_without(record, (), found.keys() - {(tail,)}) for record in records]
    elif found:
        records = [_without(record, (), set(found)) for record in records]
    if lines and len(set(lines)) < len(lines):  # a row's number tells its statement from the others
        origin, lines = replace(origin, unit="item"), None
    grid = Grid.of_records(origin, records, lines)
    declared = {**dict.fromkeys(_decimal_keys(records), "number"), **(kinds or {})}
    header = grid.top[0][1] if grid.top else []
    return replace(
        grid,
        kinds={at: declared[text] for at, text in enumerate(header) if text in declared},
        note=report(origin.name, (" ".join(map(cell, path)) for path in found)),
    )


def holds_vector(value: object) -> bool:
    """`is_vector`, with a quick way past ordinary text."""
    return (not isinstance(value, str) or value[:1] in "[( ") and is_vector(value)


def _find_vectors(value: Any, path: KeyPath, found: dict[KeyPath, None], depth: int = 0) -> None:
    if depth > MAX_DEPTH or path in found:
        return
    if isinstance(value, Mapping):
        for key, item in value.items():
            if not isinstance(item, str) or holds_vector(item):
                _find_vectors(item, (*path, key), found, depth + 1)
    elif is_vector(value):
        found[path] = None
    elif isinstance(value, list):
        for item in value:
            _find_vectors(item, path, found, depth + 1)


def _without(value: Any, path: KeyPath, dropped: set[KeyPath], depth: int = 0) -> Any:
    if depth > MAX_DEPTH or not isinstance(value, Mapping | list):
        return value
    if isinstance(value, list):
        return [_without(item, path, dropped, depth + 1) for item in value]
    kept = ((key, item) for key, item in value.items() if (*path, key) not in dropped)
    return {key: _without(item, (*path, key), dropped, depth + 1) for key, item in kept}


def _decimal_keys(records: Sequence[Record]) -> list[str]:
    """The keys that hold only numbers, some with a fraction. As text, 1.234 could also mean a thousand and more."""
    fractions = {
        key: None
        for record in records
        for key, value in record.items()
        if type(value) is float or (type(value) is JsonNumber and "." in value)
    }
    if not fractions:
        return []
    numbers = (int, float, JsonNumber, type(None))
    others = {key for record in records for key, value in record.items() if type(value) not in numbers}
    return [cell(key) for key in fractions if key not in others]


def without_spelled_vectors(grid: Grid) -> Grid:
    """Empties the cells that spell a vector, as `[0.12, -0.4, ...]`, and the shorter lists in their columns.

    Which row is the header is not known yet, and in a table of triples the column holds other tails too.
    """
    spelled = CELLS.list.eval(pl.element().str.contains(SPELLED).arg_true())
    places = sorted(
        {at for batch in grid.rows for at in batch.select(spelled.explode().drop_nulls().unique()).to_series()}
    )
    if not places:
        return grid
    emptied = pl.int_range(pl.len()).is_in(places) & pl.element().str.contains(_NUMBERS)
    rows = grid.rows.with_columns(CELLS.list.eval(pl.when(emptied).then(pl.lit("")).otherwise(pl.element())))
    first = [grid.rows.select(text=column(at)).filter(pl.col("text") != "").head(1).item() for at in places]
    names = [f"column {at + 1}" if text[0] in "[(" else text for at, text in zip(places, first, strict=True)]
    note = {**grid.note, **report(grid.origin.name, names)}
    return replace(grid, rows=Batches(rows.filter(CELLS.list.join("") != "")), note=note)
