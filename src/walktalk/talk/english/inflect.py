"""The forms of verbs and nouns."""

import re

from walktalk.talk.english import lexicon as lex

_PLURAL_VERBS = {"is": "are", "was": "were", "has": "have"}
_SINGULARS = {many: one for one, many in lex.PLURALS.items()}
_IRREGULAR_BASES = {form: base for base, forms in lex.IRREGULAR.items() for form in forms}


def add_s(word: str) -> str:
    """supply -> supplies, teach -> teaches."""
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if re.search(r"(s|x|z|ch|sh|^go|^do|hero)$", word) else "s")


_PRESENT_BASES = {add_s(verb): verb for verb in lex.VERBS}


def present_base(word: str) -> str | None:
    """supplies -> supply; None for what is not a verb in the third person."""
    if re.fullmatch(r"\w{3,}(izes|ifies|[aiu]lates|[ev]rates)", word):
        return re.sub(r"ies$", "y", word).removesuffix("s")
    return _PRESENT_BASES.get(word)


def past_base(word: str) -> str | None:
    """written -> write, starred -> star; an unlisted regular verb comes back as it is, anything else as None."""
    word = word.rpartition("-")[2]
    if word in _IRREGULAR_BASES:
        return _IRREGULAR_BASES[word]
    if not re.search(r"[aeiouy].*(?<!e)ed$|^agreed$", word) or word in ("hundred", "seabed", "watershed"):
        return None
    return next((base for base in (word[:-1], word[:-2], word[:-3] + "y", word[:-3]) if base in lex.VERBS), word)


def gerund_base(word: str) -> str | None:
    """starring -> star."""
    stems = (word[:-3] + "e", word[:-3], word[:-4]) if word.endswith("ing") else ()
    return next((base for base in stems if base in lex.VERBS), None)


def simple_past(word: str) -> str:
    """written -> wrote; any other word stays as it is."""
    prefix, dash, verb = word.rpartition("-")
    return prefix + dash + lex.IRREGULAR.get(_IRREGULAR_BASES.get(verb, ""), (verb,))[0]


def is_participle(word: str) -> bool:
    """True for "written" and "directed", false for "wrote"."""
    base = past_base(word)
    return base is not None and (base not in lex.IRREGULAR or word.endswith(lex.IRREGULAR[base][1]))


def passive_of(verb: str) -> str | None:
    """wrote -> written, for one verb in the past that takes an object; otherwise None."""
    base = past_base(verb) if verb.isalpha() else None
    if base is None or base in lex.INTRANSITIVE or simple_past(verb) != verb:
        return None
    return lex.IRREGULAR[base][1] if base in lex.IRREGULAR else verb


def plural_verb(word: str) -> str:
    """is -> are, owns -> own; any other word stays as it is."""
    return _PLURAL_VERBS.get(word) or present_base(word) or word


def negated(one: str, several: str, many: bool) -> str:
    """Deny a predicate, which is given in the singular and in the plural.

    >>> negated("was born in", "were born in", True), negated("owns", "own", False), negated("wrote", "wrote", True)
    ('were not born in', 'does not own', 'did not write')
    """
    verb, *rest = (several if many else one).split(" ")
    first = one.partition(" ")[0]
    perfect = first == "has" and bool(rest) and is_participle(rest[0])
    if {"not", "never", "no", "cannot"}.isdisjoint(one.split(" ")):
        if perfect or first in lex.BE | lex.MODALS:
            return " ".join([verb, "not", *rest]).replace("can not", "cannot")
        if (base := several.partition(" ")[0]) != first:
            return " ".join(["do not" if many else "does not", base, *rest])
        if (past := past_base(first)) is not None and not {"and", "or"}.intersection(rest[:1]):
            return " ".join([f"did not {past}" if past != first and "-" not in first else f"never {first}", *rest])
    return f"are not ones that {several}" if many else f"is not one that {one}"


def is_plural(noun: str) -> bool:
    return noun in _SINGULARS or (noun not in lex.INVARIANT and bool(re.search(r"..[^sui]s$", noun)))


def singular(noun: str) -> str:
    if noun in _SINGULARS or not is_plural(noun):
        return _SINGULARS.get(noun, noun)
    if noun in ("calories", "cookies", "movies"):
        return noun[:-1]
    return re.sub(r"(?<=ss|ch|sh|as(?<=ias))es$|(?<=x)es$|s$", "", re.sub(r"(?<=..)ies$", "y", noun), count=1)


def plural(noun: str) -> str:
    if is_plural(noun) or noun in ("aircraft", "headquarters", "means", "series", "species"):
        return noun
    return lex.PLURALS.get(noun) or (noun[:-2] + "es" if noun.endswith("sis") else add_s(noun))


def indefinite(phrase: str) -> str:
    """Put "a" or "an" before a phrase by its sound: an hour, a user, an MRI scan."""
    if re.match(r"(a|an|the) ", phrase, re.IGNORECASE):
        return phrase
    if phrase.startswith('"'):
        return f"{indefinite(phrase[1:]).partition(' ')[0]} {phrase}"
    if re.match(r"[A-Z]{1,3}\b", phrase):
        vowel = phrase[0] in "AEFHILMNORSX"
    else:
        vowel = bool(re.match(r"(?!eu|one\b|uni[^nmd]|u[bkrst][aeiour])[aeiou8é]|hour|heir|hono|hone", phrase.lower()))
    return f"{'an' if vowel else 'a'} {phrase}"
