"""The sequences that the decoder may write, and what they mean.

An action is a keyword or a pointer at a node of the scene. `Grammar.label` is a generator: it yields the actions that
may come next, is sent the one chosen, and returns the meaning. So one piece of code masks the decoder and reads it.

A path is written as its last field. The way there is the shortest, unless VIA names a link to go through.
"""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from datetime import datetime
from enum import IntEnum
from functools import cache
from typing import TypeVar

from walktalk.understand.literals import Literal
from walktalk.understand.parser.candidates import ORDERED, Candidate
from walktalk.understand.parser.catalog import Catalog, Field, Path
from walktalk.understand.parser.features import Scene
from walktalk.understand.parser.form import (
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


class K(IntEnum):
    """The keywords. Their numbers are rows of the weights."""

    MORE, HELP, COURTESY, REMARK, SUGGESTION, UNSUPPORTED, MISSING, UNKNOWN, PROFILE, AGAIN = range(10)
    SHOW, WHERE, GROUP, HAVING, ASCENDING, DESCENDING, LIMIT, NTH, DISTINCT, ASK, END, OR, NOT = range(10, 23)
    COUNT, SUM, AVERAGE, MINIMUM, MAXIMUM, EACH, YEAR, MONTH, AGE, VIA, REPEAT = range(23, 34)
    ADD, SUBTRACT, MULTIPLY, DIVIDE = range(34, 38)
    IS, IS_NOT, ABOVE, BELOW, AT_LEAST, AT_MOST, BETWEEN, CONTAINS, STARTS_WITH, ENDS_WITH, HAS = range(38, 49)
    TRUE, FALSE, ZERO, ONE, TODAY, LAST, QUERY, FIELD, ALL, BEGIN = range(49, 59)
    LIKE, DISLIKE, SEEN, ANY, FOR, WHY, CONNECTION, COMMON, COMPARISON = range(59, 68)


KEYWORDS = len(K)  # a pointer at node n is the action KEYWORDS + n
PLAIN = (K.MORE, K.HELP, K.COURTESY, K.UNSUPPORTED)
OPEN = (K.REMARK, K.SUGGESTION)
STANCES = (K.LIKE, K.DISLIKE, K.SEEN)
ABOUT = (K.WHY, K.CONNECTION, K.COMMON, K.COMPARISON)
AGGREGATES = (K.COUNT, K.SUM, K.AVERAGE, K.MINIMUM, K.MAXIMUM)
PARTS = (K.YEAR, K.MONTH, K.AGE)
OPERATORS = (K.ADD, K.SUBTRACT, K.MULTIPLY, K.DIVIDE)
RANGES = (K.ABOVE, K.BELOW, K.AT_LEAST, K.AT_MOST, K.BETWEEN)
TEXTUAL = (K.CONTAINS, K.STARTS_WITH, K.ENDS_WITH)
IMPLIED = (K.ZERO, K.ONE, K.TODAY)
CLAUSES = (K.SHOW, K.WHERE, K.GROUP, K.HAVING, K.ASCENDING, K.DESCENDING, K.LIMIT, K.NTH, K.DISTINCT, K.ASK, K.END)
PROFILE_CLAUSES = tuple(own for own in CLAUSES if own not in (K.SHOW, K.ASK, K.DISTINCT))
WISH_CLAUSES = (K.WHERE, K.ASCENDING, K.DESCENDING, K.LIMIT, K.END)
MOST_VIAS = 3

T = TypeVar("T")
Steps = Generator[Sequence[int], int, T]
Follows = Callable[[Term], Sequence[int]]


@cache
def said(keyword: int) -> str:
    return K(keyword).name.lower()


class Grammar:
    def __init__(self, scene: Scene, catalog: Catalog, now: datetime) -> None:
        self.scene, self.catalog = scene, catalog
        self.words = range(KEYWORDS, KEYWORDS + scene.first_type)
        self.types = dict(enumerate(scene.types, KEYWORDS + scene.first_type))
        self.fields = dict(enumerate(scene.fields, KEYWORDS + scene.first_field))
        self.candidates = dict(enumerate(scene.candidates, KEYWORDS + scene.first_candidate))
        self.implied = dict[int, Literal](zip(IMPLIED, implied(now), strict=True))
        self._things = [action for action, candidate in self.candidates.items() if candidate.types]
        self._of_family: dict[str, list[int]] = {}  # those of them that have a type of each family
        for action in self._things:
            for head in {catalog.family[name] for name in self.candidates[action].types}:
                self._of_family.setdefault(head, []).append(action)
        self._reached: dict[str, dict[int, Field]] = {}

    def label(self) -> Steps[Label]:
        """A pointer at a word says that nothing accounts for it."""
        again = [K.AGAIN] * (self.scene.context.form is not None)
        about = [K.PROFILE, *ABOUT] * bool(self._things)
        action = yield [*PLAIN, *OPEN, *about, *again, *self.words, *self.types, *self._things]
        if action in PLAIN:
            return Label(said(action))
        if action in OPEN:
            return (yield from self._tastes(Label(said(action))))
        if action in ABOUT:
            return (yield from self._subjects(Label(said(action))))
        if action in self.words:
            at = action - KEYWORDS
            return Label(said((yield [K.MISSING, K.UNKNOWN])), words=self.scene.message.surface(at, at + 1))
        if action == K.PROFILE:
            return Label("profile", (yield from self._form((yield [*self.types, *self._things]), PROFILE_CLAUSES)))
        return Label("question", (yield from self._form(action)), again=action == K.AGAIN)

    def objects(self) -> dict[int, Known]:
        """The things and cells that one can have a taste for."""
        values = {action: one.value for action, one in self.candidates.items()}
        return {action: value for action, value in values.items() if isinstance(value, Known) and value.entities}

    def _tastes(self, label: Label) -> Steps[Label]:
        objects, named = self.objects(), [action for action, field in self.fields.items() if field.name]
        wish = [K.FOR] * (label.intent == "suggestion" and bool(self.types))
        while (action := (yield [*STANCES * bool(objects), *[K.ANY] * bool(named), *wish, K.END])) != K.END:
            if action == K.FOR:
                return replace(label, form=(yield from self._form((yield [*self.types, *self._things]), WISH_CLAUSES)))
            if action == K.ANY:
                label = replace(label, lifted=(*label.lifted, self.fields[(yield named)]))
            else:
                label = replace(label, stances=(*label.stances, (said(action), objects.pop((yield list(objects))))))
        return label

    def _subjects(self, label: Label) -> Steps[Label]:
        objects = self.objects()
        while (action := (yield [*objects, *[K.END] * bool(label.subjects)])) != K.END:
            label = replace(label, subjects=(*label.subjects, objects.pop(action)))
        return label

    def _form(self, action: int, clauses: Sequence[int] = CLAUSES, inner: bool = False) -> Steps[Form]:
        again, earlier, named = action == K.AGAIN, self.scene.context.form, list[Candidate]()
        if again and earlier:
            start = earlier.start
        elif action in self.types:
            start = self.types[action]
        else:
            start, named = self.candidates[action].types[0], [self.candidates[action]]
        clauses = [own for own in clauses if not inner or own != K.ASK]
        while True:
            more = [own for own in self._members(start) if self.candidates[own] not in named] * bool(again or named)
            if (action := (yield [*more, *self._next(clauses, Form(start), again)])) not in more:
                break
            named.append(self.candidates[action])
        things = tuple(test for one in named if isinstance(one.value, Known) for test in naming(one.value))
        form = Form(start, (things,) if things else ())
        while action != K.END:
            # Clauses come in one order, and the two directions of sorting share their place in it.
            first = K.ASCENDING if action == K.DESCENDING else K.DISTINCT if action in (K.LIMIT, K.NTH) else action
            clauses = [own for own in clauses if own >= first + (action == K.DISTINCT)]
            form, action = yield from self._clause(form, action, clauses, again, inner)
        return form

    def _members(self, start: str) -> list[int]:
        return self._of_family.get(self.catalog.family[start], [])

    def _next(self, clauses: Sequence[int], form: Form, again: bool) -> list[int]:
        barred = {K.HAVING} if not (form.group or again) else set()
        barred |= {K.ASK} if form.show or form.group or form.order or form.is_cut else set()
        return [own for own in clauses if own not in barred]

    def _clause(
        self, form: Form, keyword: int, clauses: Sequence[int], again: bool, inner: bool
    ) -> Steps[tuple[Form, int]]:
        """One clause, and the keyword of the next."""
        if keyword in (K.WHERE, K.HAVING, K.ASK):
            clause: Clause = ()
            action = int(K.OR)
            while action == K.OR:
                test, action = yield from self._test(form.start, [K.OR, *self._next(clauses, form, again)], inner)
                clause += (test,)
            return replace(form, **{said(keyword): (*getattr(form, said(keyword)), clause)}), action  # type: ignore[arg-type]
        if keyword in (K.LIMIT, K.NTH):
            counts = {
                action: int(one.value.number)
                for action, one in self.candidates.items()
                if isinstance(one.value, Literal) and one.value.kind in ("number", "ordinal") and one.value.number
                if one.value.number >= 1
            } | ({K.ONE: 1} if keyword == K.LIMIT else {K.ONE: 1, K.LAST: LAST})
            count = counts[(yield list(counts))]
            form = replace(form, limit=count) if keyword == K.LIMIT else replace(form, nth=count)
            return form, (yield self._next(clauses, form, again))
        if keyword == K.DISTINCT:
            return replace(form, distinct=True), (yield self._next(clauses, form, again))
        first = yield [*self._term_starts(form.start), *[K.ALL] * (keyword == K.SHOW and not form.show)]
        if first == K.ALL:
            form = replace(form, show=tuple(map(Term, self.catalog.columns_of(form.start))))
            return form, (yield self._next(clauses, form, again))
        shaped = replace(form, group=(Term(),)) if keyword == K.GROUP else replace(form, show=(Term(),))
        term, action = yield from self._term(form.start, lambda _: self._next(clauses, shaped, again), first)
        if keyword == K.SHOW:
            return replace(form, show=(*form.show, term)), action
        if keyword == K.GROUP:
            return replace(form, group=(*form.group, term)), action
        return replace(form, order=(*form.order, (term, keyword == K.DESCENDING))), action

    def _reachable(self, start: str) -> dict[int, Field]:
        if start not in self._reached:
            catalog, routes = self.catalog, self.catalog.routes_from(start)
            self._reached[start] = {
                action: field
                for action, field in self.fields.items()
                if (catalog.family[field.owners[0]] in routes if field.name else field is catalog.itself[start])
            }
        return self._reached[start]

    def _term(self, start: str, follows: Follows, action: int | None = None) -> Steps[tuple[Term, int]]:
        """A term and the action after it, which is one of `follows(term)`. `action` is its first, if that is chosen."""
        fields, term = self._reachable(start), Term()
        if action is None:
            action = yield self._term_starts(start)
        if action == K.EACH:
            term, action = Term(each=True), (yield AGGREGATES)
        if action in AGGREGATES:
            term = replace(term, aggregate=said(action))
            if action != K.COUNT:
                fields = {own: field for own, field in fields.items() if field.kind in (*ORDERED, "truth")} or fields
            action = yield [*fields, *PARTS, *OPERATORS]
        if action in OPERATORS:
            left, after = yield from self._term(start, lambda _: self._term_starts(start))
            whole = replace(term, operator=said(action))
            right, after = yield from self._term(start, lambda _: follows(whole), after)
            return replace(whole, operands=(left, right)), after
        if action in PARTS:
            term = replace(term, part=said(action))
            action = yield [own for own, field in fields.items() if field.kind in ("date", "year")]
        waypoints = [fields[action]]
        links = [own for own, field in self._reachable(start).items() if field.targets]
        while True:
            term = replace(term, path=self._path(start, waypoints))
            further = [K.VIA] * bool(links and waypoints[0].name and len(waypoints) <= MOST_VIAS)
            further += [K.REPEAT] * any(not set(field.owners).isdisjoint(field.targets) for field in term.path)
            if (action := (yield [*further * (not term.repeat), *follows(term)])) == K.VIA:
                waypoints.append(self.fields[(yield links)])
            elif action == K.REPEAT:
                term = replace(term, repeat=True)
            else:
                return term, action

    def _term_starts(self, start: str) -> list[int]:
        return [*self._reachable(start), *AGGREGATES, K.EACH, *PARTS, *OPERATORS]

    def _path(self, start: str, waypoints: Sequence[Field]) -> Path:
        path: Path = ()
        for field in reversed(waypoints):
            if field.qualifies and path and path[-1].name.lstrip("~") == field.qualifies:
                path += (field,)
            elif (here := self.catalog.end_of(start, path)) and (route := self.catalog.route(here, field)) is not None:
                path += self._mirrored(path, route)
            else:
                raise NoForm("no route")
        return path

    def _mirrored(self, before: Path, route: Path) -> Path:
        """Where several links lead back and none is named, the way back is the way out."""
        rivals = self.catalog.rivals(route[0]) if before and route[1:] and not route[1].qualifies else []
        return (
            (next((link for link in rivals if link.is_reverse_of(before[-1])), route[0]), *route[1:])
            if rivals
            else route
        )

    def _test(self, start: str, follows: Sequence[int], inner: bool) -> Steps[tuple[Test, int]]:
        action = yield [K.NOT, *self._term_starts(start)]
        negated = action == K.NOT
        term, action = yield from self._term(start, _comparisons, None if negated else action)
        comparison, operands = action, list[Operand]()
        for left in reversed(range({K.HAS: 0, K.BETWEEN: 2}.get(K(comparison), 1))):
            choices = self.operands(start, term, comparison)
            nested = [K.QUERY] * (not inner) + [K.FIELD] if comparison not in (*TEXTUAL, K.BETWEEN) else []
            action = yield [*choices, *nested]
            if action == K.FIELD and not left:
                other, action = yield from self._term(start, lambda _: follows)
                return Test(term, said(comparison), (other,), negated), action
            if action == K.QUERY:
                operands.append((yield from self._form((yield [*self.types, *self._things]), inner=True)))
            else:
                operands.append(choices[action])
        return Test(term, said(comparison), tuple(operands), negated), (yield follows)

    def operands(self, start: str, term: Term, comparison: int) -> dict[int, Operand]:
        """The constants that a term can be compared with, by the action that picks each."""
        kind, message = _kind(term), self.scene.message
        values = {action: one.value for action, one in self.candidates.items()}
        if comparison in TEXTUAL:
            spans = {action: (action - KEYWORDS, action - KEYWORDS + 1) for action in self.words}
            spans |= {action: one.span for action, one in self.candidates.items() if one.span[1]}
            return {action: Known(cells=(message.surface(*span),)) for action, span in spans.items()}
        if kind == "truth":
            return {K.TRUE: True, K.FALSE: False}
        if kind in ORDERED:
            earlier = [own for own, one in self.candidates.items() if one.traits.get("referent") and not one.types]
            found = {own: value for own, value in values.items() if isinstance(value, Literal) or own in earlier}
            return {**found, **self.implied}
        if kind == "text" or (term.field and not term.field.targets):
            number = term.field.number if term.field else -1
            return {
                action: one.value
                for action, one in self.candidates.items()
                if number in one.holders or not (one.types or one.traits.get("quoted") or one.traits.get("dated"))
            }
        types = term.field.targets if term.field else (start,)
        held = [own for own, one in self.candidates.items() if term.field and term.field.number in one.holders]
        return {own: values[own] for own in (*(member for name in types for member in self._members(name)), *held)}


def _kind(term: Term) -> str:
    computed = term.part or term.operator or term.aggregate in ("count", "sum", "average")
    return "number" if computed else term.field.kind if term.field else "link"


def _comparisons(term: Term) -> list[int]:
    kind = _kind(term)
    return [K.IS, K.IS_NOT, *(RANGES if kind in ORDERED else TEXTUAL * (kind != "truth")), *[K.HAS] * bool(term.path)]
