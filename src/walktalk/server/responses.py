"""The route of OpenAI's Responses API."""

import time
import uuid
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from fastapi import Request as Http
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import to_json

from walktalk.server.compatible import (
    MODEL,
    OUTCOMES,
    Content,
    Extra,
    Options,
    Role,
    Said,
    Written,
    event_stream,
    text_of,
    write_reply,
)
from walktalk.server.settings import MOST_ITEMS
from walktalk.server.wire import Json, JsonRoute

# To pass over what refers to a stored message would answer a follow-up without what it follows.
NOT_STORED = "the server stores no conversation; send the earlier messages themselves in `input`"

router = APIRouter(route_class=JsonRoute, tags=["OpenAI"])


class InputItem(BaseModel):
    """A message. Items of other types, such as tool calls, are passed over."""

    type: str | None = "message"
    role: Role | None = None
    content: Content = []

    @model_validator(mode="after")
    def _is_whole(self) -> "InputItem":
        if self.type == "item_reference":
            raise ValueError(NOT_STORED)
        if self.type in ("message", None) and self.role is None:
            raise ValueError("a message needs a role")
        return self


def _as_items(given: object) -> object:
    return [{"role": "user", "content": given}] if isinstance(given, str) else given


def _not_stored(given: object) -> None:
    if given:
        raise ValueError(NOT_STORED)


Items = Annotated[list[InputItem], Field(min_length=1, max_length=MOST_ITEMS, fail_fast=True)]
Stored = Annotated[Any, AfterValidator(_not_stored), Field(description="Refused: the server stores no conversation.")]


class ResponseRequest(Options):
    """A request for a response. Other parameters are accepted and ignored."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"model": MODEL, "input": "Who directed Ponyo?"}]})

    input: Annotated[Items, BeforeValidator(_as_items, json_schema_input_type=str | Items)]
    previous_response_id: Stored = None
    conversation: Stored = None

    def said(self) -> Iterator[Said]:
        """What the user and the assistant said to each other."""
        for item in self.input:
            text = text_of(item.content)
            if item.role == "user" or (item.role == "assistant" and text):
                yield item.role, text


class OutputText(BaseModel):
    type: Literal["output_text"]
    text: str = Field(description="The reply in Markdown, with a table if it has several rows.")


class OutputMessage(BaseModel):
    id: str
    type: Literal["message"]
    role: Literal["assistant"]
    status: Literal["completed"]
    content: list[OutputText]


class ResponseUsage(BaseModel):
    """The counts are of words, since no tokenizer is involved."""

    input_tokens: int
    output_tokens: int
    total_tokens: int


class ModelResponse(BaseModel):
    id: str
    object: Literal["response"]
    created_at: int
    model: str
    status: Literal["completed"]
    output: list[OutputMessage]
    usage: ResponseUsage
    walktalk: Extra


@router.post("/v1/responses", response_model=ModelResponse, responses=OUTCOMES)
async def respond(request: ResponseRequest, http: Http) -> Response:
    """The reply of `/v1/reply`, in Markdown. Its evidence is in `walktalk`, which a stream has in its last event."""
    written = await write_reply(http, list(request.said()), request)
    response = _response(request.model or MODEL, written)
    if not request.stream:
        return Json(response)
    return event_stream(
        b"event: %b\ndata: %b"
        % (kind.encode(), to_json({"type": kind, "sequence_number": number, **fields}, ensure_ascii=True))
        for number, (kind, fields) in enumerate(_events(response, written))
    )


def _response(model: str, written: Written) -> dict[str, Any]:
    part = {"type": "output_text", "text": written.markdown, "annotations": [], "logprobs": []}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "status": "completed"}
    return {
        "id": f"resp_{uuid.uuid4().hex}",
        "object": "response",
        "created_at": int(time.time()),
        "model": model,
        "status": "completed",
        "error": None,
        "incomplete_details": None,
        "output": [message | {"content": [part]}],
        "parallel_tool_calls": False,
        "tool_choice": "none",
        "tools": [],
        "store": False,
        "usage": {
            "input_tokens": written.words_read,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": written.words_written,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": written.words_read + written.words_written,
        },
        "walktalk": written.extra,
    }


def _events(response: dict[str, Any], written: Written) -> Iterator[tuple[str, dict[str, Any]]]:
    """The events that build a finished response up, each as its type and its fields."""
    [message] = response["output"]
    [part] = message["content"]
    place = {"item_id": message["id"], "output_index": 0, "content_index": 0}
    begun: dict[str, Any] = response | {"status": "in_progress", "output": [], "usage": None, "walktalk": None}
    yield "response.created", {"response": begun}
    yield "response.in_progress", {"response": begun}
    yield "response.output_item.added", {"output_index": 0, "item": message | {"status": "in_progress", "content": []}}
    yield "response.content_part.added", place | {"part": part | {"text": ""}}
    for piece in written.pieces():
        yield "response.output_text.delta", place | {"delta": piece, "logprobs": []}
    yield "response.output_text.done", place | {"text": part["text"], "logprobs": []}
    yield "response.content_part.done", place | {"part": part}
    yield "response.output_item.done", {"output_index": 0, "item": message}
    yield "response.completed", {"response": response}
