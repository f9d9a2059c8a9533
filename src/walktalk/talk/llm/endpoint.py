"""A chat model behind an OpenAI-compatible endpoint."""

import os
import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field, ValidationError

from walktalk.read.dialogue import Message
from walktalk.talk.llm.chat import CUT_OFF, TIMED_OUT, ChatError, require
from walktalk.talk.llm.settings import KEY_VARIABLE, LlmSettings

if TYPE_CHECKING:
    from openai import OpenAI

MOST_BYTES = 1 << 20
_KEPT_HEADERS = {"accept", "authorization", "content-type", "user-agent"}


class _Said(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Said
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class EndpointChat:
    def __init__(self, settings: LlmSettings) -> None:
        require("openai", extra="llm")
        self._settings = settings
        self._lock = threading.Lock()
        self._client: OpenAI | None = None

    def complete(self, prompt: Sequence[Message]) -> str:
        try:
            choice = _Completion.model_validate_json(self._post(prompt)).choices[0]
        except ValidationError:
            raise ChatError("the endpoint's answer is not a chat completion") from None
        if choice.finish_reason == "length":
            raise ChatError(CUT_OFF.format(self._settings.max_tokens))
        if choice.finish_reason == "content_filter":
            raise ChatError("the endpoint filtered the reply")
        return choice.message.content or ""

    def _post(self, prompt: Sequence[Message]) -> bytes:
        """The answer's body. Errors are named but never quoted, because their text can repeat the key."""
        import openai

        settings, client = self._settings, self._connect()
        messages: list[Any] = [message.model_dump() for message in prompt]
        body, deadline = bytearray(), time.monotonic() + settings.timeout
        try:
            with client.chat.completions.with_streaming_response.create(
                model=settings.model,
                messages=messages,
                max_tokens=settings.max_tokens,
                temperature=0,
                extra_headers=_headers(client),
            ) as response:
                # The client's time-out is for each read, so a body that trickles in needs a deadline too.
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline:
                        raise ChatError(TIMED_OUT.format(settings.timeout))
                    if len(body) > MOST_BYTES:
                        raise ChatError(f"the endpoint's answer is longer than {MOST_BYTES:,} bytes")
        except openai.APITimeoutError:
            raise ChatError(TIMED_OUT.format(settings.timeout)) from None
        except openai.APIConnectionError:
            raise ChatError(f"could not reach {settings.base_url}") from None
        except openai.APIStatusError as error:
            hint = f"; check {KEY_VARIABLE}" if error.status_code in (401, 403) else ""
            raise ChatError(f"the endpoint answered HTTP {error.status_code}{hint}") from None
        return bytes(body)

    def _connect(self) -> "OpenAI":
        import openai

        with self._lock:
            if self._client is None:
                self._client = openai.OpenAI(
                    base_url=self._settings.base_url,
                    api_key="unused",  # or the client would read OPENAI_API_KEY; each request sets its own
                    timeout=self._settings.timeout,
                    max_retries=0,
                    http_client=openai.DefaultHttpxClient(follow_redirects=False),
                )
            return self._client


def _headers(client: "OpenAI") -> dict[str, Any]:
    """The key, and none of the headers that the client fills from OPENAI_* variables."""
    from openai import Omit

    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ChatError(f"{KEY_VARIABLE} holds characters that an HTTP header cannot")
    dropped = {name: Omit() for name in client.default_headers if name.lower() not in _KEPT_HEADERS}
    return {**dropped, "Authorization": f"Bearer {key}" if key else Omit()}
