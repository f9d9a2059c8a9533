"""The default walker: from scenes to batches, losses and ranked routes."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from walktalk.graph.arrays import Ints, load_arrays, save_arrays
from walktalk.graph.change import Change, carried
from walktalk.graph.scope import Scope
from walktalk.link import Linker
from walktalk.progress import track
from walktalk.read.dialogue import Message, Turn
from walktalk.text.store import TextStore
from walktalk.training.mining import mined_labels
from walktalk.training.nn.segment import segment_log_softmax, segment_logsumexp, segment_sum
from walktalk.walk.attnio.edges import among_rivals
from walktalk.walk.attnio.examples import Choices, Example, example
from walktalk.walk.attnio.inference import Inference
from walktalk.walk.attnio.memory import Memory
from walktalk.walk.attnio.network import Network, Nodes, Steps
from walktalk.walk.attnio.scene import Scene
from walktalk.walk.attnio.schema import Schema
from walktalk.walk.attnio.settings import AttnIOSettings
from walktalk.walk.attnio.shortlist import shortlisted
from walktalk.walk.attnio.starts import start_candidates, start_features
from walktalk.walk.prefixes import Marks, Odds, Prefixes, softmax_by_owner
from walktalk.walk.ranking import best_routes
from walktalk.walk.trace import attention_flow
from walktalk.walk.walker import Walk, Walker

tensor = torch.as_tensor


class AttnIO(Walker):
    Settings = AttnIOSettings
    settings: AttnIOSettings
    works_untrained = True

    def __init__(self, linker: Linker, settings: AttnIOSettings) -> None:
        super().__init__(linker, settings)
        self.network = Network(settings, linker.encoder.dim, len(self.graph.relations))
        self.memory = Memory.of([], linker)
        self._inference: Inference | None = None  # kept between answers

    @cached_property
    def schema(self) -> Schema:
        return Schema.of(self.graph, self.linker.encoder)

    @property
    def trained(self) -> bool:
        return self._answering().trained

    def after(self, change: Change, linker: Linker) -> "AttnIO":
        """A new relation has its name's vector and no offset, and a new entity has no counts."""
        with torch.random.fork_rng(devices=[]):
            moved = AttnIO(linker, self.settings)
        offsets = self.network.relation_offset.detach().transpose(0, 1).numpy()  # [directed relations, M, d]
        offsets = carried(
            offsets, change.directed, np.zeros((2 * len(linker.graph.relations), *offsets.shape[1:]), "f4")
        )
        moved.network.load_state_dict(self.network.state_dict() | {"relation_offset": tensor(offsets).transpose(0, 1)})
        moved.memory, moved.schema = self.memory.after(change), Schema.of(linker.graph, linker.encoder, self.schema)
        return moved.eval()

    def absorb(self, turns: Sequence[Turn], store: TextStore) -> None:
        if self.settings.memory:
            self.memory = Memory.of(track(_by_dialogue(turns), "linking"), self.linker)

    def examples(self, turns: Sequence[Turn], store: TextStore, training: bool) -> list[Example]:
        mining = training and self.settings.mined > 0
        mined = [mined_labels(turn, self.linker) if mining else [] for turn in turns]
        useful = [(turn, more) for turn, more in zip(turns, mined, strict=True) if turn.labels or more]
        scenes = self._scenes(turns if training else [], [turn for turn, _ in useful], store, "preparing")
        rng = np.random.default_rng(torch.initial_seed()) if training else None
        made = (
            example(scene, labels, labels is more, self.settings, rng)
            for (turn, more), scene in zip(useful, scenes, strict=True)
            for labels in (turn.labels, more)
            if labels
        )
        return [one for one in made if one]

    def rehearse(self, turns: Sequence[Turn], wanted: Sequence[Turn], store: TextStore, k: int) -> Iterator[Walk]:
        return (self._walk(scene, None, k) for scene in self._scenes(turns, wanted, store, "walking"))

    def _scenes(self, known: Sequence[Turn], wanted: Sequence[Turn], store: TextStore, label: str) -> Iterator[Scene]:
        """The scene of each wanted turn. A dialogue among the `known` is left out of its own memory."""
        texts = list(dict.fromkeys(message.content for turn in wanted for message in turn.history[-2:]))
        encoded = dict(zip(texts, store.states(texts, "encoding messages"), strict=True))
        remembered = {turns[0].dialogue: turns for turns in _by_dialogue(known) if self.settings.memory}
        for turns in track(_by_dialogue(wanted), label):
            own = remembered.get(turns[0].dialogue)
            memory = self.memory.without(Memory.of([own], self.linker)) if own else self.memory
            for turn in turns:
                states = [encoded[message.content] for message in turn.history[:-3:-1]]
                yield Scene(turn.history, states, self.linker, self.schema, memory)

    def forward(self, batch: Sequence[Example]) -> Tensor:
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
        talk = network.listen(text, flags, network.relation_states(tensor(self.schema.relation_vectors)))

        nodes = self._nodes(np.concatenate([one.starts for one in batch]), turn_of(n_starts))
        start_logits = self._voices(network.start_logits(talk, nodes, joined("start_features")))
        log_start = segment_log_softmax(start_logits, nodes.turn, len(batch))
        log_start = torch.cat([log_start, log_start.new_zeros(1, log_start.shape[1])])  # for the place -1

        steps = self._steps(choices, turn_of([len(one.choices.heads) for one in batch]))
        edge_logits = self._voices(network.edge_logits(talk, steps)) + joined("stands_for")[:, None]
        log_hop = segment_log_softmax(edge_logits, tensor(choices.owners), len(choices.heads))

        taken = log_hop[joined("hop_choice", [len(one.stands_for) for one in batch])]
        log_route = log_start[joined("route_start", n_starts)]
        log_route = log_route + segment_sum(taken, joined("hop_route", n_routes), sum(n_routes))
        log_label = segment_logsumexp(log_route, joined("route_label", n_labels), sum(n_labels))
        weights = np.repeat([one.weight / n for one, n in zip(batch, n_labels, strict=True)], n_labels)
        return -(log_label.mean(dim=1) * tensor(weights).float()).sum() / len(batch)

    def prepare(self, histories: Sequence[Sequence[Message]]) -> None:
        self.linker.states([message.content for history in histories for message in history[-2:]])

    def walk(
        self,
        history: Sequence[Message],
        starts: Sequence[int] | None,
        k: int,
        *,
        targets: bool = False,
        trace: bool = False,
        scope: Scope | None = None,
    ) -> Walk:
        states = self.linker.states([message.content for message in history[:-3:-1]])
        return self._walk(
            Scene(history, states, self.linker, self.schema, self.memory), starts, k, targets, trace, scope
        )

    def _walk(
        self,
        scene: Scene,
        starts: Sequence[int] | None,
        k: int,
        targets: bool = False,
        trace: bool = False,
        scope: Scope | None = None,
    ) -> Walk:
        entities = start_candidates(scene) if starts is None else np.array(starts, dtype=np.int64)
        graph, names = self.graph, self.linker.names
        entities = entities[graph.can_leave(entities)]
        if not len(entities):
            return Walk({}, [], [] if trace else None)
        network = self._answering()
        heard, vectors = network.listen(scene.text, np.append(scene.flags, np.float32(0))), names[entities]
        logits = network.start_logits(heard, entities, vectors, start_features(scene, entities, vectors))
        attention = softmax_by_owner(logits, np.zeros_like(entities))

        def transition(walks: Prefixes, edges: Ints, owners: Ints) -> tuple[Odds, Marks]:
            among, merit = among_rivals(scene, edges, owners)
            scored, scored_as, estimated = shortlisted(graph, edges, owners, merit, self.settings.shortlist)
            choices = Choices.of(scene, walks, edges[scored], owners[scored], among[scored])
            logits = network.edge_logits(heard, choices, names)
            return softmax_by_owner(logits[scored_as], owners), estimated

        hops = self.settings.hops
        return Walk(
            {int(entities[at]): float(attention[at]) for at in np.argsort(-attention, kind="stable")},
            best_routes(scope or Scope.of(self.graph), entities, attention, transition, hops, k, targets),
            attention_flow(self.graph, entities, attention, transition, hops) if trace else None,
        )

    def train(self, mode: bool = True) -> "AttnIO":
        self._inference = None
        return super().train(mode)

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.memory.save(folder / "memory")
        save_arrays(folder / "schema", {k: v for k, v in vars(self.schema).items() if isinstance(v, np.ndarray)})

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.memory = Memory.load(folder / "memory")
        self.schema = Schema(
            self.graph, **{k: np.array(v) if "vectors" in k else v for k, v in load_arrays(folder / "schema").items()}
        )

    def _answering(self) -> Inference:
        if self._inference is None:
            self._inference = Inference(self.network, self.schema)
        return self._inference

    def _voices(self, logits: Tensor) -> Tensor:
        return logits if self.training else logits.mean(dim=1, keepdim=True)

    def _nodes(self, entities: Ints, turns: Ints, named: bool = True) -> Nodes:
        relations, counts = self.schema.inflow_relation[entities], self.schema.inflow_count[entities]
        names = self.linker.names[entities if named else entities[:0]]
        return Nodes(tensor(turns), tensor(names), tensor(relations).long(), tensor(counts).float())

    def _steps(self, choices: Choices, turns: Ints) -> Steps:
        kinds = 2 * len(self.graph.relations) + 1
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


def _by_dialogue(turns: Sequence[Turn]) -> list[list[Turn]]:
    return [list(group) for _, group in groupby(turns, key=lambda turn: turn.dialogue)]
