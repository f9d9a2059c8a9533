"""Words without their letter case, accents or punctuation."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and Han: each character is a word
_MARKS = "".join(chr(code) for code in range(0x300, 0x1E00) if unicodedata.category(chr(code)) in ("Mn", "Mc"))
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}](?:[^\W_{_UNSPACED}]|[{_MARKS}])*|&")
_PLAIN_WORD = re.compile("[a-z0-9]+")
_CHARACTER = re.compile(f"[{_UNSPACED}]")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")  # marks that writers leave out; a vowel sign stays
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
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", word).casefold()).translate(_LETTERS)


def split(text: str) -> list[Word]:
    return [Word(folded, m.start(), m.end()) for m in _WORD.finditer(text) if (folded := fold(m[0]))]


def words(text: str) -> list[str]:
    if text.isascii():  # the same, several times quicker
        return _PLAIN_WORD.findall(text.lower().replace("&", " and "))
    return [folded for word in _WORD.findall(text) if (folded := fold(word))]


def is_unspaced(word: str) -> bool:
    """Whether it is one character of a script that does not mark its words."""
    return _CHARACTER.match(word) is not None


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
