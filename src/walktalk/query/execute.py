"""Running a checked query: choose the things, filter, group, order, limit, and show."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from walktalk.graph import Graph
from walktalk.graph.arrays import Ints
from walktalk.graph.scope import Scope
from walktalk.query.calculate import least_of_each
from walktalk.query.candidates import candidates
from walktalk.query.evaluate import Evaluator
from walktalk.query.evidence import Proof, gathered, no_proof, through, together
from walktalk.query.plan import Follow, Plan, Sort, Subquery, aggregates_in, paths_in, reads_qualifiers
from walktalk.query.rows import Groups, Rows, bind, shared, sort_keys
from walktalk.query.scope import visible
from walktalk.query.traversal import STATEMENTS, with_statements
from walktalk.query.values import Floats, Truth, Values, first_of_each, flags, numbered, pick


@dataclass(frozen=True)
class Selection:
    """The things that a query is about."""

    things: Values
    truth: Truth  # of `where`, for each thing that was tested; those that evidence may cite come first
    considered: int  # things before `where`, tested or not
    undecided: int  # of them, those for which it is unknown
    lacking: bool  # the query's own path lacked a fact


@dataclass(frozen=True)
class Table:
    columns: list[Values]
    proof: Proof
    entities: Ints  # behind the rows, with repeats


class Executor(Evaluator):
    """Runs one query, with its sub-queries."""

    def __init__(self, graph: Graph, scope: Scope | None, now: datetime) -> None:
        super().__init__(graph, scope, now)
        self._subqueries: dict[int, Values] = {}

    @contextmanager
    def running(self, plan: Plan) -> Iterator[None]:
        outer = self.at, self.asking
        self.at, self.asking = plan.at, False
        yield
        self.at, self.asking = outer

    def subquery(self, expression: Subquery) -> Values:
        known = self._subqueries
        if id(expression) not in known:
            with self.running(expression.plan):
                table = self.table(expression.plan, self.select(expression.plan).things)
            known[id(expression)] = replace(table.columns[0], proof=table.proof)
        return known[id(expression)]

    def select(self, plan: Plan) -> Selection:
        used = (*plan.show, *plan.group, plan.having, plan.ask, *(sort.value for sort in plan.order))
        each_statement = reads_qualifiers(*used)
        few = candidates(self.graph, plan, self.scope)
        things, lacking = Values(self._starts(plan) if few is None else few.entities), False
        hops = with_statements(plan.path)
        for number, hop in enumerate(hops, 1):
            reached = self.step(things, hop)
            things, lacking = reached.values, lacking or bool(reached.lacking.any())
            if number < len(hops):
                if STATEMENTS not in (hop, hops[number]):
                    things = things.take(first_of_each(things.nodes()))
            elif hop.kind in ("link", "text") and not each_statement and not reads_qualifiers(plan.where):
                things = things.take(first_of_each(things.identity()))  # equal numbers all stay, to be summed
        if plan.path and plan.of is not None:
            things = things.take(np.flatnonzero(pick(self.schema.is_member(plan.of), things.nodes(), False)))
        _, things, truth = self.things(np.zeros(len(things), np.int64), things, plan.where, each_statement)
        considered = len(truth.true) if few is None else few.considered
        undecided = few.undecided if few is not None and few.undecided else int(truth.unknown().sum())
        return Selection(things, truth, considered, undecided, lacking)

    def _starts(self, plan: Plan) -> Ints:
        if plan.entities:
            return np.array(list(dict.fromkeys(entity for given in plan.entities for entity in given.entities)))
        things = self.schema.members(plan.of)
        if plan.of is None:  # every entity that has a type, which leaves out the values
            typed = np.concatenate([things[:0], *map(self.schema.members, self.schema.types)])
            things = things[flags(len(things), typed)]
        self.spend(len(things))
        return things if self.scope is None else things[visible(self.scope, things)]

    def ask(self, plan: Plan, things: Values) -> Truth:
        assert plan.ask is not None
        self.asking = True
        if any(part.over is None for part in aggregates_in(plan.ask)):
            return self.test(plan.ask, self._groups(plan, things)[0])
        truth = self.test_things(plan.ask, things)
        return replace(truth, proof=together(things.proof, truth.proof))

    def table(self, plan: Plan, things: Values) -> Table:
        rows, proof = (Rows.of(things), things.proof) if plan.shape == "things" else self._groups(plan, things)
        shown = list(paths_in(*plan.show))
        if plan.distinct:
            rows, _ = bind(self, rows, shown, paths_in(*(sort.value for sort in plan.order)))
        if plan.order:  # a path that is both shown and sorted by is about the same related thing
            sorted_by = list(paths_in(*(sort.value for sort in plan.order)))
            rows, _ = bind(self, rows, shared(sorted_by, shown), (*shown, *sorted_by))
        rows, ranking = self._ordered(plan, rows)
        rows, sources = bind(self, rows, shown)
        columns = [self.value(expression, rows) for expression in plan.show]
        proof = together(*(column.proof for column in columns), through(proof, rows.origins), through(ranking, sources))
        if rows.groups is None:
            return Table(columns, proof, things.nodes()[rows.origins])
        members, kept = rows.groups.members, flags(rows.groups.count, rows.origins)
        return Table(columns, proof, members.bound[()].nodes()[kept[rows.groups.group_of]])

    def _groups(self, plan: Plan, things: Values) -> tuple[Rows, Proof]:
        """A row for each group that meets `having`, and the proof of every group. With no `group`, all are in one."""
        members = Rows(np.arange(len(things)), {(): things})
        if not plan.group:
            return Rows(np.arange(1), {}, Groups(members, np.zeros(len(things), np.int64), 1)), no_proof
        used = (*plan.show, plan.having, *(sort.value for sort in plan.order))
        inner = [
            part
            for aggregate in aggregates_in(*used)
            if aggregate.over is None
            for part in (aggregate.value, aggregate.where)
        ]
        members, _ = bind(self, members, paths_in(*plan.group), paths_in(*inner, *used))
        keys = [self.value(expression, members) for expression in plan.group]
        group_of, firsts = numbered(*(key.identity() for key in keys))
        paths = tuple(key.hops for key in plan.group if isinstance(key, Follow) and key.kind == "link")
        leaders = {hops: replace(values.take(firsts), proof=no_proof) for hops, values in members.bound.items()}
        rows = Rows(np.arange(len(firsts)), leaders, Groups(members, group_of, len(firsts), paths))
        proof = gathered(together(*(key.proof for key in keys)), group_of)
        kept = np.ones(len(rows), bool)
        if plan.limit is not None:  # "the commonest city" is never "no city"
            kept = np.logical_or.reduce([key.present()[firsts] for key in keys])
        if plan.having is not None:
            truth = self.test(plan.having, rows)
            kept, proof = kept & truth.true, together(proof, truth.proof)
        return rows.take(np.flatnonzero(kept)), proof

    def _sort_key(self, sort: Sort, rows: Rows) -> tuple[Floats, Proof]:
        """A row with several values is sorted by the one that comes first."""
        bound, sources = bind(self, rows, paths_in(sort.value))
        values = self.value(sort.value, bound)
        keys, _ = sort_keys(self, values, sort.descending)
        if len(bound) == len(rows):
            return keys, values.proof
        best = least_of_each(keys, sources, len(rows))
        return pick(keys, best, np.inf), through(values.proof, best)

    def _ordered(self, plan: Plan, rows: Rows) -> tuple[Rows, Proof]:
        """Sort, leave out repeats, and cut. The proof is of the values that ranked each row."""
        if not (plan.order or plan.distinct or plan.limit or plan.offset):
            return rows, no_proof
        self.spend(len(rows))
        ranked = [self._sort_key(sort, rows) for sort in plan.order]
        keys = [key for key, _ in ranked]
        end = None if plan.limit is None else plan.offset + plan.limit
        index = np.arange(len(rows))
        if keys and end is not None:  # what has no value is neither the first nor the last
            index = np.flatnonzero(np.isfinite(keys[0]))
            if end < len(index) and not plan.distinct:
                first = keys[0][index]
                index = index[first <= np.partition(first, end - 1)[end - 1]]
        if keys:
            index = index[np.lexsort([key[index] for key in reversed(keys)])]
        if plan.distinct:
            index = index[first_of_each(*(self.value(column, rows).identity()[index] for column in plan.show))]
        kept = np.zeros(len(index), bool)
        kept[plan.offset : end] = True
        if keys and plan.ties and kept.any():
            for edge in index[kept][[0, -1]].tolist():
                kept |= np.logical_and.reduce([key[index] == key[edge] for key in keys])
        index = index[kept]
        return rows.take(index), through(together(*(proof for _, proof in ranked)), index)
