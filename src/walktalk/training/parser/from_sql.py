"""Labels for conversations that come with SQL. SQL says each turn whole, so follow-ups are found by comparing turns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from walktalk.errors import WalktalkError
from walktalk.query import Result, run
from walktalk.read.databases import read_mapped
from walktalk.text.words import words
from walktalk.training.parser.notation import Turn
from walktalk.training.parser.plainer import as_groups, by_link, without_joins
from walktalk.training.parser.world import NOW
from walktalk.training.sql import Database, convert
from walktalk.understand.literals import Literal
from walktalk.understand.parser.catalog import Catalog
from walktalk.understand.parser.form import ITSELF, Clause, Form, Known, Label, NoForm, Term, Test, naming
from walktalk.understand.parser.from_query import form_of
from walktalk.understand.parser.referents import things_of
from walktalk.understand.parser.results import rows_key
from walktalk.understand.parser.to_query import query_of

ELLIPSIS = (["what", "about"], ["how", "about"], ["and"], ["only"], ["just"], ["same"])


class SqlLabels:
    def __init__(self, path: Path) -> None:
        graph, tables = read_mapped(path)
        self.catalog, self._database = Catalog(graph), Database(graph, tables)
        self._forms: dict[str, tuple[Form, Result] | None] = {}

    def conversation(self, turns: Sequence[tuple[str, str]]) -> Iterator[list[Turn]]:
        """A turn whose SQL has no form ends the conversation, and the next begins another."""
        taken: list[Turn] = []
        for text, sql in turns:
            if sql not in self._forms:
                self._forms[sql] = self._whole(sql)
            if (whole := self._forms[sql]) is None:
                yield taken
                taken = []
            else:
                taken.append(Turn(text, self._label(text, *whole, taken[-1] if taken else None), *whole))
        yield taken

    def _run(self, form: Form) -> Result:
        return run(self.catalog.graph, query_of(form, self.catalog), now=NOW)

    def _gives(self, form: Form, result: Result) -> bool:
        try:
            return rows_key(self._run(form)) == rows_key(result)
        except (NoForm, WalktalkError):
            return False

    def _whole(self, sql: str) -> tuple[Form, Result] | None:
        try:
            query = convert(sql, self._database)
            wanted, form = run(self.catalog.graph, query, now=NOW), form_of(query.to_json(), self.catalog)
            if rows_key(self._run(form)) != rows_key(wanted):
                return None
            for plainer in (partial(as_groups, catalog=self.catalog), by_link):
                form = other if (other := plainer(form)) != form and self._gives(other, wanted) else form
            form = without_joins(form)
            return form, self._run(form)
        except (NoForm, WalktalkError):
            return None

    def _label(self, text: str, form: Form, result: Result, last: Turn | None) -> Label:
        whole = Label("question", form)
        if last is None or last.form is None or last.result is None:
            return whole
        before, said = last.form, words(text)
        same_start = before.start == form.start
        added = tuple(clause for clause in form.where if clause not in before.where)
        kept = [clause for clause in before.where if not _is_said(clause, said)]
        elliptic = any(said[: len(opening)] == opening for opening in ELLIPSIS) or len(said) <= 3
        if same_start and elliptic:
            order = form.order if form.order != before.order else ()
            show = (form.show or (ITSELF,)) if form.show != before.show else ()
            change = Form(form.start, added, order=order, show=show)
            if (added or order) and before.changed(change) in (form, replace(form, where=(*before.where, *added))):
                return Label("question", change, again=True)
        things = things_of(before, last.result, self.catalog)
        if things.entities and (kept or before.is_cut or before.having):
            for about in self._about(things, before, form):
                if self._gives(about, result):
                    return Label("question", about)
        if same_start and any(clause in form.where for clause in kept):
            change = Form(form.start, added, show=(form.show or (ITSELF,)) if form.show != before.show else ())
            if self._gives(before.changed(change), result):
                return Label("question", change, again=True)
        return whole

    def _about(self, things: Known, before: Form, form: Form) -> Iterator[Form]:
        """The form with "those" in place of what it repeats of the turn before."""
        repeated = [_gist(clause) for clause in before.where]
        if any(gist not in map(_gist, form.where) for gist in repeated):
            return
        rest = replace(form, where=tuple(clause for clause in form.where if _gist(clause) not in repeated))
        if before.is_cut and form.limit == before.limit and len(form.order) == len(before.order):
            rest = replace(rest, order=(), limit=None, group=() if before.group else rest.group)
        elif before.having and form.having:
            rest = replace(rest, group=(), having=())
        elif before.is_cut or before.having:
            return
        for kind in self.catalog.types_of(things.entities)[:1]:
            if (route := self.catalog.route(form.start, self.catalog.itself[kind])) is not None:
                those = (Test(Term(route), "is", (things,)),) if route else naming(things)
                yield replace(rest, where=(those, *rest.where))


def _gist(clause: Clause) -> object:
    """What a clause says, whichever type it is seen from."""
    return [(test.comparison, test.negated, [_constant(one) for one in test.operands]) for test in clause]


def _constant(operand: object) -> str:
    if isinstance(operand, Literal):
        return f"{operand.number:g}"
    return " ".join(map(str, operand.cells)) if isinstance(operand, Known) else ""


def _is_said(clause: Clause, said: list[str]) -> bool:
    constants = [word for test in clause for operand in test.operands for word in words(_constant(operand))]
    return bool(constants) and set(constants) <= set(said)
