"""The bodies of the HTTP API. Those of responses only describe: `Answer.as_json` makes them."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from walktalk.answer import Entity, Status
from walktalk.read.dialogue import Message
from walktalk.read.dialogue.request import Request
from walktalk.server.settings import MOST_BYTES, MOST_ITEMS

EXAMPLE: dict[str, Any] = {"messages": [{"role": "user", "content": "Who directed Ponyo?"}]}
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
Triple = Annotated[list[str], Field(min_length=3, max_length=3, description="Head, relation and tail.")]
Sources = Annotated[list[list[str]], Field(description="The sources of each fact, if the graph has a source column.")]


class Turn(Request):
    """A conversation so far. Its last 40 messages count."""

    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    messages: list[Message] = Field(max_length=MOST_ITEMS)
    starts: Starts = None
    relations: Relations = None
    types: Types = None
    id: Any = Field(None, description="Any JSON value. The answer repeats it.")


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
    confidence: float | None = Field(
        description="For a specific question, the probability that its best answer is right."
    )
    graph_version: str = Field(description="A digest of the graph that answered.")


class Grounds(AnswerFields):
    """An answer with the facts behind its reply."""

    evidence: list[Triple] = Field(description="The facts that the reply rests on.")
    sources: Sources = []


class Walk(AnswerFields):
    id: Any
    paths: list[Path] = Field(description="The ranking, until 25 different entities end a path.")


class Reply(Walk, Grounds):
    reply: str


class Found(BaseModel):
    id: str
    name: str
    type: str | None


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
