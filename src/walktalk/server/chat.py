"""The routes of OpenAI's chat API."""

import time
import uuid
from collections.abc import Iterator
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Response
from fastapi import Request as Http
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json

from walktalk.read.dialogue.messages import Message
from walktalk.server.compatible import (
    MODEL,
    OUTCOMES,
    Content,
    Extra,
    OpenAIError,
    Options,
    Role,
    Said,
    Written,
    event_stream,
    text_of,
    write_reply,
)
from walktalk.server.schemas import EXAMPLE, refusals
from walktalk.server.service import service_of
from walktalk.server.settings import MOST_ITEMS
from walktalk.server.wire import Json, JsonRoute

router = APIRouter(route_class=JsonRoute, tags=["OpenAI"])


class ChatMessage(BaseModel):
    role: Role
    content: Content = []
    tool_calls: Any = None


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class Chat(Options):
    """A request for a chat completion. Other parameters are accepted and ignored."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"model": MODEL, **EXAMPLE}]})

    messages: list[ChatMessage] = Field(min_length=1, max_length=MOST_ITEMS, fail_fast=True)
    stream_options: StreamOptions | None = None

    def said(self) -> Iterator[Said]:
        """What the user and the assistant said to each other."""
        for message in self.messages:
            text = text_of(message.content)
            if message.role == "user" or (message.role == "assistant" and text and not message.tool_calls):
                yield message.role, text


class Choice(BaseModel):
    index: int
    message: Message
    finish_reason: Literal["stop"]


class Usage(BaseModel):
    """The counts are of words, since no tokenizer is involved."""

    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class Completion(BaseModel):
    id: str
    object: Literal["chat.completion"]
    created: int
    model: str
    choices: list[Choice]
    usage: Usage
    walktalk: Extra


class Model(BaseModel):
    id: str
    object: Literal["model"]
    created: int
    owned_by: str


class Models(BaseModel):
    object: Literal["list"]
    data: list[Model]


@router.get("/v1/models", response_model=Models, responses=refusals(OpenAIError, 401))
async def models(http: Http) -> Response:
    """List the one model, `walktalk`."""
    return Json({"object": "list", "data": [_model(http)]})


@router.get(
    "/v1/models/{name}",
    response_model=Model,
    responses={"4XX": {"model": OpenAIError, "description": "There is no such model, or the API key is missing."}},
)
async def model(name: str, http: Http) -> Response:
    """The model by its name, which is `walktalk`."""
    if name != MODEL:
        raise HTTPException(404, f"there is no such model; the one here is {MODEL}")
    return Json(_model(http))


def _model(http: Http) -> dict[str, object]:
    return {"id": MODEL, "object": "model", "created": service_of(http).live.now.since, "owned_by": MODEL}


@router.post("/v1/chat/completions", response_model=Completion, responses=OUTCOMES)
async def complete(chat: Chat, http: Http) -> Response:
    """The reply of `/v1/reply`, in Markdown. Its evidence is in `walktalk`, which a stream has in its closing chunk."""
    written = await write_reply(http, list(chat.said()), chat)
    read, wrote = written.words_read, written.words_written
    usage = {"prompt_tokens": read, "completion_tokens": wrote, "total_tokens": read + wrote}
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": chat.model or MODEL}
    if chat.stream:
        chunks = _chunks(written, usage if chat.stream_options and chat.stream_options.include_usage else None)
        return event_stream(_events(head, chunks))
    choice = _choice("stop", message={"role": "assistant", "content": written.markdown, "refusal": None})
    return Json({**head, "object": "chat.completion", **choice, "usage": usage, "walktalk": written.extra})


def _choice(finish: str | None, **content: object) -> dict[str, object]:
    return {"choices": [{"index": 0, **content, "logprobs": None, "finish_reason": finish}]}


def _chunks(written: Written, usage: object) -> Iterator[dict[str, object]]:
    counted = {"usage": None} if usage else {}
    yield _choice(None, delta={"role": "assistant", "content": ""}) | counted
    for piece in written.pieces():
        yield _choice(None, delta={"content": piece}) | counted
    yield _choice("stop", delta={}) | counted | {"walktalk": written.extra}
    if usage:
        yield {"choices": [], "usage": usage}


def _events(head: dict[str, object], chunks: Iterator[dict[str, object]]) -> Iterator[bytes]:
    for chunk in chunks:
        yield b"data: " + to_json({**head, "object": "chat.completion.chunk", **chunk}, ensure_ascii=True)
    yield b"data: [DONE]"
