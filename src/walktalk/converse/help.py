"""Help: what this graph holds, and questions that it is known to answer."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from walktalk.converse.asking import question_for
from walktalk.converse.decide import Context, Setting, decide
from walktalk.converse.response import Response
from walktalk.errors import WalktalkError
from walktalk.graph.labels import spoken
from walktalk.graph.property import EntityType, Property
from walktalk.query import run
from walktalk.query.scope import visible
from walktalk.talk.answers.phrase import how_many, pluralised
from walktalk.talk.answers.vocabulary import Vocabulary
from walktalk.talk.english.wording import listed

TYPES = 5  # that are named
RELATIONS = 8
TRIES = 3  # questions of one kind that are parsed before that kind is given up
SAMPLED = 200  # members of a type, among which an example is sought
LONGEST = 40  # characters of its name

Example = tuple[str, dict[str, Any]]  # a question, and the query that it should mean


def help_with(setting: Setting) -> Response:
    graph, scope, words = setting.graph, setting.scope, Vocabulary(setting.graph, setting.wording)
    types = [own for own in graph.schema.types.values() if _members(setting, own.name)]
    types.sort(key=lambda own: (own.induced, -min(len(_properties(setting, own)), RELATIONS), -own.count))
    declared = [own for own in types if not own.induced]
    counts = [how_many(own.count, words.named_type(own.name)) for own in declared[:TYPES]]
    counts += [f"{how_many(len(declared) - TYPES, 'other kind')} of thing"] * (len(declared) > TYPES)
    labels = [own.label for type_ in types[:TYPES] for own in _properties(setting, type_)]
    labels = list(dict.fromkeys(labels or [spoken(name) for name in graph.relations if scope.allows(name)]))
    sentences = [f"This graph has {listed(counts)}."] if counts else []
    if labels:
        whose = "Its" if counts else "This graph's"
        sentences.append(f"{whose} facts include {listed([f'“{label}”' for label in labels[:RELATIONS]])}.")
    kinds = (_lookups(setting, types), _counts(words, declared), _rankings(setting, words, declared))
    examples = [text for kind in kinds for text in islice(_understood(setting, kind), 1)]
    if examples:
        sentences.append(f"You can ask, for example: {' '.join(f'“{text}”' for text in examples)}")
    return Response("no_entity", " ".join(sentences) or "There are no facts that I may use.")


def _understood(setting: Setting, examples: Iterator[Example]) -> Iterator[str]:
    """The questions that the bot answers with the rows of their queries."""
    for text, query in islice(examples, TRIES):
        parse = decide(setting, Context(), text).parse
        with suppress(WalktalkError):
            expected = run(setting.graph, query, setting.scope, setting.now).rows
            rows = parse.result.rows if parse and parse.result and parse.intent == "question" else []
            if rows and {row[0] for row in rows} == {row[0] for row in expected}:
                yield text


def _members(setting: Setting, type_: str) -> list[int]:
    members = setting.graph.schema.members(type_)[:SAMPLED]
    return [int(member) for member in members[visible(setting.scope, members)]]


def _properties(setting: Setting, type_: EntityType) -> list[Property]:
    properties = setting.graph.schema.properties(type_.name).values()
    return [own for own in properties if own.walked and not own.backwards and setting.scope.allows(own.name)]


def _lookups(setting: Setting, types: list[EntityType]) -> Iterator[Example]:
    graph = setting.graph
    for type_ in types[:TYPES]:
        names = {member: graph.names[member] for member in _members(setting, type_.name)}
        handy = [member for member, name in names.items() if len(name) <= LONGEST and len(graph.find(name)) == 1]
        for member in sorted(handy, key=lambda own: len(names[own]) < 4)[:1]:
            edges = graph.edges(np.array([member]))[0]
            edges = edges[setting.scope.holds(edges[:, None]) & (graph.edge_fanout[edges] == 1)]
            for edge in sorted(edges.tolist(), key=lambda own: bool(graph.edge_value[own]))[:2]:
                if text := question_for(graph, setting.model.embeddings.names, edge):
                    yield text, {"entities": [graph.ids[member]], "path": [graph.triple(edge)[1]]}


def _counts(words: Vocabulary, types: list[EntityType]) -> Iterator[Example]:
    for type_ in types:
        query = {"of": type_.name, "show": [{"aggregate": "count"}]}
        yield f"How many {pluralised(words.named_type(type_.name))} are there?", query


def _rankings(setting: Setting, words: Vocabulary, types: list[EntityType]) -> Iterator[Example]:
    for type_ in types[:TYPES]:
        for own in _properties(setting, type_):
            if own.kind in ("number", "duration", "year", "date") and not own.doubt and own.distinct > 1:
                extreme = "latest" if own.kind in ("year", "date") else "highest"
                query = {"of": type_.name, "order": [{"path": [own.name], "descending": True}], "limit": 1}
                yield f"Which {words.named_type(type_.name)} has the {extreme} {own.label}?", query
