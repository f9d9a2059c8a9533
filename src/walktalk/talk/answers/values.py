"""Noun phrases for what a query shows, compares and sorts by: paths, arithmetic and aggregates."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from walktalk.query.plan import (
    Aggregate,
    Arithmetic,
    Constant,
    DatePart,
    Expression,
    Follow,
    Hop,
    Plan,
    Subquery,
    Test,
    reads_qualifiers,
)
from walktalk.talk.answers.labels import Labels, formula, function_word, is_plural_noun
from walktalk.talk.answers.phrase import (
    IT,
    THEM,
    Clause,
    Phrase,
    Subject,
    as_subject,
    described,
    pluralised,
    possessive,
    spaced,
)
from walktalk.talk.answers.traits import is_itself, is_plain_count, reaches_many


class ValueWords(Labels, ABC):
    @abstractmethod
    def clauses(self, test: Test | None, subject: Subject) -> list[Clause]:
        """The conditions that must all hold."""

    @abstractmethod
    def one_fact(self, hop: Hop, subject: Subject) -> Phrase | None:
        """ "the fact that Ann works at Norbo", for a step that keeps only one named thing."""

    @abstractmethod
    def subquery(self, plan: Plan) -> Phrase:
        """What a sub-query gives."""

    def value(self, value: Expression, subject: Subject) -> Phrase:
        """A definite phrase that says whose value it is: "the country of its customer"."""
        owner = subject.mention
        match value:
            case Constant():
                return Phrase(self.constant(value))
            case Subquery():
                return self.subquery(value.plan)
            case Follow():
                return (
                    self.reached(value.hops, subject) if value.hops else subject.name or Phrase(f"the {subject.noun}")
                )
            case DatePart():
                if isinstance(value.date, Follow) and (label := self.label(value, subject)) and " the " not in label:
                    return Phrase(f"{possessive(owner)} {label}")
                words = "the number of years since" if value.part == "age" else f"the {value.part} of"
                return self.value(value.date, subject).after(words).numbered(False)
            case Arithmetic():
                return Phrase(formula(value, [self.value(part, subject).closed for part in value.operands]))
        if value.over is not None:
            hops = value.over.hops
            things = self.reached(hops, replace(subject, name=owner), value.where, many=True)
            return self.aggregate(value, self.subject(self.reached_noun(hops[-1])), things)
        if (label := self.label(value, subject)) is not None:
            return Phrase(f"the {label}")
        clauses = self.clauses(value.where, replace(subject, many=True, name=None))
        return self.aggregate(value, subject, described(f"the {pluralised(subject.noun)}", clauses, True))

    def aggregate(self, value: Aggregate, each: Subject, things: Phrase) -> Phrase:
        """An aggregate across `things`, which has all its conditions already."""
        each = replace(each, many=False, name=None)
        if is_plain_count(value):
            words = things.words.removeprefix("the ").removeprefix("all ")
            return Phrase(f"the number of {words}", things.description)
        if is_itself(value.value):
            return things.after(f"the {function_word(value)} of").numbered(False)
        if (label := self.inner_label(value, each)) is not None:
            direct = isinstance(value.value, Follow) and value.function != "count"
            link = "of" if direct else "among" if value.function == "count" else "across"
            link = "recorded for" if reads_qualifiers(value.value) else link
            return things.after(f"the {self.aggregated(value, label)} {link}").numbered(False)
        inner = self.value(value.value, replace(each, name=Phrase(f"each {each.noun}")))
        function = {"count": "number of different values", "minimum": "minimum", "maximum": "maximum"}
        words = f"the {function.get(value.function) or function_word(value)} of ({inner}) across"
        return things.after(words).numbered(False)

    def reached(
        self,
        hops: Sequence[Hop],
        start: Subject,
        where: Test | None = None,
        many: bool | None = None,
        nested: bool = True,
    ) -> Phrase:
        """The things at the end of a path that meet `where`. `many` forces the plural or the singular."""
        phrase = start.mention
        for number, hop in enumerate(hops, 1):
            last = number == len(hops)
            if (
                not last
                and hops[number].qualifier
                and (fact := self.one_fact(hop, replace(start, many=phrase.many, name=phrase)))
            ):
                phrase = fact
                continue
            several = (reaches_many([hop]) and not hop.qualifier) or (phrase.many and phrase is not THEM)
            subject = self.subject(self.reached_noun(hop), many if last and many is not None else several)
            clauses = self.clauses(hop.where, subject) + (self.clauses(where, subject) if last else [])
            phrase = self._step(hop, phrase, subject, clauses, nested or not last)
        return phrase

    def _step(self, hop: Hop, owner: Phrase, subject: Subject, clauses: list[Clause], nested: bool) -> Phrase:
        words, many = self.relation(hop), subject.many
        role = words.role if not (hop.backwards or hop.repeat or hop.of or clauses) else ""
        noun = pluralised(role or subject.noun, many)
        if role or self.is_owned(hop):
            many = many or is_plural_noun(noun)
            if owner is IT or owner is THEM:
                return described(f"{'the' if hop.qualifier else possessive(owner)} {noun}", clauses, many, nested)
            link = "recorded for" if hop.qualifier else "of"
            if owner.is_name or not clauses:
                whole = described(f"the {noun} {link} {owner.words}", clauses, many, nested)
                return whole if clauses else replace(whole, description=owner.description)
            return owner.after(described(f"the {noun}", clauses, many).closed, link).numbered(many)
        verb, other = (words.verb, words.reverse) if hop.backwards else (words.reverse, words.verb)
        if verb is not None and not words.is_noun:
            own = Clause.of_verb(subject, owner.after(verb.said(many, indirect=hop.repeat)))
        elif other is not None and not words.is_noun:
            relative = Phrase(f"that {as_subject(owner)} {other.said(owner.many, indirect=hop.repeat)}")
            own = Clause(relative, relative, relative)
        else:
            role = spaced("direct or indirect" * hop.repeat, words.noun)
            if owner is IT or owner is THEM:
                relative = Phrase(f"whose {role} {as_subject(owner)} {'are' if owner.many else 'is'}")
            else:
                relative = owner.after(f"whose {role} is", "among" * owner.many)
            own = Clause(relative, relative, relative)
        # A description of the owner would swallow what follows it, so it goes last.
        clauses = [*clauses, own] if owner.description else [own, *clauses]
        return described(f"the {noun}", clauses, many, nested)
