"""From a label to the actions that the decoder should write for it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from walktalk.understand.literals import Literal
from walktalk.understand.parser.catalog import Catalog, Field, Path
from walktalk.understand.parser.context import identity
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
    terms_in,
)
from walktalk.understand.parser.grammar import ABOUT, KEYWORDS, OPEN, TEXTUAL, Grammar, K


class Unnamed(NoForm):
    """The label needs a value that is no candidate."""


def waypoints(start: str, path: Path, catalog: Catalog) -> list[Field]:
    """A path's last field, and then the links that lead the shortest routes along it, the last first.

    A link that has a rival is always named, since the network cannot know which of the two a route would take,
    unless it leads straight back the way that the path came.
    """

    def is_implied(at: int) -> bool:
        route, rest = catalog.route(str(catalog.end_of(start, path[:at])), path[-1]) or (), path[at:]
        returns = at and rest[1:] and route[1:] and not route[1].qualifies and rest[0].is_reverse_of(path[at - 1])
        if returns and rest[0] in catalog.rivals(route[0]):
            route, rest = route[1:], rest[1:]
        rivalled = any(catalog.rivals(link)[1:] for link in rest[:-1] if link.targets and not path[-1].qualifies)
        return not rivalled and route == rest

    found = [] if path else [catalog.itself[start]]
    while path:
        found.append(path[-1])
        path = path[: next(filter(is_implied, range(len(path))), len(path) - 1)]
    return found


def shows_all(form: Form, catalog: Catalog) -> bool:
    """Whether it shows every column of its table, as `SELECT *` does."""
    shown = {term.path[:1] for term in form.show if not (term.aggregate or term.operator)} | {()}
    return len(form.show) > 3 and not form.group and shown == {path[:1] for path in catalog.columns_of(form.start)}


def fields_in(form: Form | None, catalog: Catalog) -> set[Field]:
    """Those that the decoder points at."""
    form = replace(form, show=()) if form and shows_all(form, catalog) else form
    used = [(form.start, ITSELF), *terms_in(form)] if form else []
    return {field for start, term in used for field in waypoints(start, term.path, catalog)}


class Speller:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar, self.catalog = grammar, grammar.catalog
        self._fields = {field: action for action, field in grammar.fields.items()}

    def actions(self, label: Label) -> list[int]:
        if label.intent == "question" and label.form:
            return list(self._form(label.form, label.again))
        actions: list[int] = [K[label.intent.upper()]]
        for pointer, stance in self._objects([*label.stances, *(("", one) for one in label.subjects)]):
            actions += [K[stance.upper()], pointer] if stance else [pointer]
        for field in label.lifted:
            actions += [K.ANY, self._field(field)]
        if label.form:
            return [*actions, *[K.FOR] * (actions[0] in OPEN), *self._form(label.form)]
        return actions + [K.END] * (actions[0] in (*OPEN, *ABOUT))

    def _objects(self, stances: Sequence[tuple[str, Known]]) -> list[tuple[int, str]]:
        """Those of earlier turns first, and then in the order of the message. Each has one stance, the first."""
        found: dict[int, str] = {}
        for stance, known in stances:
            found.setdefault(self._constant(known, self.grammar.objects()), stance)
        return sorted(found.items(), key=lambda one: (self.grammar.candidates[one[0]].span, one[0]))

    def _field(self, field: Field) -> int:
        if field not in self._fields:
            raise NoForm("the field is not in the scene")
        return self._fields[field]

    def words(self, text: str) -> list[int]:
        """The pointers at these words of the message, leaving out its small ones."""
        message = self.grammar.scene.message
        start = message.text.casefold().find(text.casefold())
        inside = range(*message.span(start, start + len(text))) if start >= 0 else ()
        if not inside:
            raise NoForm("the missing words are not in the message")
        return [KEYWORDS + at for at in [at for at in inside if message.is_content[at]] or inside]

    def _form(self, form: Form, again: bool = False) -> Iterator[int]:
        where, named = list(form.where), list[int]()
        for clause in where:
            if all(_is_naming(test) for test in clause):
                choices = self.grammar.operands(form.start, ITSELF, K.IS)
                named = list(dict.fromkeys(self._constant(test.operands[0], choices) for test in clause))
                where.remove(clause)
                break
        yield from [K.AGAIN] if again else [] if named else [self._type(form.start)]
        yield from named
        everything = shows_all(form, self.catalog)
        yield from (K.SHOW, K.ALL) * everything
        for term in form.show if not everything and (form.show != (ITSELF,) or form.group or again) else ():
            yield from (K.SHOW, *self._term(form.start, term))
        yield from self._clauses(K.WHERE, form.start, where)
        for term in form.group:
            yield from (K.GROUP, *self._term(form.start, term))
        yield from self._clauses(K.HAVING, form.start, form.having)
        for term, descending in form.order:
            yield from (K.DESCENDING if descending else K.ASCENDING, *self._term(form.start, term))
        if form.is_cut:
            count = form.limit if form.nth is None else form.nth
            yield K.LIMIT if form.nth is None else K.NTH
            own = {action: one.value for action, one in self.grammar.candidates.items()}
            yield (
                K.LAST
                if count == LAST
                else K.ONE
                if count == 1
                else self._constant(Literal(0, 0, "number", count), own)
            )
        yield from [K.DISTINCT] * form.distinct
        yield from self._clauses(K.ASK, form.start, form.ask)
        yield K.END

    def _type(self, name: str) -> int:
        for action, own in self.grammar.types.items():
            if own == name:
                return action
        raise NoForm("the type is not in the scene")

    def _term(self, start: str, term: Term) -> Iterator[int]:
        yield from [K.EACH] * term.each
        yield from (K[word.upper()] for word in (term.aggregate, term.part, term.operator) if word)
        if term.operator:
            for operand in term.operands:
                yield from self._term(start, operand)
            return
        for at, field in enumerate(waypoints(start, term.path, self.catalog)):
            yield from (*[K.VIA] * (at > 0), self._field(field))
        yield from [K.REPEAT] * term.repeat

    def _clauses(self, keyword: int, start: str, clauses: Sequence[Clause]) -> Iterator[int]:
        spelled = [list(dict.fromkeys(tuple(self._test(start, test)) for test in clause)) for clause in clauses]
        for tests in sorted(spelled, key=self._place):
            for at, actions in enumerate(tests):
                yield from (K.OR if at else keyword, *actions)

    def _place(self, tests: Sequence[Sequence[int]]) -> int:
        """Conditions are written in the order of their values in the message."""
        spans = [self.grammar.candidates[action].span for action in tests[0] if action in self.grammar.candidates]
        return spans[0][0] if spans else 1000

    def _test(self, start: str, test: Test) -> Iterator[int]:
        comparison = K[test.comparison.upper()]
        yield from (*[K.NOT] * test.negated, *self._term(start, test.term), comparison)
        for operand in test.operands:
            if isinstance(operand, Form):
                yield from (K.QUERY, *self._form(operand))
            elif isinstance(operand, Term):
                yield from (K.FIELD, *self._term(start, operand))
            else:
                choices = self.grammar.operands(start, test.term, comparison)
                yield self._constant(operand, choices, comparison in TEXTUAL, test.term.field)

    def _constant(
        self, wanted: Operand, choices: Mapping[int, Operand], textual: bool = False, field: Field | None = None
    ) -> int:
        """The candidate that is this value. A name in the message comes before the same thing said earlier."""
        fitting = [action for action, value in choices.items() if _stands_for(value, wanted, textual)]
        if not fitting:
            raise Unnamed(wanted)

        def rank(action: int) -> tuple[float, ...]:
            if (one := self.grammar.candidates.get(action)) is None:
                return (1, 1, 0, 0)
            refers = isinstance(wanted, Known) and wanted.form is not None
            held = field is None or field.number in one.holders
            size = len(one.value.entities) if isinstance(one.value, Known) else 0
            return (bool(one.traits.get("referent")) != refers, not held, -one.traits.get("confidence", 0), size)

        best = min(fitting, key=rank)
        one = self.grammar.candidates.get(best)
        if one and one.traits.get("referent") and isinstance(wanted, Known) and isinstance(one.value, Known):
            exact = [a for a in fitting if isinstance(own := choices[a], Known) and _is_same(own, wanted)]
            if not exact:
                raise Unnamed(wanted)
            return min(exact, key=rank)
        return best


def _is_naming(test: Test) -> bool:
    return test.term == ITSELF and test.comparison == "is" and not test.negated and isinstance(test.operands[0], Known)


def _is_same(one: Known, other: Known) -> bool:
    return identity(one) == identity(other) or (not other.entities and _texts(one) == _texts(other))


def _texts(known: Known) -> set[str]:
    return {str(cell).casefold() for cell in known.cells}


def _stands_for(value: Operand, wanted: Operand, textual: bool) -> bool:
    match value, wanted:
        case bool(), bool():
            return value == wanted
        case Literal(), Literal():
            return value.number == wanted.number and (wanted.number is not None or value.days == wanted.days)
        case Literal(), Known() if len(wanted.cells) == 1 and not wanted.form:
            text = str(wanted.cells[0])
            day = value.days is not None and value.days[0] == value.days[1] and text[:10] == value.days[0].isoformat()
            return day or (value.number is not None and text == f"{value.number:g}")
        case Known(), Literal():
            return wanted.number is not None and _texts(value) == {f"{wanted.number:g}"}
        case Known(), Known() if wanted.form:
            return _is_same(value, wanted)
        case Known(), Known() if textual:
            return _texts(value) == _texts(wanted)
        case Known(), Known():
            shared = not set(value.entities).isdisjoint(wanted.entities)
            return shared or bool(wanted.cells and _texts(wanted) <= _texts(value))
    return False


def allowed_along(grammar: Grammar, actions: Sequence[int]) -> list[Sequence[int]]:
    """The choices before each action. It fails if the grammar cannot write them."""
    steps = grammar.label()
    allowed = [next(steps)]
    for at, action in enumerate(actions):
        if action not in allowed[-1]:
            raise NoForm(f"the grammar forbids {K(action).name if action < KEYWORDS else 'a pointer'}")
        try:
            allowed.append(steps.send(action))
        except StopIteration:
            if at == len(actions) - 1:
                return allowed
            break
    raise NoForm("the actions and the grammar end apart")
