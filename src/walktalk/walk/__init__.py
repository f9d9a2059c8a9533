"""Walkers: from a conversation to ranked routes."""

from walktalk.research.walkers.baselines import AttnFlow, DialKGWalker, ExtED, Seq2Path, Seq2Seq, TriLSTM
from walktalk.research.walkers.paper.walker import PaperAttnIO
from walktalk.walk.attnio.walker import AttnIO
from walktalk.walk.walker import Flow, Walk, Walker, WalkSettings

WALKERS: dict[str, type[Walker]] = {
    "attnio": AttnIO,
    "attnio-paper": PaperAttnIO,
    "seq2seq": Seq2Seq,
    "tri-lstm": TriLSTM,
    "ext-ed": ExtED,
    "dialkg-walker": DialKGWalker,
    "seq2path": Seq2Path,
    "attnflow": AttnFlow,
}

__all__ = ["WALKERS", "Flow", "Walk", "WalkSettings", "Walker"]
