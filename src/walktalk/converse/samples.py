"""Questions of several kinds, made from a graph's schema, and the check that the bot answers each one rightly."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from walktalk.converse.asking import question_for
from walktalk.converse.decide import Context, Setting, decide
from walktalk.errors import WalktalkError
from walktalk.graph.property import EntityType, Property
from walktalk.query import check, run
from walktalk.query.scope import visible
from walktalk.talk.answers.labels import is_plural_noun
from walktalk.talk.answers.phrase import pluralised
from walktalk.talk.answers.reading import PlanWords
from walktalk.talk.english.inflect import indefinite

TYPES = 5  # that questions are about
RICH = 8  # properties, past which a type is no more worth asking about
TRIES = 4  # questions of one kind that are parsed before that kind is given up
SAMPLED = 200  # members of a type, among which an example is sought
LONGEST = 40  # characters of its name
CATEGORIES = 30  # the most values of a property that things are counted by
TIMES = ("year", "date")
ITSELF: dict[str, Any] = {"path": []}

Sample = tuple[str, dict[str, Any]]  # a question, and the query that it should mean


class Samples:
    """`types` are those with members in scope, the declared and the richest first."""

    def __init__(self, setting: Setting) -> None:
        self._setting, self.words = setting, PlanWords(setting.graph, setting.wording)
        self.types = [own for own in setting.graph.schema.types.values() if self._members(own)]
        self.types.sort(key=lambda own: (own.induced, -min(len(self.properties(own)), RICH), -own.count))
        self.declared = [own for own in self.types if not own.induced]

    def understood(self, *kinds: Iterable[Sample]) -> list[str]:
        """Of each kind, the first question that the bot answers with the rows of its query."""
        return [text for kind in kinds for text, _ in islice(filter(self._is_understood, islice(kind, TRIES)), 1)]

    def properties(self, type_: EntityType) -> list[Property]:
        properties = self._setting.graph.schema.properties(type_.name).values()
        return [own for own in properties if own.walked and not own.backwards and self._setting.scope.allows(own.name)]

    def lookups(self) -> Iterator[Sample]:
        graph, scope = self._setting.graph, self._setting.scope
        for type_ in self.types[:TYPES]:
            names = {member: graph.names[member] for member in self._members(type_)}
            handy = [member for member, name in names.items() if len(name) <= LONGEST and len(graph.find(name)) == 1]
            for member in sorted(handy, key=lambda own: len(names[own]) < 4)[:1]:
                edges = graph.edges(np.array([member]))[0]
                edges = edges[scope.holds(edges[:, None]) & (graph.edge_fanout[edges] == 1)]
                for edge in sorted(edges.tolist(), key=lambda own: bool(graph.edge_value[own]))[:2]:
                    if text := question_for(graph, self._setting.model.embeddings.names, edge):
                        yield text, {"entities": [graph.ids[member]], "path": [graph.triple(edge)[1]]}

    def counts(self) -> Iterator[Sample]:
        for type_ in self.declared:
            yield f"How many {self._plural(type_)} are there?", {"of": type_.name, "show": [{"aggregate": "count"}]}

    def rankings(self) -> Iterator[Sample]:
        for type_, own in self._ordered():
            extreme, order = "latest" if own.kind in TIMES else "highest", {"path": [own.name], "descending": True}
            text = f"Which {self.words.named_type(type_.name)} has the {extreme} {self._noun(type_, own)}?"
            yield text, {"of": type_.name, "order": [order], "limit": 1, "show": [ITSELF]}

    def filters(self) -> Iterator[Sample]:
        for type_, own in self._ordered():
            numbers = self._setting.graph.schema.column(type_.name, own.name).numbers
            is_plain = own.kind in ("number", "year") and not own.unit and not is_plural_noun(own.label)
            if is_plain and (middle := float(np.nanmedian(numbers))) >= 1:
                bound = int(middle if own.kind == "year" else float(f"{middle:.2g}"))
                above = f"{'after' if own.kind == 'year' else 'above'} {bound}"
                text = f"Which {self._plural(type_)} have {indefinite(self._noun(type_, own))} {above}?"
                yield text, {"of": type_.name, "where": {"path": [own.name], "above": bound}, "show": [ITSELF]}

    def tallies(self) -> Iterator[Sample]:
        for type_ in self.declared[:TYPES]:
            for own in self._categories(type_):
                things, key = self._plural(type_), self._noun(type_, own)
                for text in (f"How many {things} are there for each {key}?", f"Count the {things} by {key}."):
                    yield text, {"of": type_.name, "group": [{"path": [own.name]}]}

    def averages(self) -> Iterator[Sample]:
        for type_, amount in self._ordered():
            for own in self._categories(type_)[-1:] if amount.kind not in TIMES else ():
                key, average = {"path": [own.name]}, {"aggregate": "average", "path": [amount.name]}
                text = f"What is the average {self._noun(type_, amount)} for each {self._noun(type_, own)}?"
                yield text, {"of": type_.name, "group": [key], "show": [key, average]}

    def _is_understood(self, sample: Sample) -> bool:
        setting, (text, query) = self._setting, sample
        parse = decide(setting, Context(), text).parse
        if parse and parse.result and parse.intent == "question":
            with suppress(WalktalkError):
                expected = run(setting.graph, query, setting.scope, setting.now)
                rows = {tuple(row[: len(expected.columns)]) for row in parse.result.rows}
                return bool(rows) and rows == set(map(tuple, expected.rows))
        return False

    def _members(self, type_: EntityType) -> list[int]:
        members = self._setting.graph.schema.members(type_.name)[:SAMPLED]
        return [int(member) for member in members[visible(self._setting.scope, members)]]

    def _ordered(self) -> Iterator[tuple[EntityType, Property]]:
        """The properties by which things can be ranked."""
        for type_ in self.declared[:TYPES]:
            for own in self.properties(type_):
                if own.kind in ("number", "duration", *TIMES) and not own.doubt and own.distinct > 1:
                    yield type_, own

    def _categories(self, type_: EntityType) -> list[Property]:
        """The properties that most members have, and that sort them into a few groups."""
        named = [own for own in self.properties(type_) if own.kind in ("link", "text") and 2 * own.owners > type_.count]
        return [own for own in named if 2 < own.distinct <= min(CATEGORIES, own.facts / 2)]

    def _plural(self, type_: EntityType) -> str:
        return pluralised(self.words.named_type(type_.name))

    def _noun(self, type_: EntityType, own: Property) -> str:
        """ "director" for "directed by"."""
        plan = check(self._setting.graph, {"of": type_.name, "show": [{"path": [own.name]}]})
        return self.words.label(plan.show[0], self.words.each(plan)) or own.label
