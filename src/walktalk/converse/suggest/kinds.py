"""Which kind of thing a person wants when they don't say."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from walktalk.converse.decide import Setting
from walktalk.graph import Graph
from walktalk.graph.arrays import Ints, ranges
from walktalk.graph.relations import is_forwards
from walktalk.talk.answers.vocabulary import Vocabulary
from walktalk.walk.spread import is_prose

ALIKE = 0.8  # of a type's properties, which a mere category of it has too
SAMPLED = 200  # of an entity's edges, or of a type's members

_described: WeakKeyDictionary[Graph, dict[str, bool]] = WeakKeyDictionary()  # what `_is_described` found, by kind


def kind_for(setting: Setting, liked: Sequence[int], current: str | None) -> str | None:
    """A liked film calls for films, and so do a liked genre and a liked director. The last of `liked` counts most.

    The `current` kind stays if what is liked belongs to it, or describes things that do.
    """
    graph, scope = setting.graph, setting.scope
    if current is not None and (not liked or any(_bears_on(graph, entity, current) for entity in liked)):
        return current
    kinds = (kind for entity in reversed(liked) for kind in _kinds_near(setting, entity))
    found = next((kind for kind in kinds if scope.any_type or scope.ends_in(_sample(graph, kind)).any()), None)
    return whole_kind(setting, found) if found else current or _main_kind(setting)


def whole_kind(setting: Setting, kind: str) -> str:
    """The type that a kind is only a category of, as party games are of a table's games; or else the kind itself."""
    schema = setting.graph.schema
    if schema.types[kind].induced or kind in setting.scope.type_names or not len(members := schema.members(kind)):
        return kind
    wider = [
        other
        for other in schema.types_of(int(members[0]))
        if schema.types[other].count > len(members) and schema.is_member(other)[members].all()
        if len(schema.properties(kind)) >= ALIKE * len(schema.properties(other))
    ]
    return max(wider, key=lambda other: schema.types[other].count, default=kind)


def is_of(graph: Graph, entity: int, kind: str | None) -> bool:
    return kind is not None and bool(graph.schema.is_member(kind)[entity])


def _bears_on(graph: Graph, entity: int, kind: str) -> bool:
    is_member = graph.schema.is_member(kind)
    return bool(is_member[entity] or is_member[_some_neighbours(graph, entity)].any())


def _kinds_near(setting: Setting, entity: int) -> list[str]:
    """The entity's own kind if it has a like, and then the kinds of the things that it describes."""
    graph = setting.graph
    own, around = graph.schema.types_of(entity)[:1], graph.schema.membership.covering(_some_neighbours(graph, entity))
    others = [kind for kind in around if kind not in own and _is_item(setting, kind)]
    return [*own, *others] if own and _is_item(setting, own[0]) else [*others, *own, *around]


def _is_item(setting: Setting, kind: str) -> bool:
    """Whether things of a kind are what people suggest: no people, no numbered records, and no mere categories."""
    graph, words = setting.graph, Vocabulary(setting.graph, setting.wording)
    known = _described.setdefault(graph, {})
    if kind not in known:
        known[kind] = _is_described(graph, kind)
    return known[kind] and not words.subject(words.named_type(kind)).is_person


def _is_described(graph: Graph, kind: str) -> bool:
    """Whether the members have names, and facts of their own."""
    members = _sample(graph, kind)
    is_numbered = all(name[-1:].isdigit() for name in graph.names.take(members[:20]))
    return _shared_facts(graph, members) >= 0.5 and not (is_numbered and len(graph.schema.types) > 2)


def _shared_facts(graph: Graph, members: Ints) -> float:
    """How many facts of its own the average member has in common with something else."""
    firsts = graph.offsets[members]
    edges, _ = ranges(firsts, np.minimum(graph.offsets[members + 1], firsts + SAMPLED))
    shared = is_forwards(graph.edge_relation[edges]) & (graph.degree(graph.edge_tail[edges]) > 1)
    shared &= ~is_prose(graph, graph.edge_tail[edges])
    return float(shared.sum() / max(len(members), 1))


def _main_kind(setting: Setting) -> str | None:
    """The kind of thing that the graph says most about."""
    graph, types = setting.graph, setting.graph.schema.types
    largest = sorted(setting.scope.type_names or types, key=lambda name: -types[name].count)[:20]
    sizes = {name: types[name].count * _shared_facts(graph, _sample(graph, name)) for name in largest}
    return max(largest, key=lambda name: (_is_item(setting, name), sizes[name]), default=None)


def _sample(graph: Graph, kind: str) -> Ints:
    members = graph.schema.members(kind)
    return members[:: 1 + len(members) // SAMPLED].astype(np.int64)


def _some_neighbours(graph: Graph, entity: int) -> Ints:
    neighbours = graph.neighbours(entity)
    return neighbours[:: 1 + len(neighbours) // SAMPLED]
