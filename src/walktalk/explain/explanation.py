"""One turn, with all that a picture of it shows."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, field

from walktalk.answer import Answer, Entity
from walktalk.bot import MOST_ANSWERS, Bot, Names, _entities, _history, _path, _sources
from walktalk.dialogue import Message, Messages
from walktalk.explain.flow import Subgraph, route_flow
from walktalk.explain.layout import Json, laid_out, links_of
from walktalk.explain.lettering import percent
from walktalk.explain.mentions import mentions_in
from walktalk.graph import Fact, Graph
from walktalk.graph.scope import Scope
from walktalk.link import HISTORY
from walktalk.model import Model
from walktalk.turn import Outcome, take_turn, trace_turn
from walktalk.walk import Flow

PATHS = 5  # of the ranked ones, that are listed and always drawn


@dataclass(frozen=True)
class Explanation:
    """An answer and its picture. A notebook shows it inline."""

    answer: Answer
    _shown: Json = field(repr=False)

    def as_json(self) -> Json:
        return {"answer": self.answer.as_json(), **deepcopy(self._shown)}


def explain(
    bot: Bot, messages: Messages, starts: Names = None, *, relations: Names = None, types: Names = None
) -> Explanation:
    """Answer as `Bot.reply` does, and keep how the answer came about."""
    model, messages = bot._model, list(messages) if isinstance(messages, Iterator) else messages
    graph, history, given = model.linker.graph, _history(messages), _entities(model, starts)
    outcome = take_turn(model, history, given, True, Scope.of(graph, relations, types))
    # The walker's attention knows nothing of a scope, nor of what the question did to the order.
    by_paths = outcome.reordered or bool(relations or types)
    hops = model.walker.settings.hops
    if by_paths:
        steps = route_flow(graph, outcome.ranked, max([hops, *(len(route) for route, _ in outcome.ranked)]))
    else:
        steps = trace_turn(model, history, given)
    picture = _picture(graph, outcome, steps) | {"basis": "paths" if by_paths else "walker"}
    drawn = {node["id"] for node in picture["nodes"]}
    begun = {entity for entity, share in steps[0].nodes.items() if share >= 0.1} if steps else set()
    said = [(at, m) for at, m in enumerate(map(Message.model_validate, messages)) if m.role != "system"][-HISTORY:]
    linked = [{"message": at, **one} for at, m in said for one in mentions_in(model.linker, m.content, drawn, begun)]
    named = [one for one in mentions_in(model.linker, outcome.draft.text, drawn, set()) if one["id"] in drawn]
    shown = {
        "question": {"message": said[-1][0] if said else None, "text": history[-1].content},
        "mentions": linked,
        "reply_mentions": named,
        "graph": picture,
        "talker": _talker(model, outcome),
    }
    return Explanation(_answer(graph, outcome), shown)


def _picture(graph: Graph, outcome: Outcome, steps: Sequence[Flow]) -> Json:
    evidence = [route for route in outcome.draft.evidence if route]
    best = [route for route, _ in outcome.ranked[:PATHS]]
    part = Subgraph(graph, [*evidence, *best], steps)
    cited = [edge for route in evidence for edge in route]
    picture = laid_out(graph, part.columns, links_of(graph, [*part.edges.values()], part.columns, steps, cited), steps)
    stated = {graph.ids[entity] for route in evidence for entity in graph.entities_on(route)}
    for node in picture["nodes"]:
        node["evidence"] = node["id"] in stated
    return picture | {
        "steps": [_step(hop, step, part) for hop, step in enumerate(steps)],
        "focus": min(max(map(len, evidence or best[:1]), default=0), max(len(steps) - 1, 0)),
        "paths": len(best),
    }


def _step(hop: int, step: Flow, part: Subgraph) -> Json:
    hidden = [share for entity, share in step.nodes.items() if entity not in part.columns and share]
    entities = f"{len(hidden):,} {'entity' if len(hidden) == 1 else 'entities'}"
    return {
        "title": f"Hop {hop}" if hop else "Start",
        "left_out": {"attention": sum(hidden), "entities": len(hidden)},
        "note": f"Not drawn: {percent(sum(hidden))} of the attention, on {entities}." if hidden else "",
    }


def _talker(model: Model, outcome: Outcome) -> Json:
    brief = outcome.plan.brief
    tokens = model.talker.weights(brief, outcome.draft) if brief and not outcome.fell_back else []
    return {
        "name": model.settings.talker,
        "fell_back": outcome.fell_back,
        "tokens": [
            asdict(token) | {"meta_paths": [{"path": path, "weight": w} for path, w in ranked if w]}
            for token in tokens
            for ranked in [sorted(token.meta_paths.items(), key=lambda item: -item[1])]
        ],
    }


def _answer(graph: Graph, outcome: Outcome) -> Answer:
    brief, draft = outcome.plan.brief, outcome.draft
    answers = list(dict.fromkeys(graph.edge_tail[[route[-1] for route in brief.answer]].tolist())) if brief else []
    cited: dict[Fact, int] = {}  # a fact and its reverse count once
    for edge in (edge for route in draft.evidence for edge in route):
        cited.setdefault(graph.fact(edge), edge)
    return Answer(
        text=draft.text,
        status=outcome.plan.status,
        answers=[Entity(graph.ids[entity], graph.names[entity]) for entity in answers[:MOST_ANSWERS]],
        total=len(answers),
        paths=[_path(graph, route, score) for route, score in outcome.ranked],
        evidence=[list(graph.triple(edge)) for edge in cited.values()],
        confidence=outcome.plan.confidence,
        sources=_sources(graph, cited.values()),
        graph_version=graph.version,
    )
