"""The members of a type, or the statements of a relation, seen as a table with a column for each property."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Set
from functools import cached_property, partial
from typing import Any

import numpy as np

from walktalk.graph.arrays import Ints, distinct, run_starts
from walktalk.graph.column import Column, Kept
from walktalk.graph.details import Cells, Conventions
from walktalk.graph.difference import Difference, Extent
from walktalk.graph.facts import EdgesByRelation, Facts
from walktalk.graph.graph import REVERSE, Graph
from walktalk.graph.kinds.decide import proven_conventions
from walktalk.graph.kinds.parsed import Mask
from walktalk.graph.labels import NameFinder, spoken
from walktalk.graph.lazy import pl
from walktalk.graph.membership import Membership
from walktalk.graph.property import Property
from walktalk.graph.relations import is_backwards, undirected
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
        self._described = dict(saved or {})  # descriptions that need no reading of cells
        self._all_saved = bool(saved)
        self._columns: dict[str, Column] = {}
        self._kept: dict[str, Kept] = {}  # what columns had worked out before an edit
        self.dependent: set[str] = set()  # the columns whose parsing may rest on what the table has `proven`

    @abstractmethod
    def _names(self) -> list[str]:
        """The stored names of the columns."""

    @abstractmethod
    def _facts(self, name: str) -> Facts: ...

    @abstractmethod
    def _outline(self, name: str, facts: Facts) -> Property:
        """What can be said of a column without reading its cells."""

    @cached_property
    def _listed(self) -> list[str]:
        """The columns that the schema lists."""
        return self._names()

    @cached_property
    def properties(self) -> Mapping[str, Property]:
        return self._described if self._all_saved else {name: self.find(name) for name in self._listed}

    def find(self, name: str) -> Property:
        return self._described.get(name) or self.column(name).property

    def stored_name(self, name: str) -> str | None:
        """That of the one column that a name can mean, if there is one. It reads no cell."""
        found = [name] if name in self._described else self._finder.matches(name)
        return found[0] if len(found) == 1 else None

    def column(self, name: str) -> Column:
        name = name if name in self._described else self._finder.find(name, self._what)
        if (found := self._columns.get(name)) is None:
            found = self._new_column(name)
            if self._keeps_nothing:
                release_pages()
            else:
                self._columns[name] = found
        return found

    def forget_columns(self) -> None:
        """A table and its columns refer to each other. Without them, it is freed as soon as it is unused."""
        self._columns.clear()

    def _new_column(self, name: str) -> Column:
        """One that is described already is not gathered until its rows are read."""
        kept, about, relation = self._kept.get(name, Kept()), self._described.get(name), self._only_relation(name)
        conventions = self.graph.details.conventions
        others: dict[str, Any] = {
            "neighbours": partial(self._proven_for, name),
            "relation": relation,
            "earlier": kept.cells,
        }
        if about and not kept.rows:
            column = Column(partial(self._facts, name), about, conventions, gather_for=self._finding(about), **others)
        else:
            find_edges = partial(self._edges_of, name)
            facts = Facts.restored(self.graph, kept.rows, find_edges) if kept.rows else self._facts(name)
            column = Column.of(facts, about or self._outline(name, facts), conventions, **others)
        return (column.described(about) if about else column).with_readings(kept)

    def _finding(self, about: Property) -> Callable[[Ints], Facts] | None:
        """How to gather the rows of some owners alone, if a column can do without the others."""
        return None

    def _only_relation(self, name: str) -> int | None:
        """The directed relation whose edges are all the rows of a column, if there is one."""
        return None

    @property
    def _keeps_nothing(self) -> bool:
        """Saving goes over all columns, and those of a large graph together outweigh it."""
        return len(self.graph.edge_tail) > LARGE and is_spilling()

    def _inherit(self, earlier: "Table", changed: Collection[str], overtaken: Set[str] = frozenset()) -> None:
        """Take what the same table had worked out before an edit, but for its `changed` columns.

        Nor is a link's description kept if it names an `overtaken` type.
        """
        described, kept = dict(earlier._described), dict(earlier._kept)
        for name, column in dict(earlier._columns).items():
            if about := vars(column).get("property"):
                described[name] = about
            kept[name] = column.kept()
        self.dependent = set(earlier.dependent)  # after the columns, since a reader adds to it as it parses one
        if changed:  # so the table may now prove other conventions
            for name in (*changed, *self.dependent):
                described.pop(name, None)
                if name in kept:
                    kept[name] = Kept(cells=kept[name].cells)
            self.dependent.clear()
        elif "proven" in vars(earlier):
            self.proven = earlier.proven
        if overtaken:
            described = {name: own for name, own in described.items() if overtaken.isdisjoint(own.targets)}
        self._described, self._kept = described, kept

    def _edges_of(self, name: str) -> Ints:
        return self._facts(name).edges

    def _proven_for(self, name: str) -> Conventions:
        self.dependent.add(name)
        return self.proven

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

    @cached_property
    def owner_counts(self) -> Mapping[str, int]:
        """The `owners` of each of `properties`. The columns of relations need no describing for it."""
        if self._all_saved:
            return {name: about.owners for name, about in self._described.items()}
        extents = {name: self.extents[at] for name, at in self._relations.items() if name not in self._attributes}
        return {name: (extents.get(name) or self.find(name)).owners for name in self._listed}

    def describe(self) -> None:
        """Work out `properties` and `extents`, for saving them."""
        with spilling():
            _ = self.extents, self.properties
            if self._keeps_nothing:
                for name in ("_edges", "is_member"):
                    vars(self).pop(name, None)

    def for_edits(self) -> dict[str, Any]:
        """What spares the first edit of a saved graph from reading the whole table, as JSON values."""
        return {"extents": sorted((at, *own) for at, own in self.extents.items()), "dependent": sorted(self.dependent)}

    def restore(self, for_edits: Mapping[str, Any] | None) -> None:
        """An older model folder has only the descriptions."""
        if for_edits is None:
            self.dependent = {name for name, about in self._described.items() if about.kind != "link"}
        else:
            self.extents = {relation: Extent(*own) for relation, *own in for_edits["extents"]}
            self.dependent = set(for_edits["dependent"])

    def inherit(self, earlier: "TypeTable", difference: Difference) -> None:
        """Keep what the same type's table had worked out, wherever an edit has left that true."""
        graph, moved = self.graph, difference.moved[self._type]
        if not len(moved) and "itself" in vars(earlier):
            self.itself.with_readings(earlier.itself.kept())
        if not (earlier._described or vars(earlier).keys() & {"extents", "_relations"}):
            return
        if graph.details.attributes.names and (moved < earlier.graph.size).any():
            return  # its key and name columns may have other rows
        extents, growth = dict(earlier.extents), difference.growth(self._type)
        for relation, more in growth.items():
            facts, owners = extents.pop(relation, (0, 0))
            if facts + more.facts:
                extents[relation] = Extent(facts + more.facts, owners + more.owners)
        self.extents, self._attributes = extents, earlier._attributes
        changed = growth.keys() | difference.redescribed(self._type)
        if extents.keys() == earlier.extents.keys():
            self._relations, self._finder = earlier._relations, earlier._finder
        else:  # a label depends on the other columns' names
            changed |= {at for name, at in self._relations.items() if self._labels(name) != earlier._labels(name)}
        if not (growth or len(moved)) and difference.relations.isdisjoint(extents):  # so the same ones are typical
            vars(self).update(
                {name: vars(earlier)[name] for name in ("_listed", "owner_counts") if name in vars(earlier)}
            )
        self._inherit(earlier, [graph.relation_name(relation) for relation in changed], difference.overtaken)

    @cached_property
    def _edges(self) -> EdgesByRelation:
        return EdgesByRelation(self.graph, self.members, self.is_member)

    @cached_property
    def extents(self) -> dict[int, Extent]:
        """By each directed relation that leaves some member."""
        columns = ((relation, self._edges.of(relation)[0]) for relation in self._edges.relations)
        return {at: Extent(len(heads), int(np.count_nonzero(heads[1:] != heads[:-1])) + 1) for at, heads in columns}

    @cached_property
    def _relations(self) -> dict[str, int]:
        """The directed relations that leave some member, by name, the forward ones first."""
        is_sampled = len(self.graph.edge_tail) > LARGE and not is_spilling() and "extents" not in vars(self)
        found = self._edges.relations_by_sample() if is_sampled else sorted(self.extents)
        return {self.graph.relation_name(r): r for r in sorted(found, key=is_backwards)}

    def _only_relation(self, name: str) -> int | None:
        return None if name in self.graph.details.attributes.names else self.graph.relation_numbers.get(name)

    def _finding(self, about: Property) -> Callable[[Ints], Facts] | None:
        """A look-up of a link reads its owner's own edges."""
        relation = self._only_relation(about.name)
        return None if about.kind != "link" or relation is None else partial(self._facts_of, relation)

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

    @cached_property
    def _listed(self) -> list[str]:
        """An induced type lists only what is typical of it. One director who shares a film's name has no genre."""
        if self._type not in self._membership.induced:
            return self._names()
        least, extents, sizes = TYPICAL * len(self.members), self.extents, self._membership.relation_sizes
        rare = {at for at, (facts, owners) in extents.items() if owners < least and 2 * facts < sizes.item(at)}
        return [name for name in self._names() if self._relations.get(name) not in rare]

    def _facts(self, name: str) -> Facts:
        heads, edges = self._edges.of(self._relations[name]) if name in self._relations else (_NOTHING, _NOTHING)
        return Facts.of(self.graph, heads, edges, self.graph.details.attributes, self._attributes.get(name, _NOTHING))

    def _labels(self, name: str) -> tuple[str, str]:
        """A relation's label as a value and as a link. A link's is shorter, unless it would then fit another column."""
        bare = name.lstrip(REVERSE)
        full, short = spoken(bare), spoken(bare, link=True)  # `customer_id` may stand beside `customer`
        is_clear = short == full or self._finder.matches(name.removesuffix(bare) + short) == [name]
        return full, short if is_clear else full

    def _outline(self, name: str, facts: Facts) -> Property:
        """A link is a property of which at least half of the facts lead to a thing, and not just to a text."""
        relation = self._relations.get(name)
        if relation is None:
            return Property(self._type, name, spoken(name), "text", walked=False)
        backwards, things = bool(is_backwards(relation)), facts.things
        is_link = backwards or 2 * self._membership.count_things(things) >= len(facts.owners)
        return Property(
            self._type,
            name,
            self._labels(name)[is_link],
            "link" if is_link else "text",
            backwards=backwards,
            targets=self._membership.covering(things) if is_link else (),
            qualifiers=tuple(self._statements.cells_of(undirected(relation))),
        )


class QualifierTable(Table):
    """The statements of one relation."""

    def __init__(self, statements: StatementIndex, relation: int, name: str) -> None:
        super().__init__(statements.graph, f"qualifier of {spoken(name)}")
        self._cells = statements.cells_of(relation)

    def inherit(self, earlier: "QualifierTable", restated: bool) -> None:
        """Keep what the same table had worked out before an edit, which may have `restated` its relation's facts."""
        self._inherit(earlier, list(earlier._cells) if restated else ())
        if self.graph.details.qualifiers is not earlier.graph.details.qualifiers:  # its statements have other numbers
            self._kept = {name: kept._replace(rows={}) for name, kept in self._kept.items()}

    def _names(self) -> list[str]:
        return list(self._cells)

    def _facts(self, name: str) -> Facts:
        return Facts.of(self.graph, _NOTHING, _NOTHING, self.graph.details.qualifiers, self._cells[name])

    def _outline(self, name: str, facts: Facts) -> Property:
        return Property(None, name, spoken(name), "text", walked=False)


def _by_name(cells: Cells, places: Ints) -> dict[str, Ints]:
    """Sorted places of cells, split by the cells' names."""
    starts = np.flatnonzero(run_starts(cells.name_of[places]))
    names = cells.name_of[places[starts]].tolist()
    return {cells.names[at]: own for at, own in zip(names, np.split(places, starts[1:]), strict=False)}
