"""The default walker: from a conversation's scene to ranked routes."""

import copy
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np

from walktalk.graph import Graph
from walktalk.graph.arrays import Ints
from walktalk.graph.change import Change, carried
from walktalk.graph.relations import directed_count
from walktalk.graph.scope import Scope
from walktalk.link import Linker
from walktalk.progress import track
from walktalk.read.dialogue import Message, Turn
from walktalk.text.embeddings import Embeddings
from walktalk.text.encoder import Encoded
from walktalk.text.store import TextStore
from walktalk.text.weights import load_network, save_network
from walktalk.walk.attnio.choices import Choices
from walktalk.walk.attnio.edges import among_rivals
from walktalk.walk.attnio.inference import Inference, Weights, prior_weights
from walktalk.walk.attnio.layers import name_vectors
from walktalk.walk.attnio.memory import Memory
from walktalk.walk.attnio.scene import Scene
from walktalk.walk.attnio.schema import Schema
from walktalk.walk.attnio.settings import AttnIOSettings
from walktalk.walk.attnio.shortlist import shortlisted
from walktalk.walk.attnio.starts import start_candidates, start_features
from walktalk.walk.prefixes import Marks, Odds, Prefixes, softmax_by_owner
from walktalk.walk.ranking import best_routes
from walktalk.walk.trace import attention_flow
from walktalk.walk.walker import Walk, Walker


class AttnIO(Walker):
    Settings = AttnIOSettings
    settings: AttnIOSettings
    works_untrained = True

    def __init__(self, graph: Graph, linker: Linker, embeddings: Embeddings, settings: AttnIOSettings) -> None:
        super().__init__(graph, linker, embeddings, settings)
        self.weights, self.memory = prior_weights(settings), Memory.of([], graph, linker)

    @cached_property
    def schema(self) -> Schema:
        return Schema.of(self.graph, self.embeddings.exact)

    @cached_property
    def network(self) -> Inference:
        return Inference(self.weights, self.settings, self.schema)

    @property
    def trained(self) -> bool:
        return self.network.trained

    def adopt(self, weights: Weights) -> None:
        """Answer with these weights, which are named as in `training.attnio.network`."""
        self.weights, self.network = weights, Inference(weights, self.settings, self.schema)

    def after(self, change: Change, linker: Linker, embeddings: Embeddings) -> "AttnIO":
        """A new relation has its name's vector and no offset, and a new entity has no counts."""
        moved = copy.copy(self)
        moved.graph, moved.linker, moved.embeddings = change.new, linker, embeddings
        moved.memory, moved.weights = self.memory.after(change), dict(self.weights)
        if schema := vars(moved).pop("schema", None):
            moved.schema = schema.after(change, embeddings.exact)
        network = vars(moved).pop("network", None)
        if network and change.keeps_relations and change.new.types == change.old.types:
            moved.network = network.on(moved.schema)
        if not change.keeps_relations and (offsets := self.weights.get("relation_offset")) is not None:
            blank = np.zeros((directed_count(change.new), len(offsets), offsets.shape[2]), np.float32)
            by_relation = carried(offsets.swapaxes(0, 1), change.directed, blank)  # [directed relations, M, d]
            moved.weights["relation_offset"] = np.ascontiguousarray(by_relation.swapaxes(0, 1))
        return moved

    def rehearse(self, turns: Sequence[Turn], wanted: Sequence[Turn], store: TextStore, k: int) -> Iterator[Walk]:
        return (self._walk(scene, None, k) for scene in self.scenes(turns, wanted, store, "walking"))

    def scenes(self, known: Sequence[Turn], wanted: Sequence[Turn], store: TextStore, label: str) -> Iterator[Scene]:
        """The scene of each wanted turn. A dialogue among the `known` is left out of its own memory."""
        texts = list(dict.fromkeys(message.content for turn in wanted for message in turn.history[-2:]))
        encoded = {} if self.settings.lean else dict(zip(texts, store.states(texts, "encoding messages"), strict=True))
        remembered = {turns[0].dialogue: turns for turns in by_dialogue(known) if self.settings.memory}
        for turns in track(by_dialogue(wanted), label):
            own = remembered.get(turns[0].dialogue)
            memory = self.memory.without(Memory.of([own], self.graph, self.linker)) if own else self.memory
            for turn in turns:
                yield self._scene(turn.history, memory, lambda texts: [encoded[text] for text in texts])

    def _scene(self, history: Sequence[Message], memory: Memory, encode: Callable[[list[str]], list[Encoded]]) -> Scene:
        """A lean walker reads the messages' token embeddings, and has no need to `encode` them."""
        texts = [message.content for message in history[:-3:-1]]
        states = self.embeddings.encoder.embedded(texts) if self.settings.lean else encode(texts)
        return Scene(history, states, self.linker, self.embeddings.names, self.schema, memory, self.settings.left_out)

    def prepare(self, histories: Sequence[Sequence[Message]]) -> None:
        latest = 1 if self.settings.lean else 2  # the parser reads the last message, whatever the walker
        self.embeddings.messages([message.content for history in histories for message in history[-latest:]])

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
        return self._walk(self._scene(history, self.memory, self.embeddings.messages), starts, k, targets, trace, scope)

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
        graph, names = self.graph, self.embeddings.names
        entities = entities[graph.can_leave(entities)]
        if not len(entities):
            return Walk({}, [], [] if trace else None)
        network = self.network
        heard = network.listen(scene.text, np.append(scene.flags, np.float32(0)))  # the last flag is for a mined label
        logits = network.start_logits(heard, entities, name_vectors(names, entities), start_features(scene, entities))
        attention = softmax_by_owner(logits, np.zeros_like(entities))

        def transition(walks: Prefixes, edges: Ints, owners: Ints) -> tuple[Odds, Marks]:
            among, merit = among_rivals(scene, edges, owners)
            scored, scored_as, estimated = shortlisted(graph, edges, owners, merit, self.settings.shortlist)
            choices = Choices.of(scene, walks, edges[scored], owners[scored], among[scored])
            return softmax_by_owner(network.edge_logits(heard, choices, names)[scored_as], owners), estimated

        hops = self.settings.hops
        return Walk(
            {int(entities[at]): float(attention[at]) for at in np.argsort(-attention, kind="stable")},
            best_routes(scope or Scope.of(self.graph), entities, attention, transition, hops, k, targets),
            attention_flow(self.graph, entities, attention, transition, hops) if trace else None,
        )

    def save(self, folder: Path) -> None:
        folder.mkdir()
        save_network(folder, self.weights)
        self.memory.save(folder / "memory")
        self.schema.save(folder / "schema")

    def load(self, folder: Path) -> None:
        self.memory = Memory.load(folder / "memory")
        self.schema = Schema.load(folder / "schema", self.graph)
        self.adopt(load_network(folder))


def by_dialogue(turns: Sequence[Turn]) -> list[list[Turn]]:
    return [list(group) for _, group in groupby(turns, key=lambda turn: turn.dialogue)]
