"""A name that fits several entities: asking which, and understanding the reply."""

from collections.abc import Sequence

import numpy as np

from walktalk.graph import Graph
from walktalk.link import Form, Linker, Mention
from walktalk.read.dialogue import Message
from walktalk.talk.english.roots import root
from walktalk.text.everyday import FUNCTION
from walktalk.text.words import readable, words

LISTED = 5
PROMINENT = 4  # times the edges of any other, for a part name to mean one entity by default
OPENING = "Which "
_ORDINALS = {"first": 0, "former": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1, "latter": -1}


def rivals(history: Sequence[Message], mention: Mention, graph: Graph, linker: Linker) -> list[int]:
    """The entities that a mention in the last message may mean, after all that the conversation says of them."""
    reading = linker.read(history[-1].content)
    alike = [m for m in reading.sure if m.span == mention.span]
    if exact := {graph.names[m.entity] for m in alike if m.verbatim}:
        alike = [m for m in alike if graph.names[m.entity] in exact]
    entities = [m.entity for m in alike if m.confidence >= 0.96 * alike[0].confidence] if alike else [mention.entity]
    if len(entities) > 1:
        others = [word for at, word in enumerate(reading.utterance.folded) if not mention.first <= at < mention.stop]
        typed = [e for e in entities if {root(w) for w in words(_type(graph, e))} & {*map(root, others)}]
        entities = typed or entities
    for message in reversed(history[-12:]):
        if len(entities) > 1 and not _asks_which(message):
            sure = linker.read(message.content).sure
            near = {m.entity for m in sure if m.entity not in entities}
            named = [m.entity for m in sure if m.entity in entities]
            by_name = named if len(named) == 1 else []
            entities = by_name or [e for e in entities if not near.isdisjoint(graph.neighbours(e).tolist())] or entities
    entities.sort(key=lambda entity: -len(graph.neighbours(entity)))
    degrees = graph.degree(np.array(entities))
    if mention.form > Form.FULL and len(entities) > 1 and degrees[0] >= PROMINENT * degrees[1]:
        return entities[:1]
    return entities


def ask_which(graph: Graph, typed: str, entities: Sequence[int]) -> str:
    *most, last = describe(graph, entities[:LISTED])
    if len(entities) > LISTED:
        most, last = [*most, last], "another"
    return f"{OPENING}{typed} do you mean: {', '.join(most)} or {last}?"


def describe(graph: Graph, entities: Sequence[int]) -> list[str]:
    """Each name, with a type or else a fact where that is needed to tell it from the others."""
    names, types = [graph.names[e] for e in entities], [_type(graph, e) for e in entities]
    facts = [[graph.triple(int(edge))[1:] for edge in graph.edges(np.array([e]))[0][:50]] for e in entities]
    described = []
    for at, name in enumerate(names):
        same = [other for other in range(len(names)) if other != at and names[other] == name]
        own = [fact for fact in facts[at] if not any(fact in facts[other] for other in same)]
        relation, tail = min(own, key=lambda fact: fact[0].startswith("~"), default=("", graph.ids[entities[at]]))
        by_fact = f"see {tail}" if relation.startswith("~") else f"{readable(relation)} {tail}".strip()
        by_type = types[at] if all(types[other] != types[at] for other in same) else ""
        described.append(f"{name} ({by_type or by_fact})" if same else name)
    return described


def clarified(history: Sequence[Message], graph: Graph, linker: Linker) -> int | None:
    """The entity that the last message picks, if it replies to the question which was meant."""
    if len(history) < 3 or not _asks_which(history[-2]):
        return None
    mentions = linker.read(history[-3].content).sure
    offered = sorted(
        (history[-2].content.find(text, len(OPENING) + len(typed)), entity, text)
        for typed in [history[-2].content.partition(" do you mean: ")[0][len(OPENING) :]]
        for entities in [[m.entity for m in mentions if words(typed) == _typed(history[-3], m, linker)]]
        for entity, text in zip(entities, describe(graph, entities), strict=True)
        if text in history[-2].content
    )
    said = {word for word in words(history[-1].content) if word not in FUNCTION}
    if len(said) > 5 or len(offered) < 2:
        return None
    shared = [len({*map(root, said)} & {*map(root, words(text))}) for _, _, text in offered]
    if shared.count(max(shared)) == 1:
        return offered[shared.index(max(shared))][1]
    place = next((place for word, place in _ORDINALS.items() if word in said and place < len(offered)), None)
    return None if place is None else offered[place][1]


def _typed(message: Message, mention: Mention, linker: Linker) -> list[str]:
    return linker.read(message.content).utterance.folded[mention.first : mention.stop]


def _asks_which(message: Message) -> bool:
    return message.role == "assistant" and message.content.startswith(OPENING) and " do you mean: " in message.content


def _type(graph: Graph, entity: int) -> str:
    return readable(graph.types[graph.type_of[entity]]) if graph.type_of[entity] >= 0 else ""
