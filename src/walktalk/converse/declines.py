"""Replies that give no facts: what was not understood, what the graph lacks, and courtesies."""

import re
from dataclasses import replace

import numpy as np

from walktalk.answer import Status
from walktalk.converse.decide import Setting
from walktalk.converse.response import Response
from walktalk.graph.property import Property
from walktalk.query.scope import visible
from walktalk.talk.answers.cells import shortened
from walktalk.talk.answers.phrase import pluralised
from walktalk.talk.answers.relations import relation_words
from walktalk.talk.answers.vocabulary import Vocabulary
from walktalk.talk.english.inflect import indefinite, is_plural, past_base, present_base, singular
from walktalk.talk.english.roots import roots
from walktalk.talk.english.wording import listed
from walktalk.text.words import words
from walktalk.understand.parse import Parse

NEAREST = 3  # relations or types that are named in place of a missing one
NOT_UNDERSTOOD = Response("unknown", "I didn't understand that well enough to answer. Could you put it another way?")
INVITATION = Response("no_entity", "What would you like to know?")
_FULL_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]{1,30}(?: [A-Z][a-z]{1,30}){1,4}")
_COURTESIES = {
    "You're welcome!": {"thanks", "thank", "thx", "cheers", "appreciate"},
    "Goodbye!": {"bye", "goodbye", "farewell", "goodnight"},
    "Hello! What would you like to know?": {"hi", "hello", "hey", "howdy", "greetings", "morning", "evening"},
}


def courtesy(text: str, follows_suggestions: bool) -> Response:
    said, otherwise = set(words(text)), Response("no_entity", "All right.") if follows_suggestions else INVITATION
    return next((Response("no_entity", reply) for reply, cues in _COURTESIES.items() if said & cues), otherwise)


def not_understood(setting: Setting, best: Parse, text: str) -> Response:
    return NOT_UNDERSTOOD if best.result else Response(_status(setting, best, text), NOT_UNDERSTOOD.text)


def unsupported(setting: Setting, parse: Parse, text: str) -> Response:
    can = "I can look up facts in this graph, and list, count, total, compare and rank its things."
    return Response(_status(setting, parse, text), f"I can't do that. {can}")


def unknown_name(setting: Setting, parse: Parse) -> Response:
    """It may offer a near name, and never answers about it."""
    graph = setting.graph

    def shown(entities: list[int]) -> list[int]:
        found = np.array(entities, dtype=np.int64)
        return [int(entity) for entity in found[visible(setting.scope, found)]]

    if not parse.words:
        return Response("no_entity", "I couldn't tell what that is about. Could you give its name?")
    if shown(graph.find_any_case(parse.words)):
        return NOT_UNDERSTOOD
    near = shown([mention.entity for mention in setting.model.linker.read(parse.words).sure])
    offer = f" The nearest name that I know is “{graph.names[near[0]]}”." if near else ""
    return Response("no_entity", f"I don't know “{shortened(parse.words)}”.{offer}")


def missing(setting: Setting, parse: Parse, text: str) -> Response:
    """What the graph lacks, and the nearest things that it has."""
    names = (found[0] for found in _FULL_NAME.finditer(text) if parse.words in found[0].split())
    if not parse.names and (name := next(names, "")):
        return unknown_name(setting, replace(parse, words=name))
    schema, vocabulary = setting.graph.schema, Vocabulary(setting.graph, setting.wording)
    about = parse.about if parse.about in schema.types else None
    properties = [own for own in schema.properties(about).values() if setting.scope.allows(own.name)]
    properties = [own for own in properties if not own.backwards] or properties
    declared = [own for own in schema.types.values() if not own.induced and own.count]
    known = [own.label for own in properties] + [own.label for own in declared if about in (None, own.name)]
    is_known = any(roots(singular(label)) == roots(singular(parse.words)) for label in known)
    if is_known or not properties or not any(map(str.isalpha, parse.words)):
        return NOT_UNDERSTOOD  # and it would be false to say that the graph lacks it
    labels = {own.name.lstrip("~"): _with_article(own) for own in properties}
    if about is None and declared and setting.scope.any_type:
        labels = {own.name: pluralised(vocabulary.named_type(own.name)) for own in declared}
    nearest = listed(
        list(dict.fromkeys(labels[name] for name in _by_likeness(setting, parse.words, list(labels))))[:NEAREST]
    )
    noun, asked = vocabulary.type_noun([about] if about else [], ""), shortened(parse.words)
    last = asked.rpartition(" ")[2].lower()
    is_verb = past_base(last) or present_base(last)
    if is_adjective := f"how {asked.lower()}" in text.lower():
        asked = f"how {asked}"
    lack = f"There is nothing on “{asked}”" if is_verb or is_adjective or is_plural(last) else f"There is no “{asked}”"
    whose = f" for {indefinite(noun)}" if noun else " in the graph"
    return Response(_status(setting, parse, text), f"{lack}{whose}; {'there is' if noun else 'it has'} {nearest}.")


def _by_likeness(setting: Setting, asked: str, names: list[str]) -> list[str]:
    graph = setting.graph
    cosines = setting.model.understanding.vocabulary.likeness([asked])[0].tolist()
    likeness = dict(zip((*graph.relations, *graph.types), cosines, strict=False))
    return sorted(names, key=lambda name: -likeness.get(name, 0.0))


def _with_article(about: Property) -> str:
    named = relation_words(about.label, about.kind, about.unit, about.many)
    if named.role and not about.backwards:
        return indefinite(named.role)
    if about.backwards or not named.as_noun or about.kind == "truth":
        return f"“{about.label}”"
    return named.noun if is_plural(named.noun.rpartition(" ")[2]) else indefinite(named.noun)


def _status(setting: Setting, parse: Parse, text: str) -> Status:
    """A message that touches nothing in the graph is on another subject."""
    return "unknown" if parse.about or parse.names or setting.model.linker.read(text).sure else "no_entity"
