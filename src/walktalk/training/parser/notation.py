"""Reading the forms that worlds are labelled with. docs/worlds.md describes the notation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from walktalk.graph.labels import loose_key
from walktalk.query import Result, run
from walktalk.understand.literals import literals
from walktalk.understand.parse import Exchange
from walktalk.understand.parser.catalog import Catalog, Field, Path
from walktalk.understand.parser.form import (
    ITSELF,
    LAST,
    Clause,
    Form,
    Known,
    Label,
    NoForm,
    Operand,
    Term,
    Test,
    implied,
    naming,
)
from walktalk.understand.parser.referents import answer_of, things_of
from walktalk.understand.parser.to_query import inlined, query_of

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|(?:`[^`]*`|[\w~@.:]|(?<=[\w`])[*#%-](?=\w)|(?<=[\w`])\*)+|[!<>]=|\S')
_STEP = re.compile(r"([~@]?)(?:`([^`]*)`|([^.:*`]+))(?::(?:`([^`]*)`|(\w+)))?(\*?)\.?")
_COMPARISONS = {"=": "is", "!=": "is_not", ">": "above", "<": "below", ">=": "at_least", "<=": "at_most"}
_COMPARISONS |= {"BETWEEN": "between", "CONTAINS": "contains", "STARTS": "starts_with", "ENDS": "ends_with"}
_AGGREGATES = {"COUNT": "count", "SUM": "sum", "AVG": "average", "MIN": "minimum", "MAX": "maximum"}
_OPERATORS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}
_REFERENCE = re.compile(r"(THOSE|ANSWER)([23]?)")
_PLAIN = ("MORE", "HELP", "COURTESY", "UNSUPPORTED")
_STANCES = ("LIKE", "DISLIKE", "SEEN")
_ABOUT = ("WHY", "CONNECTION", "COMMON", "COMPARISON")


@dataclass(frozen=True)
class Turn:
    """A labelled message, with the whole form that it comes to and that form's result.

    Those of a remark, a suggestion or a comparison give the things that the next message may refer to.
    """

    text: str
    label: Label
    form: Form | None = None
    result: Result | None = None
    suggested: bool = False

    @property
    def exchange(self) -> Exchange:
        return Exchange(self.text, self.result.query if self.result else None, self.result, self.suggested)


def exchanges(turns: Sequence[Turn]) -> list[Exchange]:
    """What turns leave for the next one: nothing, if they were neither about some things nor declined."""
    return [
        turn.exchange for turn in turns if turn.result or turn.label.intent in ("missing", "unknown", "unsupported")
    ]


def take(text: str, written: str, earlier: Sequence[Turn], catalog: Catalog, now: datetime) -> Turn:
    """Read a form and run it. Turns with no query do not count as turns to go back over."""
    answered = [turn for turn in earlier if turn.form]
    reader = _Reader(text, written, answered, catalog, now)
    label = reader.label()
    if label.intent not in ("question", "profile"):
        suggested = bool(reader.offered) or label.intent == "suggestion"
        fitting = _an_offer(label, answered, catalog, now) if suggested else _named(label)  # this checks its form
        things = reader.offered or fitting
        if not (types := catalog.types_of(things)):
            return Turn(text, label)
        things = [entity for entity in things if types[0] in catalog.schema.types_of(entity)]
        form = Form(types[0], (naming(Known(tuple(things), tuple(catalog.graph.names[one] for one in things))),))
        return Turn(text, label, form, run(catalog.graph, query_of(form, catalog), now=now), suggested)
    assert label.form is not None
    last = answered[-1].form if label.again else None
    form = inlined(last, catalog).changed(label.form) if last else label.form
    return Turn(text, label, form, run(catalog.graph, query_of(form, catalog), now=now))


def _named(label: Label) -> list[int]:
    known = [*(known for _, known in label.stances), *label.subjects * (label.intent != "why")]
    return list(dict.fromkeys(entity for one in known for entity in one.entities))


def _an_offer(label: Label, earlier: Sequence[Turn], catalog: Catalog, now: datetime) -> list[int]:
    """Some new thing of the kind that is wanted."""
    told = [*_named(label), *(e for turn in earlier[::-1] if turn.result for e in turn.result.entities[:3].tolist())]
    kinds = [turn.form.start for turn in earlier[::-1] if turn.suggested and turn.form]
    kinds += [name for name in catalog.types_of(told[:1]) if len(catalog.fields_of(name)) > 3]
    form = label.form or Form(next(iter(kinds), max(catalog.types, key=lambda name: len(catalog.fields_of(name)))))
    fitting = run(catalog.graph, query_of(form, catalog), now=now).entities.tolist()
    fitting = fitting or catalog.schema.members(form.start).tolist()
    return sorted(fitting, key=lambda entity: entity in told)[: form.limit or 1]


class _Reader:
    def __init__(self, text: str, written: str, earlier: Sequence[Turn], catalog: Catalog, now: datetime) -> None:
        self.text, self.earlier, self.catalog, self.now = text, earlier, catalog, now
        self.tokens = _TOKEN.findall(written)[::-1]
        self.offered: list[int] = []

    @property
    def next(self) -> str:
        return str(self.tokens[-1]) if self.tokens else ""

    def pop(self) -> str:
        if not self.tokens:
            raise NoForm("the form ends too soon")
        return str(self.tokens.pop())

    def skips(self, token: str) -> bool:
        return self.next == token and bool(self.pop())

    def expect(self, token: str) -> None:
        if not self.skips(token):
            raise NoForm(f"expected {token}, not {self.next!r}")

    def label(self) -> Label:
        if self.next in _PLAIN:
            label = Label(self.pop().lower())
        elif self.next in ("REMARK", "SUGGESTION"):
            label = self._tastes(Label(self.pop().lower()))
        elif self.next in _ABOUT:
            label = Label(self.pop().lower(), subjects=self._objects())
        elif self.next in ("MISSING", "UNKNOWN"):
            label = Label(self.pop().lower(), words=self._quoted())
            if label.words.casefold() not in self.text.casefold():
                raise NoForm(f"{label.words!r} is not in the message")
        else:
            intent = "profile" if self.skips("PROFILE") else "question"
            label = Label(intent, again=self.next == "AGAIN")
            label = replace(label, form=self._form())
        if self.tokens:
            raise NoForm(f"unexpected {self.next!r}")
        return label

    def _tastes(self, label: Label) -> Label:
        while self.next:
            word = self.pop()
            if word in _STANCES:
                label = replace(label, stances=(*label.stances, *((word.lower(), one) for one in self._objects())))
            elif word == "ANY":
                name = self.pop().strip("`")
                if not (fields := [field for field in self.catalog.fields if field.name == name]):
                    raise NoForm(f"no column is called {name!r}")
                label = replace(label, lifted=(*label.lifted, fields[0]))
            elif word == "FOR" and label.intent == "suggestion" and self.next != "AGAIN":
                form = self._form()
                if form.show or form.group or form.ask or form.nth:
                    raise NoForm("a suggestion has only WHERE, ORDER and LIMIT")
                label = replace(label, form=form)
            elif word == "OFFERS":
                self.offered = [entity for one in self._objects() for entity in one.entities[:1]]
            else:
                raise NoForm(f"unexpected {word!r}")
        return label

    def _objects(self) -> tuple[Known, ...]:
        """One or more names, cells and references."""
        found = [self._reference() if _REFERENCE.fullmatch(self.next) else self._entity(self._quoted(), [])]
        more = self.next.startswith('"') or _REFERENCE.fullmatch(self.next)
        return (*found, *(self._objects() if more else ()))

    def _quoted(self) -> str:
        if not self.next.startswith('"'):
            raise NoForm(f"expected words in quotes, not {self.next!r}")
        return re.sub(r"\\(.)", r"\1", self.pop()[1:-1])

    def _start(self) -> Form:
        if _REFERENCE.fullmatch(self.next):
            word, known = self.next, self._reference()
            own = known.form.start if known.form and not known.form.show else None
            if not known.entities or not (start := own or next(iter(self.catalog.types_of(known.entities)), None)):
                raise NoForm(f"{word} has no things of a type: it is {list(known.cells)[:3]}")
            return Form(start, (naming(known),))
        if self.skips("AGAIN"):
            if not self.earlier or not self.earlier[-1].form:
                raise NoForm("there is no earlier query")
            start = self.earlier[-1].form.start
        elif (start := self.pop().strip("`")) not in self.catalog.family:
            raise NoForm(f"no type is called {start!r}")
        named: Clause = ()
        while self.next.startswith('"'):
            named += naming(self._entity(self._quoted(), [start]))
        return Form(start, (named,) if named else ())

    def _form(self) -> Form:
        form = self._start()
        start = form.start
        while self.next and self.next not in (")", "OFFERS", "ANY", *_STANCES):
            match self.pop():
                case "WHERE":
                    form = replace(form, where=form.where + self._clauses(start))
                case "HAVING":
                    form = replace(form, having=self._clauses(start))
                case "ASK":
                    form = replace(form, ask=self._clauses(start))
                case "GROUP":
                    form = replace(form, group=self._terms(start))
                case "SHOW":
                    form = replace(form, show=self._terms(start))
                case "ORDER" | ",":
                    form = replace(form, order=(*form.order, (self._term(start), self.skips("DESC"))))
                    self.skips("ASC")
                case "LIMIT":
                    form = replace(form, limit=self._count())
                case "NTH":
                    form = replace(form, nth=LAST if self.skips("LAST") else self._count())
                case "DISTINCT":
                    form = replace(form, distinct=True)
                case other:
                    raise NoForm(f"unexpected {other!r}")
        return form

    def _count(self) -> int:
        if not self.next.isdigit():
            raise NoForm(f"expected digits, not {self.next!r}")
        return int(self.pop())

    def _terms(self, start: str) -> tuple[Term, ...]:
        terms = [self._term(start)]
        while self.skips(","):
            terms.append(self._term(start))
        return tuple(terms)

    def _term(self, start: str) -> Term:
        left = self._simple(start)
        if self.next not in _OPERATORS:
            return left
        return Term(operator=_OPERATORS[self.pop()], operands=(left, self._simple(start)))

    def _simple(self, start: str) -> Term:
        word = self.pop()
        if word in _AGGREGATES or word in ("YEAR", "MONTH", "AGE"):
            inner, each = ITSELF, self.next == "["
            if self.skips("(") or self.skips("["):
                inner = self._term(start)
                self.expect("]" if each else ")")
            if inner.aggregate:
                raise NoForm("an aggregate of an aggregate")
            if word in _AGGREGATES:
                return replace(inner, aggregate=_AGGREGATES[word], each=each)
            return replace(inner, part=word.lower())
        steps = [] if word == "SELF" else _STEP.findall(word)
        paths = self._paths(start, steps, ())
        if paths[1:]:  # there and back again
            paths = [path for path in paths if start in path[-1].targets] or paths
        if len(paths) != 1:
            choices = ", ".join(field.name for field in self.catalog.fields_of(start) if field.name)
            raise NoForm(
                f"{word} leads to several types; write the step as ~link:type"
                if paths
                else f"{word} is no path from {start}, which has {choices}"
            )
        return Term(paths[0], repeat=any(step[-1] for step in steps))

    def _paths(self, start: str | None, steps: Sequence[tuple[str, ...]], before: Path) -> list[Path]:
        if not steps:
            return [before]
        sign, quoted, bare, quoted_type, bare_type, _ = steps[0]
        name, wanted = sign + (quoted or bare), quoted_type or bare_type
        if sign == "@":
            own = [f for f in self.catalog.fields if before and f.qualifies == before[-1].name.lstrip("~")]
        else:
            own = self.catalog.fields_of(start) if start else []
        fields = [field for field in own if field.name == name] or [
            field for field in own if loose_key(field.name) == loose_key(name)
        ]
        if not fields and start and name in ("name", "SELF", self.catalog.itself[start].column_name) and not steps[1:]:
            return [before]
        return [
            path
            for field in fields
            if not wanted or wanted in field.targets
            for path in self._paths(self.catalog.end_of("", (field,)), steps[1:], (*before, field))
        ]

    def _clauses(self, start: str) -> tuple[Clause, ...]:
        clauses = [[self._test(start)]]
        while self.next in ("AND", "OR"):
            clauses += [[]] * (self.pop() == "AND")
            clauses[-1].append(self._test(start))
        return tuple(map(tuple, clauses))

    def _test(self, start: str) -> Test:
        negated = self.skips("NOT")
        if self.skips("HAS"):
            return Test(self._term(start), "has", (), negated)
        term = self._term(start)
        if self.next not in _COMPARISONS:
            raise NoForm(f"expected a comparison, not {self.next!r}")
        comparison = _COMPARISONS[self.pop()]
        operands = tuple(self._operand(start, term, comparison) for _ in range(1 + (comparison == "between")))
        if negated and comparison == "is":
            comparison, negated = "is_not", False
        return Test(term, comparison, operands, negated)

    def _operand(self, start: str, term: Term, comparison: str) -> Operand:
        if self.next in ("TRUE", "FALSE"):
            return self.pop() == "TRUE"
        if _REFERENCE.fullmatch(self.next):
            return self._reference()
        if self.skips("("):
            form = self._form()
            self.expect(")")
            return form
        if not self.next.startswith('"'):
            return self._term(start)
        words, field = self._quoted(), term.field
        if comparison in ("contains", "starts_with", "ends_with"):
            return Known(cells=(words,))
        if not (term.part or term.operator or term.aggregate == "count"):
            if field is None or field.is_link:
                return self._entity(words, field.targets if field else [start])
            if field.kind in ("text", "truth"):
                return self._cell(words, field)
        at = self.text.casefold().find(words.casefold())
        found = [one for one in literals(self.text, self.now) if one.start < at + len(words) and at < one.end]
        alone = [(one.number, one.days) for one in literals(words, self.now)]
        same = [one for one in literals(self.text, self.now) if (one.number, one.days) in alone]
        implicit = [one for one in implied(self.now) if (one.number, one.days) in alone and " " not in words]
        if not (fitting := [one for one in same if one in found] or same or implicit or (found if at >= 0 else [])):
            raise NoForm(f"{words!r} is not a number, date or period that the message spells out")
        return max(fitting, key=lambda one: one.end - one.start)

    def _cell(self, words: str, field: Field) -> Known:
        cells = [text for text in self.catalog.column(field).texts if text.casefold() == words.casefold()]
        if not cells:
            raise NoForm(f"{field.name} has no cell {words!r}")
        return Known(tuple(self.catalog.graph.find(cells[0])[:1]), (cells[0],))

    def _entity(self, name: str, types: Sequence[str]) -> Known:
        graph, family = self.catalog.graph, self.catalog.family
        wanted = {family[own] for own in types}
        found = [
            entity
            for key in (*(f"{own}/{name}" for own in types or self.catalog.types), name)
            for entity in (*graph.find(key), *graph.find_any_case(key))
            if not wanted or not wanted.isdisjoint(family[own] for own in graph.schema.types_of(entity))
        ]
        if not found:
            raise NoForm(f"no {' or '.join(types) or 'thing or cell'} is called {name!r}")
        entities = tuple(entity for entity in dict.fromkeys(found) if graph.names[entity] == graph.names[found[0]])
        return Known(entities, (graph.names[found[0]],))

    def _reference(self) -> Known:
        word = self.pop()
        back = int(word[-1]) if word[-1].isdigit() else 1
        if len(self.earlier) < back:
            raise NoForm(f"there is no earlier query for {word}")
        turn = self.earlier[-back]
        assert turn.form is not None
        assert turn.result is not None
        known = (things_of if word.startswith("THOSE") else answer_of)(turn.form, turn.result, self.catalog)
        if not (known.entities or known.cells):
            raise NoForm(f"{word} is empty: the earlier query found nothing")
        return known
