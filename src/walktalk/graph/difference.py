"""Which columns of a schema an edit can have changed. The others keep what was read from their cells."""

from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from walktalk.graph.arrays import Ints, contains, distinct
from walktalk.graph.graph import Graph
from walktalk.graph.kinds.parsed import Mask
from walktalk.graph.membership import Membership
from walktalk.graph.relations import directed, inverse

_NOTHING = np.zeros(0, dtype=np.int32)


class Extent(NamedTuple):
    """The size of one directed relation's column."""

    facts: int
    owners: int


class Difference:
    """Between the memberships of a graph and of the same graph after some `facts` [n, 3] came, went or changed."""

    def __init__(self, old: Membership, new: Membership, facts: Ints) -> None:
        self._old, self._new, graph = old, new, new.graph
        heads, relations, tails = facts.T
        edited = np.r_[directed(relations), directed(relations, backwards=True)]
        self.ends, self.relations = np.r_[heads, tails], set(edited.tolist())  # of the facts; both directions
        self.moved: dict[str | None, Ints] = {  # the entities that joined or left each type
            name: _in_one(old.members.get(name, _NOTHING), new.members.get(name, _NOTHING))
            for name in {*old.members, *new.members}
        }
        moved = distinct(np.concatenate([_NOTHING, *self.moved.values()]))
        self.moved[None] = np.arange(old.graph.size, graph.size)

        # A run is an entity's edges of one relation. These may have changed, or else joined or left a type's column.
        edges, places = graph.all_edges(moved)
        edited_runs = distinct(self.ends << 32 | edited)
        runs = distinct(np.r_[edited_runs, moved[places].astype(np.int64) << 32 | graph.edge_relation[edges]])
        self._owners, self._relations, self._is_edited = runs >> 32, runs & 0xFFFFFFFF, contains(edited_runs, runs)
        self._lengths = [_lengths(one.graph, self._owners, self._relations) for one in (old, new)]

        # A link is described by what it leads to: by the types of its tails, and by whether they have facts.
        known = heads[heads < old.graph.size]
        recast = graph.all_edges(distinct(np.r_[moved, known[old.is_subject[known] != new.is_subject[known]]]))[0]
        self._neighbours, self._towards = graph.edge_tail[recast], inverse(graph.edge_relation[recast])
        self.overtaken = _overtaken(old.precedence, new.precedence)  # types that may have lost a tie in `covering`
        # The directed relations whose statements may have changed.
        self.restated: set[int] = set() if old.graph.details.qualifiers is graph.details.qualifiers else self.relations

    def growth(self, type_: str | None) -> dict[int, Extent]:
        """How much each of a type's columns has grown, for the directed relations that have other rows."""
        was, now = (_are_members(one, type_, self._owners) for one in (self._old, self._new))
        found: dict[int, Extent] = {}
        if len(own := np.flatnonzero((was != now) | (now & self._is_edited))):
            lengths = (self._lengths[0] * was)[own].tolist(), (self._lengths[1] * now)[own].tolist()
            for relation, had, has in zip(self._relations[own].tolist(), *lengths, strict=True):
                facts, owners = found.get(relation, (0, 0))
                found[relation] = Extent(facts + has - had, owners + bool(has) - bool(had))
        return found

    def redescribed(self, type_: str | None) -> set[int]:
        """The directed relations whose columns in a type may need another description, even with the same rows."""
        return {*self._towards[_are_members(self._new, type_, self._neighbours)].tolist(), *self.restated}


def _are_members(membership: Membership, type_: str | None, entities: Ints) -> Mask:
    return entities < membership.graph.size if type_ is None else contains(membership.members[type_], entities)


def _lengths(graph: Graph, entities: Ints, relations: Ints) -> Ints:
    """How many edges each entity has of the directed relation beside it."""
    found, known = np.zeros(len(entities), dtype=np.int64), entities < graph.size
    starts, stops = graph.runs(entities[known], relations[known])
    found[known] = stops - starts
    return found


def _in_one(first: Ints, second: Ints) -> Ints:
    """What is in just one of two sorted arrays. Most often it is nothing, or is at the end of the second."""
    if first is second or np.array_equal(first, second[: len(first)]):
        return second[len(first) :]
    return np.setxor1d(first, second, assume_unique=True)


def _overtaken(old: Mapping[str, int], new: Mapping[str, int]) -> set[str]:
    """The names that now rank behind one that they ranked before.

    >>> _overtaken({"a": 0, "b": 1, "c": 2}, {"a": 0, "c": 1, "b": 2})
    {'b'}
    """
    last_first = sorted(old.keys() & new.keys(), key=lambda name: -old[name])
    best = accumulate((new[name] for name in last_first), min)
    return {name for name, rank in zip(last_first, best, strict=True) if rank < new[name]}
