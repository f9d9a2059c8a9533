"""From a query to its form: for a follow-up to change, and for the labels that are made from SQL."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from walktalk.graph.kinds.decide import TRUTHS
from walktalk.query.types import ARITHMETIC, COMPARISONS, QUALIFIER
from walktalk.understand.literals import Literal
from walktalk.understand.parser.catalog import KEY_SUFFIX, Catalog, Path
from walktalk.understand.parser.form import ITSELF, Clause, Form, Known, NoForm, Operand, Term, Test, naming

Json = Mapping[str, Any]


def form_of(query: Json, catalog: Catalog) -> Form:
    """`query` is what `Query.to_json` gives. Conditions inside a path's steps become tests of the form."""
    graph = catalog.graph
    entities = tuple(entity for key in query.get("entities", ()) for entity in graph.find(key))
    start = catalog.schema.find_type(query["of"]).name if "of" in query else None
    start = start or next(iter(catalog.types_of(entities)), None)
    if start is None or ("path" in query and query.keys() - {"entities", "path", "at"}):
        raise NoForm("the things have no one type")
    reader = _Reader(catalog, start)
    named = (naming(Known(entities, tuple(graph.names[entity] for entity in entities))),) if entities else ()
    shown = [{"path": query["path"]}] if "path" in query else query.get("show", ())
    nth = query["offset"] + 1 if query.get("offset") and query.get("limit") == 1 else None
    show = tuple(map(reader.term, shown))
    return Form(
        start,
        (*named, *reader.clauses(query.get("where"))),
        tuple(map(reader.term, query.get("group", ()))),
        reader.clauses(query.get("having")),
        tuple((reader.term(key), key.get("descending", False)) for key in query.get("order", ())),
        None if nth else query.get("limit"),
        nth,
        () if show == (ITSELF,) and "group" not in query else show,
        query.get("distinct", False),
        reader.clauses(query.get("ask")),
    )


class _Reader:
    def __init__(self, catalog: Catalog, start: str) -> None:
        self.catalog, self.start = catalog, start

    def term(self, value: Json, before: Path = ()) -> Term:
        if "query" in value or "value" in value:
            raise NoForm("a query or an aggregate as a value")
        over = self._path(value.get("over", ()), before)
        term = Term(aggregate=value.get("aggregate", ""), each="over" in value, part=value.get("part", ""))
        if operator := next((name for name in ARITHMETIC if name in value), None):
            if len(value[operator]) != 2 or not all(isinstance(operand, Mapping) for operand in value[operator]):
                raise NoForm("arithmetic on constants, or on three values")
            return replace(term, operator=operator, operands=tuple(self.term(one, over) for one in value[operator]))
        steps = [*value.get("over", ()), *value.get("path", ())]
        repeat = any(isinstance(step, Mapping) and step.get("repeat") for step in steps)
        return replace(term, path=self._path(value.get("path", ()), over), repeat=repeat)

    def _path(self, steps: Sequence[Any], path: Path) -> Path:
        for step in steps:
            name, of = (step["relation"], step.get("of")) if isinstance(step, Mapping) else (step, None)
            path += self._step(path, name, of)
        return path

    def _step(self, path: Path, name: str, of: str | None) -> Path:
        catalog = self.catalog
        if name.startswith(QUALIFIER):
            own = [field for field in catalog.fields if path and field.qualifies == path[-1].name.lstrip("~")]
        elif (here := catalog.end_of(self.start, path)) is None:
            raise NoForm("a step from a plain value")
        elif name == catalog.itself[here].column_name:
            return ()
        elif name.endswith(KEY_SUFFIX) and (keyed := self._foreign_key(here, name)):
            return keyed
        else:
            own = catalog.fields_of(here)
        for field in own:
            if field.name == name and (of is None or not field.narrowed or of in field.targets):
                return (field,)
        raise NoForm(f"no field is called {name!r}")

    def _foreign_key(self, here: str, name: str) -> Path:
        """A foreign key's value is the key of what its link leads to."""
        catalog, names = self.catalog, list(self.catalog.schema.properties(here))
        before = names[names.index(name) - 1] if name in names else None
        link = next((field for field in catalog.fields_of(here) if field.name == before and field.targets), None)
        return () if link is None else (link, *catalog.keys_of(link))

    def clauses(self, condition: Json | None, before: Path = ()) -> tuple[Clause, ...]:
        if condition is None:
            return ()
        if "all" in condition:
            return tuple(clause for part in condition["all"] for clause in self.clauses(part, before))
        if "any" in condition:
            parts = [self.clauses(part, before) for part in condition["any"]]
            if any(len(part) != 1 for part in parts):
                raise NoForm("all within any")
            return (tuple(test for part in parts for test in part[0]),)
        if "not" in condition:
            return _negated(self.clauses(condition["not"], before))
        steps = condition.get("path", ())
        inner = tuple(
            clause
            for at, step in enumerate(steps)
            if isinstance(step, Mapping) and "where" in step
            for clause in self.clauses(step["where"], self._path(steps[: at + 1], before))
        )
        term = self.term(condition, before)
        comparison = next(name for name in COMPARISONS if name in condition)
        given = condition[comparison]
        if comparison == "has":
            held = inner or ((Test(term, "has"),),)
            return held if given else _negated(held)
        if comparison == "one_of":
            return (*inner, tuple(Test(term, "is", (self._operand(term, one, "is", before),)) for one in given))
        sides = given if comparison == "between" else [given]
        return (*inner, (Test(term, comparison, tuple(self._operand(term, one, comparison, before) for one in sides)),))

    def _operand(self, term: Term, given: Any, comparison: str, before: Path) -> Operand:
        field, graph = term.field, self.catalog.graph
        if isinstance(given, Mapping):
            return form_of(given["query"], self.catalog) if "query" in given else self.term(given, before)
        if isinstance(given, bool):
            return given
        if field and field.kind == "truth" and not term.aggregate and str(given).lower() in TRUTHS:
            return bool(TRUTHS[str(given).lower()])
        if not isinstance(given, str):
            return Literal(0, 0, "number", given)
        if comparison not in ("is", "is_not") or (field and field.kind not in ("link", "text")):
            return Known(cells=(given,))
        found = [*dict.fromkeys((*graph.find(given), *graph.find_any_case(given)))]
        if field is None or field.targets:
            family = self.catalog.family
            wanted = {family[name] for name in (field.targets if field else [self.start])}
            found = [entity for entity in found if wanted & {family[name] for name in graph.schema.types_of(entity)}]
            return Known(tuple(found), (graph.names[found[0]] if found else given,))
        return Known(tuple(entity for entity in found if not graph.schema.types_of(entity))[:1], (given,))


def _negated(clauses: tuple[Clause, ...]) -> tuple[Clause, ...]:
    if len(clauses) != 1:
        raise NoForm("not of several conditions")
    opposite = {"is": "is_not", "is_not": "is"}
    return tuple(
        (replace(test, comparison=opposite[test.comparison]),)
        if test.comparison in opposite
        else (replace(test, negated=not test.negated),)
        for test in clauses[0]
    )
