"""Whether a relation is said as a noun or as a verb, and with which words."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from walktalk.graph.labels import spoken
from walktalk.graph.nouns import tail_noun
from walktalk.talk.answers.phrase import quoted
from walktalk.talk.english import lexicon as lex
from walktalk.talk.english.grammar import shape_of
from walktalk.talk.english.inflect import is_plural, negated, past_base, singular
from walktalk.talk.english.overrides import Override
from walktalk.talk.english.shapes import Credit, Noun, Shape, Verb, inflected
from walktalk.talk.english.spelling import split_relation
from walktalk.talk.english.word_classes import is_noun, is_verb

KIND_NOUNS = {"date": "date", "year": "year", "number": "number", "duration": "duration", "truth": "flag"}
_EXAMPLES = {"date": "2000-01-31", "year": "2000", "number": "2.5", "duration": "2:30"}  # to choose a sentence's shape
_EVENTS = {verb: noun for noun, verb in lex.EVENT_NOUNS.items()}


@dataclass(frozen=True)
class Predicate:
    """A verb with its words, such as "was directed by"."""

    one: str
    several: str

    @classmethod
    def of(cls, shape: Shape) -> "Predicate | None":
        """From a shape whose sentence is the head, a verb and the tail, with nothing around them."""
        forms = [shape.template(False, False, False), shape.template(True, True, False)]
        one, several = (re.fullmatch(r"\{head\} ([^{}]+?)( \{tail\})?\.?", form) for form in forms)
        return cls(one[1], several[1]) if one and several else None

    def said(self, many: bool, negative: bool = False, indirect: bool = False) -> str:
        form = negated(self.one, self.several, many) if negative else self.several if many else self.one
        helper = re.match(r"((is|are|was|were|do|does|did)( not)? )?", form)
        at = helper.end() if helper else 0
        return form[:at] + "directly or indirectly " * indirect + form[at:]


@dataclass(frozen=True)
class RelationWords:
    """How a relation is said. Where its name is neither a noun nor a verb, `noun` quotes it, which is always right."""

    noun: str
    is_noun: bool
    verb: Predicate | None = None  # with the stored fact's head for its subject
    reverse: Predicate | None = None  # with its tail for the subject: "directed"
    tail_noun: str = ""  # the "award" of "won award"
    role: str = ""  # what a verb's tail is to its head: the "director" of "directed by"
    is_unread: bool = False  # a link whose verb only quotes its name

    @property
    def as_noun(self) -> bool:
        """Whether following it forwards is said with `noun`."""
        return self.is_noun or self.verb is None


@lru_cache(maxsize=4096)
def relation_words(label: str, kind: str, unit: str, many: bool) -> RelationWords:
    """`many` says that each of several values is a fact of its own, so that "genres" names one genre."""
    words, note, _ = split_relation(label)
    shape = shape_of(label, ["Name"])
    noun = _noun_of(shape, words, note, kind)
    noun = inflected(noun.split(" "), False) if noun and many and not note else noun
    plain = RelationWords(noun or f"{quoted(spoken(label))} {KIND_NOUNS.get(kind, 'value')}", noun is not None)
    if kind not in _EXAMPLES:
        return plain if noun is not None or kind == "truth" else _with_verb(plain, shape, spoken(label), kind == "link")
    shape = shape_of(label, [_EXAMPLES[kind]])
    if isinstance(shape, Noun) and unit and shape.unit.strip().casefold() == unit.casefold():
        return RelationWords(" ".join(shape.words), True)  # the unit follows each number
    verb = Predicate.of(shape) if isinstance(shape, Verb) and not shape.noun else None
    if verb is None or not _takes_comparison(verb, kind):
        return plain
    if noun is None and kind in ("date", "year"):
        event = re.sub(r"^(was|is) | (in|on)$", "", verb.one)
        return RelationWords(f"{_EVENTS[event]} {kind}" if event in _EVENTS else f"{kind} {event}", True, verb)
    return replace(plain, verb=verb, is_noun=True)


def _noun_of(shape: Shape, words: list[str], note: str, kind: str) -> str | None:
    """The relation as a noun, if it is one."""
    if isinstance(shape, Noun) and not shape.inverse:
        return " ".join(shape.words) + shape.note
    if isinstance(shape, Verb) and shape.predicate == "has" and shape.noun:
        return " ".join(shape.noun)
    if (
        not words
        or not is_noun(words)
        or is_verb(words)
        or words[-1] in lex.PREPOSITIONS | lex.ADJECTIVES - {"subject"}
    ):
        return None
    # "birth place" and "shipped date" have verbs too, and are nouns all the same.
    ends_in_noun = words[-1] in ("date", "year", "place", "time") or (kind != "link" and not past_base(words[-1]))
    return " ".join(words) + note if ends_in_noun and words[0] not in ("has", "is") and len(words) > 1 else None


def _takes_comparison(verb: Predicate, kind: str) -> bool:
    """Whether "after 2000" or "more than 5" can follow: "was born in" and "weighs" allow it."""
    if kind in ("date", "year"):
        return verb.one.endswith((" in", " on"))
    return singular(verb.one) in lex.MEASURES and is_plural(verb.one)


def _with_verb(fallback: RelationWords, shape: Shape, label: str, is_link: bool) -> RelationWords:
    if isinstance(shape, Credit):
        shape = Verb(f"has {shape.noun} by", active=f"is credited with the {shape.noun} of")
    verb, reverse, noun = None, None, ""
    if isinstance(shape, Verb):
        verb = Predicate.of(replace(shape, active="", noun=())) if shape.tail == "{tail}" else None
        reverse = Predicate.of(Verb(shape.active)) if shape.active else None
        noun = inflected(list(shape.noun), False) if shape.noun else ""
    elif isinstance(shape, Noun):
        verb = Predicate.of(shape)
    if is_unread := verb is None and is_link:
        verb = Predicate(f"is linked by {quoted(label)} to", f"are linked by {quoted(label)} to")
    role = tail_noun(label) if reverse and len(label.split()) == 2 else None
    return replace(fallback, verb=verb, reverse=reverse, tail_noun=noun, role=role or "", is_unread=is_unread)


def overridden(own: Override, label: str) -> RelationWords | None:
    """The user's wording, where it is a verb between the two ends or "The boss of {head} is {tail}"."""
    if found := re.fullmatch(r"(?:[Tt]he ([\w -]+) of \{head\}|\{head\}'s ([\w -]+)) is \{tail\}\.?", own.forward):
        return RelationWords(found[1] or found[2], True)
    verbs = {subject: Predicate.of(Verb(predicate)) for subject, predicate in own.predicates().items()}
    if (verb := verbs.get("{head}")) is None:
        return None
    return RelationWords(f"{quoted(label)} value", False, verb, verbs.get("{tail}"))
