"""The one schema of a graph: its types, and each type's properties with their kinds, units, counts and examples.

Every part is worked out when it is first asked for, and then kept. A saved graph holds the description, so opening
it reads no cell; a query then parses just the columns that it uses. After an edit, the columns that it left alone
are not read again.
"""

import json
from collections.abc import Mapping
from datetime import date, datetime, time
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from walktalk.graph.arrays import Ints, contains, greatest, is_in, save_arrays
from walktalk.graph.column import Column
from walktalk.graph.difference import Difference
from walktalk.graph.graph import REVERSE, Graph
from walktalk.graph.kinds.dates import seconds_of
from walktalk.graph.kinds.parsed import Mask
from walktalk.graph.labels import NameFinder, distinct_labels, spoken
from walktalk.graph.membership import Membership
from walktalk.graph.property import EntityType, Property
from walktalk.graph.relations import directed
from walktalk.graph.spill import spilling
from walktalk.graph.statements import StatementIndex, period_of
from walktalk.graph.table import LARGE, QualifierTable, Table, TypeTable
from walktalk.progress import track

EXAMPLES = 3


class Schema:
    """A type or a property is named by its stored name or its label, in any letter case.

    Wherever a type is asked for, None stands for every entity.
    """

    def __init__(self, graph: Graph, saved: Mapping[str, Any] | None = None) -> None:
        """`saved` has the JSON values and the arrays that `save` wrote for this graph."""
        self.graph, self._saved = graph, saved
        self._tables: dict[str | None, TypeTable] = {}
        self._qualifier_tables: dict[int, QualifierTable] = {}
        self._known_examples: dict[str, tuple[str, ...]] = {}  # of the types that an edit left alone

    def __del__(self) -> None:
        for table in (*self._tables.values(), *self._qualifier_tables.values()):
            table.forget_columns()

    def inherit(self, earlier: "Schema", facts: Ints) -> None:
        """Keep what a schema had worked out before `facts` [n, 3] came, went or changed, where that is still true."""
        facts = np.unique(facts, axis=0)
        self.membership = earlier.membership.after(self.graph, facts)
        self._statements = earlier._statements.after(self.graph)
        difference = Difference(earlier.membership, self.membership, facts)
        self._known_examples = {
            name: own.examples
            for name, own in earlier.types.items()
            if self.membership.members.get(name) is earlier.membership.members[name]
            and not (own.induced and contains(self.membership.members[name], difference.ends).any())
        }
        for name in dict.fromkeys([*list(earlier._tables), *(earlier.types if earlier._saved else ())]):
            if name is None or name in self.types:
                self._table(name).inherit(earlier._table(name), difference)
        for number, table in list(earlier._qualifier_tables.items()):
            if number >= 0:
                restated = directed(number) in difference.restated
                self._qualifier_table(self.graph.relations[number]).inherit(table, restated)

    @cached_property
    def membership(self) -> Membership:
        if not (saved := self._saved):
            return Membership(self.graph)
        found = Membership(self.graph, {name: saved[f"induced{at}"] for at, name in enumerate(saved["induced"])})
        if "relation_sizes" in saved:
            found.relation_sizes = saved["relation_sizes"]
        return found

    @cached_property
    def types(self) -> Mapping[str, EntityType]:
        """By stored name: first those of the source, in its order, and then the induced ones, the largest first."""
        members, induced = self.membership.members, self.membership.induced
        labels = distinct_labels({name: spoken(name) for name in members})
        return {
            name: EntityType(name, labels[name], len(own), name in induced, self._examples(name))
            for name, own in members.items()
        }

    def _examples(self, type_: str) -> tuple[str, ...]:
        """The names of the first members; for an induced type, of those with the most facts."""
        if type_ in self._known_examples:
            return self._known_examples[type_]
        members = self.membership.members[type_]
        if type_ in self.membership.induced:
            members = members[greatest(self.graph.degree(members[:100_000]), EXAMPLES)]
        return tuple(self.graph.names.take(members[:EXAMPLES]))

    @cached_property
    def type_finder(self) -> NameFinder:
        return NameFinder(self.types)

    def find_type(self, name: str) -> EntityType:
        return self.types[self.type_finder.find(name, "type")]

    def members(self, type_: str | None) -> Ints:
        """The sorted entities of a type, whether it is their main type or a further one."""
        return self._table(type_).members

    def is_member(self, type_: str | None) -> Mask:
        """[entities]"""
        return self._table(type_).is_member

    def types_of(self, entity: int) -> list[str]:
        """An entity's types, the main one first."""
        return self.membership.types_of(entity)

    def properties(self, type_: str | None) -> Mapping[str, Property]:
        """What the members of a type have, by name. A link that leads to them is there too, after a "~"."""
        return self._table(type_).properties

    def owner_counts(self, type_: str) -> Mapping[str, int]:
        """How many members have each of `properties`. It costs far less than describing them all."""
        return self._table(type_).owner_counts

    def find_property(self, type_: str | None, name: str) -> Property:
        return self._table(type_).find(name)

    def property_name(self, type_: str | None, name: str) -> str | None:
        """The stored name of what `find_property` would find, or None. It costs far less."""
        return self._table(type_).stored_name(name)

    def column(self, type_: str | None, name: str) -> Column:
        return self._table(type_).column(name)

    def names(self, type_: str | None) -> Column:
        """The members themselves, as a column of links."""
        return self._table(type_).itself

    def statements_of(self, edges: Ints) -> tuple[Ints, Ints]:
        """The statements of these edges' facts, and each statement's position in `edges`."""
        return self._statements.of_edges(edges)

    def qualifiers(self, relation: str) -> Mapping[str, Property]:
        """The facts about a relation's facts, by name."""
        return self._qualifier_table(relation).properties

    def qualifier(self, relation: str, name: str) -> Column:
        """Its owners are statements."""
        return self._qualifier_table(relation).column(name)

    def period(self, relation: str) -> tuple[str | None, str | None]:
        """The qualifiers that say from when and until when the relation's facts hold."""
        start, ends = period_of(self.qualifiers(relation).values())
        return start, ends[0] if ends else None

    def period_ends(self, relation: str) -> list[str]:
        """Every qualifier that can end one of the relation's statements. `period` gives the first."""
        return period_of(self.qualifiers(relation).values())[1]

    def statements_ended(self, relation: str, statements: Ints, at: date) -> Mask:
        """Which statements were over by then. One that holds "until 2020" is over when 2020 is."""
        found = np.zeros(len(statements), dtype=bool)
        for end in self.period_ends(relation):
            column = self.qualifier(relation, end)
            rows, positions = column.rows_of(statements)
            moment = at if isinstance(at, datetime) else datetime.combine(at, time())
            found[positions[column.period_ends[rows] <= seconds_of(moment)]] = True
        return found

    def ended(self, edges: Ints, at: date) -> Mask:
        """Which of these edges' facts have statements, all of which were over by then."""
        statements, positions = self.statements_of(edges)
        relations, over = self.graph.details.stated_relation[statements], np.zeros(len(statements), dtype=bool)
        for relation in np.unique(relations).tolist():
            own = relations == relation
            over[own] = self.statements_ended(self.graph.relations[relation], statements[own], at)
        return is_in(np.arange(len(edges)), positions) & ~is_in(np.arange(len(edges)), positions[~over])

    def as_json(self) -> dict[str, Any]:
        """All of the schema as plain values. docs/schema.md describes them."""
        types = [
            vars(type_) | {"examples": list(type_.examples), "properties": _listed(self._table(type_.name))}
            for type_ in self.types.values()
        ]
        stated = [self.graph.relations[at] for at in np.unique(self.graph.details.stated_relation).tolist()]
        statements = [
            {"relation": name, "qualifiers": _listed(self._qualifier_table(name))}
            | dict(zip(("start", "end"), self.period(name), strict=True))
            for name in stated
        ]
        return {"types": types, "statements": statements, "notes": self.notes}

    @cached_property
    def notes(self) -> list[str]:
        """What was assumed or left out in reading the values, and which columns cannot be compared."""
        owners = [(type_.label, self.properties(name)) for name, type_ in self.types.items()]
        stated = [self.graph.relations[at] for at in np.unique(self.graph.details.stated_relation).tolist()]
        owners += [(spoken(name), self.qualifiers(name)) for name in stated]
        found: dict[tuple[str, str], str] = {}  # a column that several types share is mentioned once
        for owner, properties in owners:
            for property_ in properties.values():
                for text in filter(None, (property_.doubt, property_.note)):
                    found.setdefault((property_.name, text), f"{property_.label} of {owner}: {text}")
        return list(found.values())

    def save(self, folder: Path) -> None:
        with spilling():
            induced = self.membership.induced
        arrays = {f"induced{at}": members for at, members in enumerate(induced.values())}
        save_arrays(folder, arrays | {"relation_sizes": self.membership.relation_sizes})
        for name in track(list(self.types), "describing types" if len(self.graph.edge_tail) > LARGE else None):
            self._table(name).describe()
        described = {"induced": list(induced), "properties": {name: _listed(self._table(name)) for name in self.types}}
        for_edits = {name: self._table(name).for_edits() for name in self.types}
        (folder / "types.json").write_text(json.dumps(described | {"for_edits": for_edits}), "utf-8")

    @cached_property
    def _statements(self) -> StatementIndex:
        return StatementIndex(self.graph)

    def _table(self, type_: str | None) -> TypeTable:
        name = None if type_ is None else self.find_type(type_).name
        if name not in self._tables:
            listed = self._saved["properties"].get(name) if self._saved else None
            saved = listed and {values["name"]: Property.from_json(name, values) for values in listed}
            table = TypeTable(self.membership, self._statements, name, saved)
            if self._saved:
                table.restore(self._saved.get("for_edits", {}).get(name))
            self._tables[name] = table
        return self._tables[name]

    def _qualifier_table(self, relation: str) -> QualifierTable:
        name = self.graph.relation_finder.find(relation.lstrip(REVERSE), "relation")
        number = self.graph.relations.index(name) if name in self.graph.relations else -1
        if number not in self._qualifier_tables:
            self._qualifier_tables[number] = QualifierTable(self._statements, number, name)
        return self._qualifier_tables[number]


def _listed(table: Table) -> list[dict[str, Any]]:
    return [property_.as_json() for property_ in table.properties.values()]
