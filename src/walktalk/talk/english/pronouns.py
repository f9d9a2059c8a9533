"""Who or which."""

from walktalk.talk.english import lexicon as lex
from walktalk.talk.english.inflect import (
    past_base,
    singular,
)
from walktalk.talk.english.spelling import split_relation


def pronoun(relation: str, tail: bool) -> str | None:
    """The relative pronoun for a relation's tail or head, if its name tells a person from a thing."""
    words = [word.lower() for word in split_relation(relation)[0] if word not in (*lex.BE, "has", *lex.ARTICLES)]
    if not words:
        return None
    if (verb := past_base(words[0])) in lex.PERSONAL_VERBS and (len(words) == 1 or words[1] in lex.PREPOSITIONS):
        if verb == "marry" or words[-1] == "with":
            return "who"
        if words[-1] == "by":
            return "who" if tail else None if verb == "educate" else "which"
        if verb in ("act", "bear", "die", "educate", "graduate") or len(words) == 1:
            return "which" if tail else "who"
    if words[-1] == "of":
        words, tail = words[:-1], not tail
    if not (tail and words) or "of" in words:
        return None
    return "who" if singular(words[-1]) in lex.PEOPLE else "which" if singular(words[-1]) in lex.THINGS else None
