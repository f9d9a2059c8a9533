"""The part of a message that asks, and the names in it. Only punctuation is read, so any language will do."""

from collections.abc import Collection

from walktalk.link import CLEAR, Form, Mention, Reading
from walktalk.understand.parse import Name

LONGEST = 48  # words of a question that are read: its last
_PAUSES = frozenset(",.;!?，。；！？")
_QUESTION_MARKS = frozenset("?？؟")


def has_question_mark(text: str) -> bool:
    return not _QUESTION_MARKS.isdisjoint(text)


def asking_part(reading: Reading) -> range:
    """The words of the last sentence that ends in a question mark, or else all words. No name is cut in two."""
    utterance, count = reading.utterance, len(reading.utterance.words)
    cuts = [0, *(at for at in _outside_names(reading) if utterance.opens_sentence(at)), count]
    stop = max((at for at in cuts[1:] if has_question_mark(utterance.gap(at))), default=0)
    first = max(at for at in cuts if at < stop) if stop else 0
    return range(first, stop or count)[-LONGEST:]


def last_clause(reading: Reading, part: range) -> range:
    """The words of `part` after its last comma or the like."""
    pauses = (at for at in _outside_names(reading) if at in part and not _PAUSES.isdisjoint(reading.utterance.gap(at)))
    return range(max(pauses, default=part.start), part.stop)


def names_in(
    reading: Reading, part: range, chosen: Collection[int] = (), doubtful: bool = False
) -> dict[tuple[int, int], Name]:
    """By span, left to right. Of two that overlap the surer stands, and `chosen` narrows namesakes.

    Beside a clear name, a common word that is also a name counts only with `doubtful`.
    """
    sure = [mention for mention in reading.sure if mention.first in part]
    spans: dict[tuple[int, int], list[Mention]] = {}
    for mention in [m for m in sure if doubtful or m.confidence >= CLEAR] or sure:
        if mention.span in spans or all(mention.stop <= first or stop <= mention.first for first, stop in spans):
            spans.setdefault(mention.span, []).append(mention)
    return {
        span: Name(
            reading.utterance.surface(*span),
            tuple([m.entity for m in mentions if m.entity in chosen] or [m.entity for m in mentions]),
            exact=mentions[0].form <= Form.SHORT and mentions[0].spelling == 1,
        )
        for span, mentions in sorted(spans.items())
    }


def _outside_names(reading: Reading) -> list[int]:
    """The places between two words that no name spans."""
    inside = {at for mention in reading.sure for at in range(mention.first + 1, mention.stop)}
    return [at for at in range(1, len(reading.utterance.words)) if at not in inside]
