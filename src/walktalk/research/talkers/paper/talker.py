"""MOCHA (Meta-path Augmented Response Generation, AAAI 2019).

The collector, the context encoder and the gate g_t = σ(W_g s_t) are in `seq2seq`; this file adds the meta-paths.
"""

from collections.abc import Sequence
from typing import Any, ClassVar

from pydantic import PositiveInt
from torch import Tensor, nn

from walktalk.graph import Graph
from walktalk.link import Linker
from walktalk.read.dialogue import Turn
from walktalk.research.talkers.seq2seq.batch import Seq2SeqExample
from walktalk.research.talkers.seq2seq.copying import Copying
from walktalk.research.talkers.seq2seq.settings import CopyingSettings
from walktalk.settings import Recipe
from walktalk.text.embeddings import Embeddings
from walktalk.text.store import TextStore
from walktalk.training.nn.choice import entity_log_probs, masked_log_softmax
from walktalk.training.nn.meta_paths import MetaPaths
from walktalk.training.nn.recurrent import Context


class PaperSettings(CopyingSettings):
    meta_paths: PositiveInt = 10
    meta_path_size: PositiveInt = 128
    covering: bool = True  # whether they are chosen to end in different types: no other type can be copied
    hierarchical: bool = False


class PaperMocha(Copying):
    Settings: ClassVar[type[Recipe]] = PaperSettings
    settings: PaperSettings

    def __init__(self, graph: Graph, linker: Linker, embeddings: Embeddings, settings: PaperSettings) -> None:
        super().__init__(graph, linker, embeddings, settings)
        self.meta_paths = MetaPaths(self.graph.size, settings.transe, settings.meta_path_size, settings.meta_paths)
        self.path_query = nn.Linear(settings.embedding, settings.meta_path_size, bias=False)  # W_p
        self.entity_words = nn.Linear(settings.transe, settings.embedding, bias=False)
        nn.init.normal_(self.entity_words.weight, std=0.5)  # from unit length to the scale of a word's embedding
        hidden = settings.hidden
        self.conversation = nn.GRU(hidden, hidden, batch_first=True) if settings.hierarchical else None

    def encode(self, batch: Sequence[Seq2SeqExample]) -> Context:
        return self.encode_in_levels(batch, self.conversation) if self.conversation else super().encode(batch)

    def fit_statistics(self, turns: Sequence[Turn], store: TextStore) -> None:
        self.meta_paths.fit_statistics(turns, self.graph, self.linker, self.embeddings.exact, self.settings.covering)
        super().fit_statistics(turns, store)

    def types(self, entities: Tensor) -> Tensor:
        return self.meta_paths.type_of[entities]

    def transe(self, entities: Tensor) -> Tensor:
        return self.meta_paths.vectors[entities]

    def can_copy(self, entity: int) -> bool:
        return int(self.meta_paths.type_of[entity]) in self.meta_paths.ends.tolist()

    def embed_entities(self, entities: Tensor) -> Tensor:
        vectors: Tensor = super().embed_entities(entities) + self.entity_words(self.transe(entities))
        return vectors

    def entity_log_probs(self, outputs: Tensor, scores: Tensor, entities: Tensor) -> Tensor:
        """p_ent(e_j) = Σ_i α_ti·β_tj over the meta-paths i that end in e_j's type, with α_t ∝ exp(P W_p o_t)."""
        path_logits, ends_in = self._paths(outputs, entities)
        return entity_log_probs(path_logits, scores, ends_in)

    def path_weights(self, outputs: Tensor, entities: Tensor) -> dict[str, float]:
        path_logits, ends_in = self._paths(outputs, entities)
        alpha = masked_log_softmax(path_logits, ends_in.any(-1)).exp()[0].tolist()
        return dict(zip(self.meta_paths.describe()["meta_paths"], alpha, strict=False))

    def _paths(self, outputs: Tensor, entities: Tensor) -> tuple[Tensor, Tensor]:
        path_logits = self.path_query(outputs) @ self.meta_paths().T  # [N, P]
        ends_in = self.types(entities)[:, None] == self.meta_paths.ends[:, None]  # [N, P, C]: e_j ↦ A_i
        return path_logits, ends_in & (entities >= 0)[:, None]

    def describe(self) -> dict[str, Any]:
        return super().describe() | self.meta_paths.describe()
