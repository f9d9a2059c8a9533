"""Readable types for entities that the source gives none, from the relations that they take part in.

Every type says only what the facts show, and an entity may get several:

1. A fact such as (Ponyo, is a, film) names a type outright.
2. What a relation points at has the relation's noun: the tails of `directed_by` are directors.
3. Entities that have the same relations form a group. It is named for what those relations suggest, or else for the
   commonest of them: "thing with price".
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints, distinct, run_starts
from walktalk.graph.facts import EdgesByRelation
from walktalk.graph.graph import Graph
from walktalk.graph.groups import ALIKE, Groups
from walktalk.graph.kinds.decide import TRUTHS
from walktalk.graph.kinds.parsed import Mask
from walktalk.graph.nouns import IS_A, SUBCLASS_OF, plain_words, suggested_types, tail_noun
from walktalk.graph.relations import directed, is_backwards, is_forwards
from walktalk.graph.spill import slices

MOST_TYPES = 100  # of each of the three sorts; the largest are kept
LONGEST_NAME = 60  # bytes; a relation whose tails are longer on average leads to prose

Pairs = dict[str, tuple[Ints, Ints]]  # the heads and the tails of each relation's facts
Parts = Mapping[str, list[Ints]]  # for each type, the sorted sets of entities that make it up
_Steps = dict[Hashable, tuple[object, Any]]  # by a name and the ids of inputs: those inputs, and the result
_NO_FACTS = np.zeros((0, 3), dtype=np.int64)
T = TypeVar("T")


class _Evidence(NamedTuple):
    """What one relation's facts show, of those that leave untyped entities."""

    heads: Ints  # distinct
    role: str | None  # what its tails are called, if they are things
    tails: Ints  # the distinct untyped ones, if it has a role
    pairs: tuple[Ints, Ints] | None  # the ends of its facts, if it states types


class Induction:
    """`types` has the sorted members of each type, the largest type first.

    An `earlier` one is of the same graph before an edit, and `facts` [n, 3] are those edited ones that leave untyped
    entities. Then only their relations are read, and any step whose arrays are the same as before is not repeated.
    """

    def __init__(
        self, graph: Graph, untyped: Mask, is_subject: Mask, earlier: "Induction | None" = None, facts: Ints = _NO_FACTS
    ) -> None:
        leaving = untyped & is_subject
        grouped = EdgesByRelation(graph, np.flatnonzero(leaving), leaving)
        evidence: dict[int, _Evidence] = dict(earlier._evidence) if earlier else {}
        for relation in directed(distinct(facts[:, 1])).tolist() if earlier else grouped.relations:
            before = evidence.pop(relation, None)
            if is_forwards(relation) and len((rows := grouped.of(relation))[0]):
                evidence[relation] = _evidence(graph, graph.relation_name(relation), *rows, untyped, before)
        del grouped
        self._evidence: dict[int, _Evidence] = dict(sorted(evidence.items()))
        heads, edited = {relation: own.heads for relation, own in evidence.items()}, distinct(facts[:, 0])
        self._groups: Groups = earlier._groups.after(graph, heads, edited) if earlier else Groups.of(graph.size, heads)
        self._steps: _Steps = {}
        self._earlier_steps: _Steps = earlier._steps if earlier else {}
        self.types = self._types(graph)
        self._earlier_steps = {}

    def _step(self, name: Hashable, inputs: Iterable[object], work: Callable[[], T]) -> T:
        """The result of some work, which is the earlier one if that had the very same objects for inputs."""
        held = tuple(inputs)  # for as long as their ids are in a key
        key = name, *map(id, held)
        self._steps[key] = self._steps.get(key) or self._earlier_steps.get(key) or (held, work())
        found: T = self._steps[key][1]
        return found

    def _types(self, graph: Graph) -> dict[str, Ints]:
        pairs = {graph.relation_name(relation): own.pairs for relation, own in self._evidence.items() if own.pairs}
        stated = self._step("stated", pairs.values(), lambda: self._largest(_stated_types(graph, pairs)))
        roles, found = defaultdict[str, list[Ints]](list), defaultdict[str, list[Ints]](list)
        for own in self._evidence.values():
            if own.role:
                roles[own.role].append(own.tails)
        by_role = self._largest(roles)
        for types in (stated, by_role, self._largest(self._group_types(graph, stated | by_role))):
            for name, members in types.items():
                found[name].append(members)
        return self._largest(found, 3 * MOST_TYPES)

    def _largest(self, parts: Parts, most: int = MOST_TYPES) -> dict[str, Ints]:
        types = {name: self._step("union", own, partial(_union, own)) for name, own in parts.items()}
        largest = sorted(types, key=lambda name: -len(types[name]))[:most]
        return {name: types[name] for name in largest if len(types[name])}

    def _group_types(self, graph: Graph, known: Mapping[str, Ints]) -> Parts:
        """Types for the groups of entities that share relations, unless most of a group has a type already."""
        groups, heads = self._groups, {graph.relation_name(at): own.heads for at, own in self._evidence.items()}

        def shares(*sets: Ints) -> NDArray[np.float64]:
            return self._step("shares", (groups, *sets), lambda: groups.shares(*sets))

        typical = self._step(("typical", *heads), (), lambda: suggested_types(heads))
        suggested = self._largest({type_: [heads[name] for name in names] for type_, names in typical.items()})
        found = defaultdict(list, {name: [members] for name, members in suggested.items()})
        held = np.array([np.zeros(len(groups.sizes)), *map(shares, suggested.values())])  # [1 + suggested, groups]
        named = shares(*known.values(), *suggested.values()) > ALIKE
        for group in np.argsort(-groups.sizes, kind="stable")[:MOST_TYPES].tolist():
            most, founder = held[:, group].max(), graph.relation_name(groups.founders[group])
            if most >= ALIKE and most >= held[:, group].sum() * 0.99:  # a film with nothing but a year is still a film
                members = self._step(("members", group), [groups], partial(groups.members, group))
                found[list(suggested)[held[:, group].argmax() - 1]].append(members)
            elif not named[group] and plain_words(founder) not in IS_A:
                found[thing_with(founder)].append(heads[founder])
        return found


def _evidence(graph: Graph, name: str, heads: Ints, edges: Ints, untyped: Mask, before: _Evidence | None) -> _Evidence:
    """An array that is equal to the one `before` is that very one."""
    tails, states_types = graph.edge_tail.take(edges), plain_words(name) in IS_A | SUBCLASS_OF
    role = noun if (noun := tail_noun(name)) and _leads_to_things(graph, edges) else None
    holders, things = heads[run_starts(heads)], distinct(tails if role else tails[:0])
    things = things[untyped.take(things)]
    if before:
        holders = before.heads if np.array_equal(holders, before.heads) else holders
        things = before.tails if np.array_equal(things, before.tails) else things
    return _Evidence(holders, role, things, (heads, tails) if states_types else None)


def subjects(graph: Graph) -> Mask:
    """[entities]: those that are the head of some fact."""
    found = np.zeros(graph.size, dtype=bool)
    for part in slices(len(graph.edge_tail), 4):
        found[graph.edge_tail[part][is_backwards(graph.edge_relation[part])]] = True
    return found


def _union(sets: list[Ints]) -> Ints:
    return sets[0] if len(sets) == 1 else distinct(np.concatenate(sets))


def _leads_to_things(graph: Graph, edges: Ints) -> bool:
    """Whether these edges end in names, and not in values or prose."""
    edges = edges[:: max(1, len(edges) // 200)]
    names = graph.names.take(graph.edge_tail[edges])
    values = graph.edge_value[edges] | np.array([name.lstrip("$€£¥(-+")[:1].isdigit() for name in names])
    if all(name.lower() in TRUTHS for name in names):
        return False
    return bool(values.mean() < 0.5 and sum(map(len, names)) <= LONGEST_NAME * len(names))


def _stated_types(graph: Graph, pairs: Pairs) -> Parts:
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


def thing_with(relation: str) -> str:
    """
    >>> thing_with("hasPrice"), thing_with("imports"), thing_with("located_in")
    ('thing with price', "thing with 'imports'", "thing with 'located in'")
    """
    return f"thing with {tail_noun(relation, whole=True) or repr(plain_words(relation))}"
