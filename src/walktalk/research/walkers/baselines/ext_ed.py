"""`ext-ed` (Parthasarathi and Pineau, 2018, as Moon et al., 2019 use it): a knowledge vector feeds the decoder."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from walktalk.graph import Graph
from walktalk.link import Linker
from walktalk.research.walkers.baselines.layers import Decoder, Reader
from walktalk.research.walkers.baselines.stepper import PathExample, tensor
from walktalk.research.walkers.baselines.unmasked import Unmasked, UnmaskedSettings
from walktalk.text.embeddings import Embeddings
from walktalk.training.nn.recurrent import Context
from walktalk.training.nn.segment import segment_sum


class ExtED(Unmasked):
    Settings = UnmaskedSettings

    def __init__(self, graph: Graph, linker: Linker, embeddings: Embeddings, settings: UnmaskedSettings) -> None:
        super().__init__(graph, linker, embeddings, settings)
        self.encoder = Reader(settings.embedding, settings.hidden)
        self.knowledge = nn.Linear(settings.hidden, self.dim)
        self.decoder = Decoder(2 * self.dim, settings.hidden)
        self.query = nn.Linear(settings.hidden, self.dim)
        self.softmax_layer = nn.Parameter(torch.zeros_like(self.transe))  # owes nothing to the graph

    @property
    def outputs(self) -> Tensor:
        return self.softmax_layer

    def decode(self, context: Context, visited: Tensor) -> Tensor:
        knowledge = self.knowledge(context.first)[:, None].expand_as(visited)
        states = self.decoder.unrolled(context.first, torch.cat([visited, knowledge], dim=2))
        queries: Tensor = self.query(self.dropout(states))
        return queries

    def loss(self, context: Context, batch: Sequence[PathExample]) -> Tensor:
        """The encoder also learns to predict what the graph knows: the mean vector of the start's neighbours."""
        edges, owners = self.graph.edges(np.array([self.graph.head(one.routes[0][0]) for one in batch]))
        known = segment_sum(self.transe[tensor(self.graph.edge_tail[edges])], tensor(owners), len(batch))
        error: Tensor = self.knowledge(context.first) - known / tensor(np.bincount(owners))[:, None]
        return super().loss(context, batch) + error.square().mean()
