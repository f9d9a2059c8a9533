"""A table with one fact to a row."""

import logging
from typing import NamedTuple

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.graph.graph import REVERSE
from walktalk.graph.values import DATE, looks_like_value
from walktalk.read.formats.cells import SEVERAL
from walktalk.read.formats.grid import CELLS, Grid, NoTable, column, one_each, place, single
from walktalk.read.formats.headings import FACT_SOURCE, ID, NAME, RELATED, RELATION, TRIPLE, columns_for, is_index
from walktalk.read.formats.parts import Links
from walktalk.read.formats.three_columns import Shape, is_header, shape_of
from walktalk.read.layout import Layout
from walktalk.read.table import Row, filled, heading

log = logging.getLogger(__name__)

ROLES = ("head", "relation", "tail")
_OTHERWISE = (
    "If that is wrong, name the columns with --head, --relation and --tail, or pass --wide for one entity to a row."
)
_BOOKKEEPING = {"id", "uuid"}  # a row's own number says nothing about its fact
_PERIODS = (["from", "to"], ["start", "end"])
_THREE = "expected three cells (head, relation, tail)"


class Columns(NamedTuple):
    below: int  # how many rows come before the facts; the last of them is the header
    places: list[int | None]  # of head, relation and tail
    relation: str = RELATED  # where no column has it
    guess: str = ""  # to warn of


def named_columns(grid: Grid, layout: Layout) -> Columns | None:
    """The columns, if flags or a header name them. The header is the first full row, or the second under a title."""
    if any(role in layout for role in ROLES):
        return _flagged(grid, layout)
    top = grid.top
    full = [at for at, (_, cells) in enumerate(top) if sum(map(bool, cells)) >= 3]
    for at in _candidates(grid, full[:2]):
        cells = top[at][1]
        head, relation, tail = columns_for(cells, TRIPLE)
        if head is None or relation is None or tail is None or (not grid.headed and _is_fact(top, at)):
            continue
        if at and at != full[0] and not _is_title(top, full[0], cells, relation):
            continue
        first = next(n for n, text in enumerate(cells) if heading(text) not in ID and not is_index(text))
        names = [row[first] for _, row in top[at + 1 :] if len(row) > first]
        named = heading(cells[first]) in NAME or (
            len({*names}) == len(names) > 1 and not _are_values(top[at + 1 :], first)
        )
        other = first not in (head, relation, tail) and heading(cells[first]) not in FACT_SOURCE
        if named and other and heading(cells[relation]) not in RELATION:
            return None  # a wide table: event, type, start, end
        if {row[relation].lower() for _, row in top[at + 1 :] if len(row) > relation} <= {"directed", "undirected"}:
            relation = columns_for([*cells[:relation], "", *cells[relation + 1 :]], TRIPLE)[1]  # Gephi's `Type`
        return Columns(at + 1, [head, relation, tail])
    return _edge_list(grid)


def _candidates(grid: Grid, likely: list[int]) -> list[int]:
    return likely if grid.headed is None else [0] * grid.headed


def _flagged(grid: Grid, layout: Layout) -> Columns:
    """Roles with no flag go by their headings, or else take the columns that are left."""
    top, flags = grid.top, {role: str(layout.get(role)) for role in ROLES if role in layout}
    headings = [flag for flag in flags.values() if not flag.isdecimal()]
    full = next((at for at, (_, cells) in enumerate(top) if sum(map(bool, cells)) >= min(3, _width(top))), 0)
    fitting = (
        at for at, (_, cells) in enumerate(top) if at >= full and all(place(cells, h) is not None for h in headings)
    )
    at = 0 if grid.headed is not None else next(fitting, full)
    cells = top[at][1] + [""] * (_width(top) - len(top[at][1]))
    places = {role: grid.flagged(cells, role, layout) for role in flags}
    taken = {*places.values(), grid.flagged(cells, "source_column", layout) if "source_column" in layout else None}
    known = columns_for(["" if n in taken else text for n, text in enumerate(cells)], TRIPLE)
    places |= {role: n for role, n in zip(ROLES, known, strict=True) if role not in places and n is not None}
    left = [n for n, text in enumerate(cells) if text and n not in (*taken, *places.values())]
    missing = [role for role in ROLES if role not in places]
    if len(left) == len(missing):
        places |= dict(zip(missing, left, strict=True))
    elif missing and (left or missing != ["relation"]):
        raise WalktalkError(f"{grid.origin.name}: name the {missing[0]}'s column with --{missing[0]}")
    found = [places.get(role) for role in ROLES]
    if None in (found[0], found[2]) or len({*found}) < 3:
        raise WalktalkError(f"{grid.origin.name}: --head, --relation and --tail must be three different columns")
    ordered = [(line, [row[n] if n is not None and n < len(row) else "" for n in found]) for line, row in top[at:]]
    headed = grid.headed if grid.headed is not None else bool(headings) or _header_of_three(ordered, 0) is not None
    return Columns(at + 1 if headed else 0, found)


def _edge_list(grid: Grid) -> Columns | None:
    """A header that starts with the two ends, or has `relation` between two others and then a source."""
    for at in _candidates(grid, [at for at, (_, cells) in enumerate(grid.top) if sum(map(bool, cells)) >= 2][:1]):
        cells = grid.top[at][1]
        used = [n for n, text in enumerate(cells) if not is_index(text)]
        headings = [heading(cells[n]) for n in used]
        if len(used) == 4 and (_is_numbering(headings) or (headings[1] in RELATION and headings[3] in FACT_SOURCE)):
            return Columns(at + 1, [*used[:3]])
        if len(used) >= 2 and columns_for([cells[n] for n in used[:2]], TRIPLE) == [0, None, 1]:
            if len(used) == 3 and not grid.headed and _is_fact(grid.top, at):
                return None
            ends = [row[n] for _, row in grid.top[at + 1 :] for n in used[:2] if n < len(row) and row[n]]
            if headings[:2] in _PERIODS and 2 * sum(map(bool, map(DATE.fullmatch, ends))) > len(ends):
                return None  # when each row held, and not the two ends of an edge
            if len(used) == 3 and not _are_values(grid.top[at + 1 :], used[2]):
                return Columns(at + 1, [used[0], used[2], used[1]], guess=f"taking `{cells[used[2]]}` for the relation")
            return Columns(at + 1, [used[0], None, used[1]], guess=f"calling every relation `{RELATED}`")
    return None


def plain_columns(grid: Grid, layout: Layout) -> Columns | None:
    """Head, relation and tail in that order, if there are no more columns than those and a source."""
    top = grid.top
    if grid.headed is False:
        return Columns(0, [0, 1, 2])
    full = [at for at, (_, cells) in enumerate(top) if sum(map(bool, cells)) >= 3]
    if not full:
        return None if _two_columns_with_header(grid) else Columns(int(bool(grid.headed)), [0, 1, 2])
    first = 0 if grid.headed else full[0]
    cells = top[first][1]
    source = place(cells, layout["source_column"]) if "source_column" in layout else None
    indexed = is_index(cells[0]) and all(row[0].isdecimal() for _, row in top[first + 1 :])
    row_names = not cells[0] and not indexed and all(row[0] for _, row in top[first + 1 :])
    used = [n for n, text in enumerate(cells) if (text or (row_names and not n)) and n != source and (n or not indexed)]
    wider = [sum(map(bool, top[at][1])) - (source is not None) - indexed > 3 for at in full]
    if (len(used) > 3 and (grid.headed or _width(top[first:]) > 3)) or (
        not grid.headed and 2 * sum(wider) > len(wider)
    ):
        return None
    if len(used) != 3 or not cells[used[0]]:
        return Columns(int(bool(grid.headed)), [0, 1, 2])
    ordered = [(number, [row[n] if n < len(row) else "" for n in used]) for number, row in top[first:]]
    shown, sure = ", ".join(ordered[0][1]), _header_of_three(ordered, 0)
    guess = f"taking `{shown}` for head, relation and tail"
    if sure is not None or not layout.get("source_column", "0").isdecimal():
        return Columns(first + 1, [*used], guess=guess * (sure is False and not grid.headed))
    below = grid.rows.slice(first + 1).select(column(n).alias(str(n)) for n in used)
    shape = shape_of(ordered[0][1], below, bool(grid.headed))
    if shape is Shape.WIDE:
        return None
    if shape is Shape.UNKNOWN:
        raise WalktalkError(
            f"{grid.origin.at(top[first][0])}: cannot tell whether `{shown}` is a header or a fact. For a header over "
            "one entity to a row, pass --wide. For triples, pass --head 1 --relation 2 --tail 3."
        )
    if shape is Shape.HEADED_TRIPLES:
        return Columns(first + 1, [*used], guess=guess * (not grid.headed))
    aligned = all(not any(row[: used[0]]) for _, row in top[first:])
    return Columns(0, [*used] if aligned or source is not None else [0, 1, 2])


def _two_columns_with_header(grid: Grid) -> bool:
    first, *below = [tuple(cells[:2]) for _, cells in grid.top if filled(cells) == 2 and cells[0]] or [()]
    return bool(below) and (bool(grid.headed) or is_header(list(first), below))


def _header_of_three(top: list[Row], at: int) -> bool | None:
    """Whether a row of three is surely a header, or only likely one; None for a fact."""
    cells, others = top[at][1], [row for _, row in top[at + 1 :]]
    if _is_fact(top, at):
        return None
    roles = [columns_for([text], TRIPLE)[role] == 0 for role, text in enumerate(cells)]
    if all(roles) or _is_numbering([heading(text) for text in cells]):
        return True
    if {cells[0], cells[2]} & {text for row in others for text in row} or cells[1] in [row[1] for row in others]:
        return None
    known = sum(any(n is not None for n in columns_for([text], TRIPLE)) for text in cells)
    return False if sum(roles) >= 2 or known == 3 or (others and heading(cells[1]) in RELATION) else None


def _width(top: list[Row]) -> int:
    """How many cells most rows have."""
    return sorted(len(cells) for _, cells in top)[len(top) // 2]


def _are_values(rows: list[Row], at: int) -> bool:
    return all(looks_like_value(row[at]) for _, row in rows if len(row) > at and row[at])


def _is_fact(top: list[Row], at: int) -> bool:
    """Whether another row has this one's middle cell as its relation, and one of its ends too."""
    cells = top[at][1]
    others = [row for _, row in top if len(row) >= 3 and row != cells]
    ends = {end for row in others for end in (row[0], row[2])}
    return any(row[1] == cells[1] for row in others) and not ends.isdisjoint((cells[0], cells[2]))


def _is_title(top: list[Row], at: int, header: list[str], relation: int) -> bool:
    """Whether a full row above a likely header is a title, and not the first of two facts."""
    cells = top[at][1]
    ends = {cell for _, row in top[at + 1 :] for cell in row}
    plain = heading(header[relation]) in RELATION or filled(cells) != filled(header)
    return plain and ends.isdisjoint(filter(None, cells[:3]))


def _is_numbering(headings: list[str]) -> bool:
    """Whether headings are a program's own, such as `0, 1, 2` or `Column1, Column2, Column3`."""
    stems = ("", "column", "col", "field", "v", "x")
    return any(
        headings == [f"{stem}{n + base}" for n in range(len(headings))]
        for stem in stems
        for base in (0, 1)
        if stem or not base
    )


def read_triples(grid: Grid, columns: Columns, layout: Layout, spaces: tuple[str, str] | None = None) -> Links:
    origin, (below, places, fixed, guess) = grid.origin, columns
    header = grid.top[below - 1][1] if below else []
    source = _source(grid, header, places, layout)
    width = max(filled(header), *(at + 1 for at in (*places, source) if at is not None))
    if not header and all(role in layout for role in ROLES):
        width = max(width, _width(grid.top))
    body = grid.body(below, width, "the columns with --head, --relation, --tail and --source-column")
    head, relation, tail = (column(at) for at in places)
    rows = body.select(
        "line",
        head=head,
        relation=pl.lit(fixed) if places[1] is None else single(relation),
        tail=tail,
        source=single(column(source)),
        short=CELLS.list.len() < 3,
    )
    rows = one_each(one_each(rows, "head"), "tail")
    whole = (pl.col("head") != "") & (pl.col("tail") != "") & (pl.col("relation").str.strip_chars(REVERSE) != "")
    facts, skipped = rows.filter(whole), rows.filter(~whole)
    if skipped.height and not facts.height:
        wide = ". For one entity to a row, pass --wide" * (max(filled(cells) for _, cells in grid.top) == 2)
        raise NoTable(f"{origin.at(skipped['line'][0])}: {_THREE}; no row has them{wide}")
    if not header and (short := skipped.filter("short")).height > facts.height:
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
    qualifiers = _qualifiers(grid, body, further)
    if qualifiers is not None:
        facts = facts.with_columns(statement="line")
    if grid.exact is not None or places[2] in grid.kinds:
        facts = grid.declarations(places[2], facts)
    named = zip((*ROLES, "source"), (*places, source), strict=True)
    note = {
        "read_as": "triples",
        "columns": {role: [*header, *[""] * width][at] or at + 1 for role, at in named if at is not None},
        "qualifiers": list(further.values()),
        "rows": body.height,
        "skipped": origin.report(skipped["line"], "an empty cell", layout),
    }
    return Links(origin, note, facts.drop("line", "short"), spaces, qualifiers)


def _qualifiers(grid: Grid, body: pl.DataFrame, columns: dict[int, str]) -> pl.DataFrame | None:
    """What the other columns say about each row's fact, such as when it held."""
    found = []
    for at, name in columns.items():
        cells = one_each(body.select("line", value=column(at)), "value").filter(pl.col("value") != "")
        cells = grid.declarations(at, cells)
        found.append(
            cells.select(pl.col("line").alias("statement"), pl.lit(name).alias("name"), "value", "kind", "exact")
        )
    return pl.concat(found) if found else None


def _source(grid: Grid, header: list[str], places: list[int | None], layout: Layout) -> int | None:
    if "source_column" in layout and (header or layout["source_column"].isdecimal()):
        if header and grid.among_others and not grid.has(header, layout["source_column"]):
            return None
        return grid.flagged(header or [""] * max(len(cells) for _, cells in grid.top), "source_column", layout)
    if grid.headed is False or (len(header) == 4 and 3 not in places and _is_numbering(list(map(heading, header)))):
        return 3
    headings = {heading(text.partition(":")[0]): at for at, text in enumerate(header) if at not in places}
    return next((headings[name] for name in FACT_SOURCE if name in headings), None)


def _warn_of_odd_start(grid: Grid, facts: pl.DataFrame) -> None:
    """Where later facts repeat their relations, a first one that shares no cell with them may be a header."""
    relations = facts["relation"][1:30]
    if len(relations) >= 3 * relations.n_unique() > 0:
        line, *first = facts.select("line", *ROLES).row(0)
        if not facts.slice(1).select(pl.any_horizontal(pl.col(*ROLES).is_in(first).any())).item():
            log.warning("%s: taking `%s` for a fact. %s", grid.origin.at(line), ", ".join(first), _OTHERWISE)
