"""walktalk's own routes."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST

from walktalk.explain import explain as explained
from walktalk.server.schemas import (
    Entities,
    Error,
    Health,
    QueryRequest,
    Reply,
    Schema,
    Suggestions,
    Turn,
    Walk,
    refusals,
)
from walktalk.server.service import service_of
from walktalk.server.settings import MOST_ENTITIES
from walktalk.server.wire import Json, JsonRoute

router = APIRouter(route_class=JsonRoute)


@router.post("/v1/reply", tags=["answers"], response_model=Reply, responses=refusals(Error))
async def reply(turn: Turn, http: Request) -> Response:
    """The next turn and the facts behind it, as `walktalk predict` prints them."""
    return await _answer(turn, http, talk=True)


@router.post("/v1/walk", tags=["answers"], response_model=Walk, responses=refusals(Error))
async def walk(turn: Turn, http: Request) -> Response:
    """The ranked paths and the answers, with no reply written."""
    return await _answer(turn, http, talk=False)


async def _answer(turn: Turn, http: Request, talk: bool) -> Response:
    service = service_of(http)
    return await service.pool.run(http, lambda: Json({"id": turn.id, **service.answer(turn, talk)}))


@router.post("/v1/query", tags=["answers"], response_model=Reply, responses=refusals(Error))
async def query(request: QueryRequest, http: Request) -> Response:
    """Run a query, as `walktalk query --json` does. `/v1/schema` has the names that it can use."""
    service = service_of(http)
    return await service.pool.run(http, lambda: Json({"id": request.id, **service.query(request)}))


@router.get("/v1/schema", tags=["graph"], response_model=Schema, responses=refusals(Error, 401, 503))
async def schema(http: Request) -> Response:
    """The graph's types with their properties and links, counts, value kinds and examples."""
    service = service_of(http)

    def work() -> Response:
        with service.live.now.checked_bot() as bot:
            return Json(bot.schema)

    return await service.pool.run(http, work)


@router.post("/v1/explain", tags=["answers"], response_model=dict[str, Any], responses=refusals(Error))
async def explain(turn: Turn, http: Request) -> Response:
    """The answer, with the linked mentions and the query's route or the attention. The web page draws this."""
    service = service_of(http)

    def work() -> Response:
        with service.live.now.checked_bot() as bot:
            found = explained(bot, turn.messages, turn.starts, relations=turn.relations, types=turn.types, now=turn.now)
        service.record(turn, found.answer.as_json())
        return Json({"id": turn.id, **found.as_json()})

    return await service.pool.run(http, work)


@router.get("/v1/entities", tags=["graph"], response_model=Entities, responses=refusals(Error, 401, 422, 503))
async def entities(
    http: Request,
    q: Annotated[str, Query(max_length=1000, description="An id, or a name: partial, unfinished or misspelt.")] = "",
    limit: Annotated[int, Query(ge=1, le=MOST_ENTITIES)] = 10,
) -> Response:
    """The entities that match best. With no `q`, the best connected."""
    service = service_of(http)

    def work() -> Response:
        with service.live.now.checked_bot() as bot:
            return Json({"entities": bot.find_entities(q, limit)})

    return await service.pool.run(http, work)


@router.get("/v1/suggestions", tags=["graph"], response_model=Suggestions, responses=refusals(Error, 401))
async def suggestions(http: Request) -> Response:
    """First questions that this graph can answer."""
    return Json({"questions": service_of(http).live.now.questions})


@router.head("/health", include_in_schema=False)
@router.get(
    "/health", tags=["operation"], response_model=Health, responses=refusals(Error, 503), openapi_extra={"security": []}
)
async def health(http: Request) -> Response:
    """200 once the model is warm. It needs no key, and never waits in the queue."""
    service_of(http).live.now.check()
    return Json({"status": "ok"})


@router.get(
    "/metrics",
    tags=["operation"],
    response_class=Response,
    responses=refusals(Error, 401) | {200: {"content": {"text/plain": {}}}},
)
async def metrics(http: Request) -> Response:
    """Prometheus metrics, summed over the workers."""
    return Response(service_of(http).metrics.text(), media_type=CONTENT_TYPE_LATEST)
