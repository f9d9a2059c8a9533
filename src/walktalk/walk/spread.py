"""Attention that spreads from some entities with no trained weights. What arrives by all paths adds up.

This is AttnIO's equation 7 with a fixed transition: an edge passes on `fanout ** -RARITY` of what its head holds, so
a shared director counts for more than a shared genre.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from walktalk.graph import Graph, Route
from walktalk.graph.arrays import Ints, distinct, is_in, look_up, ranges
from walktalk.graph.relations import is_backwards
from walktalk.graph.scope import Scope
from walktalk.walk.prefixes import Marks, Odds

RARITY = 0.25
NEAR = 2  # hops that count in full. Each further one keeps only
FADING = 0.1  # this share
MOST_EDGES = 60_000  # of one hop; the faintest are left out
PROSE = 150  # bytes, from which an untyped name is a description or data, and joins nothing


def is_prose(graph: Graph, entities: Ints) -> Marks:
    found: Marks = graph.names.offsets[entities + 1] - graph.names.offsets[entities] > PROSE
    return found & (graph.type_of[entities] < 0)


@dataclass(frozen=True)
class Layer:
    """Where the attention is after some hops."""

    entities: Ints  # sorted
    attention: Odds  # summed over all paths
    strongest: Odds  # what the strongest path brought
    edges: Ints  # that path's last edge


class Spread:
    """`layers[0]` holds the starts, and `step` adds a hop. No path leaves the scope, or passes through a value."""

    def __init__(self, scope: Scope, starts: Mapping[int, float]) -> None:
        self._scope = scope
        entities = np.array(sorted(starts), dtype=np.int64)
        attention = np.array([starts[entity] for entity in entities.tolist()], dtype=np.float64)
        self.layers = [Layer(entities, attention, attention, np.full(len(entities), -1))]

    @property
    def hops(self) -> int:
        return len(self.layers) - 1

    def step(self) -> Layer:
        graph, last = self._scope.graph, self.layers[-1]
        edges, owners = self._open_edges()
        share = graph.edge_fanout[edges] ** -RARITY * (FADING if self.hops >= NEAR else 1.0)
        entities, places = np.unique(graph.edge_tail[edges], return_inverse=True)
        brought, strongest = last.strongest[owners] * share, np.zeros(len(entities))
        np.maximum.at(strongest, places, brought)
        wins, last_edges = brought == strongest[places], np.empty(len(entities), np.int64)
        last_edges[places[wins][::-1]] = edges[wins][::-1]  # of equally strong paths, the first
        attention = np.bincount(places, last.attention[owners] * share, len(entities)).astype(np.float64)
        self.layers.append(Layer(entities.astype(np.int64), attention, strongest, last_edges))
        return self.layers[-1]

    def _open_edges(self) -> tuple[Ints, Ints]:
        """The edges that the next hop takes, and the place of each one's head in the last layer."""
        graph, last = self._scope.graph, self.layers[-1]
        degrees = graph.degree(last.entities)
        order = np.argsort(-last.attention * np.maximum(degrees, 1) ** -RARITY, kind="stable")
        order = order[np.argsort(degrees[order] > MOST_EDGES // 2, kind="stable")]  # so that a hub starves no other
        room = np.maximum(MOST_EDGES - (np.cumsum(degrees[order]) - degrees[order]), 0)
        firsts = graph.offsets[last.entities[order]]
        edges, owners = ranges(firsts, firsts + np.minimum(degrees[order], room))
        owners, tails = order[owners], graph.edge_tail[edges]
        is_open = self._scope.walks(edges) & (tails != last.entities[owners]) & ~is_prose(graph, tails)
        if not self.hops:  # a start may be a value, and one start may lie on the way from another
            is_open &= ~graph.edge_value[edges] | is_backwards(graph.edge_relation[edges])
        else:
            # What was reached one hop ago may be reached again by a longer path, but only within the near hops.
            behind = self.layers[:1] if self.hops < NEAR else self.layers
            is_open &= ~graph.edge_value[edges] & ~is_in(tails, np.concatenate([own.entities for own in behind]))
        return edges[is_open], owners[is_open]

    def reached(self) -> Ints:
        """The entities at the end of any path so far, sorted."""
        return distinct(np.concatenate([np.zeros(0, np.int64), *(layer.entities for layer in self.layers[1:])]))

    def arrived(self, entities: Ints) -> Odds:
        """What came to each of these entities, by all paths of any length."""
        each = (look_up(layer.entities, layer.attention, entities) for layer in self.layers[1:])
        return sum(each, np.zeros(len(entities)))

    def strongest_routes(self, entities: Ints) -> list[Route]:
        """The strongest path to each entity, of any length. It is empty if there is none."""
        strengths = [look_up(layer.entities, layer.strongest, entities) for layer in self.layers[1:]]
        hops = np.argmax([np.zeros(len(entities)), *strengths], axis=0)
        return list(map(self.route, entities.tolist(), hops.tolist()))

    def route(self, entity: int, hops: int) -> Route:
        """The strongest path with so many hops to an entity of that layer."""
        route: Route = ()
        for layer in self.layers[hops:0:-1]:
            route = (int(layer.edges[layer.entities.searchsorted(entity)]), *route)
            entity = self._scope.graph.head(route[0])
        return route
