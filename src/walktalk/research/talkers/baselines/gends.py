"""`gends` (Zhu et al., 2017): names are read as their types, and a gate copies from the retrieved facts."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from walktalk.graph import Graph
from walktalk.link import Linker
from walktalk.read.dialogue import Turn
from walktalk.research.talkers.seq2seq.copying import Copying
from walktalk.research.talkers.seq2seq.settings import CopyingSettings
from walktalk.talk.types import MOST_TYPES, entity_types
from walktalk.text.embeddings import Embeddings
from walktalk.text.store import TextStore
from walktalk.training.nn.choice import masked_log_softmax
from walktalk.training.nn.transe import transe


class GenDS(Copying):
    type_of: Tensor  # [entities]
    vectors: Tensor  # [entities, K]

    def __init__(self, graph: Graph, linker: Linker, embeddings: Embeddings, settings: CopyingSettings) -> None:
        super().__init__(graph, linker, embeddings, settings)
        self.type_scores = nn.Linear(settings.embedding, MOST_TYPES)
        self.register_buffer("type_of", torch.zeros(self.graph.size, dtype=torch.long))
        self.register_buffer("vectors", torch.zeros(self.graph.size, settings.transe))

    def fit_statistics(self, turns: Sequence[Turn], store: TextStore) -> None:
        self.type_of.copy_(torch.from_numpy(entity_types(self.graph, self.embeddings.exact).of))
        self.vectors.copy_(transe(self.graph, self.settings.transe, int(torch.randint(2**31, ()))))
        super().fit_statistics(turns, store)

    def types(self, entities: Tensor) -> Tensor:
        return self.type_of[entities]

    def transe(self, entities: Tensor) -> Tensor:
        return self.vectors[entities]

    def entity_log_probs(self, outputs: Tensor, scores: Tensor, entities: Tensor) -> Tensor:
        """One softmax over all candidates, of each one's own score plus its type's."""
        return masked_log_softmax(scores + self.type_scores(outputs).gather(1, self.types(entities)), entities >= 0)
