"""What `attnio-paper` and the walkers that it is compared with do alike, so that only their models differ."""

from collections.abc import Sequence

import numpy as np

from walktalk.compiled import Array
from walktalk.graph import Graph
from walktalk.graph.arrays import Ints
from walktalk.link import Linker
from walktalk.read.dialogue import Label, Message
from walktalk.walk.walker import Walk

EXPLANATIONS = 8  # routes that may explain a label which has only its ends


def last_named(linker: Linker, history: Sequence[Message]) -> list[int]:
    """V_init: the entities of the last utterance."""
    return [mention.entity for mention in linker.read(history[-1].content).sure]


def example_starts(linker: Linker, history: Sequence[Message], label: Label, training: bool) -> list[int]:
    """Training must find the labelled start among the named ones; validation is given it."""
    return [*label.starts, *(last_named(linker, history) if training or not label.starts else ())]


def reciprocal_rank(graph: Graph, label: Label, walk: Walk) -> float:
    """1 / the rank of the labelled path or, where the label has none, of its target; 0 if it is not found."""
    paths, right = (graph.entities_on(route) for route, _ in walk.routes), set(map(graph.entities_on, label.routes))
    hits = [path in right if right else path[-1] in label.targets for path in paths]
    return 1 / (1 + hits.index(True)) if any(hits) else 0


def strongest(groups: Ints, merit: Array) -> Ints:
    """The place of each group's best member, and the first among equals: one of several parallel edges.

    >>> strongest(np.array([4, 4, 2, 2]), np.array([0.1, 0.7, 0.5, 0.5])).tolist()
    [2, 1]
    """
    order = np.argsort(-merit, kind="stable")
    return order[np.unique(groups[order], return_index=True)[1]]
