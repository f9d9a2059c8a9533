"""What a turn calls for, whichever talker then writes it."""

from walktalk.understand.namesakes import clarified
from walktalk.understand.planner import Plan, Planner
from walktalk.understand.weigher import Situation

__all__ = ["Plan", "Planner", "Situation", "clarified"]
