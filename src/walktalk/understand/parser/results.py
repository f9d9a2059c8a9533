"""When two readings of a question come to the same answer."""

from dataclasses import replace

from walktalk.query.result import Result
from walktalk.understand.parser.form import ITSELF, Form, Known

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


def with_helping_columns(form: Form) -> Form:
    """Also show whose value each row is, and the value that ranked it."""
    if form.ask or form.distinct or (not form.group and any(term.is_total for term in form.show)):
        return form
    if not form.show or (_is_about_one(form) and not form.order):
        return form  # the answer adds them by itself, or needs none
    ranked = [term for term, _ in form.order[:1] if form.is_cut and (term.aggregate or len(term.path) <= 1)]
    naming = [term for term in form.group[:1] or (ITSELF,) if term not in form.show]
    return replace(form, show=(*naming, *form.show, *(term for term in ranked if term not in (*naming, *form.show))))


def _is_about_one(form: Form) -> bool:
    return any(
        len(clause) == 1 and clause[0].term == ITSELF and isinstance(known, Known) and len(known.entities) == 1
        for clause in form.where
        for known in clause[0].operands[:1]
        if clause[0].comparison == "is"
    )
