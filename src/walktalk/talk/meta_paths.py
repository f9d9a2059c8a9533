"""MOCHA's stored entity types and meta-paths. `training.nn.meta_paths.MetaPaths` mines them, and names the arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.change import Change, carried
from walktalk.talk.types import MOST_TYPES, completed_types
from walktalk.text.encoder import unit

Arrays = Mapping[str, NDArray[Any]]


def described(arrays: Arrays) -> dict[str, Any]:
    """Each type's size and each meta-path, by name."""
    names = [bytes(row).rstrip(b"\0").decode(errors="ignore") for row in arrays["type_names"].tolist()]
    sizes = np.bincount(arrays["type_of"], minlength=MOST_TYPES).tolist()
    paths = arrays["types"][arrays["ends"] >= 0].tolist()
    return {
        "entity_types": {name: size for name, size in zip(names, sizes, strict=True) if name},
        "meta_paths": [" → ".join(names[kind] for kind in path) for path in paths],
    }


def after_change(arrays: Arrays, change: Change) -> Arrays:
    """The arrays that a changed graph replaces. A new entity gets the type, and the mean vector, of those like it."""
    type_of, vectors = arrays["type_of"], arrays["vectors"]
    if change.appended and change.new.size == change.old.size:
        return {}
    types = completed_types(change.new, carried(type_of, change.entities, np.full(change.new.size, -1)))
    sums = np.stack([np.bincount(type_of, column, MOST_TYPES) for column in vectors.T], axis=1)
    return {"type_of": types, "vectors": carried(vectors, change.entities, unit(sums.astype(np.float32))[types])}
