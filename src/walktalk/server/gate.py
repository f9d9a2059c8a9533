"""What every request passes: the checks of its site and API key, the limit on its body, and the metrics."""

import asyncio
import hashlib
import hmac
import logging
import time
import traceback
from collections.abc import Container

from fastapi import HTTPException, Response
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from walktalk.server.attachments import AttachmentFilter
from walktalk.server.docs import docs_page
from walktalk.server.service import Service
from walktalk.server.settings import MOST_BYTES, MOST_BYTES_WITH_ATTACHMENTS
from walktalk.server.sites import is_own_host, is_own_origin
from walktalk.server.wire import failure

GONE = 499  # counted, and never sent: the client left first
BODY_SECONDS = 30
_CHALLENGE = {"WWW-Authenticate": "Bearer"}
_WITH_ATTACHMENTS = ("/v1/chat/completions", "/v1/responses")

log = logging.getLogger(__name__)


class Gate:
    """ASGI middleware. `routes` are the paths that may appear in the metrics and the log."""

    def __init__(self, app: ASGIApp, service: Service, routes: Container[str]) -> None:
        self._app, self._settings, self._metrics, self._routes = app, service.settings, service.metrics, routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, route, status = time.perf_counter(), self._route(scope["path"]), GONE

        async def sending(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await (self._refusal(scope, route) or self._app)(scope, _limited(receive, route), sending)
        except ClientDisconnect:
            pass
        except Exception as error:  # its message may quote the user's, so only its place is logged
            places = (f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)[-8:])
            cause = repr(error) if self._settings.log_text else type(error).__name__
            log.error("%s failed with %s at %s", route, cause, " > ".join(places))
            if status == GONE:
                await failure(scope, 500, "the server failed; its log has the cause")(scope, receive, sending)
        finally:
            seconds = time.perf_counter() - began
            self._metrics.requests.labels(route, status).inc()
            self._metrics.seconds.labels(route).observe(seconds)
            if self._settings.log_requests:
                client = (scope.get("client") or "-")[0]
                log.info("%s %s %s %d %.0f ms", client, scope["method"], route, status, 1000 * seconds)

    def _route(self, path: str) -> str:
        """The path's label in metrics and logs. It is one of a few names, since a path may hold a user's text."""
        if path in self._routes:
            return path
        return next((start for start in ("/static/", "/v1/models/") if path.startswith(start)), "other")

    def _refusal(self, scope: Scope, route: str) -> Response | None:
        """The response that turns a request away on its headers alone, if any does."""
        headers = Headers(scope=scope)
        if not is_own_host(headers, self._settings.hosts):
            return failure(scope, 403, "the server does not answer to this Host; start it with --allow-host NAME")
        # Browsers send Origin for the page's scripts too, where it cannot add a header. They hold nothing of the graph.
        if route != "/static/" and not is_own_origin(headers, self._settings.origins):
            return failure(scope, 403, "pages of this Origin may not call the server; start it with --allow-origin URL")
        if self._settings.key and route not in ("/", "/health", "/static/") and not self._has_key(headers):
            if route == "/docs":  # a browser cannot send the key until this page has asked for it
                return docs_page(401, _CHALLENGE)
            return failure(scope, 401, "send the server's API key as `Authorization: Bearer KEY`", _CHALLENGE)
        length = headers.get("content-length", "")
        is_too_large = length.isdecimal() and float(length) > _most_bytes(route)
        return failure(scope, 413, _too_large(route)) if is_too_large else None

    def _has_key(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        given_, own = (hashlib.sha256(key.encode()).digest() for key in (given.strip(), self._settings.key))
        return hmac.compare_digest(given_, own) and scheme.lower() == "bearer"


def _most_bytes(route: str) -> int:
    return MOST_BYTES_WITH_ATTACHMENTS if route in _WITH_ATTACHMENTS else MOST_BYTES


def _too_large(route: str) -> str:
    further = f", or {MOST_BYTES_WITH_ATTACHMENTS:,} with its pictures and files" * (route in _WITH_ATTACHMENTS)
    return f"a body may have at most {MOST_BYTES:,} bytes{further}"


def _limited(receive: Receive, route: str) -> Receive:
    """Refuse a body, whatever length it declared, as soon as it is too long or too slow."""
    size, kept, deadline = 0, 0, asyncio.get_running_loop().time() + BODY_SECONDS
    whole, without_attachments = False, AttachmentFilter()

    async def limited() -> Message:
        nonlocal size, kept, whole
        if whole:
            return await receive()
        try:
            async with asyncio.timeout_at(deadline):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, f"the body took over {BODY_SECONDS} seconds", {"Connection": "close"}) from None
        size, whole = size + len(message.get("body", b"")), not message.get("more_body")
        if route in _WITH_ATTACHMENTS and "body" in message:
            message["body"] = without_attachments(message["body"])
        kept += len(message.get("body", b""))
        if kept > MOST_BYTES or size > _most_bytes(route):
            raise HTTPException(413, _too_large(route))
        return message

    return limited
