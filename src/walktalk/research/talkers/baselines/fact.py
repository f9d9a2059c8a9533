"""`fact` (Ghazvininejad et al., 2017): facts as bags of words in a memory that is read once. It copies nothing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, Self

from torch import nn
from torch.nn.functional import embedding_bag

from walktalk.graph import Graph
from walktalk.graph.change import Change
from walktalk.link import Linker
from walktalk.read.dialogue import Message, Turn
from walktalk.research.talkers.seq2seq.batch import Seq2SeqExample
from walktalk.research.talkers.seq2seq.collector import Collector
from walktalk.research.talkers.seq2seq.settings import CollectingSettings
from walktalk.research.talkers.seq2seq.talker import Seq2Seq
from walktalk.research.vocabulary import PAD, UNKNOWN
from walktalk.settings import Recipe
from walktalk.text.embeddings import Embeddings
from walktalk.text.store import TextStore
from walktalk.text.words import readable
from walktalk.training.nn.choice import masked_log_softmax
from walktalk.training.nn.recurrent import Context, padded

FACT_WORDS = 16


class Fact(Seq2Seq):
    Settings: ClassVar[type[Recipe]] = CollectingSettings

    def __init__(self, graph: Graph, linker: Linker, embeddings: Embeddings, settings: CollectingSettings) -> None:
        super().__init__(graph, linker, embeddings, settings)
        self.collector = Collector(graph, linker, settings.candidates)
        self.keys = nn.Linear(settings.hidden, settings.embedding, bias=False)  # Aᵀ
        self.values = nn.Linear(settings.embedding, settings.hidden, bias=False)  # C

    def after(self, change: Change, linker: Linker, embeddings: Embeddings) -> Self:
        moved = super().after(change, linker, embeddings)
        moved.collector = self.collector.after(change, linker)
        return moved

    def fit_statistics(self, turns: Sequence[Turn], store: TextStore) -> None:
        self.collector.fit_statistics(turns)
        super().fit_statistics(turns, store)

    def example(self, history: Sequence[Message], speaker: str, said: str | None, training: bool) -> Seq2SeqExample:
        edges = self.collector.collect(history, said if training else None).edges
        facts = [bag for edge in edges[edges >= 0].tolist() if (bag := self._bag(edge))]
        return replace(super().example(history, speaker, said, training), facts=facts)

    def _bag(self, edge: int) -> list[int]:
        head, relation, tail = self.graph.triple(edge)
        return [word for word in self.tokens(f"{tail} {readable(relation)} {head}") if word != UNKNOWN][:FACT_WORDS]

    def encode(self, batch: Sequence[Seq2SeqExample]) -> Context:
        """û = u + Σ_i p_i C r_i with p = softmax(uᵀ A r_i), for the history's summary u and the facts' bags r_i."""
        summary = super().encode(batch).first  # [B, H]
        most = max(1, *(len(example.facts) for example in batch))
        words = padded([bag for example in batch for bag in (*example.facts, *[()] * (most - len(example.facts)))])
        bags = embedding_bag(words, self.words.weight, padding_idx=PAD).view(len(batch), most, -1)  # [B, facts, E]
        scores = (bags @ self.keys(summary)[..., None])[..., 0] / bags.shape[-1] ** 0.5  # [B, facts]
        weights = masked_log_softmax(scores, words[:, 0].view_as(scores) != PAD).exp()
        return Context.of_vector(summary + self.values((weights[:, None] @ bags)[:, 0]))
