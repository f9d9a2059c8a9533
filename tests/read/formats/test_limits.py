import gzip
import io
import json
import zipfile

import polars as pl
import pytest
import xlsxwriter

from walktalk.errors import WalktalkError
from walktalk.read import files
from walktalk.read.table import MAX_CELL


def workbook(cells):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for cell in cells:
            sheet.write(*cell)
    return data.getvalue()


def parquet(tails):
    pl.DataFrame({"head": "a", "relation": "r", "tail": tails}).write_parquet(data := io.BytesIO())
    return data.getvalue()


def archive(name, text):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(name, text)
    return data.getvalue()


SWELLING = {
    "gzip": lambda: gzip.compress(b"a,r,b\n" * 100_000),
    "zip": lambda: workbook((row, 0, f"{row}" + "x" * 30_000) for row in range(20)),
    "shared text": lambda: workbook((row, 0, "x" * 30_000) for row in range(20)),
    "Parquet": lambda: parquet(["x" * 30_000] * 20),
    "Parquet lists": lambda: parquet([[{"name": "x" * 30_000}]] * 20),
}


@pytest.mark.parametrize("way", SWELLING)
def test_the_size_limit_holds_after_decompression(read, monkeypatch, way):
    monkeypatch.setattr(files, "MAX_BYTES", 500_000)
    data = SWELLING[way]()
    assert len(data) < 50_000
    with pytest.raises(WalktalkError, match="too large"):
        read(data)


LONG = "x" * (MAX_CELL + 1)
REFUSED = {
    "long cell": (lambda: f"a,r,b\na,r,{LONG}\n", "line 2: a cell is longer"),
    "long quoted cell": (lambda: f'a,r,b\na,r,"{LONG}"\n', "line 2: a cell is longer"),
    "long JSON text": (lambda: json.dumps([["a", "r", LONG]]), "item 1: a cell is longer"),
    "long Parquet text": (lambda: parquet([LONG]), "row 1: a cell is longer"),
    "deep list": (lambda: '[["a", "r", ' + "[" * 200 + "]" * 202, "nested more than 100"),
    "deep object": (lambda: "[" + '{"a":' * 200 + "1" + "}" * 200 + "]", "nested more than 100"),
    "deep node": (lambda: '{"links": [], "nodes": [{"id": ' + "[" * 200 + "]" * 200 + "}]}", "nested more than 100"),
    "very deep": (lambda: "[" * 100_000, "nested more than 100"),
    "many columns": (lambda: ",".join(map(str, range(3_000))), "3,000 columns"),
    "many keys": (lambda: json.dumps([{f"k{n}": 1} for n in range(3_000)]), "3,000 columns"),
    "cut xlsx": (lambda: workbook([(0, 0, "a")])[:-100], "damaged workbook"),
    "empty xlsx": (lambda: workbook([]), "is empty"),
    "cut Parquet": (lambda: parquet(["b"])[:-20], "damaged Parquet"),
    "cut gzip": (lambda: gzip.compress(b"a,r,b\n")[:-5], "damaged gzip"),
    "other zip": (lambda: archive("g.csv", "a,r,b"), "no xlsx workbook"),
    "xls": (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "save it as xlsx"),
}


@pytest.mark.parametrize("way", REFUSED)
def test_what_is_past_a_limit_or_damaged_is_refused(read, way):
    make, cause = REFUSED[way]
    with pytest.raises(WalktalkError, match=rf"g\.csv.*{cause}"):
        read(make())


def test_a_cell_s_limit_is_in_characters(read):
    assert len(read("a\tr\t" + "é" * MAX_CELL).names[1]) == MAX_CELL


def test_a_list_that_holds_itself_is_refused(read):
    (loop := []).append(loop)
    with pytest.raises(WalktalkError, match="nested more than 100"):
        read([("a", "r", loop)])
