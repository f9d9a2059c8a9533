"""The table of a question that was answered by following routes."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from walktalk.answer import Cell, Table
from walktalk.errors import WalktalkError
from walktalk.graph import Graph, Route
from walktalk.graph.relations import is_backwards
from walktalk.query.limits import MAX_ROWS


def table_of_routes(graph: Graph, routes: Sequence[Route], counted: bool) -> Table:
    """One row for each different end of the routes or, if they are `counted`, one row with their number."""
    edges = np.array([route[-1] for route in routes], dtype=np.int64)
    edges = edges[np.sort(np.unique(graph.edge_tail[edges], return_index=True)[1])]
    if counted:
        return Table(["count"], [[len(edges)]], 1)
    names = {graph.relation_name(relation) for relation in np.unique(graph.edge_relation[edges]).tolist()}
    heading = names.pop() if len(names) == 1 else "answer"
    return Table([heading], [[_cell(graph, edge)] for edge in edges[:MAX_ROWS].tolist()], len(edges))


def _cell(graph: Graph, edge: int) -> Cell:
    """The end of an edge as its column has it: 1984 is a number among years, and a name among novels."""
    name, relation = graph.names[int(graph.edge_tail[edge])], int(graph.edge_relation[edge])
    if is_backwards(relation) or not (graph.edge_value[edge] or name[-1:].isdigit()):
        return name
    head = graph.head(edge)
    with suppress(WalktalkError):
        column = graph.schema.column(next(iter(graph.schema.types_of(head)), None), graph.relation_name(relation))
        rows, _ = column.rows_of(np.array([head]))
        for row in rows[column.edges[rows] == edge].tolist():
            return column.cell(row)
    return name
