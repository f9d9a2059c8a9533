"""Pieces of a sentence, and how they are joined so that it stays clear what each condition belongs to."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from walktalk.talk.english.shapes import inflected
from walktalk.talk.english.wording import listed

_SMALL = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


@dataclass(frozen=True)
class Phrase:
    """Words that may end in a description of their last noun: "an order" and "whose freight is above 100".

    Anything put after such a description would seem to belong to it, so there the phrase is `closed` with parentheses.
    """

    words: str
    description: str = ""
    many: bool = False  # takes a plural verb
    is_name: bool = False
    compound: bool = False  # its parts are joined by "and" or "or"

    def __str__(self) -> str:
        return spaced(self.words, self.description)

    @property
    def closed(self) -> str:
        return f"{self.words} ({self.description})" if self.description else self.words

    def after(self, *words: str) -> "Phrase":
        return Phrase(spaced(*words, self.words), self.description, self.many)

    def numbered(self, many: bool) -> "Phrase":
        return replace(self, many=many)


IT, THEM = Phrase("it", is_name=True), Phrase("them", many=True, is_name=True)


@dataclass(frozen=True)
class Subject:
    """What a condition or a value is about."""

    noun: str  # in the singular
    many: bool = False
    is_person: bool = False
    name: Phrase | None = None  # where it is one named thing

    @property
    def mention(self) -> Phrase:
        return self.name or (THEM if self.many or self.is_person else IT)

    @property
    def relative_pronoun(self) -> str:
        return "who" if self.is_person else "that"


@dataclass(frozen=True)
class Clause:
    """One condition, in each form that a sentence may need."""

    relative: Phrase  # whose country is Germany
    predicate: Phrase  # has the country Germany
    statement: Phrase  # Alfred's country is Germany
    is_verb: bool = False  # the predicate is its natural form
    reduced: Phrase | None = None  # "directed by Ann", for "that was directed by Ann"

    @classmethod
    def of_verb(cls, subject: Subject, predicate: Phrase) -> "Clause":
        passive = re.match(r"(?:was|were) (?!not )(?=\w+(?:ed|en|orn|ilt|ade|eld|old) )", predicate.words)
        reduced = replace(predicate, words=predicate.words[passive.end() :]) if passive else None
        statement = predicate.after(as_subject(subject.mention))
        return cls(predicate.after(subject.relative_pronoun), predicate, statement, True, reduced)


def spaced(*words: str) -> str:
    return " ".join(filter(None, words))


def as_subject(phrase: Phrase) -> str:
    return "they" if phrase is THEM else phrase.closed


def possessive(phrase: Phrase) -> str:
    return "its" if phrase is IT else "their" if phrase is THEM else with_apostrophe(phrase.closed)


def with_apostrophe(noun: str) -> str:
    return noun + ("'" if noun.endswith("s") and not noun.endswith("ss") else "'s")


def pluralised(noun: str, many: bool = True) -> str:
    """
    >>> pluralised("order date"), pluralised("date ordered")
    ('order dates', 'dates ordered')
    """
    if many and (event := re.fullmatch(r"(date|year)( \w+ed)", noun)):
        return f"{event[1]}s{event[2]}"
    return inflected(noun.split(" "), True) if many else noun


def how_many(count: int, noun: str) -> str:
    """
    >>> how_many(1, "film"), how_many(4, "film"), how_many(1200, "person")
    ('one film', 'four films', '1,200 people')
    """
    return f"{number_word(count)} {pluralised(noun, count != 1)}"


def number_word(count: int) -> str:
    return _SMALL[count] if count < len(_SMALL) else f"{count:,}"


def joined(parts: Sequence[Phrase], conjunction: str) -> Phrase:
    """Join with "and" or "or". If any part but the last ends in a description, all are closed."""
    *first, last = (Phrase(f"({part})") if part.compound and len(parts) > 1 else part for part in parts)
    if any(part.description for part in first):
        last = Phrase(last.closed)
    return last.after(*(f"{part.closed} {conjunction}" for part in first)) if first else last


def coordinated(predicates: Sequence[str]) -> list[str]:
    """Predicates of one subject, to be listed, without the words that they would repeat.

    >>> coordinated(["was directed by Ann", "was produced by Bo", "was written by Ann"])
    ['was directed and written by Ann', 'produced by Bo']
    >>> coordinated(["is not restored", "is sold by Bo"])
    ['is not restored', 'is sold by Bo']
    """
    verbs: dict[tuple[str, str], list[str]] = {}  # by the words around them
    for predicate in predicates:
        found = re.fullmatch(r"(was |were )(\w+)( by .+)", predicate)
        verbs.setdefault((found[1], found[3]) if found else (predicate, ""), []).append(found[2] if found else "")
    parts = [before + listed(list(dict.fromkeys(own))) + after for (before, after), own in verbs.items()]
    helpers = {re.sub(r"^(?:(was|were|has|have) (?!no\b|not\b))?.*", r"\1", part, flags=re.DOTALL) for part in parts}
    if len(helpers) == 1 and (helper := helpers.pop()):
        return [parts[0], *(part.removeprefix(f"{helper} ") for part in parts[1:])]
    return parts


def relatives(clauses: Sequence[Clause], conjunction: str = "and") -> Phrase:
    """The clauses as they follow a noun. Only those at the start drop their "that was", so none seems negated."""
    full = next((at for at, clause in enumerate(clauses) if clause.reduced is None), len(clauses))
    return joined(
        [clause.reduced or clause.relative for clause in clauses[:full]]
        + [clause.relative for clause in clauses[full:]],
        conjunction,
    )


def described(noun: str, clauses: Sequence[Clause], many: bool, nested: bool = True) -> Phrase:
    """A noun with its conditions. Several conditions on one related thing stand in one pair of parentheses."""
    phrase = Phrase(noun, str(relatives(clauses)) if clauses else "", many)
    several = len(clauses) > 1 or any(clause.relative.compound for clause in clauses)
    return Phrase(phrase.closed, many=many) if nested and several else phrase


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def full_stop(text: str) -> str:
    return text if text.endswith((".", "!", "?", "…", "。")) else f"{text}."


def quoted(text: str) -> str:
    """In double quotes, and on one line whatever it holds."""
    escaped = json.dumps(text, ensure_ascii=False)
    return re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", escaped)
