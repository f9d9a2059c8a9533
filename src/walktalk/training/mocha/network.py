"""MOCHA's entity-aware decoder over a pretrained encoder. B turns, C candidates, T steps, S names, d features."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from walktalk.graph.relations import is_backwards, undirected
from walktalk.talk.mocha.candidates import FEATURES
from walktalk.talk.mocha.decoder import INPUT_GAIN, LOGIT_GAIN
from walktalk.talk.mocha.inputs import FLAGS
from walktalk.talk.mocha.settings import MochaSettings
from walktalk.training.nn.choice import entity_log_probs
from walktalk.training.nn.meta_paths import MetaPaths

TRANSE = 32


class Inputs(NamedTuple):
    tokens: Tensor  # [B, L, text]: the encoder's states of the last message
    heard: Tensor  # [B, L]: not padding
    flags: Tensor  # [B, FLAGS]
    focus: Tensor  # [B]: the relation to speak of first
    entities: Tensor  # [B, C]
    live: Tensor  # [B, C]: not padding
    features: Tensor  # [B, C, FEATURES]
    arrival: Tensor  # [B, C]: the relation by which the walker reached each


class Context(NamedTuple):
    memory: Tensor  # [B, L + C, d]: the message's tokens, then the candidates
    visible: Tensor  # [B, L + C]
    candidates: Tensor  # [B, C, d]
    ends_in: Tensor  # [B, P + 1, C]: which candidates can end each meta-path; the last is the catch-all
    paths: Tensor  # [P + 1, d]
    summary: Tensor  # [B, d]


class Network(nn.Module):
    def __init__(self, settings: MochaSettings, meta_paths: MetaPaths, words: int, relation_names: Tensor) -> None:
        super().__init__()
        d, text = settings.dim, relation_names.shape[1]
        self.meta_paths, self.by_meta_path = meta_paths, settings.by_meta_path
        self.register_buffer("relation_names", relation_names)
        self.drop = nn.Dropout(settings.dropout)
        self.words = nn.Embedding(words, d)
        nn.init.normal_(self.words.weight, std=0.1)
        self.word_bias = nn.Parameter(torch.zeros(words))
        self.relation_in = nn.Linear(text, 2 * d)
        self.relation_offset = nn.Parameter(torch.zeros(2 * len(relation_names) + 1, d))
        self.types = nn.Embedding(MetaPaths.MOST_TYPES, d)
        nn.init.normal_(self.types.weight, std=0.1)
        self.candidate_in = nn.Linear(FEATURES + TRANSE, d)
        self.candidate_out = nn.Linear(d, d)
        self.token_in = nn.Linear(text, d)
        self.summary_in = nn.Linear(2 * d + FLAGS, d)
        self.catch_all = nn.Parameter(torch.zeros(1, d))
        self.gru = nn.GRU(2 * d, d, batch_first=True)
        self.query, self.merge = nn.Linear(d, d), nn.Linear(2 * d, d)
        self.gate, self.word_out = nn.Linear(d, 1), nn.Linear(d, d)
        self.w_p, self.w_e, self.w_r = (nn.Linear(d, d) for _ in range(3))

    def relations(self, numbers: Tensor) -> Tensor:
        """A directed relation's vector from its name, so untrained ones have one. One past the last is none."""
        names = F.pad(self.get_buffer("relation_names"), (0, 0, 0, 1))
        kinds, places = torch.unique(numbers, return_inverse=True)
        meaning, direction = self.relation_in(names[undirected(kinds)] * INPUT_GAIN).chunk(2, dim=1)
        return F.embedding(
            places, meaning + direction * (1 - 2 * is_backwards(kinds).long())[:, None] + self.relation_offset[kinds]
        )

    def encode(self, inputs: Inputs) -> Context:
        meta = self.meta_paths
        types = meta.type_of[inputs.entities]
        described = torch.cat([inputs.features, self.drop(meta.vectors[inputs.entities])], dim=2)
        candidates = self.candidate_out(
            F.gelu(self.candidate_in(described) + self.types(types) + self.relations(inputs.arrival))
        )
        tokens = self.drop(self.token_in(inputs.tokens))
        message = (tokens * inputs.heard[..., None]).sum(dim=1) / inputs.heard.sum(dim=1, keepdim=True)
        summary = torch.tanh(self.summary_in(torch.cat([message, self.relations(inputs.focus), inputs.flags], dim=1)))
        fits = (types[:, None, :] == meta.ends[None, :, None]) & self.by_meta_path
        ends_in = F.pad(fits, (0, 0, 0, 1), value=True) & inputs.live[:, None]
        memory, visible = torch.cat([tokens, candidates], dim=1), torch.cat([inputs.heard, inputs.live], dim=1)
        return Context(memory, visible, candidates, ends_in, torch.cat([meta(), self.catch_all]), summary)

    def decode(
        self, context: Context, words: Tensor, names: Tensor, links: Tensor, hidden: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Read [B, T] tokens, each a word or, where `names` is not -1, a candidate with the relation that it stated."""
        named = context.candidates.gather(1, names.clamp(min=0)[..., None].expand(-1, -1, self.words.embedding_dim))
        read = self.words(words) * INPUT_GAIN + (named + self.relations(links)) * (names >= 0)[..., None]
        summary = context.summary[:, None].expand_as(read)
        states, hidden = self.gru(
            self.drop(torch.cat([read, summary], dim=2)), context.summary[None] if hidden is None else hidden
        )
        seen = F.scaled_dot_product_attention(
            self.query(states), context.memory, context.memory, context.visible[:, None]
        )
        return self.drop(torch.tanh(self.merge(torch.cat([states, seen], dim=2))) + states), hidden

    def word_log_probs(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """(1 − g)·p_gru for each word [..., words], and the gate g [...], as logs."""
        gate = self.gate(states)
        words = F.linear(self.word_out(states), self.words.weight, self.word_bias).log_softmax(dim=-1)
        return words + F.logsigmoid(-gate), F.logsigmoid(gate).squeeze(-1)

    def entity_log_probs(self, context: Context, turn: Tensor, states: Tensor, links: Tensor, unsaid: Tensor) -> Tensor:
        """log α·β [S, C] at states [S, d], given the relation that each candidate would state and which are unsaid."""
        logits = (
            context.candidates[turn] @ self.w_e(states)[..., None] + self.relations(links) @ self.w_r(states)[..., None]
        )
        return entity_log_probs(
            self._path_logits(context, states),
            logits.squeeze(2) * _scale(states),
            context.ends_in[turn] & unsaid[:, None],
        )

    def _path_logits(self, context: Context, states: Tensor) -> Tensor:
        logits: Tensor = self.w_p(states) @ context.paths.T * _scale(states)
        return logits


def _scale(states: Tensor) -> float:
    return float(states.shape[1] ** -0.5 * LOGIT_GAIN)
