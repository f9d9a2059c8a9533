"""`hred` (Serban et al., 2016): a GRU over each utterance and another over the conversation, and no graph."""

from collections.abc import Sequence

from torch import nn

from walktalk.graph import Graph
from walktalk.link import Linker
from walktalk.research.talkers.seq2seq.batch import Seq2SeqExample
from walktalk.research.talkers.seq2seq.settings import Seq2SeqSettings
from walktalk.research.talkers.seq2seq.talker import Seq2Seq
from walktalk.text.embeddings import Embeddings
from walktalk.training.nn.recurrent import Context


class Hred(Seq2Seq):
    def __init__(self, graph: Graph, linker: Linker, embeddings: Embeddings, settings: Seq2SeqSettings) -> None:
        super().__init__(graph, linker, embeddings, settings)
        self.conversation = nn.GRU(settings.hidden, settings.hidden, batch_first=True)

    def encode(self, batch: Sequence[Seq2SeqExample]) -> Context:
        return Context.of_vector(self.encode_in_levels(batch, self.conversation).first)
