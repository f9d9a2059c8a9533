"""A log of facts to add to a graph or remove from it. No entity or relation changes its number.

Writing to the log looks a few things up and copies nothing. `Edits.merged` then makes the new graph in one pass.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from walktalk.errors import WalktalkError
from walktalk.graph.build import Entity, Qualified, Statement, Value, declared_value
from walktalk.graph.change import Change
from walktalk.graph.details import DECLARED_KINDS
from walktalk.graph.edit_details import CellEdits
from walktalk.graph.graph import REVERSE, Fact, Graph
from walktalk.graph.relations import directed, is_forwards
from walktalk.graph.splice import Stored, stored_in, with_edges, with_entities
from walktalk.graph.strings import tidy
from walktalk.graph.values import looks_like_value


class Edits:
    """Each call sees those before it, and a call that is refused leaves no trace. For one thread at a time."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._named = graph  # the same, but with the new relations: for finding a relation by name
        self._entities: list[Entity] = []  # the new ones, in the order of their numbers
        self._by_id: dict[str, int] = {}
        self._by_name: dict[str, list[int]] = {}
        self._facts: dict[Fact, Stored | None] = {}  # those that differ from the graph's; None for one that is removed
        self._sources: list[str] = []  # texts to append to `graph.sources`
        self._exacts: list[str] = []  # and to `details.exacts`
        self._cells = CellEdits(graph.details)
        # How many more facts each entity is the head of; and each relation has, in all and ending in a value.
        self._more_headed, self._more_facts, self._more_values = Counter[int](), Counter[int](), Counter[int]()
        self._counts = cache(lambda relation: _count_facts(graph, relation))

    @property
    def pending(self) -> bool:
        """Whether the graph would change."""
        texts = self._sources or self._exacts or self._named is not self._graph
        return bool(self._facts or self._entities or texts or self._cells.pending)

    def add(self, statements: Iterable[Statement], entities: Mapping[str, Entity]) -> None:
        """An end that is no entity's id or name is a new entity, which `entities` may describe."""
        rows = [row for row in map(self._checked, statements) if not self._attributes(row)]
        for key, entity in entities.items():
            _check_texts(key, entity.name, entity.type, *entity.aliases, *entity.types)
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
        """The graph with every edit. The log itself stays as it is."""
        old = self._graph
        if not self.pending:
            return Change.by_edit(old, old)
        details = replace(self._cells.applied(), exacts=old.details.exacts.extended(self._exacts))
        new = replace(self._named, sources=old.sources.extended(self._sources), details=details)
        new = with_edges(with_entities(new, dict(zip(self._by_id, self._entities, strict=True))), self._facts)
        change = Change.by_edit(old, new, [*self._facts, *self._cells.restated])
        new.succeed(old, change.facts)
        return change

    def _add(self, stated: Mapping[Fact, Sequence[Qualified]], declared: Mapping[int, int]) -> None:
        before = {fact: self._stored(fact) for fact in stated}
        values = self._ending_in_values([fact for fact, stored in before.items() if stored is None], declared)
        graph, sources, exacts = self._graph, {"": 0}, {"": 0}
        for fact, rows in stated.items():
            if (stored := before[fact]) is None:
                exact = _numbered(rows[0].exact, exacts, self._exacts, len(graph.details.exacts))
                stored = Stored(fact in values, 0, DECLARED_KINDS.index(rows[0].kind), exact)
            pending = stored.source - len(graph.sources)
            had = graph.sources[stored.source] if pending < 0 else self._sources[pending]
            text = "\n".join(dict.fromkeys(filter(None, [*had.split("\n"), *(row.source for row in rows)])))
            if text != had:
                stored = stored._replace(source=_numbered(text, sources, self._sources, len(graph.sources)))
            self._store(fact, stored)
            for at, row in enumerate(rows):
                self._cells.add(fact, row, known=bool(at) or before[fact] is not None)

    def _stored(self, fact: Fact) -> Stored | None:
        return self._facts[fact] if fact in self._facts else stored_in(self._graph, fact)

    def _store(self, fact: Fact, stored: Stored | None) -> None:
        (head, relation, _), original = fact, stored_in(self._graph, fact)
        for one, sign in ((self._facts.get(fact, original), -1), (stored, 1)):
            if one is not None:
                self._more_headed[head] += sign
                self._more_facts[relation] += sign
                self._more_values[relation] += sign * one.is_value
        if stored == original:
            self._facts.pop(fact, None)
        else:
            self._facts[fact] = stored

    def _ending_in_values(self, new: Sequence[Fact], declared: Mapping[int, int]) -> set[Fact]:
        """The rule of `values.value_facts`, for new facts. Those that the graph has keep what was decided for them."""
        shaped = [fact for fact in new if self._may_be_value(fact[2], declared.get(fact[2], -1))]
        heads, facts = {head for head, _, _ in new}, Counter(relation for _, relation, _ in new)
        bare = {tail for tail in {tail for _, _, tail in shaped} - heads if not self._is_head(tail)}
        values = Counter(relation for _, relation, tail in shaped if tail in bare)

        def holds_values(relation: int) -> bool:
            had_facts, had_values = self._counts(relation)
            total = had_facts + self._more_facts[relation] + facts[relation]
            return 2 * (had_values + self._more_values[relation] + values[relation]) >= total

        return {fact for fact in shaped if declared.get(fact[2]) == 1 or holds_values(fact[1])}

    def _may_be_value(self, entity: int, declared: int) -> bool:
        if declared >= 0:
            return declared == 1
        graph = self._graph
        if entity < graph.size:
            return graph.type_of.item(entity) < 0 and looks_like_value(graph.names[entity])
        new = self._entities[entity - graph.size]
        return not new.type and looks_like_value(new.name)

    def _is_head(self, entity: int) -> bool:
        graph = self._graph
        own = slice(*graph.offsets[entity : entity + 2].tolist()) if entity < graph.size else slice(0)
        return int(np.count_nonzero(is_forwards(graph.edge_relation[own]))) + self._more_headed[entity] > 0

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
        row, graph = _tidied(statement), self._named
        known = [graph.relation_name(at) for at in graph.find_relation(row.relation)[:1]]
        known = known or graph.relation_finder.matches(row.relation)
        return row._replace(relation=known[0]) if len(known) == 1 else row


def _tidied(statement: object) -> Qualified:
    """A checked statement, with a `~` relation turned round, and a tuple of values for each qualifier."""
    cells = list(statement) if isinstance(statement, (tuple, list)) else []
    kind = exact = ""
    if isinstance(statement, Qualified):
        cells, kind, exact = cells[:5], statement.kind, statement.exact
    qualifiers = cells.pop() if cells and isinstance(cells[-1], Mapping) else {}
    plain = [*cells, *qualifiers, *(() if isinstance(statement, Qualified) else qualifiers.values())]
    if len(cells) not in (3, 4) or not all(isinstance(cell, (str, int, float)) and cell == cell for cell in plain):
        raise WalktalkError(
            f"a fact is (head, relation, tail), and then perhaps its source and a dict of qualifiers; not {statement!r}"
        )
    head, relation, tail, source = map(_text, (*cells, "")[:4])
    bare = relation.lstrip(REVERSE)
    if not (head and bare and tail):
        raise WalktalkError(f"the fact {statement!r} has an empty cell")
    head, tail = (tail, head) if (len(relation) - len(bare)) % 2 else (head, tail)
    named = {_text(name): values for name, given in qualifiers.items() if (values := _values(given))}
    for value in (Value(tail, kind, exact), *(value for values in named.values() for value in values)):
        _check_texts(*value)
        if value.kind not in DECLARED_KINDS:
            raise WalktalkError(f"the fact {statement!r} has a value of the unknown kind {value.kind!r}")
    return Qualified(head, bare, tail, " ".join(source.split("\n")), named, kind, exact)


def _values(given: object) -> tuple[Value, ...]:
    several = given if isinstance(given, list | tuple) and not isinstance(given, Value) else [given]
    values = (one if isinstance(one, Value) else Value(_text(one)) for one in several)
    return tuple(value for value in values if value.text)


def _text(cell: object) -> str:
    return tidy(str(cell).lower() if isinstance(cell, bool) else str(cell)).encode(errors="replace").decode()


def _check_texts(*texts: object) -> None:
    """Refuse now what could not be stored later, such as half of a surrogate pair."""
    for text in texts:
        if not isinstance(text, str) or text.encode(errors="replace").decode() != text:
            raise WalktalkError(f"{text!r} is not valid Unicode text")


def _numbered(text: str, numbers: dict[str, int], appended: list[str], first: int) -> int:
    """A text's number. Unless `numbers` has one, the text joins those `appended` to a table of `first` texts."""
    if text not in numbers:
        numbers[text] = first + len(appended)
        appended.append(text)
    return numbers[text]


def _count_facts(graph: Graph, relation: int) -> tuple[int, int]:
    """How many facts a relation has, and how many of them end in a value."""
    own = graph.edge_relation == directed(relation)
    return int(np.count_nonzero(own)), int(np.count_nonzero(own & graph.edge_value))
