"""Which entities are of which types. An entity may be of several."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints, distinct, run_of
from walktalk.graph.graph import Graph
from walktalk.graph.induce import Induction, subjects
from walktalk.graph.kinds.parsed import Mask
from walktalk.graph.labels import loose_key
from walktalk.graph.relations import directed, directed_count, is_forwards
from walktalk.graph.spill import is_spilling, slices
from walktalk.graph.values import looks_like_value

MOST_TARGETS = 12  # types that are named as those that a link leads to, besides main ones
_NOTHING = np.zeros(0, dtype=np.int32)
_BITS = np.array([128 >> at for at in range(8)], dtype=np.uint8)  # of a byte, in the order of `np.packbits`


class Membership:
    def __init__(self, graph: Graph, induced: Mapping[str, Ints] | None = None) -> None:
        """`induced` is what a model folder has of this graph's induced types."""
        self.graph, self._found = graph, induced
        self._induction: Induction | None = None  # what the next edit can start from

    @cached_property
    def members(self) -> Mapping[str, Ints]:
        """Sorted, by type: first the source's types and then the induced ones."""
        return {**self._declared, **self.induced}

    @cached_property
    def induced(self) -> Mapping[str, Ints]:
        """A type of the source holds what the source says and no more, so none is induced under its name."""
        if (found := self._found) is None:
            induction = Induction(self.graph, _untyped(self.graph), self.is_subject)
            found, self._induction = induction.types, None if is_spilling() else induction
        taken = {loose_key(name) for name in _declared_types(self.graph)}
        return {name: own for name, own in found.items() if loose_key(name) not in taken}

    @cached_property
    def _declared(self) -> dict[str, Ints]:
        return _declared_members(self.graph)

    @cached_property
    def is_subject(self) -> Mask:
        """[entities]: those that are the head of some fact."""
        return subjects(self.graph)

    def after(self, graph: Graph, facts: Ints) -> "Membership":
        """That of a graph in which distinct `facts` [n, 3] came, went or changed."""
        old, new, heads = self.graph, Membership(graph, self.induced), distinct(facts[:, 0])
        edges, owners = graph.all_edges(heads)
        new.is_subject = np.append(self.is_subject, np.zeros(graph.size - old.size, dtype=bool))
        new.is_subject[heads] = False
        new.is_subject[heads[owners[is_forwards(graph.edge_relation[edges])]]] = True
        new._declared = {
            name: np.append(self._declared.get(name, _NOTHING), more) if len(more) else self._declared.get(name, more)
            for name, more in _declared_members(graph, old.size).items()
        }
        new._induction, untyped = self._induction, _untyped(graph)
        if len(telling := facts[untyped[facts[:, 0]]]):  # no others bear on induced types
            new._induction = Induction(graph, untyped, new.is_subject, self._induction, telling)
            new._found = new._induction.types
        if "relation_sizes" in vars(self):
            new.relation_sizes = np.append(self.relation_sizes, [0] * 2 * len(graph.relations))[: directed_count(graph)]
            for head, relation, tail in facts.tolist():
                had, has = (one.find_edge(head, directed(relation), tail)[1] for one in (old, graph))
                new.relation_sizes[[directed(relation), directed(relation, backwards=True)]] += has - had
        if graph.details.typed is old.details.typed and graph.types == old.types and "_further" in vars(self):
            new._further = self._further
        if "_bitsets" in vars(self):
            rows = zip(self.precedence, self._bitsets, strict=True)
            same = {name: row for name, row in rows if new.members.get(name) is self.members[name]}
            new._bitsets = new._packed(same)
        return new

    def count_things(self, tails: Ints) -> int:
        """How many of a relation's tails are things, with a type or facts of their own, and not just a cell's text."""
        others = tails[~self.is_subject.take(tails)]
        only_typed = others[self._is_typed.take(others)]
        return len(tails) - len(others) + (0 if self._are_values(only_typed) else len(only_typed))

    @cached_property
    def _is_typed(self) -> Mask:
        without_main = np.unpackbits(np.bitwise_or.reduce(self._bitsets).view(np.uint8), count=self.graph.size)
        found: Mask = without_main.view(bool) | (self.graph.type_of >= 0)
        return found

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
        """The main type first, and then in the order of `members`. -1, for a cell that is no entity, has none."""
        if entity < 0:
            return []
        if (main := self.graph.type_of.item(entity)) < 0:
            names, ranks = self._ranks
            held = self._bitsets.view(np.uint8)[:, entity >> 3].take(ranks) & _BITS[entity & 7]
            return [names[at] for at in held.nonzero()[0].tolist()]
        entities, types = self._further
        further = types[slice(*run_of(entities, entity, 0, len(entities)))].tolist() if len(entities) else []
        return [self._names[at] for at in dict.fromkeys([main, *further])]

    def types_of_each(self, entities: Ints) -> list[str]:
        """The `types_of` each entity, one after another."""
        if (self.graph.type_of.take(entities) >= 0).any():
            return [name for entity in entities.tolist() for name in self.types_of(entity)]
        names, ranks = self._ranks
        held = self._bitsets.view(np.uint8).take(entities >> 3, axis=1) & _BITS.take(entities & 7)
        return [names[at] for at in held.take(ranks, axis=0).T.nonzero()[1].tolist()]

    @cached_property
    def _names(self) -> list[str]:
        return list(self._declared)

    @cached_property
    def _ranks(self) -> tuple[list[str], Ints]:
        """The types of `precedence` and their ranks, in the order of `members`."""
        names = [name for name in self.members if name in self.precedence]
        return names, np.array([self.precedence[name] for name in names], dtype=np.intp)

    @cached_property
    def _further(self) -> tuple[Ints, Ints]:
        """The entities that have further types, sorted, each beside the place of one in `members`."""
        entities, types = self.graph.details.typed, _further_types(self.graph)
        order = np.lexsort((types, entities))
        return entities[order], types[order]

    def covering(self, entities: Ints) -> tuple[str, ...]:
        """Types that between them hold these entities: their main types, and then as few others as will do."""
        found: list[str] = []
        if self.graph.types:
            main = self.graph.type_of.take(entities)
            counts, entities = np.bincount(main + 1)[1:], entities[main < 0]
            found = [self.graph.types[at] for at in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]]
        if len(entities):
            wanted = _bits(entities, self.graph.size)
            words = np.flatnonzero(wanted)
            left, names = self._bitsets.take(words, axis=1) & wanted[words], list(self.precedence)
            while len(found) < MOST_TARGETS and (held := np.bitwise_count(left).sum(axis=1, dtype=np.uint32)).any():
                found.append(names[best := int(held.argmax())])
                left &= ~left[best]
        return tuple(dict.fromkeys(found))

    @cached_property
    def precedence(self) -> dict[str, int]:
        """The types that have a member with no main type, each with its rank in a tie: the smallest comes first."""
        details = self.graph.details
        further = distinct(details.further_type_of[self.graph.type_of.take(details.typed) < 0]).tolist()
        own = {*self.induced, *(details.further_types[at] for at in further)}
        names = sorted((name for name in self.members if name in own), key=lambda name: len(self.members[name]))
        return {name: rank for rank, name in enumerate(names)}

    @cached_property
    def _bitsets(self) -> NDArray[np.uint64]:
        """[types of `precedence`, entities / 64]"""
        return self._packed({})

    def _packed(self, known: Mapping[str, NDArray[np.uint64]]) -> NDArray[np.uint64]:
        rows = np.zeros((len(self.precedence), self.graph.size // 64 + 1), dtype=np.uint64)
        for row, name in zip(rows, self.precedence, strict=True):
            own = known[name] if name in known else _bits(self.members[name], self.graph.size)
            row[: len(own)] = own
        return rows


def _bits(entities: Ints, size: int) -> NDArray[np.uint64]:
    """A set of entities, 64 to a word."""
    mask = np.zeros((size // 64 + 1) * 64, dtype=bool)
    mask[entities] = True
    return np.packbits(mask).view(np.uint64)


def _untyped(graph: Graph) -> Mask:
    found = graph.type_of < 0
    found[graph.details.typed] = False
    return found


def _declared_types(graph: Graph) -> list[str]:
    details = graph.details
    return list(dict.fromkeys([*graph.types, *details.further_types, *(type_ for type_, *_ in details.tables)]))


def _further_types(graph: Graph) -> Ints:
    """`details.further_type_of`, as places in `_declared_types`."""
    numbers = {name: at for at, name in enumerate(_declared_types(graph))}
    places = np.array([numbers[name] for name in graph.details.further_types], dtype=np.int64)
    return places.take(graph.details.further_type_of)


def _declared_members(graph: Graph, first: int = 0) -> dict[str, Ints]:
    """The sorted members, from entity `first` on, of each main or further type that the source gives."""
    names, typed = _declared_types(graph), first + np.flatnonzero(graph.type_of[first:] >= 0)
    further = (_further_types(graph) << 32 | graph.details.typed)[graph.details.typed >= first]
    pairs = np.sort(np.r_[graph.type_of[typed].astype(np.int64) << 32 | typed, further])
    bounds = pairs.searchsorted(np.arange(len(names) + 1) << 32).tolist()
    entities = (pairs & 0xFFFFFFFF).astype(np.int32)
    return {name: entities[bounds[at] : bounds[at + 1]] for at, name in enumerate(names)}
