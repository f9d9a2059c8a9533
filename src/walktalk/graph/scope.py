"""The part of a graph that a caller lets a walk use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from walktalk.errors import WalktalkError
from walktalk.graph.arrays import Ints
from walktalk.graph.graph import REVERSE, Graph, Route

SHOWN = 12


@dataclass(frozen=True)
class Scope:
    graph: Graph
    relations: NDArray[np.bool_]  # [directed relations]: those that may be walked
    types: NDArray[np.bool_]  # [types + 1]: those that a walk may end in; the last is for no type

    @classmethod
    def of(cls, graph: Graph, relations: Sequence[str] | None = None, types: Sequence[str] | None = None) -> "Scope":
        """A relation may be walked both ways, unless it has a `~`. No list, or an empty one, allows all."""
        walkable = np.full(2 * len(graph.relations), not relations)
        for name in _names("relations", relations):
            found = _known("relation", name, graph.find_relation(name), graph.relations)
            walkable[found if name.startswith(REVERSE) else [*found, *(r ^ 1 for r in found)]] = True
        ends = np.full(len(graph.types) + 1, not types)
        for name in _names("types", types):
            alike = [at for at, own in enumerate(graph.types) if own.casefold() == name.casefold()]
            ends[_known("type", name, alike, graph.types)] = True
        return cls(graph, walkable, ends)

    def walks(self, edges: Ints) -> NDArray[np.bool_]:
        return self.relations[self.graph.edge_relation[edges]]

    def ends_in(self, entities: Ints) -> NDArray[np.bool_]:
        return self.types[self.graph.type_of[entities]]

    def holds(self, routes: Ints) -> NDArray[np.bool_]:
        """Which routes [routes, hops] keep within the scope."""
        found: NDArray[np.bool_] = self.walks(routes).all(axis=1) & self.ends_in(self.graph.edge_tail[routes[:, -1]])
        return found

    def may_cite(self, route: Route) -> bool:
        """Whether a reply may state these facts, whichever way round."""
        relations = self.graph.edge_relation[list(route)]
        return bool((self.relations[relations] | self.relations[relations ^ 1]).all())


def _names(what: str, names: Sequence[str] | None) -> list[str]:
    if names and (not isinstance(names, (list, tuple, set)) or not all(isinstance(name, str) for name in names)):
        raise WalktalkError(f"{what} must be a list of names")
    return [name.strip() for name in names or ()]


def _known(kind: str, name: str, found: list[int], choices: Sequence[str]) -> list[int]:
    if not found:
        listed = ", ".join(choices[:SHOWN]) + ", ..." * (len(choices) > SHOWN)
        raise WalktalkError(f"unknown {kind} {name!r}; the graph has {listed or 'none'}")
    return found
