"""A log of facts to add to a graph or remove from it. No entity or relation changes its number.

Writing to the log looks a few things up and copies nothing. `Edits.merged` then makes the new graph in one pass.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from walktalk.errors import WalktalkError
from walktalk.graph.build import Entity, Qualified, Statement, declared_value
from walktalk.graph.change import Change
from walktalk.graph.details import DECLARED_KINDS
from walktalk.graph.edit_details import CellEdits
from walktalk.graph.edit_input import check_texts, tidied
from walktalk.graph.edit_values import Tail, ValueRule
from walktalk.graph.graph import Fact, Graph
from walktalk.graph.splice import Stored, stored_in, with_edges, with_entities
from walktalk.graph.strings import Strings


class Edits:
    """Each call sees those before it, and a call that is refused leaves no trace. For one thread at a time."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._named = graph  # the same, but with the new relations: for finding a relation by name
        self._entities: list[Entity] = []  # the new ones, in the order of their numbers
        self._by_id: dict[str, int] = {}
        self._by_name: dict[str, list[int]] = {}
        self._facts: dict[Fact, Stored | None] = {}  # those that differ from the graph's; None for one that is removed
        self._sources, self._exacts = _Texts(graph.sources), _Texts(graph.details.exacts)
        self._cells = CellEdits(graph.details)
        self._values = ValueRule(graph)

    @property
    def pending(self) -> bool:
        """Whether the graph would change."""
        return bool(self._facts or self._entities or self._named is not self._graph or self._cells.pending)

    def add(self, statements: Iterable[Statement], entities: Mapping[str, Entity]) -> None:
        """An end that is no entity's id or name is a new entity, which `entities` may describe."""
        rows = [row for row in map(self._checked, statements) if not self._attributes(row)]
        for key, entity in entities.items():
            check_texts(key, entity.name, entity.type, *entity.aliases, *entity.types)
            if self._with_id(key) is not None:
                raise WalktalkError(f"the entity {key!r} exists; only new entities can be described")
        ends = dict.fromkeys([*(end for row in rows for end in (row.head, row.tail)), *entities])
        found = {key: None if key in entities else self._one(key) for key in ends}

        # Nothing is refused from here on.
        numbers = {key: self._enter(key, entities.get(key)) if at is None else at for key, at in found.items()}
        relations = self._relation_numbers(row.relation for row in rows)
        stated: dict[Fact, list[Qualified]] = {}
        for row in rows:
            stated.setdefault((numbers[row.head], relations[row.relation], numbers[row.tail]), []).append(row)
        self._add(stated, {numbers[key]: declared_value(entity, key) for key, entity in entities.items()})

    def remove(self, statements: Iterable[Statement]) -> None:
        """A fact goes with all its statements. One that the graph lacks is passed over, and an entity always stays."""
        facts, attributes, relations = list[Fact](), list[int](), self._named.relations
        for row in map(self._checked, statements):
            if places := self._attributes(row):
                attributes += places
                continue
            head, tail = self._one(row.head), self._one(row.tail)
            if head is not None and tail is not None and row.relation in relations:
                facts.append((head, relations.index(row.relation), tail))
        self._cells.remove(facts, attributes)
        for fact in facts:
            self._store(fact, None)

    def merged(self) -> Change:
        """The change to the graph with every edit. The log itself stays as it is."""
        old = self._graph
        if not self.pending:
            return Change.by_edit(old, old)
        details = replace(self._cells.applied(), exacts=self._exacts.merged())
        new = replace(self._named, sources=self._sources.merged(), details=details)
        new = with_edges(with_entities(new, dict(zip(self._by_id, self._entities, strict=True))), self._facts)
        change = Change.by_edit(old, new, [*(self._facts.keys() | self._cells.restated)])
        new.succeed(old, change.facts)
        return change

    def _add(self, stated: Mapping[Fact, Sequence[Qualified]], declared: Mapping[int, int]) -> None:
        """`declared` is the `declared_value` of each entity that the call describes."""
        before = {fact: self._stored(fact) for fact in stated}
        new = [fact for fact in stated if before[fact] is None]
        values = self._values.ending_in_values({fact: self._tail(fact[2], stated[fact][0], declared) for fact in new})
        for fact, rows in stated.items():
            if (stored := before[fact]) is None:
                kind = DECLARED_KINDS.index(rows[0].kind)
                stored = Stored(fact in values, 0, kind, self._exacts.number(rows[0].exact if kind else ""))
            had = self._sources[stored.source]
            text = "\n".join(dict.fromkeys(filter(None, [*had.split("\n"), *(row.source for row in rows)])))
            self._store(fact, stored if text == had else stored._replace(source=self._sources.number(text)))
            for at, row in enumerate(rows):
                self._cells.add(fact, row, known=bool(at) or before[fact] is not None)

    def _tail(self, entity: int, row: Qualified, declared: Mapping[int, int]) -> Tail:
        graph = self._graph
        if entity < graph.size:
            name, is_typed = graph.names[entity], graph.type_of.item(entity) >= 0
        else:
            name, is_typed = (own := self._entities[entity - graph.size]).name, bool(own.type)
        return Tail(name, declared.get(entity, 0 if is_typed else -1), row.kind)

    def _stored(self, fact: Fact) -> Stored | None:
        return self._facts[fact] if fact in self._facts else stored_in(self._graph, fact)

    def _store(self, fact: Fact, stored: Stored | None) -> None:
        original = stored_in(self._graph, fact)
        for one, sign in ((self._facts.pop(fact, original), -1), (stored, 1)):
            if one is not None:
                self._values.count(fact, one.is_value, sign)
        if stored != original:
            self._facts[fact] = stored

    def _enter(self, key: str, entity: Entity | None) -> int:
        """Number a new entity."""
        entity = entity or Entity("")
        number = self._by_id[key] = self._graph.size + len(self._entities)
        self._entities.append(entity._replace(name=entity.name or key))
        self._by_name.setdefault(entity.name or key, []).append(number)
        return number

    def _relation_numbers(self, names: Iterable[str]) -> dict[str, int]:
        distinct = dict.fromkeys(names)
        if new := [name for name in distinct if name not in self._named.relations]:
            self._named = replace(self._named, relations=(*self._named.relations, *new))
        return {name: self._named.relations.index(name) for name in distinct}

    def _with_id(self, key: str) -> int | None:
        return self._by_id[key] if key in self._by_id else self._graph.find_id(key)

    def _one(self, key: str) -> int | None:
        """The entity with exactly this id, or else with exactly this name."""
        if (entity := self._with_id(key)) is not None:
            return entity
        graph = self._graph
        found = [at for at in graph.find_any_case(key) if graph.names[at] == key] + self._by_name.get(key, [])
        if len(found) > 1:
            new = list(self._by_id)
            ids = ", ".join(repr(graph.ids[at] if at < graph.size else new[at - graph.size]) for at in found[:5])
            raise WalktalkError(f"{len(found)} entities are named {key!r}; give one of their ids: {ids}")
        return found[0] if found else None

    def _attributes(self, row: Qualified) -> list[int]:
        """Where the graph holds this fact as a cell of a key or name column."""
        head = self._one(row.head) if row.relation in self._graph.details.attributes.names else None
        return [] if head is None else self._cells.attribute_places(head, row.relation, row.tail)

    def _checked(self, statement: object) -> Qualified:
        """A statement in its stored direction, with a known relation in the graph's own spelling."""
        row, graph = tidied(statement), self._named
        known = [graph.relation_name(at) for at in graph.find_relation(row.relation)[:1]]
        known = known or graph.relation_finder.matches(row.relation)
        return row._replace(relation=known[0]) if len(known) == 1 else row


class _Texts:
    """A table of texts, and those that edits append to it."""

    def __init__(self, stored: Strings) -> None:
        self._stored, self._numbers = stored, {"": 0}
        self._appended: list[str] = []

    def __getitem__(self, number: int) -> str:
        return self._stored[number] if number < len(self._stored) else self._appended[number - len(self._stored)]

    def number(self, text: str) -> int:
        """The stored texts are not searched, so the table may come to hold one twice."""
        if text not in self._numbers:
            self._numbers[text] = len(self._stored) + len(self._appended)
            self._appended.append(text)
        return self._numbers[text]

    def merged(self) -> Strings:
        return self._stored.extended(self._appended)
