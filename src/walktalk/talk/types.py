"""A type for every entity: the graph's own where it has them, and else induced from the entity's relations."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from walktalk.graph import Graph
from walktalk.graph.arrays import Ints
from walktalk.graph.relations import directed_count
from walktalk.talk.type_names import Namer, is_a_facts
from walktalk.text.encoder import Encoder, Floats, unit

MOST_TYPES = 32
MOST_DECLARED = 28  # rarer ones count as missing
CLUSTERS = 18  # those that get the same name become one type
ROLES = 128  # the most frequent directed relations, which describe an entity
FITTED = 20_000  # distinct profiles that the clusters are fitted to
COVERED = 0.5  # the share of the entities from which `is-a` facts are taken as the types
ALIKE = 0.7  # the cosine from which an entity's relations count as those of a type
UNLIKE = 0.1  # the cosine below which an entity belongs to no cluster


@dataclass(frozen=True)
class Types:
    names: tuple[str, ...]
    of: Ints  # [entities]: an index into `names`


def entity_types(graph: Graph, encoder: Encoder) -> Types:
    """At most `MOST_TYPES` types with distinct names, the largest first."""
    names, of = _declared(graph)
    if (of < 0).any():
        profiles = _profiles(graph, np.arange(graph.size), _roles(graph))
        weights = (np.maximum(np.diff(graph.offsets), 1) ** 0.75).astype(np.float32)
        if names:
            fit = np.inner(profiles, _centres(profiles, weights, of, len(names)))  # [entities, types]
            of = np.where((of < 0) & (fit.max(axis=1) >= ALIKE), fit.argmax(axis=1), of)
        rest = np.flatnonzero(of < 0)
        clusters = _cluster(profiles[rest], weights[rest], min(CLUSTERS, MOST_TYPES - len(names)))
        namer = Namer(graph, encoder)
        for cluster in np.unique(clusters):
            members = rest[clusters == cluster]
            if (name := namer.name(members)) not in names:
                names.append(name)
            of[members] = names.index(name)
    order = np.argsort(-np.bincount(of, minlength=len(names)), kind="stable")
    return Types(tuple(names[at] for at in order), np.argsort(order)[of])


class TypeProfiles(NamedTuple):
    """The relations that are typical of each type's members."""

    roles: Ints  # the frequent directed relations
    centres: Floats  # [types, roles]

    @classmethod
    def of(cls, graph: Graph, of: Ints) -> "TypeProfiles":
        """`of` has each entity's type, or -1."""
        roles, weights = _roles(graph), np.ones(graph.size, dtype=np.float32)
        profiles = _profiles(graph, np.arange(graph.size), roles)
        return cls(roles, _centres(profiles, weights, of, max(int(of.max()), 0) + 1))

    def nearest(self, graph: Graph, entities: Ints) -> Ints:
        """For each entity, the type whose members' relations are most like its own."""
        types: Ints = np.inner(_profiles(graph, entities, self.roles), self.centres).argmax(axis=1)
        return types


def _declared(graph: Graph) -> tuple[list[str], Ints]:
    """The type column, completed by each entity's commonest `is-a` value; -1 where neither says."""
    numbers = {name: number for number, name in enumerate(graph.types)}
    of = graph.type_of.astype(np.int64)
    members, classes = is_a_facts(graph)
    if len(np.union1d(np.flatnonzero(of >= 0), members)) >= COVERED * graph.size:
        values, sizes = np.unique(classes, return_counts=True)
        for value in values[np.argsort(-sizes, kind="stable")[:MOST_DECLARED]]:
            own = members[classes == value]
            of[own[of[own] < 0]] = numbers.setdefault(graph.names[int(value)], len(numbers))
    sizes = np.bincount(of[of >= 0], minlength=len(numbers))
    kept = [int(at) for at in np.argsort(-sizes, kind="stable")[:MOST_DECLARED] if sizes[at]]
    renumbered = np.full(len(numbers) + 1, -1)
    renumbered[kept] = np.arange(len(kept))
    names = list(numbers)
    return [names[at] for at in kept], renumbered[of]


def _roles(graph: Graph) -> Ints:
    return np.argsort(-np.bincount(graph.edge_relation, minlength=1), kind="stable")[:ROLES]


def _profiles(graph: Graph, entities: Ints, roles: Ints) -> Floats:
    """How much each entity takes part in each of some directed relations, at unit length: [entities, roles]."""
    column = np.full(directed_count(graph) + 1, -1)
    column[roles] = np.arange(len(roles))
    edges, rows = graph.all_edges(entities)
    columns, profiles = column[graph.edge_relation[edges]], np.zeros((len(entities), len(roles)), dtype=np.float32)
    kept = columns >= 0
    profiles[rows[kept], columns[kept]] = np.sqrt(graph.edge_fanout[edges[kept]])
    return unit(profiles)


def _centres(profiles: Floats, weights: Floats, groups: Ints, count: int) -> Floats:
    shares = (groups == np.arange(count)[:, None]) * weights  # [count, rows]
    return unit(shares @ profiles)


def _cluster(profiles: Floats, weights: Floats, most: int) -> Ints:
    """Weighted spherical k-means. Each new centre is the profile that raises the total cosine most."""
    if not len(profiles):
        return np.zeros(0, dtype=np.int64)
    random = np.random.default_rng(0)
    keys = np.einsum("er,r->e", profiles, random.random(profiles.shape[1], dtype=np.float32))
    _, firsts, same = np.unique(keys, return_index=True, return_inverse=True)
    mass = np.bincount(same, weights).astype(np.float32)
    heavy = np.argsort(-mass, kind="stable")[:FITTED]
    rows, mass = profiles[firsts[heavy]], mass[heavy]
    cosines = rows[:400] @ rows.T  # [seeds, rows]
    chosen, best = [], np.zeros(len(rows), dtype=np.float32)
    for _ in range(most - 1):
        chosen.append(int((np.maximum(cosines, best) @ mass).argmax()))
        best = np.maximum(best, cosines[chosen[-1]])
        if best.min() >= ALIKE:
            break
    centres = rows[chosen]
    for _ in range(15):
        centres = _centres(rows, mass, _nearest(rows, centres), len(centres))
    return _nearest(profiles, centres)


def _nearest(profiles: Floats, centres: Floats) -> Ints:
    """Each profile's centre, or -1 for one that is like none of them."""
    fit = profiles @ centres.T
    return np.where(fit.max(axis=1) < UNLIKE, -1, fit.argmax(axis=1))
