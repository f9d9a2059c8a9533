"""The entity collector: what the walker's routes pass through, and what was just named."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from walktalk.graph import Graph, Route
from walktalk.graph.arrays import is_in, run_starts
from walktalk.graph.relations import directed_count, undirected
from walktalk.link import CLEAR, HISTORY, Linker
from walktalk.read.dialogue import Message
from walktalk.talk.english.roots import roots
from walktalk.talk.talker import Ranked
from walktalk.text.names import NameVectors

ROUTES = 12  # of the walker's
NAMED = 6
PERSON = 0.45  # the personhood from which a name cannot be "it"
FEATURES = 12


class Join(NamedTuple):
    """An edge between two candidates."""

    head: int
    relation: int
    tail: int


class Candidates:
    """Entities are known here by their place in `entities`. The routes of `first` are collected before the walker's."""

    def __init__(
        self,
        history: Sequence[Message],
        ranked: Ranked,
        first: Sequence[Route],
        graph: Graph,
        linker: Linker,
        vectors: NameVectors,
    ) -> None:
        self.graph, ranked, ages = graph, ranked[:ROUTES], _ages(history, linker)
        routes: dict[int, Route] = {}
        for route in (*first, *(route for route, _ in ranked)):
            for hops, entity in enumerate(graph.entities_on(route)):
                if not routes.get(entity):
                    routes[entity] = route[:hops]
        for mention in [m for m in linker.read(history[-1].content).sure if m.confidence >= CLEAR][:NAMED]:
            routes.setdefault(mention.entity, ())
        # A start that nobody named has no route, and so nothing to say for itself.
        self.entities = np.array([e for e, route in routes.items() if route or e in ages], dtype=np.int64)
        self.place = {entity: at for at, entity in enumerate(self.entities.tolist())}
        self.routes = [routes[entity] for entity in self.place]
        self.old = [entity in ages for entity in self.place]
        self._describe(ranked, ages, vectors)
        self._join()

    def _describe(self, ranked: Ranked, ages: Mapping[int, int], vectors: NameVectors) -> None:
        """Work out what the network is told of each candidate."""
        graph = self.graph
        belief = np.zeros((len(self.place), 3))  # as a route's start, middle and end
        for route, score in ranked:
            for hops, entity in enumerate(graph.entities_on(route)):
                if entity in self.place:
                    belief[self.place[entity], 0 if hops == 0 else 2 if hops == len(route) else 1] += score
        self.belief = belief[:, 1] + belief[:, 2]
        age_of = np.array([ages.get(entity, -1) for entity in self.place])
        personhood = vectors.personhood(self.entities)
        self.is_person = (personhood > PERSON).tolist()
        columns = (
            np.sqrt(belief),
            np.log(belief + 1e-3) / 4,
            age_of == 0,
            age_of == 1,
            age_of > 1,
            [len(route) > 1 for route in self.routes],
            personhood,
            np.log1p(graph.degree(self.entities)) / 4,
        )
        self.features = np.column_stack(columns).astype(np.float32)

    def _join(self) -> None:
        """Find each candidate's relations, and the edges between candidates."""
        graph = self.graph
        edges, owners = graph.edges(self.entities)
        relations, tails = graph.edge_relation[edges], graph.edge_tail[edges]
        self.kinds: list[set[int]] = [set() for _ in self.place]  # the relations that each has
        opens_run = run_starts(owners << 32 | relations)  # a hub has thousands of edges in a row with one relation
        for owner, relation in zip(owners[opens_run].tolist(), relations[opens_run].tolist(), strict=True):
            self.kinds[owner].add(relation)
        names = [roots(graph.relations[undirected(relation)]) for relation in set().union(*self.kinds)]
        self.relation_words = {part for name in names if len(name) == 1 for part in name}  # such as "genre"

        self._joins: dict[int, Join] = {}  # by edge
        self._leaving: list[list[int]] = [[] for _ in self.place]
        within = np.flatnonzero(is_in(tails, self.entities))
        joining = np.c_[edges[within], owners[within], relations[within], tails[within]]
        for edge, head, relation, tail in joining.tolist():
            self._joins[edge] = Join(head, relation, self.place[tail])
            self._leaving[head].append(edge)
        self._none = directed_count(graph)
        self._reached: dict[tuple[int, ...], dict[int, list[int]]] = {}

    def reached(self, heads: tuple[int, ...]) -> Mapping[int, Sequence[int]]:
        """The edges from these candidates to each other one. Of heads that have the same relation, the last counts."""
        if heads not in self._reached:
            taken: set[int] = set()
            edges = []
            for head in reversed(heads):
                edges += [edge for edge in self._leaving[head] if self._joins[edge].relation not in taken]
                taken |= self.kinds[head]
            self._reached[heads] = self._by_tail(edges)
        return self._reached[heads]

    def siblings(self, edge: int) -> Mapping[int, Sequence[int]]:
        """The edges to each candidate that have this edge's head and relation."""
        head, relation, _ = self._joins[edge]
        return self._by_tail(other for other in self._leaving[head] if self._joins[other].relation == relation)

    def head(self, edge: int) -> int:
        """The candidate at which an edge between two of them starts."""
        return self._joins[edge].head

    def beside(self, edges: Sequence[int]) -> set[int]:
        """The edges of other facts that join the same two candidates as one of these, in either direction."""
        graph = self.graph
        own = [self._joins[edge] for edge in edges if edge in self._joins]
        ends = {pair for head, _, tail in own for pair in ((head, tail), (tail, head))}
        found = {edge for edge, (head, _, tail) in self._joins.items() if (head, tail) in ends}
        facts = {graph.fact(edge) for edge in edges if edge in found}
        return {edge for edge in found if graph.fact(edge) not in facts}

    def relation(self, edge: int | None) -> int:
        """An edge's directed relation; one past the last for none."""
        if edge is None:
            return self._none
        return join.relation if (join := self._joins.get(edge)) else int(self.graph.edge_relation[edge])

    def _by_tail(self, edges: Iterable[int]) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for edge in edges:
            found.setdefault(self._joins[edge].tail, []).append(edge)
        return found


def _ages(history: Sequence[Message], linker: Linker) -> dict[int, int]:
    """For each entity that was named, how many messages have come since the last that did."""
    ages: dict[int, int] = {}
    for age, message in enumerate(reversed(history[-HISTORY:])):
        for mention in linker.read(message.content).sure:
            ages.setdefault(mention.entity, age)
    return ages
