"""The facts behind a turn, as sentences for a language model to read."""

import hashlib
import json
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

from walktalk.answer import Alternative, Answer, Status, Table
from walktalk.converse.model import Model
from walktalk.converse.turn import Outcome
from walktalk.errors import WalktalkError
from walktalk.graph import Graph, Route
from walktalk.talk.english import Wording

K = 10  # facts that are retrieved by default
ANSWERS_FROM = 0.5  # an answer scores from this up to 1, and any other fact below it
FAINTEST = 0.01  # the share of the best path's score that a related path needs
RESULT_ROWS = 100  # that the text of an exact result lists,
RESULT_CHARACTERS = 8000  # unless they pass this length first


@dataclass(frozen=True)
class WordedFacts:
    """One fact or a few connected ones, in words. The id is the same whichever way they were walked."""

    id: str
    text: str
    triples: list[list[str]]
    entity_ids: list[str]
    sources: list[str]


@dataclass(frozen=True)
class RetrievedFact(WordedFacts):
    """`is_answer` is false for a fact that is true and related, and does not answer the question."""

    score: float
    is_answer: bool


@dataclass(frozen=True)
class Retrieved:
    """The facts behind a turn. `total` is how many entities answer the question, listed or not.

    `result` is a question's exact result in words, unless `facts` spell it out already. The last four fields are those
    of an `Answer`.
    """

    status: Status
    reply: str
    total: int
    facts: list[RetrievedFact]
    result: RetrievedFact | None = None
    table: Table | None = None
    query: dict[str, Any] | None = None
    reading: str | None = None
    alternatives: list[Alternative] = field(default_factory=list)

    def ranked(self, k: int) -> list[RetrievedFact]:
        """What a retriever returns: the exact result first, and `k` in all."""
        return ([self.result, *self.facts] if self.result else self.facts)[:k]

    def metadata(self, fact: RetrievedFact) -> dict[str, Any]:
        """All that is known of one of these facts but its text, as a retriever attaches it to a document."""
        own = {name: value for name, value in asdict(fact).items() if name != "text"}
        if fact is self.result and self.table:
            own |= {"table": self.table.as_json(), "query": self.query, "reading": self.reading}
        return own | {"status": self.status, "total": self.total}


def retrieved(model: Model, outcome: Outcome, k: int, related: bool) -> Retrieved:
    """Up to `k` facts: one for each answer and then, with `related`, the walker's other paths.

    It reads the turn's outcome, since an `Answer` has paths to only the first of a long list's answers.
    """
    graph, wording = model.graph, Wording(model.settings.wording, model.graph)
    facts = [
        RetrievedFact(**vars(worded(graph, wording, routes)), score=score, is_answer=is_answer)
        for routes, score, is_answer in islice(_ranked(graph, outcome, related), min(k, sys.maxsize))
    ]
    response, exact, alternatives = outcome.response, outcome.response.exact, list(outcome.alternatives)
    if exact is None:
        return Retrieved(response.status, outcome.draft.text, len(response.routes), facts, alternatives=alternatives)
    is_spelt_out = response.for_talker and len(response.routes) <= k  # a plain look-up, with a fact for each answer
    result = None if is_spelt_out or outcome.confidence is None else _result(exact, outcome.confidence)
    fields = exact.table, exact.query, exact.reading, alternatives
    return Retrieved(response.status, outcome.draft.text, exact.total, facts, result, *fields)


def _result(exact: Answer, confidence: float) -> RetrievedFact | None:
    """A question's sentence and, since that names only a few, its rows: one JSON list to a line."""
    if (table := exact.table) is None:
        return None
    text = exact.text
    if table.total > 1:
        rows: list[str] = []
        for row in table.rows[:RESULT_ROWS]:
            if sum(map(len, rows)) < RESULT_CHARACTERS:
                rows.append(json.dumps(row, ensure_ascii=False))
        which = "All" if len(rows) == table.total else f"Only the first {len(rows)} of"
        text += "\n".join(
            [f"\n{which} {table.total:,} rows, as {json.dumps(table.columns, ensure_ascii=False)}:", *rows]
        )
    return RetrievedFact(
        id=_digest([exact.query, text]),
        text=text,
        triples=exact.evidence,
        entity_ids=[entity.id for entity in exact.answers],
        sources=list(dict.fromkeys(source for sources in exact.sources for source in sources)),
        score=ANSWERS_FROM + (1 - ANSWERS_FROM) * confidence,
        is_answer=True,
    )


def _digest(values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:32]


def check_count(name: str, value: object, least: int = 1, most: int | None = None) -> None:
    """Refuse a caller's argument that is not a whole number in its range."""
    if not isinstance(value, int) or value < least or (most is not None and value > most):
        allowed = f"of {least} or more" if most is None else f"from {least} to {most}"
        raise WalktalkError(f"{name} must be a whole number {allowed}, not {value!r}")


def worded(graph: Graph, wording: Wording, routes: Sequence[Route]) -> WordedFacts:
    """Put routes into words, a sentence each."""
    edges = [edge for route in routes for edge in route]
    stored = {(graph.ids[h], graph.relations[r], graph.ids[t]) for h, r, t in map(graph.fact, edges)}
    return WordedFacts(
        id=_digest(sorted(stored)),
        text=" ".join(wording.say([[graph.triple(edge) for edge in route]]) for route in routes),
        triples=[list(graph.triple(edge)) for edge in edges],
        entity_ids=list(dict.fromkeys(graph.ids[entity] for route in routes for entity in graph.entities_on(route))),
        sources=list(dict.fromkeys(source for edge in edges for source in graph.sources_of(edge))),
    )


def _ranked(graph: Graph, outcome: Outcome, related: bool) -> Iterator[tuple[list[Route], float, bool]]:
    """Each result's routes, its score and whether it is an answer, best first.

    An answer's routes include those from the question's other names. A related path must say something new.
    """
    response = outcome.response
    walked = dict(outcome.ranked) if outcome.confidence is None else {}
    said: set[tuple[int, int, int]] = set()
    further: dict[int, list[Route]] = defaultdict(list)
    for route in response.further:
        further[int(graph.edge_tail[route[-1]])].append(route)
    for route in response.routes:
        routes = list(dict.fromkeys([route, *further[int(graph.edge_tail[route[-1]])]]))
        said |= {graph.fact(edge) for one in routes for edge in one}
        belief = walked.get(route, 0.0) if outcome.confidence is None else outcome.confidence
        yield routes, ANSWERS_FROM + (1 - ANSWERS_FROM) * belief, True
    if related and response.status != "no_entity":
        own = set(response.routes) if response.exact else set()
        others = [(route, score) for route, score in outcome.ranked if route not in own]
        for route, score in others:
            if score >= FAINTEST * others[0][1] and not said >= (facts := set(map(graph.fact, route))):
                said |= facts
                yield [route], ANSWERS_FROM * min(score, 0.999), False
