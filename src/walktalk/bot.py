"""Link, walk, talk."""

import os
import pathlib
from collections.abc import Sequence

from walktalk.answer import Answer, Entity, Path, Step
from walktalk.dialogue import Message, Messages, spoken
from walktalk.errors import WalktalkError
from walktalk.graph import Fact, Route, read_graph
from walktalk.model import Model, needs_no_dialogues
from walktalk.settings import Settings, read_config
from walktalk.turn import take_turn

MOST_ANSWERS = 10_000

File = str | os.PathLike[str]


class Bot:
    """A graph that answers. It keeps no conversation, and threads may share it."""

    def __init__(self, model: Model) -> None:
        self._model, self._graph = model, model.linker.graph

    @classmethod
    def load(
        cls,
        source: File,
        *,
        entities: File | None = None,
        config: File | None = None,
        talker: str | None = None,
        confidence: float | None = None,
        check: bool | None = None,
    ) -> "Bot":
        """Open a model folder, or a graph file with an optional table of its `entities`' names and types.

        `config` is a TOML file of settings, which the other arguments override. A specific question gets `unknown`
        below `confidence`. `check=False` lets a talker's first draft out unchecked, for research.
        """
        path = pathlib.Path(source)
        options = {"talker": talker, "confidence": confidence, "check": check}
        changes = read_config(pathlib.Path(config) if config else None, options)
        if path.is_dir():
            if entities:
                raise WalktalkError(f"{path} is a model folder and has its entities; that table goes with a graph file")
            return cls(Model.load(path, changes))
        settings = Settings(**changes)
        needs_no_dialogues(settings)
        return cls(Model.untrained(read_graph(path, pathlib.Path(entities) if entities else None), settings))

    def walk(self, messages: Messages, k: int = 5, starts: Sequence[str] | None = None) -> list[Path]:
        """The `k` best paths for the next turn. `starts`, ids or names, skips linking."""
        if not isinstance(k, int) or k < 1:
            raise WalktalkError(f"k must be a whole number of 1 or more, not {k!r}")
        walk = self._model.walker.walk(_history(messages), self._entities(starts), k)
        return [self._path(route, score) for route, score in walk.routes]

    def trace(self, messages: Messages, starts: Sequence[str] | None = None) -> list[Step]:
        """The attention at the start and after each hop. Each step's nodes sum to one."""
        flows = self._model.walker.walk(_history(messages), self._entities(starts), 1, trace=True).trace or []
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
        graph = self._graph
        outcome = take_turn(self._model, _history(messages), self._entities(starts), talk)
        brief, draft = outcome.plan.brief, outcome.draft
        answers = [int(graph.edge_tail[route[-1]]) for route in brief.answer[:MOST_ANSWERS]] if brief else []
        cited: dict[Fact, int] = {}  # a fact and its reverse count once
        for edge in (edge for route in draft.evidence for edge in route):
            cited.setdefault(graph.fact(edge), edge)
        return Answer(
            text=draft.text,
            status=outcome.plan.status,
            answers=[Entity(graph.ids[entity], graph.names[entity]) for entity in answers],
            total=len(brief.answer) if brief else 0,
            paths=[self._path(route, score) for route, score in outcome.ranked],
            evidence=[list(graph.triple(edge)) for edge in cited.values()],
            confidence=outcome.plan.confidence,
        )

    def _entities(self, starts: Sequence[str] | None) -> list[int] | None:
        if not starts:
            return None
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


def _history(messages: Messages) -> Sequence[Message]:
    return spoken(messages) or [Message(role="user", content="")]
