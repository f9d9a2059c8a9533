"""The default walker's batches and loss."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from walktalk.graph.arrays import Ints
from walktalk.graph.relations import directed_count
from walktalk.progress import track
from walktalk.read.dialogue import Turn
from walktalk.text.store import TextStore
from walktalk.training.attnio.examples import WalkExample, example
from walktalk.training.attnio.network import Network, Nodes, Steps
from walktalk.training.learners import WalkerLearner
from walktalk.training.mining import mined_labels
from walktalk.training.nn.learner import arrays_of
from walktalk.training.nn.segment import segment_log_softmax, segment_logsumexp, segment_sum
from walktalk.walk.attnio.choices import Choices
from walktalk.walk.attnio.layers import name_vectors
from walktalk.walk.attnio.memory import Memory
from walktalk.walk.attnio.walker import AttnIO, by_dialogue

tensor = torch.as_tensor


class AttnIOLearner(WalkerLearner):
    """The untrained `walker` computes the features, so that training and answering see the same ones."""

    def __init__(self, walker: AttnIO) -> None:
        super().__init__()
        self._walker, self.settings = copy.copy(walker), walker.settings
        self.network = Network(walker.settings, walker.embeddings.exact.dim, len(walker.graph.relations))

    def fit_statistics(self, turns: Sequence[Turn], store: TextStore) -> None:
        if self.settings.memory:
            self._walker.memory = Memory.of(
                track(by_dialogue(turns), "linking"), self._walker.graph, self._walker.linker
            )

    def examples(self, turns: Sequence[Turn], store: TextStore, training: bool) -> list[WalkExample]:
        mining = training and self.settings.mined > 0
        mined = [mined_labels(turn, self._walker.graph, self._walker.linker) if mining else [] for turn in turns]
        useful = [(turn, more) for turn, more in zip(turns, mined, strict=True) if turn.labels or more]
        scenes = self._walker.scenes(turns if training else [], [turn for turn, _ in useful], store, "preparing")
        rng = np.random.default_rng(torch.initial_seed()) if training else None
        made = (
            example(scene, labels, labels is more, self.settings, rng)
            for (turn, more), scene in zip(useful, scenes, strict=True)
            for labels in (turn.labels, more)
            if labels
        )
        return [one for one in made if one]

    def forward(self, batch: Sequence[WalkExample]) -> Tensor:
        """Equation 11 on the chain a⁰·T¹·…: each member learns by itself, and validation scores their average."""

        def joined(field: str, sizes: Sequence[int] | None = None) -> Tensor:
            """The examples' arrays end to end; places are moved past the `sizes` of those before."""
            shifts = np.cumsum([0, *(sizes or [0] * len(batch))])
            parts = [getattr(one, field) for one in batch]
            return tensor(
                np.concatenate([p + s * (p >= 0) for p, s in zip(parts, shifts, strict=False)] if sizes else parts)
            )

        def turn_of(sizes: Sequence[int]) -> Ints:
            return np.repeat(np.arange(len(batch)), sizes)

        network, choices = self.network, Choices.joined([one.choices for one in batch])
        n_starts, n_routes = [len(one.starts) for one in batch], [len(one.route_label) for one in batch]
        n_labels = [int(one.route_label[-1]) + 1 for one in batch]
        text, flags = (tensor(np.stack([getattr(one, field) for one in batch])) for field in ("text", "flags"))
        nodes = self._nodes(np.concatenate([one.starts for one in batch]), turn_of(n_starts))
        steps = self._steps(choices, turn_of([len(one.choices.heads) for one in batch]))
        chosen, nodes, steps = _among_own_relations(nodes, steps, len(self._walker.graph.relations))
        relations = network.relation_states(torch.tensor(self._walker.schema.relation_vectors), chosen)
        talk = network.listen(text, flags, relations)

        start_logits = self._ensembled(network.start_logits(talk, nodes, joined("start_features")))
        log_start = segment_log_softmax(start_logits, nodes.turn, len(batch))
        log_start = torch.cat([log_start, log_start.new_zeros(1, log_start.shape[1])])  # for the place -1

        edge_logits = self._ensembled(network.edge_logits(talk, steps)) + joined("stands_for")[:, None]
        log_hop = segment_log_softmax(edge_logits, tensor(choices.owners), len(choices.heads))

        taken = log_hop[joined("hop_choice", [len(one.stands_for) for one in batch])]
        log_route = log_start[joined("route_start", n_starts)]
        log_route = log_route + segment_sum(taken, joined("hop_route", n_routes), sum(n_routes))
        log_label = segment_logsumexp(log_route, joined("route_label", n_labels), sum(n_labels))
        weights = np.repeat([one.weight / n for one, n in zip(batch, n_labels, strict=True)], n_labels)
        return -(log_label.mean(dim=1) * tensor(weights).float()).sum() / len(batch)

    def exported(self) -> AttnIO:
        walker = copy.copy(self._walker)
        walker.adopt(arrays_of(self.network))
        return walker

    def _ensembled(self, logits: Tensor) -> Tensor:
        """The members' logits [rows, M] in training, and their mean [rows, 1] otherwise."""
        return logits if self.training else logits.mean(dim=1, keepdim=True)

    def _nodes(self, entities: Ints, turns: Ints, named: bool = True) -> Nodes:
        relations, counts = self._walker.schema.inflow_relation[entities], self._walker.schema.inflow_count[entities]
        names = name_vectors(self._walker.embeddings.names, entities if named else entities[:0])
        return Nodes(tensor(turns), tensor(names), tensor(relations).long(), tensor(counts).float())

    def _steps(self, choices: Choices, turns: Ints) -> Steps:
        kinds = directed_count(self._walker.graph) + 1
        groups, group = np.unique(choices.owners * kinds + choices.relations, return_inverse=True)
        return Steps(
            heads=self._nodes(choices.heads, turns),
            previous=tensor(choices.previous).long(),
            group_step=tensor(groups // kinds),
            group_relation=tensor(groups % kinds),
            tails=self._nodes(choices.tails, turns[choices.owners], named=self.settings.name_dim > 0),
            group=tensor(group),
            features=tensor(choices.features),
        )


def _among_own_relations(nodes: Nodes, steps: Steps, relations: int) -> tuple[Tensor, Nodes, Steps]:
    """The relations that a batch has, and the batch numbered by them, so that a step costs nothing for the others."""
    present = torch.zeros(relations + 1, 2, dtype=torch.bool)  # by direction; the last row is the self-loop's
    inflows = (own.inflow_relation for own in (nodes, steps.heads, steps.tails))
    for directed in (steps.previous, steps.group_relation, *inflows):
        present.view(-1)[directed] = True
    chosen = present.any(dim=1)
    chosen[-1] = True
    place = chosen.repeat_interleave(2).cumsum(0) - 1

    def renumbered(own: Nodes) -> Nodes:
        return own._replace(inflow_relation=place[own.inflow_relation])

    steps = steps._replace(
        heads=renumbered(steps.heads),
        previous=place[steps.previous],
        group_relation=place[steps.group_relation],
        tails=renumbered(steps.tails),
    )
    return chosen.nonzero()[:-1, 0], renumbered(nodes), steps
