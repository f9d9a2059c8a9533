"""A filter that names an entity, such as "whose author is X", need only test the things at the end of X's own edges."""

from dataclasses import dataclass

import numpy as np

from walktalk.graph import Graph
from walktalk.graph.arrays import Ints, distinct
from walktalk.graph.relations import inverse
from walktalk.graph.scope import Scope
from walktalk.query.limits import MAX_EVIDENCE
from walktalk.query.plan import All, AnyOf, Compare, Constant, Follow, Not, Plan, Test, aggregates_in, paths_in

CITED = MAX_EVIDENCE + 1  # if nothing matches, the first members are cited, and one more shows that they are a sample


@dataclass(frozen=True)
class Candidates:
    """Members of a type, among which are all that can meet a query's `where`."""

    entities: Ints  # sorted
    considered: int  # all the members
    undecided: int  # all the members that lack the named relation, where that leaves `where` unknown


def candidates(graph: Graph, plan: Plan, scope: Scope | None) -> Candidates | None:
    """None if every member must be tested. Testing the candidates alone gives the same rows and the same evidence."""
    if plan.of is None or plan.entities or plan.where is None:
        return None
    if scope is not None and not (scope.any_type and scope.relations.all()):
        return None
    members, parts = graph.schema.members(plan.of), _conjuncts(plan.where)
    if len(members) <= 2 * CITED or not all(map(_is_local, parts)):
        return None
    found = [own for part in parts if (own := _meeting(graph, plan.of, part)) is not None]
    # Whether a member with no such fact is false or unknown depends on the other parts, so they must be tested on it.
    found = [(entities, lacking) for entities, lacking in found if not lacking or len(parts) == 1]
    if not found:
        return None
    entities, lacking = min(found, key=lambda own: len(own[0]))
    entities = entities[graph.schema.is_member(plan.of)[entities]].astype(members.dtype)
    return Candidates(distinct(np.concatenate([members[:CITED], entities])), len(members), lacking)


def _conjuncts(test: Test) -> list[Test]:
    return [part for own in test.tests for part in _conjuncts(own)] if isinstance(test, All) else [test]


def _meeting(graph: Graph, of: str, test: Test) -> tuple[Ints, int] | None:
    """For "is X": the entities that may meet it, and the number of the type's members for which it is unknown."""
    if not (isinstance(test, Compare) and test.operator == "is" and isinstance(test.value, Follow)):
        return None
    constants = [operand for operand in test.operands if isinstance(operand, Constant)]
    if test.value.kind != "link" or len(constants) < len(test.operands):
        return None
    named = np.array([entity for constant in constants for entity in constant.entities], np.int64)
    if not test.value.hops:
        return named, 0
    [hop] = test.value.hops
    if hop.column is None or hop.column.relation is None or hop.column.property.type != of:
        return None
    lacking = 0 if hop.backwards else graph.schema.types[of].count - hop.column.property.owners
    return graph.edge_tail[graph.edges_along(named, inverse(hop.column.relation))[0]], lacking


def _is_local(test: Test) -> bool:
    """Whether a thing's evidence for it is the same whichever other things are tested.

    That is not so for a longer path or an aggregate, whose work is shared among the things.
    """
    match test:
        case All() | AnyOf():
            return all(map(_is_local, test.tests))
        case Not():
            return _is_local(test.test)
    paths = paths_in(test)
    hops = [hop for path in paths for hop in path]
    if aggregates_in(test) or any(len(path) > 1 for path in paths) or any(hop.repeat or hop.where for hop in hops):
        return False
    is_plain = isinstance(test.value, Follow) and len(paths) == 1
    return is_plain or not any(hop.column is None or hop.column.property.many for hop in hops)
