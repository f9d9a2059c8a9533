"""Whether an added fact ends in a value, by the rule that `build_edges.py` applies to a whole graph.

The facts that a graph has already keep what was decided for them.
"""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from walktalk.graph.graph import Fact, Graph
from walktalk.graph.relations import directed, is_forwards
from walktalk.graph.values import looks_like_value


class Tail(NamedTuple):
    name: str
    declared: int  # 1 for a value, 0 for an entity, -1 for unsaid
    kind: str  # what the fact declares it to be, or ""

    @property
    def is_shaped(self) -> bool:
        return self.declared == 1 or (self.declared < 0 and looks_like_value(self.name))

    @property
    def is_value(self) -> bool:
        """Whether it is one under any relation."""
        return self.declared == 1 or (self.declared < 0 and self.kind not in ("", "text"))


class ValueRule:
    """It sees a graph, and the facts that have been `count`ed in or out since."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._more_headed = Counter[int]()  # by entity
        self._more_votes = Counter[int]()  # by relation: its facts that end in a value, less the others
        self._votes: dict[int, int] = {}  # the same in the graph, for the relations that have been asked about

    def count(self, fact: Fact, is_value: bool, sign: int) -> None:
        """`sign` is 1 for a fact that comes, and -1 for one that goes."""
        self._more_headed[fact[0]] += sign
        self._more_votes[fact[1]] += sign if is_value else -sign

    def ending_in_values(self, new: Mapping[Fact, Tail]) -> set[Fact]:
        """A tail shaped like a value is one if at least half of its relation's facts end in a value."""
        shaped = {fact for fact, tail in new.items() if tail.is_shaped}
        tails = {tail for _, _, tail in shaped} - {head for head, _, _ in new}
        bare, votes = {tail for tail in tails if not self._is_head(tail)}, Counter[int]()
        for fact in new:
            votes[fact[1]] += 1 if fact in shaped and fact[2] in bare else -1
        by_vote = {fact for fact in shaped if self._votes_of(fact[1]) + votes[fact[1]] >= 0}
        return by_vote | {fact for fact, tail in new.items() if tail.is_value}

    def _votes_of(self, relation: int) -> int:
        if relation not in self._votes:
            graph = self._graph
            heads, ranks, _ = graph.scans.of(graph, directed(relation))
            values = np.count_nonzero(graph.edge_value.take(graph.offsets.take(heads) + ranks))
            self._votes[relation] = 2 * int(values) - len(heads)
        return self._votes[relation] + self._more_votes[relation]

    def _is_head(self, entity: int) -> bool:
        graph = self._graph
        own = slice(*graph.offsets[entity : entity + 2].tolist()) if entity < graph.size else slice(0)
        return int(np.count_nonzero(is_forwards(graph.edge_relation[own]))) + self._more_headed[entity] > 0
