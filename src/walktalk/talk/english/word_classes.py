"""Guesses at the part of speech of the words in a relation's name."""

import re

from walktalk.talk.english import lexicon as lex
from walktalk.talk.english.inflect import (
    indefinite,
    is_plural,
    past_base,
    present_base,
)


def is_verb(words: list[str]) -> bool:
    """Whether the words start with a verb in the third person, as "reports to" does and "reports" does not."""
    base, rest = present_base(words[0]), words[1:]
    if base is None or (rest[:1] == ["of"] and base not in lex.INTRANSITIVE - lex.RATHER_NOUNS):
        return False
    if rest[-1:] in (["count"], ["manager"], ["number"], ["total"]) or (len(rest) == 1 and past_base(rest[0])):
        return rest[0] in lex.PREPOSITIONS
    return base not in lex.RATHER_NOUNS or bool(lex.PREPOSITIONS.intersection(rest[:1] + rest[-1:]) - {"of", "by"})


def is_noun(words: list[str]) -> bool:
    inner_verb = any(present_base(word) not in {None, *lex.RATHER_NOUNS} for word in words[1:-1])
    return not (
        inner_verb or lex.CLAUSE_WORDS.intersection(words) or words[0] in lex.PREPOSITIONS | {"no", "not", "see"}
    )


def is_adjective(word: str, link: str = "") -> bool:
    if word in lex.ADJECTIVES and (word, link) not in (("subject", "of"), ("opposite", "of"), ("equivalent", "of")):
        return True
    likely = link not in ("", "by", "of") and re.search(r"\w{3}(ive|[^m]ent|ant|ic|al)$", word)
    return bool(likely or re.search(r"\w{3}(able|ible|ous|ful|less)$", word))


def is_adverb(word: str) -> bool:
    return word in lex.ADVERBS or (word.endswith("ly") and not re.search(r"(^ally|amily|mbly|ply|friendly)$", word))


def as_object(words: list[str]) -> str:
    """border -> a border; nuts, access and "part" take no article."""
    bare = not words or is_plural(words[-1]) or words[-1] in lex.UNCOUNTED | lex.ADJECTIVES or is_adverb(words[-1])
    bare = bare or len(words[-1]) < 3 or words[-1].endswith(("dence", "ness", "ware"))
    bare = bare or words[-1] in lex.PARTICLES or words in (["part"], ["place"], ["rise"])
    return " ".join(words) if bare or past_base(words[0]) or words[0] == "be" else indefinite(" ".join(words))
