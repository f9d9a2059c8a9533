"""A result's cells and rows as they are written in a sentence."""

import calendar
import re
from contextlib import suppress

from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.kinds import constants
from walktalk.graph.kinds.parsed import Format
from walktalk.query.plan import Aggregate, DatePart, Expression, Follow
from walktalk.query.result import Cell, Result
from walktalk.talk.answers.vocabulary import unit_of, with_unit

MISSING = "not given"
LONGEST = 200  # characters of one cell in a list


def written(graph: Graph, result: Result, row: int, at: int) -> str:
    """A stored value as the source has it, and a computed one in its column's notation."""
    cell, value = result.rows[row][at], result.plan.show[at]
    if cell is None:
        return MISSING
    if (true := truth_of(cell, value)) is not None:
        return "yes" if true else "no"
    if isinstance(cell, str) and value.kind in ("number", "duration") and re.fullmatch(r"[-+\d.,]+", cell):
        return with_unit(cell, unit_of(value))
    if isinstance(cell, str):
        return re.sub(r"[ T]00:00(:00(\.0+)?)?$", "", cell) if value.kind == "date" else cell
    if value.kind == "year":
        return str(cell)
    if isinstance(value, DatePart) and value.part == "month":
        return calendar.month_name[int(cell)]
    if _is_stored(value):
        node = result.cell_entities[row][at]
        return with_unit(str(cell) if node is None else graph.names[node], unit_of(value))
    form = Format("number", value.unit or "") if value.column is None else value.column.format
    exact = cell == (round(cell, 2) if abs(cell) >= 1 else float(f"{cell:.4g}"))
    return "about " * (not exact) + (f"{cell:,}" if abs(cell) > 2**53 else constants.written(cell, form))


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST else text[: LONGEST - 1] + "…"


def truth_of(cell: Cell, value: Expression) -> bool | None:
    """What a flag's cell means, be it 1, "T" or "yes". None for any other cell."""
    if value.kind == "truth" and value.column is not None and cell is not None:
        with suppress(WalktalkError):
            return bool(value.column.parse(cell).low)
    return None


def _is_stored(value: Expression) -> bool:
    if isinstance(value, Aggregate):
        return value.function in ("minimum", "maximum") and _is_stored(value.value)
    return isinstance(value, Follow)
