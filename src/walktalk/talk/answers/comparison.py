"""The end of a condition: "above 5", "after 2000", "contains "x""."""

from collections.abc import Sequence
from dataclasses import dataclass

from walktalk.talk.answers.phrase import Phrase, spaced

_TEXT_VERBS = {"contains": "contain", "starts_with": "start with", "ends_with": "end with"}
_IN_TIME = {"above": "after", "below": "before", "at_least": "no earlier than", "at_most": "no later than"}
_IN_ALPHABET = {operator: f"alphabetically {words}" for operator, words in _IN_TIME.items()}
_IN_SIZE = {"above": "above", "below": "below", "at_least": "at least", "at_most": "at most"}
_AMOUNTS = _IN_SIZE | {"above": "more than", "below": "less than", "is": "exactly"}


@dataclass(frozen=True)
class Comparison:
    operator: str
    kind: str  # of the value that is compared
    operands: Sequence[Phrase]  # the choices of one_of are one phrase
    within: bool = False  # "is" means "is in": a date against a year or a month

    @property
    def on_text(self) -> bool:
        return self.operator in _TEXT_VERBS

    def _ending(self, words: dict[str, str]) -> Phrase:
        if self.operator == "between":
            return self.operands[1].after("between", self.operands[0].closed, "and")
        return self.operands[0].after(words.get(self.operator, "in" * self.within))

    def complement(self) -> Phrase:
        """What follows "is"."""
        return self._ending({"date": _IN_TIME, "year": _IN_TIME, "text": _IN_ALPHABET}.get(self.kind, _IN_SIZE))

    def amount(self, countable: bool = False) -> Phrase:
        """What precedes a counted noun, or follows a verb such as "weighs"."""
        return self._ending(_AMOUNTS | {"below": "fewer than"} if countable else _AMOUNTS)

    def predicate(self, many: bool, negative: bool) -> Phrase:
        """With its verb: "is not above 5", "contains "x""."""
        if self.operator == "has":
            return Phrase(spaced("are" if many else "is", "not" * negative, "known"))
        if not self.on_text:
            return self.complement().after("are" if many else "is", "not" * negative)
        verb = _TEXT_VERBS[self.operator]
        if negative:
            return self.operands[0].after("do not" if many else "does not", verb)
        return self.operands[0].after(verb if many else self.operator.replace("_", " "))

    def attribute(self, many: bool) -> Phrase:
        """What follows "a price": "above 5", "of at least 5", "that contains "x""."""
        if self.on_text or self.operator == "is":
            return self.predicate(many, False).after("that")
        complement = self.complement()
        return complement.after("of" * complement.words.startswith("at "))
