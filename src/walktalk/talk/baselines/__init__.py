"""The talkers that the MOCHA paper compares itself with."""

from walktalk.talk.baselines.attn import Attn
from walktalk.talk.baselines.fact import Fact
from walktalk.talk.baselines.gends import GenDS
from walktalk.talk.baselines.hred import Hred

__all__ = ["Attn", "Fact", "GenDS", "Hred"]
