"""Prometheus metrics. No label's value comes from a request."""

import os

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"  # where several workers keep their counts
SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


class Metrics:
    """One worker's metrics. If `shared`, they are kept in files and reported as sums over all workers."""

    def __init__(self, shared: bool) -> None:
        self._registry = CollectorRegistry()
        own = None if shared else self._registry
        self.requests = Counter("walktalk_requests", "HTTP requests.", ["route", "code"], registry=own)
        self.seconds = Histogram(
            "walktalk_request_seconds", "Time to respond, waiting included.", ["route"], registry=own, buckets=SECONDS
        )
        self.answers = Counter("walktalk_answers", "Turns answered.", ["status"], registry=own)
        self.pending = Gauge(
            "walktalk_pending", "Requests that wait or are being answered.", registry=own, multiprocess_mode="livesum"
        )
        self.reloads = Counter("walktalk_reloads", "A worker's loads of a changed model.", ["result"], registry=own)
        for result in ("ok", "failed"):
            self.reloads.labels(result)
        if shared:
            MultiProcessCollector(self._registry, os.environ[FOLDER_VARIABLE])  # type: ignore[no-untyped-call]
        else:
            ProcessCollector(registry=self._registry)

    def text(self) -> bytes:
        return generate_latest(self._registry)
