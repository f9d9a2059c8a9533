"""A graph as read-only tools of the Model Context Protocol."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Annotated, Any

from pydantic import Field

from walktalk.bot import Bot, Description, FactPage, FoundEntity, K, Retrieved
from walktalk.errors import WalktalkError, needing
from walktalk.read.dialogue import Message
from walktalk.read.dialogue.messages import MAX_CHARACTERS

with needing("mcp"):
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import ToolAnnotations

INSTRUCTIONS = (
    "These tools look facts up in one knowledge graph. Start with `ask`. If its status is `unknown`, the graph may "
    "still hold what you need: read an entity's facts with `entity_facts`, and compare or count them yourself."
)

Text = Annotated[str, Field(pattern=r"\S", max_length=MAX_CHARACTERS, coerce_numbers_to_str=True)]
Relations = Annotated[list[str] | None, Field(description="Use only these relations, as `describe_graph` spells them.")]


@dataclass(frozen=True)
class Entities:
    entities: list[FoundEntity]


def server(bot: Bot) -> MCPServer:
    """An MCP server whose tools are the methods of `_Tools`. Their docstrings are what the client's model reads."""
    made = MCPServer("walktalk", instructions=INSTRUCTIONS, version=version("walktalk"), log_level="WARNING")
    tools, hints = _Tools(bot), ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in (tools.ask, tools.find_entities, tools.entity_facts, tools.describe_graph):
        made.add_tool(_reporting(tool), description=inspect.getdoc(tool), annotations=hints, structured_output=True)
    return made


def _reporting(tool: Callable[..., Any]) -> Callable[..., Any]:
    """Turn a `WalktalkError` into a `ToolError`, the only kind whose message reaches the client."""

    @functools.wraps(tool)
    def run(**arguments: Any) -> Any:
        try:
            return tool(**arguments)
        except WalktalkError as error:
            raise ToolError(str(error)) from error

    return run


class _Tools:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot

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
        return self._bot.retrieve(messages, k, starts, related=related, relations=relations, types=types, talk=True)

    def find_entities(
        self,
        name: Annotated[Text, Field(max_length=1000, description="A name, which may be partial or misspelt.")],
        limit: Annotated[int, Field(ge=1, le=100, description="The most entities to return.")] = K,
    ) -> Entities:
        """Find the graph's entities by name, best match first, to get their ids."""
        return Entities(self._bot.find_entities(name, limit))

    def entity_facts(
        self,
        entity: Annotated[Text, Field(description="An entity's id, or its exact name.")],
        relations: Relations = None,
        limit: Annotated[int, Field(ge=1, le=1000, description="The most facts to return.")] = 50,
        offset: Annotated[int, Field(ge=0, description="How many facts to skip, for the next page.")] = 0,
    ) -> FactPage:
        """List the facts about one entity, a page at a time. A `~` before a relation marks one that points to it."""
        return self._bot.entity_facts(entity, relations=relations, limit=limit, offset=offset)

    def describe_graph(self) -> Description:
        """Say what the graph is about: its size, its relations and its types of entity."""
        return self._bot.describe()
