"""One turn through a model: understand, respond, talk, check. It walks only if something reads the ranking."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time
from functools import cache

import numpy as np

from walktalk.answer import Alternative
from walktalk.converse import declines
from walktalk.converse.answering import answer, with_true_names
from walktalk.converse.decide import OPEN, RELATING, Decision, Setting
from walktalk.converse.help import help_with
from walktalk.converse.model import Model
from walktalk.converse.profile import profile
from walktalk.converse.querying import checked_time
from walktalk.converse.relate import related
from walktalk.converse.remark import to_remark
from walktalk.converse.replay import replay
from walktalk.converse.response import Response
from walktalk.converse.suggest.reply import suggestion
from walktalk.converse.suggest.wish import with_candidates
from walktalk.graph import Route
from walktalk.graph.scope import Scope
from walktalk.read.dialogue import Message
from walktalk.talk import Draft
from walktalk.talk.answers import reading
from walktalk.talk.grounding import Grounding
from walktalk.talk.plain import PlainTalker
from walktalk.talk.talker import Brief, Ranked
from walktalk.walk import Flow, Walk
from walktalk.walk.ranking import leading
from walktalk.walk.trace import route_flow

TARGETS = 25  # a turn's routes reach this many different entities
ALTERNATIVES = 3
UNLIKELY = 0.01  # the confidence below which a reading is not worth listing
STATED = 12  # of an exact reply's facts, those that its draft holds for a picture to draw


@dataclass(frozen=True)
class Outcome:
    ranking: Callable[[], Ranked]  # it walks at most once, and only if it is called
    response: Response
    draft: Draft
    brief: Brief | None = None  # if the talker was asked to word the response
    faults: Sequence[str] = ()  # of the drafts that the check turned down
    fell_back: bool = False  # to the plain sentence
    reordered: bool = False  # the question, and not the walker, put `ranked` in order
    confidence: float | None = None  # of a question's reading
    alternatives: Sequence[Alternative] = ()
    decision: Decision | None = None  # None if the messages end with the assistant's
    answered: Ranked | None = None  # the routes to the answers, if the response was made without a walk

    @property
    def ranked(self) -> Ranked:
        return self.ranking()


def find_routes(
    model: Model,
    history: Sequence[Message],
    starts: Sequence[int] | None,
    k: int,
    targets: bool = False,
    scope: Scope | None = None,
) -> Walk:
    """The `k` best routes or, with `targets`, the best until `k` different entities end one."""
    if model.walker.trained:
        return model.walker.walk(history, starts, k, targets=targets, scope=scope)
    setting = _setting(model, scope, None)
    decision = _decision(setting, history, starts)
    walk = _walk(setting, history, starts, decision, max(k, TARGETS))
    ranked: Ranked = walk.routes
    if decision and (parse := decision.parse) and parse.intent == "question":
        ranked = _answers_first(answer(setting, parse, decision.skip), parse.confidence, ranked, max(k, TARGETS))
    return Walk(walk.starts, list(_leading(model, ranked, k, targets)))


def take_turn(
    model: Model,
    history: Sequence[Message],
    starts: Sequence[int] | None,
    talk: bool = True,
    scope: Scope | None = None,
    now: datetime | None = None,
) -> Outcome:
    setting = _setting(model, scope, now)
    decision = _decision(setting, history, starts)
    if decision is None:  # the messages end with the assistant's, so this is the user's likely next turn
        ranked = _walk(setting, history, starts, None, TARGETS).routes
        response = to_remark(setting, history, None, ranked, starts is not None)
        return _worded(setting, history, Outcome(lambda: ranked, response, Draft("", ())), talk)
    parse = decision.parse
    if (offer := decision.offer) is not None:
        response = suggestion(setting, decision, offer)
        outcome = Outcome(lambda: offer.ranked, response, Draft("", ()), reordered=True, decision=decision)
        return _worded(setting, history, outcome, talk)
    if parse is not None and parse.intent in RELATING:
        response = related(setting, decision, parse)
        stated = dict.fromkeys((*response.routes, *response.further))
        routes = [route for route in stated if setting.scope.holds(np.array([route]))[0]][:TARGETS]
        ranked = [(route, 1 / len(routes)) for route in routes]
        outcome = Outcome(lambda: ranked, response, Draft("", ()), reordered=True, decision=decision)
        return _worded(setting, history, outcome, talk)
    outcome = _responded(setting, history, starts, decision)
    outcome = _worded(setting, _resumed(history, None, decision)[0], outcome, talk)
    if parse is not None and outcome.draft.text and not decision.skip:
        text = with_true_names(model.graph, parse, decision.assumed, outcome.draft.text)
        outcome = replace(outcome, draft=replace(outcome.draft, text=text))
    return replace(outcome, alternatives=_alternatives(setting, decision), decision=decision)


def _responded(
    setting: Setting, history: Sequence[Message], starts: Sequence[int] | None, decision: Decision
) -> Outcome:
    """Only the response to a remark needs the walk. Any other leaves it to whoever reads the ranking."""
    model, parse = setting.model, decision.parse

    @cache
    def walked() -> Ranked:
        routes = _walk(setting, history, starts, decision, TARGETS).routes
        is_chat = starts is None and _is_chat(decision)
        return with_candidates(setting, decision.preferences, routes) if is_chat else routes

    def after_answers(others: Ranked) -> Ranked:
        if parse is None or not (response.exact and response.routes):
            return others
        return _leading(model, _answers_first(response, parse.confidence, others, TARGETS), TARGETS, targets=True)

    is_remark = decision.choice is None and parse is not None and parse.intent in OPEN
    if is_remark:
        response = to_remark(setting, history, decision, walked(), starts is not None)
    else:
        response = _response(setting, decision)
    asks = decision.parses[0].intent != "remark" and any(own.result for own in decision.parses)
    return Outcome(
        cache(lambda: after_answers(walked())),
        response,
        Draft("", ()),
        reordered=asks and not model.walker.trained,
        confidence=_confidence(decision),
        answered=None if is_remark else after_answers(()),
    )


def trace_turn(model: Model, history: Sequence[Message], starts: Sequence[int] | None) -> list[Flow]:
    """The walker's attention in the walk that `take_turn` takes."""
    decision = _decision(_setting(model, None, None), history, starts)
    if decision is not None and decision.offer is not None and not model.walker.trained:
        return route_flow(model.graph, decision.offer.ranked, model.walker.settings.hops)
    return model.walker.walk(*_resumed(history, starts, decision), 1, trace=True).trace or []


def _setting(model: Model, scope: Scope | None, now: datetime | None) -> Setting:
    """Only the day counts, so that a conversation is understood once and not again a second later."""
    return Setting(model, scope or Scope.of(model.graph), datetime.combine(checked_time(now).date(), time()))


def _decision(setting: Setting, history: Sequence[Message], starts: Sequence[int] | None) -> Decision | None:
    return replay(setting, history, starts) if history[-1].role == "user" else None


def _is_chat(decision: Decision) -> bool:
    """Whether a suggestion is as good a next turn as any: no fact is asked for, or a talk of tastes gets none."""
    parse, preferences = decision.parse, decision.preferences
    if parse is not None and (parse.result or parse.intent in (*OPEN, "courtesy")):
        return parse.result is None
    return preferences.asked or bool(preferences.liked)


def _resumed(
    history: Sequence[Message], starts: Sequence[int] | None, decision: Decision | None
) -> tuple[Sequence[Message], Sequence[int] | None]:
    """A message that says what was meant takes up the question that was held up."""
    if decision is None:
        return history, starts
    asked = max(at for at, message in enumerate(history) if message.content == decision.text)
    return history[: asked + 1], sorted(decision.picked) or starts


def _walk(
    setting: Setting, history: Sequence[Message], starts: Sequence[int] | None, decision: Decision | None, k: int
) -> Walk:
    """A walker that no dialogues have taught takes its order from the message's readings."""
    model, scope = setting.model, setting.scope
    history, starts = _resumed(history, starts, decision)
    walk = model.walker.walk(history, starts, k, targets=True, scope=scope)
    if model.walker.trained or decision is None:
        return walk
    ranked = model.understanding.rerank(
        decision.text, decision.parses, walk.starts, walk.routes, scope, k, starts is not None
    )
    return Walk(walk.starts, list(_leading(model, ranked, k, targets=True)))


def _leading(model: Model, ranked: Ranked, k: int, targets: bool) -> Ranked:
    ends = model.graph.edge_tail[[route[-1] for route, _ in ranked]]
    return [ranked[at] for at in leading(np.array([score for _, score in ranked]), ends, k, targets).tolist()]


def _answers_first(response: Response, confidence: float, ranked: Ranked, most: int) -> Ranked:
    """The routes to the answers share the reading's confidence, and the walker's others follow with what is left."""
    scores = dict(ranked)
    own = dict.fromkeys(sorted(response.routes, key=lambda route: -scores.get(route, 0.0))[:most])
    if not own:
        return ranked
    each = max(confidence, UNLIKELY) / len(own)
    others = [(route, score) for route, score in ranked if route not in own]
    scale = min(1 - confidence, 0.99 * each / others[0][1]) if others and others[0][1] else 0.0
    return [*((route, each) for route in own), *((route, score * max(scale, 1e-6)) for route, score in others)]


def _response(setting: Setting, decision: Decision) -> Response:
    parse = decision.parse
    if decision.choice is not None:
        return Response("ambiguous", decision.choice.text())
    if parse is None:
        return declines.not_understood(setting, decision.parses[0], decision.text)
    if parse.result is not None:
        has_profile = parse.intent == "profile" and len(parse.result.entities)
        return (profile if has_profile else answer)(setting, parse, decision.skip)
    match parse.intent:
        case "help":
            return help_with(setting)
        case "courtesy":
            return declines.courtesy(decision.text, decision.preferences.asked)
        case "missing":
            return declines.missing(setting, parse, decision.text)
        case "unknown":
            return declines.unknown_name(setting, parse)
        case "unsupported":
            return declines.unsupported(setting, parse, decision.text)
    return declines.INVITATION  # "more", with nothing to go on with


def _confidence(decision: Decision) -> float | None:
    """That of the reading that was answered or, if a question was declined, of its best query."""
    if decision.parse is not None and decision.parse.intent not in ("missing", "unsupported"):
        return decision.parse.confidence if decision.parse.intent == "question" else None
    return max((parse.confidence for parse in decision.parses if parse.intent == "question"), default=0.0)


def _alternatives(setting: Setting, decision: Decision) -> list[Alternative]:
    others = [parse for parse in decision.parses if parse is not decision.parse and parse.intent == "question"]
    return [
        Alternative(reading(setting.graph, result.plan, setting.wording), result.query.to_json(), parse.confidence)
        for parse in others[:ALTERNATIVES]
        if (result := parse.result) is not None and parse.confidence >= UNLIKELY
    ]


def _stated(response: Response) -> list[Route]:
    """The first cited facts, joined into routes where they lie on one."""
    edges = response.cited[:STATED]
    routes = [route for route in (*response.routes[:STATED], *response.further[:STATED]) if {*route} <= {*edges}]
    return [*routes, *((edge,) for edge in edges if not any(edge in route for route in routes))]


def _worded(setting: Setting, history: Sequence[Message], outcome: Outcome, talk: bool) -> Outcome:
    """With the talker's first draft that passes the check, or else the plain sentence."""
    model, response = setting.model, outcome.response
    if not talk:
        return replace(outcome, draft=Draft("" if response.status == "answered" else response.text, ()))
    is_plain = isinstance(model.talker, PlainTalker)
    if not response.for_talker or (is_plain and response.exact):
        return replace(outcome, draft=Draft(response.text, _stated(response)))
    is_question = bool(response.exact) and not response.is_offer
    ranked = () if is_question else outcome.ranked
    near = [one for one in ranked if len(one[0]) <= model.walker.settings.hops or not response.is_offer]
    brief = Brief(history, near, response.routes, also=response.also, specific=is_question)
    grounding = Grounding(model.graph, model.linker, model.understanding.vocabulary)
    faults: list[str] = []
    for draft in model.talker.drafts(brief):
        if not all(map(setting.scope.may_cite, draft.evidence)):
            continue
        if is_plain or not model.settings.check or (fault := grounding.fault(draft, brief)) is None:
            return replace(outcome, draft=draft, brief=brief, faults=faults)
        faults.append(fault)
    if response.is_offer:
        return replace(outcome, draft=Draft(response.text, _stated(response)), faults=faults, fell_back=True)
    return replace(outcome, draft=next(model.plain.drafts(brief)), brief=brief, faults=faults, fell_back=True)
