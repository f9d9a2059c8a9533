"""The entity collector: what the walker's routes pass through, and what was just named."""

from collections.abc import Sequence

import numpy as np

from walktalk.graph import Graph, Route
from walktalk.graph.arrays import is_in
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
        self.graph = graph
        ages: dict[int, int] = {}
        for age, message in enumerate(reversed(history[-HISTORY:])):
            for mention in linker.read(message.content).sure:
                ages.setdefault(mention.entity, age)
        ranked = ranked[:ROUTES]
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

        belief = np.zeros((len(self.place), 3))  # as a route's start, middle and end
        for route, score in ranked:
            for hops, entity in enumerate(graph.entities_on(route)):
                if entity in self.place:
                    belief[self.place[entity], 0 if hops == 0 else 2 if hops == len(route) else 1] += score
        self.belief = belief[:, 1] + belief[:, 2]
        age_of = np.array([ages.get(entity, -1) for entity in self.place])
        personhood = vectors.personhood(self.entities)
        self.is_person = (personhood > PERSON).tolist()
        self.features = np.c_[
            np.sqrt(belief),
            np.log(belief + 1e-3) / 4,
            age_of == 0,
            age_of == 1,
            age_of > 1,
            [len(route) > 1 for route in self.routes],
            personhood,
            np.log1p(graph.degree(self.entities)) / 4,
        ].astype(np.float32)

        edges, owners = graph.edges(self.entities)
        self.kinds = [set(graph.edge_relation[edges[owners == at]].tolist()) for at in range(len(self.place))]
        names = [roots(graph.relations[undirected(relation)]) for relation in set().union(*self.kinds)]
        self.relation_words = {part for name in names if len(name) == 1 for part in name}  # such as "genre"
        self.between: dict[tuple[int, int], list[int]] = {}
        within = is_in(graph.edge_tail[edges], self.entities)
        for edge, owner in zip(edges[within].tolist(), owners[within].tolist(), strict=True):
            self.between.setdefault((owner, self.place[int(graph.edge_tail[edge])]), []).append(edge)

    def beside(self, edges: Sequence[int]) -> set[int]:
        """The edges of other facts that join the same two candidates as one of these, in either direction."""
        graph, found = self.graph, set()
        for edge in edges:
            ends = self.place.get(graph.head(edge), -1), self.place.get(int(graph.edge_tail[edge]), -1)
            found |= {*self.between.get(ends, ()), *self.between.get(ends[::-1], ())}
        facts = set(map(graph.fact, edges)) if found else set()
        return {edge for edge in found if graph.fact(edge) not in facts}

    def relation(self, edge: int | None) -> int:
        """An edge's directed relation; one past the last for none."""
        return directed_count(self.graph) if edge is None else int(self.graph.edge_relation[edge])
