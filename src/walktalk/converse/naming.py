"""Between a caller's messages, names and ids, and the numbers that a turn works with."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from walktalk.answer import Answer, Entity, Path, with_lazy_paths
from walktalk.converse.model import Model
from walktalk.converse.turn import Outcome
from walktalk.errors import WalktalkError
from walktalk.graph import Fact, Graph, Route
from walktalk.read.dialogue import Message, Messages, spoken
from walktalk.talk.talker import Ranked

MOST_ANSWERS = 10_000

Names = Sequence[str] | None


def history_of(messages: Messages) -> Sequence[Message]:
    return spoken(messages) or [Message(role="user", content="")]


def starts_of(model: Model, starts: Names) -> list[int] | None:
    if not starts:
        return None
    if isinstance(starts, str) or not all(isinstance(start, str) for start in starts):
        raise WalktalkError("starts must be a list of ids or names")
    found = {start: model.graph.find(start.strip()) for start in starts}
    if unknown := [start for start, entities in found.items() if not entities]:
        near = model.linker.read(unknown[0]).mentions
        hint = f"; did you mean {model.graph.names[near[0].entity]!r}?" if near else ""
        raise WalktalkError(f"unknown start {unknown[0]!r}: no entity has that id or name{hint}")
    return sorted({entity for entities in found.values() for entity in entities})


def answer_of(graph: Graph, outcome: Outcome) -> Answer:
    response = outcome.response
    answer = response.exact
    if answer is None:
        ends = list(dict.fromkeys(graph.edge_tail[[route[-1] for route in response.routes]].tolist()))
        entities = [Entity(graph.ids[entity], graph.names[entity]) for entity in ends[:MOST_ANSWERS]]
        answer = Answer("", response.status, entities, len(ends), [], [], graph_version=graph.version)
    if outcome.brief or not outcome.draft.text:  # a talker's reply rests on just the facts that it states
        cited = cited_edges(graph, outcome)
        evidence = [list(graph.triple(edge)) for edge in cited]
        answer = replace(answer, evidence=evidence, sources=_sources(graph, cited), sampled=False)
    alternatives, ranking = list(outcome.alternatives), outcome.ranking
    answer = replace(answer, text=outcome.draft.text, confidence=outcome.confidence, alternatives=alternatives)
    if outcome.answered is None:
        return replace(answer, paths=_paths_of(graph, ranking()))
    return with_lazy_paths(answer, lambda: _paths_of(graph, ranking()), _paths_of(graph, outcome.answered))


def _paths_of(graph: Graph, ranked: Ranked) -> list[Path]:
    return [path_of(graph, route, score) for route, score in ranked]


def cited_edges(graph: Graph, outcome: Outcome) -> list[int]:
    """The edges of the answer's evidence, in its order. Of a long exact answer's, the first."""
    if outcome.brief is None:
        stated = {edge for route in outcome.draft.evidence for edge in route}
        return [edge for edge in outcome.response.cited if edge in stated]
    cited: dict[Fact, int] = {}  # a fact and its reverse count once
    for edge in (edge for route in outcome.draft.evidence for edge in route):
        cited.setdefault(graph.fact(edge), edge)
    return list(cited.values())


def path_of(graph: Graph, route: Route, score: float) -> Path:
    entities = graph.entities_on(route)
    names = [graph.names[entity] for entity in entities]
    relations = [graph.relation_name(graph.edge_relation.item(edge)) for edge in route]
    triples = [list(triple) for triple in zip(names, relations, names[1:], strict=False)]
    return Path(triples, [graph.ids[entity] for entity in entities], score, _sources(graph, route))


def _sources(graph: Graph, edges: Iterable[int]) -> list[list[str]]:
    return [graph.sources_of(edge) for edge in edges] if len(graph.sources) > 1 else []
