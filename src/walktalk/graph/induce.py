"""Readable types for entities that the source gives none, from the relations that they take part in.

Every type says only what the facts show, and an entity may get several:

1. A fact such as (Ponyo, is a, film) names a type outright.
2. What a relation points at has the relation's noun: the tails of `directed_by` are directors.
3. Entities that have the same relations form a group. It is named for what those relations suggest, or else for the
   commonest of them: "thing with price".
"""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints, distinct, run_starts
from walktalk.graph.facts import EdgesByRelation
from walktalk.graph.graph import Graph
from walktalk.graph.kinds.decide import TRUTHS
from walktalk.graph.nouns import IS_A, SUBCLASS_OF, plain_words, suggested_types, tail_noun
from walktalk.graph.relations import is_backwards, is_forwards, undirected
from walktalk.graph.spill import slices

MOST_TYPES = 100  # of each of the three sorts; the largest are kept
LONGEST_NAME = 60  # bytes; a relation whose tails are longer on average leads to prose
ALIKE = 0.5  # the share of a relation's heads that must be in a group for the relation to be that group's

Pairs = dict[str, tuple[Ints, Ints]]  # the heads and the tails of each relation's facts


def induce_types(graph: Graph, untyped: NDArray[np.bool_], is_subject: NDArray[np.bool_]) -> dict[str, Ints]:
    """The sorted members of each type, the largest type first. Only relations that leave untyped entities count."""
    leaving = untyped & is_subject
    grouped = EdgesByRelation(graph, np.flatnonzero(leaving), leaving)
    pairs: Pairs = {}  # of the relations that state types
    holders: dict[str, Ints] = {}  # the distinct heads of each relation
    roles: dict[str, list[Ints]] = defaultdict(list)
    for relation in filter(is_forwards, grouped.relations):
        name, (heads, edges) = graph.relations[undirected(relation)], grouped.of(relation)
        holders[name], tails = heads[run_starts(heads)], graph.edge_tail[edges]
        if plain_words(name) in IS_A or plain_words(name) in SUBCLASS_OF:
            pairs[name] = heads, tails
        if (noun := tail_noun(name)) and _leads_to_things(graph, edges):
            roles[noun].append(distinct(tails[untyped[tails]]))
    del grouped
    stated, by_role = _largest(_stated_types(graph, pairs)), _largest(roles)
    found: dict[str, list[Ints]] = defaultdict(list)
    for types in (stated, by_role, _largest(_group_types(graph, holders, stated | by_role))):
        for name, members in types.items():
            found[name].append(members)
    return _largest(found, 3 * MOST_TYPES)


def subjects(graph: Graph) -> NDArray[np.bool_]:
    """[entities]: those that are the head of some fact."""
    found = np.zeros(graph.size, dtype=bool)
    for part in slices(len(graph.edge_tail), 4):
        found[graph.edge_tail[part][is_backwards(graph.edge_relation[part])]] = True
    return found


def _largest(parts: dict[str, list[Ints]], most: int = MOST_TYPES) -> dict[str, Ints]:
    types = {name: _union(arrays) for name, arrays in parts.items()}
    return {name: types[name] for name in sorted(types, key=lambda name: -len(types[name]))[:most] if len(types[name])}


def _union(arrays: list[Ints]) -> Ints:
    return distinct(np.concatenate([np.zeros(0, np.int32), *arrays], dtype=np.int32))


def _leads_to_things(graph: Graph, edges: Ints) -> bool:
    """Whether these edges end in names, and not in values or prose."""
    edges = edges[:: max(1, len(edges) // 200)]
    names = graph.names.take(graph.edge_tail[edges])
    values = graph.edge_value[edges] | np.array([name.lstrip("$€£¥(-+")[:1].isdigit() for name in names])
    if all(name.lower() in TRUTHS for name in names):
        return False
    return bool(values.mean() < 0.5 and sum(map(len, names)) <= LONGEST_NAME * len(names))


def _stated_types(graph: Graph, pairs: Pairs) -> dict[str, list[Ints]]:
    """The types that "is a" facts name, each with the members of its subclasses."""
    parents: dict[int, list[int]] = defaultdict(list)
    for name in (name for name in pairs if plain_words(name) in SUBCLASS_OF):
        for child, parent in zip(*(ends.tolist() for ends in pairs[name]), strict=True):
            parents[child].append(parent)
    found: dict[str, list[Ints]] = defaultdict(list)
    for members, classes in (pairs[name] for name in pairs if plain_words(name) in IS_A):
        order = np.argsort(classes, kind="stable")
        named, starts = np.unique(classes[order], return_index=True)
        for class_, own in zip(named.tolist(), np.split(members[order], starts[1:]), strict=True):
            above, pending = {class_: None}, [class_]
            while pending and len(above) < MOST_TYPES:
                new = [parent for parent in parents.get(pending.pop(), ()) if parent not in above]
                above |= dict.fromkeys(new)
                pending += new
            for ancestor in above:
                found[graph.names[ancestor].lower()].append(own)
    return found


def _group_types(graph: Graph, heads: dict[str, Ints], known: dict[str, Ints]) -> dict[str, list[Ints]]:
    """Types for the groups of entities that share relations, unless most of a group has a type already."""
    group_of, founders = np.full(graph.size, -1, dtype=np.int32), list[str]()
    for name in sorted(heads, key=lambda name: -len(heads[name])):
        groups = group_of[heads[name]]
        shared = np.bincount(groups[groups >= 0], minlength=1)
        is_new = shared.max() < ALIKE * len(groups)
        group_of[heads[name][groups < 0]] = len(founders) if is_new else shared.argmax()
        founders += [name] * bool(is_new)
    sizes = np.bincount(group_of[group_of >= 0], minlength=len(founders))

    def shares(members: Ints) -> NDArray[np.float64]:
        """[groups]: how much of each group these entities are."""
        groups = group_of[members]
        return np.bincount(groups[groups >= 0], minlength=len(founders)) / np.maximum(sizes, 1)

    suggested = _largest({type_: [heads[name] for name in names] for type_, names in suggested_types(heads).items()})
    found = defaultdict(list, {name: [members] for name, members in suggested.items()})
    held = np.array([np.zeros(len(founders)), *map(shares, suggested.values())])  # [1 + suggested, groups]
    named = shares(_union([*known.values(), *suggested.values()])) > ALIKE
    for group in np.argsort(-sizes, kind="stable")[:MOST_TYPES].tolist():
        members, most = np.flatnonzero(group_of == group), held[:, group].max()
        if most >= ALIKE and most >= held[:, group].sum() * 0.99:  # a film with nothing but a year is still a film
            found[list(suggested)[held[:, group].argmax() - 1]].append(members)
        elif not named[group] and plain_words(founders[group]) not in IS_A:
            found[_thing_with(founders[group])].append(heads[founders[group]])
    return found


def _thing_with(relation: str) -> str:
    """
    >>> _thing_with("hasPrice"), _thing_with("imports"), _thing_with("located_in")
    ('thing with price', "thing with 'imports'", "thing with 'located in'")
    """
    return f"thing with {tail_noun(relation, whole=True) or repr(plain_words(relation))}"
