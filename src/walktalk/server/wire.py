"""JSON in and out, and the two shapes of an error."""

import json
from codecs import BOM_UTF8
from collections.abc import Callable, Coroutine, Mapping
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.routing import APIRoute
from pydantic_core import from_json, to_json
from starlette.datastructures import MutableHeaders
from starlette.types import Scope

OPENAI = ("/v1/chat/", "/v1/models", "/v1/completions", "/v1/responses", "/v1/embeddings")  # its clients may try these
_CODES = {401: "invalid_api_key", 404: "not_found", 413: "request_too_large", 503: "overloaded"}


class Json(Response):
    """Plain values, with none of FastAPI's converting and checking."""

    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return to_json(content, inf_nan_mode="null")


class JsonRoute(APIRoute):
    """Reads a body as strict JSON whatever its declared type, so that `curl -d` works."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handler(request: Request) -> Response:
            MutableHeaders(scope=request.scope)["content-type"] = "application/json"
            return await handle(_JsonRequest(request.scope, request.receive))

        return handler


class _JsonRequest(Request):
    async def json(self) -> Any:
        try:
            value = from_json((await self.body()).removeprefix(BOM_UTF8), allow_inf_nan=False, cache_strings=False)
            json.dumps(value.get("id") if isinstance(value, dict) else None, allow_nan=False)  # 1e999 cannot be echoed
        except ValueError as error:
            raise HTTPException(400, f"the body is not valid JSON in UTF-8: {error}") from None
        if not isinstance(value, dict):
            needed = {"/v1/query": "query", "/v1/responses": "input"}.get(self.scope["path"], "messages")
            raise HTTPException(422, f'the body must be a JSON object with "{needed}"')
        self.scope["walktalk.id"] = value.get("id")
        return value


def failure(
    scope: Scope, status: int, message: str, headers: Mapping[str, str] | None = None, where: str | None = None
) -> Response:
    """As `predict` reports a bad line, or on OpenAI's routes as that API does."""
    if not scope["path"].startswith(OPENAI):
        return Json({"id": scope.get("walktalk.id"), "error": message}, status, headers)
    kind = "server_error" if status >= 500 else "invalid_request_error"
    error = {"message": message, "type": kind, "param": where, "code": _CODES.get(status)}
    return Json({"error": error}, 400 if status == 422 else status, headers)
