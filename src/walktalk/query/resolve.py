"""The names in a query, looked up in a graph's schema: types, relations, qualifiers and entities."""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.arrays import Ints
from walktalk.graph.column import Column
from walktalk.graph.scope import Scope
from walktalk.graph.strings import tidy
from walktalk.query.names import nearest, problem, quoted
from walktalk.query.scope import reachable, visible
from walktalk.query.types import QUALIFIER

SEARCHED = 2000  # names that are searched for the nearest to an unknown one


class Resolver:
    """Whatever is outside the scope is treated as unknown, and is never suggested."""

    def __init__(self, graph: Graph, scope: Scope | None) -> None:
        self.graph, self.schema, self.scope = graph, graph.schema, scope
        self.types_restricted = scope is not None and not scope.any_type

    def allows(self, relation: str) -> bool:
        return self.scope is None or self.scope.allows(relation)

    def in_scope(self, types: Sequence[str]) -> bool:
        """Whether anything of these types may be an answer."""
        if self.scope is None or not self.types_restricted or not types:
            return True
        return any(self.scope.ends_in(self.schema.members(name)).any() for name in types)

    def declared(self, types: Sequence[str]) -> bool:
        """Whether these are the source's own types. Induced ones are too rough to refuse a query by."""
        return bool(types) and not any(self.schema.types[name].induced for name in types)

    def type(self, name: str, field: str, answers: bool = True) -> str:
        """`answers` is false for a type that a path only passes through."""
        with suppress(WalktalkError):
            found = self.schema.find_type(name).name
            if not answers or self.in_scope([found]):
                return found
        choices = [own for own in self.schema.types if self.in_scope([own])]
        raise problem(field, f"unknown type {quoted(name)}; {nearest(name, choices)}")

    def _has(self, type_name: str | None, relation: str) -> str | None:
        found = self.schema.property_name(type_name, relation)
        return found if found is not None and self.allows(found) else None

    def having(self, types: Sequence[str], relation: str) -> dict[str, str]:
        """Those of the types that have a relation, each with its own spelling."""
        return {own: name for own in types if (name := self._has(own, relation)) is not None}

    def column(self, types: Sequence[str], relation: str, field: str) -> Column:
        """The facts of a relation, for things that may have any of these types."""
        owners = self.having(types, relation) if len(types) == 1 or self.declared(types) else {}
        if len(owners) == 1:
            return self.schema.column(*next(iter(owners.items())))
        if (owners or not self.declared(types)) and (name := self._has(None, relation)) is not None:
            return self.schema.column(None, name)
        searched: Sequence[str | None] = types if self.declared(types) else [None]
        choices = [name for own in searched for name in self.schema.properties(own) if self.allows(name)]
        whose = f" of {' or '.join(types[:3])}" if self.declared(types) else ""
        raise problem(field, f"unknown relation {quoted(relation)}{whose}; {nearest(relation, choices)}")

    def check_leads_to(self, column: Column, of: str, starts: Sequence[str], field: str) -> None:
        """A type that a relation never leads to is a mistake, and not an empty result."""
        about, schema = column.property, self.schema
        if of in about.targets or not about.targets or not schema.types[of].count:
            return
        if not schema.is_member(of)[column.nodes[column.nodes >= 0]].any():
            properties = [own for name in starts for own in schema.properties(name).values()]
            choices = [own.name for own in properties if of in own.targets and self.allows(own.name)]
            hint = f"; of the relations that do, {nearest(about.name, choices)}" if choices else ""
            raise problem(field, f"{quoted(about.name)} never leads to the type {of}{hint}")

    def holders(self, entities: set[int], relation: str) -> set[int]:
        """Those of the entities that have a fact of the relation."""
        if not entities or (name := self._has(None, relation)) is None:
            return set()
        column = self.schema.column(None, name)
        return set(column.owners[column.rows_of(np.array(list(entities)))[0]].tolist())

    def goes_on(self, column: Column, relation: str) -> bool:
        """Whether any text of a column is also an entity that has this relation, as a few directors may be."""
        name = self._has(None, relation)
        return name is not None and bool(np.isin(column.nodes, self.schema.column(None, name).owners).any())

    def qualifier(self, relation: str, name: str, field: str) -> Column:
        with suppress(WalktalkError):
            return self.schema.qualifier(relation, name)
        choices = [QUALIFIER + own for own in self.schema.qualifiers(relation)]
        raise problem(field, f"{quoted(relation)} has no qualifier {quoted(name)}; {nearest(name, choices)}")

    def widened(self, types: Sequence[str]) -> list[str]:
        """With their members' other types: whether an actor directed a film is a fair question, as both are people."""
        examples = (entity for name in types for entity in self.schema.members(name)[:1].tolist())
        return list(dict.fromkeys([*types, *(name for entity in examples for name in self.schema.types_of(entity))]))

    def entities(self, key: str, types: Sequence[str], field: str) -> tuple[int, ...]:
        """The entity with this id, or all with this name in any letter case. Declared types rule out the others."""
        graph = self.graph
        exact = graph.find(key)
        everyone = sorted({*exact, *graph.find_any_case(tidy(key))})
        if self.scope is not None:
            everyone = [
                entity
                for entity, ok in zip(everyone, reachable(self.scope, np.array(everyone, int)), strict=True)
                if ok
            ]
        found = everyone
        if self.declared(types):
            found = [entity for entity in everyone if any(self.schema.is_member(name)[entity] for name in types)]
            found = found or [entity for entity in everyone if self._stands_among(entity, types)]
        by_id = [entity for entity in found if graph.ids[entity] == key != graph.names[entity]]
        if found:
            return tuple(by_id or found)
        what = " or ".join(types[:3]) if self.declared(types) else "entity"
        names = [graph.names[entity] for entity in self._candidates(key, types).tolist()]
        raise problem(field, f"no {what} has the id or name {quoted(key)}; {nearest(key, names)}")

    def _stands_among(self, entity: int, types: Sequence[str]) -> bool:
        """Whether an entity with no type is linked to as these types' members are, as a director just added is."""
        graph = self.graph
        own = {graph.relation_name(at) for at in graph.edge_relation[graph.edges(np.array([entity]))[0]].tolist()}
        links = (name for kind in types for name, about in self.schema.properties(kind).items() if about.backwards)
        return not self.schema.types_of(entity) and not own.isdisjoint(links)

    def _candidates(self, key: str, types: Sequence[str]) -> Ints:
        """A small type's members; otherwise the names on either side in the alphabet."""
        graph = self.graph
        if types and sum(self.schema.types[name].count for name in types) <= SEARCHED:
            near = np.concatenate([self.schema.members(name) for name in types])
        else:
            at = bisect_left(
                range(graph.size), key.casefold(), key=lambda at: graph.names[int(graph.by_name[at])].casefold()
            )
            near = graph.by_name[max(at - SEARCHED // 2, 0) : at + SEARCHED // 2]
            if self.declared(types):
                near = near[np.logical_or.reduce([self.schema.is_member(name)[near] for name in types])]
        return near if self.scope is None else near[visible(self.scope, near)]
