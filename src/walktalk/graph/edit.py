"""A graph with facts added or removed. No entity or relation changes its number."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walktalk.errors import WalktalkError
from walktalk.graph.arrays import Ints
from walktalk.graph.build import Entity, Qualified, Statement, declared_value, further_types
from walktalk.graph.build_details import with_further_types
from walktalk.graph.details import DECLARED_KINDS
from walktalk.graph.edit_details import attribute_places, with_more_statements, without_attributes, without_statements
from walktalk.graph.graph import REVERSE, Fact, Graph, extended_order
from walktalk.graph.relations import directed
from walktalk.graph.strings import tidy
from walktalk.graph.values import looks_like_value


def with_facts(graph: Graph, statements: Iterable[Statement], entities: Mapping[str, Entity]) -> Graph:
    """An end that is no entity's id or name is a new entity, which `entities` may describe."""
    rows = [row for row in (_stored_way(graph, statement) for statement in statements) if not _attributes(graph, row)]
    if known := [key for key in entities if _exactly(graph, key, names=False)]:
        raise WalktalkError(f"the entity {known[0]!r} exists; only new entities can be described")
    ends = dict.fromkeys([*(end for row in rows for end in (row.head, row.tail)), *entities])
    found = {key: None if key in entities else _one(graph, key) for key in ends}
    new = {key: entities.get(key, Entity("")) for key, entity in found.items() if entity is None}
    numbers = {key: entity for key, entity in found.items() if entity is not None}
    numbers |= {key: graph.size + at for at, key in enumerate(new)}
    relations = tuple(dict.fromkeys([*graph.relations, *(row.relation for row in rows)]))
    grown = replace(_with_entities(graph, new), relations=relations)

    stated = [((numbers[row.head], relations.index(row.relation), numbers[row.tail]), row) for row in rows]
    sources: dict[Fact, list[str]] = {}
    for fact, row in stated:
        sources.setdefault(fact, []).append(row.source)
    old = {fact: edges for fact in sources if (edges := _edges_of(grown, fact))}
    grown = replace(grown, details=with_more_statements(grown.details, stated, old))
    for fact, edges in old.items():
        sources[fact][:0] = grown.sources_of(edges[0])
    joined = ["\n".join(dict.fromkeys(filter(None, texts))) for texts in sources.values()]
    if all(
        fact in old and text == "\n".join(grown.sources_of(old[fact][0]))
        for fact, text in zip(sources, joined, strict=True)
    ):
        return grown if new or grown.details is not graph.details else graph
    texts = {text: len(graph.sources) + at for at, text in enumerate(dict.fromkeys(filter(None, joined)))}
    described = {numbers[key]: declared_value(entity, key) for key, entity in new.items()}
    values = [_is_value(grown, fact, old.get(fact), described.get(fact[2], -1)) for fact in sources]
    grown, declared = _with_declarations(grown, stated, old)
    added = np.c_[
        np.array(list(sources)), values, [texts.get(text, 0) for text in joined], [declared[f] for f in sources]
    ]
    grown = replace(grown, sources=graph.sources.extended(list(texts)))
    return _with_edges(grown, [edge for edges in old.values() for edge in edges], added)


def without_facts(graph: Graph, statements: Iterable[Statement]) -> Graph:
    """A fact goes with all its statements. One that the graph lacks is passed over, and an entity always stays."""
    dropped, attributes = [], []
    for row in (_stored_way(graph, statement) for statement in statements):
        if places := _attributes(graph, row):
            attributes += places
            continue
        first, second = _one(graph, row.head), _one(graph, row.tail)
        if first is not None and second is not None and row.relation in graph.relations:
            dropped += _edges_of(graph, (first, graph.relations.index(row.relation), second))
    details = without_attributes(without_statements(graph.details, map(graph.fact, dropped)), attributes)
    graph = graph if details is graph.details else replace(graph, details=details)
    return _with_edges(graph, dropped, np.zeros((0, 7), dtype=np.int64)) if dropped else graph


def with_aliases(graph: Graph, aliases: Iterable[tuple[int, str]]) -> Graph:
    """Further names, each for an entity."""
    new = [
        (entity, alias)
        for entity, alias in dict.fromkeys(aliases)
        if alias
        not in (graph.names[entity], *(graph.aliases[n] for n in np.flatnonzero(graph.alias_of == entity).tolist()))
    ]
    if not new:
        return graph
    owners = np.r_[graph.alias_of, [entity for entity, _ in new]].astype(np.int32)
    return replace(graph, aliases=graph.aliases.extended([alias for _, alias in new]), alias_of=owners)


def _stored_way(graph: Graph, statement: object) -> Qualified:
    """A checked statement, with a `~` relation turned round, and a known one in its own spelling."""
    cells = list(statement) if isinstance(statement, (tuple, list)) else []
    kind = exact = ""
    if isinstance(statement, Qualified):
        cells, kind, exact = cells[:5], statement.kind, statement.exact
    qualifiers = cells.pop() if cells and isinstance(cells[-1], Mapping) else {}
    plain = [*cells, *qualifiers, *(() if isinstance(statement, Qualified) else qualifiers.values())]
    if len(cells) not in (3, 4) or not all(isinstance(cell, (str, int, float)) and cell == cell for cell in plain):
        raise WalktalkError(
            f"a fact is (head, relation, tail), and then perhaps its source and a dict of qualifiers; not {statement!r}"
        )
    head, relation, tail, source = map(_text, (*cells, "")[:4])
    bare = relation.lstrip(REVERSE)
    if not (head and bare and tail):
        raise WalktalkError(f"the fact {statement!r} has an empty cell")
    head, tail = (tail, head) if (len(relation) - len(bare)) % 2 else (head, tail)
    known = [graph.relation_name(at) for at in graph.find_relation(bare)[:1]] or graph.relation_finder.matches(bare)
    named = {_text(name): _text(v) if isinstance(v, str | int | float) else v for name, v in qualifiers.items()}
    return Qualified(
        head, known[0] if len(known) == 1 else bare, tail, " ".join(source.split("\n")), named, kind, exact
    )


def _text(cell: object) -> str:
    return tidy(str(cell).lower() if isinstance(cell, bool) else str(cell)).encode(errors="replace").decode()


def _attributes(graph: Graph, row: Qualified) -> list[int]:
    """Where the graph holds this fact as a cell of a key or name column."""
    head = _one(graph, row.head) if row.relation in graph.details.attributes.names else None
    return [] if head is None else attribute_places(graph.details, head, row.relation, row.tail)


def _with_declarations(
    graph: Graph, stated: Sequence[tuple[Fact, Qualified]], old: Mapping[Fact, Sequence[int]]
) -> tuple[Graph, dict[Fact, tuple[int, int]]]:
    """The graph with the new exact values, and each fact's declared kind and exact value as numbers."""
    details, exacts = graph.details, list(dict.fromkeys(row.exact for _, row in stated if row.exact))
    numbers = {exact: len(details.exacts) + at for at, exact in enumerate(exacts)}
    declared = {fact: (DECLARED_KINDS.index(row.kind), numbers.get(row.exact, 0)) for fact, row in reversed(stated)}
    if len(details.edge_kind):
        declared |= {fact: (details.edge_kind[edge], details.edge_exact[edge]) for fact, (edge, *_) in old.items()}
    return replace(graph, details=replace(details, exacts=details.exacts.extended(exacts))), declared


def _exactly(graph: Graph, key: str, names: bool = True) -> list[int]:
    return [e for e in graph.find(key) if graph.ids[e] == key or (names and graph.names[e] == key)]


def _one(graph: Graph, key: str) -> int | None:
    found = _exactly(graph, key)
    if len(found) > 1:
        ids = ", ".join(repr(graph.ids[entity]) for entity in found[:5])
        raise WalktalkError(f"{len(found)} entities are named {key!r}; give one of their ids: {ids}")
    return found[0] if found else None


def _edges_of(graph: Graph, fact: Fact) -> list[int]:
    """A fact's edge and its reverse, or none."""
    head, relation, tail = fact
    found = []
    for start, way, end in ((head, directed(relation), tail), (tail, directed(relation, backwards=True), head)):
        own = slice(graph.offsets[start], graph.offsets[start + 1])
        fits = (graph.edge_relation[own] == way) & (graph.edge_tail[own] == end)
        found += (own.start + np.flatnonzero(fits)).tolist()
    return found


def _is_value(graph: Graph, fact: Fact, edges: Sequence[int] | None, declared: int) -> bool:
    """A new fact ends in a value if its tail looks like one, unless its relation leads to entities."""
    _, relation, tail = fact
    if edges or declared >= 0:
        return bool(graph.edge_value[edges[0]]) if edges else declared == 1
    if graph.type_of[tail] >= 0 or not looks_like_value(graph.names[tail]):
        return False
    own = slice(graph.offsets[tail], graph.offsets[tail + 1])
    return bool(graph.edge_value[own].all() or graph.edge_value[graph.edge_relation == directed(relation)].any())


def _with_entities(graph: Graph, new: Mapping[str, Entity]) -> Graph:
    if not new:
        return graph
    types = tuple(dict.fromkeys([*graph.types, *(entity.type for entity in new.values() if entity.type)]))
    kinds = [types.index(entity.type) if entity.type else -1 for entity in new.values()]
    ids, names = graph.ids.extended(list(new)), graph.names.extended([e.name or key for key, e in new.items()])
    memberships = [pair for at, entity in enumerate(new.values()) for pair in further_types(graph.size + at, entity)]
    grown = replace(
        graph,
        details=with_further_types(graph.details, memberships),
        types=types,
        ids=ids,
        names=names,
        type_of=np.r_[graph.type_of, kinds].astype(np.int32),
        by_id=extended_order(ids, graph.by_id),
        by_name=extended_order(names, graph.by_name),
        offsets=np.pad(graph.offsets, (0, len(new)), mode="edge"),
    )
    return with_aliases(grown, [(graph.size + at, alias) for at, e in enumerate(new.values()) for alias in e.aliases])


def _with_edges(graph: Graph, dropped: Sequence[int], added: Ints) -> Graph:
    """`added` has a row for each fact: head, relation, tail, whether that is a value, source, kind and exact value."""
    details, count = graph.details, len(graph.edge_tail)
    heads = np.repeat(np.arange(graph.size, dtype=np.int32), np.diff(graph.offsets))
    columns: list[NDArray[Any]] = [heads, graph.edge_relation, graph.edge_tail, graph.edge_value, graph.edge_source]
    if len(details.edge_kind):
        columns += [details.edge_kind, details.edge_exact]
    elif added[:, 5].any():
        columns += [np.zeros(count, dtype=np.int8), np.zeros(count, dtype=np.int32)]
    kept = [np.delete(column, np.array(dropped, dtype=np.int64)) for column in columns]
    (head, relation, tail), rest = added.T[:3], added[:, 3 : len(columns)]
    forwards, backwards = directed(relation), directed(relation, backwards=True)
    both = np.r_[np.c_[head, forwards, tail, rest], np.c_[tail, backwards, head, rest]]
    both = both[np.lexsort(both.T[2::-1])]
    groups = kept[0].astype(np.int64) << 32 | kept[1]
    firsts, stops = (np.searchsorted(groups, both[:, 0] << 32 | both[:, 1], side) for side in ("left", "right"))
    places = [a + np.searchsorted(kept[2][a:b], end) for a, b, end in zip(firsts, stops, both[:, 2], strict=True)]
    heads, relations, tails, values, sources, *declared = (
        np.insert(column, np.array(places, dtype=np.int64), new) for column, new in zip(kept, both.T, strict=True)
    )
    opens = np.flatnonzero((np.diff(heads, prepend=-1) != 0) | (np.diff(relations, prepend=-1) != 0))
    sizes = np.diff(opens, append=len(heads))
    return replace(
        graph,
        offsets=np.searchsorted(heads, np.arange(graph.size + 1)),
        edge_relation=relations,
        edge_tail=tails,
        edge_fanout=np.repeat(sizes, sizes).astype(np.int32),
        edge_value=values,
        edge_source=sources,
        details=replace(details, edge_kind=declared[0], edge_exact=declared[1]) if declared else details,
    )
