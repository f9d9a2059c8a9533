"""An encoder and a decoder as a `Talker`. A model says how it encodes; the rest is here."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, nll_loss
from torch.nn.utils.rnn import pad_sequence

from walktalk.graph import Graph, Route
from walktalk.link import Linker
from walktalk.link.linker import MAX_CHARACTERS
from walktalk.read.dialogue import Message, Turn
from walktalk.research.models import ResearchTalker
from walktalk.research.talkers.seq2seq.batch import Seq2SeqExample
from walktalk.research.talkers.seq2seq.beam import Reply, beam_search
from walktalk.research.talkers.seq2seq.layers import Decoder
from walktalk.research.talkers.seq2seq.settings import Seq2SeqSettings
from walktalk.research.vocabulary import ASSISTANT, END, PAD, SPEAKERS, USER, Vocabulary, detokenise
from walktalk.settings import Recipe
from walktalk.talk.talker import Brief, Draft
from walktalk.text.embeddings import Embeddings
from walktalk.text.store import TextStore
from walktalk.text.words import words
from walktalk.training.learners import Lesson
from walktalk.training.nn.recurrent import Context, padded, run_gru

OUTPUT_GAIN = 3.0  # embeddings have unit variance, so unscaled logits would start far too sharp


class Seq2Seq(ResearchTalker):
    """B is the batch, S the history's tokens, T the reply's, E the embedding size, H the hidden size, V the words."""

    Settings: ClassVar[type[Recipe]] = Seq2SeqSettings
    settings: Seq2SeqSettings

    def __init__(self, graph: Graph, linker: Linker, embeddings: Embeddings, settings: Seq2SeqSettings) -> None:
        super().__init__(graph, linker, embeddings, settings)
        self.encoder = nn.GRU(settings.embedding, settings.hidden // 2, batch_first=True, bidirectional=True)
        self.decoder = Decoder(settings.embedding, settings.hidden)
        self.dropout = nn.Dropout(settings.dropout)
        self._adopt(Vocabulary())

    def _adopt(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.words = nn.Embedding(len(vocabulary), self.settings.embedding)
        self.word_bias = nn.Parameter(torch.zeros(len(vocabulary)))

    # The network

    def embed(self, tokens: Tensor) -> Tensor:
        """Word numbers [...] to their embeddings [..., E], with dropout."""
        vectors: Tensor = self.dropout(self.words(tokens))
        return vectors

    def encode(self, batch: Sequence[Seq2SeqExample]) -> Context:
        """A bidirectional GRU over the history as one sequence."""
        tokens = padded([example.history for example in batch])  # [B, S]
        states, last = run_gru(self.encoder, self.embed(tokens), tokens != PAD)
        return Context(last, states, tokens != PAD)

    def encode_in_levels(self, batch: Sequence[Seq2SeqExample], conversation: nn.GRU) -> Context:
        """That GRU over each utterance by itself, and a second one over those. There is a state for each utterance."""
        tokens = padded([utterance for example in batch for utterance in example.utterances])
        _, utterances = run_gru(self.encoder, self.embed(tokens), tokens != PAD)  # [utterances, H]
        sizes = [len(example.utterances) for example in batch]
        turns = pad_sequence(list(torch.split(utterances, sizes)), batch_first=True)  # [B, most utterances, H]
        real = padded([[1] * size for size in sizes]) > 0
        states, last = run_gru(conversation, turns, real)
        return Context(last, states, real)

    def word_log_probs(self, outputs: Tensor) -> Tensor:
        """log p_gru, with the input embeddings as the output layer: [..., E] to [..., V]."""
        scaled = self.dropout(outputs) * (OUTPUT_GAIN / self.settings.embedding**0.5)
        return linear(scaled, self.words.weight, self.word_bias).log_softmax(-1)

    def teach(self, batch: Sequence[Seq2SeqExample]) -> tuple[Tensor, Tensor, Tensor]:
        """Decode given replies: attended states [tokens, 2H], their next tokens, and which of [B, T] they are."""
        context, replies = self.encode(batch), padded([example.reply for example in batch])
        real = replies[:, 1:] != PAD
        states, _ = run_gru(self.decoder.gru, self.embed(replies[:, :-1]), real, context.first)
        return self.decoder.attend(states, context)[real], replies[:, 1:][real], real

    def forward(self, batch: Sequence[Seq2SeqExample]) -> Tensor:
        """The negative log-likelihood of a token."""
        attended, targets, _ = self.teach(batch)
        return nll_loss(self.word_log_probs(self.decoder.read_out(attended)), targets)

    def terms(self, batch: Sequence[Seq2SeqExample]) -> int:
        return sum(len(example.reply) - 1 for example in batch)

    def advance(self, tokens: Sequence[int], states: Tensor, context: Context) -> tuple[Tensor, Tensor]:
        """One step of one turn's beams: the attended states [beams, 2H] and the new states [beams, H]."""
        _, after = self.decoder.gru(self.embed(torch.tensor(tokens)[:, None]), states[None])  # [1, beams, H]
        return self.decoder.attend(after, context)[0], after[0]

    # Examples

    def fit_statistics(self, turns: Sequence[Turn], store: TextStore) -> None:
        openings = {turn.dialogue: turn.history[0] for turn in turns}
        messages = [*openings.values(), *(turn.reply for turn in turns if turn.reply)]
        texts = (self.spelled(message.content) for message in messages)
        self._adopt(Vocabulary.count(texts, self.settings.vocabulary, self.settings.min_count))

    def spelled(self, text: str) -> str:
        """The part of a message that is read and written as words."""
        return text[-MAX_CHARACTERS:]

    def tokens(self, text: str) -> list[int]:
        return self.vocabulary.encode(text[-MAX_CHARACTERS:])

    def example(self, history: Sequence[Message], speaker: str, said: str | None, training: bool) -> Seq2SeqExample:
        """The latest `history_tokens`, and the reply if it is known. A reply that is cut short has no end."""
        utterances: list[list[int]] = []
        room = self.settings.history_tokens
        for message in reversed(history):
            if room < 2:
                break
            utterances.insert(0, [SPEAKERS.get(message.role, USER), *self.tokens(message.content)[1 - room :]])
            room -= len(utterances[0])
        reply = [] if said is None else [*self.tokens(said), END][: self.settings.reply_tokens]
        return Seq2SeqExample(utterances or [[USER]], [SPEAKERS.get(speaker, ASSISTANT), *reply])

    def examples(self, lessons: Sequence[Lesson], store: TextStore, training: bool) -> list[Any]:
        return [self.example(each.history, each.reply.role, each.reply.content, training) for each in lessons]

    # Replies

    def drafts(self, brief: Brief) -> Iterator[Draft]:
        with torch.no_grad():
            drafts = self.write(self.example(brief.history, brief.speaker, None, training=False))
        seen = set()
        for draft in drafts:
            if (said := " ".join(words(draft.text))) and said not in seen:
                seen.add(said)
                yield Draft(draft.text, self._evidence(said, draft.evidence, brief))

    def write(self, example: Seq2SeqExample) -> list[Draft]:
        """The beam's replies, each with the routes to the entities that it copied."""
        context, settings = self.encode([example]), self.settings

        def step(replies: Sequence[Reply], states: Tensor) -> tuple[Tensor, Tensor]:
            attended, states = self.advance([(*example.reply, *reply)[-1] for reply in replies], states, context)
            return self.word_log_probs(self.decoder.read_out(attended)), states

        replies = beam_search(step, context.first, settings.beam, settings.reply_tokens, settings.length_power)
        return [Draft(detokenise((self.vocabulary[word], False) for word in reply), ()) for reply in replies]

    def _evidence(self, said: str, copied: Sequence[Route], brief: Brief) -> list[Route]:
        """The routes to what was copied, and the brief's best route to each other entity that the words name."""
        routes = {int(self.graph.edge_tail[route[-1]]): route for route in copied}
        for route in (*brief.answer, *(route for route, _ in brief.ranked)):
            if route:
                target = int(self.graph.edge_tail[route[-1]])
                if f" {' '.join(words(self.graph.names[target]))} " in f" {said} ":
                    routes.setdefault(target, route)
        return list(routes.values())

    # The model folder

    def describe(self) -> dict[str, Any]:
        return {"vocabulary": len(self.vocabulary.words)}

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.vocabulary.save(folder)

    def load(self, folder: Path) -> None:
        with torch.random.fork_rng(devices=[]):
            self._adopt(Vocabulary.load(folder))
        super().load(folder)
