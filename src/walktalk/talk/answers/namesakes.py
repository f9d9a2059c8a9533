"""A few words that tell an entity from others of its name."""

from collections.abc import Sequence

import numpy as np

from walktalk.graph import Graph
from walktalk.graph.labels import spoken
from walktalk.graph.scope import Scope
from walktalk.talk.answers.relations import relation_words

MOST_COMPARED = 50  # namesakes; more are told apart by their ids
FACTS = 50  # of an entity, among which one is sought that tells it apart


def details(scope: Scope, entities: Sequence[int]) -> list[str]:
    """For each entity its type, or else a fact, or else its id. Nothing, if its name alone tells it from the others."""
    graph = scope.graph
    names, types = [graph.names[entity] for entity in entities], [type_label(graph, entity) for entity in entities]
    if len(entities) > MOST_COMPARED:
        return [f"id {graph.ids[entity]}" for entity in entities]
    facts, found = [short_facts(scope, entity) for entity in entities], []
    for at, (entity, name) in enumerate(zip(entities, names, strict=True)):
        # A bare "Emma" needs a detail beside "Emma (1996)" too.
        same = [i for i, other in enumerate(names) if i != at and (other == name or other.startswith(f"{name} ("))]
        by_type = types[at] if all(types[other] != types[at] for other in same) else ""
        theirs = {fact for other in same for fact in facts[other]}
        by_id = f"id {graph.ids[entity]}" if names.count(name) > 1 else ""
        own = next((fact for fact in facts[at] if fact not in theirs), by_id)
        found.append((by_type or own) if same else "")
    return found


def short_facts(scope: Scope, entity: int) -> list[str]:
    """In a few words each. Those that people know someone by come first: links before numbers, and short ones."""
    graph = scope.graph
    edges = graph.edges(np.array([entity]))[0]
    edges = edges[scope.walks(edges)][:FACTS]
    facts = [(*graph.triple(edge)[1:], bool(graph.edge_value[edge])) for edge in edges.tolist()]
    facts.sort(key=lambda fact: (len(fact[1]) > 40, fact[0].startswith("~"), fact[2]))
    return [_in_short(*fact) for fact in facts]


def _in_short(relation: str, tail: str, is_value: bool) -> str:
    """
    >>> _in_short("born_in", "Cairo", False), _in_short("OwnerId", "Ann", False), _in_short("~cast", "Up", False)
    ('born in Cairo', 'owner: Ann', 'see Up')
    """
    if relation.startswith("~"):
        return f"see {tail}"
    label = spoken(relation, link=not is_value)
    return f"{label}{':' * relation_words(label, 'text', '', False).as_noun} {tail}"


def type_label(graph: Graph, entity: int) -> str:
    return spoken(graph.types[graph.type_of[entity]]) if graph.type_of[entity] >= 0 else ""
