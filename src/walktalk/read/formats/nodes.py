"""A table with one entity to a row: an entities table, Neo4j's nodes, or a wide table."""

import logging
from collections import Counter
from dataclasses import dataclass, field, replace

import polars as pl

from walktalk.errors import WalktalkError
from walktalk.graph.batches import Batches
from walktalk.graph.graph import REVERSE
from walktalk.graph.memory import reserve
from walktalk.graph.values import looks_like_value
from walktalk.read.formats.cells import SEVERAL, tidied
from walktalk.read.formats.grid import CELLS, Grid, column, one_each, single
from walktalk.read.formats.headings import ALIASES, ENTITY, ROW_SOURCE, columns_for, is_index
from walktalk.read.formats.parts import Column, Nodes
from walktalk.read.layout import Layout
from walktalk.read.table import filled, heading

log = logging.getLogger(__name__)

FIX = "the columns in a header"
_NULLS = ["NULL", r"\N"]  # how databases write a missing value when they export a table
_FILLED = pl.col("text") != ""
TOTALS = {"total", "totals", "grandtotal", "sum"}


@dataclass
class Plan:
    """What each column is for. Those that are left become facts."""

    read_as: str
    header: list[str]
    id: int | None = None
    names: list[int] = field(default_factory=list)  # a row's name is the first of these that it has
    type: int | None = None
    later_names: list[int] = field(default_factory=list)  # or else its first and last name, or else one of these
    also_facts: set[int | None] = field(default_factory=set)
    lists: dict[int, pl.Expr] = field(default_factory=dict)  # cells of several values, parted by `SEVERAL`
    space: str = ""
    default_type: str = ""
    # For a wide table:
    row_type: str = ""  # what every row is
    other_type: str = ""  # a second word for that
    merges: bool = True  # whether rows with one id are one entity
    key: list[int] = field(default_factory=list)  # the columns of a database's key, of which `id` is none

    def obey(self, grid: Grid, layout: Layout) -> None:
        """Flags overrule headings. Among several tables, one applies where its column is."""
        flags = {key for key, flag in layout.items() if not grid.among_others or grid.has(self.header, str(flag))}
        if "id_column" in flags:
            self.id = grid.flagged(self.header, "id_column", layout)
        if "name_column" in flags:
            self.later_names = []
            self.names = [at for at in [grid.flagged(self.header, "name_column", layout)] if at is not None]
        if "type_column" in flags:
            self.type = grid.flagged(self.header, "type_column", layout)


def entity_header(grid: Grid) -> tuple[int, list[int | None]] | None:
    """Where an entities table's header is, and the columns of id, name and type."""
    full = [at for at, (_, cells) in enumerate(grid.top) if sum(map(bool, cells)) >= 2]
    for at in full[: 2 if grid.headed is None else grid.headed]:
        cells = grid.top[at][1]
        id_, name, type_ = found = columns_for(cells, ENTITY)
        if len({*found} - {None}) >= 2 and (at == full[0] or (id_ is not None and heading(cells[id_]).endswith("id"))):
            if type_ is None:  # beside a name, a label is what property graphs call a type
                labels = (n for n, cell in enumerate(cells) if n != name and heading(cell) in ("label", "labels"))
                type_ = next(labels, None)
            return at, [id_, name, type_]
    return None


def read_entities(grid: Grid, layout: Layout) -> Nodes:
    """Without a header that says otherwise, the columns are id, name and type."""
    first = next((at for at, (_, cells) in enumerate(grid.top) if sum(map(bool, cells)) >= 2), 0)
    flags = [str(layout.get(key, 0)) for key in ("id_column", "name_column", "type_column")]
    if found := entity_header(grid):
        first, (id_, name, type_) = found
        plan = Plan("entities", grid.top[first][1], id_, [] if name is None else [name], type_)
    elif not all(map(str.isdecimal, flags)):
        plan = Plan("entities", grid.top[first][1])
    elif grid.headed or heading(grid.top[first][1][0]) == "id":
        plan = Plan("entities", [*grid.top[first][1], "", ""], 0, [1], 2)
    else:
        first, plan = -1, Plan("entities", [""] * 3, 0, [1], 2)
    plan.obey(grid, layout)
    body = grid.body(first + 1, max(filled(plan.header), 0 if found else 3), FIX)
    nodes = read_nodes(grid, body, plan, layout)
    if not nodes.entities.height:
        raise WalktalkError(f"{grid.origin.name} describes no entity: each row needs an id, and a name or a type")
    return nodes


def without_stray_lines(grid: Grid, body: Batches, header: list[str], layout: Layout) -> Batches:
    """Without a CSV's notes, which have no separator, and a spreadsheet's last row of totals."""
    if grid.delimited:
        short = body.select("line", count=CELLS.list.len()).filter(pl.col("count") < filled(header)).collect()
        if grid.origin.report(short.filter(pl.col("count") == 1)["line"], "one cell", layout):
            body = body.filter(CELLS.list.len() != 1)
        grid.origin.report(short.filter(pl.col("count") > 1)["line"], "fewer cells than the header", layout, "kept")
    if grid.headed is None and body.height > 1:
        line, cells = body.last().select("line", "cells").row(0)
        label, *sums = filter(None, cells)
        if heading(label) in TOTALS and sums and all(map(looks_like_value, sums)) and not _is_too_small(body, cells):
            log.warning("%s: not reading a row of totals", grid.origin.at(line))
            return body.filter(pl.col("line") != line)
    return body


def _is_too_small(body: Batches, last: list[str]) -> bool:
    """Whether no number of the last row can be its column's sum, as with a firm that is called Total."""
    for at, text in enumerate(last):
        if looks_like_value(text):
            numbers = body.series(column(at).cast(pl.Float64, strict=False))
            if numbers[-1] is None or (numbers < 0).any() or not (numbers > numbers[-1]).any():
                return False
    return True


def read_nodes(grid: Grid, body: Batches, plan: Plan, layout: Layout) -> Nodes:
    """The rows as entities, and the cells of each column."""
    grid.require(plan.header, [plan.id, plan.type])
    if not plan.row_type:  # the rows of a wide table or a database were counted before they were looked at
        reserve(body.height, "rows of entities")
    wanted = grid.wanted(plan.header)
    header = [
        text if keep or at == plan.id else "" for at, (text, keep) in enumerate(zip(plan.header, wanted, strict=True))
    ]
    plan = replace(
        plan,
        header=header,
        names=[at for at in plan.names if wanted[at]],
        later_names=[at for at in plan.later_names if wanted[at]],
    )
    headings = [heading(text) for text in header]
    aliases, source = _aliases_and_source(grid, plan, layout)
    parts = name_parts(headings) if "name_column" not in layout else []

    def values(at: int | None) -> pl.Expr:
        text = column(at) if at is None else plan.lists.get(at, column(at))
        if plan.row_type and grid.delimited and at not in (plan.id, *plan.names):
            text = text.replace(_NULLS, "")
        return text.str.replace_all(layout["split"], SEVERAL, literal=True) if "split" in layout else text

    given = [single(column(at)) for at in plan.names]
    given += [pl.concat_str(map(column, parts), separator=" ").str.strip_chars()] if parts else []
    given += [single(column(at)) for at in plan.later_names]
    name = pl.coalesce(*(text.replace("", None) for text in given), pl.lit(""))
    described = {
        "id": name if plan.id is None else single(column(plan.id)),
        "name": name,
        "type": _narrowest(body, plan) if plan.type in plan.lists else single(column(plan.type)),
        "types": tidied_list(plan.lists[plan.type]) if plan.type in plan.lists else pl.lit(""),
        "aliases": pl.lit("") if aliases is None else tidied_list(values(aliases).str.replace_all(r"[;|]", SEVERAL)),
        "source": single(column(source)),
    }
    described["type"] = described["type"].replace("", plan.default_type)
    held = ({plan.id, plan.type, aliases, source, *plan.key} - plan.also_facts) | {*plan.names[:1]}
    labels = [_label(plan, at) for at in range(len(header))]
    texts = {at: single(column(at)) if at in (plan.id, *plan.names[:1]) else values(at) for at in range(len(header))}
    cells = {at: Batches() for at, label in enumerate(labels) if label}
    # A column may give the name of some rows, and a fact of the others.
    unlike_name = {at: Batches() for at in cells if at not in held and at in (*plan.names, *plan.later_names)}
    entities, skipped = Batches(), []
    for batch in body.tracked("reading columns"):
        rows, lacking = _whole_rows(batch.with_columns(**described), plan, first := entities.height)
        entities.append(rows.select("row", "line", *described))
        skipped.append(lacking)
        for at, own in cells.items():
            found = rows.select("row", text=texts[at], **grid.declarations(at, rows))
            own.append(found := one_each(found, "text").filter(_FILLED))
            if at in unlike_name:
                unlike_name[at].append(found.filter(found["text"] != rows["name"][found["row"] - first]))

    reserve(0, "rows of entities", max((own.appended_bytes for own in cells.values()), default=0))
    columns: dict[str, Column] = {}
    for at, own in cells.items():
        walked = at not in held
        if at in unlike_name:
            own, walked = (unlike_name[at], True) if unlike_name[at].height else (own, False)
        if old := columns.get(labels[at]):  # columns with one heading hold several values of one relation
            own, walked = Batches.joined(old.cells, own), walked and old.walked
        columns[labels[at]] = Column(own, walked)

    roles = {"id": plan.id, "type": plan.type, "aliases": aliases, "source": source}
    names = [[at] for at in plan.names] + [parts] * bool(parts) + [[at] for at in plan.later_names]
    shown = {"name": " or ".join(" + ".join(header[at] or str(at + 1) for at in places) for places in names)}
    shown |= {role: header[at] or str(at + 1) for role, at in roles.items() if at is not None}
    note = {
        "read_as": plan.read_as,
        "columns": {role: text for role, text in shown.items() if text},
        "properties": [label for label, found in columns.items() if found.walked and found.cells.height],
        "rows": body.height,
        "skipped": grid.origin.report(pl.concat(skipped), "an empty cell", layout),
    }
    key_columns: list[int | None] = [*plan.key] or [plan.id]
    return Nodes(
        grid.origin,
        note,
        entities,
        columns,
        plan.space,
        key=tuple(filter(None, (labels[at] for at in key_columns if at is not None))),
        names=tuple(filter(None, (labels[at] for at in next(iter(names), [])))),
        type=plan.row_type,
        other_type=plan.other_type,
        merges=plan.merges,
    )


def _whole_rows(rows: pl.DataFrame, plan: Plan, first: int) -> tuple[pl.DataFrame, pl.Series]:
    """The rows that describe an entity, with `row` numbers from `first` on; and the lines of the others."""
    whole = (pl.col("id") != "") | bool(plan.row_type)
    if plan.read_as == "entities":
        whole &= CELLS.list.eval(pl.element() != "").list.sum() > (plan.id is not None)
    rows, skipped = rows.filter(whole).with_row_index("row", first), rows.filter(~whole)
    if plan.read_as == "nodes":  # an internal number is no name
        numbered = (pl.col("name") == "") & (pl.col("type") != "") & pl.col("id").str.contains(r"^\d+$")
        rows = rows.with_columns(name=pl.when(numbered).then(pl.format("{} {}", "type", "id")).otherwise("name"))
    return rows, skipped["line"]


def _aliases_and_source(grid: Grid, plan: Plan, layout: Layout) -> tuple[int | None, int | None]:
    """The columns of a row's further names and of where it came from. In a database, only a flag makes a source."""
    own = {plan.id, plan.type, *plan.names[:1]}
    free = [(at, heading(text)) for at, text in enumerate(plan.header) if at not in own and plan.read_as != "table"]
    aliases = next((at for at, name in free if name in ALIASES), None)
    if "source_column" in layout and (not grid.among_others or grid.has(plan.header, layout["source_column"])):
        return aliases, grid.flagged(plan.header, "source_column", layout)
    return aliases, next((at for at, name in free if name in ROW_SOURCE), None)


def _label(plan: Plan, at: int) -> str:
    """What a column's values are called, or "" if they are not kept: row numbers, and an export's own bookkeeping."""
    text = plan.header[at].replace(SEVERAL, ", ") if at < len(plan.header) else ""
    text = text if text.strip(REVERSE) and (plan.read_as == "table" or not is_index(text)) else ""
    if at == plan.id:
        return "id" if not text or text.startswith((":", "_")) else text
    if at in plan.names[:1]:
        return text or "name"
    return "" if at == plan.type and at not in plan.also_facts else text


def name_parts(headings: list[str]) -> list[int]:
    """The columns of a first and a last name, if there are both."""
    kinds = (("firstname", "givenname", "forename"), ("lastname", "familyname", "surname"))
    found = [at for kind in kinds for at in [n for n, name in enumerate(headings) if name in kind][:1]]
    return found if len(found) == 2 else []


def tidied_list(text: pl.Expr) -> pl.Expr:
    return text.str.split(SEVERAL).list.eval(tidied(pl.element())).list.join(SEVERAL)


def _narrowest(body: Batches, plan: Plan) -> pl.Expr:
    """Of each node's labels, the one that fewest nodes have."""
    assert plan.type is not None
    labels, counts = tidied_list(plan.lists[plan.type]), Counter[str]()
    for batch in body:
        counts.update(dict(batch.select(labels=labels).to_series().value_counts().iter_rows()))
    sets = {text: [*filter(None, text.split(SEVERAL))] for text in counts}
    members: Counter[str] = Counter()
    for text, found in sets.items():
        members.update(dict.fromkeys(found, counts[text]))
    narrowest = {text: min(found, key=members.__getitem__, default="") for text, found in sets.items()}
    return labels.replace(narrowest) if narrowest else labels
