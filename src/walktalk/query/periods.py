"""Which facts hold at a query's time, by the qualifiers that say when they began and ended."""

from datetime import date, timedelta

import numpy as np

from walktalk.graph.arrays import Ints
from walktalk.graph.schema import Schema
from walktalk.query.evidence import Citations
from walktalk.query.plan import Constant, Hop
from walktalk.query.result import Detail
from walktalk.query.values import Flags, flags


def is_dated(schema: Schema, hop: Hop) -> bool:
    return hop.column is not None and bool(hop.column.property.qualifiers) and any(schema.period(hop.name))


def current_statements(schema: Schema, hop: Hop, statements: Ints, at: Constant) -> Flags:
    """Those that had begun and not ended. A missing date is an open end."""
    day = date(1970, 1, 1) + timedelta(seconds=at.low)
    current: Flags = ~schema.statements_ended(hop.name, statements, day)
    if (start := schema.period(hop.name)[0]) is not None:
        column = schema.qualifier(hop.name, start)
        rows, places = column.rows_of(statements)
        current[places[column.compare(">", day.year if column.property.kind == "year" else str(day), rows)]] = False
    return current


def current_facts(schema: Schema, hop: Hop, edges: Ints, at: Constant) -> Flags:
    """Which of a hop's edges have a current statement, or none at all."""
    statements, facts = schema.statements_of(edges)
    return ~flags(len(edges), facts) | flags(len(edges), facts[current_statements(schema, hop, statements, at)])


def cite_periods(schema: Schema, hop: Hop, edges: Ints, citations: Citations) -> None:
    """Cite the dates of these facts."""
    statements, facts = schema.statements_of(edges)
    for name in filter(None, [schema.period(hop.name)[0], *schema.period_ends(hop.name)]):
        column = schema.qualifier(hop.name, name)
        rows, places = column.rows_of(statements)
        for at in citations.sample(np.arange(len(rows))).tolist():
            edge = citations.stored(int(edges[facts[places[at]]]))
            citations.add_detail(Detail(schema.graph.head(edge), edge, name, column.text(int(rows[at]))))
