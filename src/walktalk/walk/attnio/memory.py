"""How often the training dialogues dwelt on each entity, and on each pair of entities."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from pathlib import Path

import numpy as np

from walktalk.dialogue import Turn
from walktalk.graph.arrays import Ints, look_up, map_arrays, save_arrays
from walktalk.graph.change import Change
from walktalk.link import Linker
from walktalk.text.encoder import Floats

# Each count is of dialogues. An entity's: it started a label, was reached by one, was named, was a linker candidate.
STARTED, REACHED, NAMED, CANDIDATE = range(4)
# A pair's: a label went from the first to the second, the second was named just after the first, both were named.
WALKED, FOLLOWED, TOGETHER = range(3)
_MOST_NAMED = 40  # entities of one dialogue that are paired


def pair_key(first: Ints, second: Ints) -> Ints:
    keys: Ints = (first.astype(np.int64) << 32) | second
    return keys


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
    def of(cls, dialogues: Iterable[Sequence[Turn]], linker: Linker) -> "Memory":
        events = [_events(turns, linker) for turns in dialogues]
        entities = Counts.of((event for single, _ in events for event in single), 4)
        return cls(entities, Counts.of((event for _, paired in events for event in paired), 3))

    def after(self, change: Change) -> "Memory":
        first, second = (change.entities[half] for half in divmod(self.pair_counts.keys, 1 << 32))
        singles = self.entity_counts.under(change.entities[self.entity_counts.keys])
        return Memory(singles, self.pair_counts.under(pair_key(first, second)))

    def without(self, own: "Memory") -> "Memory":
        return Memory(self.entity_counts, self.pair_counts, own)

    def entities(self, entities: Ints) -> Floats:
        """Log counts: [entities, 4]."""
        return self.entity_counts.logs(entities, self.own.entity_counts if self.own else None)

    def pairs(self, first: Ints, second: Ints) -> Floats:
        """Log counts: [pairs, 3]."""
        return self.pair_counts.logs(pair_key(first, second), self.own.pair_counts if self.own else None)

    def company(self, entity: int) -> tuple[Ints, Floats]:
        """The entities that are paired with one, and their log counts [pairs, 3]."""
        keys = self.pair_counts.keys
        others = keys[slice(*np.searchsorted(keys, [entity << 32, (entity + 1) << 32]))] - (entity << 32)
        return others, self.pairs(np.full_like(others, entity), others)

    def save(self, folder: Path) -> None:
        for name, counts in (("entities", self.entity_counts), ("pairs", self.pair_counts)):
            save_arrays(folder / name, {"keys": counts.keys, "values": counts.values})

    @classmethod
    def load(cls, folder: Path) -> "Memory":
        return cls(Counts(**map_arrays(folder / "entities")), Counts(**map_arrays(folder / "pairs")))


def _events(turns: Sequence[Turn], linker: Linker) -> tuple[set[tuple[int, int]], set[tuple[int, int]]]:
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
        for visited in map(linker.graph.entities_on, label.routes):
            single |= {(entity, REACHED) for entity in visited[1:]}
            paired |= {(pair, WALKED) for pair in pairwise(visited)}
    return single, {((first << 32) | second, kind) for (first, second), kind in paired if first != second}
