"""Which entities are of which types. An entity may be of several."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints, ranges
from walktalk.graph.graph import Graph
from walktalk.graph.induce import induce_types, subjects
from walktalk.graph.labels import loose_key
from walktalk.graph.values import looks_like_value

MOST_TARGETS = 12  # types that are named as those that a link leads to, besides main ones


@dataclass(frozen=True, eq=False)
class Membership:
    graph: Graph
    members: Mapping[str, Ints]  # sorted, by type: first the source's types and then the induced ones
    induced: Mapping[str, Ints]  # those of them that are induced

    @classmethod
    def of(cls, graph: Graph, induced: Mapping[str, Ints] | None = None) -> "Membership":
        """`induced` is what an earlier call found for the same graph."""
        members = declared_members(graph)
        if induced is None:
            untyped = graph.type_of < 0
            untyped[graph.details.typed] = False
            taken = {loose_key(name) for name in members}  # a type of the source holds what the source says, no more
            induced = {name: own for name, own in induce_types(graph, untyped).items() if loose_key(name) not in taken}
        return cls(graph, members | dict(induced), induced)

    @cached_property
    def names(self) -> list[str]:
        return list(self.members)

    @cached_property
    def _by_entity(self) -> tuple[Ints, Ints]:
        """Entity `v`'s types are `types[offsets[v]:offsets[v + 1]]`, as places in `names`."""
        entities = np.concatenate([np.zeros(0, np.int32), *self.members.values()])
        types = np.repeat(np.arange(len(self.members), dtype=np.int32), [len(own) for own in self.members.values()])
        offsets = np.r_[0, np.bincount(entities, minlength=self.graph.size).cumsum()]
        return offsets, types[np.argsort(entities, kind="stable")]

    @cached_property
    def _is_subject(self) -> NDArray[np.bool_]:
        return subjects(self.graph)

    def count_things(self, tails: Ints) -> int:
        """How many of a relation's tails are things, with a type or facts of their own, and not just a cell's text."""
        offsets, is_subject = self._by_entity[0], self._is_subject[tails]
        only_typed = tails[~is_subject & (offsets[tails + 1] > offsets[tails])]
        return int(is_subject.sum()) + (0 if self._are_values(only_typed) else len(only_typed))

    def _are_values(self, entities: Ints) -> bool:
        """Whether typed entities are just values, as where a list of entities calls 2001 a "year".

        They are if each looks like one, and has no key or name besides that text. A sample decides.
        """
        sample, cells = entities[:: 1 + len(entities) // 50], self.graph.details.attributes
        if not len(sample) or not all(map(looks_like_value, self.graph.names.take(sample))):
            return False
        own = np.isin(cells.owners, sample)
        return cells.texts.take(cells.text_of[own]) == self.graph.names.take(cells.owners[own])

    @cached_property
    def relation_sizes(self) -> Ints:
        """[directed relations]: how many edges each has."""
        return np.bincount(self.graph.edge_relation)

    def types_of(self, entity: int) -> list[str]:
        """The main type first."""
        offsets, types = self._by_entity
        main = [self.graph.types[at] for at in self.graph.type_of[entity : entity + 1].tolist() if at >= 0]
        return list(dict.fromkeys([*main, *(self.names[at] for at in types[offsets[entity] : offsets[entity + 1]])]))

    def covering(self, entities: Ints) -> tuple[str, ...]:
        """Types that between them hold these entities: their main types, and then as few others as will do."""
        main = self.graph.type_of[entities]
        numbers, counts = np.unique(main[main >= 0], return_counts=True)
        found = [self.graph.types[at] for at in numbers[np.argsort(-counts, kind="stable")].tolist()]
        offsets, all_types = self._by_entity
        rest = np.unique(entities[main < 0])
        places, owners = ranges(offsets[rest], offsets[rest + 1])
        types = all_types[places]
        while len(types) and len(found) < MOST_TARGETS:
            held = np.bincount(types)
            best = min(np.flatnonzero(held == held.max()).tolist(), key=lambda at: len(self.members[self.names[at]]))
            found.append(self.names[best])
            covered = np.zeros(len(rest), dtype=bool)
            covered[owners[types == best]] = True
            types, owners = types[~covered[owners]], owners[~covered[owners]]
        return tuple(dict.fromkeys(found))


def declared_members(graph: Graph) -> dict[str, Ints]:
    """The sorted members of each type that the source gives, as a main type or as a further one."""
    details = graph.details
    named = [*graph.types, *details.further_types, *(type_ for type_, *_ in details.tables)]
    numbers = {name: at for at, name in enumerate(dict.fromkeys(named))}
    further = np.array([numbers[name] for name in details.further_types], dtype=np.int64)[details.further_type_of]
    typed = np.flatnonzero(graph.type_of >= 0)
    pairs = np.sort(np.r_[graph.type_of[typed].astype(np.int64) << 32 | typed, further << 32 | details.typed])
    bounds = pairs.searchsorted(np.arange(len(numbers) + 1) << 32)
    entities = (pairs & 0xFFFFFFFF).astype(np.int32)
    return {name: entities[bounds[at] : bounds[at + 1]] for name, at in numbers.items()}
