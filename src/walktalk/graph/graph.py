"""The graph as compressed sparse rows, with every fact stored in both directions."""

import json
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache, partial
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints, load_arrays, ranges, run_of, save_arrays
from walktalk.graph.details import Details
from walktalk.graph.digest import digest_after, digest_of
from walktalk.graph.labels import NameFinder
from walktalk.graph.relations import directed, directed_count, is_backwards, is_forwards, undirected
from walktalk.graph.scans import Scans
from walktalk.graph.strings import Strings, tidy

if TYPE_CHECKING:
    from walktalk.graph.schema import Schema

Triple = tuple[str, str, str]
Route = tuple[int, ...]  # a walk as edge numbers
Fact = tuple[int, int, int]  # head, a place in `relations` and tail, in the stored direction
REVERSE = "~"
FEW_EDITS = 100  # past these and a hundredth of the facts, working everything out anew is quicker
RECENT = 256  # look-ups of an id, and of a name, that are kept
_DESCRIBED = "described"  # the folder that `Schema.save` writes
_STRINGS = ("ids", "names", "aliases", "sources")


class Rows(NamedTuple):
    """A graph's arrays as kernels take them."""

    offsets: Ints
    relation: Ints
    tail: Ints
    fanout: Ints
    value: NDArray[np.bool_]
    type_of: Ints


@dataclass(frozen=True, eq=False)
class Graph:
    """Entities are numbered by first appearance, so appending facts to a file renumbers none that had a fact.

    Entity `v`'s edges are `offsets[v]:offsets[v + 1]`, sorted by relation and then tail. An edge's relation is
    a directed one (see `relations.py`). The incoming edges of `v` are its outgoing ones turned round.
    """

    relations: tuple[str, ...]
    types: tuple[str, ...]
    ids: Strings
    names: Strings
    aliases: Strings  # further names
    sources: Strings  # each is one fact's sources, one a line; the first is empty
    type_of: Ints  # [entities]: its main type, as an index into `types`, or -1
    alias_of: Ints  # [aliases]
    by_id: Ints  # [entities]: sorted by case-folded id
    by_name: Ints  # [entities]: sorted by case-folded name
    offsets: Ints  # [entities + 1]
    edge_relation: Ints  # [edges]
    edge_tail: Ints  # [edges]
    edge_fanout: Ints  # [edges]: how many edges share this one's head and relation
    edge_value: NDArray[np.bool_]  # [edges]: whether the stored fact ends in a number, date or truth value
    edge_source: Ints  # [edges]: an index into `sources`
    details: Details = field(default_factory=Details)  # what queries read besides the edges

    @property
    def size(self) -> int:
        """The number of entities."""
        return len(self.ids)

    def summary(self) -> dict[str, int]:
        return {"entities": self.size, "relations": len(self.relations), "facts": len(self.edge_tail) // 2}

    @cached_property
    def version(self) -> str:
        """The `digest` as text. A graph from an older model folder keeps the version that it was saved with."""
        return f"{self.digest:016x}"

    @cached_property
    def digest(self) -> int:
        """A hash of all that the graph holds, the numbering of entities and relations included."""
        return digest_of(self)

    @cached_property
    def schema(self) -> "Schema":
        """The graph's types, their properties, and the typed values of those."""
        from walktalk.graph.schema import Schema  # it needs Polars, which a walk does not

        schema = Schema(self, vars(self).get("_saved_schema"))
        if earlier := vars(self).pop("_earlier", None):
            old, facts = earlier
            schema.inherit(old if isinstance(old, Schema) else Schema(old, vars(old)["_saved_schema"]), facts)
        return schema

    def succeed(self, old: "Graph", facts: Ints) -> None:
        """Start from what `old` has worked out. This graph was made from it by an edit of distinct `facts` [n, 3]."""
        most, known = max(FEW_EDITS, len(old.edge_tail) // 200), dict(vars(old))
        if len(facts) > most:
            return
        vars(self).update(digest=digest_after(old, self, facts), scans=old.scans.after(facts[:, ::2].ravel()))
        if "schema" in known or "_saved_schema" in known:
            earlier = known.get("schema", old)
        elif "_earlier" in known:  # nothing has read the schema since an earlier edit
            earlier, facts = known["_earlier"][0], np.concatenate([known["_earlier"][1], facts])
        else:
            return
        if len(facts) <= most and old.details.attributes is self.details.attributes:
            vars(self)["_earlier"] = earlier, facts

    def forget_schema(self) -> None:
        """A graph and its schema refer to each other. Without it, the graph is freed as soon as it is unused."""
        vars(self).pop("schema", None)

    @cached_property
    def everything(self) -> NDArray[np.bool_]:
        """[entities], read-only: a mask that is true for all."""
        mask = np.ones(self.size, dtype=bool)
        mask.flags.writeable = False
        return mask

    @cached_property
    def relation_finder(self) -> NameFinder:
        """Finds a relation, or a column that is no edge, by its stored name or its label."""
        declared = [name for _, *names in self.details.tables for name in names]
        return NameFinder([*self.relations, *self.details.attributes.names, *declared], links=True)

    @cached_property
    def rows(self) -> Rows:
        from walktalk.compiled import frozen  # reading a graph needs no Numba

        edges = (frozen(array, np.int32) for array in (self.edge_relation, self.edge_tail, self.edge_fanout))
        relation, tail, fanout = edges
        value, type_of = frozen(self.edge_value, bool), frozen(self.type_of, np.int32)
        return Rows(frozen(self.offsets, np.int64), relation, tail, fanout, value, type_of)

    def label(self, number: int) -> str:
        """Labels are names and aliases: an entity's number for its name, and -1, -2, ... for the aliases."""
        return self.names[number] if number >= 0 else self.aliases[~number]

    def labelled(self, labels: Ints) -> Ints:
        """The entity of each label."""
        entities = labels.copy()
        entities[labels < 0] = self.alias_of[~labels[labels < 0]]
        return entities

    def degree(self, entities: Ints) -> Ints:
        """How many edges leave each entity, in either direction of their facts."""
        return self.offsets[1:].take(entities) - self.offsets.take(entities)

    def edges(self, entities: Ints) -> tuple[Ints, Ints]:
        """The edges that leave these entities for another, and each edge's position in `entities`."""
        edges, owners = self.all_edges(entities)
        leaves = self.edge_tail[edges] != entities[owners]
        return edges[leaves], owners[leaves]

    def all_edges(self, entities: Ints) -> tuple[Ints, Ints]:
        """`edges`, with those from an entity to itself too."""
        return ranges(self.offsets[entities], self.offsets[entities + 1])

    def edges_along(self, entities: Ints, relation: int) -> tuple[Ints, Ints]:
        """These entities' edges of one directed relation, and each edge's position in `entities`."""
        if len(entities) == 1:
            start, stop = run_of(self.edge_relation, relation, *self.offsets[entities[0] :][:2].tolist())
            return np.arange(start, stop), np.zeros(stop - start, dtype=np.int64)
        return ranges(*self.runs(entities, np.full(len(entities), relation)))

    def runs(self, entities: Ints, relations: Ints) -> tuple[Ints, Ints]:
        """Where each entity's edges of the directed relation beside it begin and end.

        One binary search finds both ends of every run, so a hub's other edges are not read.
        """
        low, high = np.tile(self.offsets[entities], 2), np.tile(self.offsets[entities + 1], 2)
        wanted = np.concatenate([relations, relations + 1])
        while len(searching := np.flatnonzero(low < high)):
            middle = (low[searching] + high[searching]) // 2
            before = self.edge_relation[middle] < wanted[searching]
            low[searching[before]], high[searching[~before]] = middle[before] + 1, middle[~before]
        return low[: len(entities)], low[len(entities) :]

    def find_edge(self, head: int, relation: int, tail: int) -> tuple[int, bool]:
        """Where an edge of a directed relation is or would go, and whether it is there."""
        if head >= self.size:
            return len(self.edge_tail), False
        first, stop = run_of(self.edge_relation, relation, self.offsets.item(head), self.offsets.item(head + 1))
        at = bisect_left(self.edge_tail, tail, first, stop)
        return at, at < stop and self.edge_tail.item(at) == tail

    @property
    def edge_number_type(self) -> type[np.integer[Any]]:
        return np.int32 if len(self.edge_tail) < 2**31 else np.int64

    @cached_property
    def scans(self) -> Scans:
        return Scans()

    def can_leave(self, entities: Ints) -> NDArray[np.bool_]:
        """Which of these entities have an edge to another entity, and not only to themselves."""
        found = self.degree(entities) > 0
        looped = np.flatnonzero(found)[self.edge_tail[self.offsets[entities[found]]] == entities[found]]
        found[looped] = [(self.neighbours(entity) != entity).any() for entity in entities[looped].tolist()]
        return found

    def neighbours(self, entity: int) -> Ints:
        """The tail of each of an entity's edges, repeats and all."""
        return self.edge_tail[self.offsets[entity] : self.offsets[entity + 1]]

    def leads_to_value(self, edges: Ints) -> NDArray[np.bool_]:
        """Which edges end in a value. A walk stops there, and leaves a value only at its start: it is no bridge."""
        found: NDArray[np.bool_] = self.edge_value[edges] & is_forwards(self.edge_relation[edges])
        return found

    def may_follow(self, before: Ints, edges: Ints) -> NDArray[np.bool_]:
        """Whether a walk can go on from each edge `before` by the edge beside it."""
        return ~self.leads_to_value(before) & (self.leads_to_value(edges) | ~self.edge_value[edges])

    def sources_of(self, edge: int) -> list[str]:
        return [source for source in self.sources[int(self.edge_source[edge])].split("\n") if source]

    def head(self, edge: int) -> int:
        """The entity that an edge leaves."""
        return int(self.offsets.searchsorted(edge, "right")) - 1

    def heads(self, edges: Ints) -> Ints:
        """The entity that each edge leaves."""
        return self.offsets.searchsorted(edges, "right") - 1

    def entities_on(self, route: Route) -> tuple[int, ...]:
        return (self.head(route[0]), *(int(self.edge_tail[edge]) for edge in route))

    def fact(self, edge: int) -> Fact:
        """The stored fact behind an edge, whichever way the edge runs."""
        head, relation, tail = self.head(edge), int(self.edge_relation[edge]), int(self.edge_tail[edge])
        return (tail, undirected(relation), head) if is_backwards(relation) else (head, undirected(relation), tail)

    def triple(self, edge: int) -> Triple:
        """An edge in display names."""
        relation = self.relation_name(int(self.edge_relation[edge]))
        return self.names[self.head(edge)], relation, self.names[int(self.edge_tail[edge])]

    def relation_name(self, relation: int) -> str:
        """A directed relation's stored name, after a `~` if it runs backwards."""
        return (REVERSE if is_backwards(relation) else "") + self.relations[undirected(relation)]

    def find(self, key: str) -> list[int]:
        """The entity with this id, or else those with this name; failing both, the same in any letter case."""
        ids, names = self._with_id(key), self._with_name(key)
        return (
            [entity for entity in ids if self.ids[entity] == key]
            or [entity for entity in names if self.names[entity] == key]
            or sorted({*ids, *names})
            or (self.find(tidy(key)) if tidy(key) != key else [])
        )

    def find_id(self, key: str) -> int | None:
        """The entity with exactly this id."""
        return next((entity for entity in self._with_id(key) if self.ids[entity] == key), None)

    def find_any_case(self, name: str) -> list[int]:
        return list(self._with_name(name))

    # A message's readings look the same few names up again and again.

    @cached_property
    def _with_id(self) -> Callable[[str], Sequence[int]]:
        return lru_cache(maxsize=RECENT)(partial(_equal_folded, self.ids, self.by_id))

    @cached_property
    def _with_name(self) -> Callable[[str], Sequence[int]]:
        return lru_cache(maxsize=RECENT)(partial(_equal_folded, self.names, self.by_name))

    def find_relation(self, name: str) -> list[int]:
        """The directed relation so spelled; failing that, those so spelled in any letter case."""
        bare = name.lstrip(REVERSE)
        alike = self._relations_by_folded.get(relation_key(bare), [])
        if not alike and tidy(name) != name:
            return self.find_relation(tidy(name))
        backwards = (len(name) - len(bare)) % 2 == 1
        return [directed(r, backwards) for r in [r for r in alike if self.relations[r] == bare] or alike]

    @cached_property
    def relation_numbers(self) -> dict[str, int]:
        """The inverse of `relation_name`."""
        return {self.relation_name(relation): relation for relation in range(directed_count(self))}

    @cached_property
    def _relations_by_folded(self) -> dict[str, list[int]]:
        groups: dict[str, list[int]] = {}
        for number, name in enumerate(self.relations):
            groups.setdefault(relation_key(name), []).append(number)
        return groups

    def _arrays(self) -> dict[str, NDArray[Any]]:
        arrays = {f.name: value for f in fields(self) if isinstance(value := getattr(self, f.name), np.ndarray)}
        for name in _STRINGS:
            arrays |= {f"{name}_data": getattr(self, name).data, f"{name}_offsets": getattr(self, name).offsets}
        return arrays

    def save(self, folder: Path) -> None:
        described, detail_arrays = self.details.stored()
        save_arrays(folder, self._arrays() | detail_arrays)
        schema = {"relations": self.relations, "types": self.types, **described}
        schema |= {"version": self.version, "digest": f"{self.digest:016x}"}
        (folder / "schema.json").write_text(json.dumps(schema), "utf-8")
        self.schema.save(folder / _DESCRIBED)

    @classmethod
    def load(cls, folder: Path) -> "Graph":
        """A folder that holds no description of the schema, as none did before format 3, gets it from its cells."""
        arrays, schema = load_arrays(folder), json.loads((folder / "schema.json").read_bytes())
        ids, names, aliases, sources = (Strings(arrays.pop(f"{s}_data"), arrays.pop(f"{s}_offsets")) for s in _STRINGS)
        walked = {part.name: arrays[part.name] for part in fields(cls) if part.name in arrays}
        relations, types = tuple(schema["relations"]), tuple(schema["types"])
        details = Details.restored(schema | arrays)
        graph = cls(relations, types, ids, names, aliases, sources, **walked, details=details)
        vars(graph)["version"] = schema["version"]  # computing it would read every mapped page
        if "digest" in schema:
            vars(graph)["digest"] = int(schema["digest"], 16)
        if (folder / _DESCRIBED).is_dir():  # read now, since an update may remove the folder before the first query
            described, induced = (
                json.loads((folder / _DESCRIBED / "types.json").read_bytes()),
                load_arrays(folder / _DESCRIBED),
            )
            vars(graph)["_saved_schema"] = described | induced
        return graph


def relation_key(name: str) -> str:
    """What two spellings of one relation share."""
    return unicodedata.normalize("NFKC", name).casefold()


def _equal_folded(strings: Strings, order: Ints, key: str) -> list[int]:
    data, offsets, numbers = strings.data.data, strings.offsets.data, order.data  # these index far faster than arrays

    def folded(number: int) -> str:
        return str(data[offsets[number] : offsets[number + 1]], "utf-8").casefold()

    key = key.casefold()
    return list(takewhile(lambda number: folded(number) == key, numbers[bisect_left(numbers, key, key=folded) :]))
