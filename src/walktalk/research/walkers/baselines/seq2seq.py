"""`seq2seq` (Sutskever et al., 2014, as Moon et al., 2019 use it): each output is matched against TransE vectors."""

from pydantic import PositiveFloat
from torch import Tensor, nn

from walktalk.graph import Graph
from walktalk.link import Linker
from walktalk.research.walkers.baselines.layers import Decoder, Reader
from walktalk.research.walkers.baselines.unmasked import Unmasked, UnmaskedSettings
from walktalk.text.embeddings import Embeddings
from walktalk.training.nn.recurrent import Context


class Seq2SeqSettings(UnmaskedSettings):
    learning_rate: PositiveFloat = 3e-3


class Seq2Seq(Unmasked):
    Settings = Seq2SeqSettings

    def __init__(self, graph: Graph, linker: Linker, embeddings: Embeddings, settings: Seq2SeqSettings) -> None:
        super().__init__(graph, linker, embeddings, settings)
        self.encoder = Reader(settings.embedding, settings.hidden)
        self.decoder = Decoder(self.dim, settings.hidden)
        self.query = nn.Linear(settings.hidden, self.dim)

    @property
    def outputs(self) -> Tensor:
        return self.transe

    def decode(self, context: Context, visited: Tensor) -> Tensor:
        queries: Tensor = self.query(self.dropout(self.decoder.unrolled(context.first, visited)))
        return queries
