"""One turn, with all that a picture of it shows."""

import os
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from pathlib import Path

from walktalk.answer import Answer, Entity
from walktalk.bot import MOST_ANSWERS, Bot, Names, _entities, _history, _path, _sources
from walktalk.dialogue import Message, Messages
from walktalk.explain.drawing import Drawing
from walktalk.explain.flow import Subgraph, route_flow
from walktalk.explain.layout import Json, laid_out, links_of
from walktalk.explain.lettering import percent
from walktalk.explain.mentions import mentions_in
from walktalk.explain.output import write
from walktalk.explain.svg import svg
from walktalk.graph import Fact, Graph
from walktalk.graph.scope import Scope
from walktalk.link import HISTORY
from walktalk.model import Model
from walktalk.turn import Outcome, take_turn, trace_turn
from walktalk.walk import Flow

PATHS = 5  # of the ranked ones, that are listed and always drawn
BEGUN = 0.1  # the start attention from which a doubtful mention counts as linked


@dataclass(frozen=True)
class Explanation:
    """An answer and its picture. A notebook shows it inline."""

    answer: Answer
    _shown: Json = field(repr=False)

    def as_json(self) -> Json:
        return {"answer": self.answer.as_json(), **deepcopy(self._shown)}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one self-contained file: `.svg`, `.png` or `.html`."""
        write(self.as_json(), Path(path))

    def _repr_svg_(self) -> str:
        return svg(Drawing(self.as_json()))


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
    picture = _picture(graph, outcome, steps)
    picture |= {"basis": "paths" if by_paths else "walker", "caption": _caption(outcome, by_paths)}
    drawn = {node["id"] for node in picture["nodes"]}
    begun = {entity for entity, share in steps[0].nodes.items() if share >= BEGUN} if steps else set()
    said = [(at, m) for at, m in enumerate(map(Message.model_validate, messages)) if m.role != "system"][-HISTORY:]
    linked = [{"message": at, **one} for at, m in said for one in mentions_in(model.linker, m.content, drawn, begun)]
    unlisted = {node["id"] for node in picture["nodes"] if node["column"] == 0}
    for one in reversed(linked):  # an earlier message's mention matters if the walk starts there
        one["shown"] = one["message"] == said[-1][0] or one["id"] in unlisted
        unlisted.discard(one["id"])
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
    cited = _cited(graph, outcome)
    picture = laid_out(graph, part.columns, links_of(graph, [*part.edges.values()], part.columns, steps, cited), steps)
    stated = {graph.ids[entity] for route in evidence for entity in graph.entities_on(route)}
    for node in picture["nodes"]:
        node["evidence"] = node["id"] in stated
    return picture | {
        "steps": [_step(hop, step, part) for hop, step in enumerate(steps)],
        "focus": min(max(map(len, evidence or best[:1]), default=0), max(len(steps) - 1, 0)),
        "paths": len(best),
        "evidence": [[graph.ids[entity] for entity in graph.entities_on((edge,))] for edge in cited],
    }


def _step(hop: int, step: Flow, part: Subgraph) -> Json:
    hidden = [share for entity, share in step.nodes.items() if entity not in part.columns and share]
    entities = f"{len(hidden):,} {'entity' if len(hidden) == 1 else 'entities'}"
    return {
        "title": f"Hop {hop}" if hop else "Start",
        "left_out": {"attention": sum(hidden), "entities": len(hidden)},
        "note": f"Not drawn: {percent(sum(hidden))} of the attention, on {entities}." if hidden else "",
    }


def _caption(outcome: Outcome, by_paths: bool) -> str:
    brief = outcome.plan.brief
    if not outcome.ranked:
        return "The walk found no path, so there is nothing to draw."
    what = (
        "Attention is each entity's share of the ranked paths' scores."
        if by_paths
        else "This is the walker's attention."
    )
    if not outcome.draft.evidence:
        return f"{what} The reply states none of these facts."
    if brief and brief.specific and outcome.ranked[0][0] not in brief.answer:
        return f"{what} The question itself chose the evidence, which is outlined."
    return f"{what} The evidence is outlined."


def _talker(model: Model, outcome: Outcome) -> Json:
    brief = outcome.plan.brief
    tokens = model.talker.weights(brief, outcome.draft) if brief and not outcome.fell_back else []
    note = "Under each word is the gate: the chance that a name would come there, and not a word." if tokens else ""
    if outcome.fell_back:
        note = "It had no draft that passed the check, so the reply is the plain sentence."
    return {
        "name": model.settings.talker,
        "fell_back": outcome.fell_back,
        "note": note,
        "tokens": [
            asdict(token) | {"meta_paths": [{"path": path, "weight": w} for path, w in ranked if w]}
            for token in tokens
            for ranked in [sorted(token.meta_paths.items(), key=lambda item: -item[1])]
        ],
    }


def _cited(graph: Graph, outcome: Outcome) -> list[int]:
    cited: dict[Fact, int] = {}  # a fact and its reverse count once
    for edge in (edge for route in outcome.draft.evidence for edge in route):
        cited.setdefault(graph.fact(edge), edge)
    return list(cited.values())


def _answer(graph: Graph, outcome: Outcome) -> Answer:
    brief, draft = outcome.plan.brief, outcome.draft
    answers = list(dict.fromkeys(graph.edge_tail[[route[-1] for route in brief.answer]].tolist())) if brief else []
    cited = _cited(graph, outcome)
    return Answer(
        text=draft.text,
        status=outcome.plan.status,
        answers=[Entity(graph.ids[entity], graph.names[entity]) for entity in answers[:MOST_ANSWERS]],
        total=len(answers),
        paths=[_path(graph, route, score) for route, score in outcome.ranked],
        evidence=[list(graph.triple(edge)) for edge in cited],
        confidence=outcome.plan.confidence,
        sources=_sources(graph, cited),
        graph_version=graph.version,
    )
