"""What the routes of one worker share."""

import logging
from dataclasses import dataclass
from typing import Any

from fastapi import Request as Http

from walktalk.read.dialogue.request import Request
from walktalk.server.live import Live
from walktalk.server.metrics import Metrics
from walktalk.server.pool import Pool
from walktalk.server.schemas import QueryRequest
from walktalk.server.settings import Serving

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    settings: Serving
    live: Live
    pool: Pool
    metrics: Metrics

    def answer(self, request: Request, talk: bool, paths: bool = True) -> dict[str, Any]:
        """Take a turn with the model that is now serving, and give its answer as JSON values."""
        with self.live.now.checked_bot() as bot:
            answer = bot.reply(**request.arguments(), talk=talk).as_json(talk, paths)
        self.record(request, answer)
        return answer

    def query(self, request: QueryRequest) -> dict[str, Any]:
        """Run a query on the model that is now serving, and give its answer as JSON values."""
        with self.live.now.checked_bot() as bot:
            answer = bot.query(
                request.query, relations=request.relations, types=request.types, now=request.now
            ).as_json()
        self._record(answer["reading"], answer)
        return answer

    def record(self, request: Request, answer: dict[str, Any]) -> None:
        """Count an answer in the metrics and, with `--log-text`, log it."""
        self._record(request.messages[-1].content if request.messages else "", answer)

    def _record(self, said: str, answer: dict[str, Any]) -> None:
        self.metrics.answers.labels(answer["status"]).inc()
        if self.settings.log_text:
            log.info("%r: %s %r", said, answer["status"], answer.get("reply", ""))


def service_of(http: Http) -> Service:
    service: Service = http.app.state.service
    return service
