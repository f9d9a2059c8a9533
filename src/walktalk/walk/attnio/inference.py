"""The forward pass of `training.attnio.network` for one turn, in NumPy. M members of d features run side by side."""

import copy
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from walktalk.compiled import kernel
from walktalk.graph.arrays import Ints, run_starts
from walktalk.graph.relations import directed_count
from walktalk.text.encoder import Floats
from walktalk.text.names import NameVectors
from walktalk.walk.attnio.choices import Choices
from walktalk.walk.attnio.features import EDGE_FEATURES, EDGE_PRIOR, START_FEATURES, START_PRIOR, in_use
from walktalk.walk.attnio.layers import affine, gelu, name_vectors, projected_names
from walktalk.walk.attnio.schema import Schema
from walktalk.walk.attnio.settings import AttnIOSettings

TEXT_GAIN = 0.3  # of a text vector's entries; at 1, Adam's steps on so many inputs drown the features
GAIN = 2.0  # most features lie between 0 and 1

Weights = dict[str, Floats]


class Heard(NamedTuple):
    """What depends on the conversation alone."""

    context: Floats  # [M, 1, d]
    relevance: Floats  # [M, R + 1]: the exponentials of inflow's logits


def prior_weights(settings: AttnIOSettings) -> Weights:
    """The weights of a walker that no dialogues have taught: a linear score of the features, and no network."""

    def column(features: Sequence[str], prior: Mapping[str, float]) -> Floats:
        return np.array([prior.get(name, 0.0) for name in in_use(features, settings.left_out)], np.float32)[:, None]

    return {
        "start_prior.weights": column(START_FEATURES, START_PRIOR),
        "edge_prior.weights": column(EDGE_FEATURES, EDGE_PRIOR),
    }


class _MemberLinear:
    """A linear layer on each member's own input: [M, rows, in] to [M, rows, out]."""

    def __init__(self, weights: Weights, name: str) -> None:
        self.weight, self.bias = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def __call__(self, *parts: Floats) -> Floats:
        found: Floats = (np.concatenate(parts, axis=2) if parts[1:] else parts[0]) @ self.weight + self.bias
        return found


class _SharedLinear:
    """Each member's linear layer on one input, of which much is zero: [rows, in] to [M, rows, out].

    The input is multiplied by `gain` and the output by `after`. `spread` widens it to features that it was not given.
    """

    def __init__(self, layer: _MemberLinear, gain: float, after: float = 1.0, spread: Floats | None = None) -> None:
        members, inputs, outputs = layer.weight.shape
        weight = layer.weight.swapaxes(0, 1).reshape(inputs, members * outputs) * gain * after
        self.weight = np.ascontiguousarray(weight if spread is None else spread @ weight, np.float32)
        self.bias, self.members = (layer.bias.flatten() * after).astype(np.float32), members

    def flat(self, x: Floats) -> Floats:
        """The outputs with the rows first: [rows, M, out]."""
        return affine(x, self.weight, self.bias).reshape(len(x), self.members, -1)

    def __call__(self, x: Floats) -> Floats:
        return self.flat(x).transpose(1, 0, 2)


class Inference:
    """The members' mean logits. Until training has touched the network, they are the prior's alone."""

    def __init__(self, weights: Weights, settings: AttnIOSettings, schema: Schema) -> None:
        self._flows, self._gain, self._narrow = (
            settings.inflow,
            settings.edge_gain,
            settings.members * settings.name_dim,
        )
        self._take_up(schema)
        of_start, of_edge = _spread(START_FEATURES, settings), _spread(EDGE_FEATURES, settings)
        self._start_prior = of_start @ _mean_prior(weights, "start_prior")
        self._edge_prior = of_edge @ _mean_prior(weights, "edge_prior")
        self.trained = bool(np.any(weights.get("edge_prior.change", 0)))
        self._silent = not any(w.any() for name, w in weights.items() if name.startswith(("start_out.", "group_out.")))
        if self._silent:
            return
        expected = settings.members, directed_count(schema.graph), settings.dim
        if weights["relation_offset"].shape != expected:  # the kernels check no bounds
            raise ValueError(f"the walker's weights are for {weights['relation_offset'].shape}, and not {expected}")
        names = [name.removesuffix(".bias") for name in weights if name.endswith(".bias")]
        self._layers = layers = {name: _MemberLinear(weights, name) for name in names}
        scale = schema.relation_vectors.shape[1] ** 0.5  # brings a unit vector's entries to about 1

        meaning, direction = np.split(layers["relation_in"](schema.relation_vectors * scale), 2, axis=2)
        both_ways = np.stack([meaning + direction, meaning - direction], axis=2).reshape(expected)
        self._relations = np.concatenate([both_ways + weights["relation_offset"], weights["self_loop"]], axis=1)
        self._keys = np.ascontiguousarray(self._relations.mT)
        self._messages = np.ascontiguousarray(layers["inflow_message"](self._relations).swapaxes(0, 1))
        self._text = _SharedLinear(layers["text_in"], scale * TEXT_GAIN)
        self._flags = _SharedLinear(layers["flags_in"], 1)
        self._name = _SharedLinear(layers["name_in"], scale, TEXT_GAIN)
        self._start = _SharedLinear(layers["start_in"], GAIN, 1, of_start)
        self._edge = _SharedLinear(layers["edge_in"], GAIN, 1, of_edge)
        self._tail = None
        if settings.name_dim:  # the tail's name passes a narrow layer, whose outputs join the edge's features
            first, second = layers["tail_in"], layers["tail_out"]
            self._tail = np.ascontiguousarray(np.concatenate(first.weight.mT) * scale * TEXT_GAIN)  # [M·name_dim, text]
            blocks = np.einsum("mn,mio->mino", np.eye(settings.members, dtype=np.float32), second.weight)
            self._edge.weight = np.r_[self._edge.weight, blocks.reshape(len(self._tail), -1)]
            self._edge.bias = self._edge.bias + second(first.bias).flatten()

    def on(self, schema: Schema) -> "Inference":
        """The same network on an edited graph that has the same relations and types."""
        moved = copy.copy(self)
        moved._take_up(schema)
        return moved

    def _take_up(self, schema: Schema) -> None:
        """Set all that depends on the graph's entities. Zeros take no memory until they are written."""
        self._schema, size = schema, schema.graph.size
        self._projected, self._is_projected = np.zeros((size, self._narrow), np.float32), np.zeros(size, dtype=bool)

    def listen(self, text: Floats, flags: Floats) -> Heard | None:
        """None if there is no network to listen."""
        if self._silent:
            return None
        context = self._layers["context_out"](gelu(self._text(text.reshape(1, -1)) + self._flags(flags[None])))
        logits = (self._layers["inflow_query"](context) @ self._keys)[:, 0]
        return Heard(context, np.exp((logits - logits.max(axis=1, keepdims=True)).clip(min=-80)))

    def start_logits(self, heard: Heard | None, entities: Ints, names: Floats, features: Floats) -> Floats:
        logits: Floats = np.einsum("nf,f->n", features, self._start_prior)
        if heard is None:
            return logits
        layers, state = self._layers, self._state(heard, entities, names)
        context = heard.context.repeat(state.shape[1], 1)
        hidden = gelu(self._start(features) + layers["start_mix"](context, state, context * state))
        logits += layers["start_out"](gelu(layers["start_hidden"](hidden)) + hidden)[..., 0].mean(axis=0)
        return logits

    def edge_logits(self, heard: Heard | None, choices: Choices, names: NameVectors) -> Floats:
        logits: Floats = np.einsum("nf,f->n", choices.features, self._edge_prior)
        if heard is None:
            return logits
        layers, state = self._layers, self._state(heard, choices.heads, name_vectors(names, choices.heads))
        inputs = heard.context.repeat(state.shape[1], 1), state, self._relations.take(choices.previous, 1)
        step = heard.context + layers["step_out"](gelu(layers["step_in"](*inputs)))
        firsts = run_starts(choices.owners << 32 | choices.relations).nonzero()[0]  # of a walk's edges of one relation
        step, relation = step.take(choices.owners[firsts], 1), self._relations.take(choices.relations[firsts], 1)
        group = layers["group_in"](step, relation, step * relation)
        reading = layers["group_out"](gelu(group.copy()))
        features = choices.features
        if self._tail is not None:
            features = np.concatenate([features, self._narrowed(names, choices.tails, self._tail)], axis=1)
        hidden = self._with_inflow(heard, choices.tails, self._edge.flat(features))
        _read(hidden, group, reading, self._gain, firsts, logits)
        return logits

    def _narrowed(self, names: NameVectors, tails: Ints, layer: Floats) -> Floats:
        """The tails' names after the narrow layer. Each is kept, as the same hubs' neighbours often come up."""
        if len(new := tails[~self._is_projected[tails]]):
            self._projected[new] = projected_names(names, new, layer)
            self._is_projected[new] = True
        return self._projected.take(tails, axis=0)

    def _state(self, heard: Heard, entities: Ints, names: Floats) -> Floats:
        return self._with_inflow(heard, entities, self._name.flat(names)).transpose(1, 0, 2)

    def _with_inflow(self, heard: Heard, entities: Ints, states: Floats) -> Floats:
        if self._flows:
            kinds, sizes = self._schema.inflow
            _inflow(kinds, sizes, heard.relevance, self._messages, entities, states, np.empty(kinds.shape[1], "f4"))
        return states


def _spread(features: Sequence[str], settings: AttnIOSettings) -> Floats:
    """[features, features in use]: multiplying weights by it gives them a row for every feature."""
    used = [features.index(name) for name in in_use(features, settings.left_out)]
    return np.eye(len(features), dtype=np.float32)[:, used]


def _mean_prior(weights: Weights, name: str) -> Floats:
    """The members' mean weight for each feature in use."""
    initial = weights[f"{name}.weights"]
    change = weights.get(f"{name}.change", np.zeros_like(initial[None]))  # [M, features, 1]
    mean: Floats = (initial + change * (1 + 2 * np.abs(initial))).mean(axis=0)[:, 0]
    return mean


@kernel
def _inflow(
    kinds: Ints, sizes: Ints, relevance: Floats, messages: Floats, entities: Ints, states: Floats, logs: Floats
) -> None:
    """Equations 1 to 3: add each entity's inflow to states [entities, M, d]. An entity's used kinds come first."""
    for at in range(len(entities)):
        entity, used = entities[at], 0
        while used < len(logs) and sizes[entity, used]:
            logs[used] = np.log(np.float32(sizes[entity, used] + 1))
            used += 1
        for member in range(states.shape[1]):
            total = np.float32(0)
            for kind in range(used):
                total += logs[kind] * relevance[member, kinds[entity, kind]]
            for kind in range(used):
                relation = kinds[entity, kind]
                share = logs[kind] * relevance[member, relation] / total
                for n in range(states.shape[2]):
                    states[at, member, n] += share * messages[relation, member, n]


@kernel
def _read(hidden: Floats, groups: Floats, readings: Floats, gain: float, firsts: Ints, logits: Floats) -> None:
    """Add each edge's hidden state [edges, M, d], as its group reads it, to its logit."""
    members, d = hidden.shape[1:]
    for group in range(len(firsts)):
        for at in range(firsts[group], firsts[group + 1] if group + 1 < len(firsts) else len(hidden)):
            for member in range(members):
                total = np.float32(0)
                for n in range(d):
                    value = hidden[at, member, n] + groups[member, group, n]
                    total += (value if value > 0 else np.float32(0)) * readings[member, group, n + 1]
                logits[at] += (total * gain / d + readings[member, group, 0]) / members
