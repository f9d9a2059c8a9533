"""A spreadsheet as people keep one: an entity to a row, and a relation to a column."""

import logging

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.graph.values import looks_like_value
from walktalk.read.formats.grid import Grid, NoTable, column, place
from walktalk.read.formats.headings import ENTITY, ID, NAME, is_index, stem, words
from walktalk.read.formats.nodes import FIX, Plan, name_parts, read_nodes, without_stray_lines
from walktalk.read.formats.parts import Nodes
from walktalk.read.layout import Layout
from walktalk.read.table import filled, heading

log = logging.getLogger(__name__)

FLAGS = ("id_column", "name_column", "type_column")
_CODES = {"id", "code", "sku", "isbn", "no", "nr", "number", "key", "ref"}


def read_wide(grid: Grid, layout: Layout) -> Nodes:
    at, origin = header_row(grid, layout), grid.origin
    line, header = grid.top[at]
    if not grid.headed and not any(key in layout for key in ("wide", *FLAGS)) and _is_data(grid, at):
        raise WalktalkError(
            f"{origin.at(line)}: {filled(header)} cells, and no header. For triples, name the columns, as in --head 1 "
            "--relation 2 --tail 3 --source-column 4. For one entity to a row, add a header or pass --wide."
        )
    body = grid.body(at + 1, len(header), FIX)
    if sum(map(bool, header)) < 2 - (not header[0]) or not body.height:
        raise NoTable(f"{origin.name} holds no facts: a wide table needs a header, rows and two columns or more")
    above = [number for number, cells in grid.top[:at] if sum(map(bool, cells)) >= max(3, filled(header) - 1)]
    origin.report(pl.Series(above, dtype=pl.Int64), "no header above it", layout)
    body = without_stray_lines(grid, body, header, layout)
    plan = _plan(grid, header, body, layout)
    for n, text in enumerate(header):
        if not text and n and n not in (plan.id, *plan.names) and body.select((column(n) != "").any()).item():
            log.warning("%s: not reading column %d, which has no heading", origin.name, n + 1)
    nodes = read_nodes(grid, body, plan, layout)
    if plan.id is None and len(again := nodes.entities.filter(pl.col("id").is_duplicated())["id"].unique().sort()):
        log.warning(
            "%s: rows with one name are one entity (%s). To keep them apart, name a column of ids with --id-column.",
            origin.name,
            ", ".join(again[:5]) + ", ..." * (len(again) > 5),
        )
    return nodes


def header_row(grid: Grid, layout: Layout) -> int:
    """The first row that is about as wide as those below it; titles are narrower."""
    rows = [(at, cells) for at, (_, cells) in enumerate(grid.top) if sum(map(bool, cells)) >= 2 - (not cells[0])]
    if grid.headed is not None or not rows:
        return 0
    wanted = [str(layout.get(key)) for key in FLAGS if not str(layout.get(key, 0)).isdecimal()]
    rows = [(at, cells) for at, cells in rows if all(place(cells, name) is not None for name in wanted)] or rows
    width = sorted(filled(cells) for _, cells in rows)[len(rows) // 2]
    for at, cells in rows:
        count = sum(map(bool, cells))
        if (filled(cells) >= width and 2 * count > width - cells.index(next(filter(None, cells)))) or (
            count >= max(3, width - 1) and any(heading(text) in NAME | ID for text in cells)
        ):
            return at
    return rows[0][0]


def _is_data(grid: Grid, at: int) -> bool:
    """Whether a row that should be the header shares its cells with the rows below, or starts as they do."""
    header = grid.top[at][1]
    if any(heading(text) in NAME | ID for text in header):
        return False
    below = [cells for _, cells in grid.top[at + 1 :] if cells != header]
    again = any(text and text in [*cells[n : n + 1], *cells[:1]] for n, text in enumerate(header) for cells in below)
    return again or not below or any(text.startswith(("http://", "https://")) for text in header)


def _plan(grid: Grid, header: list[str], body: pl.DataFrame, layout: Layout) -> Plan:
    headings, sample = [heading(text) for text in header], body.head(1_000)
    cells = [sample.select(column(at)).to_series() for at in range(len(header))]
    cells = [texts.filter(texts != "") for texts in cells]
    distinct = [texts.n_unique() for texts in cells]
    numeric = [2 * sum(map(looks_like_value, texts[:50])) > len(texts[:50]) for texts in cells]
    used = [at for at, text in enumerate(header) if distinct[at] and not (is_index(text) and numeric[at])] or [0]

    plan = Plan("wide", header)
    first, last_word = used[0], ["", *words(header[used[0]])][-1]
    coded = last_word == "id" or (last_word in _CODES and distinct[first] == len(cells[first]))
    plan.id = next((at for at in used if headings[at] in ID), first if coded else None)
    plan.type = next((at for at in used[1:] if headings[at] in ENTITY[2]), None)
    plan.obey(grid, layout)
    if "name_column" not in layout:
        free = [at for at in used if at not in (plan.id, plan.type)]
        sure = [at for at in free if headings[at] in NAME - {"title"}]
        likely = [at for at in free if headings[at].endswith(("name", "title", "label"))]
        texts = [at for at in free if not numeric[at]][:1]
        if plan.id is not None and not likely:  # a text that rows share names none of them
            texts = [
                at for at in texts if distinct[at] > 0.8 * len(cells[at]) and (numeric[plan.id] or at == plan.id + 1)
            ]
        best = max([*texts, *likely], key=distinct.__getitem__, default=first if plan.id is None else None)
        plan.names = sure[:1] or ([] if name_parts(headings) or best is None else [best])
    if plan.id is None and not plan.names and not name_parts(headings):
        raise WalktalkError(f"{grid.origin.name}: name the entities' column with --name-column or --id-column")
    plan.also_facts = {plan.type} - {plan.id}
    if plan.id is not None:
        plan.space = stem(header[plan.id]) if headings[plan.id] not in ID else ""
        plan.space = plan.space or stem(grid.origin.title)
        if plan.names and "id_column" not in layout and plan.id == first and last_word in _CODES - {"id"}:
            plan.also_facts.add(plan.id)  # people ask for an ISBN
    return plan
