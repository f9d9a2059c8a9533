"""`hred` (Serban et al., 2016): a GRU over each utterance and another over the conversation, and no graph."""

from collections.abc import Sequence

from torch import nn

from walktalk.link import Linker
from walktalk.research.talkers.seq2seq.batch import Example
from walktalk.research.talkers.seq2seq.settings import Seq2SeqSettings
from walktalk.research.talkers.seq2seq.talker import Seq2Seq
from walktalk.training.nn.recurrent import Context


class Hred(Seq2Seq):
    def __init__(self, linker: Linker, settings: Seq2SeqSettings) -> None:
        super().__init__(linker, settings)
        self.conversation = nn.GRU(settings.hidden, settings.hidden, batch_first=True)

    def encode(self, batch: Sequence[Example]) -> Context:
        return Context.of_vector(self.encode_in_levels(batch, self.conversation).first)
