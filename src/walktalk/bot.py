"""Link, walk, talk."""

import os
import pathlib
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Unpack

from walktalk.answer import Answer, Path, Step
from walktalk.converse.model import Model, needs_no_dialogues
from walktalk.converse.naming import Names, answer_of, history_of, path_of, starts_of
from walktalk.converse.request import Request
from walktalk.converse.turn import find_routes, take_turn
from walktalk.errors import WalktalkError
from walktalk.graph import Entity as Described
from walktalk.graph import Graph, Statement
from walktalk.graph.change import Change
from walktalk.graph.edit import with_facts, without_facts
from walktalk.graph.scope import Scope
from walktalk.read import File, Layout, holds_graph_files, read_graph
from walktalk.read.dialogue import Message, Messages
from walktalk.settings import Settings, read_config
from walktalk.store.folder import read_manifest, staging
from walktalk.store.model import load_model, save_model


class Bot:
    """A graph that answers. It keeps no conversation, and threads may share it."""

    def __init__(self, model: Model) -> None:
        self._model = model  # never changed, only replaced, so a turn sees one graph from start to end
        self._editing = threading.Lock()

    @classmethod
    def load(
        cls,
        source: object,
        *,
        entities: object = None,
        aliases: object = None,
        examples: object = None,
        config: File | None = None,
        encoder: str | None = None,
        talker: str | None = None,
        confidence: float | None = None,
        check: bool | None = None,
        device: str | None = None,
        **layout: Unpack[Layout],
    ) -> "Bot":
        """Open a model folder or a graph: a file, triples, a data frame or a NetworkX graph.

        `entities`, `aliases` and `examples` are tables, and `layout` says how to read a graph's. `config` is a TOML
        file of settings, which the other arguments override. A specific question gets `unknown` below `confidence`.
        `check=False` lets a talker's first draft out unchecked, for research. `device` is `cpu`, `cuda` or `auto`.
        """
        options = {"encoder": encoder, "talker": talker, "confidence": confidence, "check": check, "device": device}
        changes = read_config(pathlib.Path(config) if config else None, options)
        if (
            isinstance(source, str | os.PathLike)
            and (path := pathlib.Path(source)).is_dir()
            and not holds_graph_files(path)
        ):
            given = {"entities": entities is not None, "encoder": encoder, **layout}
            if idle := [name for name, value in given.items() if value]:
                read_manifest(path)
                raise WalktalkError(f"{path} is a model folder; `{idle[0]}` goes with a graph file")
            return cls(load_model(path, changes).with_aliases(aliases).with_examples(examples))
        settings = Settings(**changes)
        needs_no_dialogues(settings)
        graph = read_graph(source, entities, layout)
        return cls(Model.untrained(graph, settings, aliases, cached=True).with_examples(examples))

    def save(self, out: File) -> None:
        """Write a model folder, with the graph as it now stands."""
        with staging(pathlib.Path(out)) as staged:
            save_model(self._model, pathlib.Path(out), staged)

    @property
    def model(self) -> Model:
        """The parts that answer, as they now stand. For the package's own tools: its shape is not public."""
        return self._model

    @property
    def graph_version(self) -> str:
        return self._model.graph.version

    def add(self, facts: Iterable[Statement], entities: Mapping[str, str | Mapping[str, Any]] | None = None) -> None:
        """Add `(head, relation, tail)` facts, each perhaps with a source. They count from the next turn.

        An end is an id or a name, or else a new entity. `entities` gives new ids a name, or a dict of `name`, `type`
        and `aliases`.
        """
        described = {key: _described(key, value) for key, value in (entities or {}).items()}
        self._edit(lambda graph: with_facts(graph, facts, described))

    def remove(self, facts: Iterable[Statement]) -> None:
        """Remove facts, from the next turn on. One that the graph lacks is passed over."""
        self._edit(lambda graph: without_facts(graph, facts))

    def walk(
        self, messages: Messages, k: int = 5, starts: Names = None, *, relations: Names = None, types: Names = None
    ) -> list[Path]:
        """The `k` best paths for the next turn. `starts`, ids or names, skips linking.

        A path walks only the given `relations`, and ends only in the given `types`.
        """
        if not isinstance(k, int) or k < 1:
            raise WalktalkError(f"k must be a whole number of 1 or more, not {k!r}")
        model = self._model
        scope = Scope.of(model.graph, relations, types)
        walk = find_routes(model, history_of(messages), starts_of(model.linker, starts), k, scope=scope)
        return [path_of(scope.graph, route, score) for route, score in walk.routes]

    def trace(self, messages: Messages, starts: Names = None) -> list[Step]:
        """The walker's attention at the start and after each hop. Each step's nodes sum to one."""
        model = self._model
        graph, flows = (
            model.graph,
            model.walker.walk(history_of(messages), starts_of(model.linker, starts), 1, trace=True),
        )
        return [
            Step(
                {graph.ids[entity]: share for entity, share in sorted(flow.nodes.items(), key=lambda x: -x[1])},
                [path_of(graph, (edge,), share) for edge, share in sorted(flow.edges.items(), key=lambda x: -x[1])],
            )
            for flow in flows.trace or []
        ]

    def reply(
        self, messages: Messages, starts: Names = None, *, relations: Names = None, types: Names = None
    ) -> Answer:
        """The next turn, with the facts behind it. The other arguments are those of `walk`."""
        return self._answer(messages, starts, True, relations, types)

    def _respond(self, request: Request, talk: bool) -> dict[str, Any]:
        return self._answer(request.messages, request.starts, talk, request.relations, request.types).as_json(talk)

    def _answer(
        self, messages: Messages, starts: Names, talk: bool, relations: Names = None, types: Names = None
    ) -> Answer:
        model = self._model
        graph = model.graph
        outcome = take_turn(
            model, history_of(messages), starts_of(model.linker, starts), talk, Scope.of(graph, relations, types)
        )
        return answer_of(graph, outcome)

    def _prepare(self, conversations: Sequence[Sequence[Message]]) -> None:
        """Encode together what answering these will need. It changes no answer."""
        self._model.walker.prepare([history_of(messages) for messages in conversations])

    def _edit(self, edited: Callable[[Graph], Graph]) -> None:
        with self._editing:
            graph = self._model.graph
            self._model = self._model.after(Change.by_edit(graph, edited(graph)))


def _described(key: object, value: object) -> Described:
    fields: dict[str, Any] = dict(value) if isinstance(value, Mapping) else {"name": value}
    name, kind, aliases = fields.pop("name", ""), fields.pop("type", ""), fields.pop("aliases", ())
    aliases = tuple(aliases) if isinstance(aliases, list | tuple) else (aliases,)
    if fields or not key or not all(isinstance(text, str) for text in (key, name, kind, *aliases)):
        raise WalktalkError(f"the entity {key!r} needs a name, or a dict of name, type and aliases; not {value!r}")
    return Described(name, kind, aliases)
