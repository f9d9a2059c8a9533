"""What a turn calls for, whichever talker then writes it."""

from walktalk.talk.plan.namesakes import clarified
from walktalk.talk.plan.planner import Plan, Planner, Situation

__all__ = ["Plan", "Planner", "Situation", "clarified"]
