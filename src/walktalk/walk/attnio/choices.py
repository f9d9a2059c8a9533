"""The edges open to walks that are about to hop, with the features that the network scores them by."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from walktalk.graph.arrays import Ints
from walktalk.graph.relations import directed_count
from walktalk.text.encoder import Floats
from walktalk.walk.attnio.edges import edge_features
from walktalk.walk.attnio.scene import Scene
from walktalk.walk.prefixes import STOP, Prefixes


@dataclass(frozen=True)
class Choices:
    """Walks about to hop, and the edges open to them, as arrays."""

    heads: Ints  # [walks]
    previous: Ints  # [walks]
    owners: Ints  # [edges]
    relations: Ints  # [edges]
    tails: Ints  # [edges]
    features: Floats  # [edges, EDGE_FEATURES]

    @classmethod
    def of(cls, scene: Scene, walks: Prefixes, edges: Ints, owners: Ints, among: Floats) -> "Choices":
        graph, heads, stop = scene.graph, walks.nodes[:, -1].copy(), edges == STOP
        loop = directed_count(graph)
        return cls(
            heads,
            graph.edge_relation[walks.edges[:, -1]] if walks.hops else np.full(len(walks), loop),
            owners,
            np.where(stop, loop, graph.edge_relation[edges]),
            *edge_features(scene, walks, edges, owners, among),
        )

    @classmethod
    def joined(cls, parts: Sequence["Choices"]) -> "Choices":
        before = np.cumsum([0, *(len(part.heads) for part in parts)])
        return cls(
            np.concatenate([part.heads for part in parts]),
            np.concatenate([part.previous for part in parts]),
            np.concatenate([part.owners + shift for part, shift in zip(parts, before, strict=False)]),
            np.concatenate([part.relations for part in parts]),
            np.concatenate([part.tails for part in parts]),
            np.concatenate([part.features for part in parts]),
        )
