"""One turn through a model: link and walk, plan, talk, check."""

from collections.abc import Sequence
from dataclasses import dataclass

from walktalk.dialogue import Message
from walktalk.model import Model
from walktalk.talk import Draft, PlainTalker
from walktalk.talk.grounding import Grounding
from walktalk.talk.plan import Plan, Situation, clarified
from walktalk.talk.talker import Brief, Ranked

TARGETS = 25  # a turn's routes reach this many different entities


@dataclass(frozen=True)
class Outcome:
    ranked: Ranked
    plan: Plan
    draft: Draft
    faults: Sequence[str] = ()  # of the drafts that the check turned down
    fell_back: bool = False  # to the plain sentence


def take_turn(model: Model, history: Sequence[Message], starts: Sequence[int] | None, talk: bool = True) -> Outcome:
    if starts is None and (picked := clarified(history, model.linker)) is not None:
        history, starts = history[:-2], [picked]  # the question that was held up
    walk = model.walker.walk(history, starts, TARGETS, targets=True)
    situation = Situation(history, walk.starts, walk.routes, given=starts is not None)
    plan = model.planner.plan(situation, model.settings.confidence)
    if not talk or plan.brief is None:
        return Outcome(walk.routes, plan, Draft(plan.text, ()))
    return Outcome(walk.routes, plan, *_write(model, plan.brief))


def _write(model: Model, brief: Brief) -> tuple[Draft, list[str], bool]:
    """The talker's first draft that passes, or else the plain sentence, which is its evidence put into words."""
    faults: list[str] = []
    trusted = not model.settings.check or isinstance(model.talker, PlainTalker)
    grounding = Grounding(model.linker, model.planner.vocabulary)
    for draft in model.talker.drafts(brief):
        if trusted or (fault := grounding.fault(draft, brief)) is None:
            return draft, faults, False
        faults.append(fault)
    return next(model.plain.drafts(brief)), faults, True
