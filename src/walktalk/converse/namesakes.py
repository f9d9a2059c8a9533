"""A name that fits several entities: which is meant, or else how to tell them apart."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from walktalk.converse.choice import Option
from walktalk.converse.lookups import is_about_named, is_lookup, named_in, parts_of
from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.scope import Scope
from walktalk.link import Linker
from walktalk.link.whole import NAMESAKES
from walktalk.query import run
from walktalk.query.plan import Compare, Plan
from walktalk.talk.answers.namesakes import MOST_COMPARED, details, short_facts, type_label
from walktalk.talk.answers.traits import is_itself
from walktalk.understand.parse import Exchange, Parse

PROMINENT = 4  # times the edges of any other, for a part of a name to mean one entity by default
RIVAL = 0.3  # the share of the best reading's confidence from which another's entities count too
FEW = 10  # an earlier answer of up to this many things has brought each of them up


@dataclass(frozen=True)
class SharedName:
    words: str
    exact: bool
    entities: frozenset[int]
    readings: tuple[Parse, ...]  # those that take the words for some of the entities

    @property
    def confidence(self) -> float:
        return min(1.0, sum(parse.confidence for parse in self.readings))


def shared_names(graph: Graph, parses: Sequence[Parse]) -> list[SharedName]:
    """The names in the best reading that it, or a reading nearly as likely, takes for different entities."""
    best = parses[0]
    if best.result is None or best.intent not in ("question", "profile"):
        return []
    if best.intent == "profile" or _asks_for_facts(best.result.plan):
        near = [(p, named_in(p.result.plan)) for p in parses if p.result and p.confidence >= RIVAL * best.confidence]
    else:  # "Which Luna is older?" is about them all, and "How many orders did Sam Hill place?" is not
        near = [(best, _compared_with(best.result.plan))]
    shared = []
    for name in best.names:
        taken = [
            (parse, frozenset(e for own in parse.names if own.words == name.words for e in own.entities) & named)
            for parse, named in near
        ]
        # A second reading of the same entities asks something else, and adds nothing to this one's confidence.
        firsts = {entities: parse for parse, entities in reversed(taken) if entities}
        entities = frozenset[int]().union(*firsts)
        if len(entities) > 1 and not _differ_only_in_case(graph, entities):
            readings = sorted(firsts.values(), key=lambda parse: -parse.confidence)
            shared.append(SharedName(name.words, name.exact, entities, tuple(readings)))
    return shared


def _asks_for_facts(plan: Plan) -> bool:
    return is_lookup(plan) or is_about_named(plan) or plan.shape == "ask"


def _compared_with(plan: Plan) -> set[int]:
    """The entities that a query's conditions link its things to, or measure them against."""
    tests = (part for part in parts_of(plan) if isinstance(part, Compare) and not is_itself(part.value))
    return {entity for test in tests for entity in named_in(test)}


def with_all_namesakes(scope: Scope, parse: Parse, linker: Linker, text: str) -> Parse:
    """The linker offers only so many entities of one name. A question about all of those is about the rest too."""
    graph = scope.graph
    for name in parse.names:
        if parse.intent != "question" or parse.result is None or len(name.entities) < 2:
            continue
        written = graph.names[name.entities[0]]
        everyone = graph.find_any_case(written)
        if len(everyone) <= NAMESAKES:
            continue
        taken = named_in(parse.result.plan).intersection(everyone)
        types = {graph.type_of[entity] for entity in taken}
        wanted = {entity for entity in everyone if graph.type_of[entity] in types}
        if wanted == taken or taken != wanted.intersection(mention.entity for mention in linker.read(text).mentions):
            continue
        query = _by_name(parse.result.query.to_json(), {graph.ids[entity] for entity in taken}, written)
        with suppress(WalktalkError):
            result = run(graph, query, scope, parse.result.plan.now)
            if named_in(result.plan).intersection(everyone) == wanted:
                parse = replace(parse, query=result.query, result=result)
                continue
        return replace(parse, confidence=0.0)
    return parse


def _by_name(part: Any, ids: set[str], name: str) -> Any:
    """A query with the name in place of its lists of these ids."""
    if isinstance(part, dict):
        return {
            key: list(dict.fromkeys(name if item in ids else item for item in value))
            if key in ("entities", "one_of")
            else _by_name(value, ids, name)
            for key, value in part.items()
        }
    return [_by_name(item, ids, name) for item in part] if isinstance(part, list) else part


def _differ_only_in_case(graph: Graph, entities: frozenset[int]) -> bool:
    """ "Leeds" and "leeds" are one thing, unless ids set them apart."""
    names = {graph.names[entity].casefold() for entity in entities}
    return len(names) == 1 and all(graph.ids[entity] == graph.names[entity] for entity in entities)


def meant(graph: Graph, name: SharedName, history: Sequence[Exchange]) -> list[int]:
    """Those that remain after what the conversation has said and what is asked, the best connected first."""
    entities = set(name.entities)
    for result in (exchange.result for exchange in reversed(history) if exchange.result):
        said = named_in(result.plan)
        if result.total <= FEW:
            said |= {node for row in result.cell_entities for node in row if node is not None}
        if len(entities) > 1 and not entities <= said:
            near = {entity for entity in entities if not said.isdisjoint(graph.neighbours(entity).tolist())}
            entities = entities & said or near or entities
    results = [parse.result for parse in name.readings if parse.result and parse.intent == "question"]
    evidence = [result.evidence for result in results if _asks_for_facts(result.plan)]
    if not any(own.sampled for own in evidence):
        able = {entity for own in evidence for edge in own.edges for entity in graph.entities_on((edge,))}
        entities = entities & (able | {detail.entity for own in evidence for detail in own.details}) or entities
    ranked = np.array(sorted(entities))
    ranked = ranked[np.argsort(-graph.degree(ranked), kind="stable")]
    degrees = graph.degree(ranked)
    is_prominent = not name.exact and len(ranked) > 1 and degrees[0] >= PROMINENT * degrees[1]
    return [int(entity) for entity in ranked[: 1 if is_prominent else None]]


def options_of(scope: Scope, entities: Sequence[int]) -> tuple[Option, ...]:
    """Each name, with a type or else a fact where that is needed to tell it from the others."""
    graph, entities = scope.graph, entities[:MOST_COMPARED]
    options = []
    for entity, detail in zip(entities, details(scope, entities), strict=True):
        label = graph.names[entity] + f" ({detail})" * bool(detail)
        facts = " ".join([type_label(graph, entity), graph.ids[entity], *short_facts(scope, entity)])
        options.append(Option(label, facts, entity, detail=detail))
    return tuple(options)
