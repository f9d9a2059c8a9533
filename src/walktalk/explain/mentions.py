"""The words of a message that were linked to entities."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from walktalk.explain.layout import Json
from walktalk.graph import Graph
from walktalk.graph.relations import is_backwards
from walktalk.link import HISTORY, Linker, Mention
from walktalk.link.mention import SURE
from walktalk.read.dialogue import Message, Messages
from walktalk.text.words import split


def mentions_of_turn(
    graph: Graph, linker: Linker, messages: Messages, nodes: Sequence[Json], begun: Collection[int]
) -> Json:
    """The last message, and the mentions of the messages. Messages keep the caller's numbering."""
    spoken = [(at, m.content) for at, m in enumerate(map(Message.model_validate, messages)) if m.role != "system"]
    last, question = spoken[-1] if spoken else (None, "")
    drawn, starts = {node["id"] for node in nodes}, {node["id"] for node in nodes if node["column"] == 0}
    linked = [
        {"message": at, **one} for at, text in spoken[-HISTORY:] for one in _linked(graph, linker, text, drawn, begun)
    ]
    for one in reversed(linked):  # an earlier message's mention matters if the walk starts there
        one["shown"] = one["message"] == last or one["id"] in starts
        starts.discard(one["id"])
    return {"question": {"message": last, "text": question}, "mentions": linked}


def mentions_of_reply(graph: Graph, linker: Linker, reply: str, known: Mapping[str, str]) -> list[Json]:
    """Those of the turn's own entities, whose names are `known` by id. A name that two of them share is left alone."""
    bearers = Counter(known.values())
    own = (one for one in _linked(graph, linker, reply, known, ()) if one["id"] in known)
    return [one for one in own if bearers[one["name"]] == 1 and not _is_value(graph, graph.find(one["id"])[0])]


def _is_value(graph: Graph, entity: int) -> bool:
    """Whether it is a number, a date or a truth value: its edges lead back from facts that end in a value."""
    edges = slice(graph.offsets[entity], graph.offsets[entity + 1])
    values = graph.edge_value[edges] & is_backwards(graph.edge_relation[edges])
    return bool(len(values) and values.all())


def mentions_of_choices(reply: str, choices: Sequence[Json]) -> list[Json]:
    """In a question back, each entity's whole label."""
    found, end = [], reply.find(":")
    for choice in choices:
        if (start := reply.find(choice["label"], end)) >= 0:
            end = start + len(choice["label"])
            found.append({"start": start, "end": end, "text": choice["label"], **choice})
    return found


def _linked(graph: Graph, linker: Linker, text: str, drawn: Collection[str], begun: Collection[int]) -> list[Json]:
    """The sure mentions and those where the walk began, from left to right. Words go to an entity that is drawn."""
    reading = linker.read(text)
    words, unread = reading.utterance.words, len(text) - len(reading.utterance.text)
    kept: list[Mention] = []
    for one in sorted(reading.mentions, key=lambda m: (m.confidence < SURE, graph.ids[m.entity] not in drawn)):
        free = all(one.stop <= other.first or other.stop <= one.first for other in kept)
        if free and (one.confidence >= SURE or one.entity in begun):
            kept.append(one)
    found = []
    for one in sorted(kept, key=lambda mention: mention.first):
        name, start, end = graph.names[one.entity], unread + words[one.first].start, unread + words[one.stop - 1].end
        if text.startswith(name, start) and not split(rest := name[end - start :]):
            end += len(rest)  # a name's closing bracket or full stop
        entity = {"id": graph.ids[one.entity], "name": name, "confidence": float(one.confidence)}
        found.append({"start": start, "end": end, "text": text[start:end], **entity})
    return found
