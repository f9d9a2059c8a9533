"""Keys in a trie, each with a row of the labels that have it."""

from array import array
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from marisa_trie import Trie
from numpy.typing import NDArray

from walktalk.graph import Graph
from walktalk.graph.arrays import Ints, load_arrays, save_arrays
from walktalk.graph.spill import slices, stowed

OVERTAKING = 100  # labels past the end of a row that are looked at, in case edits have moved them up
_SHAPE = np.dtype([("length", "i4"), ("letters", "u4"), ("key", "i4")])


class Rows:
    """Postings as they are collected. Flat arrays take a tenth of the memory of tuples."""

    def __init__(self) -> None:
        self.keys: list[str] = []
        self.labels, self.values = array("i"), array("f")

    def add(self, label: int, values: dict[str, Any]) -> None:
        self.keys += values
        self.labels.extend([label] * len(values))
        self.values.extend(values.values())


class Postings:
    """A row has labels and one number for each, the best connected entity's first."""

    def __init__(self, trie: Trie, arrays: dict[str, NDArray[Any]]) -> None:
        self.trie = trie
        self._arrays = arrays
        self._by_initial: dict[str, list[Ints]] = {}  # for `within`

    @classmethod
    def build(cls, rows: Rows, graph: Graph) -> "Postings":
        labels, values = np.array(rows.labels, dtype=np.int32), np.array(rows.values, dtype=np.float32)
        return cls.of(rows.keys, np.arange(len(labels)), labels, values, graph)

    @classmethod
    def of(
        cls, keys: Iterable[str], key_of: Ints, labels: Ints, values: NDArray[np.float32], graph: Graph
    ) -> "Postings":
        """Posting `i` has the key at `key_of[i]`. The keys are gone through twice, and may repeat."""
        uses = np.bincount(key_of).astype(np.float32)
        trie = Trie(keys, weights=iter(uses.data))  # it puts the branches that are used most first
        order = np.fromiter(map(trie.key_id, keys), np.int32, len(uses))[key_of].astype(np.int64)
        offsets = stowed(np.r_[0, np.bincount(order, minlength=len(trie)).cumsum()])
        for part in slices(len(order)):
            order[part] = (order[part] << 32) - graph.degree(graph.labelled(labels[part]))
        order = np.argsort(order, kind="stable")
        return cls(trie, {"offsets": offsets, "entities": stowed(labels[order]), "values": stowed(values[order])})

    def row(self, key: str, limit: int) -> tuple[Ints, NDArray[np.float32]]:
        number = self.trie[key]
        start, stop = self._arrays["offsets"][number : number + 2].tolist()
        stop = min(stop, start + limit)
        return self._arrays["entities"][start:stop], self._arrays["values"][start:stop]

    def within(self, edits: int, word: str, initial: str) -> list[str]:
        """The keys with this `initial`, less most that are over `edits` from the word: by length, or by its letters.

        An edit loses at most one of the word's letters and gains at most one. One that only lengthens it loses none.
        """
        if initial not in self._by_initial:
            initials, shapes = self.shapes
            own = shapes[slice(*initials.searchsorted(np.array([ord(initial), ord(initial) + 1], initials.dtype)))]
            self._by_initial[initial] = [own[part].copy() for part in ("letters", "length", "key")]
        (sets, lengths, keys), letters = self._by_initial[initial], _letters(word)
        near = (np.bitwise_count(sets ^ letters) <= 2 * edits).nonzero()[0]
        near = near[abs(lengths[near] - len(word)) <= edits]
        return [
            self.trie.restore_key(key)
            for own, length, key in zip(sets[near].tolist(), lengths[near].tolist(), keys[near].tolist(), strict=True)
            if (letters & ~own).bit_count() + max(length - len(word), 0) <= edits
            and (own & ~letters).bit_count() + max(len(word) - length, 0) <= edits
        ]

    @cached_property
    def shapes(self) -> tuple[Ints, NDArray[np.void]]:
        """The keys' sorted initials, and what `within` knows of each."""
        if "shapes" not in self._arrays:
            initials, shapes = np.zeros(len(self.trie), np.int32), np.zeros(len(self.trie), _SHAPE)
            items = self.trie.iteritems()
            for part in slices(len(shapes)):
                keys, shapes["key"][part] = zip(*islice(items, part.stop - part.start), strict=True)
                letters = np.frombuffer("".join(keys).encode("utf-32-le"), np.uint32)
                shapes["length"][part] = lengths = np.array(list(map(len, keys)))
                starts = lengths.cumsum() - lengths
                initials[part] = letters[starts]
                shapes["letters"][part] = np.bitwise_or.reduceat(np.uint32(1) << (letters & 31), starts)  # `_letters`
            order = np.argsort(initials, kind="stable")
            self._arrays |= {"initials": initials[order], "shapes": shapes[order]}
        return self._arrays["initials"], self._arrays["shapes"]

    def save(self, folder: Path, spelled: bool = False) -> None:
        """`spelled` keys are stored with their shapes."""
        shapes = dict(zip(("initials", "shapes"), self.shapes, strict=True)) if spelled else {}
        save_arrays(folder, self._arrays | shapes)
        (folder / "keys.marisa").write_bytes(self.trie.tobytes())

    @classmethod
    def load(cls, folder: Path) -> "Postings":
        return cls(Trie().frombytes((folder / "keys.marisa").read_bytes()), load_arrays(folder))


class Layers:
    """Postings that are read as one, so that a few new names need no rebuilding of the rest."""

    def __init__(self, *layers: Postings, edited: Graph | None = None) -> None:
        """An `edited` graph's entities may be better or worse connected than when a layer was built."""
        self.layers, self.edited = layers, edited

    def __contains__(self, key: str) -> bool:
        return key in self.layers[0].trie or any(key in layer.trie for layer in self.layers[1:])

    def beginning_with(self, start: str) -> list[str]:
        return self._merged(lambda layer: layer.trie.keys(start))

    def within(self, edits: int, word: str, initial: str) -> list[str]:
        return self._merged(lambda layer: layer.within(edits, word, initial))

    def prefixes(self, text: str) -> list[str]:
        return self._merged(lambda layer: layer.trie.prefixes(text))

    def _merged(self, keys_of: Callable[[Postings], list[str]]) -> list[str]:
        if len(self.layers) == 1:
            return keys_of(self.layers[0])
        return list(dict.fromkeys(key for layer in self.layers for key in keys_of(layer)))

    def row(self, key: str, limit: int) -> tuple[Ints, NDArray[np.float32]]:
        if (graph := self.edited) is None:
            return self.layers[0].row(key, limit)
        rows = [layer.row(key, limit + OVERTAKING) for layer in self.layers if key in layer.trie]
        labels, values = (np.concatenate(parts) for parts in zip(*rows, strict=True))
        order = np.lexsort((abs(labels), labels < 0, -graph.degree(graph.labelled(labels))))[:limit]
        return labels[order], values[order]


def _letters(word: str) -> int:
    """A set of letters as bits."""
    return sum({1 << (ord(letter) & 31) for letter in word})
