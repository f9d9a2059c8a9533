"""Whether a table has one fact to a row, and which columns hold its heads, relations and tails."""

from walktalk.errors import WalktalkError
from walktalk.graph.values import DATE, looks_like_value
from walktalk.read.formats.grid import Grid, column, place
from walktalk.read.formats.headings import FACT_SOURCE, ID, NAME, RELATED, RELATION, TRIPLE, columns_for, is_index
from walktalk.read.formats.three_columns import Shape, is_header, shape_of
from walktalk.read.formats.triples import ROLES, Columns, is_numbering, usual_width
from walktalk.read.layout import Layout
from walktalk.read.table import Row, filled, heading

_PERIODS = (["from", "to"], ["start", "end"])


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
    full = next((at for at, (_, cells) in enumerate(top) if sum(map(bool, cells)) >= min(3, usual_width(top))), 0)
    fitting = (
        at for at, (_, cells) in enumerate(top) if at >= full and all(place(cells, h) is not None for h in headings)
    )
    at = 0 if grid.headed is not None else next(fitting, full)
    cells = top[at][1] + [""] * (usual_width(top) - len(top[at][1]))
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
        if len(used) == 4 and (is_numbering(headings) or (headings[1] in RELATION and headings[3] in FACT_SOURCE)):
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
    if (len(used) > 3 and (grid.headed or usual_width(top[first:]) > 3)) or (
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
    below = grid.rows.skip(first + 1).select([column(n).alias(str(n)) for n in used])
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
    if all(roles) or is_numbering([heading(text) for text in cells]):
        return True
    if {cells[0], cells[2]} & {text for row in others for text in row} or cells[1] in [row[1] for row in others]:
        return None
    known = sum(any(n is not None for n in columns_for([text], TRIPLE)) for text in cells)
    return False if sum(roles) >= 2 or known == 3 or (others and heading(cells[1]) in RELATION) else None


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
