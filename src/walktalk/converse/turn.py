"""One turn through a model: link and walk, plan, talk, check."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from walktalk.converse.model import Model
from walktalk.graph.scope import Scope
from walktalk.read.dialogue import Message
from walktalk.talk import Draft
from walktalk.talk.grounding import Grounding
from walktalk.talk.plain import PlainTalker
from walktalk.talk.talker import Brief, Ranked
from walktalk.understand import Plan, Situation, clarified
from walktalk.understand.planner import Understood
from walktalk.walk import Flow, Walk
from walktalk.walk.ranking import leading

TARGETS = 25  # a turn's routes reach this many different entities


@dataclass(frozen=True)
class Outcome:
    ranked: Ranked
    plan: Plan
    draft: Draft
    faults: Sequence[str] = ()  # of the drafts that the check turned down
    fell_back: bool = False  # to the plain sentence
    reordered: bool = False  # the question, and not the walker, put `ranked` in order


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
    turn, _ = situate(model, history, starts, scope, max(k, TARGETS))
    return Walk(turn.starts, list(_leading(model, turn.ranked, k, targets)))


def take_turn(
    model: Model,
    history: Sequence[Message],
    starts: Sequence[int] | None,
    talk: bool = True,
    scope: Scope | None = None,
) -> Outcome:
    turn, understood = situate(model, *_resumed(model, history, starts), scope, TARGETS)
    reordered = not model.walker.trained and understood.weighed is not None
    plan = model.planner.plan(turn, understood, model.settings.confidence)
    if not talk or plan.brief is None:
        return Outcome(turn.ranked, plan, Draft(plan.text, ()), reordered=reordered)
    return Outcome(turn.ranked, plan, *_write(model, plan.brief, turn.scope), reordered=reordered)


def trace_turn(model: Model, history: Sequence[Message], starts: Sequence[int] | None) -> list[Flow]:
    """The walker's attention in the walk that `take_turn` takes."""
    return model.walker.walk(*_resumed(model, history, starts), 1, trace=True).trace or []


def situate(
    model: Model, history: Sequence[Message], starts: Sequence[int] | None, scope: Scope | None, k: int
) -> tuple[Situation, Understood]:
    """Walk, and read the question. A walker that no dialogues have taught takes its order from that reading."""
    scope = scope or Scope.of(model.graph)
    walk = model.walker.walk(history, starts, k, targets=True, scope=scope)
    turn = Situation(history, walk.starts, walk.routes, starts is not None, scope)
    understood = model.planner.understand(turn)
    if not model.walker.trained:
        turn = replace(turn, ranked=_leading(model, model.planner.rerank(turn, understood, k), k, targets=True))
    return turn, understood


def _resumed(
    model: Model, history: Sequence[Message], starts: Sequence[int] | None
) -> tuple[Sequence[Message], Sequence[int] | None]:
    """A message that says which entity was meant takes up the question that was held up."""
    if starts is None and (picked := clarified(history, model.graph, model.linker)) is not None:
        return history[:-2], [picked]
    return history, starts


def _leading(model: Model, ranked: Ranked, k: int, targets: bool) -> Ranked:
    ends = model.graph.edge_tail[[route[-1] for route, _ in ranked]]
    return [ranked[at] for at in leading(np.array([score for _, score in ranked]), ends, k, targets).tolist()]


def _write(model: Model, brief: Brief, scope: Scope) -> tuple[Draft, list[str], bool]:
    """The talker's first draft that passes, or else the plain sentence, which is its evidence put into words."""
    faults: list[str] = []
    trusted = not model.settings.check or isinstance(model.talker, PlainTalker)
    grounding = Grounding(model.graph, model.linker, model.planner.vocabulary)
    for draft in model.talker.drafts(brief):
        if not all(map(scope.may_cite, draft.evidence)):
            continue
        if trusted or (fault := grounding.fault(draft, brief)) is None:
            return draft, faults, False
        faults.append(fault)
    return next(model.plain.drafts(brief)), faults, True
