"""When two readings of a question come to the same answer."""

from dataclasses import replace

from walktalk.query.result import Cell, Result
from walktalk.understand.parser.catalog import Catalog
from walktalk.understand.parser.form import ITSELF, Form, Term

HELPING = 2  # columns that an answer may show besides those asked for

Columns = list[set[tuple[bool, Cell]]]  # each one's cells; none if there are no rows


def rows_key(result: Result) -> object:
    """Equal for results with the same rows, whatever the order of the rows and of the columns, and repeats aside."""
    columns = sorted(zip(*result.rows, strict=True), key=lambda column: hash(frozenset(column)))
    return frozenset(row for row in zip(*columns, strict=True) if any(cell is not None for cell in row))


def columns_of(result: Result) -> Columns:
    return [{(cell is True, cell) for cell in column if cell is not None} for column in zip(*result.rows, strict=True)]


def covers(own: Columns, others: Columns) -> bool:
    """Whether each column of the other result is one of this one's, which has few more."""
    return bool(own) == bool(others) and len(own) <= len(others) + HELPING and all(column in own for column in others)


def by_name(form: Form, catalog: Catalog) -> Form:
    """With the things themselves shown, in place of their whole rows, their identifiers or parts of their names."""
    if len(form.show) > 3 and [term.path for term in form.show] == catalog.columns_of(form.start):
        return replace(form, show=())
    show = dict.fromkeys(
        Term(term.path[:-1]) if term == Term(term.path) and term.field and catalog.names_its_owner(term.field) else term
        for term in form.show
    )
    return replace(form, show=tuple(show))


def gist(form: Form) -> object:
    """Equal for forms that differ only in showing what an answer shows anyway: the names, and the value that ranks."""
    if form.ask or (not form.group and any(term.is_total for term in form.show)):
        return form
    shown = {*form.show, *(form.group or (ITSELF,)), *(term for term, _ in form.order[:1])}
    return replace(form, show=()), frozenset(shown)
