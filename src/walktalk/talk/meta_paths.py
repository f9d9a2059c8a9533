"""MOCHA's stored entity types and meta-paths. `training.nn.meta_paths.MetaPaths` mines them, and names the arrays."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.change import Change
from walktalk.talk.types import MOST_TYPES, TypeProfiles
from walktalk.text.encoder import Floats, unit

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


class Exemplars(NamedTuple):
    """What a new entity is compared with, and the vector that it then gets. Edits work them out once."""

    profiles: TypeProfiles
    vectors: Floats  # [types, TransE]: the direction of each type's mean


def after_change(arrays: Arrays, change: Change, known: Exemplars | None = None) -> tuple[Arrays, Exemplars | None]:
    """The arrays that a changed graph replaces, and what is `known` for the next change.

    A new entity gets the type, and the mean vector, of those like it.
    """
    graph, type_of, vectors, known = (
        change.new,
        arrays["type_of"],
        arrays["vectors"],
        known if change.appended else None,
    )
    if change.appended and graph.size == change.old.size:
        return {}, known
    types = change.by_entity(type_of, np.full(graph.size, -1))
    moved = change.by_entity(vectors, np.empty((graph.size, vectors.shape[1]), dtype=np.float32))
    if len(new := np.flatnonzero(types < 0)):
        if known is None:
            sums = np.stack([np.bincount(type_of, column, MOST_TYPES) for column in vectors.T], axis=1)
            known = Exemplars(TypeProfiles.of(graph, types), unit(sums.astype(np.float32)))
        types[new] = known.profiles.nearest(graph, new)
        moved[new] = known.vectors[types[new]]
    return {"type_of": types, "vectors": moved}, known
