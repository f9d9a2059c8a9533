"""What a checked query is about, and its answer as entities and as routes through the graph."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from typing import NamedTuple, cast

import numpy as np

from walktalk.graph import Graph, Route
from walktalk.graph.arrays import Ints, is_in
from walktalk.graph.relations import directed, inverse
from walktalk.graph.routes import reversed_edge
from walktalk.query.limits import MAX_ROWS
from walktalk.query.plan import Aggregate, All, Compare, Constant, Follow, Hops, Plan
from walktalk.query.result import Result
from walktalk.talk.answers.traits import is_itself


class Leg(NamedTuple):
    """A way to a query's answers: from these entities, along these directed relations."""

    starts: Sequence[int]
    relations: Sequence[int]


def parts_of(part: object) -> Iterator[object]:
    """A plan and everything in it, however deep."""
    waiting = [part]
    while waiting:
        if isinstance(part := waiting.pop(), tuple):
            waiting += reversed(part)
        elif (names := _inner_fields(cast(Hashable, type(part)))) is not None:
            yield part
            waiting += [getattr(part, name) for name in reversed(names)]


@cache
def _inner_fields(kind: type) -> list[str] | None:
    return [field.name for field in fields(kind) if field.compare] if is_dataclass(kind) else None


def named_in(plan: Plan | Compare) -> set[int]:
    """The entities that a query or a comparison names, as its start or in a condition."""
    return {entity for part in parts_of(plan) if isinstance(part, Constant) for entity in part.entities}


def is_about_named(plan: Plan) -> bool:
    """Whether a query asks for facts of named things, with no filter, total or ranking."""
    return bool(plan.entities) and plan.where is None and _is_unranked(plan)


def is_lookup(plan: Plan) -> bool:
    """Whether a query follows one path from one name: "Who directed Ponyo?", "Which films did Miyazaki direct?"."""
    if len(plan.show) != 1 or not isinstance(plan.show[0], Follow) or not _is_unranked(plan):
        return False
    if plan.entities:
        return plan.where is None and len(plan.entities) == 1 and bool(plan.path or plan.show[0].hops)
    return isinstance(plan.where, Compare) and _is_equality(plan.where)


def _is_unranked(plan: Plan) -> bool:
    return plan.shape == "things" and not (plan.order or plan.limit or plan.offset)


def _is_equality(test: object) -> bool:
    return (
        isinstance(test, Compare)
        and test.operator == "is"
        and isinstance(test.value, Follow)
        and all(isinstance(operand, Constant) for operand in test.operands)
    )


def answers_of(graph: Graph, result: Result) -> Ints:
    """The entities that answer a question: the values that it shows, or else its things. For a count, the set."""
    plan = result.plan
    if plan.shape == "ask":
        return result.entities if result.verdict else result.entities[:0]
    if (counted := _counted(plan)) and (relations := _relations(graph, counted)):
        ends: Ints = graph.edge_tail[follow(graph, Leg(result.entities.tolist(), relations))[:, -1]]
        if result.rows == [[len(ends)]]:
            return ends
    if plan.shape == "totals" or any(map(is_itself, plan.show)):
        return result.entities
    shown = dict.fromkeys(node for row in result.cell_entities for node in row if node is not None)
    return np.array(list(shown), dtype=np.int64) if shown else result.entities


def _counted(plan: Plan) -> Hops:
    """The path whose ends a query counts, if that is all that it shows."""
    count = plan.show[0] if len(plan.show) == 1 else None
    if not isinstance(count, Aggregate) or count.function != "count" or count.where:
        return ()
    if not isinstance(count.value, Follow) or not (plan.shape == "totals" or is_about_named(plan)):
        return ()
    return (*(count.over.hops if count.over else ()), *count.value.hops)


def routes_of(graph: Graph, result: Result, answers: Ints) -> tuple[list[Route], list[Route]]:
    """A route to each answer, in their order, and the routes to them from the query's further names.

    Where no name leads to the answers, each has the cited facts that it is part of.
    """
    place = {entity: at for at, entity in enumerate(answers[:MAX_ROWS].tolist())}
    best: dict[int, Route] = {}
    further: list[Route] = []

    def add(end: int, route: Route) -> None:
        if best.setdefault(end, route) != route:
            further.append(route)

    for inwards, onwards in _legs(graph, result.plan):
        routes = _walked(graph, inwards, result.entities, onwards)
        routes = routes[is_in(graph.edge_tail[routes[:, -1]], answers[:MAX_ROWS])]
        for end, route in zip(graph.edge_tail[routes[:, -1]].tolist(), routes.tolist(), strict=True):
            add(end, tuple(route))
    if not best:
        for edge in result.evidence.edges:
            if (end := int(graph.edge_tail[edge])) not in place:
                end, edge = graph.head(edge), reversed_edge(graph, edge)
            if end in place:
                add(end, (edge,))
    return [best[end] for end in sorted(best, key=place.__getitem__)], further


def _legs(graph: Graph, plan: Plan) -> Iterator[tuple[Leg | None, list[int]]]:
    """The ways from the query's names to its things, if any, each with the relations from those to the answers."""
    inwards: list[Leg] = []
    if path := _relations(graph, plan.path):
        inwards.append(Leg([entity for given in plan.entities for entity in given.entities], path))
    for test in plan.where.tests if isinstance(plan.where, All) else (plan.where,):
        if isinstance(test, Compare) and isinstance(test.value, Follow) and _is_equality(test):
            given = [operand for operand in test.operands if isinstance(operand, Constant)]
            starts = [e for own in given for e in own.entities or graph.find_any_case(str(own.given))]
            inwards.append(Leg(starts, [inverse(r) for r in reversed(_relations(graph, test.value.hops) or ())]))
    inwards = [leg for leg in inwards if leg.relations and (plan.at is None or len(leg.relations) == 1)]
    shown = [_counted(plan), *(value.hops for value in plan.show if isinstance(value, Follow))]
    if any(map(is_itself, plan.show)) or not any(shown):
        yield from ((leg, []) for leg in inwards)
        return
    for hops in shown:
        if (onwards := _relations(graph, hops)) and (plan.at is None or len(onwards) == 1):
            yield (inwards[0] if inwards else None), onwards


def _walked(graph: Graph, inwards: Leg | None, things: Ints, onwards: Sequence[int]) -> Ints:
    """Routes that pass through `things` and no others, since a condition may have ruled some out."""
    if inwards is None:
        return follow(graph, Leg(things.tolist(), onwards))
    first = follow(graph, inwards)
    first = first[is_in(graph.edge_tail[first[:, -1]], things)]
    if not onwards:
        return first
    middles = graph.edge_tail[first[:, -1]]  # sorted
    second = follow(graph, Leg(middles.tolist(), onwards))
    return np.hstack([first[middles.searchsorted(graph.heads(second[:, 0]))], second])


def _relations(graph: Graph, hops: Hops) -> list[int] | None:
    """A path as directed relations, unless a step is more than an edge."""
    if any(hop.where or hop.repeat or hop.qualifier or hop.name not in graph.relations for hop in hops):
        return None
    if any(hop.of for hop in hops[:-1]):
        return None
    return [directed(graph.relations.index(hop.name), hop.backwards) for hop in hops]


def follow(graph: Graph, leg: Leg) -> Ints:
    """One route to each entity that a leg leads to: [entities, hops]."""
    ends = np.array(leg.starts, dtype=np.int64)
    routes = np.zeros((len(ends), 0), dtype=np.int64)
    for relation in leg.relations:
        edges, owners = graph.all_edges(ends)
        fits = graph.edge_relation[edges] == relation
        ends, firsts = np.unique(graph.edge_tail[edges[fits]], return_index=True)
        routes = np.c_[routes[owners[fits][firsts]], edges[fits][firsts]]
    return routes
