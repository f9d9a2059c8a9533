"""`seq2path` (Jung et al., 2020): Seq2Seq with attention, whose softmax is masked to the entities within reach."""

import torch
from pydantic import PositiveFloat
from torch import Tensor, nn

from walktalk.graph import Graph
from walktalk.link import Linker
from walktalk.research.walkers.baselines.choices import Choices
from walktalk.research.walkers.baselines.layers import Decoder, Reader
from walktalk.research.walkers.baselines.stepper import Stepper, StepperSettings
from walktalk.settings import Share
from walktalk.text.embeddings import Embeddings
from walktalk.training.nn.recurrent import Context


class Seq2PathSettings(StepperSettings):
    learning_rate: PositiveFloat = 3e-3
    dropout: Share = 0.5


class Seq2Path(Stepper):
    Settings = Seq2PathSettings

    def __init__(self, graph: Graph, linker: Linker, embeddings: Embeddings, settings: Seq2PathSettings) -> None:
        super().__init__(graph, linker, embeddings, settings)
        self.encoder = Reader(settings.embedding, settings.hidden, both_ways=True)
        self.decoder = Decoder(self.dim, settings.hidden)
        self.query = nn.Linear(2 * settings.hidden, self.dim)
        self.softmax_layer = nn.Parameter(torch.zeros_like(self.transe))

    def adopt(self, relations: Tensor) -> None:
        self.softmax_layer.data.copy_(self.transe)

    def decode(self, context: Context, visited: Tensor) -> Tensor:
        states = self.decoder.unrolled(context.first, visited)
        queries: Tensor = self.query(self.dropout(torch.cat([states, context.attended(states)], dim=2)))
        return queries

    def score(self, states: Tensor, choices: Choices) -> Tensor:
        return self.match(states, choices.owners, self.softmax_layer, choices.tails)
