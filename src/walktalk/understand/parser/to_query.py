"""From a form to a query that stands alone."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from walktalk.understand.literals import Literal
from walktalk.understand.parser.catalog import Catalog, Field, Path
from walktalk.understand.parser.constants import constants_of
from walktalk.understand.parser.form import ITSELF, LAST, Clause, Form, Known, NoForm, Operand, Term, Test

LISTED = 8  # an earlier answer of more things than this is written as the query that gave it

Json = dict[str, Any]


def query_of(form: Form, catalog: Catalog) -> Json:
    form = inlined(replace(form, where=_either(form.where)), catalog)
    ranges = [clause[0] for clause in form.where if _is_single(clause) and clause[0].comparison != "is"]
    if any(one.excludes(other) for one, other in combinations(ranges, 2)):
        raise NoForm("nothing could pass both tests")
    query: Json = {"of": form.start}
    where = list(form.where)
    if named := next((clause for clause in where if names_things(clause)), None):
        where.remove(named)
        entities = [entity for test in named for entity in _known(test).entities]
        if form.is_cut and not (where or form.order or form.group):
            entities, form = _picked(entities, form), replace(form, limit=None, nth=None)
        query = {"entities": [catalog.graph.ids[entity] for entity in dict.fromkeys(entities)]}
    writer = _Writer(catalog, form.start, where)
    show = form.show if form.show != (ITSELF,) or form.group or form.distinct else ()
    order = [(term, descending != (form.nth == LAST)) for term, descending in form.order]
    if form.nth == LAST and not order:
        raise NoForm("the last of things in no order")
    query |= {
        "where": writer.all(where),
        "group": [writer.value(term) for term in form.group],
        "having": writer.all(form.having),
        "show": [writer.value(term) for term in show],
        "distinct": form.distinct,
        "order": [writer.value(term) | {"descending": descending} for term, descending in order],
        "limit": 1 if form.nth else form.limit,
        "offset": max((form.nth or 1) - 1, 0),
        "ask": writer.all(form.ask),
    }
    if form.is_cut and not form.group and any(term.is_total for term in form.show):
        # "The total of the top three": the things are chosen first.
        inner = {key: query.pop(key) for key in ("where", "order", "limit", "offset")}
        start = {key: query[key] for key in ("of", "entities") if key in query}
        query["where"] = {"path": [], "is": {"query": start | {key: value for key, value in inner.items() if value}}}
    return {key: value for key, value in query.items() if value}


def _is_single(clause: Clause) -> bool:
    """Whether it is one test of a value that each thing has only once."""
    path = clause[0].term.path
    return len(clause) == 1 and bool(path) and not any(field.about and field.about.many for field in path)


def _either(where: Sequence[Clause]) -> tuple[Clause, ...]:
    """ "In Leeds and York" is in either, where a thing has just one city."""
    merged: dict[object, Clause] = {}
    for clause in where:
        is_equality = _is_single(clause) and clause[0].comparison == "is" and not clause[0].negated
        key = clause[0].term if is_equality and not isinstance(clause[0].operands[0], Form | Term) else clause
        merged[key] = merged.get(key, ()) + clause
    return tuple(merged.values())


def inlined(form: Form, catalog: Catalog) -> Form:
    """ "Those" as the conditions that found them, so that the answer can say every one."""
    where: list[Clause] = []
    for clause in form.where:
        earlier = _known(clause[0]).form if len(clause) == 1 and names_things(clause) else None
        picks = form.is_cut and not form.order and len(form.where) == 1
        if not earlier or picks or catalog.family[earlier.start] != catalog.family[form.start]:
            where.append(clause)
        elif earlier.is_cut or earlier.group or earlier.show:
            many = len(_known(clause[0]).entities) > LISTED
            where.append((replace(clause[0], operands=(earlier,)),) if many else clause)
        else:
            where += earlier.where
            ordered = form.order or any(term.is_total for term in form.show) or form.group or form.ask
            form = replace(form, start=earlier.start, order=form.order if ordered else earlier.order)
    return replace(form, where=tuple(dict.fromkeys(where)))


def names_things(clause: Clause) -> bool:
    return all(
        test.term == ITSELF
        and test.comparison == "is"
        and not test.negated
        and isinstance(test.operands[0], Known)
        and test.operands[0].entities
        for test in clause
    )


def _known(test: Test) -> Known:
    assert isinstance(test.operands[0], Known)
    return test.operands[0]


def _picked(entities: list[int], form: Form) -> list[int]:
    picked = entities[: form.limit] if form.nth is None else entities[-1:] if form.nth == LAST else []
    if not (picked := picked or entities[(form.nth or 1) - 1 : form.nth]):
        raise NoForm("there are not so many")
    return picked


class _Writer:
    def __init__(self, catalog: Catalog, start: str, where: Sequence[Clause]) -> None:
        self.catalog, self.start = catalog, start
        self.filters = [clause[0] for clause in where if len(clause) == 1 and _is_plain(clause[0])]

    def all(self, clauses: Sequence[Clause]) -> Json | None:
        """Tests of different values behind one link to many things are about the same one of those things."""
        parts, rest = [], list(clauses)
        while rest:
            first, *rest = rest
            shared = _fork(first[0].term.path) if len(first) == 1 and _is_plain(first[0]) else ()
            together = [first] + [
                clause
                for clause in rest
                if shared and len(clause) == 1 and _is_plain(clause[0]) and _goes_with(first[0], clause[0], shared)
            ]
            if together[1:]:
                rest = [clause for clause in rest if clause not in together]
                parts.append({"path": self._through(shared, [clause[0] for clause in together]), "has": True})
            else:
                parts.append(self._any(first))
        return {"all": parts} if parts[1:] else parts[0] if parts else None

    def _any(self, clause: Clause) -> Json:
        parts = [self._test(test) for test in clause]
        if len(parts) == 1:
            return parts[0]
        constants = [part.get("one_of", [part.get("is")]) for part in parts]
        if len({test.term for test in clause}) == 1 and all(isinstance(own[0], str | int | float) for own in constants):
            return self.value(clause[0].term, False) | {"one_of": [one for own in constants for one in own]}
        return {"any": parts}

    def _through(self, path: Path, tests: Sequence[Test]) -> list[Any]:
        """A path whose last step keeps only the things that pass these tests of longer paths."""
        inner = [(replace(test, term=replace(test.term, path=test.term.path[len(path) :])),) for test in tests]
        *steps, last = _steps(path)
        where = _Writer(self.catalog, path[-1].targets[0], ()).all(inner)
        return [*steps, (last if isinstance(last, dict) else {"relation": last}) | {"where": where}]

    def _filtered(self, term: Term) -> list[Any]:
        """What is shown behind a link to many things belongs to those that the question picked."""
        shared = _fork(term.path)
        tests = [
            test
            for test in self.filters
            if shared and test.term.path[: len(shared)] == shared and test.term.path != term.path
        ]
        if not tests or term.repeat:
            return _steps(term.path, term.repeat)
        return [*self._through(shared, tests), *_steps(term.path[len(shared) :])]

    def value(self, term: Term, filtered: bool = True) -> Json:
        value: Json = {"aggregate": term.aggregate} if term.aggregate else {}
        over: Path = ()
        if term.each:
            paths = [operand.path for operand in term.operands] or [term.path]
            over = paths[0][: max((at + 1 for at, field in enumerate(paths[0]) if _is_many(field)), default=0)]
            over = over or (paths[0] if term.aggregate == "count" else paths[0][:-1])
            if not over or any(path[: len(over)] != over for path in paths):
                raise NoForm("nothing to aggregate for each thing")
            value["over"] = self._filtered(Term(over, term.repeat)) if filtered else _steps(over, term.repeat)
        if term.operator:
            operands = [replace(operand, path=operand.path[len(over) :]) for operand in term.operands]
            return value | {term.operator: [self.value(operand, filtered and not over) for operand in operands]}
        path = (
            self._filtered(term) if filtered and not over else _steps(term.path[len(over) :], term.repeat and not over)
        )
        return value | ({"path": path} if path or term.aggregate != "count" else {}) | _part(term.part)

    def _test(self, test: Test) -> Json:
        value, comparison = self.value(test.term, filtered=False), test.comparison
        if comparison == "has":
            return value | {"has": not test.negated}
        sides = [self._operand(test, operand) for operand in test.operands]
        if any(isinstance(operand, Literal) and operand.kind == "month" for operand in test.operands):
            value |= _part("month" if test.term.field and test.term.field.kind == "date" else "")
        negated = test.negated
        if comparison == "between":
            condition = {"between": [sides[0][0], sides[1][-1]]}
        elif len(sides[0]) == 1:
            condition = {comparison: sides[0][0]}
        elif comparison in ("is", "is_not"):
            condition = {"between" if isinstance(test.operands[0], Literal) else "one_of": sides[0]}
            negated = negated != (comparison == "is_not")
        elif isinstance(test.operands[0], Literal):
            condition = {comparison: sides[0][comparison in ("above", "at_most")]}
        else:
            raise NoForm("a comparison with several values")
        return {"not": value | condition} if negated else value | condition

    def _operand(self, test: Test, operand: Operand) -> list[Any]:
        """One constant, value or sub-query; the constants of a set; or the two ends of a period."""
        field = test.term.field
        kind = "number" if test.term.part or test.term.aggregate == "count" else field.kind if field else "link"
        kind = "number" if test.term.operator else kind
        if isinstance(operand, bool):
            return [operand]
        if isinstance(operand, Term):
            return [self.value(operand, filtered=False)]
        if isinstance(operand, Form):
            return [{"query": query_of(operand, self.catalog)}]
        if isinstance(operand, Literal):
            column = self.catalog.column(field) if field and field.kind == kind else None
            return constants_of(operand, "text" if test.comparison in _TEXTUAL else kind, column)
        if operand.form and max(len(operand.entities), len(operand.cells)) > LISTED:
            return [{"query": query_of(operand.form, self.catalog)}]
        if kind == "link" and operand.entities and test.comparison in ("is", "is_not"):
            return [self.catalog.graph.ids[entity] for entity in operand.entities]
        if not (cells := [cell for cell in dict.fromkeys(operand.cells) if cell is not None]):
            raise NoForm("no value to compare with")
        return [str(cell) for cell in cells] if test.comparison in _TEXTUAL else cells


_TEXTUAL = ("contains", "starts_with", "ends_with")


def _part(part: str) -> Json:
    return {"part": part} if part else {}


def _is_plain(test: Test) -> bool:
    """Whether one related thing can pass it by itself."""
    term = test.term
    negative = test.negated or (test.comparison == "is_not" and len(term.path) <= len(_fork(term.path)))
    compares_paths = any(isinstance(operand, Term) for operand in test.operands)
    return not (negative or compares_paths or term.aggregate or term.operator or term.repeat)


def _is_many(field: Field) -> bool:
    return field.is_link and field.about is not None and (field.about.many or field.about.backwards)


def _fork(path: Path) -> Path:
    """The path as far as its first link to many things, or to a fact with qualifiers."""
    for at, field in enumerate(path):
        if field.targets and (_is_many(field) or (field.about and field.about.qualifiers)):
            return path[: at + 1]
    return ()


def _goes_with(first: Test, other: Test, shared: Path) -> bool:
    """Two tests that exclude each other need two different things: "with both Ann and Bo"."""
    return other.term.path[: len(shared)] == shared and not first.excludes(other)


def _steps(path: Path, repeat: bool = False) -> list[Any]:
    steps: list[Any] = []
    for field in path:
        step: Json = {"of": field.targets[0]} if field.narrowed else {}
        if repeat and not set(field.owners).isdisjoint(field.targets):
            step, repeat = step | {"repeat": True}, False
        steps.append({"relation": field.name} | step if step else field.name)
    return steps
