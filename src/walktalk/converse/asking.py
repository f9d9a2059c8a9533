"""From a fact to a question that asks for it."""

import re

import numpy as np

from walktalk.graph import Graph
from walktalk.graph.labels import spoken
from walktalk.graph.relations import is_backwards
from walktalk.talk.english.grammar import shape_of
from walktalk.talk.english.inflect import is_plural
from walktalk.talk.english.pronouns import pronoun
from walktalk.talk.english.shapes import Credit, Field, Noun, Verb, head_index, inflected
from walktalk.talk.mocha.candidates import PERSON
from walktalk.text.names import NameVectors
from walktalk.text.words import readable


def question_for(graph: Graph, names: NameVectors, edge: int) -> str | None:
    """A question that names the edge's head and asks for its tail, if the relation's wording allows a natural one."""
    (_, number, stored_tail), tail = graph.fact(edge), int(graph.edge_tail[edge])
    relation, name = graph.relations[number], graph.names[graph.head(edge)]
    if graph.type_of[stored_tail] >= 0 and spoken(relation, link=True) != spoken(relation):
        relation = spoken(relation, link=True)  # a foreign key leads to the row, and not to its id
    backward, many = bool(is_backwards(graph.edge_relation[edge])), bool(graph.edge_fanout[edge] > 1)
    kind = readable(graph.types[graph.type_of[tail]]).split() if graph.type_of[tail] >= 0 else []
    relative = "who" if kind[-1:] == ["person"] else pronoun(relation, tail=not backward)
    person = relative == "who" if relative else names.personhood(np.array([tail]))[0] > PERSON
    is_text = graph.edge_value[edge] or (not backward and readable(relation).lower().endswith(("name", "title")))
    opening = "Who" if person and not is_text else "What"

    shape = shape_of(relation, [graph.names[stored_tail]])
    if isinstance(shape, Field):
        return None if backward else f"{name} {shape.label}?"
    if isinstance(shape, Noun) and backward == shape.inverse and shape.words != ["part"]:
        many = many or is_plural(shape.words[head_index(shape.words)])
        noun = inflected(shape.words, True) if many else " ".join(shape.words)
        return f"{opening} {'are' if many else 'is'} the {noun} of {name}?"
    if isinstance(shape, Credit) and not backward:
        return f"{opening} is the {shape.noun} of {name} by?" if shape.predicate == "is by" else None
    if not isinstance(shape, Verb) or "listed" in shape.tail or "listed" in shape.predicate:
        return None
    if not backward:
        opening = "When" if graph.edge_value[edge] and re.fullmatch(r"[12]\d{3}(-.*)?", graph.names[tail]) else opening
        return f"{opening} {shape.active} {name}?" if shape.active else _inverted(opening, name, shape)
    which = opening == "What" and bool(kind)
    plain = Verb(shape.predicate, shape.noun, several=shape.several, tail=shape.tail)  # with the head for its subject
    predicate = plain.template(True, many and which, False).removeprefix("{head}")
    opening = f"Which {inflected(kind, many)}" if which else opening
    return f"{opening}{predicate}?".replace("{tail}", name) if "{tail}" in predicate else None


def _inverted(opening: str, name: str, shape: Verb) -> str | None:
    """X is based on Y: What is X based on? "In" and "at" may call for "where" or not, so only a date follows them."""
    verb, *rest = shape.predicate.split()
    if verb not in ("is", "was") or len(rest) < 2 or shape.noun:
        return None
    if opening == "When":
        return f"When {verb} {name} {' '.join(rest[:-1])}?" if rest[-1] in ("in", "on") else None
    return f"{opening} {verb} {name} {' '.join(rest)}?" if rest[-1] in ("by", "on", "to", "for", "with") else None
