"""Parquet, and the data frames of Polars and pandas: cells as text, and columns' types as declared kinds."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.graph.batches import Batches, rows_in_a_batch, sliced
from walktalk.graph.spill import temporary_copy
from walktalk.progress import track
from walktalk.read.files import GZIP, read_blocks
from walktalk.read.formats import vectors
from walktalk.read.formats.cells import as_text, cell
from walktalk.read.formats.expansion import Allowance
from walktalk.read.formats.grid import Grid, NoTable, Origin

_PIECE_BYTES = 128 * 1024**2
_CELL_BYTES = 16  # so much text weighs as much as a cell, in sizing a batch
_PANDAS_KINDS = {"i": "number", "u": "number", "f": "number", "b": "truth", "M": "date", "m": "duration"}


def read_parquet(path: Path, title: str = "", blocks: Iterable[bytes] | None = None) -> Grid:
    """The file is measured before it is decoded, since a few bytes can stand for billions of values."""
    from walktalk.read.formats.parquet_pages import Damaged, measure

    origin = Origin(str(path), "Parquet", "row", title)
    try:
        with opened_parquet(path, blocks) as file:
            size = file.seek(0, 2)
            allowance, (rows, extents) = Allowance(str(path), size), measure(file)

            def scan() -> pl.LazyFrame:
                file.seek(0)
                return pl.scan_parquet(file)

            schema = scan().collect_schema()
            origin.check_size(0, len(schema))
            left_out = [name for name, own in extents.items() if _is_mostly_vectors(schema[name], own.values, rows)]
            kept = {name: extent for name, extent in extents.items() if name not in left_out}
            allowance.count_cells(sum(max(extent.values, rows * _slots(schema[name])) for name, extent in kept.items()))
            allowance.count_bytes(sum(extent.bytes for extent in kept.values()))
            wanted = [pl.nth(at) for at, name in enumerate(schema) if name in kept or not rows]
            shared = sum(extent.longest_shared * extent.values for extent in kept.values()) // max(rows, 1)
            step = rows_in_a_batch(max(allowance.cells, allowance.bytes // _CELL_BYTES) // max(rows, 1))
            frames = _decoded(lambda: scan().select(wanted), rows, step, shared, Allowance(str(path), size))
            return _from_frames(origin, frames, left_out)
    except (Damaged, KeyError, pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise WalktalkError(f"{path} is a damaged Parquet file: {str(error).splitlines()[0]}") from error


@contextmanager
def opened_parquet(path: Path, blocks: Iterable[bytes] | None = None) -> Iterator[IO[bytes]]:
    """The file itself, or if it is gzipped or a pipe, a temporary copy of its `read_blocks`."""
    if path.is_file():
        with path.open("rb") as file:
            if not file.peek(2).startswith(GZIP):
                yield file
                return
    with temporary_copy(read_blocks(path) if blocks is None else blocks) as copy:
        yield copy


def _is_mostly_vectors(kind: Any, values: int, rows: int) -> bool:
    """Most embeddings are told by their average length, and so are never decoded."""
    return rows > 0 and _holds_lists_of_numbers(kind) and max(values // rows, _slots(kind)) >= vectors.MIN_LENGTH


def _slots(kind: Any) -> int:
    """How many values one cell takes in memory at least: a null array of a fixed length is as large as any other."""
    if isinstance(kind, pl.Struct):
        return sum(_slots(field.dtype) for field in kind.fields)
    return kind.size * _slots(kind.inner) if isinstance(kind, pl.Array) else 1


def _decoded(
    scan: Callable[[], pl.LazyFrame], rows: int, step: int, row_bytes: int, allowance: Allowance
) -> Iterator[pl.DataFrame]:
    """Batches of rows, with their texts counted in full. Polars keeps one copy of a dictionary's text, but we will not.

    Texts that share their starts can be measured only by decoding them. They may take `row_bytes` in each row, so such
    a file is decoded in smaller steps. Each step scans the file anew, since a scan keeps the pages that it has read.
    """
    if row_bytes > max(_PIECE_BYTES, allowance.max_bytes):
        allowance.count_bytes(row_bytes)
    step = max(1, min(step, _PIECE_BYTES // row_bytes)) if row_bytes else step
    for start in track(range(0, max(rows, 1), step), f"reading {Path(allowance.name).name}" if rows > step else None):
        piece = scan().slice(start, step).collect()
        sizes = [_bytes(pl.nth(at), kind).sum().alias(str(at)) for at, kind in enumerate(piece.dtypes)]
        allowance.count_bytes(size := sum(piece.select(sizes).row(0)) if sizes else 0)
        yield from sliced(piece, size // _CELL_BYTES // max(piece.height, 1))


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


def from_polars(origin: Origin, frame: pl.DataFrame) -> Grid:
    origin.check_size(0, frame.width)
    return _from_frames(origin, sliced(frame, frame.width), [])


def _from_frames(origin: Origin, frames: Iterable[pl.DataFrame], vector_names: list[str]) -> Grid:
    """`vector_names` has the columns of vectors that the caller has already dropped, and gains the others."""

    def without_vectors(frame: pl.DataFrame) -> pl.DataFrame:
        kept = (_without_vectors(column, column.name, vector_names) for column in frame)
        return pl.DataFrame([column for column in kept if column is not None])

    batches = Batches(map(without_vectors, frames))
    batches = batches.map(without_vectors) if vector_names else batches  # a later batch may have shown one
    note, schema = vectors.report(origin.name, vector_names), batches.head(0).schema
    if not schema:
        raise NoTable(f"{origin.name} is empty")
    kinds = {name: kind for name, dtype in schema.items() if (kind := _kind(dtype))}
    durations = [name for name, dtype in schema.items() if dtype == pl.Duration]
    if durations:
        batches = batches.map(lambda frame: frame.with_columns(_as_clock(_seconds(frame[name])) for name in durations))

    texts = [as_text(pl.nth(at), pl.String() if name in durations else schema[name]) for at, name in enumerate(schema)]
    plain = [text.alias(str(at)) for at, text in enumerate(texts) if text is not None]
    if len(plain) == len(texts):
        header = schema.names()
        grid = Grid.of_batches(origin, header, (frame.select(plain) for frame in batches.tracked("reading cells")))
    else:  # a struct's fields become columns of their own
        records = (row for frame in batches.tracked("reading cells") for row in frame.iter_rows(named=True))
        grid = Grid.of_records(origin, records)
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
    if name in found:
        return None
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
