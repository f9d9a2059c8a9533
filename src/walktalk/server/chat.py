"""The routes of OpenAI's chat API."""

import asyncio
import re
import time
import uuid
from collections.abc import AsyncIterator, Iterator
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Response
from fastapi import Request as Http
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic_core import to_json

from walktalk.read.dialogue.messages import MAX_CHARACTERS, Message
from walktalk.read.dialogue.request import Request
from walktalk.server.schemas import EXAMPLE, Grounds, Now, Relations, Starts, Types, refusals
from walktalk.server.service import service_of
from walktalk.server.settings import MOST_ITEMS
from walktalk.server.wire import Json, JsonRoute

MODEL = "walktalk"
MOST_CHUNKS = 200

router = APIRouter(route_class=JsonRoute, tags=["OpenAI"])


class Part(BaseModel):
    """One part of a message's content. Only text is read."""

    type: str = "text"
    text: str | None = None


def _as_parts(content: object) -> object:
    return [{"text": content}] if isinstance(content, str) else [] if content is None else content


Parts = Annotated[list[Part], Field(max_length=MOST_ITEMS, fail_fast=True)]


class ChatMessage(BaseModel):
    role: Literal["user", "assistant", "system", "developer", "tool", "function"]
    content: Annotated[Parts, BeforeValidator(_as_parts, json_schema_input_type=str | Parts | None)] = []
    tool_calls: Any = None


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class Chat(BaseModel, coerce_numbers_to_str=True):
    """A request for a chat completion. Other parameters are accepted and ignored."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"model": MODEL, **EXAMPLE}]})

    model: str | None = Field(None, max_length=1000, description="Any name will do.")
    messages: list[ChatMessage] = Field(min_length=1, max_length=MOST_ITEMS, fail_fast=True)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    starts: Starts = None
    relations: Relations = None
    types: Types = None
    now: Now = None

    def request(self) -> Request:
        """What the user and the assistant said to each other. Of a very long message, the end."""
        said = []
        for message in self.messages:
            text = "\n".join(part.text for part in message.content if part.text)[-MAX_CHARACTERS:]
            if message.role == "user" or (message.role == "assistant" and text and not message.tool_calls):
                said.append(Message(role=message.role, content=text))
        return Request(messages=said, starts=self.starts, relations=self.relations, types=self.types, now=self.now)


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
    walktalk: Grounds


class Model(BaseModel):
    id: str
    object: Literal["model"]
    created: int
    owned_by: str


class Models(BaseModel):
    object: Literal["list"]
    data: list[Model]


class Problem(BaseModel):
    message: str
    type: str
    param: str | None
    code: str | None


class OpenAIError(BaseModel):
    error: Problem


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


@router.post(
    "/v1/chat/completions",
    response_model=Completion,
    responses=refusals(OpenAIError, 401, 413, 503)
    | {200: {"content": {"text/event-stream": {}}}, "4XX": {"model": OpenAIError, "description": "The body is wrong."}},
)
async def complete(chat: Chat, http: Http) -> Response:
    """The reply of `/v1/reply`. Its evidence is in `walktalk`, which a stream has in the chunk that finishes it."""
    service, request = service_of(http), chat.request()
    answer = await service.pool.run(http, lambda: service.answer(request, talk=True))
    text, grounds = answer["reply"], {name: answer[name] for name in Grounds.model_fields if name in answer}
    read, written = sum(len(message.content.split()) for message in request.messages), len(text.split())
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": chat.model or MODEL}
    if chat.stream:
        chunks = _chunks(text, grounds, usage if chat.stream_options and chat.stream_options.include_usage else None)
        headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        return StreamingResponse(_events(head, chunks), media_type="text/event-stream", headers=headers)
    choice = _choice("stop", message={"role": "assistant", "content": text, "refusal": None})
    return Json({**head, "object": "chat.completion", **choice, "usage": usage, "walktalk": grounds})


def _choice(finish: str | None, **content: object) -> dict[str, object]:
    return {"choices": [{"index": 0, **content, "logprobs": None, "finish_reason": finish}]}


def _chunks(text: str, grounds: object, usage: object) -> Iterator[dict[str, object]]:
    """Cut a finished reply into a stream's chunks, so that streaming holds no thread and no place in the queue."""
    counted = {"usage": None} if usage else {}
    yield _choice(None, delta={"role": "assistant", "content": ""}) | counted
    for word in re.split(r"(?= )", text, maxsplit=MOST_CHUNKS):
        yield _choice(None, delta={"content": word}) | counted
    yield _choice("stop", delta={}) | counted | {"walktalk": grounds}
    if usage:
        yield {"choices": [], "usage": usage}


async def _events(head: dict[str, object], chunks: Iterator[dict[str, object]]) -> AsyncIterator[bytes]:
    for chunk in chunks:
        yield b"data: %b\n\n" % to_json({**head, "object": "chat.completion.chunk", **chunk}, ensure_ascii=True)
        await asyncio.sleep(0)  # lets a closed connection be noticed
    yield b"data: [DONE]\n\n"
