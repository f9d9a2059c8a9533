"""The entities that a message or a reply names, and notes on the names that were not taken as written."""

from collections.abc import Collection, Iterator

import numpy as np

from walktalk.converse.decide import Setting
from walktalk.link import CLEAR, Form, Mention, Reading
from walktalk.link.index import core_words
from walktalk.talk.answers.cells import shortened
from walktalk.talk.answers.phrase import full_stop
from walktalk.talk.english.inflect import singular
from walktalk.talk.english.lexicon import THINGS
from walktalk.talk.english.roots import root
from walktalk.text.everyday import EVERYDAY, FUNCTION
from walktalk.text.words import words

CATEGORY = 20  # edges, from which a common word is taken for the entity of that name, such as a genre
_CALENDAR = frozenset(
    words("""monday tuesday wednesday thursday friday saturday sunday january february march april may june july august
    september october november december christmas easter""")
)
MOST_NOTES = 2


def mentioned(setting: Setting, text: str, clear: bool = False) -> list[int]:
    """Left to right. A common word that is also a name counts only for want of others, and never with `clear`."""
    mentions = _mentions(setting, text)
    return [mention.entity for mention in [m for m in mentions if m.confidence >= CLEAR] or ([] if clear else mentions)]


def plainly_named(setting: Setting, text: str) -> list[int]:
    """The names that cannot be a slip of the linker, and the categories."""
    graph, folded = setting.graph, setting.model.linker.read(text).utterance.folded
    return [
        mention.entity
        for mention in _mentions(setting, text)
        if (
            mention.confidence >= CLEAR
            or (mention.form <= Form.BARE and graph.degree(np.array(mention.entity)) >= CATEGORY)
        )
        and not FUNCTION.issuperset(folded[slice(*mention.span)])
    ]


def notes_on_names(setting: Setting, text: str, used: Collection[int], reply: str = "") -> list[str]:
    """A sentence for each name that the graph lacks, and each that was taken for a `used` entity with another name.

    A part of a name needs none if the `reply` has the whole.
    """
    reading, notes = setting.model.linker.read(text), []
    for first, stop in _name_spans(reading, used):
        written = shortened(reading.utterance.surface(first, stop))
        inside = [m for m in reading.mentions if m.first < stop and first < m.stop]
        whole = {at for m in inside if m.form is not Form.PART and not m.nested for at in range(*m.span)}
        rest = {
            root(singular(reading.utterance.folded[at]))
            for at in range(first, stop)
            if at not in whole and not _is_plain(reading, at)
        }
        taken = [setting.graph.names[m.entity] for m in inside if m.entity in used]
        if not rest or any(rest <= _roots(name) for name in taken if len(words(name)) == len(rest)):
            continue  # as written, or in the plural
        alike = {m.entity for m in inside if core_words(setting.graph.names[m.entity]) == core_words(written)}
        if len(alike) == 1 and not alike.isdisjoint(used):
            continue  # only a qualifier is left out, such as a film's year, and it has no namesake
        if any(rest <= _roots(name) and name in reply for name in taken):
            continue
        if taken:
            notes.append(f"I took “{written}” to mean {full_stop(taken[0])}")
        elif not _is_schema_word(setting, written):
            notes.append(f"I don't know “{written}”.")
    return notes[:MOST_NOTES]


def _mentions(setting: Setting, text: str) -> list[Mention]:
    model = setting.model
    return [m for m in model.linker.in_order(text) if m.entity not in model.understanding.vocabulary.common]


def _name_spans(reading: Reading, used: Collection[int]) -> Iterator[tuple[int, int]]:
    """The runs of words that name a `used` entity or are set off by capitals or quotes, with any number after them."""
    utterance, at = reading.utterance, 0
    linked = {at for m in reading.sure if m.entity in used for at in range(*m.span)}

    def is_name(at: int) -> bool:
        return at in linked or utterance.marked(at, at + 1)

    while at < len(utterance.words):
        first, at = at, at + 1
        if not is_name(first):
            continue
        while at < len(utterance.words) and utterance.gap(at) in (" ", "-"):
            if not (is_name(at) or utterance.folded[at].isdigit()):
                break
            at += 1
        if telling := [own for own in range(first, at) if not _is_plain(reading, own)]:
            yield telling[0], telling[-1] + 1


def _roots(name: str) -> set[str]:
    return {root(singular(word)) for word in words(name)}


def _is_plain(reading: Reading, at: int) -> bool:
    """Whether a word is one that people capitalise, or put beside a name, without meaning it as part of one."""
    word = reading.utterance.folded[at]
    return word in EVERYDAY or word in _CALENDAR or singular(word) in THINGS


def _is_schema_word(setting: Setting, written: str) -> bool:
    graph = setting.graph
    return bool(graph.relation_finder.matches(written) or graph.schema.type_finder.matches(written))
