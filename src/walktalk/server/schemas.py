"""The bodies of the HTTP API. Those of responses only describe: `Answer.as_json` makes them."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, SkipValidation

from walktalk.answer import Alternative, Cell, Entity, Status
from walktalk.query import Query
from walktalk.read.dialogue import Message
from walktalk.read.dialogue.request import Request
from walktalk.server.settings import MOST_BYTES, MOST_ITEMS

EXAMPLE: dict[str, Any] = {"messages": [{"role": "user", "content": "Who directed Ponyo?"}]}
QUERY_EXAMPLE: dict[str, Any] = {"of": "film", "where": {"path": ["directed by"], "is": "Hayao Miyazaki"}}
REFUSALS = {
    400: "The body is not valid JSON.",
    401: "The server has an API key, and the request lacks it.",
    413: f"The body has over {MOST_BYTES:,} bytes, or a list in it over {MOST_ITEMS:,} items.",
    422: "A field is wrong, or names something that the graph lacks.",
    503: "The queue is full, or the model's files are being replaced. `Retry-After` says when to try again.",
}

Names = Annotated[list[str], Field(max_length=MOST_ITEMS)]
Starts = Annotated[Names | None, Field(description="Ids or names to walk from, in place of linking.")]
Relations = Annotated[Names | None, Field(description="The only relations to walk: both ways, unless with `~`.")]
Types = Annotated[Names | None, Field(description="The only types to end in.")]
Now = Annotated[
    datetime | None, Field(description="What ages and words such as `now` are reckoned from. By default, the clock.")
]
Triple = Annotated[list[str], Field(min_length=3, max_length=3, description="Head, relation and tail.")]
Sources = Annotated[list[list[str]], Field(description="The sources of each fact, if the graph has a source column.")]


class Turn(Request):
    """A conversation so far. Its last 40 messages count."""

    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    messages: list[Message] = Field(max_length=MOST_ITEMS)
    starts: Starts = None
    relations: Relations = None
    types: Types = None
    now: Now = None
    id: Any = Field(None, description="Any JSON value. The answer repeats it.")


class QueryRequest(BaseModel):
    """A query, and the part of the graph that it may use."""

    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"query": QUERY_EXAMPLE}]})

    query: SkipValidation[Query]  # `Bot.query` checks it, with errors that name the nearest valid fields
    relations: Relations = None
    types: Types = None
    now: Now = None
    id: Any = Field(None, description="Any JSON value. The answer repeats it.")


class Table(BaseModel):
    columns: list[str]
    rows: list[list[Cell]] = Field(description="At most 10,000. A count is [[12]], and a yes is [[true]].")
    total: int = Field(description="How many rows there are, listed or not.")


class Path(BaseModel):
    triples: list[Triple] = Field(description="In walking order. `~` marks a fact walked backwards.")
    ids: list[str] = Field(description="The ids of its entities, in order.")
    score: float
    sources: Sources = []


class AnswerFields(BaseModel):
    """What every answer has, with or without a reply."""

    status: Status
    answers: list[Entity]
    total: int = Field(description="How many answers there are, listed or not.")
    confidence: float | None = Field(description="For a question, the probability that its best reading is right.")
    alternatives: list[Alternative] = Field(description="The next likeliest readings. `/v1/query` runs their queries.")
    graph_version: str = Field(description="A digest of the graph that answered.")
    table: Table | None = Field(description="The rows of an answered question or query.")
    query: dict[str, Any] | None = Field(description="The query that was run.")
    reading: str | None = Field(description="That query in one line of English.")


class Grounds(AnswerFields):
    """An answer with the facts behind its reply."""

    evidence: list[Triple] = Field(description="The facts that the reply rests on.")
    sources: Sources = []
    sampled: bool = Field(False, description="True if more facts lie behind the answer than `evidence` lists.")


class Walk(AnswerFields):
    id: Any
    paths: list[Path] = Field(description="The ranking, until 25 different entities end a path.")


class Reply(Walk, Grounds):
    reply: str


class Property(BaseModel):
    """A relation as the members of one type have it, or a qualifier of a relation's facts."""

    name: str = Field(description="As a query's path spells it. `~` marks a link that leads to this type.")
    label: str
    kind: str = Field(description="link, number, year, date, duration, truth or text.")
    unit: str
    backwards: bool
    targets: list[str] = Field(description="The types that a link leads to.")
    facts: int
    owners: int = Field(description="How many members have it.")
    distinct: int
    many: bool = Field(description="Whether a member can have several.")
    examples: list[Cell]
    walked: bool = Field(description="False for a key or name column, which only a query reads.")
    qualifiers: list[str]
    note: str
    doubt: str


class EntityType(BaseModel):
    name: str
    label: str
    count: int
    induced: bool = Field(description="Worked out from the relations, since the source names no type.")
    examples: list[str]
    properties: list[Property]


class Statements(BaseModel):
    """The facts about one relation's facts. `start` and `end` name the qualifiers that say when a fact holds."""

    relation: str
    qualifiers: list[Property]
    start: str | None
    end: str | None


class Schema(BaseModel):
    types: list[EntityType]
    statements: list[Statements]
    notes: list[str] = Field(description="What was assumed or left out in reading the values.")


class Found(BaseModel):
    id: str
    name: str
    type: str | None
    detail: str | None = Field(description="A type or a fact that tells it from the others of its name in the list.")


class Entities(BaseModel):
    entities: list[Found]


class Suggestions(BaseModel):
    questions: list[str]


class Health(BaseModel):
    status: str


class Error(BaseModel):
    id: Any
    error: str


def refusals(shape: type[BaseModel], *statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's error responses for the OpenAPI spec: these statuses, or else all, each with a body of this shape."""
    return {status: {"model": shape, "description": REFUSALS[status]} for status in statuses or REFUSALS}
