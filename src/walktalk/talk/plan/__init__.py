"""What a turn calls for, whichever talker then writes it."""

from walktalk.talk.plan.namesakes import clarified
from walktalk.talk.plan.planner import Plan, Planner
from walktalk.talk.plan.weigher import Situation

__all__ = ["Plan", "Planner", "Situation", "clarified"]
