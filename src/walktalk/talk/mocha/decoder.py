"""The forward pass of `training.mocha.network` for one turn, in NumPy.

B replies are decoded side by side. L tokens, C candidates, P meta-paths, R directed relations, d features.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints
from walktalk.talk.mocha.inputs import TurnInputs
from walktalk.text.activations import gelu, log_sigmoid, log_softmax, log_sum_exp, sigmoid
from walktalk.text.encoder import Floats

IMPOSSIBLE = -1e4  # a finite log-probability whose exponential is exactly zero
INPUT_GAIN = 3  # of word embeddings and of relations' name vectors, whose entries are small
LOGIT_GAIN = 4  # of the scaled dot products that choose a meta-path and an entity

Weights = dict[str, NDArray[Any]]
Mask = NDArray[np.bool_]


class Context(NamedTuple):
    """What the decoder reads at every step."""

    memory: Floats  # [L + C, d]: the message's tokens, then the candidates
    candidates: Floats  # [C, d]
    ends_in: Mask  # [P + 1, C]: which candidates can end each meta-path; the last is the catch-all
    summary: Floats  # [d]: also the GRU's first state


class Decoder:
    def __init__(self, weights: Weights, by_meta_path: bool) -> None:
        self._weights, self._by_meta_path = weights, by_meta_path
        self._dim = weights["catch_all"].shape[1]

        names = np.pad(weights["relation_names"], ((0, 1), (0, 0)))  # one past the last relation is none
        meaning, direction = np.split(self._linear("relation_in", names * INPUT_GAIN), 2, axis=1)
        both_ways = np.stack([meaning + direction, meaning - direction], axis=1).reshape(-1, self._dim)
        self._relations = both_ways[:-1] + weights["relation_offset"]  # [R + 1, d]

        # p_m: a GRU's last state over each instance of a meta-path, max-pooled.
        instances = weights["meta_paths.instances"]  # [P, instances, 3, TransE]
        states = np.zeros((*instances.shape[:2], self._dim), dtype=np.float32)
        for step in range(instances.shape[2]):
            states = self._gru("meta_paths.gru", instances[:, :, step], states)
        paths = states.max(axis=1) * (weights["meta_paths.ends"] >= 0)[:, None]
        self._paths = np.concatenate([paths, weights["catch_all"]])  # [P + 1, d]

    def encode(self, turn: TurnInputs) -> Context:
        weights = self._weights
        types = weights["meta_paths.type_of"][turn.entities]
        described = np.concatenate([turn.features, weights["meta_paths.vectors"][turn.entities]], axis=1)
        hidden = self._linear("candidate_in", described) + weights["types.weight"][types]
        candidates = self._linear("candidate_out", gelu(hidden + self._relations[turn.arrival]))
        tokens = self._linear("token_in", turn.tokens.astype(np.float32))
        gist = np.concatenate([tokens.mean(axis=0), self._relations[turn.focus], turn.flags])
        fits = (types == weights["meta_paths.ends"][:, None]) & self._by_meta_path
        ends_in = np.pad(fits, ((0, 1), (0, 0)), constant_values=True)
        return Context(
            np.concatenate([tokens, candidates]), candidates, ends_in, np.tanh(self._linear("summary_in", gist))
        )

    def step(self, context: Context, tokens: Ints, hidden: Floats) -> tuple[Floats, Floats]:
        """Read each reply's last token [B, 3], as `Language.token` gives it: the output and GRU states [B, d]."""
        words, names, links = tokens.T
        named = (context.candidates[names] + self._relations[links]) * (names >= 0)[:, None]
        read = self._weights["words.weight"][words] * INPUT_GAIN + named
        hidden = self._gru("gru", np.concatenate([read, np.broadcast_to(context.summary, read.shape)], axis=1), hidden)
        attention = np.exp(log_softmax(self._linear("query", hidden) @ context.memory.T * self._dim**-0.5))
        merged = self._linear("merge", np.concatenate([hidden, attention @ context.memory], axis=1))
        return np.tanh(merged) + hidden, hidden

    def word_log_probs(self, states: Floats) -> tuple[Floats, Floats]:
        """(1 − g)·p_gru for each word [B, words], and the gate g [B], as logs."""
        gate = self._linear("gate", states)
        logits = self._linear("word_out", states) @ self._weights["words.weight"].T + self._weights["word_bias"]
        return log_softmax(logits) + log_sigmoid(-gate), log_sigmoid(gate)[:, 0]

    def entity_log_probs(self, context: Context, states: Floats, links: Ints, unsaid: Mask) -> Floats:
        """log Σ_p α(p)·β(c | p) [B, C], given the relation that each candidate would state, and which are unsaid."""
        stating = np.einsum("bcd,bd->bc", self._relations[links], self._linear("w_r", states))
        logits = self._scaled(self._linear("w_e", states) @ context.candidates.T + stating)
        ends_in = context.ends_in & unsaid[:, None]  # [B, P + 1, C]
        log_beta = _masked_log_softmax(logits[:, None], ends_in)
        mixed = log_sum_exp(self.path_log_probs(context, states, unsaid)[..., None] + log_beta, axis=1)[:, 0]
        return np.where(ends_in.any(axis=1), mixed, np.float32(IMPOSSIBLE))

    def path_log_probs(self, context: Context, states: Floats, unsaid: Mask) -> Floats:
        """log α [B, P + 1], over the meta-paths that an unsaid candidate can end."""
        able = np.asarray((context.ends_in & unsaid[:, None]).any(axis=2))
        return _masked_log_softmax(self._scaled(self._linear("w_p", states) @ self._paths.T), able)

    def _scaled(self, products: Floats) -> Floats:
        return products * np.float32(LOGIT_GAIN * self._dim**-0.5)

    def _linear(self, name: str, x: Floats) -> Floats:
        found: Floats = x @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return found

    def _gru(self, name: str, x: Floats, hidden: Floats) -> Floats:
        """One step of `torch.nn.GRU`, whose weights hold the reset gate, the update gate and the new state in turn."""
        of_input, of_state = (
            np.split(v @ self._weights[f"{name}.weight_{part}_l0"].T + self._weights[f"{name}.bias_{part}_l0"], 3, -1)
            for part, v in (("ih", x), ("hh", hidden))
        )
        reset, update = sigmoid(of_input[0] + of_state[0]), sigmoid(of_input[1] + of_state[1])
        found: Floats = (1 - update) * np.tanh(of_input[2] + reset * of_state[2]) + update * hidden
        return found


def _masked_log_softmax(logits: Floats, allowed: Mask) -> Floats:
    """A log-softmax over the allowed places of the last axis, and `IMPOSSIBLE` elsewhere."""
    return np.where(allowed, log_softmax(np.where(allowed, logits, np.float32(-1e30))), np.float32(IMPOSSIBLE))
