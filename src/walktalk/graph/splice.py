"""A graph with a few entities, aliases or edges more or fewer. Each array is copied once, and none is sorted."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints, run_of
from walktalk.graph.build import Entity, further_types
from walktalk.graph.build_details import with_further_types
from walktalk.graph.graph import Fact, Graph
from walktalk.graph.relations import directed
from walktalk.graph.strings import Strings

Edge = tuple[int, int, int]  # head, directed relation and tail
Cut = tuple[int, int | None]  # a place in an array, and the new row to put before it, or None to drop what is there


class Stored(NamedTuple):
    """What a fact's two edges hold besides their ends and relation."""

    is_value: bool
    source: int
    kind: int
    exact: int


def stored_in(graph: Graph, fact: Fact) -> Stored | None:
    """None if the graph lacks the fact, or one of its ends."""
    head, relation, tail = fact
    at, found = _place(graph, (head, directed(relation), tail)) if head < graph.size else (0, False)
    if not found:
        return None
    details = graph.details
    kind, exact = (details.edge_kind.item(at), details.edge_exact.item(at)) if len(details.edge_kind) else (0, 0)
    return Stored(graph.edge_value.item(at), graph.edge_source.item(at), kind, exact)


def with_edges(graph: Graph, facts: Mapping[Fact, Stored | None]) -> Graph:
    """The graph with each of these facts stored so, or not at all."""
    if not facts:
        return graph
    edges = {(h, directed(r), t): stored for (h, r, t), stored in facts.items()}
    edges |= {(t, directed(r, backwards=True), h): stored for (h, r, t), stored in facts.items()}
    cuts, rows, growth = list[Cut](), list[tuple[int, ...]](), np.zeros(graph.size + 1, dtype=np.int64)
    for edge in sorted(edges):
        at, found = _place(graph, edge)
        if (stored := edges[edge]) is not None:
            cuts.append((at, len(rows)))
            rows.append((*edge[1:], 0, *stored))
        if found:
            cuts.append((at, None))
        growth[edge[0] + 1] += (stored is not None) - found
    added, details = np.array(rows, dtype=np.int64).reshape(-1, 7).T, graph.details
    columns: list[NDArray[Any]] = [graph.edge_relation, graph.edge_tail, graph.edge_fanout]
    columns += [graph.edge_value, graph.edge_source]
    if len(details.edge_kind):
        columns += [details.edge_kind, details.edge_exact]
    elif added[5].any():
        columns += [np.zeros(len(graph.edge_tail), dtype) for dtype in (np.int8, np.int32)]
    relations, tails, fanouts, values, sources, *declared = (
        _spliced(column, cuts, new) for column, new in zip(columns, added, strict=False)
    )
    offsets = graph.offsets + growth.cumsum()
    for head, relation in {edge[:2] for edge in edges}:
        first, stop = run_of(relations, relation, offsets.item(head), offsets.item(head + 1))
        fanouts[first:stop] = stop - first
    return replace(
        graph,
        offsets=offsets,
        edge_relation=relations,
        edge_tail=tails,
        edge_fanout=fanouts,
        edge_value=values,
        edge_source=sources,
        details=replace(details, edge_kind=declared[0], edge_exact=declared[1]) if declared else details,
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


def _place(graph: Graph, edge: Edge) -> tuple[int, bool]:
    """Where an edge is or would go, and whether it is there."""
    head, relation, tail = edge
    first, stop = run_of(graph.edge_relation, relation, graph.offsets.item(head), graph.offsets.item(head + 1))
    at = bisect_left(graph.edge_tail, tail, first, stop)
    return at, at < stop and graph.edge_tail.item(at) == tail


def _spliced(old: NDArray[Any], cuts: Sequence[Cut], new: Ints) -> NDArray[Any]:
    """
    >>> _spliced(np.array([10, 20, 30]), [(0, 0), (1, None), (3, 1)], np.array([5, 40])).tolist()
    [5, 10, 30, 40]
    """
    rows, pieces, start = new.astype(old.dtype), [], 0
    for at, row in cuts:
        pieces.append(old[start:at])
        if row is not None:
            pieces.append(rows[row : row + 1])
        start = at + (row is None)
    return np.concatenate([*pieces, old[start:]])


def _extended_order(strings: Strings, order: Ints) -> Ints:
    """The `folded_order` of strings, from that of the first ones."""
    new = sorted((strings[at].casefold(), at) for at in range(len(order), len(strings)))
    places = [bisect_right(order, key, key=lambda at: strings[at].casefold()) for key, _ in new]
    return _spliced(order, [(at, row) for row, at in enumerate(places)], np.array([at for _, at in new]))
