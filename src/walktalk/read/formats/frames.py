"""Parquet, and the data frames of Polars and pandas."""

from io import BytesIO
from pathlib import Path
from typing import Any

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.read.files import check_size
from walktalk.read.formats.cells import as_text, cell
from walktalk.read.formats.grid import Grid, Origin


def read_parquet(path: Path, data: bytes, title: str = "") -> Grid:
    origin = Origin(str(path), "Parquet", "row", title)
    try:
        scan = pl.scan_parquet(BytesIO(data))
        schema = scan.collect_schema()
        origin.check_size(scan.select(pl.len()).collect().item(), len(schema))
        sizes = [size.alias(str(at)) for at, kind in enumerate(schema.dtypes()) for size in [_bytes(pl.nth(at), kind)]]
        check_size(path, sum(scan.select(size.sum() for size in sizes).collect(engine="streaming").row(0)))
        return from_polars(origin, scan.collect())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise WalktalkError(f"{path} is a damaged Parquet file: {str(error).splitlines()[0]}") from error


def _bytes(values: pl.Expr, kind: Any) -> pl.Expr:
    """The size of each cell. A text that the file holds once counts each time that it is used."""
    if isinstance(kind, pl.List):
        return values.list.eval(_bytes(pl.element(), kind.inner)).list.sum()
    if isinstance(kind, pl.Struct) and kind.fields:
        return pl.sum_horizontal(_bytes(values.struct[at], field.dtype) for at, field in enumerate(kind.fields))
    if kind in (pl.String, pl.Categorical, pl.Enum, pl.Binary):
        return (values if kind == pl.Binary else values.cast(pl.String).cast(pl.Binary)).bin.size().cast(pl.Int64)
    return values.is_not_null().cast(pl.Int64)


def from_polars(origin: Origin, frame: pl.DataFrame) -> Grid:
    origin.check_size(*frame.shape)
    texts = [as_text(pl.nth(at), kind) for at, kind in enumerate(frame.dtypes)]
    columns = [text.alias(str(at)) for at, text in enumerate(texts) if text is not None]
    if len(columns) < len(texts):
        return Grid.of_records(origin, frame.to_dicts())
    return Grid.of_columns(origin, frame.columns, frame.select(columns))


def from_pandas(origin: Origin, frame: Any) -> Grid:
    """An index is a column if it has a name or holds text. This needs no PyArrow."""
    if any(name not in (None, *frame.columns) for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif frame.index.names == [None] and frame.index.inferred_type == "string":
        frame = frame.reset_index(names="", allow_duplicates=True)
    origin.check_size(*frame.shape)
    columns = (
        frame.iloc[:, at].to_numpy() if kind.kind == "f" else frame.iloc[:, at] for at, kind in enumerate(frame.dtypes)
    )
    texts = [pl.Series(str(at), list(map(cell, values)), pl.String) for at, values in enumerate(columns)]
    return Grid.of_columns(origin, [cell(name) for name in frame.columns], pl.DataFrame(texts))
