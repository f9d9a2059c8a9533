"""Groups of entities that share relations, from which `induce.py` makes types.

The relations take turns, those with the most heads first. Each joins the group that has most of its heads, or else
founds one. An entity belongs to the group of the first relation that it has.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints, contains
from walktalk.graph.graph import Graph

ALIKE = 0.5  # the share of a relation's heads that must be in a group for the relation to be that group's


@dataclass(frozen=True, eq=False)
class Groups:
    """A relation's rank is its turn, from 1."""

    heads: Mapping[int, Ints]  # sorted and distinct, by directed relation, in the order of their ranks
    first: Ints  # [entities]: the rank of its first relation, or 0. Entities beyond its end have none
    overlaps: Mapping[int, Counter[int]]  # by rank: how many of the relation's heads have each `first`

    @classmethod
    def of(cls, size: int, heads: Mapping[int, Ints]) -> "Groups":
        heads, first, overlaps = _ranked(heads), np.zeros(size, dtype=np.int32), {}
        for rank, own in enumerate(heads.values(), 1):
            firsts = first.take(own)
            firsts[firsts == 0] = rank
            first[own] = firsts
            counts = np.bincount(firsts)
            overlaps[rank] = Counter({at: counts.item(at) for at in np.flatnonzero(counts).tolist()})
        return cls(heads, first, overlaps)

    def after(self, graph: Graph, heads: Mapping[int, Ints], edited: Ints) -> "Groups":
        """The groups once some `edited` entities may have joined or left the `heads` of relations."""
        if list(heads := _ranked(heads)) != list(self.heads):
            return Groups.of(graph.size, heads)
        ranks, flipped = {relation: rank for rank, relation in enumerate(heads, 1)}, defaultdict[int, set[int]](set)
        for relation, own in heads.items():
            if own is not self.heads[relation]:
                for entity in edited[contains(own, edited) != contains(self.heads[relation], edited)].tolist():
                    flipped[entity].add(ranks[relation])
        if not flipped:
            return self
        first, changes = np.pad(self.first, (0, graph.size - len(self.first))), defaultdict[int, Counter[int]](Counter)
        for entity, gained_or_lost in flipped.items():
            relations = graph.edge_relation[graph.offsets[entity] : graph.offsets[entity + 1]]
            now = {ranks[relation] for relation in ranks.keys() & relations.tolist()}
            for held, sign in ((now ^ gained_or_lost, -1), (now, 1)):
                first[entity] = least = min(held, default=0)
                for rank in held:
                    changes[rank][least] += sign
        return Groups(heads, first, {**self.overlaps, **{at: self.overlaps[at] + own for at, own in changes.items()}})

    @cached_property
    def _joined(self) -> tuple[Ints, list[int]]:
        group_of, founders = [-1], list[int]()
        for rank, (relation, own) in enumerate(self.heads.items(), 1):
            shared = defaultdict[int, int](int)
            for first, count in self.overlaps[rank].items():
                if first < rank:
                    shared[group_of[first]] += count
            best = max(sorted(shared), key=shared.__getitem__, default=0)
            if shared[best] < ALIKE * len(own):
                best = len(founders)
                founders.append(relation)
            group_of.append(best)
        return np.array(group_of), founders

    @property
    def founders(self) -> list[int]:
        """[groups]: the directed relation that founded each."""
        return self._joined[1]

    @cached_property
    def sizes(self) -> NDArray[np.float64]:
        """[groups]"""
        return self._by_group(np.array([0, *(own[rank] for rank, own in self.overlaps.items())]))

    def members(self, group: int) -> Ints:
        return np.flatnonzero((self._joined[0] == group).take(self.first)).astype(np.int32)

    def shares(self, *sets: Ints) -> NDArray[np.float64]:
        """[groups]: how much of each group is in any of these sorted sets of entities."""
        others = self.first.copy()
        for own in sets:
            others[own[: own.searchsorted(np.int32(len(others)))]] = 0
        outside = self._by_group(np.bincount(others[others > 0], minlength=len(self.heads) + 1))
        return (self.sizes - outside) / np.maximum(self.sizes, 1)

    def _by_group(self, by_rank: Ints) -> NDArray[np.float64]:
        return np.bincount(self._joined[0][1:].astype(np.intp), by_rank[1:], len(self.founders)).astype(np.float64)


def _ranked(heads: Mapping[int, Ints]) -> dict[int, Ints]:
    return dict(sorted(heads.items(), key=lambda item: (-len(item[1]), item[0])))
