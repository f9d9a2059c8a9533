"""Excel's xlsx: each sheet as a person sees it."""

import logging
import zipfile
import zlib
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.read.formats.expansion import Allowance
from walktalk.read.formats.grid import Grid, Origin
from walktalk.read.formats.merges import Rows, unmerge
from walktalk.read.formats.number_formats import Shown, hides_cell, show_date, show_number
from walktalk.read.formats.selection import Selection
from walktalk.read.formats.xlsx import Cell, Sheet, Tab, Workbook, column_letters
from walktalk.read.layout import Layout

log = logging.getLogger(__name__)

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, LookupError, ExpatError)
_LAST_COLUMN = 18_278  # ZZZ
_RECALCULATE = "Open the workbook in Excel or LibreOffice, recalculate it and save it"


def read_workbook(path: Path, data: bytes, layout: Layout) -> list[Grid]:
    """The sheet that is asked for, or else each visible one that holds anything."""
    allowance, wanted = Allowance(str(path), len(data)), layout.get("sheet")
    try:
        archive = zipfile.ZipFile(BytesIO(data))
        if not any(name.lower().endswith("workbook.xml") for name in archive.namelist()):
            raise WalktalkError(f"{path} is a zip archive, and no xlsx workbook: unpack it, or save it as xlsx or CSV")
        book = Workbook(archive, allowance)
        tabs = [_named_tab(path, book.tabs, wanted)] if wanted else [tab for tab in book.tabs if not tab.hidden]
        grids = []
        for tab in tabs:
            name = f"{path}, sheet {tab.name!r}" if len(book.tabs) > 1 and not wanted else str(path)
            if grid := _read_sheet(Origin(name, "xlsx", "row", tab.name), book, tab, layout, allowance):
                grids.append(grid)
    except WalktalkError:
        raise
    except _DAMAGE as error:
        raise WalktalkError(f"{path} is a damaged workbook: {(str(error) or 'cut short').splitlines()[0]}") from error
    if hidden := [tab.name for tab in book.tabs if tab.hidden and not wanted]:
        log.warning("%s: not reading hidden sheets: %s. --sheet reads one.", path, _listed(hidden))
        grids[:1] = [replace(grid, note={**grid.note, "hidden_sheets": hidden}) for grid in grids[:1]]
    if not grids:
        raise WalktalkError(f"{path} is empty" if not wanted else f"{path}: the sheet {wanted!r} is empty")
    return grids


def _named_tab(path: Path, tabs: list[Tab], wanted: str) -> Tab:
    numbered = [tab for number, tab in enumerate(tabs, start=1) if str(number) == wanted]
    for tab in [tab for tab in tabs if tab.name.casefold().strip() == wanted.casefold().strip()] + numbered:
        return tab
    raise WalktalkError(f"{path} has no sheet {wanted!r} for --sheet: it has {', '.join(tab.name for tab in tabs)}")


def _read_sheet(origin: Origin, book: Workbook, tab: Tab, layout: Layout, allowance: Allowance) -> Grid | None:
    sheet = book.sheet(tab)
    unsaved = _unsaved_formulas(sheet.cells, book.awaits_calculation)
    errors = [(cell.row, cell.column) for cell in sheet.cells if cell.type == "e" and cell.value]
    rows = _shown_rows(sheet, unsaved, book.counts_from_1904)
    origin.report(pl.Series(_remove_strays(rows), dtype=pl.Int64), "only a cell outside the table", layout)
    banners = unmerge(rows, sheet.merged, allowance)
    origin.report(pl.Series(banners, dtype=pl.Int64), "only a title merged across it", layout)

    header, headings = _header(rows)
    used = sorted({column for cells in rows.values() for column in cells})
    # A hidden column is read only if --include spells out its heading: a `*` is not enough.
    asked = Selection({"include": [pattern for pattern in layout.get("include", ()) if "*" not in pattern]})
    hidden = {at for at in _hidden_columns(sheet).intersection(used) if not asked.names(tab.name, headings.get(at, ""))}
    columns = [column for column in used if column not in hidden]

    def label(column: int) -> str:
        letters = f"column {column_letters(column)}"
        return f"{headings[column]} ({letters})" if column in headings else letters

    note: dict[str, Any] = {}
    if hidden:
        note["hidden_columns"] = list(map(label, sorted(hidden)))
        log.warning("%s: not reading hidden columns: %s", origin.name, _listed(note["hidden_columns"]))
    if errors := [place for place in errors if place[1] not in hidden]:
        note["error_cells"] = len(errors)
        log.warning("%s: cells with an error such as #DIV/0! are read as empty: %s", origin.name, _addresses(errors))
    if formulas := sorted(place for place in unsaved if place[1] not in hidden):
        lacking = _check_unsaved(origin, formulas, rows, header, layout)
        note["formulas_with_no_result"] = list(map(label, lacking))
        where = _listed(note["formulas_with_no_result"])
        log.warning(
            "%s: not reading the formulas in %s, which have no saved result. %s.", origin.name, where, _RECALCULATE
        )
    if not columns:
        return None
    origin.check_size(len(rows), len(columns))
    allowance.count_cells(len(rows) * len(columns))
    return replace(_grid(origin, rows, columns), note=note)


def _shown_rows(sheet: Sheet, unsaved: set[tuple[int, int]], from_1904: bool) -> Rows:
    """Takes the cells out of `sheet`, so that they are not held twice."""
    number = lru_cache(maxsize=100_000)(show_number)
    rows: Rows = defaultdict(dict)
    while sheet.cells:
        row, column, kind, saved, number_format, formula = sheet.cells.pop()
        if kind == "e" or hides_cell(number_format) or (formula and (row, column) in unsaved):
            continue
        if kind == "n":
            shown = number(saved, number_format, from_1904)
        elif kind == "b":
            truth = "true" if saved.strip().lower() in ("1", "true") else "false"
            shown = Shown(truth, "truth", truth)
        else:
            shown = show_date(saved, number_format) if kind == "d" else Shown(saved)
        if shown.text:
            rows[row][column] = shown
    return dict(sorted(rows.items()))


def _remove_strays(rows: Rows) -> list[int]:
    """Remove the rows below the header that have one cell, in a column that no fuller row uses. Returns their numbers.

    Such a note beside the table would otherwise be counted as one of its rows.
    """
    columns = {column for cells in rows.values() if len(cells) > 1 for column in cells}
    header = _header(rows)[0]
    strays = [line for line, cells in rows.items() if columns and line > header and columns.isdisjoint(cells)]
    for line in strays:
        del rows[line]
    return strays


def _unsaved_formulas(cells: list[Cell], awaits_calculation: bool) -> set[tuple[int, int]]:
    """Programs that write a formula without working it out leave its result empty, or else put 0 for every one."""
    formulas = [cell for cell in cells if cell.formula]
    computed = {cell.column for cell in formulas if cell.value not in ("", "0")}
    return {
        (cell.row, cell.column)
        for cell in formulas
        if not cell.value or (awaits_calculation and cell.column not in computed)
    }


def _check_unsaved(
    origin: Origin, formulas: list[tuple[int, int]], rows: Rows, header: int, layout: Layout
) -> list[int]:
    """The columns of these formulas. Refuses a column that would be read in part, since its sum would be wrong.

    Formulas in the last row are totals, and the column is whole without them.
    """
    last = max([*rows, formulas[-1][0]])
    filled = {column for line, cells in rows.items() if line > header for column in cells}
    partial = [(row, column) for row, column in formulas if column in filled and header <= row < last]
    if partial or layout.get("strict") or not rows:
        raise WalktalkError(
            f"{origin.name}: formulas have no saved result ({_addresses(partial or formulas)}). {_RECALCULATE}."
        )
    return sorted({column for _, column in formulas})


def _header(rows: Rows) -> tuple[int, dict[int, str]]:
    """The first row of several cells and its texts, which name the columns in messages."""
    line = next((line for line, cells in rows.items() if len(cells) > 1), next(iter(rows), 0))
    return line, {column: " ".join(cell.text.split())[:60] for column, cell in rows.get(line, {}).items()}


def _hidden_columns(sheet: Sheet) -> set[int]:
    hidden: set[int] = set()
    reached = 0
    for span in sorted(sheet.hidden_columns, key=lambda span: span.start):
        hidden.update(range(max(span.start, reached), min(span.stop, _LAST_COLUMN + 1)))
        reached = max(reached, span.stop)
    return hidden


def _grid(origin: Origin, rows: Rows, columns: list[int]) -> Grid:
    found, empty = {}, Shown("")
    for at, column in enumerate(columns):
        found[str(at)], kinds, values = zip(*(cells.get(column, empty) for cells in rows.values()), strict=True)
        if any(kinds):
            found[f"kind {at}"] = tuple(kind or None for kind in kinds)
            found[f"exact {at}"] = tuple(value if kind else None for kind, value in zip(kinds, values, strict=True))
    return Grid.of_columns(origin, None, pl.DataFrame(found, dict.fromkeys(found, pl.String)), list(rows))


def _addresses(places: list[tuple[int, int]]) -> str:
    return _listed([f"{column_letters(column)}{row}" for row, column in places[:6]], len(places))


def _listed(names: list[str], count: int = 0) -> str:
    more = (count or len(names)) - 5
    return ", ".join(names[:5]) + f" and {more:,} more" * (more > 0)
