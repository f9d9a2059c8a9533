"""The words for a graph's types, relations, entities and constants."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from walktalk.graph import Graph
from walktalk.graph.labels import spoken
from walktalk.graph.scope import Scope
from walktalk.query.plan import Constant, Expression, Hop
from walktalk.talk.answers.namesakes import MOST_COMPARED, details
from walktalk.talk.answers.phrase import Phrase, Subject, quoted, spaced
from walktalk.talk.answers.relations import KIND_NOUNS, RelationWords, overridden, relation_words
from walktalk.talk.english import Wording
from walktalk.talk.english import lexicon as lex
from walktalk.talk.english.shapes import head_index, inflected
from walktalk.talk.english.spelling import split_relation
from walktalk.talk.english.word_classes import is_noun
from walktalk.talk.english.wording import listed

MOST_NAMED = 20  # entities or constants of one list that are spelled out before "and 18 more"
_PEOPLE = lex.PEOPLE | {"human", "member", "patient", "people"}


class Vocabulary:
    def __init__(self, graph: Graph, wording: Wording, scope: Scope | None = None) -> None:
        """`scope` has the facts that may tell namesakes apart. Without one, their ids do."""
        self.graph, self.wording, self.scope = graph, wording, scope

    def type_noun(self, types: Sequence[str], otherwise: str = "thing") -> str:
        """What one thing of these types is called. An induced type has no name that a reader would know."""
        if len(types) != 1 or self.graph.schema.types[types[0]].induced:
            return otherwise
        return self.named_type(types[0])

    def named_type(self, name: str) -> str:
        label = self.graph.schema.types[name].label
        if self.graph.schema.types[name].induced and label.startswith("thing "):
            return label
        words, note, _ = split_relation(label)
        fits = words and not note and is_noun(words) and words[0] != "has" and words[-1] not in lex.PREPOSITIONS
        if fits and words[-1] in lex.COLLECTIVES:
            return " ".join([*words, "member"])
        if fits and words[-1] in lex.UNCOUNTED:
            return " ".join([*words, "record"])
        if fits and re.fullmatch(r"[a-z-]+", main := words[head_index(words)]) and not main.endswith("ed"):
            return inflected(words, False)
        return f"{quoted(label)} record"

    def subject(self, noun: str, many: bool = False, name: Phrase | None = None) -> Subject:
        return Subject(noun, many, noun.rpartition(" ")[2] in _PEOPLE, name)

    def reached_noun(self, hop: Hop) -> str:
        """What one of the things that a step reaches is called."""
        words = self.relation(hop)
        if hop.backwards or not words.as_noun:
            own = words.tail_noun if not hop.backwards else ""
            kind = KIND_NOUNS.get(hop.kind, "thing")
            if hop.of is not None:
                return spaced(self.named_type(hop.of), own if own != self.named_type(hop.of) else "")
            return own or (self.type_noun(hop.types) if hop.kind == "link" else kind)
        noun = spaced("direct or indirect" * hop.repeat, words.noun)
        return (
            noun
            if hop.of is None or self.named_type(hop.of) == words.noun
            else f"{noun} of type {self.named_type(hop.of)}"
        )

    def relation_label(self, hop: Hop) -> str:
        """The relation's name, less the "id" of a link's, since a link leads to the thing and not to its key."""
        label = spoken(hop.name, link=hop.kind == "link")
        return (self.wording.passive(hop.name) or hop.name) if label == spoken(hop.name) else label

    def relation(self, hop: Hop) -> RelationWords:
        label, own = self.relation_label(hop), None if hop.qualifier else self.wording.override(hop.name)
        if own is not None and (found := overridden(own, label)) is not None:
            return found
        many = hop.kind == "link" or (hop.kind == "text" and hop.column is not None and hop.column.property.many)
        words = relation_words(label, hop.kind, hop.unit or "", many)
        if (
            hop.kind == "link"
            and words.is_noun
            and (target := self.target_noun(hop))
            and _abbreviates(words.noun, target)
        ):
            return replace(words, noun=target)
        if words.is_unread and words.reverse is None and (target := self.target_noun(hop)):
            return RelationWords(f"{quoted(spoken(label))} {target}", True, is_unread=True)
        return RelationWords(words.noun, words.is_noun) if hop.qualifier else words

    def target_noun(self, hop: Hop) -> str:
        """The type at the far end of a link as it is stored, if there is just one."""
        if not hop.backwards:
            return self.type_noun(hop.types if hop.of is None else (), "")
        own = hop.column.property.type if hop.column is not None else None
        return self.type_noun([own] if own else [], "")

    def entities(self, constants: Sequence[Constant], conjunction: str = "and") -> Phrase:
        """Named entities. Namesakes are counted, and one that was picked from among its namesakes is told apart."""
        constants = self.by_name(constants)
        names = [self._entity(constant) for constant in constants[:MOST_NAMED]]
        many = conjunction == "and" and sum(len(constant.entities) for constant in constants) > 1
        return Phrase(listed(names, len(constants) - len(names), conjunction), many=many, is_name=len(names) == 1)

    def by_name(self, constants: Sequence[Constant]) -> list[Constant]:
        """With one constant in place of those that list all the entities of one name and type."""
        graph, alike = self.graph, dict[object, list[Constant]]()
        for at, constant in enumerate(constants):
            alike.setdefault(graph.names[constant.entities[0]] if constant.entities else at, []).append(constant)
        merged = []
        for name, own in alike.items():
            entities = {entity for constant in own for entity in constant.entities}
            if len(own) > 1:
                types = {graph.type_of[entity] for entity in entities}
                if all(one in entities or graph.type_of[one] not in types for one in graph.find_any_case(str(name))):
                    own = [replace(own[0], entities=tuple(sorted(entities)))]
            merged += own
        return merged

    def _entity(self, constant: Constant) -> str:
        graph, first = self.graph, constant.entities[0]
        name = graph.names[first]
        if len(constant.entities) > 1:
            return f"{marked(name)} ({len(constant.entities):,} of that name)"
        # A cell that repeats a typed thing's name is no namesake.
        alike = [own for own in graph.find_any_case(name) if graph.type_of[own] >= 0 or graph.type_of[first] < 0]
        if constant.given == graph.ids[first] != name and len(alike) > 1:
            others = [own for own in alike[: MOST_COMPARED + 1] if own != first]
            detail = details(self.scope, [first, *others])[0] if self.scope else f"id {graph.ids[first]}"
            return marked(name) + f" ({on_one_line(detail)})" * bool(detail)
        return marked(name)

    def constant(self, constant: Constant) -> str:
        """As the query gave it, with the column's unit if that was left unsaid."""
        given = constant.given
        if constant.kind == "link":
            return self._entity(constant)
        if constant.kind == "truth":
            return "true" if constant.low else "false"
        if not isinstance(given, str):
            text = json.dumps(given)
            return with_unit(text, unit_of(constant))
        if constant.kind == "text":
            return marked(given) if given[:1].isupper() else quoted(given)
        return with_unit(given, unit_of(constant)) if re.fullmatch(r"[-+\d.,]+", given) else marked(given)


def _abbreviates(noun: str, type_noun: str) -> bool:
    """Whether a key is named after its table: "cust", "custid" or "customer code" for customer."""
    if re.fullmatch(rf"{re.escape(type_noun)} (code|key|number)", noun):
        return True
    return " " not in type_noun and type_noun.startswith(noun.removesuffix("id") or noun)


def marked(name: str) -> str:
    """A name, in quotes if it could be taken for part of the sentence.

    >>> marked("Emma (1996)"), marked("War and Peace")
    ('Emma (1996)', '"War and Peace"')
    """
    bare = re.sub(r" \((\w+)\)$", r" \1", name)
    unclear = re.search(r'\b(and|or|not|that|whose|where)\b|[,;()"]|^\s|\s$|^$', bare) or not name.isprintable()
    return quoted(name) if unclear else name


def on_one_line(text: str) -> str:
    return text if text.isprintable() else quoted(text)


def unit_of(value: Expression) -> str:
    """What a bare number of this value's column is in. A heading such as "Sales ($ millions)" says so itself."""
    return "" if value.column is not None and value.column.format.magnitude else value.unit or ""


def with_unit(number: str, unit: str | None) -> str:
    """
    >>> with_unit("12", "%"), with_unit("12", "$"), with_unit("12", "kg")
    ('12%', '$12', '12 kg')
    """
    if unit in ("$", "£", "€", "¥", "₹"):
        return unit + number
    return number + unit if unit == "%" else spaced(number, unit or "")
