"""When two readings of a question come to the same answer."""

from dataclasses import replace

from walktalk.query.result import Result
from walktalk.understand.parser.form import ITSELF, Form

HELPING = 2  # columns that an answer may show besides those asked for


def rows_key(result: Result) -> object:
    """Equal for results with the same rows, whatever the order of the rows and of the columns, and repeats aside."""
    columns = sorted(zip(*result.rows, strict=True), key=lambda column: hash(frozenset(column)))
    return frozenset(row for row in zip(*columns, strict=True) if any(cell is not None for cell in row))


def covers(result: Result, other: Result) -> bool:
    """Whether each column of the other result is one of this one's, which has few more."""
    if not result.rows or not other.rows:
        return not result.rows and not other.rows
    own, others = (
        [{(cell is True, cell) for cell in column if cell is not None} for column in zip(*one.rows, strict=True)]
        for one in (result, other)
    )
    return len(own) <= len(others) + HELPING and all(column in own for column in others)


def gist(form: Form) -> object:
    """Equal for forms that differ only in showing what an answer shows anyway: the names, and the value that ranks."""
    if form.ask or (not form.group and any(term.is_total for term in form.show)):
        return form
    shown = {*form.show, *(form.group or (ITSELF,)), *(term for term, _ in form.order[:1])}
    return replace(form, show=()), frozenset(shown)
