"""The rows of a result as a list in a sentence: "Ponyo (2008), Arrietty (2010) and 18 more"."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from walktalk.graph import Graph
from walktalk.graph.scope import Scope
from walktalk.query.plan import Expression, Not, Plan
from walktalk.query.result import Result
from walktalk.talk.answers.cells import shortened, written
from walktalk.talk.answers.namesakes import details
from walktalk.talk.answers.phrase import Subject, how_many, joined, number_word, relatives, spaced, upper_first
from walktalk.talk.answers.reading import PlanWords
from walktalk.talk.answers.traits import is_itself, is_several, names_one, qualifier_of_condition
from walktalk.talk.english import Wording
from walktalk.talk.english.wording import listed

WHOLE_RANKING = 10  # a top ten is listed in full,
WHOLE_GROUPING = 12  # and so are this many groups, since the largest may come last


def rows_named(plan: Plan, total: int, most: int) -> int:
    """How many of `total` rows a sentence names. "And 1 more" would be no shorter than the name."""
    if plan.group and total <= WHOLE_GROUPING:
        return total
    most = max(most, WHOLE_RANKING) if plan.limit and plan.order else most
    return total if total <= most + 1 else most


class Listing(PlanWords):
    """A row is named by its `keys`, which are the thing or the group, and the other columns follow in parentheses."""

    def __init__(self, graph: Graph, wording: Wording, result: Result, most: int) -> None:
        super().__init__(graph, wording, result.plan.scope or Scope.of(graph))
        self.result, self.plan, self.most = result, result.plan, most
        columns = list(dict.fromkeys(map(self.plan.show.index, self.plan.show)))
        self.keys = [at for at in columns if self._is_key(self.plan.show[at])]
        self.others = [at for at in columns if at not in self.keys]
        if self.keys and not (self.plan.group or names_one(self.plan)):  # a name column only repeats the rows' names
            self.others = [at for at in self.others if any(row[at] != row[self.keys[0]] for row in result.rows)]

    @property
    def countable(self) -> bool:
        """False where the query's path ends in values, which come once for each fact and so may repeat."""
        return not self.plan.path or self.plan.path[-1].kind == "link"

    def _is_key(self, value: Expression) -> bool:
        return value in self.plan.group if self.plan.group else is_itself(value)

    def cell(self, row: int, at: int) -> str:
        text, detail = written(self.graph, self.result, row, at), self._detail(row, at)
        return f"{text} ({detail})" if detail else text

    def _detail(self, row: int, at: int) -> str:
        return self._details.get(self.result.cell_entities[row][at], "")

    @cached_property
    def _details(self) -> dict[int | None, str]:
        """For each entity that shares its name with another in the rows that are named, what tells it apart."""
        assert self.scope is not None
        by_name: dict[str, dict[int, None]] = {}
        for row in self.result.cell_entities[: self.shown_of(self.result.total)]:
            for value, entity in zip(self.plan.show, row, strict=True):
                if entity is not None and value.kind == "link":
                    by_name.setdefault(self.graph.names[entity], {})[entity] = None
        shared = [list(own) for own in by_name.values() if len(own) > 1]
        return {entity: shortened(d) for own in shared for entity, d in zip(own, details(self.scope, own), strict=True)}

    def heading(self, value: Expression, plan: Plan, many: bool = False) -> str:
        """A qualifier of the fact that the conditions state needs only its noun."""
        qualifier = qualifier_of_condition(value, plan)
        return self.reached_noun(qualifier) if qualifier else super().heading(value, plan, many)

    def values(self, columns: Sequence[int]) -> list[Expression]:
        return [self.plan.show[at] for at in columns]

    def shown_of(self, total: int) -> int:
        return rows_named(self.plan, total, self.most)

    def rows(self, labelled: bool) -> str:
        """`labelled` puts each value's heading before it. A thing's rows are said as one if only one column varies."""
        result = self.result
        merged = bool(self.keys) and len(self.others) == 1 and not self.plan.group and result.total == len(result.rows)
        if merged and is_several(self.plan.show[self.others[0]]):
            of_each: dict[object, list[int]] = {}
            for row, entities in enumerate(result.cell_entities):
                of_each.setdefault((entities[self.keys[0]], result.rows[row][self.keys[0]]), []).append(row)
            named = list(of_each.values())[: self.shown_of(len(of_each))]
            return listed([self._row(rows, labelled) for rows in named], len(of_each) - len(named))
        shown = self.shown_of(result.total)
        repeats = bool(self.keys) and not self.plan.group and any(map(is_several, self.plan.show))
        return listed([self._row([row], labelled) for row in range(shown)], result.total - shown) + " rows" * (
            repeats and shown < result.total
        )

    def _row(self, rows: Sequence[int], labelled: bool) -> str:
        keys, others = (self.keys, self.others) if self.keys else (self.others[:1], self.others[1:])
        name = " / ".join(shortened(written(self.graph, self.result, rows[0], at)) for at in keys)
        named, values = rows[: self.shown_of(len(rows))], []
        for at in others:
            cells = listed([shortened(self.cell(row, at)) for row in named], len(rows) - len(named))
            values.append(f"{self.heading(self.plan.show[at], self.plan)}: {cells}" if labelled else cells)
        shown = ", ".join(values)
        parts = [detail for at in keys if (detail := self._detail(rows[0], at))]
        if shown and not (name.endswith(f"({shown})") or any(part.endswith(f" {shown}") for part in parts)):
            parts.append(shown)  # unless the name or its detail has said it: "Emma (1996)"
        return f"{name} ({'; '.join(parts)})" if parts else name

    def counted(self, count: int, plan: Plan | None = None, definite: bool = False) -> str:
        """ "four films directed by Ann", or "the 12 films". A `plan` stands in for the query's own."""
        plan = plan or self.plan
        if plan.entities and not plan.path:
            names = self.entities(plan.entities).words
            if plan.where is None:
                return names
            clauses = self.clauses(plan.where, self.each(plan, count != 1))
            return spaced(
                "the" * definite, how_many(count, self.each(plan).noun), "among", names, str(relatives(clauses))
            )
        phrase = str(self.things(plan, count != 1)).removeprefix("the ")
        number = "only" if definite and count == 1 else number_word(count)
        return spaced("the" * definite, number * (self.countable or not definite), phrase)

    def there_are(self, count: int, plan: Plan | None = None) -> str:
        """ "Four films directed by Ann were released after 2000", or "There are 91 customers"."""
        plan, many = plan or self.plan, count != 1
        if not self.countable:
            return f"The graph has {self.things(plan, many)}"
        each = self.each(plan, many)
        if plan.entities and not plan.path:
            named = self.named(plan)
            if plan.where is None:
                return f"{named.mention} {'are' if many else 'is'} {how_many(count, each.noun)}"
            predicate = joined([clause.predicate for clause in self.clauses(plan.where, each)], "and")
            return f"Of {named.mention}, {number_word(count)} {predicate}"
        if plan.where is not None and not plan.path:
            *rest, last = self.clauses(plan.where, each)
            if last.is_verb and not any(clause.relative.description or clause.relative.compound for clause in rest):
                modifiers = str(relatives(rest)) if rest else ""
                return spaced(upper_first(how_many(count, each.noun)), modifiers, str(last.predicate))
        return f"There {'are' if many else 'is'} {self.counted(count, plan)}"

    def none(self) -> str:
        """That nothing met the conditions: "None of the 12 films was directed by Ann"."""
        plan, result = self.plan, self.result
        if not result.considered:
            return f"The graph has no {str(self.things(plan)).removeprefix('the ')}"
        hedge = "As far as the graph says, " * bool(result.undecided)
        if names_one(plan) and not hedge:
            denied = self.clauses(plan.where, self.named(plan), negative=True)
            if len(denied) == 1 and not denied[0].statement.compound:
                return upper_first_word(str(denied[0].statement), self.named(plan))
        predicate = joined([clause.predicate for clause in self.clauses(plan.where, self.each(plan))], "and")
        everything = self.counted(result.considered, replace(plan, where=None), definite=True)
        if plan.entities and not plan.path:
            text = f"nothing among {self.entities(plan.entities)} {predicate}"
        elif isinstance(plan.where, Not) and result.considered > 1 and not hedge:
            met = joined([clause.predicate for clause in self.clauses(plan.where.test, self.each(plan))], "and")
            text = f"there are none: each of {everything} {met}"
        elif result.considered == 1 or re.search(r"\b(not|no|never)\b", str(predicate)):
            text = f"there are no {str(self.things(plan, True)).removeprefix('the ')}"
        else:
            text = f"none of {everything} {predicate}"
        return upper_first(hedge + text)


def upper_first_word(text: str, subject: Subject) -> str:
    """Begin a sentence, unless it begins with a name, which keeps its spelling."""
    return text if text.startswith(subject.mention.words) else upper_first(text)
