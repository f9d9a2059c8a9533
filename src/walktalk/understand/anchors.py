"""The names in a question, grouped as its walks start from them."""

from dataclasses import dataclass
from itertools import pairwise

from walktalk.link import CLEAR, Mention
from walktalk.text.everyday import ARTICLES
from walktalk.understand.question import Question
from walktalk.understand.reader import QUESTION_WORDS, START

MOST_ANCHORS = 4
_LINKS = ARTICLES | {"and", "or", "both", "either", "also"}


@dataclass(frozen=True)
class Anchor:
    """One name, or a list of them such as "Ann and Bo". A name may fit several entities."""

    names: tuple[tuple[Mention, ...], ...]
    either: bool = False  # "or" joins the list

    @property
    def entities(self) -> list[int]:
        return [mention.entity for name in self.names for mention in name]

    @property
    def clear(self) -> bool:
        return self.names[0][0].confidence >= CLEAR

    @property
    def span(self) -> tuple[int, int]:
        return self.names[0][0].first, self.names[-1][0].stop


def anchors_of(question: Question) -> list[Anchor]:
    """In the order of the words. Of two mentions that overlap, the surer one stands."""
    spans: dict[tuple[int, int], list[Mention]] = {}
    for mention in sorted((*question.named, *question.hinted), key=lambda mention: -mention.confidence):
        if mention.span in spans or all(mention.stop <= first or stop <= mention.first for first, stop in spans):
            spans.setdefault(mention.span, []).append(mention)
    names = [tuple(spans[span]) for span in sorted(spans)]
    anchors = [Anchor((name,)) for name in names[:1]]
    for before, name in pairwise(names):
        between = set() if question.repeats else {*question.reading.utterance.folded[before[0].stop : name[0].first]}
        listed = not between and (question.repeats or "," in question.reading.utterance.gap(name[0].first))
        if between <= _LINKS and (listed or between & {"and", "or"}):
            anchors[-1] = Anchor((*anchors[-1].names, name), anchors[-1].either or "or" in between)
        else:
            anchors.append(Anchor((name,)))
    return anchors[:MOST_ANCHORS]


def start_span(question: Question, anchors: list[Anchor], start: int) -> tuple[int, int] | None:
    """Where the question's words name a start. "And Ponyo?" puts it in the place of the earlier question's."""
    if question.repeats:
        return question.subject
    return next((anchor.span for anchor in anchors if start in anchor.entities), None)


def masked(question: Question, span: tuple[int, int] | None) -> str:
    """The asking sentence, with a placeholder for the words of `span`."""
    first, stop = span or (0, 0)
    folded = question.reading.utterance.folded
    kept = [START if first <= at < stop else folded[at] for at in question.sentence if not first < at < stop]
    return " ".join(kept[-QUESTION_WORDS:])
