"""What a follow-up can point back to: an earlier turn's things, its answer, and the names in its conditions."""

from dataclasses import replace

from walktalk.query.result import Result
from walktalk.understand.parser.catalog import Catalog
from walktalk.understand.parser.form import ITSELF, Form, Known


def things_of(form: Form, result: Result, catalog: Catalog) -> Known:
    """The things that a turn was about, or its groups if those are entities."""
    if form.group and form.group[0].field and form.group[0].field.is_link and form.group[0] in form.show:
        return _column(form, result, form.show.index(form.group[0]))
    entities = tuple(result.entities.tolist())
    if form.ask:  # the things asked about, whatever the verdict
        named = [test.operands[0] for clause in form.where for test in clause if test.term == ITSELF and test.operands]
        entities = tuple(e for known in named if isinstance(known, Known) for e in known.entities) or entities
    things = replace(form, show=(), distinct=False, ask=())
    if form.group:
        things = Form(form.start, form.where) if not (form.is_cut or form.having) else None  # type: ignore[assignment]
    return Known(entities, tuple(catalog.graph.names[entity] for entity in entities[:50]), things)


def answer_of(form: Form, result: Result, catalog: Catalog) -> Known:
    """The first column that shows something besides the things themselves."""
    shown = [at for at, term in enumerate(form.show) if term != ITSELF]
    return _column(form, result, shown[0]) if shown else things_of(form, result, catalog)


def names_in(form: Form) -> list[Known]:
    return [
        operand
        for clause in (*form.where, *form.ask)
        for test in clause
        for operand in test.operands
        if isinstance(operand, Known)
    ] + [
        known
        for clause in form.where
        for test in clause
        for operand in test.operands
        if isinstance(operand, Form)
        for known in names_in(operand)
    ]


def _column(form: Form, result: Result, at: int) -> Known:
    entities = dict.fromkeys(node for row in result.cell_entities if (node := row[at]) is not None)
    cells = dict.fromkeys(row[at] for row in result.rows if row[at] is not None)
    return Known(tuple(entities), tuple(cells), replace(form, show=(form.show[at],)))
