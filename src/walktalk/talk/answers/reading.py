"""A checked query as one line of English, which names all that it does so that a misreading shows."""

import re
from collections.abc import Sequence
from dataclasses import replace

from walktalk.graph import Graph
from walktalk.graph.induce import thing_with
from walktalk.graph.scope import Scope
from walktalk.query.plan import Aggregate, Compare, Expression, Follow, Plan, Sort, aggregates_in, paths_in
from walktalk.talk.answers.conditions import ConditionWords
from walktalk.talk.answers.labels import extreme, is_place_number
from walktalk.talk.answers.phrase import (
    Phrase,
    Subject,
    described,
    joined,
    pluralised,
    relatives,
    spaced,
    upper_first,
)
from walktalk.talk.answers.traits import conditions_of, is_itself, is_plain_count, names_one, qualifier_of_condition
from walktalk.talk.english import Wording
from walktalk.talk.english.wording import listed


def reading(graph: Graph, plan: Plan, wording: Wording) -> str:
    """For example, "The films directed by Hayao Miyazaki; ordered by release year (latest first); the first 3"."""
    words = PlanWords(graph, wording, plan.scope or Scope.of(graph))
    line = "; ".join([str(words.main(plan)), *words.further(plan)])
    starts_with_name = plan.entities and line.startswith(words.entities(plan.entities).words)
    return line if starts_with_name else upper_first(line)


def definite(heading: str) -> str:
    return heading if heading.startswith(("its ", "their ", "(")) else f"the {heading}"


class PlanWords(ConditionWords):
    def each(self, plan: Plan, many: bool = False) -> Subject:
        """One of the things that the query is about."""
        if plan.path:
            return self.subject(self.reached_noun(replace(plan.path[-1], of=plan.path[-1].of or plan.of)), many)
        if self._repeats_its_type(plan):
            return self.subject("thing", many)
        return self.subject(self.named_type(plan.of) if plan.of else self.type_noun(plan.types), many)

    def _repeats_its_type(self, plan: Plan) -> bool:
        """Whatever manages Bob is a "thing with 'manages'", where the source gives nothing a type."""
        test = plan.where
        if self.graph.types or not (isinstance(test, Compare) and isinstance(test.value, Follow)):
            return False
        return any(not hop.backwards and thing_with(hop.name) == plan.of for hop in test.value.hops[:1])

    def named(self, plan: Plan) -> Subject:
        """The entities that the query starts from."""
        name = self.entities(plan.entities)
        if plan.of is not None and not plan.path:  # the type may have picked one of several namesakes
            name = replace(name, words=f"{name.words} ({pluralised(self.named_type(plan.of), name.many)})")
        own = {tuple(self.graph.schema.types_of(e)[:1]) for given in plan.entities[:100] for e in given.entities[:100]}
        return self.subject(self.type_noun(own.pop() if len(own) == 1 else ()), name.many, name)

    def things(self, plan: Plan, many: bool | None = None) -> Phrase:
        """What the query is about, with its conditions: "the films directed by Ann"."""
        if plan.path:
            *before, last = plan.path
            hops = [*before, replace(last, of=last.of or plan.of)]
            phrase = self.reached(hops, self.named(plan), plan.where, many, nested=False)
            if plan.of is None or last.of in (None, plan.of):
                return phrase
            return phrase.after("the", pluralised(self.named_type(plan.of), phrase.many), "among")
        if not plan.entities:
            each = self.each(plan, many is not False)
            noun = pluralised(each.noun, each.many)
            return described(f"the {noun}", self.clauses(plan.where, each), each.many, nested=False)
        named = self.named(plan)
        if plan.where is None:
            return named.mention
        if names_one(plan):
            statements = joined([clause.statement for clause in self.clauses(plan.where, named)], "and")
            return Phrase(named.mention.words, f"if {statements}")
        clauses = self.clauses(plan.where, self.each(plan, many=True))
        return Phrase(f"those of {named.mention}", str(relatives(clauses)), many=True)

    def every(self, plan: Plan, many: bool | None = None) -> Phrase:
        """The same, with "all" for a whole type."""
        things = self.things(plan, many)
        whole = not plan.entities and plan.where is None
        return replace(things, words="all" + things.words.removeprefix("the")) if whole else things

    def heading(self, value: Expression, plan: Plan, many: bool = False) -> str:
        """A column's or a sort key's name, with no "the". `many` is for a sentence about several of the things."""
        each = self.each(plan, many)
        if (label := self.label(value, each)) is not None:
            return label
        phrase = self.value(value, each)
        ends_clearly = re.fullmatch(r"(that|who) (it|they) [a-z ]+|(that |who )?[a-z ]+ (it|them)", phrase.description)
        return (str(phrase) if ends_clearly else phrase.closed).removeprefix("the ")

    def headings(self, values: Sequence[Expression], plan: Plan) -> str:
        return listed([self.heading(value, plan) for value in values])

    def main(self, plan: Plan) -> Phrase:
        """What is asked for, of which things."""
        if plan.shape == "ask":
            return self.question(plan).after("whether")
        if plan.shape == "groups":
            shown = [value for value in plan.show if value not in plan.group] or plan.show
            what = self.definite(shown, plan)
            keys = self.headings(plan.group, plan)
            grouped = "" if tuple(shown) == plan.group else f" for each {keys}"
            return self.every(plan, True).after(f"{what}{grouped}, among" if grouped else f"each {keys} among")
        if len(plan.show) == 1:
            return self.shown(plan.show[0], plan)
        if all(self.label(value, self.each(plan)) and not is_itself(value) for value in plan.show):
            return self.every(plan).after(
                f"the {self.headings(plan.show, plan)}", "among" if plan.shape == "totals" else "of"
            )
        return Phrase(f"{self.every(plan)}; showing {self.definite(plan.show, plan)}", many=True)

    def definite(self, values: Sequence[Expression], plan: Plan) -> str:
        return listed([definite(self.heading(value, plan)) for value in values])

    def shown(self, value: Expression, plan: Plan) -> Phrase:
        """One column of all the things: "the average price of all products"."""
        things, each = self.every(plan), self.each(plan)
        if is_itself(value):
            return things
        if isinstance(value, Aggregate) and value.over is None and value.where is None:
            if is_plain_count(value) and plan.entities and not plan.path:
                return things.after(f"the number of {pluralised(each.noun)} among").numbered(False)
            return self.aggregate(value, each, self.every(plan, True))
        if names_one(plan) and len(conditions_of(plan)) == 1 and qualifier_of_condition(value, plan):
            return self.value(value, self.named(plan))  # it names the fact, which is the condition
        says_whose = isinstance(value, Follow) or (names_one(plan) and bool(paths_in(value) or aggregates_in(value)))
        if plan.shape == "things" and says_whose:
            return self.value(value, replace(each, many=things.many, name=things))
        link = "among" if plan.shape == "totals" else "for each of"
        return things.after(f"{self.definite([value], plan)},", link)

    def question(self, plan: Plan) -> Phrase:
        """A yes or no, as the statement that would be true."""
        if any(aggregate.over is None for aggregate in aggregates_in(plan.ask)):
            statements = [clause.statement for clause in self.clauses(plan.ask, self.each(plan, many=True))]
            return Phrase(f"among {self.every(plan, True)}, {joined(statements, 'and')}")
        if names_one(plan) and plan.where is None:
            return joined([clause.statement for clause in self.clauses(plan.ask, self.named(plan))], "and")
        return self.asked(plan, many=False).after("any of", self.things(plan, True).closed)

    def asked(self, plan: Plan, many: bool) -> Phrase:
        """The predicate of a yes or no."""
        return joined([clause.predicate for clause in self.clauses(plan.ask, self.each(plan, many))], "and")

    def having(self, plan: Plan) -> str:
        return str(relatives(self.clauses(plan.having, self.each(plan, many=True))))

    def ordering(self, plan: Plan) -> str:
        return "ordered by " + ", then by ".join(self._sort(sort, plan) for sort in plan.order)

    def _sort(self, sort: Sort, plan: Plan) -> str:
        kind, heading = sort.value.kind, self.heading(sort.value, plan)
        if kind in ("text", "link"):
            way = "Z to A" if sort.descending else "A to Z"
        elif kind == "number" and is_place_number(heading):
            way = "largest number first" if sort.descending else "smallest number first"
        elif kind == "truth":
            way = "true first" if sort.descending else "false first"
        else:
            way = f"{extreme(kind, sort.descending)} first"
        return f"{heading} ({way})"

    def cut(self, plan: Plan) -> str:
        """The offset and the limit, or nothing."""
        if plan.limit is None and not plan.offset:
            return ""
        skipped = f"skipping the first {'one' if plan.offset == 1 else f'{plan.offset:,}'}" * bool(plan.offset)
        which = "next" if plan.offset else "first"
        kept = "" if plan.limit is None else f"keeping the {which} {'one' if plan.limit == 1 else f'{plan.limit:,}'}"
        ties = ("with any ties" if plan.ties else "without ties") * bool(plan.order)
        return spaced(" and ".join(filter(None, [skipped, kept])), ties)

    def time(self, plan: Plan) -> str:
        if plan.at is None:
            return ""
        return "at present" if plan.at.given == "now" else f"as of {plan.at.given}"

    def further(self, plan: Plan) -> list[str]:
        """All else that the query does, in the order in which it is done."""
        parts = [
            f"only the groups {self.having(plan)}" if plan.having is not None else "",
            "without repeats" * plan.distinct,
            self.ordering(plan) if plan.order else "",
            self.cut(plan),
            self.time(plan),
        ]
        return [part for part in parts if part]

    def subquery(self, plan: Plan) -> Phrase:
        further, main = self.further(plan), self.main(plan)
        if further or plan.shape == "groups" or "," in main.words:
            return Phrase(f"({'; '.join([str(main), *further])})")
        return replace(main, is_name=False)
