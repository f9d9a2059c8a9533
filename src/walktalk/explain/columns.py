"""What the web page needs beside an answer's rows: headings in words, ids to click, numbers to sort, and a chart."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress

from walktalk.answer import Cell, Table
from walktalk.converse.browse import namesake_details
from walktalk.errors import WalktalkError
from walktalk.explain.layout import Json
from walktalk.graph import Graph
from walktalk.graph.arrays import is_in
from walktalk.graph.scope import Scope
from walktalk.query.plan import Follow
from walktalk.query.result import Heading, Result
from walktalk.talk.answers.reading import PlanWords
from walktalk.talk.english import Wording

AMOUNTS, TIMES = ("number", "duration"), ("year", "date")
LONGEST_LABEL = 50  # characters, past which the query's own heading is easier to read
FEWEST_POINTS = 3  # of a line


def plain_columns(table: Table | None, known: Mapping[str, str]) -> list[Json]:
    """For a table that no one query made. A cell leads to the one entity of its name among the `known`, by id."""
    bearers = Counter(known.values())
    ids: dict[Cell, str] = {name: key for key, name in known.items() if bearers[name] == 1}
    if table is None:
        return []
    return [
        {"label": name, "kind": "text", "ids": [ids.get(row[at]) for row in table.rows], "details": {}}
        for at, name in enumerate(table.columns)
    ]


def columns_of(scope: Scope, wording: Wording, result: Result) -> list[Json]:
    words, columns = PlanWords(scope.graph, wording), []
    for at, heading in enumerate(result.columns):
        cells, nodes = [row[at] for row in result.rows], [row[at] for row in result.cell_entities]
        label = words.heading(heading.value, result.plan) if heading.value else heading.name
        column: Json = {
            "label": label if len(label) <= LONGEST_LABEL else heading.name,
            "kind": heading.kind,
            "unit": heading.unit,
            "computed": not isinstance(heading.value, Follow),
        }
        if heading.kind in ("link", "text"):
            column |= _entities(scope, heading, nodes)
        elif heading.kind != "truth":
            column["numbers"] = _numbers(heading, cells, nodes)
        columns.append(column)
    return columns


def chart_of(result: Result, columns: Sequence[Json]) -> Json | None:
    """A chart for rows that are amounts by one category or time: the place of that column, and those of the amounts."""
    named = [at for at, own in enumerate(result.columns) if own.kind not in AMOUNTS or own.value in result.plan.group]
    if len(named) != 1 or len(result.rows) < 2:
        return None
    amounts = [at for at, own in enumerate(result.columns) if at != named[0] and not _is_key(own)]
    amounts = [at for at in amounts if sum(number is not None for number in columns[at]["numbers"]) > 1]
    if not amounts:
        return None
    times = [time for time in columns[named[0]].get("numbers", ()) if time is not None]
    is_line = columns[named[0]]["kind"] in TIMES and len(set(times)) == len(times) >= FEWEST_POINTS
    return {"kind": "line" if is_line else "bar", "by": named[0], "amounts": amounts}


def has_card(graph: Graph, kind: str, node: int | None) -> bool:
    """Whether a cell leads anywhere: it is a thing, or a text that other facts share."""
    if node is None or kind not in ("link", "text"):
        return False
    return kind == "link" or bool(graph.offsets[node + 1] - graph.offsets[node] > 1)


def _entities(scope: Scope, heading: Heading, nodes: Sequence[int | None]) -> Json:
    """Each row's id, and for the ids that share a name within the column, what tells them apart."""
    graph = scope.graph
    ids = {n: graph.ids[n] for n in dict.fromkeys(nodes) if n is not None and has_card(graph, heading.kind, n)}
    details = namesake_details(scope, list(ids))
    return {
        "ids": [None if node is None else ids.get(node) for node in nodes],
        "details": {ids[node]: detail for node, detail in details.items()},
    }


def _numbers(heading: Heading, cells: Sequence[Cell], nodes: Sequence[int | None]) -> list[float | None]:
    """Each cell as the graph reads it: "$1,200" is 1200, and a date is seconds since 1970. A stray cell is None."""
    column, read = heading.value.column if heading.value else None, dict[Cell, float]()
    if column is not None and (texts := {c: n for c, n in zip(cells, nodes, strict=True) if isinstance(c, str)}):
        with suppress(WalktalkError):  # the column's values cannot be compared
            rows = is_in(column.nodes, [node for node in texts.values() if node is not None])
            stored = dict(zip(column.nodes[rows].tolist(), column.numbers[rows].tolist(), strict=True))
            for text, node in texts.items():
                with suppress(WalktalkError):
                    read[text] = stored[node] if node in stored else float(column.parse(text)[0])
    numbers = [read.get(cell) if isinstance(cell, str) else cell for cell in cells]
    return [None if isinstance(number, float) and math.isnan(number) else number for number in numbers]


def _is_key(heading: Heading) -> bool:
    value = heading.value
    return isinstance(value, Follow) and value.column is not None and not value.column.outline.walked
