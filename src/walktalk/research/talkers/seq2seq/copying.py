"""A decoder whose gate chooses between a word and one of the collector's entities, which it copies whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from walktalk.graph import Graph
from walktalk.graph.relations import directed_count
from walktalk.link import Linker
from walktalk.read.dialogue import Message, Turn
from walktalk.research.talkers.seq2seq.batch import Seq2SeqExample
from walktalk.research.talkers.seq2seq.beam import Reply, beam_search
from walktalk.research.talkers.seq2seq.collector import COUNTS, MESSAGES, Collector
from walktalk.research.talkers.seq2seq.settings import CopyingSettings
from walktalk.research.talkers.seq2seq.talker import Seq2Seq
from walktalk.research.vocabulary import detokenise
from walktalk.settings import Recipe
from walktalk.talk.mocha.decoder import IMPOSSIBLE
from walktalk.talk.talker import Brief, Draft, Token
from walktalk.talk.types import MOST_TYPES
from walktalk.text.embeddings import Embeddings
from walktalk.text.store import TextStore
from walktalk.training.nn.recurrent import padded

PLACES = 12  # steps of the scale on which a candidate's place in the collector's order is told


@dataclass(frozen=True)
class Offer:
    """The candidates of some turns, padded to C."""

    entities: Tensor  # [turns, C]: -1 for padding
    vectors: Tensor  # [turns, C, K]: e_n, with K the TransE size
    prior: Tensor  # [turns, C]: added to the attention scores

    def __getitem__(self, turns: Tensor) -> "Offer":
        return Offer(self.entities[turns], self.vectors.index_select(0, turns), self.prior.index_select(0, turns))


class Copying(Seq2Seq):
    """A model supplies the entities' types and TransE vectors, and p_ent."""

    Settings: ClassVar[type[Recipe]] = CopyingSettings
    settings: CopyingSettings
    has_entity_weights = True

    def __init__(self, graph: Graph, linker: Linker, embeddings: Embeddings, settings: CopyingSettings) -> None:
        super().__init__(graph, linker, embeddings, settings)
        self.collector = Collector(graph, linker, settings.candidates)
        self.type_words = nn.Embedding(MOST_TYPES, settings.embedding)
        self.gate = nn.Linear(settings.hidden, 1)  # W_g
        self.entity_query = nn.Linear(settings.embedding, settings.transe)
        if settings.provenance:
            sizes = [directed_count(self.graph) + 1, MESSAGES, COUNTS, PLACES]
            self.provenance = nn.ModuleList(nn.Embedding(size, settings.transe) for size in sizes)
            for table in self.provenance.parameters():
                nn.init.zeros_(table)
            self.place_weight = nn.Parameter(torch.ones(()))

    def types(self, entities: Tensor) -> Tensor:
        raise NotImplementedError

    def transe(self, entities: Tensor) -> Tensor:
        """Unit vectors: [...] to [..., K]."""
        raise NotImplementedError

    def entity_log_probs(self, outputs: Tensor, scores: Tensor, entities: Tensor) -> Tensor:
        """log p_ent from o_t [N, E], the candidates' attention scores [N, C] and the candidates [N, C]."""
        raise NotImplementedError

    def path_weights(self, outputs: Tensor, entities: Tensor) -> dict[str, float]:
        """α_t by meta-path, for one o_t [1, E] and its candidates [1, C]."""
        return {}

    def can_copy(self, entity: int) -> bool:
        """Whether the entity could be said if it were a candidate. If not, its name is plain words."""
        return True

    # The network

    def embed_entities(self, entities: Tensor) -> Tensor:
        """What stands for a name in the history or the reply: [N] to [N, E]."""
        vectors: Tensor = self.type_words(self.types(entities))
        return vectors

    def embed(self, tokens: Tensor) -> Tensor:
        entities = tokens - len(self.vocabulary)
        named = entities >= 0
        vectors = self.words(tokens.masked_fill(named, 0)).index_put(
            (named,), self.embed_entities(entities[named]).float()
        )
        dropped: Tensor = self.dropout(vectors)
        return dropped

    def offer(self, batch: Sequence[Seq2SeqExample]) -> Offer:
        sets = [example.candidates for example in batch if example.candidates]
        entities = padded([each.entities for each in sets], -1)
        vectors = self.transe(entities.clamp(min=0))
        if not self.settings.provenance:
            return Offer(entities, vectors, torch.zeros(entities.shape))
        relations = padded([each.relations for each in sets])
        places = (relations > 0).cumsum(1).clamp(min=1).log()  # among the neighbours
        ages, counts = padded([each.ages for each in sets]), padded([each.counts for each in sets])
        features = relations, ages, counts, (2 * places).long().clamp(max=PLACES - 1)
        for table, feature in zip(self.provenance, features, strict=True):
            vectors = vectors + table(feature)
        return Offer(entities, vectors, -self.place_weight * places)

    def choose(self, outputs: Tensor, offer: Offer) -> Tensor:
        """log p_ent for N states and their candidates, or one turn's for all: [N, E] to [N, C]."""
        scores = (offer.vectors * self.entity_query(outputs)[:, None]).sum(-1) + offer.prior  # e_n · W o_t
        return self.entity_log_probs(outputs, scores, offer.entities.expand_as(scores))

    def gate_logits(self, attended: Tensor) -> Tensor:
        """W_g s_t, of which g_t is the sigmoid: [N, 2H] to [N, 1]."""
        logits: Tensor = self.gate(attended[:, : self.settings.hidden])
        return logits

    def log_probs(self, attended: Tensor, offer: Offer) -> tuple[Tensor, Tensor]:
        """log (1 - g_t)·p_gru [N, V] and log g_t·p_ent [N, C], which sum to one. With no candidate the gate is shut."""
        outputs = self.decoder.read_out(attended)
        entities = self.choose(outputs, offer)
        gate = self.gate_logits(attended).where((entities > IMPOSSIBLE).any(-1, keepdim=True), IMPOSSIBLE)
        return logsigmoid(-gate) + self.word_log_probs(outputs), logsigmoid(gate) + entities

    def forward(self, batch: Sequence[Seq2SeqExample]) -> Tensor:
        """The negative log-likelihood of a token. An entity that the collector missed teaches only the gate."""
        attended, targets, real = self.teach(batch)
        outputs, gate = self.decoder.read_out(attended), self.gate_logits(attended)[:, 0]
        named = targets >= len(self.vocabulary)
        words = self.word_log_probs(outputs[~named]).gather(1, targets[~named, None])
        offer = self.offer(batch)[real.nonzero()[named, 0]]
        copied = offer.entities == (targets[named, None] - len(self.vocabulary))  # [entity tokens, C]
        entities = self.choose(outputs[named], offer)[copied]
        return -(logsigmoid(gate.where(named, -gate)).sum() + words.sum() + entities.sum()) / len(targets)

    # Examples

    def fit_statistics(self, turns: Sequence[Turn], store: TextStore) -> None:
        self.collector.fit_statistics(turns)
        super().fit_statistics(turns, store)

    def _pieces(self, text: str) -> Iterator[str | int]:
        """A message as stretches of text and the entities between them."""
        utterance, done = self.linker.read(text).utterance, 0
        for mention in self.linker.in_order(text):
            if self.can_copy(mention.entity):
                yield utterance.text[done : utterance.words[mention.first].start]
                yield mention.entity
                done = utterance.words[mention.stop - 1].end
        yield utterance.text[done:]

    def spelled(self, text: str) -> str:
        return " ".join(piece for piece in self._pieces(text) if isinstance(piece, str))

    def tokens(self, text: str) -> list[int]:
        tokens = []
        for piece in self._pieces(text):
            tokens += self.vocabulary.encode(piece) if isinstance(piece, str) else [len(self.vocabulary) + piece]
        return tokens

    def example(self, history: Sequence[Message], speaker: str, said: str | None, training: bool) -> Seq2SeqExample:
        candidates = self.collector.collect(history, said if training else None)
        return replace(super().example(history, speaker, said, training), candidates=candidates)

    # Replies

    def write(self, example: Seq2SeqExample) -> list[Draft]:
        return [draft for draft, _ in self._search(example)]

    @torch.no_grad()
    def weights(self, brief: Brief, draft: Draft) -> list[Token]:
        """Find the draft's tokens again, and have the decoder read them."""
        example, size = self.example(brief.history, brief.speaker, None, training=False), len(self.vocabulary)
        said = next(tokens for written, tokens in self._search(example) if written.text == draft.text)
        attended, offer = self.teach([replace(example, reply=[*example.reply, *said])])[0], self.offer([example])
        gates = self.log_probs(attended, offer)[1].exp().sum(dim=1).tolist()
        return [
            Token(self.graph.names[token - size], gate, True, self.path_weights(output[None], offer.entities))
            if token >= size
            else Token(self.vocabulary[token], gate)
            for token, gate, output in zip(said, gates, self.decoder.read_out(attended), strict=True)
        ]

    def _search(self, example: Seq2SeqExample) -> list[tuple[Draft, list[int]]]:
        """Beam search in which choice V + c is candidate c. Each draft comes with its tokens."""
        context, offer, size = self.encode([example]), self.offer([example]), len(self.vocabulary)
        entities: list[int] = offer.entities[0].tolist()
        edges: list[int] = example.candidates.edges.tolist() if example.candidates else []

        def token(choice: int) -> int:
            return choice if choice < size else size + entities[choice - size]

        def step(replies: Sequence[Reply], states: Tensor) -> tuple[Tensor, Tensor]:
            last = [token((*example.reply, *reply)[-1]) for reply in replies]
            attended, states = self.advance(last, states, context)
            words, copies = self.log_probs(attended, offer)
            for row, reply in zip(copies, replies, strict=True):
                row[[choice - size for choice in reply if choice >= size]] = IMPOSSIBLE
            # An open gate copies the likeliest entity, so that one meets the words with the weight of them all.
            lift = (copies.logsumexp(1, keepdim=True) - copies.amax(1, keepdim=True)).clamp(min=0)
            return torch.cat([words, copies + lift], dim=1), states

        def draft(reply: Reply) -> Draft:
            tokens = (
                (self.vocabulary[c], False) if c < size else (self.graph.names[entities[c - size]], True) for c in reply
            )
            return Draft(detokenise(tokens), [(edges[c - size],) for c in reply if c >= size and edges[c - size] >= 0])

        settings = self.settings
        replies = beam_search(step, context.first, settings.beam, settings.reply_tokens, settings.length_power)
        return [(draft(reply), [*map(token, reply)]) for reply in replies]
