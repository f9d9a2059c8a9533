"""Questions that a user has answered for us, which settle others that are worded like them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from walktalk.graph import Graph
from walktalk.understand.options import Leg
from walktalk.understand.vocabulary import Vocabulary

ALIKE, SAME = 0.8, 0.95  # the cosines between which an example goes from no say to all of it
WEIGHT = 20.0  # enough to overrule any other feature


class ExampleQuestion(NamedTuple):
    question: str  # with a placeholder for its start
    relations: tuple[str, ...]  # that it walks; none if the graph cannot answer it


class Examples:
    def __init__(self, examples: Sequence[ExampleQuestion], graph: Graph, vocabulary: Vocabulary) -> None:
        self.given, self._graph, self._vector = tuple(examples), graph, vocabulary.vector

    def nearest(self, text: str) -> tuple[ExampleQuestion | None, float]:
        """The likest example, and how much say it has, from 0 to 1."""
        if not self.given:
            return None, 0.0
        cosines = [float(self._vector(example.question) @ self._vector(text)) for example in self.given]
        at = int(np.argmax(cosines))
        return self.given[at], float(np.clip((cosines[at] - ALIKE) / (SAME - ALIKE), 0, 1))

    def bonus(self, leg: Leg, example: ExampleQuestion | None, say: float) -> float:
        if example is None:
            return 0.0
        walked = self._graph.edge_relation[list(leg.example)].tolist(), leg.relations
        agrees = any(tuple(map(self._graph.relation_name, relations)) == example.relations for relations in walked)
        return WEIGHT * say * (1 if agrees else -1)
