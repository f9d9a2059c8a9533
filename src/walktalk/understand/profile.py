"""What a graph's facts show of each directed relation."""

from collections import Counter
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np

from walktalk.graph import Graph
from walktalk.graph.arrays import Ints, load_arrays, save_arrays
from walktalk.graph.relations import directed_count, inverse, is_backwards, undirected
from walktalk.text.words import readable

SAMPLE = 40  # edges that stand for a relation
USUAL = 0.1  # the share of like entities from which a relation is one of their kind's
TELLING = 64  # of an entity's relations, that say what kind of thing it is; a wide table's row has hundreds
CACHED = 1024  # entities
_TRUE = ("true", "yes")
# English words for what holds both ways, so that a graph need store it only one way.
_MUTUAL = {
    "adjacent", "adjoins", "allied", "ally", "border", "bordering", "borders", "colleague", "colleagues", "competes",
    "competitor", "friend", "friends", "interacts", "married", "neighbor", "neighbors", "neighbour", "neighbours",
    "overlaps", "partner", "partners", "related", "rival", "rivals", "sibling", "siblings", "similar", "spouse",
    "synonym", "twin", "twinned",
}  # fmt: skip


class Profile:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.kin, self._kin_of = cache(self._kin), cache(self._shared_by)
        self.kinds, self.usual_for = lru_cache(CACHED)(self._kinds), lru_cache(CACHED)(self._usual_for)
        self.between_peers, self.mutual = cache(self._between_peers), cache(self._mutual)

    @cached_property
    def commonest(self) -> list[int]:
        """The directed relations that have facts, by their number."""
        counts = self._samples[:, 0]
        found: list[int] = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
        return found

    @cached_property
    def flags(self) -> dict[int, int]:
        """The reverse of each true-or-false relation, with the value where it starts for "true"."""
        graph = self.graph
        found: dict[int, int] = {}
        for value in (entity for word in _TRUE for entity in graph.find_any_case(word)):
            edges = graph.edges(np.array([value]))[0]
            edges = edges[graph.edge_value[edges] & ~graph.leads_to_value(edges)]  # not a film called Yes
            found |= dict.fromkeys(np.unique(graph.edge_relation[edges]).tolist(), value)
        return found

    def _kinds(self, entity: int) -> list[int]:
        """An entity's directed relations."""
        own = self.graph.edge_relation[self.graph.offsets[entity] : self.graph.offsets[entity + 1]]
        found: list[int] = own[np.diff(own, prepend=-1) != 0].tolist()
        return found

    def _usual_for(self, entity: int) -> frozenset[int]:
        """The relations that this entity has, or that entities like it have."""
        own = self.kinds(entity)
        return frozenset(own).union(*map(self.kin, own[:: -(-len(own) // TELLING) or 1]))

    def leads_to(self, relation: int, example: int = 0) -> tuple[str, str]:
        """The commonest type at a relation's end, or nothing, and the name of one entity there."""
        graph, ends = self.graph, self.graph.edge_tail[self.sample(relation)]
        kind = Counter(graph.type_of[ends].tolist()).most_common(1)[0][0]
        return graph.types[kind] if kind >= 0 else "", graph.names[
            int(ends[(len(ends) // 2 + 7 * example) % len(ends)])
        ]

    def sample(self, relation: int) -> Ints:
        """Some of a relation's edges, evenly spread."""
        edges: Ints = self._samples[relation, 1:]
        return edges[edges >= 0]

    def save(self, folder: Path) -> None:
        save_arrays(folder, {"samples": self._samples})

    def load(self, folder: Path) -> None:
        self._samples = load_arrays(folder)["samples"]

    @cached_property
    def _samples(self) -> Ints:
        """[directed relations, 1 + SAMPLE]: how many edges each has, and then its sample, or -1."""
        relations, kinds = self.graph.edge_relation, directed_count(self.graph)
        counts = np.bincount(relations, minlength=kinds)[:, None]
        order = np.argsort(relations.astype(np.min_scalar_type(kinds)), kind="stable")  # a narrow type sorts quickest
        ranks = np.arange(SAMPLE) * np.maximum(-(-counts // SAMPLE), 1)
        edges = np.append(order, -1)[np.where(ranks < counts, counts.cumsum(axis=0) - counts + ranks, -1)]
        return np.hstack([counts, edges])

    def _kin(self, relation: int) -> frozenset[int]:
        """The relations that start where this one does. A value is no kin of another."""
        edges = self.sample(relation)
        if is_backwards(relation) and self.graph.edge_value[edges].all():
            return frozenset([relation])
        return self._kin_of(frozenset(map(self.graph.head, edges.tolist())))

    def _shared_by(self, heads: frozenset[int]) -> frozenset[int]:
        """The relations that enough of these entities have."""
        counts = Counter(other for head in heads for other in self.kinds(head))
        return frozenset(other for other, count in counts.items() if count >= USUAL * len(heads))

    def _between_peers(self, relation: int) -> bool:
        """Whether a relation joins entities of one kind, so that only word order tells its direction."""
        heads, tails, own = self.kin(relation), self.kin(inverse(relation)), {relation, inverse(relation)}
        return len(heads & tails - own) >= len(heads | tails) / 4 or (own <= heads | {relation} and own <= tails)

    def _mutual(self, relation: int) -> bool:
        named = not _MUTUAL.isdisjoint(readable(self.graph.relations[undirected(relation)]).split())
        return named and self.between_peers(relation)
