"""The talker that has a chat model word the answer's facts."""

from walktalk.talk.llm.settings import LlmSettings
from walktalk.talk.llm.talker import LlmTalker

__all__ = ["LlmSettings", "LlmTalker"]
