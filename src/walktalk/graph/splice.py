"""A graph with a few entities, aliases or edges more or fewer. Each array is copied once, and none is sorted."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from walktalk.graph.arrays import Ints, Splice, run_of
from walktalk.graph.build import Entity, further_types
from walktalk.graph.build_details import with_further_types
from walktalk.graph.graph import Fact, Graph
from walktalk.graph.relations import directed
from walktalk.graph.strings import Strings


class Stored(NamedTuple):
    """What a fact's two edges hold besides their ends and relation."""

    is_value: bool
    source: int
    kind: int
    exact: int


def stored_in(graph: Graph, fact: Fact) -> Stored | None:
    """None if the graph lacks the fact, or one of its ends."""
    head, relation, tail = fact
    at, found = graph.find_edge(head, directed(relation), tail)
    if not found:
        return None
    details = graph.details
    kind, exact = (details.edge_kind.item(at), details.edge_exact.item(at)) if len(details.edge_kind) else (0, 0)
    return Stored(graph.edge_value.item(at), graph.edge_source.item(at), kind, exact)


def with_edges(graph: Graph, facts: Mapping[Fact, Stored | None]) -> Graph:
    """The graph with each of these facts stored so, or not at all."""
    if not facts:
        return graph
    changes = {(h, directed(r), t): stored for (h, r, t), stored in facts.items()}
    changes |= {(t, directed(r, backwards=True), h): stored for (h, r, t), stored in facts.items()}
    edges = sorted(changes)
    places, were_there = np.array([graph.find_edge(*edge) for edge in edges]).T
    are_there = np.array([changes[edge] is not None for edge in edges], dtype=np.int64)
    splice = Splice(places, places + were_there, are_there)
    rows = [(*edge[1:], *stored) for edge in edges if (stored := changes[edge]) is not None]
    relations, tails, are_values, sources, kinds, exacts = np.array(rows, dtype=np.int64).reshape(-1, 6).T

    firsts = [0, *(head + 1 for head, _, _ in edges), graph.size + 1]
    offsets = np.repeat(np.r_[0, (are_there - were_there).cumsum()], np.diff(firsts))
    offsets += graph.offsets
    edge_relation, edge_fanout = splice(graph.edge_relation, relations), splice(graph.edge_fanout, relations)
    for head, relation in {edge[:2] for edge in edges}:
        first, stop = run_of(edge_relation, relation, offsets.item(head), offsets.item(head + 1))
        edge_fanout[first:stop] = stop - first

    details, no_source = graph.details, np.broadcast_to(np.int32(0), len(edge_relation))  # it takes no memory
    if not len(details.edge_kind) and kinds.any():
        undeclared = np.zeros(len(graph.edge_tail), dtype=np.int32)
        details = replace(details, edge_kind=undeclared.astype(np.int8), edge_exact=undeclared)
    if len(details.edge_kind) or kinds.any():
        declared = splice(details.edge_kind, kinds), splice(details.edge_exact, exacts)
        details = replace(details, edge_kind=declared[0], edge_exact=declared[1])
    return replace(
        graph,
        offsets=offsets,
        edge_relation=edge_relation,
        edge_tail=splice(graph.edge_tail, tails),
        edge_fanout=edge_fanout,
        edge_value=splice(graph.edge_value, are_values),
        edge_source=splice(graph.edge_source, sources) if len(graph.sources) > 1 else no_source,
        details=details,
    )


def with_entities(graph: Graph, new: Mapping[str, Entity]) -> Graph:
    """The graph with these ids after its own. Each must have its name filled in."""
    if not new:
        return graph
    numbered = list(enumerate(new.values(), graph.size))
    named = [*graph.types, *(entity.type for entity in new.values() if entity.type)]
    types = {name: number for number, name in enumerate(dict.fromkeys(named))}
    ids, names = graph.ids.extended(list(new)), graph.names.extended([entity.name for entity in new.values()])
    memberships = [pair for number, entity in numbered for pair in further_types(number, entity)]
    grown = replace(
        graph,
        details=with_further_types(graph.details, memberships) if memberships else graph.details,
        types=tuple(types),
        ids=ids,
        names=names,
        type_of=np.append(graph.type_of, np.array([types.get(e.type, -1) for e in new.values()], dtype=np.int32)),
        by_id=_extended_order(ids, graph.by_id),
        by_name=_extended_order(names, graph.by_name),
        offsets=np.pad(graph.offsets, (0, len(new)), mode="edge"),
    )
    aliases = [(number, alias) for number, entity in numbered for alias in entity.aliases]
    return with_aliases(grown, aliases)


def with_aliases(graph: Graph, aliases: Iterable[tuple[int, str]]) -> Graph:
    """Further names, each for an entity."""
    if not (given := dict.fromkeys(aliases)):
        return graph
    theirs = np.flatnonzero(np.isin(graph.alias_of, [entity for entity, _ in given]))
    had = set(zip(graph.alias_of[theirs].tolist(), graph.aliases.take(theirs), strict=True))
    new = [(entity, alias) for entity, alias in given if (entity, alias) not in had and alias != graph.names[entity]]
    if not new:
        return graph
    owners = np.r_[graph.alias_of, [entity for entity, _ in new]].astype(np.int32)
    return replace(graph, aliases=graph.aliases.extended([alias for _, alias in new]), alias_of=owners)


def _extended_order(strings: Strings, order: Ints) -> Ints:
    """The `folded_order` of strings, from that of the first ones."""
    new = sorted((strings[at].casefold(), at) for at in range(len(order), len(strings)))
    places = [bisect_right(order, key, key=lambda at: strings[at].casefold()) for key, _ in new]
    return Splice(places, places, [1] * len(new))(order, [at for _, at in new])
