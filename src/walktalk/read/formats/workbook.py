"""Excel's xlsx."""

import logging
import re
import zipfile
import zlib
from functools import reduce
from io import BytesIO
from pathlib import Path
from typing import Any

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.read import files
from walktalk.read.formats.cells import SEVERAL
from walktalk.read.formats.grid import MAX_CELLS, Grid, Origin
from walktalk.read.layout import Layout

_PLACE = r"""\sr\s*=\s*["'][A-Za-z]+\d+"""
_SHARED = re.compile(rb"""\st\s*=\s*["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<""")
_SPELLINGS = {r"^(\d{4}-\d\d-\d\d) 00:00:00$": "$1", r"^1899-12-31 (\d\d:\d\d:[\d.]+)$": "$1", f"_x000D_|{SEVERAL}": ""}
_TINY = r"^-?0(\.000\d*)?$"


def read_workbook(path: Path, data: bytes, layout: Layout) -> list[Grid]:
    """The sheet that is asked for, or else each visible one that holds anything."""
    import fastexcel

    logging.getLogger("fastexcel").setLevel(logging.ERROR)
    try:
        _check_archive(path, zipfile.ZipFile(BytesIO(data)))
        book, wanted = fastexcel.read_excel(data), layout.get("sheet")
        names = [_sheet(path, book.sheet_names, wanted)] if wanted else book.sheet_names
        sheets = {name: _cells(book, name, hidden_too=bool(wanted)) for name in names}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, fastexcel.FastExcelError) as error:
        raise WalktalkError(f"{path} is a damaged workbook: {(str(error) or 'cut short').splitlines()[0]}") from error
    if not (sheets := {name: cells for name, cells in sheets.items() if cells.width}):
        raise WalktalkError(f"{path} is empty" if not wanted else f"{path}: the sheet {wanted!r} is empty")
    return [
        Grid.of_columns(
            Origin(f"{path}, sheet {name!r}" if len(names) > 1 else str(path), "xlsx", "row", name), None, cells
        )
        for name, cells in sheets.items()
    ]


def _sheet(path: Path, names: list[str], wanted: str) -> str:
    numbered = [name for number, name in enumerate(names, start=1) if str(number) == wanted]
    for name in [name for name in names if name.casefold().strip() == wanted.casefold().strip()] + numbered:
        return name
    raise WalktalkError(f"{path} has no sheet {wanted!r} for --sheet: it has {', '.join(names)}")


def _cells(book: Any, name: str, hidden_too: bool) -> pl.DataFrame:
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    if not sheet.width or not (hidden_too or sheet.visible == "visible"):
        return pl.DataFrame()
    cells: pl.DataFrame = sheet.to_polars()
    if cells.select(pl.any_horizontal(pl.all().str.contains(_TINY).any())).item():  # text has only nine decimals
        exact = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
        for text, number in zip(cells.get_columns(), exact.get_columns(), strict=True):
            lost = text.str.contains(_TINY) & ((text.cast(pl.Float64, strict=False) - number).abs() > 1e-15)
            cells = cells.with_columns(pl.when(lost).then(number.cast(pl.String)).otherwise(text).alias(text.name))
    return cells.select(reduce(lambda text, change: text.str.replace_all(*change), _SPELLINGS.items(), pl.all()))


def _check_archive(path: Path, archive: zipfile.ZipFile) -> None:
    """The library would unpack any amount, copy a shared text for each use, and fill the space between far cells."""
    members = archive.infolist()
    if not any(member.filename.lower().endswith("workbook.xml") for member in members):
        raise WalktalkError(f"{path} is a zip archive, and no xlsx workbook: unpack it, or save it as xlsx or CSV")
    files.check_size(path, size := sum(member.file_size for member in members))
    parts = [(member.filename.lower(), archive.read(member)) for member in members]  # stops at the size declared
    shared = b"".join(part for name, part in parts if "sharedstrings" in name)
    lengths = list(map(len, re.split(rb"<(?:\w+:)?si[\s>/]", shared)[1:]))
    for _, part in parts:
        if b"sheetData" not in part:
            continue
        places = pl.Series([part.decode("latin-1")]).str.extract_all(_PLACE).explode().drop_nulls()
        rows: Any = places.str.extract(r"(\d+)").cast(pl.Float64).max() or 0
        letters = places.str.extract(r"([A-Za-z]+)\d").str.to_uppercase().unique()
        columns = max((reduce(lambda n, letter: 26 * n + ord(letter) - 64, text[:9], 0) for text in letters), default=0)
        if rows * columns > MAX_CELLS:
            raise WalktalkError(f"{path} spans over {MAX_CELLS:,} cells, the limit: delete the unused rows and columns")
        if len(part) // 10 * max(lengths, default=0) > files.MAX_BYTES:
            size += sum(lengths[at] for at in map(int, _SHARED.findall(part)) if at < len(lengths))
            files.check_size(path, size)
