"""A graph as read-only tools of the Model Context Protocol."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from walktalk.bot import Bot
from walktalk.errors import WalktalkError, needing
from walktalk.graph.scope import Scope
from walktalk.integrations.facts import K, Retrieved, Statement, retrieve, stated
from walktalk.read.dialogue import Message
from walktalk.read.dialogue.messages import MAX_CHARACTERS
from walktalk.talk.english import Wording

with needing("mcp"):
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import ToolAnnotations

LISTED = 200  # relations, and types, that describe a graph
INSTRUCTIONS = (
    "These tools look facts up in one knowledge graph. Start with `ask`. If its status is `unknown`, the graph may "
    "still hold what you need: read an entity's facts with `entity_facts`, and compare or count them yourself."
)

Search = Callable[[str, int], Sequence[Mapping[str, Any]]]  # entities for a name, up to a limit
Text = Annotated[str, Field(pattern=r"\S", max_length=MAX_CHARACTERS, coerce_numbers_to_str=True)]
Relations = Annotated[list[str] | None, Field(description="Use only these relations, as `describe_graph` spells them.")]


@dataclass(frozen=True)
class Entity:
    id: str
    name: str
    type: str | None


@dataclass(frozen=True)
class Entities:
    entities: list[Entity]


@dataclass(frozen=True)
class Facts:
    """`total` counts the facts on every page."""

    total: int
    facts: list[Statement]


@dataclass(frozen=True)
class Description:
    """The commonest relations with their numbers of facts, and types with their numbers of entities."""

    entities: int
    facts: int
    relations: dict[str, int]
    types: dict[str, int]


def server(bot: Bot, search: Search) -> MCPServer:
    made = MCPServer("walktalk", instructions=INSTRUCTIONS, version=version("walktalk"), log_level="WARNING")
    tools, hints = _Tools(bot, search), ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in (tools.ask, tools.find_entities, tools.entity_facts, tools.describe_graph):
        made.add_tool(_reporting(tool), description=inspect.getdoc(tool), annotations=hints, structured_output=True)
    return made


def _reporting(tool: Callable[..., Any]) -> Callable[..., Any]:
    """The client sees the message of a `ToolError` alone."""

    @functools.wraps(tool)
    def run(**arguments: Any) -> Any:
        try:
            return tool(**arguments)
        except WalktalkError as error:
            raise ToolError(str(error)) from error

    return run


class _Tools:
    def __init__(self, bot: Bot, search: Search) -> None:
        self._bot, self._graph, self._search = bot, bot.model.graph, search

    def ask(
        self,
        question: Annotated[Text, Field(description="In plain words, such as 'Who directed Ponyo?'.")],
        history: Annotated[
            list[Message] | None, Field(description="The earlier messages, if the question refers to them.")
        ] = None,
        starts: Annotated[
            list[str] | None, Field(description="Ids of the entities that it is about; say, after `ambiguous`.")
        ] = None,
        relations: Relations = None,
        types: Annotated[list[str] | None, Field(description="Answer only with entities of these types.")] = None,
        k: Annotated[int, Field(ge=1, le=1000, description="The most facts to return.")] = K,
        related: Annotated[bool, Field(description="Fill up to k with facts that are related, not answers.")] = True,
    ) -> Retrieved:
        """Answer a question from the knowledge graph, with the facts behind the answer.

        `status` is `answered`; `unknown` if it found no answer; `ambiguous` if several entities fit, and `reply` asks
        which; or `no_entity` if the question names nothing in the graph. Only facts with `is_answer` answer it.
        If `total` is more than those listed, ask again with a larger `k`. It cannot negate, compare or do arithmetic.
        """
        messages = [*(history or ()), Message(role="user", content=question)]
        return retrieve(self._bot, messages, k, related, relations, types, starts, talk=True)

    def find_entities(
        self,
        name: Annotated[Text, Field(max_length=1000, description="A name, which may be partial or misspelt.")],
        limit: Annotated[int, Field(ge=1, le=100, description="The most entities to return.")] = K,
    ) -> Entities:
        """Find the graph's entities by name, best match first, to get their ids."""
        return Entities([Entity(**entity) for entity in self._search(name, limit)])

    def entity_facts(
        self,
        entity: Annotated[Text, Field(description="An entity's id, or its exact name.")],
        relations: Relations = None,
        limit: Annotated[int, Field(ge=1, le=1000, description="The most facts to return.")] = 50,
        offset: Annotated[int, Field(ge=0, description="How many facts to skip, for the next page.")] = 0,
    ) -> Facts:
        """List the facts about one entity, a page at a time. A `~` before a relation marks one that points to it."""
        graph, wording = self._graph, Wording(self._bot.model.settings.wording)
        if not (found := graph.find(entity.strip())):
            near = [f"{one['name']!r} (id {one['id']!r})" for one in self._search(entity[:1000], 3)]
            raise WalktalkError(f"no entity has the id or name {entity!r}" + f"; try {' or '.join(near)}" * bool(near))
        if len(found) > 1:
            ids = ", ".join(repr(graph.ids[one]) for one in found[:K])
            raise WalktalkError(f"{len(found):,} entities are named {entity!r}; give an id, such as {ids}")
        edges, _ = graph.edges(np.array(found))
        edges = edges[Scope.of(graph, relations).walks(edges)]
        edges = edges[np.argsort(graph.edge_fanout[edges], kind="stable")]  # so that a long list hides no single fact
        return Facts(len(edges), [stated(graph, wording, [(edge,)]) for edge in edges[offset:][:limit].tolist()])

    def describe_graph(self) -> Description:
        """Say what the graph is about: its size, its relations and its types of entity."""
        graph, size = self._graph, self._graph.summary()
        facts = np.bincount(graph.edge_relation, minlength=2 * len(graph.relations))[::2]
        members = np.bincount(graph.type_of + 1, minlength=len(graph.types) + 1)[1:]
        relations, types = (
            {names[at]: int(counts[at]) for at in np.argsort(-counts, kind="stable")[:LISTED].tolist()}
            for names, counts in ((graph.relations, facts), (graph.types, members))
        )
        return Description(size["entities"], size["facts"], relations, types)
