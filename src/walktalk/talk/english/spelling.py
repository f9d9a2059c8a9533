"""From a relation's spelling to its words."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from walktalk.talk.english import lexicon as lex


class Spelling(NamedTuple):
    words: list[str]  # in lower case, but for acronyms
    note: str  # what stood in parentheses
    label: str  # the name to quote


def split_relation(relation: str) -> Spelling:
    """Take a relation's name apart.

    >>> split_relation("dbo:listPrice (USD)")
    Spelling(words=['list', 'price'], note=' (USD)', label='listPrice (USD)')
    """
    words, note, label = _split(relation)
    return Spelling(list(words), note, label)


@lru_cache(maxsize=1 << 12)
def _split(relation: str) -> tuple[tuple[str, ...], str, str]:
    text = re.sub(r"[{}]|\(e?s\)", "", relation).strip(" <>")
    note = "".join(f" {found}" for found in re.findall(r"\([^()]+\)", text))
    text = re.sub(r"\([^()]*\)", " ", text).strip() or text
    if " " not in text:
        if ":" in text or text.startswith("/") or text.count("/") > 1:
            text = re.split(r"[/#:]", unquote(text).rstrip("/#:"))[-1]
        text = re.sub(r"^(\w{2,}\.)+(?=\w\w)", "", text)
    label = text.replace("_", " ").strip() + note
    text = text if re.search(r"[ _]", text) else text.replace("-", " ")
    text = re.sub(r"(?<=\w{3}) ?/ ?(?=\w{3})", " or ", text.replace("and/or", "or")).replace("&", " and ")
    shouting = text.isupper()
    text = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[a-z]A)(?=[A-Z][a-z])", " ", text)
    text = re.sub(r"\b(co|non|re|sub|ex) ", r"\1-", text.replace("_", " "), flags=re.IGNORECASE)
    words = [word for token in text.split() if (word := token.strip("-.,:;?!\"'[]"))]
    return tuple(_cased(word, shouting) for word in words), note, label


def _cased(word: str, shouting: bool) -> str:
    lower = word.lower()
    if lower in lex.ACRONYMS or re.fullmatch(r"[b-df-hj-np-tv-xz]{2,4}", lower):
        return word.upper() if shouting or lower in lex.ACRONYMS else word
    return word if word.isupper() and len(word) > 1 and not shouting and lower not in lex.PREPOSITIONS else lower
