"""One turn, with all that a picture of it shows."""

import os
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path

from walktalk.answer import Answer
from walktalk.bot import Bot
from walktalk.converse.model import Model
from walktalk.converse.naming import Names, answer_of, cited_edges, history_of, starts_of
from walktalk.converse.turn import Outcome, take_turn, trace_turn
from walktalk.explain.card import card_of
from walktalk.explain.columns import chart_of, columns_of, plain_columns
from walktalk.explain.drawing import Drawing
from walktalk.explain.flow import Subgraph
from walktalk.explain.layout import Json, laid_out, links_of
from walktalk.explain.lettering import percent
from walktalk.explain.mentions import mentions_of_choices, mentions_of_reply, mentions_of_turn
from walktalk.explain.output import write
from walktalk.explain.route import route_of
from walktalk.explain.svg import svg
from walktalk.graph import Graph
from walktalk.graph.scope import Scope
from walktalk.query.result import Result
from walktalk.read.dialogue import Messages
from walktalk.talk.english import Wording
from walktalk.understand.parse import Parse
from walktalk.walk import Flow
from walktalk.walk.trace import route_flow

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
    bot: Bot,
    messages: Messages,
    starts: Names = None,
    *,
    relations: Names = None,
    types: Names = None,
    now: datetime | None = None,
) -> Explanation:
    """Answer as `Bot.reply` does, and keep how the answer came about."""
    model, messages = bot.model, list(messages) if isinstance(messages, Iterator) else messages
    graph, history, given = model.graph, history_of(messages), starts_of(model, starts)
    scope = Scope.of(graph, relations, types)
    outcome = take_turn(model, history, given, True, scope, now)
    answer, parse = answer_of(graph, outcome), _answered(outcome)
    if parse and parse.result:
        picture, steps = _query_picture(graph, parse.result, cited_edges(graph, outcome), answer)
    else:
        # The walker's attention knows nothing of a scope, nor of what the question did to the order.
        traced = [] if outcome.reordered or relations or types else trace_turn(model, history, given)
        ranked = outcome.ranked or [(route, 1.0) for route in outcome.draft.evidence if route]
        steps = traced or route_flow(graph, ranked, model.walker.settings.hops)
        picture = _attention_picture(graph, outcome, steps)
        picture |= {"basis": "walker" if traced else "paths", "caption": _caption(outcome, bool(traced))}
    begun = {entity for entity, share in steps[0].nodes.items() if share >= BEGUN} if steps else set()
    shown = mentions_of_turn(graph, model.linker, messages, picture["nodes"], begun)
    shown |= {"graph": picture, "talker": _talker(model, outcome)}
    known = {entity.id: entity.name for entity in answer.answers} | {n["id"]: n["name"] for n in picture["nodes"]}
    return Explanation(answer, shown | _for_the_page(model, scope, outcome, answer, known))


def _answered(outcome: Outcome) -> Parse | None:
    """The question or the profile that the turn answered, if it was one."""
    parse, response = outcome.decision.parse if outcome.decision else None, outcome.response
    is_exact = response.status == "answered" and not response.is_offer
    return parse if parse and is_exact and parse.intent in ("question", "profile") else None


def _for_the_page(model: Model, scope: Scope, outcome: Outcome, answer: Answer, known: Mapping[str, str]) -> Json:
    """What can be clicked, sorted and charted. `known` has the names of the turn's entities, by id."""
    graph, wording = model.graph, Wording(model.settings.wording, model.graph)
    decision, result, parse = outcome.decision, outcome.response.shown, _answered(outcome)
    columns = columns_of(scope, wording, result) if result else plain_columns(answer.table, known)
    described = parse.result.entities[:2].tolist() if parse and parse.result and parse.intent == "profile" else []
    choices = [
        {"id": graph.ids[option.entity], "name": graph.names[option.entity], "label": option.label}
        for option in (decision.choice.options if decision and decision.choice else ())
        if option.entity is not None
    ]
    linked = mentions_of_choices(answer.text, choices) or mentions_of_reply(graph, model.linker, answer.text, known)
    return {
        "asked": decision.text if decision else "",
        "reply_mentions": linked,
        "choices": choices,
        "columns": columns,
        "chart": chart_of(result, columns) if result else None,
        "card": card_of(scope, wording, described[0]) if len(described) == 1 else None,
    }


def _query_picture(graph: Graph, result: Result, cited: Sequence[int], answer: Answer) -> tuple[Json, list[Flow]]:
    route = route_of(graph, result, cited)
    links = links_of(graph, route.edges, route.columns, route.steps, cited)
    picture = laid_out(graph, route.columns, links, route.steps, percentages=False)
    for node in picture["nodes"]:
        node["evidence"] = True
    facts = "the first facts" if answer.sampled or len(cited) < len(answer.evidence) else "the facts"
    return picture | {
        "basis": "query",
        "caption": f"This is the query's route through {facts} behind the answer."
        if cited
        else "The query follows no relation, so there is no route to draw.",
        "steps": [_step(hop, step, route.columns) for hop, step in enumerate(route.steps)],
        "focus": max(len(route.steps) - 1, 0),
        "paths": 0,
        "evidence": _ends(graph, cited),
    }, route.steps


def _attention_picture(graph: Graph, outcome: Outcome, steps: Sequence[Flow]) -> Json:
    evidence = [route for route in outcome.draft.evidence if route]
    best = [route for route, _ in outcome.ranked[:PATHS]]
    part = Subgraph(graph, [*evidence, *best], steps)
    cited = cited_edges(graph, outcome)
    picture = laid_out(graph, part.columns, links_of(graph, [*part.edges.values()], part.columns, steps, cited), steps)
    stated = {graph.ids[entity] for route in evidence for entity in graph.entities_on(route)}
    for node in picture["nodes"]:
        node["evidence"] = node["id"] in stated
    return picture | {
        "steps": [_step(hop, step, part.columns) for hop, step in enumerate(steps)],
        "focus": min(max(map(len, evidence or best[:1]), default=0), max(len(steps) - 1, 0)),
        "paths": len(best),
        "evidence": _ends(graph, cited),
    }


def _ends(graph: Graph, edges: Sequence[int]) -> list[list[str]]:
    return [[graph.ids[entity] for entity in graph.entities_on((edge,))] for edge in edges]


def _step(hop: int, step: Flow, columns: Mapping[int, int]) -> Json:
    hidden = [share for entity, share in step.nodes.items() if entity not in columns and share]
    entities = f"{len(hidden):,} {'entity' if len(hidden) == 1 else 'entities'}"
    return {
        "title": f"Hop {hop}" if hop else "Start",
        "left_out": {"attention": sum(hidden), "entities": len(hidden)},
        "note": f"Not drawn: {percent(sum(hidden))} of the attention, on {entities}." if hidden else "",
    }


def _caption(outcome: Outcome, traced: bool) -> str:
    response = outcome.response
    if not (outcome.ranked or outcome.draft.evidence):
        unnamed = response.status == "no_entity"
        return f"{'Nothing in the graph was named' if unnamed else 'No path was found'}, so there is no walk to draw."
    what = "This is the walker's attention." if traced else "Attention is the share of the ranked paths' scores."
    if not outcome.draft.evidence:
        return f"{what} The reply states none of these facts."
    if response.is_offer:
        return f"{what} The evidence, outlined, is the reason for the suggestion."
    return f"{what} The evidence is outlined."


def _talker(model: Model, outcome: Outcome) -> Json:
    brief = outcome.brief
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
