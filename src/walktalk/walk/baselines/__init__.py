"""The walkers that the AttnIO paper compares itself with."""

from walktalk.walk.baselines.attnflow import AttnFlow
from walktalk.walk.baselines.dialkg import DialKGWalker
from walktalk.walk.baselines.ext_ed import ExtED
from walktalk.walk.baselines.seq2path import Seq2Path
from walktalk.walk.baselines.seq2seq import Seq2Seq
from walktalk.walk.baselines.tri_lstm import TriLSTM

__all__ = ["AttnFlow", "DialKGWalker", "ExtED", "Seq2Path", "Seq2Seq", "TriLSTM"]
