"""The plain sentence for a query's result. It is true as it stands, and names every condition that was applied."""

import re
from dataclasses import replace

import numpy as np

from walktalk.graph import Graph
from walktalk.graph.nouns import GUESSED_TYPES, tail_noun
from walktalk.query.plan import Aggregate, All, Arithmetic, Compare, Expression, Follow, Hop, aggregates_in, paths_in
from walktalk.query.result import Result
from walktalk.talk.answers.ages import births_in, deaths_behind
from walktalk.talk.answers.labels import extreme, is_place_number, is_plural_noun
from walktalk.talk.answers.listing import Listing, upper_first_word
from walktalk.talk.answers.lookup import LookUp
from walktalk.talk.answers.phrase import full_stop, how_many, number_word, pluralised, spaced, upper_first
from walktalk.talk.answers.reading import definite
from walktalk.talk.answers.traits import (
    asks_for_links,
    conditions_of,
    excepted,
    is_itself,
    is_plain_count,
    is_several,
    names_one,
)
from walktalk.talk.answers.verdict import YesOrNo
from walktalk.talk.english import Wording
from walktalk.talk.english.inflect import indefinite
from walktalk.talk.english.wording import listed

LISTED = 5  # rows that are named before "and 18 more"
# How a sentence starts when its first word is no name
_OPENING = re.compile(
    r"(Of|Among|Yes,|No[,.]|There|None|As|Leaving out|Ordered by) "
    r"|(The|One|Two|Three|Four|Five|Six|Seven|Eight|Nine) [^A-Z]"
)


def sentence(graph: Graph, result: Result, wording: Wording, most: int = LISTED, figure: Result | None = None) -> str:
    """`most` rows are named. A ranking names its things and their values only if the result has those columns.

    `figure` is the count, total or other computed value that a yes or no turned on.
    """
    plan = result.plan
    words = YesOrNo(graph, wording, result, most) if plan.shape == "ask" else Sentences(graph, wording, result, most)
    first, *rest = words.sentences()
    if figure is not None:
        rest = Sentences(graph, wording, figure, most).sentences()
    if plan.at is not None:
        first = _opened(words.time(plan), first)
    if (birth := next(births_in(plan), None)) is not None:
        first = _of_ages(graph, result, wording, birth, first)
    is_gap = (plan.of or plan.entities) and not asks_for_links(
        plan.where
    )  # with no type, most of the graph is undecided
    if result.undecided and plan.shape != "ask" and is_gap:
        rest.append(f"For {how_many(result.undecided, words.each(plan).noun)}, the graph lacks the facts to tell")
    if (plan.shape in ("totals", "groups") or plan.limit) and _is_guessed(graph, plan.of):
        rest.append(f"The source has no such type, so what counts as {indefinite(words.each(plan).noun)} is a guess")
    rest += [f"Note: {note}" for note in plan.notes]
    return " ".join(map(full_stop, [first, *rest]))


def _is_guessed(graph: Graph, type_: str | None) -> bool:
    """Whether a type's members only have the relations that are typical of it, as a series has those of a film."""
    if type_ not in GUESSED_TYPES or not graph.schema.types[type_].induced:
        return False
    return not graph.find_any_case(type_) and type_ not in map(tail_noun, graph.relations)  # which would state it


def _opened(opening: str, text: str) -> str:
    return f"{upper_first(opening)}, {text[0].lower() + text[1:] if _OPENING.match(text) else text}"


def _of_ages(graph: Graph, result: Result, wording: Wording, birth: Hop, text: str) -> str:
    """An age is the whole years since a birth. That is one too many before this year's birthday if only the year is
    known, and it runs on after a death."""
    deaths = deaths_behind(graph, result, birth, most=2)
    ways = ["from the birth year alone"] * (birth.kind == "year") + ["to today"] * bool(deaths)
    if not ways:
        return text
    counted = f"counted {' and '.join(ways)}"
    if len(deaths) == 1:
        return f"{wording.say([deaths])} {_opened(counted, text)}"
    return _opened(counted + ", even for those who have died" * bool(deaths), text)


def next_rows(graph: Graph, result: Result, wording: Wording, most: int) -> str:
    """Go on with a list. `result` has the rows that are left."""
    words = Listing(graph, wording, result, most)
    opening = "The rest" if words.shown_of(result.total) == result.total else "Next"
    return full_stop(f"{opening}: {words.rows(labelled=len(words.others) > 1)}")


class Sentences(LookUp):
    def sentences(self) -> list[str]:
        plan, result = self.plan, self.result
        if not result.matched:
            return [self.none()]
        if not result.rows:
            return [self.there_are(result.matched), f"Nothing is left of this: {self._whole()}"]
        if plan.shape == "totals":
            totals = [total.value for total in aggregates_in(*plan.show) if total.function != "count"]
            return [*self._totals(), *self._left_out(totals)]
        if (ranking := self._ranking()) is not None:
            return [*ranking, *self._left_out([plan.order[0].value] if plan.shape == "things" else [])]
        if plan.shape == "groups":
            return [self._groups()]
        unsorted = not (plan.order or plan.limit or plan.offset)
        if names_one(plan) and unsorted and (found := self.look_up()) is not None:
            named = self.named(plan)
            met = [upper_first_word(str(clause.statement), named) for clause in self.clauses(plan.where, named)]
            return [*met, *found] or [f"The graph has {named.mention}"]
        return [(self.one_step() if unsorted else None) or self._things()]

    def _left_out(self, values: list[Expression]) -> list[str]:
        """A total or a ranking passes over things that lack its value. Say how many."""
        noun, parts = self.each(self.plan).noun, []
        for hop in dict.fromkeys(hops[0] for hops in paths_in(*values) if hops and not hops[0].qualifier):
            if hop.column is None:
                continue
            about = hop.column.property
            if about.type and about.owners == self.graph.schema.types[about.type].count:
                continue
            things = np.unique(self.result.matching)
            if count := len(things) - len(np.unique(hop.column.rows_of(things)[1])):
                parts.append(f"{how_many(count, noun)} with no {self.heading(Follow((hop,), hop.kind), self.plan)}")
        return [f"That leaves out {listed(parts)}"] if parts else []

    def _whole(self) -> str:
        return "; ".join([str(self.main(self.plan)), *self.further(self.plan)])

    def _arranged(self) -> str:
        """The order and the limit, to stand in a sentence."""
        parts = [
            "without repeats" * self.plan.distinct,
            self.ordering(self.plan) if self.plan.order else "",
            self.cut(self.plan),
        ]
        return "".join(f", {part}" for part in parts if part)

    def _totals(self) -> list[str]:
        plan, result = self.plan, self.result
        value, cell = plan.show[0], result.rows[0][0]
        if len(plan.show) > 1:
            parts = [
                f"{self.value(own, self.each(plan)).closed} is {self.cell(0, at)}" for at, own in enumerate(plan.show)
            ]
            return [f"Among {self.counted(result.matched, definite=True)}, {listed(parts)}"]
        label = self.heading(value, plan)
        unconditional = isinstance(value, Aggregate) and value.where is None
        if unconditional and is_plain_count(value) and cell == result.matched and self.countable:
            return [self._number(result.matched)]
        if unconditional and label.startswith("number of different ") and isinstance(cell, int) and cell > 1:
            return [f"There are {number_word(cell)} {label.removeprefix('number of ')} among {self._among()}"]
        what = self.shown(value, plan)
        if cell is None:
            return [f"The graph lacks the values for {what}"]
        return [f"{upper_first(what.closed if ',' in what.words else str(what))} is {self.cell(0, 0)}"]

    def _things(self) -> str:
        plan, result, others = self.plan, self.result, self.values(self.others)
        arranged, rows = self._arranged(), self.rows(labelled=len(others) > 1)
        if not self.keys:
            what = self.headings(others, plan)
            what = pluralised(what) if len(others) == 1 and what.replace(" ", "").isalpha() else f"values of {what}"
            arranged = arranged.removeprefix(", without repeats")
            return f"The {'different ' * plan.distinct}{what} among {self._among()}{arranged}: {self.rows(False)}"
        beside = definite(self.heading(others[0], plan, result.matched > 1)) if len(others) == 1 else ""
        if plan.entities and not plan.path and plan.where is None:
            return self._named_things(arranged, rows)
        if result.matched == result.total == 1 and not others and plan.path and not arranged:
            return f"{upper_first(str(self.things(plan, False)))} is {rows}"
        if len(others) == 1 and (
            others[0] in [sort.value for sort in plan.order[:1]] or self._only_compared(others[0])
        ):
            beside = ""
        how = (arranged + f", with {beside}" * bool(beside)).removeprefix(", ")
        whole = not (plan.limit or plan.offset or plan.distinct)  # a thing may come once for each statement about it
        opening = self._number(len(result.entities) if whole and self.countable else result.matched)
        return f"{opening}. {upper_first(how)}: {rows}" if how else f"{opening}: {rows}"

    def _number(self, count: int) -> str:
        """How many things there are. "Leaving out Aria, …" takes the place of "… and that are not Aria"."""
        tests = conditions_of(self.plan)
        left_out, rest = [own for test in tests for own in excepted(test)], [t for t in tests if not excepted(t)]
        if not left_out or self.plan.entities:
            return self.there_are(count)
        plan = replace(self.plan, where=All(tuple(rest)) if rest else None)
        return _opened(f"leaving out {self.entities(left_out)}", self.there_are(count, plan))

    def _named_things(self, arranged: str, rows: str) -> str:
        """Columns of several named things. Their names are not said twice, if the rows have them all."""
        plan, result, others = self.plan, self.result, self.values(self.others)
        names = self.named(plan).mention
        are_listed = len(result.entities) == result.matched and self.shown_of(result.total) == result.total
        if others in ([], [sort.value for sort in plan.order[:1]]):
            if not arranged:
                return f"The graph has {names}"
            return f"{upper_first(arranged.removeprefix(', ')) if are_listed else f'Of {names}{arranged}'}: {rows}"
        what = self.definite(others, plan)
        if any(self.label(value, self.each(plan)) is None for value in others):  # no "of" can follow a clause
            return f"For {names}, {what}{arranged}: {rows}"
        return f"{upper_first(what)} of {'each' if are_listed else names}{arranged}: {rows}"

    def _only_compared(self, value: Expression) -> bool:
        """Whether a shown value needs no heading, as it is the one number or date that the conditions compare."""
        tests = conditions_of(self.plan)
        compared = {
            test.value for test in tests if isinstance(test, Compare) and test.value.kind not in ("link", "text")
        }
        return compared == {value}

    def _among(self) -> str:
        return self.counted(self.result.matched, definite=True)

    def _groups_noun(self, many: bool) -> str:
        """ "countries", or else "groups by country and city"."""
        keys = self.headings(self.plan.group, self.plan)
        is_noun = len(self.plan.group) == 1 and re.fullmatch(r"[\w' ]+", keys) and " the " not in keys
        return pluralised(keys, many) if is_noun else f"{pluralised('group', many)} by {keys}"

    def _groups(self) -> str:
        plan, others = self.plan, self.values(self.others)
        kept = f", only {self.having(plan)}" if plan.having is not None else ""
        how = f"by {self.headings(plan.group, plan)}{kept}{self._arranged()}"
        if not others:
            which = spaced(self._groups_noun(self.result.total > 1), self.having(plan) if plan.having else "")
            return f"Among {self._among()}, the {which}{self._arranged()}: {self.rows(False)}"
        if len(others) == 1 and self.heading(others[0], plan) == f"number of {pluralised(self.each(plan).noun)}":
            return f"{upper_first(self._among())}, counted {how}: {self.rows(False)}"
        return f"Among {self._among()}, {self.definite(others, plan)} {how}: {self.rows(False)}"

    def _ranking(self) -> list[str] | None:
        """ "Of the 77 products, the three with the highest unit price are …", for the first few by one value."""
        plan, result = self.plan, self.result
        if len(plan.order) != 1 or plan.limit is None or plan.offset or plan.distinct or not self.keys:
            return None
        sort = plan.order[0]
        label = self.heading(sort.value, plan, many=result.total > 1)
        if (
            label.startswith(("its ", "their ", "("))
            or is_itself(sort.value)
            or sort.value.kind == "truth"
            or names_one(plan)
        ):
            return None
        if any(map(is_several, plan.show)) and not plan.group:
            return None
        if plan.group and len(self.keys) < len(plan.group):
            return None
        best = f"{extreme(sort.value.kind, sort.descending)} {label}"
        if isinstance(sort.value, Arithmetic) or re.match(r"\w+est ", label):
            best = f"{extreme(sort.value.kind, sort.descending)} ({label})"
        elif sort.value.kind == "number" and is_place_number(label):
            best = f"{'largest' if sort.descending else 'smallest'} {label} number"
        elif isinstance(sort.value, Follow) and sort.value.kind == "number" and is_plural_noun(label):
            best = f"{'most' if sort.descending else 'fewest'} {label}"
        elif label.startswith("number of ") and isinstance(sort.value, Aggregate):
            best = ("most" if sort.descending else "fewest") + label.removeprefix("number of")
        many = result.total > 1
        noun = self._groups_noun(many) if plan.group else ""
        grouped = ""
        if noun.startswith(("group by ", "groups by ")):
            noun, grouped = "", re.sub(r" (it|them)$", " each", f", grouped by {self.definite(plan.group, plan)}")
        count = number_word(result.total) if many or not noun else ""
        tied = ", counting ties," * (result.total > plan.limit)
        kept = f", and only {self.having(plan)}" if plan.having is not None else ""
        rows = self.rows(labelled=self.values(self.others) not in ([], [sort.value]))
        opening = f"{'Among' if plan.group else 'Of'} {self._among()}{grouped}{kept}"
        text = f"{opening}, the {spaced(count, noun)} with the {best}{tied} {'are' if many else 'is'} {rows}"
        return [text, *["Any ties are left out"] * (not plan.ties and result.total == plan.limit < result.matched)]
