"""Parquet, and the data frames of Polars and pandas: cells as text, and columns' types as declared kinds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.read.formats import vectors
from walktalk.read.formats.cells import as_text, cell
from walktalk.read.formats.expansion import Allowance
from walktalk.read.formats.grid import Grid, Origin

_PIECE_BYTES = 128 * 1024**2
_PANDAS_KINDS = {"i": "number", "u": "number", "f": "number", "b": "truth", "M": "date", "m": "duration"}


def read_parquet(path: Path, data: bytes, title: str = "") -> Grid:
    """The file is measured before it is decoded, since a few bytes can stand for billions of values."""
    from walktalk.read.formats.parquet_pages import Damaged, measure

    origin, allowance = Origin(str(path), "Parquet", "row", title), Allowance(str(path), len(data))
    try:
        rows, extents = measure(data)
        scan = pl.scan_parquet(BytesIO(data))
        schema = scan.collect_schema()
        origin.check_size(rows, len(schema))
        left_out = [name for name, extent in extents.items() if _is_mostly_vectors(schema[name], extent.values, rows)]
        kept = {name: extent for name, extent in extents.items() if name not in left_out}
        allowance.count_cells(sum(max(extent.values, rows * _slots(schema[name])) for name, extent in kept.items()))
        allowance.count_bytes(sum(extent.bytes for extent in kept.values()))
        scan = scan.select(pl.nth(at) for at, name in enumerate(schema) if name in kept or not rows)
        row_bytes = sum(extent.longest_shared * extent.values for extent in kept.values()) // max(rows, 1)
        frame = _decoded(scan, rows, row_bytes, Allowance(str(path), len(data)))
        return from_polars(origin, frame, left_out)
    except (Damaged, KeyError, pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise WalktalkError(f"{path} is a damaged Parquet file: {str(error).splitlines()[0]}") from error


def _is_mostly_vectors(kind: Any, values: int, rows: int) -> bool:
    """Most embeddings are told by their average length, and so are never decoded."""
    return rows > 0 and _holds_lists_of_numbers(kind) and max(values // rows, _slots(kind)) >= vectors.MIN_LENGTH


def _slots(kind: Any) -> int:
    """How many values one cell takes in memory at least: a null array of a fixed length is as large as any other."""
    if isinstance(kind, pl.Struct):
        return sum(_slots(field.dtype) for field in kind.fields)
    return kind.size * _slots(kind.inner) if isinstance(kind, pl.Array) else 1


def _decoded(scan: pl.LazyFrame, rows: int, row_bytes: int, allowance: Allowance) -> pl.DataFrame:
    """The rows, with their texts counted in full. Polars keeps one copy of a dictionary's text, but our cells will not.

    Texts that share their starts can be measured only by decoding them. They may take `row_bytes` in each row, so such
    a file is decoded a piece at a time.
    """
    room = max(_PIECE_BYTES, allowance.max_bytes)
    if row_bytes > room:
        allowance.count_bytes(row_bytes)
    step, pieces = room // row_bytes if row_bytes else max(rows, 1), []
    for start in range(0, max(rows, 1), step):
        pieces.append(piece := scan.slice(start, step).collect())
        sizes = [_bytes(pl.nth(at), kind).sum().alias(str(at)) for at, kind in enumerate(piece.dtypes)]
        allowance.count_bytes(sum(piece.select(sizes).row(0)) if sizes else 0)
    return pl.concat(pieces, rechunk=True)


def _bytes(values: pl.Expr, kind: Any) -> pl.Expr:
    """The size of each cell. A text that the file holds once counts each time that it is used."""
    if isinstance(kind, pl.Array):
        return _bytes(values.arr.to_list(), pl.List(kind.inner))
    if isinstance(kind, pl.List):
        return values.list.eval(_bytes(pl.element(), kind.inner)).list.sum()
    if isinstance(kind, pl.Struct) and kind.fields:
        return pl.sum_horizontal(_bytes(values.struct[at], field.dtype) for at, field in enumerate(kind.fields))
    if kind in (pl.Categorical, pl.Enum):
        return values.cat.len_bytes().cast(pl.Int64)
    if kind in (pl.String, pl.Binary):
        return values.cast(pl.Binary).bin.size().cast(pl.Int64)
    return values.is_not_null().cast(pl.Int64)


def from_polars(origin: Origin, frame: pl.DataFrame, left_out: Sequence[str] = ()) -> Grid:
    """`left_out` names the columns of vectors that the caller has already dropped."""
    origin.check_size(*frame.shape)
    found = list(left_out)
    columns = [kept for column in frame if (kept := _without_vectors(column, column.name, found)) is not None]
    note = vectors.report(origin.name, found)
    kinds = {column.name: kind for column in columns if (kind := _kind(column.dtype))}
    seconds = {column.name: _seconds(column) for column in columns if column.dtype == pl.Duration}
    frame = pl.DataFrame([_as_clock(seconds[c.name]) if c.name in seconds else c for c in columns])

    texts = [as_text(pl.nth(at), kind) for at, kind in enumerate(frame.dtypes)]
    plain = [text.alias(str(at)) for at, text in enumerate(texts) if text is not None]
    if len(plain) == len(texts):
        grid, header = Grid.of_columns(origin, frame.columns, frame.select(plain)), frame.columns
    else:  # a struct's fields become columns of their own
        grid = Grid.of_records(origin, frame.to_dicts())
        header = grid.top[0][1] if grid.headed else []
    return replace(grid, kinds={at: kinds[name] for at, name in enumerate(header) if name in kinds}, note=note)


def from_pandas(origin: Origin, frame: Any) -> Grid:
    """An index is a column if it has a name or holds text. This needs no PyArrow."""
    if any(name not in (None, *frame.columns) for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif frame.index.names == [None] and frame.index.inferred_type == "string":
        frame = frame.reset_index(names="", allow_duplicates=True)
    origin.check_size(*frame.shape)
    header: list[str] = []
    texts, kinds, left_out = [], {}, []
    for name, values in frame.items():
        code = values.dtype.kind
        if code == "O" and any(map(_holds_vector, values)):
            left_out.append(cell(name))
            continue
        if code in _PANDAS_KINDS:
            kinds[len(header)] = _PANDAS_KINDS[code]
        if code == "m":
            text = _as_clock(pl.Series(values.dt.total_seconds().to_numpy(float), nan_to_null=True))
        else:  # through NumPy a 32-bit float keeps its short spelling
            text = pl.Series(list(map(cell, values.to_numpy() if code == "f" else values)), dtype=pl.String)
        texts.append(text.alias(str(len(header))))
        header.append(cell(name))
    note = vectors.report(origin.name, left_out)
    return replace(Grid.of_columns(origin, header, pl.DataFrame(texts)), kinds=kinds, note=note)


def _holds_vector(value: object) -> bool:
    return any(map(vectors.is_vector, value.values() if isinstance(value, Mapping) else [value]))


def _holds_lists_of_numbers(kind: Any) -> bool:
    return isinstance(kind, pl.List | pl.Array) and _item_type(kind).is_numeric()


def _item_type(kind: Any) -> Any:
    """What a type holds, through any depth of lists."""
    return _item_type(kind.inner) if isinstance(kind, pl.List | pl.Array) else kind


def _kind(dtype: Any) -> str | None:
    """None for strings, which often hold numbers and dates, so that their cells decide."""
    dtype = _item_type(dtype)
    if dtype.is_numeric():
        return "number"
    named = ((pl.Boolean, "truth"), (pl.Date, "date"), (pl.Datetime, "date"), (pl.Duration, "duration"))
    return next((kind for type_, kind in named if dtype == type_), None)


def _without_vectors(column: pl.Series, name: str, found: list[str]) -> pl.Series | None:
    """A column without its struct's fields that hold vectors, or None if it holds them itself. Adds to `found`."""
    if isinstance(column.dtype, pl.Struct):
        fields = [_without_vectors(field, f"{name} {field.name}", found) for field in column.struct.unnest()]
        kept = [field for field in fields if field is not None]
        return pl.DataFrame(kept).to_struct(column.name) if kept else None
    if _holds_lists_of_numbers(column.dtype):
        longest = column.to_frame().select(_length(pl.first(), column.dtype).max()).item()
        is_vector = (longest or 0) >= vectors.MIN_LENGTH
    else:
        is_vector = column.dtype == pl.String and column.str.contains(vectors.SPELLED).any()
    if is_vector:
        found.append(name)
        return None
    return column.arr.to_list() if isinstance(column.dtype, pl.Array) else column


def _length(lists: pl.Expr, kind: Any) -> pl.Expr:
    """How many items each cell holds, those of inner lists too."""
    lists = lists.arr.to_list() if isinstance(kind, pl.Array) else lists
    if isinstance(kind.inner, pl.List | pl.Array):
        return lists.list.eval(_length(pl.element(), kind.inner)).list.sum()
    return lists.list.len()


def _seconds(durations: pl.Series) -> pl.Series:
    return durations.dt.total_microseconds() / 1e6


def _as_clock(seconds: pl.Series) -> pl.Series:
    """Durations in hours, minutes and seconds.

    >>> _as_clock(pl.Series([135000.0, -1.5, None])).to_list()
    ['37:30:00', '-0:00:01.5', None]
    """

    def spelled(total: float) -> str:
        minutes, rest = divmod(round(abs(total), 6), 60)
        return f"{'-' * (total < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:09.6f}".rstrip("0").rstrip(".")

    return pl.Series(seconds.name, [None if total is None else spelled(total) for total in seconds], pl.String)
