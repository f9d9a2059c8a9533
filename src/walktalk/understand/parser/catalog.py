"""A graph's schema as the parser points at it: kinds of thing, their fields, and the shortest routes between them."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from walktalk.caching import cached_method
from walktalk.graph import Graph
from walktalk.graph.column import Column
from walktalk.graph.property import Property
from walktalk.query.types import QUALIFIER
from walktalk.text.words import words

SAMPLED = 24  # members of a type that are asked for their other types
IDENTIFIERS = frozenset("id ids identifier identifiers identification code codes key keys number numbers # ref".split())  # noqa: SIM905
KEY_SUFFIX = " key"  # of the raw value of a foreign key, which the link beside it stands for


@dataclass(frozen=True, eq=False)
class Field:
    """One step of a path. Types that share their members, such as directors and writers, share their fields."""

    number: int  # its place in `Catalog.fields`
    name: str  # as a query writes the step; empty for the thing itself, which is shown by its name
    label: str
    owners: tuple[str, ...]  # the types that have it
    targets: tuple[str, ...]  # the types that a link leads to
    about: Property | None  # None for the thing itself
    column_name: str = ""  # for the thing itself, the column that its names come from, if any
    narrowed: bool = False  # the relation also leads to things of other types, which the step must leave out
    qualifies: str = ""  # for a qualifier, the relation whose facts have it

    @property
    def kind(self) -> str:
        return self.about.kind if self.about else "name"

    @property
    def column_key(self) -> tuple[str, ...]:
        """What picks its column out of the schema."""
        return self.owners[0], self.qualifies, self.name

    @property
    def is_link(self) -> bool:
        return self.kind == "link"

    def is_reverse_of(self, other: "Field") -> bool:
        return f"~{self.name}" == other.name or self.name == f"~{other.name}"

    def __repr__(self) -> str:
        return f"{self.owners[0]}.{self.name or 'SELF'}"


Path = tuple[Field, ...]


class Catalog:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.schema = graph, graph.schema
        self.types = list(self.schema.types)
        self.family = self._families()
        self.fields: list[Field] = []
        self.itself: dict[str, Field] = {}  # by type
        self._of_family: dict[str, list[Field]] = {}
        for head in dict.fromkeys(self.family.values()):
            self._add_family(head, tuple(name for name in self.types if self.family[name] == head))
        self._add_qualifiers()
        self.type_number = {name: at for at, name in enumerate(self.types)}
        # A family goes by the number of the type that heads it.
        self.family_number = {name: self.type_number[head] for name, head in self.family.items()}
        self.type_families = np.array(list(self.family_number.values()), dtype=np.intp)
        self.itself_numbers = np.array(sorted({own.number for own in self.itself.values()}), dtype=np.intp)
        self.owner_families = np.array([self.family_number[own.owners[0]] for own in self.fields], dtype=np.intp)
        targets = [self.family_number[own.targets[0]] if own.targets else -1 for own in self.fields]
        self.target_families = np.array(targets, dtype=np.intp)  # -1 for a field that is no link
        self.names_its_owner = cached_method(self._names_its_owner, None)
        self._routes: dict[str, dict[str, Path]] = {}

    def fields_of(self, type_: str) -> list[Field]:
        return self._of_family[self.family[type_]]

    def types_of(self, entities: Sequence[int]) -> tuple[str, ...]:
        """The types that most of these entities have, the commonest first."""
        sample = entities[:SAMPLED]
        counts = Counter(name for entity in sample for name in self.schema.types_of(entity))
        return tuple(name for name, count in counts.most_common() if 2 * count >= len(sample))

    def column(self, field: Field) -> Column:
        if field.qualifies:
            return self.schema.qualifier(field.qualifies, field.name.removeprefix(QUALIFIER))
        return self.schema.column(field.owners[0], field.name) if field.name else self.schema.names(field.owners[0])

    def columns_of(self, type_: str) -> list[Path]:
        """All that a table has of a row: its name, its cells, and each link with its target's key."""
        paths: list[Path] = [()]
        for field in self.fields_of(type_):
            if field.about and not (field.about.backwards or field.about.many):
                paths += [(field,), *((field, key) for key in self.keys_of(field))]
        return paths

    def keys_of(self, link: Field) -> list[Field]:
        """The key column of what a link leads to, if it has one."""
        own = self.fields_of(link.targets[0]) if link.targets else []
        return [field for field in own if field.about and not field.about.walked][:1]

    def whole_of(self, type_: str) -> str:
        """The largest type of its family, if that has all of its members; else the type itself."""
        head = self.family[type_]
        return head if head == type_ or self.schema.is_member(head)[self.schema.members(type_)].all() else type_

    def rivals(self, link: Field) -> list[Field]:
        """The links between the same two types as this one, itself among them: written by, and directed by."""
        ends = self.family[link.targets[0]]
        return [own for own in self.fields_of(link.owners[0]) if own.targets and self.family[own.targets[0]] == ends]

    def end_of(self, start: str, path: Path) -> str | None:
        """The type that a path leads to, or None if it ends in a plain value."""
        return start if not path else path[-1].targets[0] if path[-1].targets else None

    def route(self, start: str, field: Field) -> Path | None:
        """The shortest path from a type that ends with this field."""
        routes = self.routes_from(start)
        if field.qualifies:
            links = [self.route(start, link) for link in self._links_named[field.qualifies]]
            nearest = min((route for route in links if route is not None), key=len, default=None)
            return None if nearest is None else (*nearest, field)
        route = routes.get(self.family[field.owners[0]])
        return None if route is None else (*route, field) if field.name else route

    def routes_from(self, start: str) -> dict[str, Path]:
        """A shortest path to each family of types that can be reached. Forward links win a tie."""
        start = self.family[start]
        if start not in self._routes:
            routes: dict[str, Path] = {start: ()}
            waiting = deque([start])
            while waiting:
                here = waiting.popleft()
                for link in self._of_family[here]:
                    if link.targets and (there := self.family[link.targets[0]]) not in routes:
                        routes[there] = (*routes[here], link)
                        waiting.append(there)
            self._routes[start] = routes
        return self._routes[start]

    @cached_property
    def identifiers(self) -> list[Field]:
        """The keys whose label says no more than that: "customer ID", and not "email"."""
        keys = [own for own in self.fields if own.about and not own.about.walked and not own.qualifies]
        return [own for own in keys if "".join(words(own.label)[-1:]) in ("id", "identifier", "key")]

    def _names_its_owner(self, field: Field) -> bool:
        """Whether a column is an identifier or a part of the name, as a first name is."""
        if not field.about or field.kind != "text" or field.qualifies or field in self.identifiers:
            return field in self.identifiers
        column = self.column(field)
        rows = column.rows_of(self.schema.members(field.owners[0])[:SAMPLED])[0].tolist()
        names = self.graph.names
        return bool(rows) and all(
            {*words(column.text(row))} <= {*words(names[int(column.owners[row])])} for row in rows
        )

    @cached_property
    def _links_named(self) -> dict[str, list[Field]]:
        links: dict[str, list[Field]] = {}
        for field in self.fields:
            links.setdefault(field.name.lstrip("~"), []).append(field)
        return links

    def _families(self) -> dict[str, str]:
        """For each type, the largest of those that it shares a good part of its members with."""
        family: dict[str, str] = {}
        for name in sorted(self.types, key=lambda name: -self.schema.types[name].count):
            members = self.schema.members(name)
            sample = members[:: max(1, len(members) // SAMPLED)]
            others = Counter(filter(family.__contains__, self.schema.membership.types_of_each(sample)))
            other, shared = others.most_common(1)[0] if others else (name, 0)
            family[name] = family[other] if shared and 3 * shared >= len(sample) else name
        return {name: family[name] for name in self.types}

    def _add_family(self, head: str, types: tuple[str, ...]) -> None:
        having: dict[str, dict[str, int]] = {}  # for each property, how many members of each type have it
        for type_ in sorted(types, key=lambda name: name != head):
            for name, count in self.schema.owner_counts(type_).items():
                having.setdefault(name, {})[type_] = count
        mirrors = self._name_columns(head)
        naming = next(reversed(mirrors), "")  # an id that is the name comes before the name itself
        first = len(self.fields)
        label = self.schema.find_property(head, naming).label if naming else "name"
        self.fields.append(Field(first, "", label, (head, *(name for name in types if name != head)), (), None, naming))
        self.itself |= dict.fromkeys(types, self.fields[first])
        ranked = {name: tuple(sorted(own, key=own.__getitem__, reverse=True)) for name, own in having.items()}
        abouts = [self.schema.find_property(owners[0], name) for name, owners in ranked.items()]
        for about in sorted(abouts, key=lambda about: about.backwards):
            name, owners = about.name, ranked[about.name]
            if name in mirrors or (not about.walked and name.endswith(KEY_SUFFIX)):
                continue
            by_family: dict[str, list[str]] = {}
            for target in about.targets:
                by_family.setdefault(self.family[target], []).append(target)
            # Where the source's own types share a relation's name, as tables share a key's, each gets a field.
            apart = len(by_family) > 1 and not any(self.schema.types[target].induced for target in about.targets)
            for targets in by_family.values() if apart else [list(about.targets)]:
                self.fields.append(Field(len(self.fields), name, about.label, owners, tuple(targets), about, "", apart))
        self._of_family[head] = self.fields[first:]

    def _name_columns(self, type_: str) -> list[str]:
        names, found = set(self.schema.types[type_].examples), []
        for about in self.schema.properties(type_).values():
            if not about.walked and about.kind == "text" and not about.name.endswith(KEY_SUFFIX):
                column = self.schema.column(type_, about.name)
                rows = column.rows_of(self.schema.members(type_)[: len(names)])[0].tolist()
                if any(column.text(row) in names for row in rows):
                    found.append(about.name)
        return found

    def _add_qualifiers(self) -> None:
        qualified = {
            field.name: field
            for field in self.fields
            if field.about and field.about.qualifiers and field.name[0] != "~"
        }
        for name, link in qualified.items():
            for about in self.schema.qualifiers(name).values():
                step = QUALIFIER + about.name
                self.fields.append(Field(len(self.fields), step, about.label, link.owners, (), about, qualifies=name))
