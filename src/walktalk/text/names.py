"""Entity name vectors, made when they are first needed."""

import sqlite3
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints, load_arrays, save_arrays
from walktalk.graph.change import Change
from walktalk.graph.strings import Strings
from walktalk.text.encoder import BULK, TILE, Encoder, Floats
from walktalk.text.static import StaticVectors
from walktalk.text.store import TextStore

Halves = NDArray[np.float16]

STORED = 150_000  # a graph with more entities has static vectors: encoding its names would take longer than its import

# The direction from things to people, which tells "he" from "it" on a graph with no types.
_PEOPLE = ("a person", "Mr. Smith", "Mrs. Jones", "John", "Mary", "Maria Garcia", "Hiroshi Sato", "Ahmed Khan", "Ivan")
_THINGS = ("a thing", "The Story", "a company", "a city", "a product", "Red River", "The Last Day", "a team", "1990")


class NameVectors:
    """Unit vectors at half precision. A name's vector is the same whenever, and beside whatever, it is encoded."""

    def __init__(self, names: Strings, encoder: Encoder, store: TextStore | None = None) -> None:
        """`store` keeps the vectors for a later run."""
        self._names, self._encoder, self._store = names, encoder, store
        self._table: Halves = np.zeros((0, encoder.dim), dtype=np.float16)  # grows, and no row in use is rewritten
        self._rows, self._used = np.full(len(names), -1, dtype=np.int32), 0
        self._lock = threading.Lock()
        self._static = StaticVectors(encoder, names) if len(names) > STORED else None

    @property
    def encoded(self) -> int:
        """How many names have their vector."""
        return int((self._rows >= 0).sum())

    @property
    def is_static(self) -> bool:
        """Whether its vectors only come near the encoder's."""
        return self._static is not None

    def __getitem__(self, entities: Ints) -> Floats:
        """The names' vectors [entities, dim], encoding any that have none yet."""
        table, rows = self.located(entities)
        return table[rows].astype(np.float32)

    def located(self, entities: Ints) -> tuple[Halves, NDArray[np.int32]]:
        """A table that holds these names' vectors, and their rows in it."""
        if (rows := self._rows[entities]).min(initial=0) < 0:
            with self._lock:
                cold = np.unique(entities[self._rows[entities] < 0])
                try:
                    self._encode(cold, self._store)
                except sqlite3.Error:  # a cache that was emptied, or a full disk, costs time and no answer
                    self._store = None
                    self._encode(cold, None)
            rows = self._rows[entities]
        return self._table, rows

    def fill(self, store: TextStore | None = None) -> None:
        """Encode every name now, unless there are more than `STORED`."""
        if len(self._names) <= STORED:
            with self._lock:
                self._encode(np.flatnonzero(self._rows < 0), store and store.using(self._encoder), "encoding names")

    def after(self, change: Change) -> "NameVectors":
        """The vectors of a changed graph. Only new names are left to encode."""
        moved = NameVectors(change.new.names, self._encoder, self._store)
        if (len(self._names) > STORED) == (change.new.size > STORED):  # or else the vectors are of another kind
            with self._lock:
                moved._table, moved._used, moved._static = self._table, self._used, self._static
                self._table = self._table[: self._used]  # the spare rows are handed on, so a new one here copies it
                change.by_entity(self._rows, moved._rows, same_name=True)
        moved.person = self.person
        return moved

    def save(self, folder: Path) -> None:
        self.fill()
        vectors = {"vectors": self._table[self._rows]} if len(self._names) <= STORED else {}
        projection = {"projection": self._static.projection} if self._static else {}
        save_arrays(folder, vectors | projection | {"person": self.person})

    def load(self, folder: Path) -> None:
        arrays = load_arrays(folder)
        self.person = np.array(arrays["person"])
        # A large graph that was saved without a projection goes on with the encoder, which its walker learned from.
        projection = arrays.get("projection")
        self._static = None if projection is None else StaticVectors(self._encoder, self._names, projection)
        if "vectors" in arrays:
            self._table, self._used = arrays["vectors"].reshape(len(self._names), self._encoder.dim), len(self._names)
            self._rows = np.arange(self._used, dtype=np.int32)

    @cached_property
    def person(self) -> Floats:
        """The tanh of a name's product with this is its `personhood`."""
        return 12 * (self._mean(_PEOPLE) - self._mean(_THINGS))

    def personhood(self, entities: Ints) -> Floats:
        """From -1 for a name that sounds like a thing's to 1 for one that sounds like a person's."""
        return self.personhood_of(self[entities])

    def personhood_of(self, vectors: Floats) -> Floats:
        scores: Floats = np.tanh(np.einsum("nd,d->n", vectors, self.person))
        return scores

    def femininity(self, entity: int) -> float:
        """About 0.3 for a name that sounds like a woman's, and just below 0 for one that sounds like a man's."""
        return float(self[np.array([entity])][0] @ self._she)

    @cached_property
    def _she(self) -> Floats:
        direction = self._mean(["she"]) - self._mean(["he"])
        unit: Floats = direction / np.sqrt(direction @ direction)
        return unit

    def _mean(self, texts: Sequence[str]) -> Floats:
        mean: Floats = self._encoder.vectors(texts, tile=1).mean(axis=0)
        return mean

    def _encode(self, entities: Ints, store: TextStore | None, label: str | None = None) -> None:
        if not len(entities):
            return
        texts, used = self._names.take(entities), self._used + len(entities)
        if self._static:
            vectors = self._static.vectors(texts)
        else:
            tile = BULK if self._encoder.precision == "int8" else TILE
            vectors = (store or self._encoder).vectors(texts, label=label, tile=tile)
        if used > len(self._table):
            table = np.empty((used + self._used // 2, self._encoder.dim), dtype=np.float16)
            table[: self._used] = self._table[: self._used]
            self._table = table
        self._table[self._used : used] = vectors
        self._rows[entities], self._used = np.arange(self._used, used), used  # last, as readers take no lock
