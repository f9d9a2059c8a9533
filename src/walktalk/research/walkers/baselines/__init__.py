"""The walkers that the AttnIO paper compares itself with."""

from walktalk.research.walkers.baselines.attnflow import AttnFlow
from walktalk.research.walkers.baselines.dialkg import DialKGWalker
from walktalk.research.walkers.baselines.ext_ed import ExtED
from walktalk.research.walkers.baselines.seq2path import Seq2Path
from walktalk.research.walkers.baselines.seq2seq import Seq2Seq
from walktalk.research.walkers.baselines.tri_lstm import TriLSTM

__all__ = ["AttnFlow", "DialKGWalker", "ExtED", "Seq2Path", "Seq2Seq", "TriLSTM"]
