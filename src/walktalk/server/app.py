"""The application of one worker."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from walktalk.errors import WalktalkError
from walktalk.server import api, chat, responses
from walktalk.server.docs import add_docs
from walktalk.server.gate import Gate
from walktalk.server.live import Live
from walktalk.server.metrics import Metrics
from walktalk.server.page import add_page
from walktalk.server.pool import Pool
from walktalk.server.service import Service
from walktalk.server.settings import Serving
from walktalk.server.wire import failure


def create_app(live: Live, settings: Serving) -> FastAPI:
    metrics = Metrics(shared=settings.workers > 1)
    service = Service(settings, live, Pool(settings.threads, settings.queue, metrics.pending), metrics)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        live.start(metrics.reloads)
        yield
        live.stop()
        service.pool.close()

    app = FastAPI(
        title="walktalk",
        summary="Converse with a knowledge graph. The server keeps no conversation: send its messages each time.",
        version=version("walktalk"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: _refused, RequestValidationError: _invalid, WalktalkError: _unanswerable},
    )
    app.state.service = service
    app.include_router(api.router)
    app.include_router(chat.router)
    app.include_router(responses.router)
    add_docs(app)
    add_page(app)
    spec = app.openapi()
    if settings.key:
        spec["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        spec["security"] = [{"key": []}]
    app.add_middleware(Gate, service, {*spec["paths"], "/", "/docs", "/openapi.json"})
    if settings.origins:  # outside the gate: a browser's preflight has no key, and it must be able to read a 401
        allowed = {"allow_methods": ["GET", "POST"], "allow_headers": ["*"], "expose_headers": ["Retry-After"]}
        app.add_middleware(CORSMiddleware, settings.origins, **allowed)  # type: ignore[arg-type]
    return app


async def _refused(http: Request, error: HTTPException) -> Response:
    if isinstance(error.__cause__, ClientDisconnect):
        raise error.__cause__
    return failure(http.scope, error.status_code, error.detail, error.headers)


async def _invalid(http: Request, error: RequestValidationError) -> Response:
    """The first complaint, without the input that FastAPI would repeat."""
    problem = error.errors()[0]
    where = ".".join(map(str, problem["loc"][1:])) or "the body"
    what = problem["msg"].removeprefix("Value error, ")
    return failure(http.scope, 413 if problem["type"] == "too_long" else 422, f"{where}: {what}", where=where)


async def _unanswerable(http: Request, error: WalktalkError) -> Response:
    return failure(http.scope, 422, str(error))
