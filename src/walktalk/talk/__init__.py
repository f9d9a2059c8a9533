"""Talkers: from ranked routes to a reply."""

from pkgutil import resolve_name

from walktalk.errors import needing
from walktalk.settings import named
from walktalk.talk.talker import Brief, Draft, Talker

# Each is imported only when it is asked for: those in research/ need torch.
TALKERS = {
    "mocha": "walktalk.talk.mocha.talker:Mocha",
    "plain": "walktalk.talk.plain:PlainTalker",
    "llm": "walktalk.talk.llm.talker:LlmTalker",
    "mocha-paper": "walktalk.research.talkers.paper.talker:PaperMocha",
    "attn": "walktalk.research.talkers.baselines.attn:Attn",
    "hred": "walktalk.research.talkers.baselines.hred:Hred",
    "fact": "walktalk.research.talkers.baselines.fact:Fact",
    "gends": "walktalk.research.talkers.baselines.gends:GenDS",
}

__all__ = ["TALKERS", "Brief", "Draft", "Talker", "talker_class"]


def talker_class(name: str) -> type[Talker]:
    with needing("train"):
        found: type[Talker] = resolve_name(named("talker", TALKERS, name))
    return found
