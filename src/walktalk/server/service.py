"""What the routes of one worker share."""

import logging
from dataclasses import dataclass
from typing import Any

from fastapi import Request as Http

from walktalk.converse.request import Request
from walktalk.server.live import Live
from walktalk.server.metrics import Metrics
from walktalk.server.pool import Pool
from walktalk.server.settings import Serving

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    settings: Serving
    live: Live
    pool: Pool
    metrics: Metrics

    def answer(self, request: Request, talk: bool) -> dict[str, Any]:
        answer = self.live.now.bot._respond(request, talk)
        self.note(request, answer)
        return answer

    def note(self, request: Request, answer: dict[str, Any]) -> None:
        self.metrics.answers.labels(answer["status"]).inc()
        if self.settings.log_text:
            said = request.messages[-1].content if request.messages else ""
            log.info("%r: %s %r", said, answer["status"], answer.get("reply", ""))


def service_of(http: Http) -> Service:
    service: Service = http.app.state.service
    return service
