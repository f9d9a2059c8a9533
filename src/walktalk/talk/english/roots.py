"""What the forms of one word share, so that "wrote" finds the relation "written by"."""

from functools import lru_cache

from walktalk.talk.english.inflect import past_base
from walktalk.text.everyday import FUNCTION
from walktalk.text.words import readable, stem


@lru_cache(maxsize=1 << 14)
def root(word: str) -> str:
    """
    >>> {root(word) for word in ("wrote", "written", "writer", "writes")}
    {'writ'}
    """
    return stem(past_base(word) or word)


@lru_cache(maxsize=1 << 14)
def roots(name: str) -> frozenset[str]:
    """The roots of a relation's or type's content words."""
    return frozenset(root(word) for word in readable(name).split() if word not in FUNCTION)
