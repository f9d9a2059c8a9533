"""Short names for values, such as "customer's country" and "total freight of orders"."""

from collections.abc import Sequence

from walktalk.query.plan import (
    Aggregate,
    Arithmetic,
    Constant,
    DatePart,
    Expression,
    Follow,
    Hop,
)
from walktalk.talk.answers.phrase import (
    Subject,
    pluralised,
    spaced,
    with_apostrophe,
)
from walktalk.talk.answers.traits import is_itself, is_plain_count
from walktalk.talk.answers.vocabulary import Vocabulary
from walktalk.talk.english.inflect import is_participle, is_plural
from walktalk.talk.english.shapes import head_index

BIRTH = ("birth date", "birthdate", "birthday", "birth year", "date of birth", "dob", "year of birth")
_SIGNS = {"add": " + ", "subtract": " − ", "multiply": " × ", "divide": " ÷ "}
_EXTREMES = {  # the least and the greatest
    "date": ("earliest", "latest"),
    "year": ("earliest", "latest"),
    "duration": ("shortest", "longest"),
    "text": ("alphabetically first", "alphabetically last"),
    "link": ("alphabetically first", "alphabetically last"),
}


def extreme(kind: str, greatest: bool) -> str:
    return _EXTREMES.get(kind, ("lowest", "highest"))[greatest]


def is_place_number(label: str) -> bool:
    """Whether the "highest" of this value would be taken for its smallest number, as with a rank."""
    return label.rpartition(" ")[2] in ("place", "placing", "position", "priority", "rank", "ranking", "seed")


def is_plural_noun(noun: str) -> bool:
    words = noun.partition(" (")[0].split(" ")
    return is_plural(words[head_index(words)])


class Labels(Vocabulary):
    def label(self, value: Expression, subject: Subject) -> str | None:
        """A short name with no article and no owner, such as "customer's country", if one says all of it."""
        match value:
            case Follow():
                return self._path_label(value.hops, subject)
            case DatePart():
                date = self.label(value.date, subject)
                return date and _part_of(value.part, date)
            case Arithmetic():
                parts = [
                    self.constant(p) if isinstance(p, Constant) else self.label(p, subject) for p in value.operands
                ]
                return None if None in parts else formula(value, [part or "" for part in parts])
            case Aggregate() if value.where is None:
                return self._aggregate_label(value, subject)
        return None

    def _path_label(self, hops: Sequence[Hop], subject: Subject) -> str | None:
        if len(hops) > 2:  # "its seller's team's city" is as much as a reader can follow
            return None
        nouns = [subject.noun]
        for hop in hops:
            words = self.relation(hop)
            role = words.role if not (hop.backwards or hop.repeat or hop.of) else ""
            if hop.where is not None or not (role or self.is_owned(hop)):
                return None
            nouns.append(role or self.reached_noun(hop))
        *owners, last = nouns[bool(hops) :]
        last = last.removeprefix(f"{owners[-1]} ") if owners else last  # not "owner's owner ID"
        return spaced(*map(with_apostrophe, owners), last)

    def _aggregate_label(self, value: Aggregate, subject: Subject) -> str | None:
        across = subject.noun
        if value.over is not None:
            if is_plain_count(value) and (done := self._done_to(value.over.hops)):
                return f"number of {done}"
            if len(value.over.hops) > 1 or (over := self.label(value.over, subject)) is None:
                return None
            across = over
        if is_plain_count(value):
            return f"number of {pluralised(across)}"
        if (inner := self.inner_label(value, self.subject(across))) is None:
            return None
        if value.over is None or is_itself(value.value):
            return self.aggregated(value, inner)
        return f"{self.aggregated(value, inner)} of {pluralised(across)}"

    def _done_to(self, hops: Sequence[Hop]) -> str | None:
        """ "films directed" or "films acted in", for one step whose verb is in the past."""
        hop, words = hops[0], self.relation(hops[0])
        verb = None if words.as_noun else words.reverse if hop.backwards else words.verb
        if len(hops) > 1 or hop.where or hop.repeat or verb is None or not is_participle(verb.one.split(" ")[0]):
            return None
        return f"{pluralised(self.reached_noun(hop))} {verb.one}"

    def inner_label(self, value: Aggregate, each: Subject) -> str | None:
        """The label of what is aggregated, if "total" or "lowest" can stand before it."""
        nested = isinstance(value.value, Aggregate) or (isinstance(value.value, Follow) and len(value.value.hops) > 1)
        return None if nested else self.label(value.value, each)

    def aggregated(self, value: Aggregate, label: str) -> str:
        if value.function == "count":
            simple = isinstance(value.value, Follow) and not is_plural_noun(label) and "(" not in label
            return f"number of different {pluralised(label) if simple else f'values of {label}'}"
        if value.function in ("minimum", "maximum") and value.kind == "number" and is_place_number(label):
            return f"{'largest' if value.function == 'maximum' else 'smallest'} {label} number"
        if isinstance(value.value, Arithmetic):
            return f"{function_word(value)} {'of ' * (value.function in ('sum', 'average'))}({label})"
        return (
            f"sum of the {label}"
            if value.function == "sum" and label.lstrip('"').startswith("total")
            else f"{function_word(value)} {label}"
        )

    def is_owned(self, hop: Hop) -> bool:
        """Whether a step can be said as "the X of" its owner."""
        return self.belongs_to(hop) if hop.backwards else self.relation(hop).as_noun

    def belongs_to(self, hop: Hop) -> bool:
        """Whether a backward step needs no words of its own: a customer's orders are those whose customer it is."""
        words, owner = self.relation(hop), self.target_noun(hop)
        return (
            words.is_noun and words.noun == owner and self.reached_noun(hop) not in ("thing", owner) and not hop.repeat
        )


def _part_of(part: str, date: str) -> str:
    """
    >>> _part_of("year", "order date"), _part_of("age", "birth date"), _part_of("age", "hire date")
    ('order year', 'age', 'number of years since the hire date')
    """
    if part == "age":
        return "age" if date in BIRTH else f"number of years since the {date}"
    return f"{date.removesuffix('date')}{part}" if date.endswith(" date") else f"{part} of the {date}"


def function_word(value: Aggregate) -> str:
    if value.function in ("minimum", "maximum"):
        return extreme(value.kind, value.function == "maximum")
    return "total" if value.function == "sum" else value.function


def formula(value: Arithmetic, parts: Sequence[str]) -> str:
    inner = (
        f"({part})" if isinstance(own, Arithmetic) else part for own, part in zip(value.operands, parts, strict=True)
    )
    return _SIGNS[value.operator].join(inner)
