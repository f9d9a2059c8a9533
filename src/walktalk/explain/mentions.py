"""The words of a message that were linked to entities."""

from collections.abc import Collection

from walktalk.explain.layout import Json
from walktalk.link import Linker, Mention
from walktalk.link.mention import SURE


def mentions_in(linker: Linker, text: str, drawn: Collection[str], begun: Collection[int]) -> list[Json]:
    """The sure mentions and those where the walk began, from left to right. Words go to an entity that is drawn."""
    graph, reading = linker.graph, linker.read(text)
    words, unread = reading.utterance.words, len(text) - len(reading.utterance.text)
    kept: list[Mention] = []
    for one in sorted(reading.mentions, key=lambda m: (m.confidence < SURE, graph.ids[m.entity] not in drawn)):
        free = all(one.stop <= other.first or other.stop <= one.first for other in kept)
        if free and (one.confidence >= SURE or one.entity in begun):
            kept.append(one)
    return [
        {
            "start": unread + words[one.first].start,
            "end": unread + words[one.stop - 1].end,
            "text": reading.utterance.surface(*one.span),
            "id": graph.ids[one.entity],
            "name": graph.names[one.entity],
            "confidence": float(one.confidence),
        }
        for one in sorted(kept, key=lambda mention: mention.first)
    ]
