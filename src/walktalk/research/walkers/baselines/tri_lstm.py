"""`tri-lstm` (Young et al., 2018, as Moon et al., 2019 use it): retrieval among the one-hop facts of an entity."""

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from walktalk.graph import Graph
from walktalk.graph.relations import directed_count
from walktalk.link import Linker
from walktalk.research.walkers.baselines.choices import Choices
from walktalk.research.walkers.baselines.layers import Reader
from walktalk.research.walkers.baselines.stepper import Stepper, StepperSettings, tensor
from walktalk.settings import Share
from walktalk.text.embeddings import Embeddings
from walktalk.training.nn.recurrent import Context


class TriLSTMSettings(StepperSettings):
    history: PositiveInt = 1
    dropout: Share = 0.5


class TriLSTM(Stepper):
    Settings = TriLSTMSettings

    def __init__(self, graph: Graph, linker: Linker, embeddings: Embeddings, settings: TriLSTMSettings) -> None:
        super().__init__(graph, linker, embeddings, settings)
        self.encoder = Reader(settings.embedding, settings.hidden)
        self.relations = nn.Parameter(torch.zeros(directed_count(self.graph) + 1, self.dim))
        self.fact_reader = nn.LSTMCell(self.dim, self.dim)
        self.bilinear = nn.Linear(settings.hidden, 2 * self.dim)  # W and W_a

    def adopt(self, relations: Tensor) -> None:
        self.relations.data.copy_(relations)

    def decode(self, context: Context, visited: Tensor) -> Tensor:
        """There is no decoder: every hop is matched against the utterance x."""
        queries: Tensor = self.bilinear(self.dropout(context.first))
        return queries[:, None].expand(-1, visited.shape[1], -1)

    def score(self, states: Tensor, choices: Choices) -> Tensor:
        """xᵀW·e + xᵀW_a·a for each fact a that leads to a candidate e. `Stepper` keeps a candidate's best."""
        for_entity, for_fact = states.chunk(2, dim=1)
        candidates = self.match(for_entity, choices.owners, self.transe, choices.tails)
        return candidates + self.match(for_fact, choices.owners, self.facts(choices), np.arange(len(candidates)))

    def facts(self, choices: Choices) -> Tensor:
        """An LSTM's last state over head, relation and tail: [C, K]. Facts that begin alike share two steps."""
        kinds = len(self.relations)
        begun, shared = np.unique(choices.heads * kinds + choices.relations, return_inverse=True)
        state = self.fact_reader(self.transe[tensor(begun // kinds)])
        state = self.fact_reader(self.relations.index_select(0, tensor(begun % kinds)), state)
        state = tuple(part.index_select(0, tensor(shared)) for part in state)
        last: Tensor = self.fact_reader(self.transe[tensor(choices.tails)], state)[0]
        return last
