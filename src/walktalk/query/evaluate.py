"""The value of an expression, and the truth of a condition, for every row at once."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from walktalk.graph.arrays import Ints
from walktalk.query import calculate, compare
from walktalk.query.evidence import Citations, gathered, no_proof, only, together
from walktalk.query.names import problem
from walktalk.query.plan import (
    Aggregate,
    All,
    AnyOf,
    Arithmetic,
    Compare,
    Constant,
    DatePart,
    Expression,
    Follow,
    Hops,
    Not,
    Subquery,
    Test,
    aggregates_in,
    paths_in,
    reads_qualifiers,
)
from walktalk.query.repetition import all_rows_from, leading_to
from walktalk.query.rows import Groups, Rows, bind, named, sort_keys
from walktalk.query.traversal import STATEMENTS, STEP_COST, Traversal, any_of_each, with_statements
from walktalk.query.values import MISSING, Truth, Values, first_of_each, flags, numbered

FEW = 4  # starts that may each follow a repeated step to its end, in a condition
TRACED = 2000  # facts under a repeated step, above which only one thing's route is cited


class Evaluator(Traversal):
    asking = False  # in a yes or no, the lack of any fact is unknown; in a filter, that nothing points here is a fact

    @abstractmethod
    def subquery(self, expression: Subquery) -> Values:
        """All the values of a sub-query's column."""

    def value(self, expression: Expression, rows: Rows) -> Values:
        """One value for each row, in which the expression's paths are bound."""
        match expression:
            case Follow():
                return rows.bound[with_statements(expression.hops)]
            case Constant():
                return Values(numbers=np.full(len(rows), expression.low))
            case Arithmetic():
                self.spend(len(rows))
                return calculate.arithmetic(expression, [self.value(part, rows) for part in expression.operands])
            case DatePart():
                return calculate.date_part(expression, self.value(expression.date, rows), self.now)
            case Subquery():
                return self._single_value(expression, len(rows))
        if expression.over is not None:
            return self._aggregate_along(expression, expression.over.hops, rows)
        assert rows.groups is not None
        if expression not in rows.groups.computed:
            rows.groups.computed[expression] = self._aggregate_across(expression, rows.groups)
        return rows.groups.computed[expression].take(rows.origins)

    def _single_value(self, expression: Subquery, size: int) -> Values:
        values = self.subquery(expression)
        there = np.flatnonzero(values.present())
        if (count := len(first_of_each(values.identity()[there]))) > 1:
            message = f"gives {count:,} different values where one is needed; take their minimum or maximum"
            raise problem(expression.place, message)
        return values.take(np.full(size, there[0] if len(there) else MISSING))

    def things(
        self, owners: Ints, things: Values, where: Test | None, each_statement: bool
    ) -> tuple[Ints, Values, Truth]:
        """Filter things that a path reached, by any number of facts each. An owner keeps each thing once or, where
        qualifiers are yet to be read, once for each statement. The truth is that of `where` before any were dropped."""
        if each_statement or reads_qualifiers(where):
            each = self.statements(things)
            owners, things = owners[each.owners], each.values
        truth = Truth(np.ones(len(things), bool), np.zeros(len(things), bool))
        if where is not None:
            truth = self.test_things(where, things)
            things = replace(things, proof=together(things.proof, truth.proof))
            truth = replace(truth, proof=things.proof)
            kept: Ints = np.flatnonzero(truth.true)
            owners, things = owners[kept], things.take(kept)
        if things.statements is not None and not each_statement:
            kept = first_of_each(owners, things.cells()[1] if things.entities is None else things.entities)
            owners, things = owners[kept], things.take(kept)
        return owners, things, truth

    def _aggregate_along(self, expression: Aggregate, hops: Hops, rows: Rows) -> Values:
        keys = rows.groups.keys if rows.groups else ()
        start = max((key for key in keys if hops[: len(key)] == key), key=len, default=())
        starts, numbers = rows.bound[start], None
        if starts.entities is not None and len(starts) > STEP_COST and not reads_qualifiers(expression.over):
            numbers, firsts = numbered(starts.entities)  # rows may repeat a thing: work it out once
            starts = starts.take(firsts)
        each_statement = reads_qualifiers(expression.value)
        each_fact = each_statement or reads_qualifiers(expression.where)
        reached = self.follow(starts, with_statements(hops)[len(start) :], each_fact)
        owners, things, _ = self.things(reached.owners, reached.values, expression.where, each_statement)
        result = self._aggregate(expression, Rows.of(things), things, owners, len(starts), not each_statement)
        if self.asking and result.numbers is not None:  # a count of 0 shows nothing where no fact is known
            result = replace(
                result, numbers=np.where(reached.lacking & ~flags(len(starts), reached.owners), np.nan, result.numbers)
            )
        result = replace(result, proof=together(result.proof, only(reached.refusals, ~flags(len(starts), owners))))
        return result if numbers is None else result.take(numbers)

    def _aggregate_across(self, expression: Aggregate, groups: Groups) -> Values:
        members, owners = groups.members, groups.group_of
        if expression.where is not None:
            truth = self.test(expression.where, members)
            things = replace(members.bound[()], proof=together(members.bound[()].proof, truth.proof))
            kept: Ints = np.flatnonzero(truth.true)
            members, owners = replace(members, bound={**members.bound, (): things}).take(kept), owners[kept]
        if (np.diff(members.origins) == 0).any():
            # A thing with several values to group by can fall into one group twice. It counts once, or once for each
            # related thing that the aggregate reads.
            read = (members.nearest(with_statements(hops))[0] for hops in paths_in(expression.value))
            keys = [key for values in read for key in (values.rows, values.statements) if key is not None]
            kept = first_of_each(owners, members.origins, *keys)
            members, owners = members.take(kept), owners[kept]
        things = members.bound[()]
        return self._aggregate(expression, members, things, owners, groups.count, things.statements is None)

    def _aggregate(
        self, expression: Aggregate, rows: Rows, things: Values, owners: Ints, size: int, different: bool
    ) -> Values:
        rows, sources = bind(self, rows, paths_in(expression.value))
        values, owners = self.value(expression.value, rows), owners[sources]
        if things.proof is not no_proof:
            values = replace(values, proof=together(things.take(sources).proof, values.proof))
        if expression.function in ("minimum", "maximum"):
            keys, _ = sort_keys(self, values, descending=expression.function == "maximum")
            winners = values.take(calculate.least_of_each(keys, owners, size))
            return replace(winners, proof=together(winners.proof, gathered(values.proof, owners)))
        counts_things = (
            isinstance(expression.value, Follow) and not expression.value.hops and values.entities is not None
        )
        return calculate.aggregated(expression, values, owners, size, different and counts_things)

    def test_things(self, test: Test, things: Values) -> Truth:
        return self.test(test, Rows.of(things))

    def test(self, test: Test, rows: Rows) -> Truth:
        match test:
            case All():
                return compare.both([self.test(part, rows) for part in test.tests])
            case AnyOf():
                return compare.either([self.test(part, rows) for part in test.tests])
            case Not():
                return compare.negated(self.test(test.test, rows))
        if isinstance(test.value, Follow) and not paths_in(*test.operands) and not aggregates_in(*test.operands):
            starts, hops = rows.nearest(with_statements(test.value.hops))
            truth = self._any_along(starts, hops, lambda values: self._compare(test, values, Rows.of(values)))
        else:
            bound, sources = bind(self, rows, paths_in(test))
            truth = self._compare(test, self.value(test.value, bound), bound)
            truth = truth if len(bound) == len(rows) else any_of_each(truth, sources, len(rows))
        closed = test.operator == "has" or any(hop.backwards or hop.repeat for hops in paths_in(test) for hop in hops)
        return replace(truth, false=~truth.true) if closed and not self.asking else truth

    def _any_along(self, starts: Values, hops: Hops, test: Callable[[Values], Truth]) -> Truth:
        """Whether a path leads to any value that passes. Each entity on the way is tested once, however many starts
        reach it, so the cost is that of the facts and not of the routes."""
        if not hops:
            return test(starts)
        if hops[0].repeat and len(starts) > FEW and not self.asking:
            return self._any_under_repetition(starts, hops, test)
        reached, rest = self.step(starts, hops[0]), hops[1:]
        values = reached.values
        if rest and rest[0] != STATEMENTS and not rest[0].qualifier and len(values) > STEP_COST:
            numbers, firsts = numbered(values.nodes())
            truth = self._any_along(Values(values.nodes()[firsts]), rest, test).take(numbers)
        else:
            truth = self._any_along(replace(values, proof=no_proof), rest, test)
        truth = any_of_each(replace(truth, proof=together(values.proof, truth.proof)), reached.owners, len(starts))
        return Truth(
            truth.true, truth.false & ~reached.lacking, together(truth.proof, only(reached.refusals, ~truth.true))
        )

    def _any_under_repetition(self, starts: Values, hops: Hops, test: Callable[[Values], Truth]) -> Truth:
        """Many starts may each reach nearly everything. So test all that any of them reaches, once, and work back."""
        hop, column = hops[0], hops[0].column
        assert column is not None
        rows = all_rows_from(starts.nodes(), column, partial(self.repeated_rows, hop), self.graph.size)
        ends = Values(np.unique(column.nodes[rows]))
        kept = self.narrowed(ends, self.follow(ends, ()), hop).values
        passing = kept.nodes()[self._any_along(kept, hops[1:], test).true]
        true = np.isin(starts.nodes(), leading_to(passing, column.owners[rows], column.nodes[rows]))

        def cite(places: Ints, citations: Citations) -> None:
            if citations.full or len(rows) > TRACED:  # tracing each route would cost more than the answer
                citations.sampled |= len(places) > (not citations.full)
                places = places[: int(not citations.full)]
            for first in range(0, len(places), FEW):
                few = replace(starts, proof=no_proof).take(places[first : first + FEW])
                self._any_along(few, hops, test).proof(np.arange(len(few)), citations)

        return Truth(true, ~true, cite)

    def _compare(self, test: Compare, values: Values, rows: Rows) -> Truth:
        self.spend(len(values))
        if test.operator == "has":
            return Truth(values.present(), np.zeros(len(values), bool), values.proof)
        if test.operator == "between":
            ends = zip(("at_least", "at_most"), test.operands, strict=True)
            return compare.both([self._compare(Compare(test.value, name, (end,)), values, rows) for name, end in ends])
        other, kind = test.operands[0], test.value.kind
        if isinstance(other, Constant):
            constants = [operand for operand in test.operands if isinstance(operand, Constant)]
            if kind != "link" and not (kind == "text" and all(isinstance(own.given, str) for own in constants)):
                cells = len(values.column) if kind == "text" and values.column else len(values)
                self.work += cells * len(constants) // 10  # a pass over the values for each constant
                self.spend(0)
            values = named(self, values) if test.operator in compare.TEXT_TESTS else values
            return compare.with_constants(values, test.operator, constants)
        if isinstance(other, Subquery) and test.operator == "is":
            return compare.among(values, self.subquery(other), kind)
        return compare.with_values(values, test.operator, self.value(other, rows), kind)
