"""The talkers that the MOCHA paper compares itself with."""

from walktalk.research.talkers.baselines.attn import Attn
from walktalk.research.talkers.baselines.fact import Fact
from walktalk.research.talkers.baselines.gends import GenDS
from walktalk.research.talkers.baselines.hred import Hred

__all__ = ["Attn", "Fact", "GenDS", "Hred"]
