"""What a heading or a table's name calls things."""

import re
from functools import lru_cache

from pluralizer import Pluralizer

from walktalk.read.formats.headings import words

KEY_WORDS = {"id", "ids", "code", "key", "no", "nr", "num", "number", "ref", "fk", "uuid", "sku", "isbn"}
NAME_WORDS = {"name", "title", "label"}

# Words of a file's or a sheet's name that say nothing about what its rows are.
_PACKAGING = re.compile(
    r"\d+|v\d+|\w|(?:sheet|table|tabelle|feuil|hoja|book|part)\d*|tbl|data|dataset|export|list|copy|final|file|graph"
    r"|untitled|csv|tsv|output|input|tmp|temp|all|my"
)
_pluralizer = Pluralizer()


@lru_cache(maxsize=4096)
def singular(word: str) -> str:
    """
    >>> [singular(word) for word in ("categories", "people", "status", "data")]
    ['category', 'person', 'status', 'data']
    """
    return word if word == "data" or len(word) > 40 else _pluralizer.singular(word) or word


def noun(text: str) -> str:
    """A name as people say it, for one thing.

    >>> noun("OrderDetails"), noun("Has_Pet")
    ('order detail', 'has pet')
    """
    *first, last = words(text) or [text]
    return " ".join([*first, singular(last)])


def noun_of_title(title: str) -> str:
    """What the rows of a file or a sheet are, or "" if its name does not say.

    >>> [noun_of_title(title) for title in ("customers_export_2024", "Sheet1", "200_14")]
    ['customer', '', '']
    """
    kept = [word for word in words(title) if not _PACKAGING.fullmatch(word)]
    return noun(" ".join(kept)) if kept else ""


def subject(heading: str) -> list[str]:
    """The singular words of a heading, less those that only mark it as a key or a name.

    >>> subject("SupportRepId"), subject("id_customers"), subject("dept_name"), subject("ID")
    (['support', 'rep'], ['customer'], ['dept'], [])
    """
    found = words(heading)
    while found and found[-1] in KEY_WORDS | NAME_WORDS:
        found.pop()
    return [singular(word) for at, word in enumerate(found) if at or word not in ("id", "fk")]


def marks_key(heading: str) -> bool:
    """Whether a heading says that its cells are keys, as `customer_id` and `Order No` do."""
    found = words(heading) or [""]
    return found[-1] in KEY_WORDS or found[0] in ("id", "fk")
