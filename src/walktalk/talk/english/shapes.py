"""The kinds of sentence that state a fact. Each gives a template over the stored fact's {head} and {tail}."""

from dataclasses import dataclass
from typing import Protocol

from walktalk.talk.english import lexicon as lex
from walktalk.talk.english.inflect import indefinite, is_plural, past_base, plural, plural_verb, singular


class Shape(Protocol):
    def template(self, backward: bool, many: bool, also: bool) -> str:
        """The answers are the heads if `backward`, else the tails; `many` says that there are several."""


def with_also(predicate: str, also: bool = True) -> str:
    """was born in -> was also born in; owns -> also owns."""
    verb, _, rest = predicate.partition(" ")
    if not also or "also" in predicate.split():
        return predicate
    perfect = verb in ("has", "have") and past_base(rest.partition(" ")[0]) is not None
    helper = perfect or verb in lex.BE | lex.MODALS
    return f"{verb} also {rest}".strip() if helper and not rest.startswith("not ") else f"also {predicate}"


def inflected(words: list[str], many: bool) -> str:
    """A noun phrase in the singular or the plural: "places of birth"."""
    at = head_index(words)
    return " ".join([*words[:at], (plural if many else singular)(words[at]), *words[at + 1 :]])


def head_index(words: list[str]) -> int:
    """Where a noun phrase has its main noun: before the first preposition, or else last."""
    return next((at for at, word in enumerate(words[1:]) if word in lex.PREPOSITIONS), len(words) - 1)


@dataclass(frozen=True)
class Verb:
    """{head} reports to {tail}."""

    predicate: str
    noun: tuple[str, ...] = ()  # what the tail is: "won the award {tail}"
    active: str = ""  # the predicate with the tail for its subject
    several: str = ""  # the predicate of several heads, where more than the verb changes
    tail: str = "{tail}"

    def template(self, backward: bool, many: bool, also: bool) -> str:
        if backward and self.active:
            return f"{{tail}} {with_also(self.active, also)} {{head}}"
        predicate = self.predicate
        if backward and many:
            words = predicate.split()
            at = next((at for at, word in enumerate(words) if plural_verb(word) != word), 0)
            if all(word in lex.ADVERBS or word.endswith("ly") for word in words[:at]):
                words[at] = plural_verb(words[at])
            predicate = self.several or " ".join(words)
        noun = f"the {inflected(list(self.noun), many and not backward)}" if self.noun else ""
        return " ".join(filter(None, ["{head}", with_also(predicate, also), noun, self.tail]))


@dataclass(frozen=True)
class Noun:
    """The capital of {head} is {tail}; when `inverse`, {head} is the capital of {tail}."""

    words: list[str]
    note: str = ""
    inverse: bool = False
    article: str = ""  # where the relation's name has its own
    unit: str = ""  # follows the tail: " km"
    amount: bool = False  # the tail is all of it, although the noun is a plural: "the sales are 3.5"

    def template(self, backward: bool, many: bool, also: bool) -> str:
        owner, value = ("{tail}", "{head}") if self.inverse else ("{head}", "{tail}" + self.unit)
        asks_value = backward == self.inverse
        values = many and asks_value
        main = self.words[head_index(self.words)]
        one, several = " ".join(self.words) + self.note, inflected(self.words, True) + self.note
        be = with_also("are" if values else "is", also)
        if self.words == ["part"]:
            return f"{value} {be} part of {owner}"
        if one in lex.AGENTS and not asks_value:
            return f"{value} {with_also(lex.AGENTS[one], also)} {owner}"
        if main in lex.COLLECTIVES:
            return f"{value} {be} in the {one} of {owner}"
        if is_plural(main):
            if self.amount and not also:
                return f"The {one} of {owner} are {value}"
            if asks_value:
                return f"The {one} of {owner} {with_also('include', also)} {value}"
            return f"{value} {be} among the {one} of {owner}"
        singled_out = self.article or self.words[0] in lex.SINGLING
        if self.article in ("a", "an") or (not singled_out and main.removeprefix("co-") in lex.ONE_OF_MANY):
            return f"{value} {be} {several if values else indefinite(one)} of {owner}"
        if not asks_value:
            return f"{value} {be} the {one} of {owner}"
        if main in lex.UNCOUNTED and (many or also):
            return f"The {one} of {owner} {with_also('includes', also)} {value}"
        if many:
            return f"{'Other' if also else 'The'} {several} of {owner} are {value}"
        return f"{'Another' if also else 'The'} {one} of {owner} is {value}"


@dataclass(frozen=True)
class Field:
    """{head} · 门票: {tail}, with no English in it."""

    label: str

    def template(self, backward: bool, many: bool, also: bool) -> str:
        return f"{{head}} · {self.label}: {{tail}}"


@dataclass(frozen=True)
class Credit:
    """The music of {head} is by {tail}."""

    noun: str
    predicate: str

    def template(self, backward: bool, many: bool, also: bool) -> str:
        return f"The {self.noun} of {{head}} {with_also(self.predicate, also)} {{tail}}"
