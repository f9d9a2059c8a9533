"""Encoded texts on disk, so that a later run encodes nothing twice. The key is the text itself, so none goes stale."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save

from walktalk.text.cache import user_cache
from walktalk.text.encoder import BULK, Encoded, Encoder, Floats, Pooling

Arrays = dict[str, np.ndarray]
COMMIT_EVERY = 2000
_TABLE = "CREATE TABLE IF NOT EXISTS texts (key BLOB PRIMARY KEY, arrays BLOB)"


def user_store(encoder: Encoder, folder: Path | None) -> "TextStore | None":
    """A store in `folder`, or else in the user's cache folder; None where it cannot be written."""
    if (folder := user_cache(folder)) is None:
        return None
    file = folder / "texts.sqlite"
    try:
        with closing(sqlite3.connect(file)) as db:
            db.execute(_TABLE)
    except (OSError, sqlite3.Error):
        return None
    return TextStore(encoder, file) if os.access(file, os.W_OK) else None


class TextStore:
    """An encoder behind a SQLite file. Values are kept, and always returned, at half precision."""

    def __init__(self, encoder: Encoder, file: Path) -> None:
        self.encoder, self._file = encoder, file

    def using(self, encoder: Encoder) -> "TextStore":
        """A store for another encoder that shares this one's file."""
        return TextStore(encoder, self._file)

    def vectors(
        self, texts: Sequence[str], label: str | None = None, pooling: Pooling = "mean", tile: int = BULK
    ) -> Floats:
        """One pooled vector a text: [texts, dim]."""
        rows = self._fetch(texts, f"{pooling}/{tile}", tile, label, lambda e: {"v": e.pooled(pooling).astype("f2")})
        return np.array([row["v"] for row in rows], dtype=np.float32).reshape(len(texts), self.encoder.dim)

    def states(self, texts: Sequence[str], label: str) -> list[Encoded]:
        """Each text's token states, encoding only the texts that the file lacks."""
        rows = self._fetch(texts, "states", BULK, label, lambda e: {"s": e.states.astype("f2"), "o": e.offsets})
        return [Encoded(row["s"], row["o"]) for row in rows]

    def _fetch(
        self, texts: Sequence[str], kind: str, tile: int, label: str | None, keep: Callable[[Encoded], Arrays]
    ) -> list[Arrays]:
        prefix = f"{self.encoder.digest}/{self.encoder.precision}/{kind}"
        keys = {text: hashlib.sha256(f"{prefix}/{text}".encode()).digest()[:16] for text in texts}
        with closing(sqlite3.connect(self._file, timeout=600)) as db:
            db.execute(_TABLE)
            found = {
                text: load(row[0])
                for text, key in keys.items()
                if (row := db.execute("SELECT arrays FROM texts WHERE key = ?", (key,)).fetchone())
            }
            missing = [text for text in keys if text not in found]
            encoded = self.encoder.run(missing, tile, label)
            while fresh := {missing[position]: keep(one) for position, one in islice(encoded, COMMIT_EVERY)}:
                with db:  # only now, so that another run does not wait while these are encoded
                    rows = ((keys[text], save(arrays)) for text, arrays in fresh.items())
                    db.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", rows)
                found |= fresh
        return [found[text] for text in texts]
