"""What the words of a question say about its form."""

import re
from functools import cached_property

from walktalk.training.parser.sqa.sheet import Heading, Sheet, tokens
from walktalk.training.parser.world import NOW
from walktalk.understand.literals import Literal, literals

STOP = frozenset(
    tokens("""a all also an and any are as at be been both but by can did do does each for from had has have he her his
    how i in is it its list listed many me much name named names no not number of on one ones only or other out s she
    so than that the their them there these they this those to was were what when where which who whose with""")
)
HIGH = """most|more|highest|higher|largest|larger|biggest|bigger|greatest|greater|longest|longer|tallest|taller|
heaviest|heavier|latest|later|newest|newer|recent|recently|maximum|max|deepest|widest|farthest|furthest""".replace(
    "\n", ""
)
LOW = (
    "least|less|fewest|fewer|lowest|lower|smallest|smaller|shortest|shorter|lightest|earliest|earlier|minimum|cheapest"
)
EITHER = "best|better|worst|worse|top|first|last|oldest|older|youngest|younger|fastest|faster|slowest|slower|quickest"
# For a word of order, the labels of the columns that it can mean although the question names none.
PLACE = r"^(rank|pos|place|placing|position|seed|pick|overall|finish)\b"
WHEN = r"\b(date|year|season|founded|established|born|birth|built|opened|took office|released?)\b"
IMPLIED = {
    "first|last|earliest|earlier|latest|later|newest|newer|recent|recently|before|after|next|previous": WHEN,
    "oldest|older|youngest|younger": WHEN + r"|\bage\b",
    "first|last|best|better|worst|worse|top|highest|higher|lowest|lower": PLACE,
    "above|below|ahead|behind|before|after|next": PLACE,
    "fastest|faster|slowest|slower|quickest": "time|speed",
    "tallest|taller|shortest|shorter|highest|higher": "height|elevation",
    "longest|longer|shortest|shorter": "length|time|duration|distance",
    "heaviest|heavier|lightest": "weight|mass",
    "largest|larger|biggest|bigger|smallest|smaller": "area|size|capacity",
    "cheapest": "price|cost",
}
_REFERS = (
    r"\b(those|these|them|they|their|theirs|he|she|his|her|him|it|its|ones|remaining|the two|the above|which one)\b"
)
_POINTS = r"^(and|what about|how about) |\b(this|(of|for|in|to|is|was|did|does|has|had|with|on|at|from|by) that)\b"
_OF_TABLE = r"\b(this|that) (table|chart|list)\b"
_DENIES = r"\b(not|no|never|non|other than|besides?|except|excluding|aside|apart|without|outside|neither)\b|n't"
# A comparison by the words before its number, or else by those after it.
_BEFORE = {
    ">=": "at least|no less than|no fewer than|since|minimum of",
    "<=": "at most|no more than|up to|maximum of",
    ">": r"(more|greater|higher|larger|bigger|longer|taller|later|older|heavier)( \w+){0,3} th[ae]n|"
    r"over|above|after|exceed\w*|past",
    "<": r"(less|fewer|lower|smaller|shorter|earlier|younger)( \w+){0,3} th[ae]n|under|below|before|prior to",
}
_AFTER = {
    ">=": "(or|and) (more|higher|greater|above|later|over|after|up)",
    "<=": "(or|and) (less|fewer|lower|below|earlier|under|before)",
}
_SAME_WORD = {
    "won": "win",
    "wins": "win",
    "lost": "los",
    "lose": "los",
    "losses": "los",
    "loss": "los",
    "country": "natio",
    "countries": "natio",
}


def stem(word: str) -> str:
    return _SAME_WORD.get(word) or re.sub(r"(?<=\w{3})(ies|ing|ed|es|s|e|y)$", "", word)[:5]


class Question:
    def __init__(self, text: str, sheet: Sheet) -> None:
        self.text, self.sheet, self.words = text, sheet, tokens(text)
        self.lower = text.lower()
        self.stems = {stem(word) for word in self.words if word not in STOP}
        self.heading_words = {word for own in sheet.headings for word in tokens(own.label)}
        self.refers = bool(re.search(f"{_REFERS}|{_POINTS}", re.sub(_OF_TABLE, "", self.lower)))

    def has(self, pattern: str) -> str:
        """The first of these words that the question has."""
        found = re.search(rf"\b(?:{pattern})\b", self.lower)
        return found[0] if found else ""

    @cached_property
    def denies(self) -> bool:
        return bool(re.search(_DENIES, re.sub(r"\bno\.", "", self.lower)))

    @cached_property
    def literals(self) -> list[Literal]:
        """Without the "one" of "which one", and the "two" of "those two"."""
        idle = (
            r"(which|what|the|that|this|each|only) one$|(those|these|of the|between the) (two|three|four|five|[2-5])$"
        )
        return [own for own in literals(self.text, NOW) if not re.search(idle, self.lower[: own.end])]

    @cached_property
    def extremes(self) -> list[str]:
        """Its words of order, other than those in a heading or in a comparison with a number."""
        text = re.sub(
            r"\bat (least|most)\b|\b(or|and) (more|less|\w+er)\b|\b\w+( \w+){0,3} th[ae]n\b|\b(first|last) names?",
            "",
            self.lower,
        )
        return [word for word in re.findall(rf"\b(?:{HIGH}|{LOW}|{EITHER})\b", text) if word not in self.heading_words]

    def names(self, heading: Heading) -> float:
        """How well the question names a column, from 0 to 1.5."""
        own = {stem(word) for word in tokens(heading.label) if word not in STOP}
        own = own or {stem(word) for word in tokens(heading.label)}
        shared = len(own & self.stems)
        return shared and 0.5 + 0.7 * shared / len(own) + 0.1 * min(shared, 3)

    def implies(self, word: str, heading: Heading) -> bool:
        fitting = (labels for words, labels in IMPLIED.items() if re.fullmatch(words, word))
        dated = heading.kind in ("date", "year")
        return any(re.search(labels, heading.label) or (dated and labels.startswith(WHEN)) for labels in fitting)

    def comparison(self, literal: Literal) -> str:
        before, after = self.lower[: literal.start], self.lower[literal.end :]
        for op, pattern in _AFTER.items():
            if re.match(rf"\S*( \w+){{0,2}} {pattern}\b(?! th[ae]n)", after):
                return op
        ops = (
            op
            for op, words in _BEFORE.items()
            if re.search(rf"\b({words})( (a|an|the|of|year|number|\w+ of))* \W?$", before)
        )
        return next(ops, "=")
