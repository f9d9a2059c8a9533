"""First questions for a visitor, made from the graph's own facts."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from walktalk.bot import Bot
from walktalk.dialogue import Message
from walktalk.explain.lettering import printable
from walktalk.graph import Graph
from walktalk.model import Model
from walktalk.talk.english.grammar import shape_of
from walktalk.talk.english.inflect import singular
from walktalk.talk.english.pronouns import pronoun
from walktalk.talk.english.shapes import Field, inflected
from walktalk.talk.mocha.candidates import PERSON
from walktalk.text.words import readable
from walktalk.turn import take_turn

QUESTIONS = 4  # and one open request
SAMPLED = 20_000  # edges
TRIES = 24  # turns
LONGEST = 40  # characters of a name
FEW = 12  # answers
BACKWARD = 0.3  # how much a relation counts when it is walked backwards


def first_questions(bot: Bot) -> list[str]:
    """A few questions about well-connected entities. Each was put to the bot, which gave the answer that it asks for."""
    model, questions = bot._model, []
    graph = model.linker.graph
    subjects: list[int] = []
    relations: set[int] = set()
    untried = (
        (edge, question)
        for edge in _telling_edges(graph)
        for question in _asking_for(model, edge)
        if graph.head(edge) not in subjects and graph.fact(edge)[1] not in relations
    )
    for edge, question in islice(untried, TRIES):
        if (edge,) in _answers(model, question):
            questions.append(question)
            subjects.append(graph.head(edge))
            relations.add(graph.fact(edge)[1])
            if len(questions) == QUESTIONS:
                break
    heads = dict.fromkeys(map(graph.head, _telling_edges(graph)))
    for entity in sorted(heads, key=lambda head: (head in subjects, -len(graph.neighbours(head))))[:3]:
        if _answers(model, request := f"Tell me about {graph.names[entity].rstrip('.')}."):
            return [*questions, request]
    return questions


def _answers(model: Model, text: str) -> list[tuple[int, ...]]:
    brief = take_turn(model, [Message(role="user", content=text)], None, talk=False).plan.brief
    return list(brief.answer) if brief else []


def _telling_edges(graph: Graph) -> Iterator[int]:
    """From a sample: one edge of each common relation in turn, from the best-connected heads that have few answers."""
    count = len(graph.edge_tail)
    edges = np.arange(count) if count <= SAMPLED else np.sort(np.random.default_rng(0).integers(count, size=SAMPLED))
    heads, relations = graph.offsets.searchsorted(edges, "right") - 1, graph.edge_relation[edges]
    from_value = graph.edge_value[edges] & (relations & 1 == 1)
    fit = (graph.edge_fanout[edges] <= FEW) & (graph.edge_tail[edges] != heads) & ~from_value
    by_degree = np.argsort(-graph.degree(heads[fit]), kind="stable")
    edges, heads, relations = (column[fit][by_degree] for column in (edges, heads, relations))
    kinds, counts = np.unique(relations, return_counts=True)
    rows = []
    for kind in kinds[np.argsort(-counts * np.where(kinds & 1, BACKWARD, 1), kind="stable")[:TRIES]]:
        own = np.flatnonzero(relations == kind)
        firsts = edges[own[np.sort(np.unique(heads[own], return_index=True)[1])]][:20].tolist()
        rows.append([edge for edge in firsts if _short(graph.names[graph.head(edge)])])
    for place in range(6):
        yield from (row[place] for row in rows if place < len(row))


def _short(name: str) -> bool:
    return len(name) <= LONGEST and printable(name) == name and "(" not in name


def _asking_for(model: Model, edge: int) -> Iterator[str]:
    """Questions whose answer is the edge's tail, from the sentence that would state it."""
    graph, backward = model.linker.graph, bool(model.linker.graph.edge_relation[edge] & 1)
    (_, number, stored_tail), tail = graph.fact(edge), int(graph.edge_tail[edge])
    relation, name = graph.relations[number], graph.names[graph.head(edge)]
    shape = shape_of(relation, [graph.names[stored_tail]])
    if isinstance(shape, Field):
        yield from [] if backward else [f"{name} {shape.label}?"]
        return
    known, asked = ("{tail}", "{head}") if backward else ("{head}", "{tail}")
    kind = readable(graph.types[graph.type_of[tail]]).split() if graph.type_of[tail] >= 0 else []
    relative = pronoun(relation, tail=not backward)
    person = relative == "who" if relative else model.linker.names.personhood(np.array([tail]))[0] > PERSON
    person = (person or kind[-1:] == ["person"]) and not graph.edge_value[edge]
    many = bool(graph.edge_fanout[edge] > 1)
    noun = re.fullmatch(rf"The (.+) (is|are) {re.escape(asked)}.*", shape.template(backward, many, False))
    if noun:
        yield f"{'Who' if person else 'What'} {noun[2]} the {noun[1]}?".replace(known, name)
        return
    which = bool(kind) and not person and singular(kind[-1]) == kind[-1]
    templates = [shape.template(backward, many and which, False)]
    if not (many and which):  # or else its verb would be singular
        templates.append(shape.template(not backward, False, False))
    for template in templates:
        if template.startswith(f"{asked} ") and known in template:
            opening = "Who" if person else f"Which {inflected(kind, many)}" if which else "What"
            yield f"{opening}{template.removeprefix(asked)}?".replace(known, name)
            return
