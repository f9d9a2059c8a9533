"""What the parser works out from a schema before its first message. A model folder keeps it, for a quick start."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import load_arrays, save_arrays
from walktalk.text.encoder import Encoder
from walktalk.understand.parser.message import TextVectors

INDEX = "index.json"

ByColumn = Mapping[tuple[str, ...], NDArray[Any]]  # by `Field.column_key`


@dataclass(frozen=True)
class Prepared:
    """Whatever is absent here is worked out when it is needed, with the same result."""

    vectors: TextVectors
    numbers: ByColumn = field(default_factory=dict)  # the sorted distinct values of each column that has an order
    nodes: ByColumn = field(default_factory=dict)  # the distinct nodes of each column that has few
    keys: ByColumn = field(default_factory=dict)  # the index of each text key's words

    def save(self, folder: Path, texts: Sequence[str]) -> None:
        """Of the vectors, those of `texts` alone: the others are of what users have said."""
        index: dict[str, Any] = {"runs_as": _runs_as(self.vectors.encoder), "texts": list(texts)}
        arrays: dict[str, NDArray[Any]] = {"vectors": self.vectors(texts)}
        for name, columns in (("numbers", self.numbers), ("nodes", self.nodes), ("keys", self.keys)):
            index[name] = {"columns": list(columns), "sizes": list(map(len, columns.values()))}
            arrays[name] = np.concatenate(list(columns.values()) or [np.zeros(0)])
        save_arrays(folder, arrays)
        (folder / INDEX).write_text(json.dumps(index), "utf-8")

    @classmethod
    def load(cls, folder: Path, encoder: Encoder) -> "Prepared":
        if not folder.exists():
            return cls(TextVectors(encoder))
        index, arrays = json.loads((folder / INDEX).read_bytes()), load_arrays(folder)

        def by_column(name: str) -> ByColumn:
            if name not in index:
                return {}
            spans = pairwise(accumulate(index[name]["sizes"], initial=0))
            keys = map(tuple, index[name]["columns"])
            return {key: arrays[name][first:stop] for key, (first, stop) in zip(keys, spans, strict=True)}

        known = zip(index["texts"], arrays["vectors"], strict=True) if index["runs_as"] == _runs_as(encoder) else ()
        return cls(TextVectors(encoder, dict(known)), by_column("numbers"), by_column("nodes"), by_column("keys"))


def _runs_as(encoder: Encoder) -> str:
    return f"{encoder.precision} on {encoder.device}"
