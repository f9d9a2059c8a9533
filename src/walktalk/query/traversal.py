"""Following relations from many things at once."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

import numpy as np

from walktalk.graph import Graph
from walktalk.graph.arrays import Ints, ranges
from walktalk.graph.column import Column
from walktalk.graph.scope import Scope
from walktalk.query.evidence import Citations, Proof, gathered, no_proof, through, together
from walktalk.query.limits import STEPS_OF_WORK, most_facts
from walktalk.query.names import problem
from walktalk.query.periods import cite_periods, current_facts, current_statements, is_dated
from walktalk.query.plan import Constant, Hop, Hops, Test, reads_qualifiers
from walktalk.query.repetition import closure
from walktalk.query.result import Detail
from walktalk.query.values import MISSING, Flags, Truth, Values, first_of_each, flags, numbered, pick

# Goes before each qualifier in a path: from a fact to each of its statements. Two qualifiers of one fact share this
# hop, and so they are read from the same statement.
STATEMENTS = Hop("", "link")

STEP_COST = 500  # NumPy's fixed cost of one step, in facts
REPEAT_COST = 10  # of each fact reached under repetition, which is remembered in a set


def with_statements(hops: Hops) -> Hops:
    return (*hops[:-1], STATEMENTS, hops[-1]) if hops and hops[-1].qualifier else hops


@dataclass(frozen=True)
class Reached:
    """What a hop or a path reaches from each of some starts."""

    owners: Ints  # for each value, the place of its start; sorted
    values: Values
    lacking: Flags  # for each start: a fact on the way is missing, so there may be more than was reached
    refusals: Proof = no_proof  # for each start: the facts that a step's filter, or the query's time, turned down

    def take(self, index: Ints) -> "Reached":
        return Reached(self.owners[index], self.values.take(index), self.lacking, self.refusals)

    def keeping(self, wanted: Flags, reasons: Proof) -> "Reached":
        """The wanted values, and a record of why the others were turned down."""
        refused = np.flatnonzero(~wanted)
        refusals = together(self.refusals, gathered(through(reasons, refused), self.owners[refused]))
        return replace(self.take(np.flatnonzero(wanted)), refusals=refusals)

    def each_entity_once(self) -> "Reached":
        entities = self.values.entities
        if entities is None or len(entities) < 2:
            return self
        kept = first_of_each(self.owners, entities)
        return self if len(kept) == len(entities) else self.take(kept)


class Traversal(ABC):
    """Follows hops within a scope, a time and a budget."""

    def __init__(self, graph: Graph, scope: Scope | None, now: datetime) -> None:
        self.graph, self.schema, self.scope, self.now = graph, graph.schema, scope, now
        self.at: Constant | None = None
        self.work, self.most_facts = 0, most_facts(len(graph.edge_tail) // 2)

    @abstractmethod
    def test_things(self, test: Test, things: Values) -> Truth:
        """Apply a step's filter."""

    def spend(self, facts: int) -> None:
        """Count work before it is done, so that too much is refused and not attempted."""
        self.work += facts + STEP_COST
        most_facts, most_work = self.most_facts, STEPS_OF_WORK * self.most_facts
        if facts > most_facts or self.work > most_work:
            limit = f"{most_facts:,} facts in one step" if facts > most_facts else f"{most_work:,} facts in all"
            raise problem("", f"would go through more than {limit}; start from fewer things, or shorten its paths")

    def follow(self, starts: Values, hops: Hops, each_fact: bool = False) -> Reached:
        """Follow a path. Each start reaches an entity once, however many ways lead there, and a value once for each
        entity that has it. With `each_fact`, every fact of the last hop is kept, as its qualifiers are wanted."""
        if not hops:
            return Reached(np.arange(len(starts)), starts, np.zeros(len(starts), bool))
        reached = self.step(starts, hops[0])
        for number, hop in enumerate(hops[1:], 1):
            if hop != STATEMENTS and not hop.qualifier and (number > 1 or reached.values.entities is None):
                reached = self._without_repeats(reached)
            further = self.step(reached.values, hop)
            lacking = reached.lacking | flags(len(starts), reached.owners[further.lacking])
            refusals = together(reached.refusals, gathered(further.refusals, reached.owners))
            reached = Reached(reached.owners[further.owners], further.values, lacking, refusals)
        return reached if each_fact or len(hops) == 1 or hops[-1] == STATEMENTS else reached.each_entity_once()

    @staticmethod
    def _without_repeats(reached: Reached) -> Reached:
        """Before going on, from an entity or from a value that several things share."""
        if reached.values.entities is not None:
            return reached.each_entity_once()
        return reached.take(first_of_each(reached.owners, reached.values.nodes()))

    def step(self, starts: Values, hop: Hop) -> Reached:
        if hop == STATEMENTS:
            return self.statements(starts)
        reached = self._repeat(starts, hop) if hop.repeat else self._facts(starts, hop)
        return self.narrowed(starts, reached, hop)

    def narrowed(self, starts: Values, reached: Reached, hop: Hop) -> Reached:
        """Keep what the scope, and the hop's own type and filter, allow."""
        if hop.guarded:  # what the scope hides is missing, and no grounds for a "no"
            inside = self._in_scope(starts, reached, hop)
            lacking = reached.lacking | flags(len(starts), reached.owners[~inside])
            reached = replace(reached.take(np.flatnonzero(inside)), lacking=lacking, refusals=no_proof)
        if hop.of is not None:
            members = pick(self.schema.is_member(hop.of), reached.values.nodes(), False)
            reached = reached.keeping(members, reached.values.proof)
        return reached if hop.where is None else self._filtered(reached, hop.where)

    def _in_scope(self, starts: Values, reached: Reached, hop: Hop) -> Flags:
        """A value may be read from a thing in scope, and a qualifier from a fact with either end in scope."""
        assert self.scope is not None
        if hop.kind == "link":
            return pick(self.scope.ends, reached.values.nodes(), False)
        inside: Flags = pick(self.scope.ends, starts.nodes(), False)
        if hop.qualifier:
            facts, rows = starts.cells()
            inside |= pick(self.scope.ends, pick(facts.owners, rows), False)
        return inside[reached.owners]

    def _filtered(self, reached: Reached, where: Test) -> Reached:
        values, size = reached.values, len(reached.lacking)
        if reads_qualifiers(where):
            each = self.statements(values, filtered=False)
            truth = any_of_each(self.test_things(where, each.values), each.owners, len(values))
        elif values.entities is not None and len(values) > STEP_COST:
            numbers, firsts = numbered(values.entities)  # many rows may reach the same thing: test it once
            truth = self.test_things(where, Values(values.entities[firsts])).take(numbers)
        else:
            truth = self.test_things(where, replace(values, proof=no_proof))
        values = replace(values, proof=together(values.proof, truth.proof))
        lacking = reached.lacking | flags(size, reached.owners[truth.unknown()])
        return Reached(reached.owners, values, lacking, reached.refusals).keeping(truth.true, values.proof)

    def statements(self, facts: Values, filtered: bool = True) -> Reached:
        """Each statement of the facts by which these were reached. A plain fact keeps its one row."""
        size, hop = len(facts), facts.hop
        if facts.statements is not None or hop is None:
            return Reached(np.arange(size), facts, np.zeros(size, bool))
        column, rows = facts.cells()
        edges = pick(column.edges, rows)
        real = np.flatnonzero(edges >= 0)
        statements, places = self.schema.statements_of(edges[real])
        self.spend(len(statements))
        owners = real[places]
        plain = np.flatnonzero((rows >= 0) & ~flags(size, owners))
        if self.at is not None and is_dated(self.schema, hop):
            current = current_statements(self.schema, hop, statements, self.at)
            owners, statements = owners[current], statements[current]
        owners, statements = np.r_[owners, plain], np.r_[statements, np.full(len(plain), MISSING)]
        order = np.argsort(owners, kind="stable")
        values = replace(facts.take(owners[order]), statements=statements[order])
        reached = Reached(owners[order], values, np.zeros(size, bool))
        if filtered and hop.where is not None and reads_qualifiers(hop.where):
            return reached.take(np.flatnonzero(self.test_things(hop.where, values).true))
        return reached

    def rows_of(self, column: Column, owners: Ints) -> tuple[Ints, Ints]:
        """The column's rows for these owners, and each row's place among them."""
        held = column.owners
        if len(owners) == len(held) and not column.property.many and np.array_equal(owners, held):
            self.spend(len(held))
            return np.arange(len(held)), np.arange(len(held))
        if len(held) and len(owners) > STEP_COST and len(owners) * 16 > held[-1]:  # counting beats searching
            bounds = np.r_[0, np.cumsum(np.bincount(held)), len(held)]
            inside = np.where((owners < 0) | (owners > held[-1]), held[-1] + 1, owners)
            starts, stops = bounds[inside], bounds[inside + 1]
        else:
            wanted = owners.astype(held.dtype, copy=False)  # or NumPy would convert the whole column
            starts, stops = held.searchsorted(wanted, "left"), held.searchsorted(wanted, "right")
        self.spend(max(int((stops - starts).sum()), len(owners)))
        if column.property.many:
            return ranges(starts, stops)
        places = np.flatnonzero(stops > starts)
        return starts[places], places

    def _facts(self, starts: Values, hop: Hop) -> Reached:
        column, owners = hop.column, starts.statements if hop.qualifier else starts.nodes()
        assert column is not None
        assert owners is not None
        column = column.part_for(owners)
        rows, places = self.rows_of(column, owners)

        def cite(chosen: Ints, citations: Citations) -> None:
            starts.proof(places[chosen], citations)
            for row, place in zip(rows[chosen].tolist(), places[chosen].tolist(), strict=True):
                if hop.qualifier:
                    facts, fact_rows = starts.cells()
                    edge = citations.stored(int(facts.edges[fact_rows[place]]))
                    citations.add_detail(Detail(self.graph.head(edge), edge, hop.name, column.text(row)))
                elif column.property.walked:
                    citations.add_edge(int(column.edges[row]))
                else:
                    citations.add_detail(Detail(int(owners[place]), None, hop.name, column.text(row)))

        entities = column.nodes[rows] if hop.kind == "link" else None
        reached = Reached(places, Values(entities, column, rows, hop=hop, proof=cite), ~flags(len(owners), places))
        if self.at is None or not is_dated(self.schema, hop):
            return reached
        current = current_facts(self.schema, hop, column.edges[rows], self.at)

        def cite_dates(chosen: Ints, citations: Citations) -> None:
            cite_periods(self.schema, hop, column.edges[rows[chosen]], citations)

        return reached.keeping(current, together(cite, cite_dates))

    def _repeat(self, starts: Values, hop: Hop) -> Reached:
        column, nodes = hop.column, starts.nodes()
        assert column is not None
        origins, rows, before = closure(nodes, column, partial(self.repeated_rows, hop))

        def cite(chosen: Ints, citations: Citations) -> None:
            starts.proof(origins[chosen], citations)
            while len(chosen) and not citations.full:
                for edge in column.edges[rows[chosen]].tolist():
                    citations.add_edge(edge)
                chosen = np.unique(before[chosen][before[chosen] >= 0])
            citations.sampled |= bool(len(chosen))

        values = Values(column.nodes[rows], column, rows, hop=hop, proof=cite)
        lacking = ~flags(len(nodes), self.rows_of(column, nodes)[1])
        return Reached(origins, values, lacking).take(np.argsort(origins, kind="stable"))

    def repeated_rows(self, hop: Hop, owners: Ints) -> tuple[Ints, Ints]:
        assert hop.column is not None
        rows, places = self.rows_of(hop.column, owners)
        self.work += REPEAT_COST * len(rows)
        self.spend(0)
        real = hop.column.nodes[rows] >= 0  # in another type, a column of this name may hold plain cells
        if self.at is not None and is_dated(self.schema, hop):
            real &= current_facts(self.schema, hop, hop.column.edges[rows], self.at)
        return rows[real], places[real]


def any_of_each(truth: Truth, owners: Ints, size: int) -> Truth:
    """For each owner: true if any of its items is, and false if all are, as when it has none."""
    true, false = flags(size, owners[truth.true]), ~flags(size, owners[~truth.false])

    def cite(places: Ints, citations: Citations) -> None:
        if len(places):  # the items that make it true, or else all of them
            shown = flags(size, places)[owners] & (truth.true | ~true[owners])
            truth.proof(citations.sample(np.flatnonzero(shown)), citations)

    return Truth(true, false, no_proof if truth.proof is no_proof else cite)
