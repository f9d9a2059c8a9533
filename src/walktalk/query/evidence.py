"""The facts behind an answer.

Every array that the executor computes comes with a `Proof`: a function that cites the facts behind chosen places of
that array. Nothing is traced until the answer is known, and then only for the few rows that are cited.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from walktalk.graph import Graph
from walktalk.graph.arrays import Ints, is_in
from walktalk.graph.relations import inverse, is_backwards
from walktalk.query.limits import MAX_EVIDENCE
from walktalk.query.result import Detail, Evidence

FIRST_ROWS = 5  # these are cited in full before any other
MAX_TRACES = 2000  # proofs consulted for one answer; in a deeply nested query, many lead to the same facts


class Citations:
    """Collects facts, up to `MAX_EVIDENCE`, and notes whether any had to be left out."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.edges: dict[int, None] = {}
        self.details: dict[Detail, None] = {}
        self.sampled = False
        self.traces = 0

    def may_trace(self) -> bool:
        self.traces += 1
        self.sampled |= self.traces > MAX_TRACES
        return self.traces <= MAX_TRACES and not (self.full and self.sampled)

    @property
    def full(self) -> bool:
        return len(self.edges) + len(self.details) >= MAX_EVIDENCE

    def sample(self, places: Ints) -> Ints:
        self.sampled |= len(places) > MAX_EVIDENCE
        return places[:MAX_EVIDENCE]

    def add_edge(self, edge: int) -> None:
        edge = self.stored(edge)
        if not self.full:
            self.edges[edge] = None
        self.sampled |= edge not in self.edges

    def add_detail(self, detail: Detail) -> None:
        if not self.full:
            self.details[detail] = None
        self.sampled |= detail not in self.details

    def stored(self, edge: int) -> int:
        """The edge that runs as its fact is stored: this one, or its twin in the tail's sorted edges."""
        graph = self.graph
        relation = int(graph.edge_relation[edge])
        if not is_backwards(relation):
            return edge
        tail = int(graph.edge_tail[edge])
        start, stop = int(graph.offsets[tail]), int(graph.offsets[tail + 1])
        wanted = np.array([inverse(relation), inverse(relation) + 1], graph.edge_relation.dtype)
        low, high = (start + graph.edge_relation[start:stop].searchsorted(wanted)).tolist()
        return int(low + graph.edge_tail[low:high].searchsorted(graph.head(edge)))


Proof = Callable[[Ints, Citations], None]


def no_proof(places: Ints, citations: Citations) -> None:
    """For what rests on no fact: a constant, or a thing that was named."""


def through(proof: Proof, index: Ints) -> Proof:
    """Place `i` rests on place `index[i]` of another array, or on nothing where that is -1."""

    def cite(places: Ints, citations: Citations) -> None:
        chosen = index[places]
        proof(chosen[chosen >= 0], citations)

    return no_proof if proof is no_proof else cite


def gathered(proof: Proof, owners: Ints) -> Proof:
    """Place `i` rests on all places of another array whose owner is `i`."""

    def cite(places: Ints, citations: Citations) -> None:
        if len(places):
            proof(citations.sample(np.flatnonzero(is_in(owners, places))), citations)

    return no_proof if proof is no_proof else cite


def only(proof: Proof, wanted: NDArray[np.bool_]) -> Proof:
    def cite(places: Ints, citations: Citations) -> None:
        proof(places[wanted[places]], citations)

    return no_proof if proof is no_proof else cite


def together(*proofs: Proof) -> Proof:
    real = [proof for proof in proofs if proof is not no_proof]

    def cite(places: Ints, citations: Citations) -> None:
        for proof in real:
            if len(places) and citations.may_trace():
                proof(places, citations)

    return cite if len(real) > 1 else real[0] if real else no_proof


def evidence(graph: Graph, proof: Proof, places: Ints) -> Evidence:
    """The facts behind these places, those of the first few first."""
    citations = Citations(graph)
    if proof is not no_proof:
        places = citations.sample(places)
        for batch in (places[:FIRST_ROWS], places[FIRST_ROWS:]):
            if len(batch):
                proof(batch, citations)
    return Evidence(tuple(citations.edges), tuple(citations.details), citations.sampled)
