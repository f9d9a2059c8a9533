"""The forward pass of `training.mocha.network` for one turn, in NumPy.

B replies are decoded side by side. L tokens, C candidates, P meta-paths, R directed relations, V words, d features.

A reply takes some twenty steps, so a step does only what depends on the GRU's state. Every other product is made
beforehand: once for a model, in `Decoder`, or once for a turn, in `Context`.
"""

import copy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints
from walktalk.talk.mocha.inputs import TurnInputs
from walktalk.text.activations import gelu, log_sigmoid, sigmoid
from walktalk.text.encoder import Floats

IMPOSSIBLE = -1e4  # a finite log-probability whose exponential is exactly zero
INPUT_GAIN = 3  # of word embeddings and of relations' name vectors, whose entries are small
LOGIT_GAIN = 4  # of the scaled dot products that choose a meta-path and an entity
LARGEST_LOGIT = 300  # of a meta-path or an entity, so that float64 holds the ratio of any two exponentials

Weights = dict[str, NDArray[Any]]
Mask = NDArray[np.bool_]
Chances = NDArray[np.float64]


class Affine(NamedTuple):
    """x ↦ x·weight + bias."""

    weight: Floats  # [in, out]
    bias: Floats  # [out]

    def __call__(self, x: Floats) -> Floats:
        found: Floats = x @ self.weight
        found += self.bias
        return found

    def against(self, vectors: Floats) -> "Affine":
        """The map to this one's dot products with each of some vectors [n, out], as a single matrix."""
        return Affine(self.weight @ vectors.T, self.bias @ vectors.T)


class Context(NamedTuple):
    """What the decoder reads at every step. Its memory is the message's tokens, then the candidates."""

    summary: Floats  # [d]: the GRU's first state
    name_gates: Floats  # [C + 1, 3d]: what the summary and each candidate, or none, add to the GRU's gates
    attention: Affine  # from a GRU state to its logits over the memory [L + C]
    values: Floats  # [L + C, d]: what each place of the memory adds to the merged state
    candidates: Affine  # from an output state to each candidate's logit [C]
    ends_in: Chances  # [P + 1, C]: 1 where a candidate can end a meta-path; the last is the catch-all


class Decoder:
    def __init__(self, weights: Weights, by_meta_path: bool) -> None:
        self._weights, self._by_meta_path = weights, by_meta_path
        self._dim = dim = weights["catch_all"].shape[1]
        self._logit_scale = np.float32(LOGIT_GAIN * dim**-0.5)
        self._gru_input = self._layer("gru", "_ih_l0")
        self._merge, self._gate, self._stating = self._layer("merge"), self._layer("gate"), self._layer("w_r")

    def with_entities(self, weights: Weights) -> "Decoder":
        """With weights that differ only in their entities' types and vectors. It shares the products made so far."""
        moved = copy.copy(self)
        moved._weights = weights
        return moved

    def encode(self, turn: TurnInputs) -> Context:
        weights, dim = self._weights, self._dim
        types = weights["meta_paths.type_of"][turn.entities]
        described = np.concatenate([turn.features, weights["meta_paths.vectors"][turn.entities]], axis=1)
        hidden = self._layer("candidate_in")(described) + weights["types.weight"][types]
        candidates = self._layer("candidate_out")(gelu(hidden + self._relations[turn.arrival]))
        tokens = self._layer("token_in")(turn.tokens.astype(np.float32))
        gist = np.concatenate([tokens.mean(axis=0), self._relations[turn.focus], turn.flags])
        summary, memory = np.tanh(self._layer("summary_in")(gist)), np.concatenate([tokens, candidates])

        name_gates = np.tile(summary @ self._gru_input.weight[dim:] + self._gru_input.bias, (len(candidates) + 1, 1))
        name_gates[:-1] += candidates @ self._gru_input.weight[:dim]
        ends_in = np.ones((len(weights["meta_paths.ends"]) + 1, len(candidates)))
        ends_in[:-1] = (types == weights["meta_paths.ends"][:, None]) & self._by_meta_path
        return Context(
            summary,
            name_gates,
            attention=self._layer("query").against(memory * np.float32(dim**-0.5)),
            values=memory @ self._merge.weight[dim:] + self._merge.bias,  # the attention sums to one
            candidates=self._layer("w_e").against(candidates * self._logit_scale),
            ends_in=ends_in,
        )

    def step(self, context: Context, tokens: Ints, hidden: Floats) -> tuple[Floats, Floats]:
        """Read each reply's last token [B, 3], as `Language.token` gives it: the output and GRU states [B, d]."""
        words, names, links = tokens.T
        gates = self._word_gates[words] + context.name_gates[names]
        gates += self._relation_gates[np.where(names >= 0, links, -1)]
        hidden = _gru_step(gates, self._gru_state(hidden), hidden)
        logits = context.attention(hidden)
        attention = np.exp(logits - logits.max(axis=1, keepdims=True))
        attention /= attention.sum(axis=1, keepdims=True)
        return np.tanh(hidden @ self._merge.weight[: self._dim] + attention @ context.values) + hidden, hidden

    def word_log_probs(self, states: Floats) -> tuple[Floats, Floats]:
        """(1 − g)·p_gru for each word [B, V], and the gate g [B], as logs."""
        gate, logits = self._gate(states), self._words(states)
        logits -= logits.max(axis=1, keepdims=True)
        opened = log_sigmoid(gate)
        logits += opened - gate - np.log(np.exp(logits).sum(axis=1, keepdims=True))  # log(1 − σ(x)) = log σ(x) − x
        return logits, opened[:, 0]

    def entity_log_probs(self, context: Context, states: Floats, links: Ints, unsaid: Mask) -> Chances:
        """log Σ_p α(p)·β(c | p) [B, C], given the relation that each candidate would state, and which are unsaid."""
        stating = self._relations[links] @ self._stating(states)[..., None]  # [B, C, 1]
        odds = _odds(context.candidates(states) + stating[..., 0] * self._logit_scale) * unsaid
        totals = odds @ context.ends_in.T  # [B, P + 1]: β(c | p) is odds[c] / totals[p], if c can end p
        chances = odds * (_ratio(self.path_probs(context, states, unsaid), totals) @ context.ends_in)
        found: Chances = np.log(chances, out=np.full_like(chances, IMPOSSIBLE), where=chances > 0)
        return found

    def path_probs(self, context: Context, states: Floats, unsaid: Mask) -> Chances:
        """α [B, P + 1], over the meta-paths that an unsaid candidate can end."""
        odds = _odds(self._paths(states)) * (unsaid @ context.ends_in.T > 0)
        return _ratio(odds, odds.sum(axis=1, keepdims=True))

    # A model's tables are made on first use, so that opening or editing a model does not wait for them.

    @cached_property
    def _gru_state(self) -> Affine:
        """From a GRU state to what it adds to the gates [3d], laid out as BLAS reads it fastest."""
        weight, bias = self._layer("gru", "_hh_l0")
        return Affine(np.ascontiguousarray(weight), bias)

    @cached_property
    def _relations(self) -> Floats:
        """[R + 1, d]: one past the last relation is none."""
        names = np.pad(self._weights["relation_names"], ((0, 1), (0, 0)))
        meaning, direction = np.split(self._layer("relation_in")(names * INPUT_GAIN), 2, axis=1)
        both_ways = np.stack([meaning + direction, meaning - direction], axis=1).reshape(-1, self._dim)
        found: Floats = both_ways[:-1] + self._weights["relation_offset"]
        return found

    @cached_property
    def _relation_gates(self) -> Floats:
        """[R + 2, 3d]: what the relation of a name adds to the GRU's gates. The last row, of zeros, is for a word."""
        return np.pad(self._relations @ self._gru_input.weight[: self._dim], ((0, 1), (0, 0)))

    @cached_property
    def _word_gates(self) -> Floats:
        """[V, 3d]: what each word adds to the GRU's gates."""
        found: Floats = self._weights["words.weight"] * INPUT_GAIN @ self._gru_input.weight[: self._dim]
        return found

    @cached_property
    def _words(self) -> Affine:
        """From an output state to each word's logit [V]."""
        weight, bias = self._layer("word_out").against(self._weights["words.weight"])
        return Affine(weight, bias + self._weights["word_bias"])

    @cached_property
    def _paths(self) -> Affine:
        """From an output state to the logit of each p_m [P + 1]: a GRU's last state over each instance, max-pooled."""
        weights = self._weights
        of_input, of_state = self._layer("meta_paths.gru", "_ih_l0"), self._layer("meta_paths.gru", "_hh_l0")
        instances = weights["meta_paths.instances"]  # [P, instances, 3, TransE]
        states = np.zeros((*instances.shape[:2], self._dim), dtype=np.float32)
        for step in range(instances.shape[2]):
            states = _gru_step(of_input(instances[:, :, step]), of_state(states), states)
        paths = states.max(axis=1) * (weights["meta_paths.ends"] >= 0)[:, None]
        return self._layer("w_p").against(np.concatenate([paths, weights["catch_all"]]) * self._logit_scale)

    def _layer(self, name: str, part: str = "") -> Affine:
        return Affine(self._weights[f"{name}.weight{part}"].T, self._weights[f"{name}.bias{part}"])


def _gru_step(of_input: Floats, of_state: Floats, hidden: Floats) -> Floats:
    """One step of `torch.nn.GRU`, from its two products [..., 3d]: the reset gate, the update gate, the new state."""
    dim = hidden.shape[-1]
    gates = sigmoid(of_input[..., : 2 * dim] + of_state[..., : 2 * dim])
    new = np.tanh(of_input[..., 2 * dim :] + gates[..., :dim] * of_state[..., 2 * dim :])
    found: Floats = new + gates[..., dim:] * (hidden - new)
    return found


def _odds(logits: Floats) -> Chances:
    found: Chances = np.exp(np.maximum(np.minimum(logits, LARGEST_LOGIT), -LARGEST_LOGIT), dtype=np.float64)
    return found


def _ratio(parts: Chances, totals: Chances) -> Chances:
    """With 0 / 0 as 0."""
    found: Chances = parts / (totals + (totals == 0))
    return found
