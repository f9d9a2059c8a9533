"""Looking around a graph with no conversation: entities by name, one entity's facts, and the graph's size."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from walktalk.converse.model import Model
from walktalk.converse.namesakes import options_of
from walktalk.converse.naming import Names
from walktalk.converse.retrieval import WordedFacts, check_count, worded
from walktalk.errors import WalktalkError
from walktalk.graph.relations import directed
from walktalk.graph.scope import Scope
from walktalk.link.search import MOST, EntitySearch
from walktalk.talk.english import Wording

LONGEST_QUERY = 1000  # characters of a name that are searched for
NAMESAKES_LISTED = 10  # ids that an error offers for a shared name
DESCRIBED = 200  # relations, and types, that describe a graph
TOLD_APART = 200  # namesakes of one list whose facts are read; the rest are told apart by their ids


@dataclass(frozen=True)
class FoundEntity:
    """An entity that a search found. `type` is its main type, if it has one.

    `detail` is a type or a fact that tells it from the others of its name that were found.
    """

    id: str
    name: str
    type: str | None
    detail: str | None = None


@dataclass(frozen=True)
class FactPage:
    """One page of an entity's facts. `total` counts the facts on every page."""

    total: int
    facts: list[WordedFacts]


@dataclass(frozen=True)
class Description:
    """A graph's size, its commonest relations with their numbers of facts, and types with their numbers of entities."""

    entities: int
    facts: int
    relations: dict[str, int]
    types: dict[str, int]


class Browser:
    """Answers the `Bot` methods of the same names, for one state of the graph."""

    def __init__(self, model: Model) -> None:
        self._model = model

    @cached_property
    def _search(self) -> EntitySearch:
        return EntitySearch(self._model.graph, self._model.linker.index)

    def find_entities(self, name: str, limit: int) -> list[FoundEntity]:
        _check_text("name", name)
        check_count("limit", limit, most=MOST)
        graph, found = self._model.graph, self._search.find(name[:LONGEST_QUERY], limit)
        entities = [graph.find(str(one["id"]))[0] for one in found]
        details = namesake_details(Scope.of(graph), entities)
        return [
            FoundEntity(str(one["id"]), str(one["name"]), one["type"], details.get(entity))
            for one, entity in zip(found, entities, strict=True)
        ]

    def entity_facts(self, entity: str, relations: Names, limit: int, offset: int) -> FactPage:
        check_count("limit", limit)
        check_count("offset", offset, least=0)
        graph, wording = self._model.graph, Wording(self._model.settings.wording, self._model.graph)
        edges, _ = graph.edges(np.array([self._only_entity(entity)]))
        edges = edges[Scope.of(graph, relations).walks(edges)]
        edges = edges[np.argsort(graph.edge_fanout[edges], kind="stable")]  # so that a long list hides no single fact
        return FactPage(len(edges), [worded(graph, wording, [(edge,)]) for edge in edges[offset:][:limit].tolist()])

    def describe(self) -> Description:
        graph = self._model.graph
        size, count = graph.summary(), len(graph.relations)
        facts = np.bincount(graph.edge_relation, minlength=directed(count))[directed(np.arange(count))]
        members = np.bincount(graph.type_of[graph.type_of >= 0], minlength=len(graph.types))
        relations, types = (
            {names[at]: int(counts[at]) for at in np.argsort(-counts, kind="stable")[:DESCRIBED].tolist()}
            for names, counts in ((graph.relations, facts), (graph.types, members))
        )
        return Description(size["entities"], size["facts"], relations, types)

    def _only_entity(self, entity: str) -> int:
        """The one entity with this id or name. Otherwise the error offers ids to try."""
        _check_text("entity", entity)
        graph = self._model.graph
        if not (found := graph.find(entity.strip())):
            near = [f"{one.name!r} (id {one.id!r})" for one in self.find_entities(entity, 3)]
            raise WalktalkError(f"no entity has the id or name {entity!r}" + f"; try {' or '.join(near)}" * bool(near))
        if len(found) > 1:
            ids = ", ".join(repr(graph.ids[one]) for one in found[:NAMESAKES_LISTED])
            raise WalktalkError(f"{len(found):,} entities are named {entity!r}; give an id, such as {ids}")
        return found[0]


def namesake_details(scope: Scope, entities: Sequence[int]) -> dict[int, str]:
    """For each of these entities that shares its name with another of them, a few words that tell it apart."""
    graph, by_name, details = scope.graph, defaultdict[str, list[int]](list), dict[int, str]()
    for entity in entities:
        by_name[graph.names[entity]].append(entity)
    for namesakes in (own for own in by_name.values() if len(own) > 1):
        options = options_of(scope, namesakes) if len(details) < TOLD_APART else ()
        details |= {entity: f"id {graph.ids[entity]}" for entity in namesakes}
        details |= {entity: option.detail for entity, option in zip(namesakes, options, strict=False)}
    return details


def _check_text(name: str, value: object) -> None:
    if not isinstance(value, str):
        raise WalktalkError(f"{name} must be a string, not {value!r}")
