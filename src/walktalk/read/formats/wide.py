"""A spreadsheet as people keep one: an entity to a row, and a relation to a column."""

import logging

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.graph.batches import Batches
from walktalk.graph.memory import reserve
from walktalk.graph.values import DATE, looks_like_value
from walktalk.read.formats.grid import Grid, NoTable, column, place
from walktalk.read.formats.headings import ID, NAME
from walktalk.read.formats.naming import plan_wide
from walktalk.read.formats.nodes import FIX, TOTALS, read_nodes, without_stray_lines
from walktalk.read.formats.parts import Nodes
from walktalk.read.formats.three_columns import is_header
from walktalk.read.layout import Layout
from walktalk.read.table import filled, heading

log = logging.getLogger(__name__)

FLAGS = ("id_column", "name_column", "type_column")


def read_wide(grid: Grid, layout: Layout) -> Nodes:
    at, origin = header_row(grid, layout), grid.origin
    line, header = grid.top[at]
    if not grid.headed and not any(key in layout for key in ("wide", *FLAGS)) and _is_data(grid, at):
        raise WalktalkError(
            f"{origin.at(line)}: {filled(header)} cells, and no header. For triples, name the columns, as in --head 1 "
            "--relation 2 --tail 3 --source-column 4. For one entity to a row, add a header or pass --wide."
        )
    reserve(grid.rows.height - at - 1, "rows of entities")
    body = grid.body(at + 1, len(header), FIX)
    if sum(map(bool, header)) < 2 - (not header[0]) or not body.height:
        raise NoTable(f"{origin.name} holds no facts: a wide table needs a header, rows and two columns or more")
    above = [number for number, cells in grid.top[:at] if sum(map(bool, cells)) >= max(3, filled(header) - 1)]
    origin.report(pl.Series(above, dtype=pl.Int64), "no header above it", layout)
    body = without_stray_lines(grid, body, header, layout)
    body = body if grid.headed else _without_units(grid, body)
    wanted = grid.wanted(header)
    plan = plan_wide(grid, header, body, wanted, layout)
    for n, text in enumerate(header):
        if not text and n and n not in (plan.id, *plan.names) and body.any(column(n) != ""):
            log.warning("%s: not reading column %d, which has no heading", origin.name, n + 1)
    return read_nodes(grid, body, plan, layout)


def header_row(grid: Grid, layout: Layout) -> int:
    """The first row that is about as wide as those below it; titles are narrower."""
    rows = [(at, cells) for at, (_, cells) in enumerate(grid.top) if sum(map(bool, cells)) >= 2 - (not cells[0])]
    if grid.headed is not None or not rows:
        return 0
    wanted = [str(layout.get(key)) for key in FLAGS if not str(layout.get(key, 0)).isdecimal()]
    rows = [(at, cells) for at, cells in rows if all(place(cells, name) is not None for name in wanted)] or rows
    width = sorted(filled(cells) for _, cells in rows)[len(rows) // 2]
    for at, cells in rows:
        count, below = sum(map(bool, cells)), [row for _, row in grid.top[at + 1 :]]
        if _groups_columns(cells, below):
            continue
        if filled(cells) >= width and 2 * count > width - cells.index(next(filter(None, cells))):
            return at
        named = any(heading(text) in NAME | ID for text in cells)
        if count >= max(3, width - 1) and (named or _lacks_last_heading(cells, below)):
            return at
    return rows[0][0]


def _lacks_last_heading(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row that is one cell short is the header, since the row under it holds values and so is none."""
    return bool(below) and any(map(looks_like_value, below[0][:1])) and is_header(cells, below)


def _groups_columns(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row with gaps only labels groups of columns, above a full header."""
    if len(below) < 3 or not all(below[0]) or all(cells[1 : len(below[0])]) or any(map(looks_like_value, below[0])):
        return False
    return is_header(below[0], below[1:])


def _without_units(grid: Grid, body: Batches) -> Batches:
    """Without a first row that has no first cell, and nothing but words over columns of numbers, such as `kg`."""
    first, *below = body.head(10)["cells"].to_list() or [[]]
    units = [(at, text) for at, text in enumerate(first) if text]
    numbers = [row[at] for row in below for at, _ in units if at < len(row) and row[at]]
    if not numbers or first[0] or any(looks_like_value(text) for _, text in units):
        return body
    if not all(map(looks_like_value, numbers)):
        return body
    log.warning("%s: not reading a row of units", grid.origin.at(body.head(1)["line"][0]))
    return body.skip(1)


def _is_data(grid: Grid, at: int) -> bool:
    """Whether a row that should be the header shares its cells with the rows below, or starts as they do."""
    header = grid.top[at][1]
    periods = len({*header}) == len(header) and all(map(DATE.fullmatch, header[1:]))  # Country, 2019, 2020
    if (periods and len(grid.top) > at + 1) or any(heading(text) in NAME | ID for text in header):
        return False
    below = [cells for _, cells in grid.top[at + 1 :] if cells != header]
    texts = [(n, text) for n, text in enumerate(header) if text and heading(text) not in TOTALS]
    again = sum(any(text in [*cells[n : n + 1], *cells[:1]] for cells in below) for n, text in texts)
    if any(text.startswith(("http://", "https://")) for text in header):
        return True
    return again > 1 or ((again == 1 or not below) and not is_header(header, below))  # `OT` may head a column of `OT`
