"""A chat model behind an OpenAI-compatible endpoint."""

import logging
import os
import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field, ValidationError

from walktalk.read.dialogue import Message
from walktalk.talk.llm.chat import CUT_OFF, TIMED_OUT, ChatError, require
from walktalk.talk.llm.refusal import accepted_instead, quotable, reason_in
from walktalk.talk.llm.settings import KEY_VARIABLE, LlmSettings, Parameter

if TYPE_CHECKING:
    from openai import OpenAI

MOST_BYTES = 1 << 20
_KEPT_HEADERS = {"accept", "authorization", "content-type", "user-agent"}
_USUAL_PARAMETERS: tuple[Parameter, ...] = ("max_tokens", "temperature")
_REAL_STATUS = "walktalk_status"

logger = logging.getLogger(__name__)


class _ReplyMessage(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _ReplyMessage
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class EndpointChat:
    """Asks `/chat/completions` for each reply, and remembers which optional parameters the endpoint accepts."""

    def __init__(self, settings: LlmSettings) -> None:
        require("openai", extra="llm")
        self._settings = settings
        self._lock = threading.Lock()
        self._client: OpenAI | None = None
        self._parameters = _USUAL_PARAMETERS if settings.send is None else settings.send

    def complete(self, prompt: Sequence[Message]) -> str:
        body, sent = self._request(prompt)
        try:
            choice = _Completion.model_validate_json(body).choices[0]
        except ValidationError:
            raise ChatError(f"the endpoint's answer is not a chat completion{_quoted(reason_in(body))}") from None
        if choice.finish_reason == "length":
            if _has_limit(sent):
                raise ChatError(CUT_OFF.format(self._settings.max_tokens))
            raise ChatError("the reply was cut off at the endpoint's own limit")
        if choice.finish_reason == "content_filter":
            raise ChatError("the endpoint filtered the reply")
        return choice.message.content or ""

    def _request(self, prompt: Sequence[Message]) -> tuple[bytes, tuple[Parameter, ...]]:
        """The body of a successful answer, and the parameters that were sent for it.

        Unless `send` fixes the parameters, a request that is refused for one of them is repeated without it.
        """
        client, parameters = self._connect(), self._parameters
        deadline = time.monotonic() + self._settings.timeout
        while True:
            status, body = self._post(client, prompt, parameters, deadline)
            if 200 <= status < 300:
                self._remember(parameters)
                return body, parameters
            reason = reason_in(body)
            adaptable = self._settings.send is None and status in (400, 422)
            instead = accepted_instead(parameters, reason) if adaptable else parameters
            if instead == parameters:
                hint = f" (check {KEY_VARIABLE})" if status in (401, 403) else ""
                raise ChatError(f"the endpoint answered HTTP {status}{hint}{_quoted(reason)}")
            parameters = instead

    def _remember(self, parameters: tuple[Parameter, ...]) -> None:
        """Start later requests from the parameters that worked."""
        with self._lock:
            if _has_limit(self._parameters) and not _has_limit(parameters):
                logger.warning("the endpoint accepts no limit on a reply's length, so max_tokens does not apply")
            self._parameters = parameters

    def _post(
        self, client: "OpenAI", prompt: Sequence[Message], parameters: Sequence[Parameter], deadline: float
    ) -> tuple[int, bytes]:
        """One request's HTTP status and body. The client's own errors are never quoted, as they can repeat the key."""
        import openai

        settings, body = self._settings, bytearray()
        if (time_left := deadline - time.monotonic()) <= 0:
            raise ChatError(TIMED_OUT.format(settings.timeout))
        messages: list[Any] = [message.model_dump() for message in prompt]
        try:
            with client.chat.completions.with_streaming_response.create(
                model=settings.model,
                messages=messages,
                extra_body={name: 0 if name == "temperature" else settings.max_tokens for name in parameters},
                extra_headers=_headers(client),
                timeout=time_left,
            ) as response:
                # The client's time-out is for each read, so a body that trickles in needs a deadline too.
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline:
                        raise ChatError(TIMED_OUT.format(settings.timeout))
                    if len(body) > MOST_BYTES:
                        raise ChatError(f"the endpoint's answer is longer than {MOST_BYTES:,} bytes")
                return response.http_response.extensions[_REAL_STATUS], bytes(body)
        except openai.APITimeoutError:
            raise ChatError(TIMED_OUT.format(settings.timeout)) from None
        except openai.APIConnectionError:
            raise ChatError(f"could not reach {settings.base_url}") from None

    def _connect(self) -> "OpenAI":
        """The client, made at the first reply because importing it is slow."""
        import openai

        with self._lock:
            if self._client is None:
                self._client = openai.OpenAI(
                    base_url=self._settings.base_url,
                    api_key="unused",  # or the client would read OPENAI_API_KEY; each request sets its own
                    max_retries=0,
                    http_client=openai.DefaultHttpxClient(
                        follow_redirects=False, event_hooks={"response": [_set_status_aside]}
                    ),
                )
            return self._client


def _set_status_aside(response: Any) -> None:
    """Show the client every response as a success. It would read an error's body with no limit on size or time."""
    response.extensions = {**response.extensions, _REAL_STATUS: response.status_code}
    response.status_code = 200


def _has_limit(parameters: Sequence[Parameter]) -> bool:
    return "max_tokens" in parameters or "max_completion_tokens" in parameters


def _quoted(reason: str) -> str:
    """The endpoint's reason as the end of a warning, or nothing if it gave none."""
    text = quotable(reason, _key())
    return f": {text}" if text else ""


def _key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def _headers(client: "OpenAI") -> dict[str, Any]:
    """The key, and none of the headers that the client fills from OPENAI_* variables."""
    from openai import Omit

    key = _key()
    if not (key.isascii() and key.isprintable()):
        raise ChatError(f"{KEY_VARIABLE} holds characters that an HTTP header cannot")
    dropped = {name: Omit() for name in client.default_headers if name.lower() not in _KEPT_HEADERS}
    return {**dropped, "Authorization": f"Bearer {key}" if key else Omit()}
