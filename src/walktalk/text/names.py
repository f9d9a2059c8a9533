"""Entity name vectors, encoded when they are first needed."""

import sqlite3
import threading
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints
from walktalk.graph.change import Change, carried
from walktalk.graph.strings import Strings
from walktalk.text.encoder import TILE, Encoder, Floats, products
from walktalk.text.store import TextStore

Halves = NDArray[np.float16]

# The direction from things to people, which tells "he" from "it" on a graph with no types.
_PEOPLE = ("a person", "Mr. Smith", "Mrs. Jones", "John", "Mary", "Maria Garcia", "Hiroshi Sato", "Ahmed Khan", "Ivan")
_THINGS = ("a thing", "The Story", "a company", "a city", "a product", "Red River", "The Last Day", "a team", "1990")


class NameVectors:
    """Unit vectors at half precision. A name's vector is the same whenever, and beside whatever, it is encoded."""

    def __init__(
        self, names: Strings, encoder: Encoder, stored: Halves | None = None, store: TextStore | None = None
    ) -> None:
        """`stored` has every vector; `store` keeps those that are encoded later."""
        self._names, self._encoder, self._store = names, encoder, store
        self.table = np.zeros((len(names), encoder.dim), dtype=np.float16) if stored is None else stored
        self._known = np.full(len(names), stored is not None)
        self._lock = threading.Lock()
        self._person: Floats | None = None

    def __getitem__(self, entities: Ints) -> Floats:
        """[entities, dim]"""
        if not self._known[entities].all():
            with self._lock:
                cold = np.unique(entities[~self._known[entities]])
                try:
                    self._put(cold, (self._store or self._encoder).vectors(self._texts(cold), tile=TILE))
                except sqlite3.Error:  # a cache that was emptied, or a full disk, costs time and no answer
                    self._store = None
                    self._put(cold, self._encoder.vectors(self._texts(cold), tile=TILE))
        return torch.from_numpy(self.table[entities]).float().numpy()  # NumPy widens halves many times slower

    def fill(self, store: TextStore | None = None) -> None:
        """Encode every name now."""
        cold = np.flatnonzero(~self._known)
        self._put(cold, (store or self._encoder).vectors(self._texts(cold), label="encoding names", tile=TILE))

    def after(self, change: Change) -> "NameVectors":
        """The vectors of a changed graph. Only new names are left to encode."""
        moved = NameVectors(change.new.names, self._encoder, None, self._store)
        with self._lock:
            carried(self.table, places := np.where(self._known, change.same_name(), -1), moved.table)
        moved._known[places[places >= 0]], moved._person = True, self._person
        return moved

    def personhood(self, entities: Ints) -> Floats:
        """From -1 for a name that sounds like a thing's to 1 for one that sounds like a person's."""
        return self.personhood_of(self[entities])

    def personhood_of(self, vectors: Floats) -> Floats:
        if self._person is None:
            self._person = self._mean(_PEOPLE) - self._mean(_THINGS)
        scores: Floats = np.tanh(12 * products(vectors, self._person[None])[:, 0])
        return scores

    def _mean(self, texts: Sequence[str]) -> Floats:
        mean: Floats = self._encoder.vectors(texts, tile=1).mean(axis=0)
        return mean

    def _texts(self, entities: Ints) -> list[str]:
        return [self._names[entity] for entity in entities.tolist()]

    def _put(self, entities: Ints, vectors: Floats) -> None:
        if len(entities):
            self.table[entities] = vectors
            self._known[entities] = True
