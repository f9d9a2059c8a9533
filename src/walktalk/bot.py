"""Link, walk, talk."""

import os
import pathlib
from collections.abc import Sequence

from walktalk.answer import Answer, Entity, Path, Step
from walktalk.dialogue import Message, Messages, spoken
from walktalk.errors import WalktalkError
from walktalk.graph import Route, read_graph
from walktalk.model import Model
from walktalk.settings import Settings
from walktalk.talk import Draft
from walktalk.talk.plan import plan
from walktalk.walk import Walk

TARGETS = 25  # an answer's paths reach this many different entities
MOST_ANSWERS = 1000

File = str | os.PathLike[str]


class Bot:
    """A graph that answers. It keeps no conversation, and threads may share it."""

    def __init__(self, model: Model) -> None:
        self._model, self._graph = model, model.linker.graph

    @classmethod
    def load(cls, source: File, *, entities: File | None = None) -> "Bot":
        """Open a model folder, or a graph file with an optional table of its `entities`' names and types."""
        path = pathlib.Path(source)
        if not path.is_dir():
            graph = read_graph(path, pathlib.Path(entities) if entities else None)
            return cls(Model.untrained(graph, Settings(talker="plain")))
        if entities:
            raise WalktalkError(
                f"{path} is a model folder, which has its entities; an entities table goes with a graph file"
            )
        return cls(Model.load(path))

    def walk(self, messages: Messages, k: int = 5, starts: Sequence[str] | None = None) -> list[Path]:
        """The `k` best paths for the next turn. `starts`, ids or names, skips linking."""
        if not isinstance(k, int) or k < 1:
            raise WalktalkError(f"k must be a whole number of 1 or more, not {k!r}")
        return [self._path(route, score) for route, score in self._walk(spoken(messages), starts, k).routes]

    def trace(self, messages: Messages, starts: Sequence[str] | None = None) -> list[Step]:
        """The attention at the start and after each hop. Each step's nodes sum to one."""
        flows = self._walk(spoken(messages), starts, 1, trace=True).trace or []
        return [
            Step(
                {self._graph.ids[entity]: share for entity, share in sorted(flow.nodes.items(), key=lambda x: -x[1])},
                [self._path((edge,), share) for edge, share in sorted(flow.edges.items(), key=lambda x: -x[1])],
            )
            for flow in flows
        ]

    def reply(self, messages: Messages, starts: Sequence[str] | None = None) -> Answer:
        """The next turn, with the facts behind it."""
        return self._answer(messages, starts, talk=True)

    def _answer(self, messages: Messages, starts: Sequence[str] | None, talk: bool) -> Answer:
        history, graph = spoken(messages), self._graph
        ranked = self._walk(history, starts, TARGETS, targets=True).routes
        turn = plan(history, ranked, bool(starts), self._model.linker)
        draft = next(self._model.talker.drafts(turn.brief)) if talk and turn.brief else Draft(turn.text, ())
        answers = [int(graph.edge_tail[route[-1]]) for route in turn.brief.answer] if turn.brief else []
        return Answer(
            text=draft.text,
            status=turn.status,
            answers=[Entity(graph.ids[entity], graph.names[entity]) for entity in answers[:MOST_ANSWERS]],
            total=len(answers),
            paths=[self._path(route, score) for route, score in ranked],
            evidence=[list(graph.triple(edge)) for edge in dict.fromkeys(e for route in draft.evidence for e in route)],
        )

    def _walk(
        self,
        history: Sequence[Message],
        starts: Sequence[str] | None,
        k: int,
        targets: bool = False,
        trace: bool = False,
    ) -> Walk:
        entities = self._entities(starts) if starts else None
        history = history or [Message(role="user", content="")]
        return self._model.walker.walk(history, entities, k, targets=targets, trace=trace)

    def _entities(self, starts: Sequence[str]) -> list[int]:
        if isinstance(starts, str) or not all(isinstance(start, str) for start in starts):
            raise WalktalkError("starts must be a list of ids or names")
        found = {start: self._graph.find(start.strip()) for start in starts}
        if unknown := [start for start, entities in found.items() if not entities]:
            near = self._model.linker.read(unknown[0]).mentions
            hint = f"; did you mean {self._graph.names[near[0].entity]!r}?" if near else ""
            raise WalktalkError(f"unknown start {unknown[0]!r}: no entity has that id or name{hint}")
        return sorted({entity for entities in found.values() for entity in entities})

    def _path(self, route: Route, score: float) -> Path:
        graph = self._graph
        triples = [list(graph.triple(edge)) for edge in route]
        return Path(triples, [graph.ids[entity] for entity in graph.entities_on(route)], score)
