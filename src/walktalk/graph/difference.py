"""Which columns of a schema an edit can have changed. The others keep what was read from their cells."""

from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from walktalk.graph.arrays import Ints, ranges
from walktalk.graph.graph import Graph
from walktalk.graph.kinds.parsed import Mask
from walktalk.graph.membership import Membership
from walktalk.graph.relations import directed, inverse

_NOTHING = np.zeros(0, dtype=np.int32)


class Touched(NamedTuple):
    """Directed relations, as the members of one type have them."""

    rows: set[int]  # those that gained or lost a row
    outlines: set[int]  # those that may be described differently, since what they lead to has changed


class Difference:
    """Between the memberships of a graph and of the same graph after some `facts` [n, 3] came, went or changed."""

    def __init__(self, old: Membership, new: Membership, facts: Ints) -> None:
        self._old, self._new = old.graph, new.graph
        heads, relations, tails = facts.T
        self._ends = np.r_[heads, tails]
        self._relations = np.r_[directed(relations), directed(relations, backwards=True)]
        self._moved: dict[str | None, Ints] = {
            name: _in_one(old.members.get(name, _NOTHING), new.members.get(name, _NOTHING))
            for name in {*old.members, *new.members}
        }
        known = heads[heads < self._old.size]
        recast = np.concatenate([known[old.is_subject[known] != new.is_subject[known]], *self._moved.values()])
        edges = _edges(self._new, np.unique(recast))
        self._neighbours, self._towards = self._new.edge_tail[edges], inverse(self._new.edge_relation[edges])
        self._moved[None] = np.arange(self._old.size, self._new.size)
        self.overtaken = _overtaken(old.precedence, new.precedence)  # types that may have lost a tie in `covering`
        self.restated = self._old.details.qualifiers is not self._new.details.qualifiers
        stated = np.unique(np.r_[self._old.details.stated_relation, relations]) if self.restated else _NOTHING
        self._stated = {*directed(stated).tolist(), *directed(stated, backwards=True).tolist()}

    def moved(self, type_: str | None) -> Ints:
        """The entities that joined or left a type."""
        return self._moved[type_]

    def touched(self, type_: str | None, is_member: Mask) -> Touched:
        """`is_member` is of the new graph."""
        moved = self._moved[type_]
        joined, left = moved[is_member[moved]], moved[~is_member[moved]]
        rows = [self._relations[is_member[self._ends]]]
        rows += [graph.edge_relation[_edges(graph, own)] for graph, own in ((self._new, joined), (self._old, left))]
        outlines = np.unique(self._towards[is_member[self._neighbours]])
        return Touched(set(np.unique(np.concatenate(rows)).tolist()), {*outlines.tolist(), *self._stated})


def _edges(graph: Graph, entities: Ints) -> Ints:
    return ranges(graph.offsets[entities], graph.offsets[entities + 1])[0]


def _in_one(first: Ints, second: Ints) -> Ints:
    """What is in just one of two sorted arrays."""
    if np.array_equal(first, second[: len(first)]):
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
