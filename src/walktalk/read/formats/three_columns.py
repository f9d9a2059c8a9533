"""Whether three columns with no known headings are triples, or a header over one entity to a row.

A header differs from the rows below it and does not recur in them. Triples reuse their relations and entities, and
their middle cells read like verbs or at least not like names and numbers.
"""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum

import polars as pl

from walktalk.graph.batches import Batches
from walktalk.graph.nouns import singular
from walktalk.graph.values import looks_like_value
from walktalk.read.formats.headings import ID, KEY_WORDS, NAME, NAME_WORDS, words
from walktalk.read.table import heading

SAMPLE = 500  # rows whose looks are judged
FEW = 3  # up to so many rows below the first, a lack of repeats means nothing

_RELATION = (
    re.compile(  # "directed by", "has_genre", "WORKS_AT", "bornIn", "~wrote", "dbo:author", "/film/genre", "P31"
        r"(?:has|have|is|was|are|can)(?:[ _A-Z].*)?|(?:HAS|IS)_.*|[a-z][\w ]*[ _](?:by|in|of|at|to|on|for|with|from|as)"
        r"|[A-Z][a-z]+ed[ _](?i:by|in|at|to|on|for|with|from)|[A-Z_]+_(?:BY|IN|OF|AT|TO|ON|FOR|WITH|FROM)"
        r"|[a-z]+(?:By|In|Of|At|To|On|For|With|From)|~.+|[a-z]+:[a-z]\w+|/\w+/.+|P\d+"
    )
)
_NOUNS = (  # that head columns far more often than they name an entity
    "account address age album amount area artist author book brand capital category city class club code color "
    "colour comment company country course currency customer date day department description director district "
    "email employee event film genre group item job language level location manager member month movie note "
    "office organization owner party person phone place player position price product project quantity rank "
    "region result role room school score size song state status student subject supplier task teacher team time "
    "total town type unit user value venue winner year "
)
_HEADINGS = {*_NOUNS.split(), *KEY_WORDS, *NAME_WORDS}


class Shape(Enum):
    TRIPLES = "triples"
    HEADED_TRIPLES = "a header over triples"
    WIDE = "wide"
    UNKNOWN = "unknown"


def shape_of(first: list[str], below: Batches, headed: bool) -> Shape:
    """`below` has the three columns under the `first` row. `headed` says that the first row is surely a header."""
    rows = [row for row in below.head(SAMPLE).rows() if all(row) and list(row) != first]
    triples = Shape.HEADED_TRIPLES if headed else Shape.TRIPLES
    if not rows:
        return Shape.WIDE if is_header(first, rows) else triples
    heads, middles, tails = map(list, zip(*rows, strict=True))
    if not headed and first[1] in middles:
        return triples
    if _share(middles, "value") > 0.5 and not _chained(heads, tails):
        return Shape.WIDE if headed or _style(first[0]) != "value" else Shape.UNKNOWN
    if not headed and _recurs(first, below):
        return triples
    if heading(first[0]) in NAME | ID:
        return Shape.WIDE
    titled = headed or is_header(first, rows)
    lower = _share(middles, "lower") > 0.5
    verbs = 3 * sum(bool(_RELATION.fullmatch(text[:200])) for text in middles) >= len(middles)
    if verbs or _relation_sets_kind(rows) or (lower and _chained(heads, tails)):
        return Shape.HEADED_TRIPLES if titled and not _RELATION.fullmatch(first[1][:200]) else triples
    if titled:
        return triples if max(map(len, first)) == 1 else Shape.WIDE  # a, b, c
    if not _one_style(first) or _RELATION.fullmatch(first[1][:200]):
        return triples
    repeats = len({*heads}) < len(heads)
    if _share(middles, "capital") <= 0.5 and (repeats or len(rows) <= FEW or _chained(heads, tails)):
        return triples
    if len({*middles}) == len(middles) > 3 * FEW and not repeats:
        return Shape.WIDE
    return Shape.UNKNOWN if len(rows) > 1 else triples


def is_header(first: list[str], rows: Sequence[Sequence[str]]) -> bool:
    """Whether a row is written in one style that a column below it does not share, or is made of usual headings."""
    if not any(first) or not _one_style([*filter(None, first)]):
        return False
    usual = [singular((words(text) or [""])[-1]) in _HEADINGS for text in first]
    if sum(usual) >= 2 or not rows:
        return sum(usual) >= 2
    for at, text in enumerate(first):
        if not text or not (cells := [row[at] for row in rows if at < len(row) and row[at]]):
            continue
        style, count = Counter(map(_style, cells)).most_common(1)[0]
        if count >= max(2, 0.9 * len(cells)) and style != _style(text) != "value":
            return True
    return False


def _style(text: str) -> str:
    if looks_like_value(text):
        return "value"
    letter = next(filter(str.isalpha, text), "")
    return "lower" if letter.islower() else "capital" if letter.isupper() else "other"


def _one_style(cells: list[str]) -> bool:
    """Headings are written alike, but for years and acronyms. A fact such as `Ponyo, director, Miyazaki` is not."""
    styles = {_style(text) for text in cells if not (text.isupper() and len(text) <= 4)}
    return len(styles - {"value"}) <= 1 and _style(cells[0]) != "value" and ("value" not in styles or _years(cells[1:]))


def _years(cells: list[str]) -> bool:
    return all(map(looks_like_value, cells))


def _share(cells: list[str], style: str) -> float:
    return sum(_style(text) == style for text in cells) / len(cells)


def _recurs(first: list[str], below: Batches) -> bool:
    """Whether the first row's relation or one of its ends occurs again, anywhere in the file."""
    head, middle, tail = (pl.nth(at) for at in range(3))
    again = (middle == first[1]) | head.is_in(first[::2]) | tail.is_in(first[::2])
    repeated_header = (head == first[0]) & (middle == first[1]) & (tail == first[2])
    return below.any(again & ~repeated_header)


def _chained(heads: list[str], tails: list[str]) -> bool:
    """Whether facts lead on from each other, as few columns of a wide table do."""
    return any(not looks_like_value(text) for text in {*heads} & {*tails})


def _relation_sets_kind(rows: list[tuple[str, ...]]) -> bool:
    """Whether the last column mixes numbers and names, and the middle one says which, for entities that recur."""
    kinds = {(middle, looks_like_value(tail)) for _, middle, tail in rows}
    middles = {middle for middle, _ in kinds}
    mixed = len({value for _, value in kinds}) == 2
    return mixed and len(kinds) == len(middles) < len(rows) and len({row[0] for row in rows}) < len(rows)
