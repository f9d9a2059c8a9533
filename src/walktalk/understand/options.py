"""The ways to answer a turn: a start and a sequence of relations, or several of those that must all hold."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from walktalk.graph import Route
from walktalk.graph.arrays import Ints, is_in
from walktalk.graph.relations import directed, inverse, undirected
from walktalk.graph.scope import Scope
from walktalk.talk.talker import Ranked
from walktalk.understand.profile import Profile

MIDDLES = 64  # a relation with more edges than this is not tried as the first of two
UNRANKED = 1e-3  # the share of its start's attention that a leg gets when the walker ranked none of its routes
MOST_JOINED = 3


@dataclass(frozen=True)
class Leg:
    start: int
    relations: tuple[int, ...]
    example: Route
    chance: float  # by the walker, as a share of the start's attention


Option = tuple[Leg, ...]  # its answers are those that every leg reaches


@dataclass(frozen=True)
class Ways:
    """The graph as far as a turn may walk it."""

    scope: Scope
    profile: Profile

    def legs(self, starts: Sequence[int], attention: Mapping[int, float], ranked: Ranked, deep: bool) -> list[Leg]:
        """The walker's routes by kind, and each relation of the `starts`; with `deep`, each pair of them too."""
        graph = self.scope.graph
        examples: dict[tuple[int, tuple[int, ...]], Route] = {}
        chances: dict[tuple[int, tuple[int, ...]], float] = {}
        extra = [(route, 0.0) for start in starts for route in self._kinds(start, deep)]
        for route, chance in (*ranked, *extra):
            relations = graph.edge_relation[list(route)].tolist()
            kind = graph.head(route[0]), tuple(map(self._either_way, relations))
            examples.setdefault(kind, route)
            chances[kind] = chances.get(kind, UNRANKED) + (chance and chance / attention[kind[0]])
        return [Leg(*kind, route, chances[kind]) for kind, route in examples.items()]

    def joined(self, groups: Sequence[Sequence[Leg]]) -> Iterator[Option]:
        """A leg from each of two or three groups, wherever they end in entities of one kind."""
        for size in range(2, MOST_JOINED + 1):
            for legs in (legs for some in combinations(groups, size) for legs in product(*some)):
                ends = [inverse(leg.relations[-1]) for leg in legs]
                distinct = len({(leg.start, leg.relations[0]) for leg in legs}) == size
                if distinct and all(self._alike(ends[0], other) for other in ends[1:]):
                    yield legs

    def reach(self, start: int, relations: Sequence[int]) -> Ints:
        """One route to each entity that the relations lead to, the best connected first: [entities, hops]."""
        graph = self.scope.graph
        routes, ends = np.zeros((1, 0), dtype=np.int64), np.array([start])
        for relation in relations:
            edges, owners = graph.edges(ends)
            walked = graph.edge_relation[edges]
            fits = (
                undirected(walked) == undirected(relation)
                if self.profile.mutual(directed(undirected(relation)))
                else walked == relation
            )
            fits &= (graph.edge_tail[edges] != start) & self.scope.walks(edges)
            if routes.shape[1]:
                fits &= graph.may_follow(routes[owners, -1], edges)
            ends, firsts = np.unique(graph.edge_tail[edges[fits]], return_index=True)
            routes = np.c_[routes[owners[fits][firsts]], edges[fits][firsts]]
        routes = routes[np.argsort(-graph.degree(ends), kind="stable")]
        return routes[self.scope.holds(routes)]

    def ends(self, option: Option) -> Ints:
        """Sorted."""
        first, *others = (self.scope.graph.edge_tail[self.reach(leg.start, leg.relations)[:, -1]] for leg in option)
        for other in others:
            first = first[is_in(first, other)]
        return np.sort(first)

    def _kinds(self, start: int, deep: bool) -> Iterator[Route]:
        graph = self.scope.graph
        edges, _ = graph.edges(np.array([start]))
        tables = [edges[:, None]]
        if deep:
            edges = edges[(graph.edge_fanout[edges] <= MIDDLES) & ~graph.leads_to_value(edges)]
            second, owners = graph.edges(graph.edge_tail[edges])
            onward = (graph.edge_tail[second] != start) & graph.may_follow(edges[owners], second)
            tables.append(np.c_[edges[owners], second][onward])
        for routes in tables:
            routes = routes[self.scope.holds(routes)]
            kinds = graph.edge_relation[routes[:, 0]].astype(np.int64) << 32 | graph.edge_relation[routes[:, -1]]
            yield from map(tuple, routes[np.unique(kinds, return_index=True)[1]].tolist())

    def _either_way(self, relation: int) -> int:
        """A relation that holds both ways is known by its stored direction."""
        forwards = directed(undirected(relation))
        return forwards if self.profile.mutual(forwards) else relation

    def _alike(self, first: int, second: int) -> bool:
        return first == second or second in self.profile.kin(first) or first in self.profile.kin(second)


def best_few(legs: Sequence[Leg], merit: Callable[[Leg], float], count: int) -> list[Leg]:
    return sorted(legs, key=merit, reverse=True)[:count]
