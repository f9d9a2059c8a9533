"""Walkers: from a conversation to ranked routes."""

from walktalk.walk.attnio.walker import AttnIO
from walktalk.walk.paper.walker import PaperAttnIO
from walktalk.walk.walker import Flow, Walk, Walker, WalkSettings

WALKERS: dict[str, type[Walker]] = {"attnio": AttnIO, "attnio-paper": PaperAttnIO}

__all__ = ["WALKERS", "Flow", "Walk", "WalkSettings", "Walker"]
