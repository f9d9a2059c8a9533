"""When two readings of a question come to the same answer."""

from walktalk.query.result import Result


def rows_key(result: Result) -> object:
    """Equal for results with the same rows, whatever the order of the rows and of the columns, and repeats aside."""
    columns = sorted(zip(*result.rows, strict=True), key=lambda column: hash(frozenset(column)))
    return frozenset(row for row in zip(*columns, strict=True) if any(cell is not None for cell in row))
