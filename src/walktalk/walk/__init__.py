"""Walkers: from a conversation to ranked routes."""

from pkgutil import resolve_name

from walktalk.errors import needing
from walktalk.settings import named
from walktalk.walk.walker import Flow, Walk, Walker, WalkSettings

# Each is imported only when it is asked for: those in research/ need torch.
WALKERS = {
    "attnio": "walktalk.walk.attnio.walker:AttnIO",
    "attnio-paper": "walktalk.research.walkers.paper.walker:PaperAttnIO",
    "seq2seq": "walktalk.research.walkers.baselines.seq2seq:Seq2Seq",
    "tri-lstm": "walktalk.research.walkers.baselines.tri_lstm:TriLSTM",
    "ext-ed": "walktalk.research.walkers.baselines.ext_ed:ExtED",
    "dialkg-walker": "walktalk.research.walkers.baselines.dialkg:DialKGWalker",
    "seq2path": "walktalk.research.walkers.baselines.seq2path:Seq2Path",
    "attnflow": "walktalk.research.walkers.baselines.attnflow:AttnFlow",
}

__all__ = ["WALKERS", "Flow", "Walk", "WalkSettings", "Walker", "walker_class"]


def walker_class(name: str) -> type[Walker]:
    with needing("train"):
        found: type[Walker] = resolve_name(named("walker", WALKERS, name))
    return found
