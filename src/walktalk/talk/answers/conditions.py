"""Clauses for a query's conditions.

A "not" is moved inwards until it stands on one comparison, and parentheses appear wherever "and" meets "or". Conditions
on the same related thing share one noun: "an order (whose freight is above 100 and whose country is France)".
"""

import re
from abc import ABC
from dataclasses import replace

from walktalk.query.plan import (
    Aggregate,
    All,
    AnyOf,
    Compare,
    Constant,
    Follow,
    Hop,
    Not,
    Subquery,
    Test,
    aggregates_in,
    paths_in,
)
from walktalk.talk.answers.comparison import Comparison
from walktalk.talk.answers.labels import is_plural_noun
from walktalk.talk.answers.phrase import (
    IT,
    THEM,
    Clause,
    Phrase,
    Subject,
    described,
    joined,
    pluralised,
    possessive,
    quoted,
    spaced,
    with_apostrophe,
)
from walktalk.talk.answers.relations import Predicate
from walktalk.talk.answers.traits import is_plain_count, is_several, peer_in, reaches_many
from walktalk.talk.answers.values import ValueWords
from walktalk.talk.answers.vocabulary import MOST_NAMED
from walktalk.talk.english.grammar import flag_shape
from walktalk.talk.english.inflect import indefinite, passive_of
from walktalk.talk.english.wording import listed

_HAVE = Predicate("has", "have")
_OPPOSITES = {"above": "at_most", "at_most": "above", "below": "at_least", "at_least": "below"}
_BE = Predicate("is", "are")


class ConditionWords(ValueWords, ABC):
    def clauses(self, test: Test | None, subject: Subject, negative: bool = False) -> list[Clause]:
        """Several choices come back as one clause in parentheses, unless they are all that there is."""
        if test is None:
            return []
        conjunction, parts = _flattened(test, negative)
        clauses = [self._clause(part, subject, denied) for part, denied in parts]
        if conjunction == "or":
            return [_combined(clauses, "or")]
        return sorted(clauses, key=lambda clause: bool(clause.relative.description))

    def one_fact(self, hop: Hop, subject: Subject) -> Phrase | None:
        test = hop.where
        if not isinstance(test, Compare) or test.operator != "is" or hop.of or paths_in(test) != [()]:
            return None
        if not subject.mention.is_name or subject.mention in (IT, THEM):
            return None
        statement = self._along((replace(hop, where=None),), test, subject, negative=False).statement
        return Phrase(f"the fact that {statement}")

    def _clause(self, test: Test, subject: Subject, negative: bool) -> Clause:
        if not isinstance(test, Compare):
            conjunction, parts = _flattened(test, negative)
            return _combined([self._clause(part, subject, denied) for part, denied in parts], conjunction)
        value = test.value
        if not paths_in(*test.operands) and not aggregates_in(*test.operands):
            if isinstance(value, Follow):
                return self._along(value.hops, test, subject, negative)
            if (counting := self._counting(test, subject, negative)) is not None:
                return counting
        return self._spelled_out(test, subject, negative)

    def _comparison(self, test: Compare, subject: Subject) -> Comparison:
        kind, operands = test.value.kind, test.operands
        constants = self.by_name([operand for operand in operands if isinstance(operand, Constant)])
        within = False
        if test.operator in ("contains", "starts_with", "ends_with"):
            phrases = [Phrase(quoted(str(constants[0].given)))]
        elif test.operator == "is" and constants:
            names = [self.constant(constant) for constant in constants[:MOST_NAMED]]
            phrases = [Phrase(listed(names, len(constants) - len(names), "or"), is_name=len(names) == 1)]
            within = kind == "date" and all(constant.high - constant.low > 86_400 for constant in constants)
        else:
            phrases = [self.value(operand, subject) for operand in operands]
            if test.operator == "is" and is_several(operands[0]):
                which = "among" if phrases[0].words.startswith("(") else "one of" * phrases[0].many
                phrases = [phrases[0].after(which).numbered(False)]
        return Comparison(test.operator, kind, phrases, within)

    def _spelled_out(self, test: Compare, subject: Subject, negative: bool) -> Clause:
        """The form that fits any comparison: "where its price × its quantity is above 100"."""
        several = any(map(reaches_many, paths_in(test)))
        comparison, label = self._comparison(test, subject), self.label(test.value, subject)
        across = any(aggregate.over is None for aggregate in aggregates_in(test))
        if label and not several and not across and paths_in(test.value) != [()]:
            said = comparison.predicate(is_plural_noun(label), negative).after(label)
            statement, relative = said.after(possessive(subject.mention)), said.after("whose")
        else:
            value = self.value(test.value, subject)
            some = isinstance(test.value, Follow | Subquery) and is_several(test.value) and value.many
            several = several or is_several(test.value)
            said = comparison.predicate(value.many and not some, negative and not several)
            statement = said.after(("none of" if negative else "one of") * some, value.closed)
            if negative and several and not some:
                statement = Phrase(f"it is not true that ({statement})")
            relative = statement.after("where")
        return Clause(relative, relative.after("are ones" if subject.many else "is one"), statement)

    def _counting(self, test: Compare, subject: Subject, negative: bool) -> Clause | None:
        """ "have more than 5 orders", for a count along one step."""
        value = test.value
        if not (isinstance(value, Aggregate) and is_plain_count(value) and value.over and len(value.over.hops) == 1):
            return None
        hop = value.over.hops[0]
        if negative and test.operator in _OPPOSITES:
            test, negative = replace(test, operator=_OPPOSITES[test.operator]), False
        if (
            negative
            or hop.kind != "link"
            or not test.operands
            or not all(isinstance(o, Constant) for o in test.operands)
        ):
            return None
        amount = self._comparison(test, subject).amount(countable=True).closed
        reached = self.subject(self.reached_noun(hop), many=not amount.endswith(" 1"))
        clauses = self.clauses(hop.where, reached) + self.clauses(value.where, reached)
        things = described(f"{amount} {pluralised(reached.noun, reached.many)}", clauses, reached.many)
        return self._linked(hop, things, subject, negative=False)

    def _along(self, hops: tuple[Hop, ...], test: Compare, subject: Subject, negative: bool) -> Clause:
        """That a path leads to something which compares so or, if `negative`, to nothing that does."""
        if not hops:
            comparison = self._comparison(test, subject)
            if comparison.on_text and test.value.kind == "link":
                return self._of_noun("name", False, comparison, subject, negative)
            return Clause.of_verb(subject, comparison.predicate(subject.many, negative))
        hop, rest = hops[0], hops[1:]
        if not rest and hop.where is None and hop.of is None and (last := self._last(hop, test, subject, negative)):
            return last
        reached = self.subject(self.reached_noun(hop))
        single = not reaches_many(hops) and hop.where is None and hop.of is None and test.operator != "has"
        reached = replace(reached, many=negative and reaches_many([hop]) and not hop.qualifier)
        clauses = self.clauses(hop.where, reached)
        if rest or test.operator != "has":
            clauses.append(self._along(rest, test, reached, negative and single))
        negative = negative and not single
        noun = reached.noun if is_plural_noun(reached.noun) else indefinite(reached.noun)
        thing = described(f"no {pluralised(reached.noun, reached.many)}" if negative else noun, clauses, reached.many)
        clause = self._linked(hop, thing, subject, negative=False)
        if single and not hop.backwards and self.relation(hop).is_noun and thing.description.startswith("whose "):
            inner = clauses[0].relative
            said = replace(inner, words=with_apostrophe(reached.noun) + inner.words.removeprefix("whose"))
            return Clause(said.after("whose"), clause.predicate, said.after(possessive(subject.mention)))
        return clause

    def _last(self, hop: Hop, test: Compare, subject: Subject, negative: bool) -> Clause | None:
        """The last step of a path with its comparison, where they make one short clause."""
        words, many = self.relation(hop), reaches_many([hop]) and not hop.qualifier
        as_noun = not hop.backwards and words.as_noun
        if test.operator == "has":
            return None
        if negative and not many and not hop.qualifier and test.operator in ("at_least", "at_most"):
            test, negative = replace(test, operator=_OPPOSITES[test.operator]), False
        comparison = self._comparison(test, subject)
        if test.operator in _OPPOSITES and (peer := peer_in(test.operands[0], hop)) is not None:
            name, by_verb = self.entities([peer]), words.verb is not None and hop.kind not in ("link", "text")
            if not by_verb:
                name = name.after("those of" if is_plural_noun(words.noun) else "that of")
            if hop.kind in ("date", "year") or test.operator in ("above", "below") or not by_verb:
                comparison = replace(comparison, operands=[name])
        if hop.kind == "truth" and test.operator == "is" and len(test.operands) == 1 and not many and not hop.qualifier:
            wanted = test.operands[0]
            shape = flag_shape(hop.name, bool(wanted.low) != negative) if isinstance(wanted, Constant) else None
            if shape is not None and (flag := Predicate.of(shape)) is not None:
                return Clause.of_verb(subject, Phrase(flag.said(subject.many)))
        if words.verb is not None and hop.kind not in ("link", "text") and not comparison.on_text:
            verb = words.verb.said(subject.many, negative)
            if hop.kind not in ("date", "year"):
                return Clause.of_verb(subject, comparison.amount().after(verb))
            if test.operator != "is" or comparison.within:
                verb = re.sub(r" (in|on)$", "", verb)
            return Clause.of_verb(subject, comparison.complement().after(verb))
        if as_noun:
            clause = self._of_noun(self.reached_noun(hop), many, comparison, subject, negative)
            if hop.qualifier and clause.relative.words.startswith("whose "):
                said = replace(clause.relative, words="the" + clause.relative.words.removeprefix("whose"))
                return Clause(said.after("where"), clause.predicate, said)
            return clause
        if test.operator != "is" or (negative and not comparison.operands[0].is_name):
            return None
        owned = hop.backwards and self.belongs_to(hop)
        noun = self.reached_noun(hop) if owned else "" if hop.backwards else words.tail_noun
        thing = comparison.operands[0]
        if noun and not thing.words.startswith(f"{noun} "):
            thing = (
                thing.after("the", noun)
                if isinstance(test.operands[0], Constant)
                else Phrase(f"{thing.closed} as {indefinite(noun)}")
            )
        return self._linked(hop, thing, subject, negative)

    def _of_noun(self, noun: str, many: bool, comparison: Comparison, subject: Subject, negative: bool) -> Clause:
        """ "whose price is above 5", for a relation that is a noun. `many` says that a thing can have several."""
        plural, have = is_plural_noun(noun), _HAVE.said(subject.many)
        some = noun if plural else indefinite(noun)
        if plural and comparison.kind == "number" and not (many or negative or comparison.on_text):
            amount = comparison.amount(countable=True)
            if re.fullmatch(r"[a-z ]+ [\d.]+( and [\d.]+)?", str(amount)):
                return Clause.of_verb(subject, Phrase(f"{have} {amount} {noun}"))
        if comparison.operator == "is" and comparison.operands[0].is_name and not comparison.within and not plural:
            value, have = comparison.operands[0], _HAVE.said(subject.many, negative)
            own = possessive(replace(subject, name=None).mention)
            predicate = value.after(have, "the", noun) if many else Phrase(f"{have} {value.closed} as {own} {noun}")
        else:
            predicate = comparison.attribute(plural).after(have, f"no {noun}" if negative else some)
        if many:
            return Clause.of_verb(subject, predicate)
        said = comparison.predicate(plural, negative).after(noun)
        return Clause(said.after("whose"), predicate, said.after(possessive(subject.mention)))

    def _linked(self, hop: Hop, thing: Phrase, subject: Subject, negative: bool) -> Clause:
        """That one step leads from the subject to `thing`."""
        words, many = self.relation(hop), subject.many
        verb, other = (words.reverse, words.verb) if hop.backwards else (words.verb, words.reverse)
        if words.as_noun:
            if not hop.backwards or self.belongs_to(hop):
                return Clause.of_verb(subject, thing.after(_HAVE.said(many, negative)))
            role = spaced("the", "direct or indirect" * hop.repeat, words.noun, "of")
            return Clause.of_verb(subject, thing.after(_BE.said(many, negative), role))
        if verb is not None:
            return Clause.of_verb(subject, thing.after(verb.said(many, negative, hop.repeat)))
        assert other is not None
        said = f"{thing.closed} {other.said(thing.many, negative, hop.repeat)}"
        relative = Phrase(f"that {said}")
        statement = subject.mention.after(said)
        if hop.backwards and not (negative or hop.repeat) and (participle := passive_of(other.one)):
            passive = Clause.of_verb(subject, thing.after("were" if many else "was", participle, "by"))
            return replace(passive, statement=statement)
        return Clause(relative, relative.after("are ones" if many else "is one"), statement)


def _flattened(test: Test, negative: bool) -> tuple[str, list[tuple[Test, bool]]]:
    """A test as "and" or "or" of its parts, each perhaps negated, by De Morgan's laws."""
    if isinstance(test, Not):
        return _flattened(test.test, not negative)
    if not isinstance(test, All | AnyOf):
        return "and", [(test, negative)]
    if len(test.tests) == 1:
        return _flattened(test.tests[0], negative)
    conjunction = "and" if isinstance(test, All) != negative else "or"
    parts: list[tuple[Test, bool]] = []
    for part in test.tests:
        own, inner = _flattened(part, negative)
        parts += inner if own == conjunction or len(inner) == 1 else [(part, negative)]
    return conjunction, parts


def _combined(clauses: list[Clause], conjunction: str) -> Clause:
    """Several clauses as one, which gets parentheses as soon as it is joined to another."""
    forms = zip(*((clause.relative, clause.predicate, clause.statement) for clause in clauses), strict=True)
    relative, predicate, statement = (replace(joined(form, conjunction), compound=True) for form in forms)
    return Clause(relative, predicate, statement)
