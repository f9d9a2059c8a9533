"""Talkers: from ranked routes to a reply."""

from walktalk.research.talkers.baselines import Attn, Fact, GenDS, Hred
from walktalk.research.talkers.paper import PaperMocha
from walktalk.talk.llm import LlmTalker
from walktalk.talk.mocha import Mocha
from walktalk.talk.plain import PlainTalker
from walktalk.talk.talker import Brief, Draft, Lesson, Talker

TALKERS: dict[str, type[Talker]] = {
    "mocha": Mocha,
    "plain": PlainTalker,
    "llm": LlmTalker,
    "mocha-paper": PaperMocha,
    "attn": Attn,
    "hred": Hred,
    "fact": Fact,
    "gends": GenDS,
}

__all__ = ["TALKERS", "Brief", "Draft", "Lesson", "PlainTalker", "Talker"]
