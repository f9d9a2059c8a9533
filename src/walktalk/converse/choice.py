"""A question back to the user, and which of its options the next message picks."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from walktalk.talk.english.roots import root
from walktalk.text.everyday import ARTICLES, EVERYDAY, FUNCTION
from walktalk.text.words import words
from walktalk.understand.literals import literals
from walktalk.understand.parse import Parse

LISTED = 5  # options that are spelled out
_PLACES = {"former": 1, "latter": -1, "last": -1}
_ASKING = {"who", "what", "which", "where", "when", "how", "why", "is", "are", "does", "do", "did", "was", "were"}


@dataclass(frozen=True)
class Option:
    """One of several entities with a name, or one of several readings."""

    label: str
    facts: str = ""  # further words that may pick it
    entity: int | None = None
    parse: Parse | None = None
    detail: str = ""  # the part of an entity's label that tells it from its namesakes


@dataclass(frozen=True)
class Choice:
    question: str  # the message that is held up
    options: tuple[Option, ...]
    name: str = ""  # the shared name, as it was written

    def text(self) -> str:
        labels = [option.label for option in self.options[:LISTED]]
        if not self.name:
            return "Which do you mean? " + " ".join(f"({at}) {label}." for at, label in enumerate(labels, 1))
        *most, last = labels + ["another"] * (len(self.options) > LISTED)
        which = "one" if ARTICLES.intersection(words(self.name)[:1]) else self.name
        return f"Which {which} do you mean: {', '.join(most)} or {last}?"

    def picked(self, text: str, now: datetime) -> Sequence[Option]:
        """The options that a message picks: by a word that only one has, by its place, or "both". Otherwise none."""
        said = words(text)
        if not said or said[0] in _ASKING:
            return ()
        shared = _roots(self.question)
        telling = {root(word) for word in said if word not in FUNCTION}
        needed = {root(word) for word in said if word not in EVERYDAY} - shared
        if place := self._place(text, now):
            return place
        if self.name and not needed and not {"both", "all"}.isdisjoint(said):
            return self.options
        if "not" in said:
            return ()
        fits = [
            (len(telling & label), len(telling & facts)) if needed <= label | facts else (0, 0)
            for option in self.options
            for label, facts in [(_roots(option.label), _roots(option.facts))]
        ]
        best = max(fits)
        return [self.options[fits.index(best)]] if any(best) and fits.count(best) == 1 else ()

    def _place(self, text: str, now: datetime) -> Sequence[Option]:
        """The option that "the second one", "2" or "the last" means, if the message says no more than that."""
        listed = self.options[:LISTED]
        found = [own for own in literals(text, now) if own.kind in ("ordinal", "number") and not own.unit][:1]
        rest = words(text[: found[0].start] + " " + text[found[0].end :] if found else text)
        if not all(word in EVERYDAY or word in (*_PLACES, "option", "number", *words(self.name)) for word in rest):
            return ()
        places = [_PLACES[word] for word in rest if word in _PLACES]
        if found and not places and not (words(text[found[0].start : found[0].end]) == ["one"] and rest):
            places = [place for place in range(1, len(listed) + 1) if place == found[0].number]
        return [listed[place - (place > 0)] for place in places[:1] if "not" not in rest]


def _roots(text: str) -> set[str]:
    return {root(word) for word in words(text)}
