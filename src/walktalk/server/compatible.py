"""What OpenAI's two APIs share: their messages, their errors, and the turn that answers either."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import Request as Http
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, BeforeValidator, Field

from walktalk.answer import Answer, Table
from walktalk.read.dialogue.messages import MAX_CHARACTERS, Message
from walktalk.read.dialogue.request import Request
from walktalk.server.markdown import as_markdown, as_said
from walktalk.server.schemas import Grounds, Now, Relations, Starts, Types, refusals
from walktalk.server.service import Service, service_of
from walktalk.server.settings import MOST_BYTES, MOST_BYTES_WITH_ATTACHMENTS, MOST_ITEMS
from walktalk.server.tasks import is_task, reply_to_task

MODEL = "walktalk"
MOST_CHUNKS = 200

Role = Literal["user", "assistant", "system", "developer", "tool", "function"]
Said = tuple[Literal["user", "assistant"], str]


class Part(BaseModel):
    """One part of a message's content. Only text is read."""

    type: str = "text"
    text: str | None = None


def _as_parts(content: object) -> object:
    return [{"text": content}] if isinstance(content, str) else [] if content is None else content


Parts = Annotated[list[Part], Field(max_length=MOST_ITEMS, fail_fast=True)]
Content = Annotated[Parts, BeforeValidator(_as_parts, json_schema_input_type=str | Parts | None)]


def text_of(content: Sequence[Part]) -> str:
    return "\n".join(part.text for part in content if part.text)


class Options(BaseModel, coerce_numbers_to_str=True):
    """The fields of a request to either API, beside its messages."""

    model: str | None = Field(None, max_length=1000, description="Any name will do.")
    stream: bool | None = None
    starts: Starts = None
    relations: Relations = None
    types: Types = None
    now: Now = None


class Extra(Grounds):
    """The field `walktalk` of a response."""

    reply: str = Field(description="The reply as plain text, with no table and no Markdown escapes.")


class Problem(BaseModel):
    message: str
    type: str
    param: str | None
    code: str | None


class OpenAIError(BaseModel):
    error: Problem


_TOO_LARGE = (
    f"The body has over {MOST_BYTES_WITH_ATTACHMENTS:,} bytes, or over {MOST_BYTES:,} without its attachments, "
    f"or a list in it has over {MOST_ITEMS:,} items."
)
OUTCOMES: dict[int | str, dict[str, Any]] = refusals(OpenAIError, 401, 503) | {
    200: {"content": {"text/event-stream": {}}},
    413: {"model": OpenAIError, "description": _TOO_LARGE},
    "4XX": {"model": OpenAIError, "description": "The body is wrong."},
}


@dataclass(frozen=True)
class Written:
    """A finished reply. Its usage is counted in words, since no tokenizer is involved."""

    markdown: str
    extra: dict[str, Any]
    words_read: int

    @property
    def words_written(self) -> int:
        return len(self.markdown.split())

    def pieces(self) -> list[str]:
        """The reply cut up for a stream, which so holds no thread and no place in the queue."""
        return re.split(r"(?= )", self.markdown, maxsplit=MOST_CHUNKS)


async def write_reply(http: Http, said: Sequence[Said], options: Options) -> Written:
    service = service_of(http)
    return await service.pool.run(http, lambda: _written(service, said, options))


def _written(service: Service, said: Sequence[Said], options: Options) -> Written:
    messages = [  # of a very long message, the end
        Message(role=role, content=(text if role == "user" else as_said(text))[-MAX_CHARACTERS:]) for role, text in said
    ]
    if said and said[-1][0] == "user" and is_task(prompt := said[-1][1]):
        markdown = reply_to_task(prompt)
        answer = Answer(
            markdown, "no_entity", [], 0, [], [], graph_version=service.live.now.bot.graph_version
        ).as_json()
    else:
        limits = options.model_dump(include={"starts", "relations", "types", "now"})
        answer = service.answer(Request(messages=messages, **limits), talk=True, paths=False)
        markdown = as_markdown(answer["reply"], answer["table"] and Table(**answer["table"]))
    extra = {name: answer[name] for name in Extra.model_fields if name in answer}
    return Written(markdown, extra, sum(len(message.content.split()) for message in messages))


def event_stream(events: Iterable[bytes]) -> StreamingResponse:
    async def body() -> AsyncIterator[bytes]:
        for event in events:
            yield event + b"\n\n"
            await asyncio.sleep(0)  # lets a closed connection be noticed

    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingResponse(body(), media_type="text/event-stream", headers=headers)
