"""Questions that no walk can answer: a walk finds what is so, and neither ranks, compares nor sums it."""

import re
from collections.abc import Collection, Sequence

from walktalk.text.words import readable
from walktalk.understand.anchors import Anchor
from walktalk.understand.question import Question

# In the text that is searched, @ stands for a name, @0 for a number and @s for a name that the answer starts from.
_NUMBER = r"(?:@s?0|\d+|one|two|three|four|five|six|seven|eight|nine|ten|a (?:hundred|thousand|million))"
_NOT = r"not|\w+n t|(?:do|does|did|is|are|was|were|has|have|ca|wo)nt|cannot|never"
_BESIDES = "other than|apart from|aside from"
_IDLE = (  # these deny and rank nothing about the answer
    r"^(?:no|nope)\b|\bno (?:idea|\d)|\bnot sure\b|\bor not$|\bwithout a doubt\b",
    rf"\b(?:i|we|you) (?:\w+ )?(?:{_NOT})\b",
    r"^(?:\w+ )?\w+n t(?= (?:@|the|it|he|she|they|that|there))|\b\w+n t (?:it|he|she|they)$",
    rf"\b(?:{_BESIDES}) (?:the )?(?:@(?!s)|th\w+|it)",
    r"\bmost (?:famous|popular|notable|known|well known)\b|\bgreatest\b",
)
_NO_SUPERLATIVE = r"\w*(?:terest|forest|quest|vest|arrest|fest|priest)|(?:con|pro|at|de|re)test|(?:sug|di|in|con)gest"
_NO_SUPERLATIVE += r"|honest|modest|earnest|everest|\w+pest|(?:mid|north|south)west"
_KINDS = {
    "what is not so": (_NOT, _BESIDES, "without|except|excluding|neither|nor|non|no|lacks?|lacking|outside"),
    "comparisons": (
        r"than|compared?|comparison|versus|vs|differences?|differ|at (?:least|most)|same(?= .*\?polar)",
        rf"(?:over|under|above|below|before|after|since|between|within|exceed\w*|up to) (?:\w+ )?{_NUMBER}",
        rf"{_NUMBER} or (?:more|less|fewer|\w+er)",
        r"(?:more|less|fewer|first|(?:is|was|are|were|s) \w{3,}er)(?= .*\?choice)",
        r"how (?:many|much|long|far)(?= .*(?:between @\S* and|apart|\w{2}er is @.* @))",
    ),
    "rankings": (
        rf"most|least|fewest|maximum|minimum|max|min|top {_NUMBER}|rank(?= the| @)|sorted|sort(?! of)",
        rf"(?!(?:{_NO_SUPERLATIVE})\b)\w{{3,}}est|(?:chea|dee|stee|shar)pest",
    ),
    "arithmetic": (
        r"total|sum|average|mean(?= \w+ of)|median|combined|altogether|add(?:ed)? (?:up|together)|percentage|ratio",
        r"percent|proportion",
    ),
    "sums": (rf"(?:multiplied|divided) by|plus|minus|twice|times {_NUMBER}|(?:calculate|work out)(?= .* per )",),
}
_PATTERNS = {kind: re.compile(rf"(?<![\w@?])(?:{'|'.join(parts)})\b") for kind, parts in _KINDS.items()}
_ORDERED = re.compile(r"(?<!\bm )(?<!\bam )(?<!\bre )\b(?:before|after|earlier|later) (?:the )?@")
_FIRST = re.compile(r"(?:\bs|his|her|their|its|the) (?:very )?(?:first|last)\b")


def beyond_walking(
    question: Question, anchors: Sequence[Anchor], starts: Collection[int], relations: Sequence[str], single: bool
) -> str | None:
    """What kind of question this is, if it is one of those.

    `starts` and `relations` are the likeliest answer's. A relation may hold the ranking itself: `largest city`. And if
    that answer is a `single` fact, "the total length" and "the nearest airport" ask for no more than it.
    """
    names = _names(question, anchors, starts)
    text = " ".join(filter(None, (names.get(at, question.reading.utterance.folded[at]) for at in question.sentence)))
    count = text.count("@")
    marks = " ?polar" * question.polar + " ?choice" * (count > 1 and " or " in text)
    text, own = re.sub("|".join(_IDLE), "", text) + marks, " ".join(map(readable, relations))
    for kind, pattern in _PATTERNS.items():
        found = [match[0] for match in pattern.finditer(text) if match[0].split()[0] not in own.split()]
        harmless = kind in ("rankings", "arithmetic") and count <= 1 and (single or pattern.search(own))
        if found and not harmless:
            return "arithmetic" if kind == "sums" else kind
    if (ordered := _ORDERED.search(text)) and count > 1 and ordered[0].split()[0] not in own.split():
        return "comparisons"
    return "rankings" if relations and not single and _FIRST.search(text) and not _FIRST.search(f"the {own}") else None


def _names(question: Question, anchors: Sequence[Anchor], starts: Collection[int]) -> dict[int, str]:
    """What stands for each word of a name."""
    spans = {name[0].span: any(m.entity in starts for m in name) for anchor in anchors for name in anchor.names}
    spans = {span: start for span, start in spans.items() if start or span in {m.span for m in question.named}}
    if question.repeats:
        spans = {question.subject: True} if question.subject else {}
    marks = {at: "" for first, stop in spans for at in range(first, stop)}
    folded = question.reading.utterance.folded
    return marks | {first: "@" + "s" * start + "0" * folded[first].isdigit() for (first, _), start in spans.items()}
