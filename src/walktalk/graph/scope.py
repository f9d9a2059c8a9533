"""The part of a graph that a caller lets a walk or a query use."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from walktalk.errors import WalktalkError
from walktalk.graph.arrays import Ints
from walktalk.graph.graph import REVERSE, Graph, Route
from walktalk.graph.relations import directed, inverse

SHOWN = 12


@dataclass(frozen=True)
class Scope:
    graph: Graph
    relations: NDArray[np.bool_]  # [directed relations]: those that may be walked
    columns: frozenset[str] | None  # the stored names that were asked for, key and name columns too; None for all
    type_names: tuple[str, ...]  # the types that a walk may end in; none means any

    @classmethod
    def of(cls, graph: Graph, relations: Sequence[str] | None = None, types: Sequence[str] | None = None) -> "Scope":
        """A relation may be walked both ways, unless it has a `~`. No list, or an empty one, allows all."""
        walkable = np.full(2 * len(graph.relations), not relations)
        columns = set[str]()
        for name in _names("relations", relations):
            found, bare = graph.find_relation(name), name.lstrip(REVERSE)
            stored = graph.relation_finder.matches(bare)
            _require(found or stored, "relation", name, graph.relations)
            backwards = (len(name) - len(bare)) % 2 == 1
            found = found or [directed(at, backwards) for at, own in enumerate(graph.relations) if own in stored]
            walkable[found if name != bare else [*found, *map(inverse, found)]] = True
            columns.update(stored if name == bare else ())
        type_names = []
        for name in _names("types", types):
            alike = [own for own in graph.schema.types if own.casefold() == name.casefold()]
            alike = alike or graph.schema.type_finder.matches(name)
            _require(alike, "type", name, list(graph.schema.types))
            type_names += alike
        return cls(graph, walkable, frozenset(columns) if relations else None, tuple(type_names))

    @property
    def any_type(self) -> bool:
        """Whether a walk may end in any entity."""
        return not self.type_names

    @cached_property
    def ends(self) -> NDArray[np.bool_]:
        """[entities], read-only: those that a walk may end in, by any of their types."""
        if self.any_type:
            return self.graph.everything
        found: NDArray[np.bool_] = np.any([self.graph.schema.is_member(name) for name in self.type_names], axis=0)
        found.flags.writeable = False
        return found

    def allows(self, name: str) -> bool:
        """Whether a query may use the property with this stored name, which has a `~` if it runs backwards."""
        if self.columns is None or name in self.columns:
            return True
        return any(self.relations[at] and self.graph.relation_name(at) == name for at in self.graph.find_relation(name))

    def walks(self, edges: Ints) -> NDArray[np.bool_]:
        return self.relations[self.graph.edge_relation[edges]]

    def ends_in(self, entities: Ints) -> NDArray[np.bool_]:
        return self.ends[entities]

    def holds(self, routes: Ints) -> NDArray[np.bool_]:
        """Which routes [routes, hops] keep within the scope."""
        found: NDArray[np.bool_] = self.walks(routes).all(axis=1) & self.ends_in(self.graph.edge_tail[routes[:, -1]])
        return found

    def may_cite(self, route: Route) -> bool:
        """Whether a reply may state these facts, whichever way round."""
        relations = self.graph.edge_relation[list(route)]
        return bool((self.relations[relations] | self.relations[inverse(relations)]).all())


def _names(what: str, names: Sequence[str] | None) -> list[str]:
    if names and (not isinstance(names, (list, tuple, set)) or not all(isinstance(name, str) for name in names)):
        raise WalktalkError(f"{what} must be a list of names")
    return [name.strip() for name in names or ()]


def _require(found: Sequence[object], what: str, name: str, choices: Sequence[str]) -> None:
    if not found:
        listed = ", ".join(choices[:SHOWN]) + ", ..." * (len(choices) > SHOWN)
        raise WalktalkError(f"unknown {what} {name!r}; the graph has {listed or 'none'}")
