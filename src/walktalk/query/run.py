"""From a query to its `Result`: parse, check, execute, and write out the first rows."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

import numpy as np

from walktalk.graph import Graph
from walktalk.graph.arrays import Ints
from walktalk.graph.graph import REVERSE
from walktalk.graph.scope import Scope
from walktalk.query.check import plan_of
from walktalk.query.evidence import evidence
from walktalk.query.execute import Executor, Selection
from walktalk.query.limits import MAX_ROWS
from walktalk.query.parse import parse
from walktalk.query.plan import Aggregate, Arithmetic, Constant, DatePart, Expression, Follow, Kind, Plan
from walktalk.query.result import Cell, Heading, Result
from walktalk.query.types import Query
from walktalk.query.values import Values, first_of_each, rounded

_SIGNS = {"add": " + ", "subtract": " - ", "multiply": " * ", "divide": " / "}


def run(
    graph: Graph,
    query: Query | Mapping[str, Any] | str,
    scope: Scope | None = None,
    now: datetime | None = None,
    max_rows: int = MAX_ROWS,
) -> Result:
    """Answer a query. `now` is the time of `"at": "now"` and of ages, and is the clock's unless given."""
    query = parse(query)
    plan = plan_of(graph, query, scope, now)
    executor = Executor(graph, scope, plan.now)
    with executor.running(plan):
        selection = executor.select(plan)
        if plan.shape == "ask":
            return _yes_or_no(executor, query, plan, selection)
        return _table(executor, query, plan, selection, max_rows)


def _table(executor: Executor, query: Query, plan: Plan, selection: Selection, max_rows: int) -> Result:
    graph, truth = executor.graph, selection.truth
    table = executor.table(plan, selection.things)
    total = len(table.columns[0])
    first = np.arange(min(total, max_rows))
    columns = table.columns if total <= max_rows else [column.take(first) for column in table.columns]
    cells = [_cells(graph, column, value.kind) for column, value in zip(columns, plan.show, strict=True)]
    nodes = [[node if node >= 0 else None for node in column.nodes().tolist()] for column in columns]
    # That nothing matched is shown by the facts of the things that did not.
    proof, cited = (table.proof, first) if len(selection.things) else (truth.proof, np.arange(len(truth.true)))
    thing = plan.types[0] if len(plan.types) == 1 else plan.path[-1].name if plan.path else "name"
    return Result(
        query=query,
        plan=plan,
        columns=tuple(Heading(_name(value, thing), value.kind, value.unit, value) for value in plan.show),
        rows=[list(row) for row in zip(*cells, strict=True)],
        total=total,
        cell_entities=[list(row) for row in zip(*nodes, strict=True)],
        entities=_each_once(table.entities),
        considered=selection.considered,
        matched=len(selection.things),
        matching=selection.things.nodes(),
        undecided=selection.undecided,
        verdict=None,
        evidence=evidence(graph, proof, cited),
    )


def _yes_or_no(executor: Executor, query: Query, plan: Plan, selection: Selection) -> Result:
    things, filtered = selection.things, selection.truth
    truth = executor.ask(plan, things)
    undecided = int(truth.unknown().sum()) + selection.undecided
    proof, cited = truth.proof, np.arange(len(truth.true))
    verdict = None
    if truth.true.any():
        verdict, cited = True, np.flatnonzero(truth.true)
    elif not undecided and not selection.lacking and len(filtered.true):
        verdict = False
        if not len(things):
            proof, cited = filtered.proof, np.arange(len(filtered.true))
    behind = things.nodes()[truth.true] if verdict and len(truth.true) == len(things) else things.nodes()
    return Result(
        query=query,
        plan=plan,
        columns=(Heading("answer", "truth", None, None),),
        rows=[] if verdict is None else [[verdict]],
        total=int(verdict is not None),
        cell_entities=[] if verdict is None else [[None]],
        entities=_each_once(behind),
        considered=selection.considered,
        matched=len(things),
        matching=things.nodes(),
        undecided=undecided,
        verdict=verdict,
        evidence=evidence(executor.graph, proof, cited),
    )


def _each_once(entities: Ints) -> Ints:
    entities = entities[entities >= 0]
    return entities if (entities[1:] > entities[:-1]).all() else entities[first_of_each(entities)]


def _cells(graph: Graph, values: Values, kind: Kind) -> list[Cell]:
    if values.entities is not None:
        names = iter(graph.names.take(values.entities[values.entities >= 0]))
        return [next(names) if entity >= 0 else None for entity in values.entities.tolist()]
    if values.numbers is None:
        column, rows = values.cells()
        return [column.cell(row) if row >= 0 else None for row in rows.tolist()]
    written: Callable[[float], Cell] = _plain
    if values.column is not None and kind in ("date", "duration") and isinstance(values.column.cell(0), str):
        written = values.column.written  # as "37:30", unless the column holds plain numbers, of milliseconds say
    return [None if number != number else written(number) for number in rounded(values.numbers).tolist()]


def _plain(number: float) -> int | float:
    return int(number) if number.is_integer() and abs(number) < 2**63 else number


def _name(value: Expression, thing: str) -> str:
    """A column's heading, in the graph's own words."""
    match value:
        case Follow():
            return ".".join(REVERSE * hop.backwards + hop.name for hop in value.hops) or thing
        case Constant():
            return str(value.given)
        case DatePart():
            return f"{value.part}({_name(value.date, thing)})"
        case Arithmetic():
            names = [
                f"({_name(part, thing)})" if isinstance(part, Arithmetic) else _name(part, thing)
                for part in value.operands
            ]
            return _SIGNS[value.operator].join(names)
        case Aggregate() if value.over is None:
            return f"{value.function}({_name(value.value, thing)})"
        case Aggregate():
            inner = _name(value.value, "")
            return f"{value.function}({_name(value.over, thing)}{': ' * bool(inner)}{inner})"  # type: ignore[arg-type]
    return _name(value.plan.show[0], value.plan.of or "name")
