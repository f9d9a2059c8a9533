"""`Bot`, the public class. The command line, the server and the integrations use nothing else to answer."""

import gc
import os
import pathlib
import threading
import weakref
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, Unpack

from walktalk.answer import Answer, Path, Step
from walktalk.converse.browse import Browser, Description, FactPage, FoundEntity
from walktalk.converse.model import Model, needs_no_dialogues
from walktalk.converse.naming import Names, answer_of, history_of, path_of, starts_of
from walktalk.converse.querying import AnyQuery, answer_query
from walktalk.converse.retrieval import K, Retrieved, RetrievedFact, check_count, retrieved
from walktalk.converse.turn import Outcome, find_routes, take_turn, trace_turn
from walktalk.converse.warming import warm_up
from walktalk.errors import WalktalkError
from walktalk.graph import Entity as Described
from walktalk.graph import Graph, Statement
from walktalk.graph.edit import Edits
from walktalk.graph.scope import Scope
from walktalk.read import File, Layout, holds_graph_files, read_graph
from walktalk.read.dialogue import Messages
from walktalk.settings import Settings, read_config
from walktalk.store.folder import read_manifest, staging
from walktalk.store.model import load_model, save_model
from walktalk.talk.english import Wording

__all__ = ["Bot", "Description", "FactPage", "FoundEntity", "K", "Names", "Retrieved", "RetrievedFact"]

UNCOLLECTED = 5_000_000  # edges of replaced graphs that are still in memory, from which the collector is run


class Bot:
    """A graph that answers. It keeps no conversation, and threads may share it."""

    def __init__(self, model: Model) -> None:
        self._merged = model  # never changed, only replaced, so a turn sees one graph from start to end
        self._browser = Browser(model)
        self._edits = Edits(model.graph)  # those made since, which the next reader merges
        self._editing = threading.Lock()
        self._pending = False
        self._replaced = weakref.WeakSet[Graph]()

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
        return cls(
            Model.untrained(graph, settings, aliases, cached=True).with_examples(examples).with_selection(layout)
        )

    def save(self, out: File) -> None:
        """Write a model folder, with the graph as it now stands."""
        with staging(pathlib.Path(out)) as staged:
            save_model(self.model, pathlib.Path(out), staged)

    @property
    def model(self) -> Model:
        """The parts that answer, as they now stand. For the package's own tools: its shape is not public."""
        if self._pending:
            self._merge()
        return self._merged

    @property
    def graph_version(self) -> str:
        """A digest of the graph as it now stands. It changes with every edit."""
        return self.model.graph.version

    def add(self, facts: Iterable[Statement], entities: Mapping[str, str | Mapping[str, Any]] | None = None) -> None:
        """Add `(head, relation, tail)` facts, each perhaps with a source. They count from the next turn.

        An end is an id or a name, or else a new entity. `entities` gives new ids a name, or a dict of `name`, `type`
        and `aliases`.
        """
        described = {key: _described(key, value) for key, value in (entities or {}).items()}
        listed = list(facts)  # before the lock is taken, since a generator may ask this bot
        self._edit(lambda edits: edits.add(listed, described))

    def remove(self, facts: Iterable[Statement]) -> None:
        """Remove facts, from the next turn on. One that the graph lacks is passed over."""
        listed = list(facts)
        self._edit(lambda edits: edits.remove(listed))

    def walk(
        self, messages: Messages, k: int = 5, starts: Names = None, *, relations: Names = None, types: Names = None
    ) -> list[Path]:
        """The `k` best paths for the next turn. `starts`, ids or names, skips linking.

        A path walks only the given `relations`, and ends only in the given `types`.
        """
        check_count("k", k)
        model = self.model
        scope = Scope.of(model.graph, relations, types)
        walk = find_routes(model, history_of(messages), starts_of(model, starts), k, scope=scope)
        return [path_of(scope.graph, route, score) for route, score in walk.routes]

    def trace(self, messages: Messages, starts: Names = None) -> list[Step]:
        """The walker's attention at the start and after each hop, in the walk that `reply` takes.

        Each step's nodes sum to one.
        """
        model = self.model
        graph, flows = model.graph, trace_turn(model, history_of(messages), starts_of(model, starts))
        return [
            Step(
                {graph.ids[entity]: share for entity, share in sorted(flow.nodes.items(), key=lambda x: -x[1])},
                [path_of(graph, (edge,), share) for edge, share in sorted(flow.edges.items(), key=lambda x: -x[1])],
            )
            for flow in flows
        ]

    def reply(
        self,
        messages: Messages,
        starts: Names = None,
        *,
        relations: Names = None,
        types: Names = None,
        talk: bool = True,
        now: datetime | None = None,
    ) -> Answer:
        """The next turn, with the facts behind it. `starts`, `relations` and `types` are those of `walk`.

        `talk=False` skips the talker: the status, answers and paths are the same, and no answer is put into words.
        `now` is the day that "last month", ages and the present tense are reckoned from, and is today unless given.
        """
        model = self.model
        return answer_of(model.graph, _turn(model, messages, starts, relations, types, talk, now))

    def query(
        self, query: AnyQuery, *, relations: Names = None, types: Names = None, now: datetime | None = None
    ) -> Answer:
        """Run a query, given as plain values or as JSON text. The answer has its `table` and its `reading`.

        `relations` and `types` restrict it as they do a walk. `now` is the time of `"at": "now"` and of ages, and is
        the clock's unless given.
        """
        model = self.model
        graph, wording = model.graph, Wording(model.settings.wording, model.graph)
        return answer_query(graph, query, wording, Scope.of(graph, relations, types), now)

    @property
    def schema(self) -> dict[str, Any]:
        """The graph's types with their properties and links, counts, value kinds and examples, as plain values."""
        return self.model.graph.schema.as_json()

    def retrieve(
        self,
        messages: Messages,
        k: int = K,
        starts: Names = None,
        *,
        related: bool = True,
        relations: Names = None,
        types: Names = None,
        talk: bool = False,
        now: datetime | None = None,
    ) -> Retrieved:
        """Up to `k` facts behind the next turn, as sentences for a language model to read.

        There is one for each answer and then, with `related`, the walker's other paths. The rest is as in `reply`.
        """
        check_count("k", k)
        model = self.model
        return retrieved(model, _turn(model, messages, starts, relations, types, talk, now), k, related)

    def find_entities(self, name: str, limit: int = 10) -> list[FoundEntity]:
        """Up to `limit` entities, 100 at most, for an id or for a name that may be partial, unfinished or misspelt.

        The best match comes first. Among equal matches, and for an empty name, the best connected do.
        """
        return self._browsing().find_entities(name, limit)

    def entity_facts(self, entity: str, *, relations: Names = None, limit: int = 50, offset: int = 0) -> FactPage:
        """A page of the facts about one entity, given by id or name. Those of its rarest relations come first."""
        return self._browsing().entity_facts(entity, relations, limit, offset)

    def describe(self) -> Description:
        """The graph's size, and its commonest relations and types with their counts."""
        return self._browsing().describe()

    def prepare(self, conversations: Iterable[Messages]) -> None:
        """Encode in one batch what answering these conversations will need. It saves time and changes no answer."""
        self.model.walker.prepare([history_of(messages) for messages in conversations])

    def warm_up(self) -> None:
        """Do the one-off work of the first turn and the first search now, so that no user waits for it."""
        warm_up(self.model)
        for name in ("warming up", ""):
            self.find_entities(name, 1)

    def _edit(self, write: Callable[[Edits], None]) -> None:
        with self._editing:
            write(self._edits)
            if self._edits.pending and not self._pending:
                try:
                    self._merged.check_changeable()
                except WalktalkError:
                    self._edits = Edits(self._merged.graph)
                    raise
                self._pending = True

    def _merge(self) -> None:
        """Swap in the model with every edit so far. If that fails, the edits stay in the log."""
        with self._editing:
            if not self._pending:
                return
            old, model = self._merged, self._merged.after(self._edits.merged())
            self._merged, self._browser, self._edits = model, Browser(model), Edits(model.graph)
            self._pending = False
            if model is old:
                return
            weakref.finalize(old, old.graph.forget_schema)  # once the last turn on it has ended
            if collect := sum(len(graph.edge_tail) for graph in self._replaced) > UNCOLLECTED:
                self._replaced.clear()
            self._replaced.add(old.graph)
        if collect:  # a reference cycle may hold them, and Python's collector counts objects, not their sizes
            gc.collect()

    def _browsing(self) -> Browser:
        if self._pending:
            self._merge()
        return self._browser


def _turn(
    model: Model, messages: Messages, starts: Names, relations: Names, types: Names, talk: bool, now: datetime | None
) -> Outcome:
    scope = Scope.of(model.graph, relations, types)
    return take_turn(model, history_of(messages), starts_of(model, starts), talk, scope, now)


def _described(key: object, value: object) -> Described:
    fields: dict[str, Any] = dict(value) if isinstance(value, Mapping) else {"name": value}
    name, kind, aliases = fields.pop("name", ""), fields.pop("type", ""), fields.pop("aliases", ())
    aliases = tuple(aliases) if isinstance(aliases, list | tuple) else (aliases,)
    if fields or not key or not all(isinstance(text, str) for text in (key, name, kind, *aliases)):
        raise WalktalkError(f"the entity {key!r} needs a name, or a dict of name, type and aliases; not {value!r}")
    return Described(name, kind, aliases)
