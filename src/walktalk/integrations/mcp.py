"""A graph as read-only tools of the Model Context Protocol."""

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Annotated, Any

from pydantic import Field, SkipValidation
from pydantic_core import to_json, to_jsonable_python

from walktalk.answer import Alternative, Status, Table
from walktalk.bot import Bot, Description, FactPage, FoundEntity, K, RetrievedFact
from walktalk.errors import WalktalkError, needing
from walktalk.integrations.outline import outline
from walktalk.query import Query, parse
from walktalk.query.limits import MAX_ROWS
from walktalk.read.dialogue import Message
from walktalk.read.dialogue.messages import MAX_CHARACTERS

with needing("mcp"):
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import CallToolResult, TextContent, ToolAnnotations

INSTRUCTIONS = (
    "These tools read one knowledge graph or database. For an exact answer, call `schema` once and then `query`, which "
    "filters, counts, totals, groups and ranks. `ask` takes a simple question in plain words: check that its `reading` "
    "is what you meant. If it declines or misreads, the data may still have the answer, so write the query yourself. "
    "`find_entities` gives the exact spelling and the id of a name."
)
# Added to a query's error, for the mistakes that come of knowing SQL or MongoDB.
SHAPE_HINT = (
    'A query is {"of": TYPE, "where": CONDITION, "group": [VALUE], "show": [VALUE], "order": [VALUE], "limit": N}. '
    'A value is {"path": [PROPERTY, ...]}, perhaps with "aggregate". A condition is a value with one of is, is_not, '
    'one_of, above, below, at_least, at_most, between, contains, starts_with, ends_with or has; or {"all": [...]}, '
    '{"any": [...]} or {"not": ...}.'
)
NAME_HINT = (
    "`schema` lists each type's own properties; those of a related type need the link first in the path. A link is "
    "compared with a thing's name or id, which `find_entities` gives; to compare its key, go on to that column."
)
ROWS = 100  # that a tool returns by default

Text = Annotated[str, Field(pattern=r"\S", max_length=MAX_CHARACTERS, coerce_numbers_to_str=True)]
Relations = Annotated[list[str] | None, Field(description="Use only these relations, as `describe_graph` spells them.")]
MaxRows = Annotated[int, Field(ge=0, le=MAX_ROWS, description="The most rows to return. `table.total` counts all.")]


@dataclass(frozen=True)
class Entities:
    entities: list[FoundEntity]


@dataclass(frozen=True)
class Outline:
    types: list[dict[str, Any]]
    statements: list[dict[str, Any]]
    notes: list[str]


@dataclass(frozen=True)
class Queried:
    status: Status
    reply: str
    reading: str | None
    table: Table | None
    note: str | None


@dataclass(frozen=True)
class Asked(Queried):
    query: dict[str, Any] | None
    alternatives: list[Alternative]
    total: int
    facts: list[RetrievedFact]


class _Server(MCPServer):
    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **options: Any) -> Any:
        """The library drops unknown arguments, and with them a `where` or a `limit` that was put beside the query."""
        if name == "query" and (stray := sorted(arguments.keys() - {"query", "max_rows"})):
            raise ToolError(
                f"unknown argument {stray[0][:60]!r}: the arguments are `query` and `max_rows`, and all the fields of "
                'a query go inside the first, as in {"query": {"of": "film", "limit": 3}}'
            )
        return await super().call_tool(name, arguments, *rest, **options)


def server(bot: Bot) -> MCPServer:
    """An MCP server whose tools are the methods of `_Tools`. Their docstrings are what the client's model reads."""
    made = _Server("walktalk", instructions=INSTRUCTIONS, version=version("walktalk"), log_level="WARNING")
    tools, hints = _Tools(bot), ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in (tools.ask, tools.schema, tools.query, tools.find_entities, tools.entity_facts, tools.describe_graph):
        made.add_tool(_reporting(tool), description=inspect.getdoc(tool), annotations=hints, structured_output=True)
    return made


def _reporting(tool: Callable[..., Any]) -> Callable[..., Any]:
    """Turn a `WalktalkError` into a `ToolError`, the only kind whose message reaches the client.

    A result's text is compact JSON, where the library would give each cell of a table a line.
    """

    @functools.wraps(tool)
    def run(**arguments: Any) -> Any:
        try:
            result = tool(**arguments)
        except WalktalkError as error:
            raise ToolError(str(error)) from error
        text = TextContent(type="text", text=to_json(result).decode())
        return CallToolResult(content=[text], structured_content=to_jsonable_python(result))

    return run


@contextmanager
def _hinting(hint: str) -> Iterator[None]:
    try:
        yield
    except WalktalkError as error:
        raise WalktalkError(f"{error}\n{hint}") from error


def _cut(table: Table | None, max_rows: int) -> tuple[Table | None, str | None]:
    """A table's first rows, and a note if there are more."""
    if table is None or table.total <= max_rows:
        return table, None
    return replace(table, rows=table.rows[:max_rows]), (
        f"These are only the first {max_rows:,} of {table.total:,} rows. Let `query` count or total them, raise "
        '`max_rows`, or page with the query\'s "offset" and "limit" and "ties": false.'
    )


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
        max_rows: MaxRows = ROWS,
    ) -> Asked:
        """Answer a question in plain words, with its rows and the facts behind them.

        `status` is `answered`; `unknown` if it found no answer; `ambiguous` if several entities or readings fit, and
        `reply` asks which; or `no_entity` if the question names nothing in the graph. `reading` says how the question
        was understood, and `table` is the exact result of that. If it is not what you meant, change its `query`, or one
        of the `alternatives`, and run that with the `query` tool. `facts` are a sample: never count or total them.
        """
        messages = [*(history or ()), Message(role="user", content=question)]
        found = self._bot.retrieve(messages, k, starts, related=related, relations=relations, types=types, talk=True)
        table, note = _cut(found.table, max_rows)
        if found.status in ("unknown", "no_entity"):
            note = "The data may still have the answer: call `schema`, and write a `query`."
        return Asked(
            found.status,
            found.reply,
            found.reading,
            table,
            note,
            found.query,
            found.alternatives,
            found.total,
            found.facts,
        )

    def schema(
        self,
        types: Annotated[list[str] | None, Field(description="Describe only these types; by default, all.")] = None,
    ) -> Outline:
        """List the types of things and their properties, with kinds and examples. Call it before `query`.

        A query uses each `name`, not the `label`. A property of kind `link` leads to things of its `targets`, and one
        whose name starts with `~` is a link followed backwards. `many` means several values to a thing, and `owners`
        says how many things have a value, where not all do. `statements` has the qualifiers of facts. Heed each `note`.
        """
        return Outline(**outline(self._bot.schema, types))

    def query(
        self,
        # `parse` checks it, with errors that name the nearest valid fields.
        query: Annotated[SkipValidation[Query], Field(description="A query, in the names that `schema` gives.")],
        max_rows: MaxRows = ROWS,
    ) -> Queried:
        """Run an exact query: filter, count, total, group, rank, or ask yes or no. `reading` says it back in English.

        There are no joins. `of` names a type, and all else is reached from its things by a `path` of property names:
        [] is the thing itself, ["customer", "city"] follows a link and reads a value, and ["~customer"] follows a link
        backwards. A thing is compared by its name or id. With your schema's names in place of these:

        Look up: {"entities": "Acme", "show": [{"path": ["city"]}, {"path": ["owner", "phone"]}]}
        Filter and count: {"of": "order", "where": {"all": [{"path": ["customer"], "is": "Acme"},
          {"path": ["date"], "between": [2020, 2021]}]}, "show": {"aggregate": "count"}}
        Group: {"of": "order", "group": {"path": ["date"], "part": "year"},
          "show": [{"path": ["date"], "part": "year"}, {"aggregate": "sum", "path": ["price"]}]}
        Rank by a total for each thing: {"of": "customer", "limit": 3,
          "order": {"aggregate": "sum", "over": ["~customer"], "path": ["price"], "descending": true}}
        Those with none: {"of": "customer", "where": {"path": ["~customer"], "has": false}}
        Two conditions on the same related thing: {"of": "customer", "where": {"has": true, "path": [{"relation":
          "~customer", "where": {"all": [{"path": ["price"], "above": 9}, {"path": ["paid"], "is": false}]}}]}}
        Against a sub-query: {"of": "order", "where": {"path": ["price"],
          "above": {"query": {"of": "order", "show": {"aggregate": "average", "path": ["price"]}}}}}

        `limit` keeps ties unless "ties" is false. An error begins with the faulty field, and offers the nearest names.
        """
        with _hinting(SHAPE_HINT):
            parsed = parse(query)
        with _hinting(NAME_HINT):
            answer = self._bot.query(parsed)
        return Queried(answer.status, answer.text, answer.reading, *_cut(answer.table, max_rows))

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
