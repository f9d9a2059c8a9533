"""The members of a type, or the statements of a relation, seen as a table with a column for each property."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import polars as pl

from walktalk.graph.arrays import Ints, distinct, run_starts
from walktalk.graph.column import Column
from walktalk.graph.details import Cells, Conventions
from walktalk.graph.difference import Difference
from walktalk.graph.facts import EdgesByRelation, Facts
from walktalk.graph.graph import REVERSE, Graph
from walktalk.graph.kinds.decide import proven_conventions
from walktalk.graph.kinds.parsed import Mask
from walktalk.graph.labels import NameFinder, spoken
from walktalk.graph.membership import Membership
from walktalk.graph.property import Property
from walktalk.graph.relations import directed_count, is_backwards, undirected
from walktalk.graph.spill import is_spilling, release_pages, spilling
from walktalk.graph.statements import StatementIndex

WITNESSES = 2000  # cells of each column that are asked how a table writes its dates and numbers
TYPICAL = 0.2  # the share of an induced type's members that must have a relation, unless they have most of its facts
LARGE = 1_000_000  # edges
_NOTHING = np.zeros(0, dtype=np.int32)


class Table(ABC):
    def __init__(self, graph: Graph, what: str, saved: Mapping[str, Property] | None = None) -> None:
        """`what` is what an error calls a column: "property of film"."""
        self.graph, self._what = graph, what
        self._saved = dict(saved or {})  # descriptions that need no reading of cells
        self._all_saved = bool(saved)
        self._columns: dict[str, Column] = {}

    @abstractmethod
    def _names(self) -> list[str]:
        """The stored names of the columns."""

    @abstractmethod
    def _facts(self, name: str) -> Facts: ...

    @abstractmethod
    def _outline(self, name: str, facts: Facts) -> Property:
        """What can be said of a column without reading its cells."""

    def _listed(self) -> list[str]:
        """The columns that the schema lists."""
        return self._names()

    @cached_property
    def properties(self) -> Mapping[str, Property]:
        return self._saved if self._all_saved else {name: self.find(name) for name in self._listed()}

    def find(self, name: str) -> Property:
        return self._saved.get(name) or self.column(name).property

    def stored_name(self, name: str) -> str | None:
        """That of the one column that a name can mean, if there is one. It reads no cell."""
        found = [name] if name in self._saved else self._finder.matches(name)
        return found[0] if len(found) == 1 else None

    def column(self, name: str) -> Column:
        name = name if name in self._saved else self._finder.find(name, self._what)
        if (found := self._columns.get(name)) is None:
            found = self._new_column(name)
            if self._keeps_nothing:
                release_pages()
            else:
                self._columns[name] = found
        return found

    def _new_column(self, name: str) -> Column:
        facts = self._facts(name)
        return self._column(facts, self._outline(name, facts))

    def _only_relation(self, name: str) -> int | None:
        """The directed relation whose edges are all the rows of a column, if there is one."""
        return None

    @property
    def _keeps_nothing(self) -> bool:
        """Saving goes over all columns, and those of a large graph together outweigh it."""
        return len(self.graph.edge_tail) > LARGE and is_spilling()

    def _column(self, facts: Facts, outline: Property) -> Column:
        conventions, relation = self.graph.details.conventions, self._only_relation(outline.name)
        return Column.of(facts, outline, conventions, neighbours=lambda: self.proven, relation=relation)

    def _inherit(self, earlier: "Table", changed: set[str], stale: Callable[[Property], bool], quiet: bool) -> None:
        """Take the columns of the same table before an edit, but for those whose rows have `changed`.

        A `stale` one gets a new outline. `quiet` says that the edit cannot have changed what the table has `proven`.
        """
        unchanged = {name: column for name, column in dict(earlier._columns).items() if name not in changed}
        columns = {name: column for name, column in unchanged.items() if column.is_gathered()}
        readings = {name: column.readings() for name, column in columns.items()}  # before `proven`, which they may use
        for name, column in columns.items():
            facts = column.facts.on(self.graph, partial(self._edges_of, name))
            outline = self._outline(name, facts) if stale(column.outline) else column.outline
            self._columns[name] = self._column(facts, outline)
        if quiet and "proven" in vars(earlier):
            self.proven = earlier.proven
        if "proven" not in vars(earlier) or self.proven == earlier.proven:
            for name, column in columns.items():
                if self._columns[name].outline == column.outline:
                    vars(self._columns[name]).update(readings[name])
        self._saved = {
            name: about
            for name, about in earlier._saved.items()
            if name not in changed and not stale(about) and (quiet or about.kind == "link")
        }
        for name in (unchanged.keys() - columns.keys()) & self._saved.keys():
            vars(self.column(name)).update(unchanged[name].readings())

    def _edges_of(self, name: str) -> Ints:
        return self._facts(name).edges

    @cached_property
    def proven(self) -> Conventions:
        """What the cells of all the columns prove about how this table writes dates and numbers."""
        texts = []
        for name in self._finder.names:
            if (column := self.column(name)).outline.kind != "link":
                rows = column.facts.distinct.firsts
                undeclared = rows[column.facts.declared[rows] == 0]
                texts += column.facts.texts(undeclared[:: 1 + len(undeclared) // WITNESSES])
        return proven_conventions(pl.Series(texts, dtype=pl.String))

    @cached_property
    def _finder(self) -> NameFinder:
        return NameFinder(self._names(), links=True)


class TypeTable(Table):
    """The entities of one type, or with None all of them."""

    def __init__(
        self,
        membership: Membership,
        statements: StatementIndex,
        type_: str | None,
        saved: Mapping[str, Property] | None = None,
    ) -> None:
        graph = membership.graph
        super().__init__(graph, "relation" if type_ is None else f"property of {spoken(type_)}", saved)
        self._membership, self._statements, self._type = membership, statements, type_
        self.members: Ints = np.arange(graph.size, dtype=np.int32) if type_ is None else membership.members[type_]

    @cached_property
    def is_member(self) -> Mask:
        found = np.zeros(self.graph.size, dtype=bool)
        found[self.members] = True
        found.flags.writeable = False
        return found

    @cached_property
    def itself(self) -> Column:
        targets = () if self._type is None else (self._type,)
        outline = Property(self._type, "", "name", "link", targets=targets)
        return Column(partial(Facts.of_entities, self.graph, self.members), outline, Conventions())

    def describe(self) -> None:
        """Work out `properties`, for saving them."""
        with spilling():
            if self.properties and self._keeps_nothing:
                for name in ("_edges", "is_member"):
                    vars(self).pop(name, None)

    def inherit(self, earlier: "TypeTable", difference: Difference) -> None:
        """Keep what the same type's table had worked out, wherever an edit has left that true."""
        graph, moved = self.graph, difference.moved(self._type)
        if not (earlier._saved or vars(earlier).keys() & {"_extents", "_relations", "itself"}):
            return
        if graph.details.attributes.names and (moved < earlier.graph.size).any():
            return  # its key and name columns may have other rows
        touched = difference.touched(self._type, self.is_member)
        extents = earlier._extents | {relation: self._extent(relation) for relation in touched.rows}
        self._extents = {relation: extents[relation] for relation in sorted(extents) if extents[relation][0]}
        self._attributes = earlier._attributes
        if not len(moved) and "itself" in vars(earlier):
            vars(self.itself).update(earlier.itself.readings())
        renamed = self._extents.keys() != earlier._extents.keys()  # a label depends on the other columns' names
        if not renamed:
            self._relations, self._finder = earlier._relations, earlier._finder
        changed, doubtful = ({graph.relation_name(relation) for relation in own} for own in touched)

        def stale(about: Property) -> bool:
            return renamed or about.name in doubtful or not difference.overtaken.isdisjoint(about.targets)

        self._inherit(earlier, changed, stale, quiet=not (changed or doubtful))

    @cached_property
    def _edges(self) -> EdgesByRelation:
        return EdgesByRelation(self.graph, self.members, self.is_member)

    @cached_property
    def _extents(self) -> dict[int, tuple[int, int]]:
        """For each directed relation that leaves some member, how many edges do, and from how many members."""
        return {relation: self._extent(relation) for relation in self._edges.relations}

    def _extent(self, relation: int) -> tuple[int, int]:
        heads = self._edges.of(relation)[0]
        return len(heads), int(np.count_nonzero(heads[1:] != heads[:-1])) + bool(len(heads))

    @cached_property
    def _relations(self) -> dict[str, int]:
        """The directed relations that leave some member, by name, the forward ones first."""
        is_sampled = len(self.graph.edge_tail) > LARGE and not is_spilling() and "_extents" not in vars(self)
        found = self._edges.relations_by_sample() if is_sampled else list(self._extents)
        return {self.graph.relation_name(r): r for r in sorted(found, key=is_backwards)}

    @cached_property
    def _all_relations(self) -> dict[str, int]:
        return {self.graph.relation_name(r): r for r in range(directed_count(self.graph))}

    def _only_relation(self, name: str) -> int | None:
        return None if name in self.graph.details.attributes.names else self._all_relations.get(name)

    def _new_column(self, name: str) -> Column:
        """A link that is described already is not gathered: a look-up reads its owner's own edges."""
        about, relation = self._saved.get(name), self._only_relation(name)
        if about is None or about.kind != "link" or relation is None:
            return super()._new_column(name)
        outline = replace(about, facts=0, owners=0, distinct=0, many=False, examples=())
        gather, gather_for = partial(self._facts, name), partial(self._facts_of, relation)
        conventions = self.graph.details.conventions
        return Column(gather, outline, conventions, relation=relation, gather_for=gather_for).described(about)

    def _facts_of(self, relation: int, owners: Ints) -> Facts:
        """The rows that these owners have in a relation's column. -1 is no owner."""
        owners = distinct(owners[owners >= 0]).astype(np.int32)
        owners = owners[self.is_member[owners]]
        edges, places = self.graph.edges_along(owners, relation)
        return Facts.of(self.graph, owners[places], edges, self.graph.details.attributes, _NOTHING)

    @cached_property
    def _attributes(self) -> dict[str, Ints]:
        """The places of the members' cells in each key or name column."""
        cells = self.graph.details.attributes
        return _by_name(cells, np.flatnonzero(self.is_member[cells.owners])) if cells.names else {}

    def _names(self) -> list[str]:
        declared = [
            name for type_, *names in self.graph.details.tables if self._type in (type_, None) for name in names
        ]
        return list(dict.fromkeys([*declared, *self._attributes, *self._relations]))

    def _listed(self) -> list[str]:
        """An induced type lists only what is typical of it. One director who shares a film's name has no genre."""
        if self._type not in self._membership.induced:
            return self._names()
        return [
            name for name in self._names() if name not in self._relations or self._is_typical(self._relations[name])
        ]

    def _is_typical(self, relation: int) -> bool:
        facts, owners = self._extents[relation]
        return bool(owners >= TYPICAL * len(self.members) or 2 * facts >= self._membership.relation_sizes[relation])

    def _facts(self, name: str) -> Facts:
        heads, edges = self._edges.of(self._relations[name]) if name in self._relations else (_NOTHING, _NOTHING)
        return Facts.of(self.graph, heads, edges, self.graph.details.attributes, self._attributes.get(name, _NOTHING))

    def _outline(self, name: str, facts: Facts) -> Property:
        """A link is a property of which at least half of the facts lead to a thing, and not just to a text."""
        relation = self._relations.get(name)
        if relation is None:
            return Property(self._type, name, spoken(name), "text", walked=False)
        backwards, things = bool(is_backwards(relation)), facts.things
        is_link = backwards or 2 * self._membership.count_things(things) >= len(facts.owners)
        label = spoken(name.lstrip(REVERSE), link=is_link)
        if self._finder.matches(REVERSE * backwards + label) != [name]:  # both `customer` and `customer_id`
            label = spoken(name.lstrip(REVERSE))
        return Property(
            self._type,
            name,
            label,
            "link" if is_link else "text",
            backwards=backwards,
            targets=self._membership.covering(things) if is_link else (),
            qualifiers=tuple(qualifier_cells(self._statements, undirected(relation))),
        )


class QualifierTable(Table):
    """The statements of one relation."""

    def __init__(self, statements: StatementIndex, relation: int, name: str) -> None:
        super().__init__(statements.graph, f"qualifier of {spoken(name)}")
        self._cells = qualifier_cells(statements, relation)

    def inherit(self, earlier: "QualifierTable") -> None:
        """Keep what the same table had worked out before an edit that changed no statement."""
        self._inherit(earlier, set(), lambda _: False, quiet=True)

    def _names(self) -> list[str]:
        return list(self._cells)

    def _facts(self, name: str) -> Facts:
        return Facts.of(self.graph, _NOTHING, _NOTHING, self.graph.details.qualifiers, self._cells[name])

    def _outline(self, name: str, facts: Facts) -> Property:
        return Property(None, name, spoken(name), "text", walked=False)


def qualifier_cells(statements: StatementIndex, relation: int) -> dict[str, Ints]:
    """The places of the cells of a relation's statements, by qualifier."""
    cells, (first, stop) = statements.graph.details.qualifiers, statements.span(relation)
    return _by_name(cells, np.sort(statements.cells_of(first, stop))) if first < stop else {}


def _by_name(cells: Cells, places: Ints) -> dict[str, Ints]:
    """Sorted places of cells, split by the cells' names."""
    starts = np.flatnonzero(run_starts(cells.name_of[places]))
    names = cells.name_of[places[starts]].tolist()
    return {cells.names[at]: own for at, own in zip(names, np.split(places, starts[1:]), strict=False)}
