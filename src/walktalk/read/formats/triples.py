"""A table with one fact to a row."""

import logging
from typing import NamedTuple

import polars as pl

from walktalk.graph.batches import Batches
from walktalk.graph.graph import REVERSE
from walktalk.read.formats.cells import SEVERAL
from walktalk.read.formats.grid import CELLS, Grid, NoTable, column, one_each, single
from walktalk.read.formats.headings import FACT_SOURCE, RELATED, is_index
from walktalk.read.formats.parts import Links
from walktalk.read.layout import Layout
from walktalk.read.table import Row, filled, heading

log = logging.getLogger(__name__)

ROLES = ("head", "relation", "tail")
_OTHERWISE = (
    "If that is wrong, name the columns with --head, --relation and --tail, or pass --wide for one entity to a row."
)
_BOOKKEEPING = {"id", "uuid"}  # a row's own number says nothing about its fact
_THREE = "expected three cells (head, relation, tail)"


class Columns(NamedTuple):
    below: int  # how many rows come before the facts; the last of them is the header
    places: list[int | None]  # of head, relation and tail
    relation: str = RELATED  # where no column has it
    guess: str = ""  # to warn of


def read_triples(grid: Grid, columns: Columns, layout: Layout, spaces: tuple[str, str] | None = None) -> Links:
    origin, (below, places, fixed, guess) = grid.origin, columns
    header = grid.top[below - 1][1] if below else []
    source = _source(grid, header, places, layout)
    width = max(filled(header), *(at + 1 for at in (*places, source) if at is not None))
    if not header and all(role in layout for role in ROLES):
        width = max(width, usual_width(grid.top))
    body = grid.body(below, width, "the columns with --head, --relation, --tail and --source-column")
    head, relation, tail = (column(at) for at in places)
    whole = (pl.col("head") != "") & (pl.col("tail") != "") & (pl.col("relation").str.strip_chars(REVERSE) != "")

    def rows_of(batch: pl.DataFrame) -> pl.DataFrame:
        rows = batch.select(
            "line",
            head=head,
            relation=pl.lit(fixed) if places[1] is None else single(relation),
            tail=tail,
            source=single(column(source)),
            short=CELLS.list.len() < 3,
            **grid.declarations(places[2], batch),
        )
        return rows if grid.delimited and not spaces else one_each(one_each(rows, "head"), "tail")

    rows = body.map(rows_of)
    count, lacking = 0, []
    for batch in rows.tracked("finding facts"):
        lacking.append(batch.filter(~whole).select("line", "short"))
        count += batch.height - lacking[-1].height
    skipped = pl.concat(lacking)
    facts = rows.filter(whole) if skipped.height else rows
    if skipped.height and not count:
        wide = ". For one entity to a row, pass --wide" * (max(filled(cells) for _, cells in grid.top) == 2)
        raise NoTable(f"{origin.at(skipped['line'][0])}: {_THREE}; no row has them{wide}")
    if not header and (short := skipped.filter("short")).height > count:
        raise NoTable(f"{origin.at(short['line'][0])}: {_THREE}; few rows have them")
    if guess:
        log.warning("%s: %s. %s", origin.at(grid.top[below - 1][0]), guess, _OTHERWISE)
    if not header and grid.headed is None:
        _warn_of_odd_start(grid, facts)
    roles = (*places, source)
    grid.require(header, places)
    wanted = grid.wanted(header)
    if source is not None and header and not wanted[source]:
        facts = facts.with_columns(source=pl.lit(""))
    further = {
        at: text.replace(SEVERAL, ", ")
        for at, text in enumerate(header)
        if at not in roles and wanted[at] and not is_index(text) and heading(text) not in _BOOKKEEPING
    }
    qualifiers = _qualifiers(grid, body, further) if further else None
    if qualifiers is not None:
        facts = facts.with_columns(statement="line")
    named = zip((*ROLES, "source"), (*places, source), strict=True)
    note = {
        "read_as": "triples",
        "columns": {role: [*header, *[""] * width][at] or at + 1 for role, at in named if at is not None},
        "qualifiers": list(further.values()),
        "rows": body.height,
        "skipped": origin.report(skipped["line"], "an empty cell", layout),
    }
    return Links(origin, note, facts.select(pl.exclude("line", "short")), spaces, qualifiers)


def _qualifiers(grid: Grid, body: Batches, columns: dict[int, str]) -> Batches:
    """What the other columns say about each row's fact, such as when it held, one column after another."""
    found = {at: Batches() for at in columns}
    for batch in body.tracked("reading columns"):
        for at, name in columns.items():
            cells = batch.select(statement="line", name=pl.lit(name), value=column(at), **grid.declarations(at, batch))
            found[at].append(one_each(cells, "value").filter(pl.col("value") != ""))
    return Batches.joined(*found.values())


def _source(grid: Grid, header: list[str], places: list[int | None], layout: Layout) -> int | None:
    if "source_column" in layout and (header or layout["source_column"].isdecimal()):
        if header and grid.among_others and not grid.has(header, layout["source_column"]):
            return None
        return grid.flagged(header or [""] * max(len(cells) for _, cells in grid.top), "source_column", layout)
    if grid.headed is False or (len(header) == 4 and 3 not in places and is_numbering(list(map(heading, header)))):
        return 3
    headings = {heading(text.partition(":")[0]): at for at, text in enumerate(header) if at not in places}
    return next((headings[name] for name in FACT_SOURCE if name in headings), None)


def _warn_of_odd_start(grid: Grid, facts: Batches) -> None:
    """Where later facts repeat their relations, a first one that shares no cell with them may be a header."""
    relations = (start := facts.head(30))["relation"][1:]
    if len(relations) >= 3 * relations.n_unique() > 0:
        line, *first = start.select("line", *ROLES).row(0)
        if not facts.skip(1).any(pl.any_horizontal(pl.col(*ROLES).is_in(first))):
            log.warning("%s: taking `%s` for a fact. %s", grid.origin.at(line), ", ".join(first), _OTHERWISE)


def usual_width(top: list[Row]) -> int:
    """How many cells most rows have."""
    return sorted(len(cells) for _, cells in top)[len(top) // 2]


def is_numbering(headings: list[str]) -> bool:
    """Whether headings are a program's own, such as `0, 1, 2` or `Column1, Column2, Column3`."""
    stems = ("", "column", "col", "field", "v", "x")
    return any(
        headings == [f"{stem}{n + base}" for n in range(len(headings))]
        for stem in stems
        for base in (0, 1)
        if stem or not base
    )
