"""Talkers: from ranked routes to a reply."""

from walktalk.talk.plain import PlainTalker
from walktalk.talk.talker import Brief, Draft, Lesson, Talker

TALKERS: dict[str, type[Talker]] = {"plain": PlainTalker}

__all__ = ["TALKERS", "Brief", "Draft", "Lesson", "Talker"]
