"""`attn`: Seq2Seq with attention, and no graph."""

from walktalk.research.talkers.seq2seq.talker import Seq2Seq


class Attn(Seq2Seq):
    """The shared encoder and decoder, with nothing added."""
