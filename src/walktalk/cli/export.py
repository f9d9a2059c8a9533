"""`--csv`: every row of an answer, past the 10,000 that its table holds."""

import sys
from datetime import datetime

from walktalk.answer import Answer, Table
from walktalk.cli.tables import print_csv
from walktalk.cli.terminal import safe
from walktalk.converse.querying import with_helping_columns
from walktalk.errors import WalktalkError
from walktalk.graph.scope import Scope
from walktalk.query import check, parse, run


def export(answer: Answer, scope: Scope, now: datetime, raw: bool = False) -> None:
    """The rows on stdout, and on stderr how the question was read, since the rows alone would hide a misreading."""
    if answer.table is None:
        raise WalktalkError(f"the answer has no rows: {answer.text}")
    table = answer.table if len(answer.table.rows) == answer.table.total else _whole(answer, answer.table, scope, now)
    print(f"Read as: {safe(answer.reading)}", file=sys.stderr)
    columns = run(scope.graph, answer.query, scope, now).columns if answer.query and not raw else ()
    if guarded := print_csv(table, {column.name for column in columns if column.kind in ("text", "link")}, raw):
        note = f"Cells that a spreadsheet would run or change got an apostrophe first ({guarded:,})"
        print(f"{note}; --raw leaves it out", file=sys.stderr)


def _whole(answer: Answer, table: Table, scope: Scope, now: datetime) -> Table:
    """Run the query again with no cap. The table may have left columns out, moved them, or begun at a later row."""
    assert answer.query is not None
    graph, query = scope.graph, parse(answer.query)
    result = run(graph, with_helping_columns(query, check(graph, query, scope, now)), scope, now, max_rows=sys.maxsize)
    rows = result.rows[-table.total :]
    first = zip(*rows[: len(table.rows)], strict=True)
    places = {(column.name, cells): at for at, (column, cells) in enumerate(zip(result.columns, first, strict=False))}
    wanted = list(zip(table.columns, zip(*table.rows, strict=True), strict=True))
    if not all(column in places for column in wanted):  # a profile is not the rows of one query
        raise WalktalkError(f"this answer has {table.total:,} rows, which is too many; ask for one relation at a time")
    order = [places[column] for column in wanted]
    return Table(table.columns, [[row[at] for at in order] for row in rows], table.total)
