"""Words without their letter case, accents or punctuation."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and Han: each character is a word
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])+|&")
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "&": "and"})
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ENDING = re.compile(r"(?<=\w{3})(?:ings?|ied|ies|[eo]rs?|ed|es|en|(?<!s)s|e|y)$")


class Word(NamedTuple):
    text: str  # folded
    start: int
    end: int


@lru_cache(maxsize=1 << 16)
def fold(word: str) -> str:
    """
    >>> fold("Nausicaä"), fold("Bjørn")
    ('nausicaa', 'bjorn')
    """
    plain = unicodedata.normalize("NFKD", word).casefold().translate(_LETTERS)
    return "".join(letter for letter in plain if not unicodedata.combining(letter))


def split(text: str) -> list[Word]:
    return [Word(folded, m.start(), m.end()) for m in _WORD.finditer(text) if (folded := fold(m[0]))]


def words(text: str) -> list[str]:
    return [folded for word in _WORD.findall(text) if (folded := fold(word))]


def stem(word: str) -> str:
    """A rough English stem: enough to bring forms of one word together.

    >>> {stem(word) for word in ("directed", "director", "directs")}, {stem("starring"), stem("stars")}
    ({'direct'}, {'star'})
    """
    bare = _ENDING.sub("", word)
    return bare[:-1] if len(bare) > 3 and bare[-1] == bare[-2] else bare


def readable(name: str) -> str:
    """A relation's or type's name as plain words.

    >>> readable("hasGenre"), readable("directed_by")
    ('has genre', 'directed by')
    """
    return " ".join(words(_HUMP.sub(" ", name))) or name
