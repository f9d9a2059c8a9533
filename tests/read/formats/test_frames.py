import base64
import datetime as dt
import io
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from walktalk.errors import WalktalkError
from walktalk.read.formats import frames
from walktalk.read.formats.parquet_pages import measure
from walktalk.read.formats.sources import grids_of


def parquet(frame, **options):
    pl.DataFrame(frame).write_parquet(data := io.BytesIO(), **options)
    return data.getvalue()


@pytest.fixture(params=["Parquet", "Polars", "pandas"])
def grid_of(request, write):
    make = {"Parquet": lambda rows: write(parquet(rows)), "Polars": pl.DataFrame, "pandas": pd.DataFrame}
    return lambda columns: grids_of(make[request.param](columns), {}, 2)[0]


def test_column_types_are_declared(grid_of):
    columns = {"zip": ["00420"], "age": [31], "rate": [0.5], "ok": [True], "day": [dt.datetime(2008, 7, 19)]}
    grid = grid_of(columns | {"hours": [dt.timedelta(hours=37.5)]})
    assert grid.top[1][1] == ["00420", "31", "0.5", "true", "2008-07-19", "37:30:00"]
    assert grid.kinds == {1: "number", 2: "number", 3: "truth", 4: "date", 5: "duration"}


def test_kinds_follow_their_columns_when_a_struct_is_spread():
    frame = pl.DataFrame({"by": [{"name": "Ann", "city": "Leeds"}], "price": [Decimal("4.50")], "years": [[1, 2]]})
    [grid] = grids_of(frame, {}, 2)
    assert {grid.top[0][1][at]: kind for at, kind in grid.kinds.items()} == {"price": "number", "years": "number"}


VECTOR = [0.25] * 16
VECTORS = {
    "every row": [VECTOR, VECTOR],
    "one row": [None, VECTOR],
    "nested": [[[1.0, 2.0]] * 8] * 2,
    "spelled": [str(VECTOR)] * 2,
    "arrays": list(np.ones((2, 16))),
    "in a struct": [{"vector": VECTOR}] * 2,
}


@pytest.mark.parametrize("way", VECTORS)
def test_long_lists_of_numbers_are_left_out(grid_of, caplog, way):
    grid = grid_of({"name": ["Ann", "Bob"], "embedding": VECTORS[way], "years": [[1999, 2004], [2001]]})
    assert grid.top[0][1] == ["name", "years"]
    assert grid.kinds.get(1, "number") == "number"
    assert grid.note["vectors_left_out"][0].startswith("embedding")
    assert "not reading embedding" in caplog.text


def test_a_parquet_file_is_measured_without_decoding():
    columns = {"n": range(300), "tags": [[["a", "b"], ["c"]]] * 300, "by": [{"x": 1, "y": 2}] * 300}
    rows, extents = measure(io.BytesIO(parquet(columns, row_group_size=100, data_page_size=64)))
    assert (rows, {name: extent.values for name, extent in extents.items()}) == (
        300,
        {"n": 300, "tags": 900, "by": 600},
    )


def repeated(value, count, dtype=None):
    return pl.repeat(value, count, dtype=dtype, eager=True)


SWELLING = {
    "rows": (lambda: dict.fromkeys("hrt", repeated(1, 200_000, pl.Int8)), "500,000 cells"),
    "one long list": (lambda: {"tags": repeated("a", 600_000).implode()}, "500,000 cells"),
    "nested lists": (lambda: {"tags": repeated(True, 600_000).implode().implode()}, "500,000 cells"),
    "a repeated text": (lambda: {"text": repeated("x" * 10_000, 4_000)}, "16 MiB"),
    "a repeated category": (lambda: {"text": repeated("x" * 10_000, 4_000, pl.Categorical)}, "16 MiB"),
    "one long text": (lambda: {"text": ["x" * 20_000_000]}, "16 MiB"),
}


@pytest.mark.parametrize("way", SWELLING)
def test_a_small_parquet_file_that_expands_is_refused(read, way):
    make, limit = SWELLING[way]
    with pytest.raises(WalktalkError, match=f"expands to over {limit}"):
        read(parquet(make(), statistics=False))


SHORT_TEXTS = base64.b64decode(
    "UEFSMRUEFQoVHEwVAhUAEgAAKLUv/SAFKQAAAQAAAGEVBhUKFQpcFQYVABUGFRAVBBUAEhwAAAAGAQEGABUEFQoVHEwVAhUAEgAAKLUv/SAFKQAA"
    "AQAAAHIVBhUKFQpcFQYVABUGFRAVBBUAEhwAAAAGAQEGABUGFegCFWJcFQYVABUGFQ4VBBUAERwAAAAGASi1L/0gsjUBAOCAAQQDAAAHAAAAZACA"
    "AQQDyAHHAQcAAAAAMgB4AxAAIBWWatMBFQQZTDUAGAZzY2hlbWEVBgAVDCUCGARoZWFkJQBMHAAAABUMJQIYCHJlbGF0aW9uJQBMHAAAABUMJQIY"
    "BHRhaWwlAEwcAAAAFgYZHBk8JgAcFQwZNQAGEBkYBGhlYWQVDBYGFmAWciZAJggpLBUEFQAVAgAVABUQFQIAPBYGGQYZJgAGAAAAJgAcFQwZNQAG"
    "EBkYCHJlbGF0aW9uFQwWBhZgFnImsgEmeiksFQQVABUCABUAFRAVAgA8FgYZBhkmAAYAAAAmABwVDBklBg4ZGAR0YWlsFQwWBhaaAxaUASbsAUkc"
    "FQAVDhUCADwWyAEZBhkmAAYAAAAW2gQWBiYIFvgCACggcGFycXVldC1jcHAtYXJyb3cgdmVyc2lvbiAyNy4wLjAZPBwAABwAABwAAAAxAQAAUEFS"
    "MQ=="
)
LONG_TEXTS = base64.b64decode(
    "UEFSMRUEFQoVHEwVAhUAEgAAKLUv/SAFKQAAAQAAAGEVBhUOFQ5cFdAPFQAV0A8VEBUGFQASHAAAANAPAQHQDwAVBBUKFRxMFQIVABIAACi1L/0g"
    "BSkAAAEAAAByFQYVDhUOXBXQDxUAFdAPFRAVBhUAEhwAAADQDwEB0A8AFQYVrqEMFagBXBXQDxUAFdAPFQ4VBhUAERwAAADQDwEotS/9oFSIAQAt"
    "AgA0A4ABBOgHAAARAAAAoIYBAIABBOgHwJoMv5oMEREREQAAQA2DGgY1DGoY1DCoYVDDoIZBeAQAnIZ4LgoXCZanST0gBXUVBBlMNQAYBnNjaGVt"
    "YRUGABUMJQIYBGhlYWQlAEwcAAAAFQwlAhgIcmVsYXRpb24lAEwcAAAAFQwlAhgEdGFpbCUATBwAAAAW0A8ZHBk8JgAcFQwZNQAGEBkYBGhlYWQV"
    "DBbQDxZoFnomQCYIKSwVBBUAFQIAFQAVEBUCADwW0A8ZBhkmANAPAAAAJgAcFQwZNQAGEBkYCHJlbGF0aW9uFQwW0A8WaBZ6JroBJoIBKSwVBBUA"
    "FQIAFQAVEBUCADwW0A8ZBhkmANAPAAAAJgAcFQwZJQYOGRgEdGFpbBUMFtAPFuihDBbiASb8AUkcFQAVDhUCADwWwJoMGQYZJgDQDwAAABa4owwW"
    "0A8mCBbWAwAoIHBhcnF1ZXQtY3BwLWFycm93IHZlcnNpb24gMjcuMC4wGTwcAAAcAAAcAAAAPwEAAFBBUjE="
)


def test_texts_that_share_their_starts_are_decoded_in_pieces(read, facts, monkeypatch):
    """Polars cannot write this encoding, so the files are PyArrow's: rows that each repeat one text."""
    monkeypatch.setattr(frames, "_PIECE_BYTES", 0)
    assert measure(io.BytesIO(SHORT_TEXTS))[1]["tail"].longest_shared >= 100
    assert facts(read(SHORT_TEXTS)) == {("a", "r", "x" * 100)}
    assert measure(io.BytesIO(LONG_TEXTS))[1]["tail"].bytes < 1_000_000
    with pytest.raises(WalktalkError, match="expands to over 16 MiB"):
        read(LONG_TEXTS)


def test_embeddings_do_not_count_towards_the_limit(read, facts):
    data = parquet({"head": ["a"], "relation": ["r"], "tail": ["b"], "vector": repeated(0.0, 600_000).implode()})
    assert facts(read(data)) == {("a", "r", "b")}
