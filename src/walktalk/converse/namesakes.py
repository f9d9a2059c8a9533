"""A name that fits several entities: which is meant, or else how to tell them apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from walktalk.converse.choice import LISTED, Option
from walktalk.converse.lookups import is_about_named, is_lookup, named_in
from walktalk.graph import Graph
from walktalk.graph.labels import spoken
from walktalk.graph.scope import Scope
from walktalk.understand.parse import Exchange, Parse

PROMINENT = 4  # times the edges of any other, for a part of a name to mean one entity by default
RIVAL = 0.3  # the share of the best reading's confidence from which another's entities count too
MOST_OPTIONS = 50
FACTS = 50  # of an entity, among which one is sought that tells it apart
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
    plan = best.result.plan
    if not (best.intent == "profile" or is_lookup(plan) or is_about_named(plan) or plan.shape == "ask"):
        return []
    near = [(p, named_in(p.result.plan)) for p in parses if p.result and p.confidence >= RIVAL * best.confidence]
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
    evidence = [parse.result.evidence for parse in name.readings if parse.result and parse.intent == "question"]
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
    graph, entities = scope.graph, entities[:MOST_OPTIONS]
    names, types = [graph.names[e] for e in entities], [_type(graph, e) for e in entities]
    facts = [_facts(scope, entity) for entity in entities]
    options = []
    for at, (entity, name) in enumerate(zip(entities, names, strict=True)):
        same = [other for other in range(len(names)) if other != at and names[other] == name]
        by_type = types[at] if all(types[other] != types[at] for other in same) else ""
        own = [fact for fact in facts[at] if not any(fact in facts[other] for other in same[:LISTED])]
        detail = (by_type or next(iter(own), f"id {graph.ids[entity]}")) if same else ""
        label = f"{name} ({detail})" if same else name
        options.append(Option(label, " ".join([types[at], graph.ids[entity], *facts[at]]), entity, detail=detail))
    return tuple(options)


def _facts(scope: Scope, entity: int) -> list[str]:
    """In a few words each. Those that people know someone by come first: links before numbers, and short ones."""
    graph = scope.graph
    edges = graph.edges(np.array([entity]))[0]
    edges = edges[scope.walks(edges)][:FACTS]
    facts = [(*graph.triple(edge)[1:], bool(graph.edge_value[edge])) for edge in edges.tolist()]
    facts.sort(key=lambda fact: (len(fact[1]) > 40, fact[0].startswith("~"), fact[2]))
    return [
        f"see {tail}" if relation.startswith("~") else f"{spoken(relation, link=not is_value)} {tail}"
        for relation, tail, is_value in facts
    ]


def _type(graph: Graph, entity: int) -> str:
    return spoken(graph.types[graph.type_of[entity]]) if graph.type_of[entity] >= 0 else ""
