"""`Network` for one turn, without PyTorch's cost for each operation. M members of d features, side by side."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from walktalk.compiled import kernel
from walktalk.graph.arrays import Ints
from walktalk.text.encoder import Floats, products
from walktalk.text.names import NameVectors
from walktalk.training.nn.members import Linears
from walktalk.walk.attnio.examples import Choices
from walktalk.walk.attnio.features import EDGE_FEATURES, START_FEATURES
from walktalk.walk.attnio.network import GAIN, TEXT_GAIN, Network, Prior
from walktalk.walk.attnio.schema import Schema

_ERF = tuple(map(np.float32, (0.0705230784, 0.0422820123, 0.0092705272, 0.0001520143, 0.0002765672, 0.0000430638)))


class Heard(NamedTuple):
    context: Floats  # [M, 1, d]
    relevance: Floats  # [M, R + 1]: the exponentials of inflow's logits


class _Own:
    """`Linears` on each member's own input: [M, rows, in] to [M, rows, out]."""

    def __init__(self, layer: Linears) -> None:
        self.weight, self.bias = _array(layer.weight), _array(layer.bias)

    def __call__(self, *parts: Floats) -> Floats:
        found: Floats = (np.concatenate(parts, axis=2) if parts[1:] else parts[0]) @ self.weight + self.bias
        return found


class _Shared:
    """`Linears` on one input, of which much is zero: [rows, in] to [M, rows, out]."""

    def __init__(self, layer: Linears, gain: float, after: float = 1.0, spread: torch.Tensor | None = None) -> None:
        weight = layer.weight.transpose(0, 1).flatten(1) * gain * after
        self.weight = _array(weight if spread is None else spread @ weight)
        self.bias, self.members = _array(layer.bias.flatten() * after), len(layer.weight)

    def flat(self, x: Floats) -> Floats:
        """[rows, M, out]"""
        out = np.empty((len(x), len(self.bias)), dtype=np.float32)
        _affine(x, self.weight, self.bias, out, np.empty(x.shape[1] + 3, dtype=np.int64))
        return out.reshape(len(x), self.members, -1)

    def __call__(self, x: Floats) -> Floats:
        return self.flat(x).transpose(1, 0, 2)


class Inference:
    """The members' mean logits. Until training has touched the network, they are the prior's alone."""

    @torch.no_grad()
    def __init__(self, network: Network, schema: Schema) -> None:
        self._schema, self._flows = schema, network.settings.inflow
        self._silent = not any(p.any() for out in (network.start_out, network.group_out) for p in out.parameters())
        self.trained = bool(network.edge_prior.change.any())
        of_start, of_edge = _spread(START_FEATURES, network.start_used), _spread(EDGE_FEATURES, network.edge_used)
        self._start_prior, self._edge_prior = _mean(network.start_prior, of_start), _mean(network.edge_prior, of_edge)
        relations = network.relation_states(torch.from_numpy(schema.relation_vectors).to(network.self_loop.device))
        self._relations, self._keys = _array(relations), _array(relations.mT)
        self._messages = _array(network.inflow_message(relations).transpose(0, 1))
        self._text, self._flags = _Shared(network.text_in, network.scale * TEXT_GAIN), _Shared(network.flags_in, 1)
        self._name = _Shared(network.name_in, network.scale, TEXT_GAIN)
        self._start, self._edge = (
            _Shared(network.start_in, GAIN, 1, of_start),
            _Shared(network.edge_in, GAIN, 1, of_edge),
        )
        self._gain, self._tail = network.settings.edge_gain, None
        if network.settings.name_dim:
            first, second = network.tail_in, network.tail_out
            self._tail = _array(first.weight.mT.flatten(0, 1) * network.scale * TEXT_GAIN)  # [M · name_dim, text]
            blocks = torch.block_diag(*second.weight)  # type: ignore[no-untyped-call]
            self._edge.weight = np.r_[self._edge.weight, _array(blocks)]
            self._edge.bias = self._edge.bias + _array(second(first.bias).flatten())
        self._layers = {name: _Own(layer) for name, layer in network.named_children() if isinstance(layer, Linears)}

    def listen(self, text: Floats, flags: Floats) -> Heard | None:
        if self._silent:
            return None
        context = self._layers["context_out"](_gelu(self._text(text.reshape(1, -1)) + self._flags(flags[None])))
        logits = (self._layers["inflow_query"](context) @ self._keys)[:, 0]
        return Heard(context, np.exp((logits - logits.max(axis=1, keepdims=True)).clip(min=-80)))

    def start_logits(self, heard: Heard | None, entities: Ints, names: Floats, features: Floats) -> Floats:
        logits: Floats = np.einsum("nf,f->n", features, self._start_prior)
        if heard is None:
            return logits
        layers, state = self._layers, self._state(heard, entities, names)
        context = np.broadcast_to(heard.context, state.shape)
        hidden = _gelu(self._start(features) + layers["start_mix"](context, state, context * state))
        logits += layers["start_out"](_gelu(layers["start_hidden"](hidden)) + hidden)[..., 0].mean(axis=0)
        return logits

    def edge_logits(self, heard: Heard | None, choices: Choices, names: NameVectors) -> Floats:
        logits: Floats = np.einsum("nf,f->n", choices.features, self._edge_prior)
        if heard is None:
            return logits
        layers, state = self._layers, self._state(heard, choices.heads, names[choices.heads])
        inputs = np.broadcast_to(heard.context, state.shape), state, self._relations[:, choices.previous]
        step = heard.context + layers["step_out"](_gelu(layers["step_in"](*inputs)))
        keys = choices.owners << 32 | choices.relations
        firsts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]]))  # of each group, and the end
        step, relation = step[:, choices.owners[firsts[:-1]]], self._relations[:, choices.relations[firsts[:-1]]]
        group = layers["group_in"](step, relation, step * relation)
        reading = layers["group_out"](_gelu(group.copy()))
        features = choices.features
        if self._tail is not None:
            features = np.concatenate([features, products(names[choices.tails], self._tail)], axis=1)
        hidden = self._with_inflow(heard, choices.tails, self._edge.flat(features))
        _read(hidden, group, reading, self._gain, firsts, logits)
        return logits

    def _state(self, heard: Heard, entities: Ints, names: Floats) -> Floats:
        return self._with_inflow(heard, entities, self._name.flat(names)).transpose(1, 0, 2)

    def _with_inflow(self, heard: Heard, entities: Ints, states: Floats) -> Floats:
        if self._flows:
            kinds, sizes = self._schema.inflow
            _inflow(kinds, sizes, heard.relevance, self._messages, entities, states, np.empty(kinds.shape[1], "f4"))
        return states


def _array(tensor: torch.Tensor) -> Floats:
    return tensor.detach().cpu().contiguous().numpy()


def _spread(names: Sequence[str], used: torch.Tensor) -> torch.Tensor:
    """[names, used]: gives weights a row for every feature."""
    return torch.eye(len(names), device=used.device)[:, used]


def _mean(prior: Prior, spread: torch.Tensor) -> Floats:
    return _array(prior(spread).mean(dim=0)[:, 0])


def _gelu(x: Floats) -> Floats:
    """In place, where it can be."""
    x = np.ascontiguousarray(x)
    _apply_gelu(x.reshape(-1))
    return x


@kernel
def _apply_gelu(x: Floats) -> None:
    """With Abramowitz and Stegun's 7.1.28 for erf, which vectorises."""
    one, half = np.float32(1), np.float32(0.5)
    for at in range(len(x)):
        z = abs(x[at]) * np.float32(0.5**0.5)
        y = one / (one + z * (_ERF[0] + z * (_ERF[1] + z * (_ERF[2] + z * (_ERF[3] + z * (_ERF[4] + z * _ERF[5]))))))
        for _ in range(4):
            y *= y
        x[at] = half * (x[at] + abs(x[at]) * (one - y))


@kernel
def _affine(x: Floats, weight: Floats, bias: Floats, out: Floats, live: Ints) -> None:
    """x @ weight + bias, over each row's inputs that are not zero, four at a time."""
    zero = np.float32(0)
    for row in range(len(x)):
        count = 0
        for at in range(x.shape[1]):
            live[count] = at
            count += x[row, at] != 0
        live[count] = live[count + 1] = live[count + 2] = 0
        for column in range(len(bias)):
            out[row, column] = bias[column]
        for at in range(0, count, 4):
            a, b, c, d = live[at], live[at + 1], live[at + 2], live[at + 3]
            xa, xb = x[row, a], x[row, b] if at + 1 < count else zero
            xc, xd = x[row, c] if at + 2 < count else zero, x[row, d] if at + 3 < count else zero
            for n in range(len(bias)):
                out[row, n] += xa * weight[a, n] + xb * weight[b, n] + xc * weight[c, n] + xd * weight[d, n]


@kernel
def _inflow(
    kinds: Ints, sizes: Ints, relevance: Floats, messages: Floats, entities: Ints, states: Floats, logs: Floats
) -> None:
    """Add `Network.inflow` to states [entities, M, d]. An entity's used kinds come first."""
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
    for group in range(len(firsts) - 1):
        for at in range(firsts[group], firsts[group + 1]):
            for member in range(members):
                total = np.float32(0)
                for n in range(d):
                    value = hidden[at, member, n] + groups[member, group, n]
                    total += (value if value > 0 else np.float32(0)) * readings[member, group, n + 1]
                logits[at] += (total * gain / d + readings[member, group, 0]) / members
