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
from walktalk.graph.relations import directed_count, is_forwards
from walktalk.graph.spill import slices
from walktalk.graph.values import looks_like_value

MOST_TARGETS = 12  # types that are named as those that a link leads to, besides main ones
MOST_INDEXED = 1_000_000  # entities; in a larger graph, searching each type is far cheaper than indexing them all


@dataclass(frozen=True, eq=False)
class Membership:
    graph: Graph
    members: Mapping[str, Ints]  # sorted, by type: first the source's types and then the induced ones
    induced: Mapping[str, Ints]  # those of them that are induced
    _known_subjects: NDArray[np.bool_] | None = None

    @classmethod
    def of(
        cls, graph: Graph, induced: Mapping[str, Ints] | None = None, is_subject: NDArray[np.bool_] | None = None
    ) -> "Membership":
        """`induced` and `is_subject` are what is known already of the same graph."""
        members = declared_members(graph)
        if induced is None:
            is_subject = subjects(graph) if is_subject is None else is_subject
            taken = {loose_key(name) for name in members}  # a type of the source holds what the source says, no more
            found = induce_types(graph, _untyped(graph), is_subject)
            induced = {name: own for name, own in found.items() if loose_key(name) not in taken}
        return cls(graph, members | dict(induced), induced, is_subject)

    @cached_property
    def is_subject(self) -> NDArray[np.bool_]:
        """[entities]: those that are the head of some fact."""
        return subjects(self.graph) if self._known_subjects is None else self._known_subjects

    def after(self, graph: Graph, facts: Ints) -> "Membership":
        """That of a graph in which `facts` [n, 3] came or went. Only those of untyped heads bear on induced types."""
        heads = np.unique(facts[:, 0])
        edges, owners = ranges(graph.offsets[heads], graph.offsets[heads + 1])
        is_subject = np.pad(self.is_subject, (0, graph.size - self.graph.size))
        is_subject[heads] = False
        is_subject[heads[owners[is_forwards(graph.edge_relation[edges])]]] = True
        same = _declared_types(graph) == _declared_types(self.graph) and not _untyped(graph)[heads].any()
        return Membership.of(graph, self.induced if same else None, is_subject)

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
    def _is_typed(self) -> NDArray[np.bool_]:
        found = np.zeros(self.graph.size, dtype=bool)
        for own in self.members.values():
            found[own] = True
        return found

    def count_things(self, tails: Ints) -> int:
        """How many of a relation's tails are things, with a type or facts of their own, and not just a cell's text."""
        others = tails[~self.is_subject[tails]]
        only_typed = others[self._is_typed[others]]
        return len(tails) - len(others) + (0 if self._are_values(only_typed) else len(only_typed))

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
        sizes = np.zeros(directed_count(self.graph), dtype=np.int64)
        for part in slices(len(self.graph.edge_relation), 4):
            sizes += np.bincount(self.graph.edge_relation[part], minlength=len(sizes))
        return sizes

    def types_of(self, entity: int) -> list[str]:
        """The main type first."""
        main = [self.graph.types[at] for at in self.graph.type_of[entity : entity + 1].tolist() if at >= 0]
        if self.graph.size > MOST_INDEXED:
            places = ((name, own, own.searchsorted(np.int32(entity))) for name, own in self.members.items())
            return list(
                dict.fromkeys([*main, *(name for name, own, at in places if at < len(own) and own[at] == entity)])
            )
        offsets, types = self._by_entity
        return list(dict.fromkeys([*main, *(self.names[at] for at in types[offsets[entity] : offsets[entity + 1]])]))

    def covering(self, entities: Ints) -> tuple[str, ...]:
        """Types that between them hold these entities: their main types, and then as few others as will do."""
        main = self.graph.type_of[entities] if self.graph.types else np.full(len(entities), -1, np.int8)
        numbers, counts = np.unique(main[main >= 0], return_counts=True)
        found = [self.graph.types[at] for at in numbers[np.argsort(-counts, kind="stable")].tolist()]
        if len(rest := entities[main < 0]):
            wanted = _bits(rest, self.graph.size)
            words = np.flatnonzero(wanted)
            left, names = self._bitsets.take(words, axis=1) & wanted[words], list(self.precedence)
            while len(found) < MOST_TARGETS and (held := np.bitwise_count(left).sum(axis=1, dtype=np.uint32)).any():
                found.append(names[best := int(held.argmax())])
                left &= ~left[best]
        return tuple(dict.fromkeys(found))

    @cached_property
    def precedence(self) -> dict[str, int]:
        """The types that have a member with no main type, each with its rank in a tie: the smallest comes first."""
        names = [name for name, own in self.members.items() if (self.graph.type_of[own] < 0).any()]
        return {name: rank for rank, name in enumerate(sorted(names, key=lambda name: len(self.members[name])))}

    @cached_property
    def _bitsets(self) -> NDArray[np.uint64]:
        """[types of `precedence`, entities / 64]"""
        rows = [_bits(self.members[name], self.graph.size) for name in self.precedence]
        return np.array(rows, dtype=np.uint64).reshape(len(rows), self.graph.size // 64 + 1)


def _bits(entities: Ints, size: int) -> NDArray[np.uint64]:
    """A set of entities, 64 to a word."""
    mask = np.zeros((size // 64 + 1) * 64, dtype=bool)
    mask[entities] = True
    return np.packbits(mask).view(np.uint64)


def _untyped(graph: Graph) -> NDArray[np.bool_]:
    found = graph.type_of < 0
    found[graph.details.typed] = False
    return found


def _declared_types(graph: Graph) -> list[str]:
    details = graph.details
    return list(dict.fromkeys([*graph.types, *details.further_types, *(type_ for type_, *_ in details.tables)]))


def declared_members(graph: Graph) -> dict[str, Ints]:
    """The sorted members of each type that the source gives, as a main type or as a further one."""
    details = graph.details
    numbers = {name: at for at, name in enumerate(_declared_types(graph))}
    further = np.array([numbers[name] for name in details.further_types], dtype=np.int64)[details.further_type_of]
    typed = np.flatnonzero(graph.type_of >= 0)
    pairs = np.sort(np.r_[graph.type_of[typed].astype(np.int64) << 32 | typed, further << 32 | details.typed])
    bounds = pairs.searchsorted(np.arange(len(numbers) + 1) << 32)
    entities = (pairs & 0xFFFFFFFF).astype(np.int32)
    return {name: entities[bounds[at] : bounds[at + 1]] for name, at in numbers.items()}
