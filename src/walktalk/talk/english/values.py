"""Sentences for facts whose tail is a truth value, a date, a measure or a count."""

import re
from collections.abc import Sequence

from walktalk.talk.english import lexicon as lex
from walktalk.talk.english.inflect import (
    indefinite,
    is_participle,
    is_plural,
    past_base,
    present_base,
    simple_past,
    singular,
)
from walktalk.talk.english.shapes import Noun, Shape, Verb, head_index, inflected
from walktalk.talk.english.word_classes import as_object, is_adjective, is_adverb, is_noun, is_verb

_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_YEAR = r"\d{3,4}( BCE?)?|[A-Za-z]+ \d{4}|\d{4}-\d\d"
_DAY = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([T ].*)?|\d\d? [A-Za-z]+ \d{4}|[A-Za-z]+ \d\d?, \d{4}"


def truth(words: list[str], tails: Sequence[str]) -> bool | None:
    """The tail as a truth value, unless it may be a name: the band Yes, the country NO."""
    if len(tails) != 1 or words[-1] in lex.PREPOSITIONS:
        return None
    value = tails[0].lower()
    if value in ("0", "1") and words[0] == "is" and not lex.PREPOSITIONS.intersection(words):
        return value == "1"
    if value in ("yes", "no") and words[0] != "is" and words[-1] in lex.PEOPLE | lex.THINGS:
        return None
    return _TRUTH.get(value)


def flag(words: list[str], true: bool) -> Shape | None:
    """vegan, is_active, has_pool, in_stock, can_fly, contains_nuts: the value shows as a "not" or as nothing."""
    first, *rest = words
    no = "" if true else " not"
    if first in lex.BE and rest:
        if singular(rest[-1]) in lex.ROLES | lex.THINGS or (
            re.search(r"\w{3}(er|or|ist)$|admin$", rest[-1]) and rest[0] not in lex.PREPOSITIONS
        ):
            return Verb(f"is{no} {indefinite(' '.join(rest))}", several=f"are{no} {inflected(rest, True)}", tail="")
        return Verb(f"{'was' if first[0] == 'w' else 'is'}{no} {' '.join(rest)}", tail="")
    if first in lex.MODALS and rest:
        return Verb(f"{first}{no} {' '.join(rest)}".replace("can not", "cannot"), tail="")
    if first == "has" and rest and past_base(rest[0]) and (len(rest) == 1 or rest[0] == "been"):
        return Verb(f"has{no} {' '.join(rest)}", tail="")
    if rest and (base := "have" if first == "has" else present_base(first)):
        return Verb(f"{first if true else 'does not ' + base} {as_object(rest)}", tail="")
    if first in ("inside", "outside") and rest and rest[-1].endswith("ing"):
        return Verb(f"{'has' if true else 'does not have'} {' '.join(words)}", tail="")
    if first in lex.PREPOSITIONS or is_adjective(words[-1]) or (is_participle(first) and not rest):
        active = past_base(first) in lex.INTRANSITIVE and first != "retired"
        return Verb(f"{'has' if active else 'is'}{no} {' '.join(words)}", tail="")
    return None


def dated(words: list[str], tails: Sequence[str]) -> Shape | None:
    """birthPlace, date of death, year built, founded."""
    words = ["birth", words[0][5:]] if words in (["birthplace"], ["birthdate"]) else words
    adverbs = [word for word in words if is_adverb(word)]
    rest = [word for word in words if word not in ("date", "year", "place", "of", "has", "was", *adverbs)]
    if len(rest) != 1 or words[-1] == "of" or not is_participle(verb := lex.EVENT_NOUNS.get(rest[0], rest[0])):
        return None
    if verb in lex.IRREGULAR or verb in ("estimated", "expected", "planned", "preferred", "scheduled"):
        return None
    in_years = past_base(verb) in lex.DATED and all(re.fullmatch(_YEAR, tail) for tail in tails)
    if all(re.fullmatch(_DAY, tail) for tail in tails):
        link = "on"
    elif in_years or verb == "born" or "place" in words or "year" in words:
        link = "in"
    else:
        return Noun([*adverbs, rest[0], "date"]) if "date" in words and verb == rest[0] else None
    active = past_base(verb) in lex.INTRANSITIVE
    return Verb(" ".join([*([] if active else ["was"]), *adverbs, verb, link]))


def measured(words: list[str], note: str, tails: Sequence[str]) -> Shape | None:
    """length_km, Height (cm), cooking time in minutes, weighs."""
    if not all(re.match(r"\W?\d", tail) for tail in tails):
        return None
    bare = all(re.fullmatch(r"-?[\d.,]+", tail) for tail in tails)
    if note:
        if not bare:
            return None
        noted = note.strip(" ()").removeprefix("in ")
        words = [*words, "in", noted.lower() if noted.lower() in lex.SPANS else noted]
    *what, unit = words
    if not what:
        return Verb(unit) if unit.endswith("s") and unit[:-1] in lex.MEASURES - {"seat", "yield"} else None
    what = what[:-1] if what[-1] == "in" else what
    if not what or unit.lower() not in lex.UNITS | lex.SPANS or what[-1] in lex.PREPOSITIONS | {"per"}:
        return None
    if unit in lex.SPANS and what == words[:-1] and not re.search(r"(tion|time|age|th|ght|ance|riod|term)$", what[-1]):
        return None  # "opening hours", "sick days"
    unit = {"gb": "GB", "kb": "KB", "mb": "MB", "tb": "TB", "kw": "kW", "kwh": "kWh", "mw": "MW"}.get(
        unit.lower(), unit
    )
    after = f" {unit}" if bare else ""
    if len(what) == 1 and what[0].endswith("s") and what[0][:-1] in lex.MEASURES:
        return Verb(what[0], tail="{tail}" + after)
    return (
        Noun(what, unit=after, amount=len(tails) == 1)
        if is_noun(what) and not is_verb(what) and not past_base(what[-1])
        else None
    )


def counted(words: list[str], tails: Sequence[str]) -> Shape | None:
    """bedrooms, number of employees, units sold, rated."""
    if words in (["priced"], ["ranked"], ["rated"]) and all(re.fullmatch(r"[^a-z]{1,6}", tail) for tail in tails):
        return Verb(f"is {words[0]}")
    if len(tails) != 1 or not re.fullmatch(r"\d[\d,]*", tails[0]):
        return None
    verb, noun = "has", re.sub(r"^(has )?((number|no|num|#) (of )?)?", "", " ".join(words)).split()
    if len(noun) > 1 and past_base(noun[-1]) in lex.ACHIEVEMENTS:
        verb = simple_past(noun.pop())
    if not noun or not is_plural(noun[head_index(noun)]) or not is_noun(noun) or noun[-1] in lex.PREPOSITIONS:
        return None
    if is_verb(noun) or (verb != "has" and lex.PREPOSITIONS.intersection(noun)):
        return None
    return Verb(verb, tail=f"{{tail}} {inflected(noun, tails[0] != '1')}")
