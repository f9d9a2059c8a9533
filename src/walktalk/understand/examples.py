"""Questions that a user has given a query, which settle others that are worded like them.

An example is kept as a pattern. Each name or number that its query uses is a slot, which another may fill. The other
words must be the same, but for their endings, slips, and words such as "the" and "please". So one example never
speaks for a question with a word more or fewer: "special attack" leaves "attack" alone.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import islice, product
from typing import Any, NamedTuple

from rapidfuzz.distance import OSA

from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.graph import REVERSE
from walktalk.graph.scope import Scope
from walktalk.link import Reading
from walktalk.query import Query, Result, run
from walktalk.talk.english.roots import root
from walktalk.text.everyday import FILLERS, FUNCTION, IMPERSONAL, PERSONAL
from walktalk.text.words import words as words_of
from walktalk.understand.clauses import asking_part, names_in
from walktalk.understand.literals import literals
from walktalk.understand.parse import Name, Parse
from walktalk.understand.vocabulary import Vocabulary

NAME, NUMBER = "<name>", "<number>"
SYNONYM = 0.8  # the cosine from which one word of a plain look-up may stand for another
MOST_TRIED = 24  # choices of namesakes
REWORDED = 0.9  # the confidence where a word was misspelt or replaced
_PRONOUNS = PERSONAL | IMPERSONAL
_OPERANDS = {
    *("entities", "is", "is_not", "one_of", "above", "below", "at_least", "at_most", "between"),
    *("limit", "add", "subtract", "multiply", "divide"),
}


class ExampleQuestion(NamedTuple):
    wording: str  # folded words, with `NAME` or `NUMBER` for each slot
    query: dict[str, Any] | None  # JSON, with {"slot": n} for the nth slot's filling; None if there is no answer


@dataclass(frozen=True)
class _Token:
    """A word, or the words of a name or a number."""

    words: tuple[str, ...]
    name: Name | None = None
    number: float | None = None
    unit: str = ""

    @property
    def amount(self) -> int | float | str | None:
        """The number as a query takes it."""
        plain = int(self.number) if self.number is not None and self.number % 1 == 0 else self.number
        return f"{plain} {self.unit}" if self.unit else plain


def along(start: Any, path: Sequence[str]) -> dict[str, Any]:
    """The query for what a path reaches from an entity. A path that turns back asks for the others."""
    query = {"entities": [start], "path": list(path)}
    turns_back = len(path) == 2 and path[0] != path[1] and path[0].lstrip(REVERSE) == path[1].lstrip(REVERSE)
    return query | {"where": {"path": [], "is_not": start}} if turns_back else query


def example_of(reading: Reading, query: Query | None, graph: Graph) -> ExampleQuestion:
    """The pattern of a question and its query. Without a query, every name is a slot."""
    form = query.to_json() if query else None
    operands = list(_operands(form))
    wording: list[str] = []
    slots: dict[tuple[int, Any], int] = {}
    for token in _tokens(reading, datetime.now()):
        own = [(id(holder), key) for holder, key in operands if _stands_for(token, holder[key], graph)]
        # A number that the query has twice may be two numbers that happen to be equal.
        if (token.name and (own or not query)) or (len(own) == 1 and own[0] not in slots):
            slots |= dict.fromkeys(own, sum(word in (NAME, NUMBER) for word in wording))
            wording.append(NAME if token.name else NUMBER)
        else:
            wording += token.words
    for holder, key in operands:
        if (id(holder), key) in slots:
            holder[key] = {"slot": slots[id(holder), key]}
    return ExampleQuestion(" ".join(wording), form)


class Examples:
    def __init__(self, examples: Sequence[ExampleQuestion], graph: Graph, vocabulary: Vocabulary) -> None:
        self.given, self._graph, self._vocabulary = tuple(examples), graph, vocabulary

    def parse(
        self, text: str, subjects: Mapping[int, float], scope: Scope, now: datetime, chosen: frozenset[int]
    ) -> list[Parse]:
        """The readings that the nearest example gives, if any is near enough. A pronoun means one of the `subjects`."""
        reading = self._vocabulary.read(text)
        tokens = _tokens(reading, now, chosen)
        if subjects and not any(token.name for token in tokens):
            tokens = _with_subject(tokens, Name("", tuple(sorted(subjects, key=lambda e: -subjects[e])), exact=True))
        pithy = _pith(tokens)
        bare = len(pithy) == len(tokens)
        for loosely in (False, True):
            for example, pattern in self._patterns:
                fillers = self._aligned(example, pattern, pithy, loosely)
                if fillers is None and bare and pithy and pithy[0].name:  # keywords: "Ponyo budget"
                    fillers = self._aligned(example, pattern, [*pithy[1:], pithy[0]], loosely)
                if fillers is not None and (found := self._filled(example, fillers, pithy, scope, now)):
                    return [replace(one, confidence=one.confidence * REWORDED**loosely) for one in found]
        return []

    @cached_property
    def _patterns(self) -> list[tuple[ExampleQuestion, list[str]]]:
        """Those with the fewest slots first, as they are the most particular; and then the latest."""
        patterns = [(example, _pattern(example.wording)) for example in reversed(self.given)]
        return sorted(patterns, key=lambda pair: sum(word in (NAME, NUMBER) for word in pair[1]))

    def _aligned(
        self, example: ExampleQuestion, pattern: list[str], tokens: Sequence[_Token], loosely: bool
    ) -> list[_Token] | None:
        """The tokens in the pattern's slots, if the rest are its words. `loosely` lets one word differ."""
        fillers, at, differing = [], 0, []
        for token in tokens:
            if pattern[at : at + 1] == [NAME if token.name else NUMBER if token.number is not None else ""]:
                fillers.append(token)
                at += 1
                continue
            for word in (word for word in token.words if word not in FILLERS):
                if at == len(pattern) or pattern[at] in (NAME, NUMBER):
                    return None
                if root(word) != root(pattern[at]):
                    differing.append((word, pattern[at], token))
                at += 1
        if at < len(pattern) or len(differing) != loosely:
            return None
        return fillers if all(self._may_replace(example, *three) for three in differing) else None

    def _may_replace(self, example: ExampleQuestion, word: str, own: str, token: _Token) -> bool:
        """A slip or a synonym may. A name, a number and a word of the schema each mean something of their own."""
        if token != _Token((word,)) or word in FUNCTION or own in FUNCTION or root(word) in self._vocabulary.spelled:
            return False
        if self._vocabulary.is_unknown(word):
            return len(own) >= 5 and word[0] == own[0] and OSA.distance(word, own) == 1
        # An encoder puts "oldest" near "youngest", so a query that filters or ranks takes no synonym.
        plain = example.query is not None and example.query.keys() <= {"entities", "path"}
        return plain and float(self._vocabulary.vector(word) @ self._vocabulary.vector(own)) >= SYNONYM

    def _filled(
        self, example: ExampleQuestion, fillers: list[_Token], tokens: Sequence[_Token], scope: Scope, now: datetime
    ) -> list[Parse]:
        """A reading for each choice of namesakes that has an answer. None if the query does not take these fillers."""
        written = [token.name for token in fillers if token.name and token.name.words]
        if example.query is None:
            asked = " ".join(word for token in tokens if token not in fillers for word in token.words)
            return [Parse("missing", 1.0, names=tuple(written), words=asked)]
        choices = [
            [self._graph.ids[entity] for entity in token.name.entities] if token.name else [token.amount]
            for token in fillers
        ]
        results: dict[object, Result] = {}
        for values in islice(product(*choices), MOST_TRIED):
            with suppress(WalktalkError):  # a name of another type, say
                result = run(self._graph, _substituted(example.query, values), scope, now)
                # Names that differ only in letter case are one to a query.
                results.setdefault(tuple(given.entities for given in result.plan.entities) or tuple(values), result)
        found = [result for result in results.values() if result.evidence.edges] or [*results.values()][:1]
        found = found if written else found[:1]  # a pronoun means the likeliest subject
        return [Parse("question", 1 / len(found), result.query, result, tuple(written)) for result in found]


def _tokens(reading: Reading, now: datetime, chosen: frozenset[int] = frozenset()) -> list[_Token]:
    """The asking part of a message. Words that are both a number and a value in the graph may fill either slot."""
    utterance, part = reading.utterance, asking_part(reading)
    spans = {span: _Token((), name) for span, name in names_in(reading, part, chosen, doubtful=True).items()}
    for literal in literals(utterance.text, now):
        inside = [at for at in part if literal.start <= utterance.words[at].start < literal.end]
        if inside and literal.kind == "number":
            first, stop = inside[0], inside[-1] + 1
            overlapping = [span for span in spans if span[0] < stop and first < span[1]]
            if all(first <= begin and end <= stop for begin, end in overlapping):
                spans = {span: token for span, token in spans.items() if span not in overlapping}
                spans[first, stop] = _Token((), None, literal.number, literal.unit)
    taken = {at for span in spans for at in range(*span)}
    spans |= {(at, at + 1): _Token(()) for at in part if at not in taken}
    return [replace(spans[span], words=tuple(utterance.folded[slice(*span)])) for span in sorted(spans)]


def _with_subject(tokens: list[_Token], subject: Name) -> list[_Token]:
    """With the subject in the place of the first pronoun."""
    for at, token in enumerate(tokens):
        if token.words[0] in _PRONOUNS:
            owns = token.words[0] in ("his", "her", "its") and at + 1 < len(tokens)
            return [*tokens[:at], _Token(token.words, subject), *[_Token(("s",))] * owns, *tokens[at + 1 :]]
    return tokens


def _pith(tokens: Sequence[_Token]) -> list[_Token]:
    """Without the fillers, and with "Ann's home town" in the order of "the home town of Ann"."""
    kept: list[_Token] = []
    owner: list[_Token] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        if owner and (token.name or token.words[0] in FUNCTION):
            kept, owner = kept + owner, []
        if token.words == ("s",) and before is not None and before.name:
            owner = [kept.pop()]
        elif token.name or token.number is not None or token.words[0] not in FILLERS:
            kept.append(token)
    return kept + owner


def _pattern(wording: str) -> list[str]:
    name = Name("", (), exact=True)
    return [token.words[0] for token in _pith([_Token((w,), name if w == NAME else None) for w in wording.split()])]


def _stands_for(token: _Token, operand: object, graph: Graph) -> bool:
    if isinstance(operand, bool):
        return False
    if token.name:
        return not set(token.name.entities).isdisjoint(graph.find(str(operand)))
    if token.number is None:
        return False
    return operand == token.number or words_of(str(operand)) in (words_of(str(token.amount)), list(token.words))


def _operands(part: Any, is_operand: bool = False) -> Iterator[tuple[Any, Any]]:
    """The dict or list that holds each constant of a query, and its key there."""
    for key, inner in part.items() if isinstance(part, dict) else enumerate(part or ()):
        here = key in _OPERANDS if isinstance(part, dict) else is_operand
        if isinstance(inner, dict | list):
            yield from _operands(inner, here)
        elif here:
            yield part, key


def _substituted(part: Any, values: Sequence[object]) -> Any:
    if isinstance(part, dict):
        return values[part["slot"]] if "slot" in part else {k: _substituted(v, values) for k, v in part.items()}
    return [_substituted(inner, values) for inner in part] if isinstance(part, list) else part
