"""Verb phrases and noun phrases, in the forms that a question needs."""

from dataclasses import dataclass
from functools import lru_cache

from walktalk.talk.english import lexicon as lex
from walktalk.talk.english.inflect import is_participle, past_base, present_base

_PLURAL = {"is": "are", "was": "were", "has": "have", "does": "do"}


@dataclass(frozen=True)
class Predicate:
    """What is said of a subject: "reports to", which a question turns into "does ... report to"."""

    says: str
    aux: str
    bare: str

    def then(self, words: str) -> "Predicate":
        return Predicate(f"{self.says} {words}", self.aux, f"{self.bare} {words}")

    def agreeing(self, plural: bool) -> "Predicate":
        if not plural or self.aux not in _PLURAL:
            return self
        aux = _PLURAL[self.aux]
        return Predicate(self.bare if aux == "do" else f"{aux} {self.bare}", aux, self.bare)

    def denied(self, short: bool) -> str:
        return f"{self.aux}n't {self.bare}" if short and self.aux not in lex.MODALS else f"{self.aux} not {self.bare}"

    @property
    def reduced(self) -> str:
        """As it follows a noun with no "that", if it can: "directed by", "with a pool"."""
        if self.aux in lex.BE and not self.bare.startswith(("the ", "a ", "an ")):
            return self.bare if " " in self.bare or self.bare in lex.PREPOSITIONS else ""
        verb, _, rest = self.bare.partition(" ")
        if self.aux not in ("does", "do"):
            return ""
        if verb == "have":
            return f"with {rest}".strip()
        doubles = len(verb) < 5 and verb[-1] in "bgmnprt" and verb[-2] in "aeiou" and verb[-3:-2] not in "aeiou"
        return f"{verb + verb[-1] if doubles else verb.removesuffix('e')}ing {rest}".strip()


@lru_cache(maxsize=4096)
def predicate(text: str) -> Predicate | None:
    """From the third person singular. None if the first word is no verb that can be turned round.

    >>> predicate("wrote").bare, predicate("was born in").aux, predicate("works at").agreeing(True).says
    ('write', 'was', 'work at')
    """
    verb, _, rest = text.partition(" ")
    if rest and (verb in lex.BE | lex.MODALS or (verb == "has" and is_participle(rest.split()[0]))):
        return Predicate(text, verb, rest)
    if base := "have" if verb == "has" else present_base(verb):
        return Predicate(text, "does", f"{base} {rest}".strip())
    if base := past_base(verb):
        return Predicate(text, "did", f"{base} {rest}".strip()) if base != verb and "-" not in verb else None
    return Predicate(text, "does", f"{verb[:-1]} {rest}".strip()) if verb.endswith("s") and verb != "is" else None


def predicates(*texts: str) -> list[Predicate]:
    return [found for text in texts if text and (found := predicate(text))]


def be(words: str) -> Predicate:
    return Predicate(f"is {words}", "is", words)


def have(words: str) -> Predicate:
    return Predicate(f"has {words}", "does", f"have {words}")


@dataclass(frozen=True)
class Phrase:
    """A name, a description or a pronoun."""

    text: str
    plural: bool = False
    possessive: str = ""  # "Ann's", "its"; none for a long description
    objective: str = ""  # a pronoun's "him" or "them"

    @classmethod
    def short(cls, text: str, plural: bool = False) -> "Phrase":
        return cls(text, plural, f"{text}'" if plural and text.endswith("s") else f"{text}'s")

    def slots(self) -> dict[str, object]:
        """`x` is the subject, `o` the object and `xs` the possessive. `name` is empty for a pronoun."""
        be_, do = ("are", "do") if self.plural else ("is", "does")
        name = "" if self.objective or not self.possessive else self.text
        owner = "" if self.objective in ("him", "her") else self.objective or self.text
        return {
            "x": self.text,
            "o": self.objective or self.text,
            "of": owner,
            "xs": self.possessive,
            "name": name,
            "is": be_,
            "does": do,
        }


IT = Phrase("it", False, "its", "it")
HE = Phrase("he", False, "his", "him")
SHE = Phrase("she", False, "her", "her")
THEY = Phrase("they", True, "their", "them")
