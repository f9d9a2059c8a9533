"""How often the training dialogues dwelt on each entity, and on each pair of entities."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from walktalk.compiled import first_from, frozen, helper, log_of, wide
from walktalk.graph import Graph
from walktalk.graph.arrays import Ints, load_arrays, look_up, save_arrays
from walktalk.graph.change import Change
from walktalk.link import Linker
from walktalk.read.dialogue import Turn
from walktalk.text.encoder import Floats

# Each count is of dialogues. An entity's: it started a label, was reached by one, was named, was a linker candidate.
STARTED, REACHED, NAMED, CANDIDATE = range(4)
# A pair's: a label went from the first to the second, the second was named just after the first, both were named.
WALKED, FOLLOWED, TOGETHER, _PAIR_KINDS = range(4)
_MOST_NAMED = 40  # entities of one dialogue that are paired


def pair_key(first: Ints, second: Ints) -> Ints:
    keys: Ints = (first.astype(np.int64) << 32) | second
    return keys


class Tally(NamedTuple):
    """Counts, and those to take from them, as kernels take them."""

    keys: Ints
    values: Floats
    own_keys: Ints
    own_values: Floats
    row_at: Ints  # [entities]: where each one's keys begin, and then where they all end


@helper
def span_of(tally: Tally, entity: int) -> tuple[int, int]:
    """The rows of an entity, or of the pairs that begin with it."""
    last = len(tally.row_at) - 1
    return tally.row_at[entity if entity < last else last], tally.row_at[entity + 1 if entity < last else last]


@helper
def rows_of(tally: Tally, entity: int, key: int) -> tuple[int, int]:
    """The row of an entity's key in the counts and in those to take from them, or -1."""
    first, stop = span_of(tally, entity)
    row, own = first_from(tally.keys, key, first, stop), first_from(tally.own_keys, key, wide(0), len(tally.own_keys))
    owned = own < len(tally.own_keys) and tally.own_keys[own] == key
    return row if row < stop and tally.keys[row] == key else -1, own if owned else -1


@helper
def log_count(tally: Tally, rows: tuple[int, int], kind: int) -> float:
    if rows[0] < 0:
        return 0.0
    count = tally.values[rows[0], kind] - (tally.own_values[rows[1], kind] if rows[1] >= 0 else 0.0)
    return log_of(int(count) + 1) if count > 0 else 0.0


@dataclass(frozen=True)
class Counts:
    keys: Ints  # sorted
    values: Floats  # [keys, kinds]

    @classmethod
    def of(cls, events: Iterable[tuple[int, int]], kinds: int) -> "Counts":
        """Count `(key, kind)` events."""
        tally = Counter(events)
        pairs = np.array(list(tally), dtype=np.int64).reshape(-1, 2)
        keys, rows = np.unique(pairs[:, 0], return_inverse=True)
        values = np.zeros((len(keys), kinds), dtype=np.float32)
        values[rows, pairs[:, 1]] = list(tally.values())
        return cls(keys, values)

    def under(self, keys: Ints) -> "Counts":
        """The same counts under new keys. A negative key drops its row."""
        order = np.flatnonzero(keys >= 0)[np.argsort(keys[keys >= 0])]
        return Counts(keys[order], self.values[order])

    @cached_property
    def _row_at(self) -> Ints:
        entities = self.keys >> 32 if self.values.shape[1] == _PAIR_KINDS else self.keys
        return np.concatenate([[0], np.bincount(entities).cumsum()])

    def tally(self, less: "Counts | None") -> Tally:
        own = less or Counts(self.keys[:0], self.values[:0])
        arrays = frozen(self.keys, "i8"), frozen(self.values, "f4"), frozen(own.keys, "i8"), frozen(own.values, "f4")
        return Tally(*arrays, self._row_at)

    def logs(self, keys: Ints, less: "Counts | None") -> Floats:
        counts = look_up(self.keys, self.values, keys)
        if less:  # a talker may rehearse on dialogues that the walker never counted
            counts = np.maximum(counts - look_up(less.keys, less.values, keys), 0)
        logs: Floats = np.log1p(counts)
        return logs


@dataclass(frozen=True)
class Memory:
    """Counts less those of `own`: an example's own dialogue would give its label away."""

    entity_counts: Counts
    pair_counts: Counts
    own: "Memory | None" = None

    @classmethod
    def of(cls, dialogues: Iterable[Sequence[Turn]], graph: Graph, linker: Linker) -> "Memory":
        events = [_events(turns, graph, linker) for turns in dialogues]
        entities = Counts.of((event for single, _ in events for event in single), 4)
        return cls(entities, Counts.of((event for _, paired in events for event in paired), _PAIR_KINDS))

    def after(self, change: Change) -> "Memory":
        if change.appended:
            return self
        first, second = (change.entities[half] for half in divmod(self.pair_counts.keys, 1 << 32))
        singles = self.entity_counts.under(change.entities[self.entity_counts.keys])
        return Memory(singles, self.pair_counts.under(pair_key(first, second)))

    def without(self, own: "Memory") -> "Memory":
        return Memory(self.entity_counts, self.pair_counts, own)

    def entities(self, entities: Ints) -> Floats:
        """Log counts: [entities, 4]."""
        return self.entity_counts.logs(entities, self.own.entity_counts if self.own else None)

    @cached_property
    def tallies(self) -> tuple[Tally, Tally]:
        """The counts of entities and those of pairs, in the form that kernels take."""
        own = (self.own.entity_counts, self.own.pair_counts) if self.own else (None, None)
        return self.entity_counts.tally(own[0]), self.pair_counts.tally(own[1])

    def save(self, folder: Path) -> None:
        for name, counts in (("entities", self.entity_counts), ("pairs", self.pair_counts)):
            save_arrays(folder / name, {"keys": counts.keys, "values": counts.values})

    @classmethod
    def load(cls, folder: Path) -> "Memory":
        return cls(Counts(**load_arrays(folder / "entities")), Counts(**load_arrays(folder / "pairs")))


def _events(turns: Sequence[Turn], graph: Graph, linker: Linker) -> tuple[set[tuple[int, int]], set[tuple[int, int]]]:
    """What one dialogue adds to the entities' counts and to the pairs'."""
    last = turns[-1]
    readings = [linker.read(message.content) for message in (*last.history, *filter(None, [last.reply]))]
    named = [[mention.entity for mention in reading.sure] for reading in readings]
    everyone = list(dict.fromkeys(entity for entities in named for entity in entities))
    single = {(entity, NAMED) for entity in everyone}
    single |= {(mention.entity, CANDIDATE) for reading in readings for mention in reading.mentions}
    paired = {(pair, TOGETHER) for pair in product(everyone[:_MOST_NAMED], repeat=2)}
    paired |= {(pair, FOLLOWED) for before, after in pairwise(named) for pair in product(before, after)}
    for label in (label for turn in turns for label in turn.labels):
        single |= {(start, STARTED) for start in label.starts} | {(target, REACHED) for target in label.targets}
        paired |= {(pair, WALKED) for pair in product(label.starts, label.targets)}
        for visited in map(graph.entities_on, label.routes):
            single |= {(entity, REACHED) for entity in visited[1:]}
            paired |= {(pair, WALKED) for pair in pairwise(visited)}
    return single, {((first << 32) | second, kind) for (first, second), kind in paired if first != second}
