"""The two attention flows over features. Every tensor's first axis, M, is the ensemble's members."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from walktalk.training.nn.members import Dropout, Linears, pick
from walktalk.walk.attnio.features import EDGE_FEATURES, EDGE_PRIOR, START_FEATURES, START_PRIOR, in_use
from walktalk.walk.attnio.inference import GAIN, TEXT_GAIN
from walktalk.walk.attnio.scene import FLAGS
from walktalk.walk.attnio.settings import AttnIOSettings


class Nodes(NamedTuple):
    """Entities, each within one turn."""

    turn: Tensor  # [N]
    name: Tensor  # [N, text]
    inflow_relation: Tensor  # [N, cap]
    inflow_count: Tensor  # [N, cap]


class Steps(NamedTuple):
    """Walks about to take a hop, and their choices. Relation `R` is the self-loop, and also "no hop yet"."""

    heads: Nodes  # [S]
    previous: Tensor  # [S]: the relation that led here
    group_step: Tensor  # [G]: a group is one walk's edges of one relation
    group_relation: Tensor  # [G]
    tails: Nodes  # [E]
    group: Tensor  # [E]
    features: Tensor  # [E, EDGE_FEATURES]


class Talk(NamedTuple):
    """What depends on the conversation alone."""

    context: Tensor  # [M, turns, d]
    relations: Tensor  # [M, R + 1, d]
    messages: Tensor  # [M · (R + 1), d]: what each kind of incoming edge brings
    relevance: Tensor  # [M, turns, R + 1]: inflow's logit for each kind of incoming edge


class Prior(nn.Module):
    """A linear score that starts from set weights. Weight decay pulls it back to them, and not to zero."""

    weights: Tensor

    def __init__(self, members: int, names: Sequence[str], weights: Mapping[str, float]) -> None:
        super().__init__()
        self.register_buffer("weights", torch.tensor([weights.get(name, 0.0) for name in names])[:, None])
        self.change = nn.Parameter(torch.zeros(members, len(names), 1))

    def forward(self, features: Tensor) -> Tensor:
        """[rows, features] to [M, rows, 1]. A large weight also takes large steps."""
        return features @ (self.weights + self.change * (1 + 2 * self.weights.abs()))


class Network(nn.Module):
    """Scores are a linear prior plus a network whose last layers start at zero."""

    start_used: Tensor  # the columns of the features that are not left out
    edge_used: Tensor

    def __init__(self, settings: AttnIOSettings, text: int, relations: int) -> None:
        super().__init__()
        m, d = settings.members, settings.dim
        self.settings, self.scale = settings, text**0.5  # brings a unit vector's entries to about 1
        of_start, of_edge = in_use(START_FEATURES, settings.left_out), in_use(EDGE_FEATURES, settings.left_out)
        self.register_buffer("start_used", torch.tensor([*map(START_FEATURES.index, of_start)]).long(), False)
        self.register_buffer("edge_used", torch.tensor([*map(EDGE_FEATURES.index, of_edge)]).long(), False)
        self.drop, self.drop_text = Dropout(settings.dropout), Dropout(settings.text_dropout)
        self.text_in = Linears(m, 3 * text, d, 0.5)
        self.flags_in = Linears(m, FLAGS + 1, d)
        self.context_out = Linears(m, d, d)
        self.relation_in = Linears(m, text, 2 * d, 0.35)
        self.relation_offset = nn.Parameter(torch.zeros(m, 2 * relations, d))
        self.self_loop = nn.Parameter(torch.randn(m, 1, d) * 0.5)
        self.name_in = Linears(m, text, d, 0.3)
        self.inflow_query = Linears(m, d, d, 0.1)
        self.inflow_message = Linears(m, d, d)

        self.start_in = Linears(m, len(of_start), d)
        self.start_mix = Linears(m, 3 * d, d)
        self.start_hidden = Linears(m, d, d)
        self.start_out = Linears(m, d, 1, 0.0)
        self.start_prior = Prior(m, of_start, START_PRIOR)

        self.step_in = Linears(m, 3 * d, d)
        self.step_out = Linears(m, d, d)
        self.group_in = Linears(m, 3 * d, d)
        self.group_out = Linears(m, d, d + 1, 0.0)
        self.edge_in = Linears(m, len(of_edge), d)
        self.edge_prior = Prior(m, of_edge, EDGE_PRIOR)
        if settings.name_dim:
            self.tail_in, self.tail_out = Linears(m, text, settings.name_dim, 0.3), Linears(m, settings.name_dim, d)

    def relation_states(self, names: Tensor, chosen: Tensor | slice = slice(None)) -> Tensor:
        """Name vectors [relations, text] to [M, R + 1, d], for both directions of the `chosen` relations.

        A relation that was never trained has no offset.
        """
        meaning, direction = self.relation_in(names[chosen] * self.scale).chunk(2, dim=2)
        offsets = self.relation_offset.view(len(meaning), len(names), 2, -1)[:, chosen].flatten(1, 2)
        forward_and_back = torch.stack([meaning + direction, meaning - direction], dim=2).flatten(1, 2)
        return torch.cat([forward_and_back + offsets, self.self_loop], dim=1)

    def listen(self, text: Tensor, flags: Tensor, relations: Tensor) -> Talk:
        """`text` is [turns, 3, text] and `flags` is [turns, FLAGS + 1]."""
        text = self.drop_text(text.flatten(1).expand(self.settings.members, -1, -1)) * self.scale * TEXT_GAIN
        context = self.context_out(self.drop(F.gelu(self.text_in(text) + self.flags_in(flags))))
        return Talk(
            context, relations, self.inflow_message(relations).flatten(0, 1), self.inflow_query(context) @ relations.mT
        )

    def inflow(self, talk: Talk, nodes: Nodes) -> Tensor:
        """Equations 1 to 3 with the edges of one relation taken together, and the context as the query: [M, N, d]."""
        members, kinds, d = talk.relations.shape
        if not self.settings.inflow:
            return talk.context.new_zeros(members, len(nodes.turn), d)
        cells = (nodes.turn[:, None] * kinds + nodes.inflow_relation).flatten()
        logits = talk.relevance.flatten(1).index_select(1, cells).view(members, *nodes.inflow_relation.shape)
        attention = (logits + nodes.inflow_count.log1p().clamp(min=1e-9).log()).softmax(dim=-1)
        rows = nodes.inflow_relation + kinds * torch.arange(members)[:, None, None]
        shares = attention.flatten(0, 1).float()
        mixed = F.embedding_bag(rows.flatten(0, 1), talk.messages.float(), per_sample_weights=shares, mode="sum")
        return mixed.view(members, -1, d)

    def _state(self, talk: Talk, nodes: Nodes) -> Tensor:
        name = self.name_in(nodes.name * self.scale) * TEXT_GAIN
        state: Tensor = self.drop(self.inflow(talk, nodes) + name)
        return state

    def start_logits(self, talk: Talk, nodes: Nodes, features: Tensor) -> Tensor:
        """Equation 6 before its softmax: [N, M]."""
        context, state = pick(talk.context, nodes.turn), self._state(talk, nodes)
        features = features.index_select(1, self.start_used)
        hidden = F.gelu(
            self.start_in(features * GAIN) + self.start_mix(torch.cat([context, state, context * state], 2))
        )
        logits: Tensor = self.start_out(F.gelu(self.start_hidden(hidden)) + hidden) + self.start_prior(features)
        return logits.squeeze(2).T

    def edge_logits(self, talk: Talk, steps: Steps) -> Tensor:
        """Equation 8 before its softmax: [E, M]. What it can, it does once a walk or once a group."""
        context = pick(talk.context, steps.heads.turn)
        inputs = torch.cat([context, self._state(talk, steps.heads), pick(talk.relations, steps.previous)], 2)
        step = pick(context + self.step_out(self.drop(F.gelu(self.step_in(inputs)))), steps.group_step)
        relation = self.drop(pick(talk.relations, steps.group_relation))
        group = self.group_in(torch.cat([step, relation, step * relation], 2))  # [M, G, d]
        reading = self.group_out(F.gelu(group))  # how this group's edges are to be read, and its own score
        features = steps.features.index_select(1, self.edge_used)
        hidden = self.edge_in(features * GAIN) + pick(group, steps.group) + self.inflow(talk, steps.tails)
        if self.settings.name_dim:
            hidden = hidden + self.tail_out(self.tail_in(steps.tails.name * (self.scale * TEXT_GAIN)))
        read = (F.relu(hidden) * pick(reading[..., 1:], steps.group)).mean(dim=2) * self.settings.edge_gain
        logits: Tensor = read + pick(reading[..., 0], steps.group) + self.edge_prior(features).squeeze(2)
        return logits.T
