"""A few threads that answer, and a bounded queue before them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import HTTPException, Request
from prometheus_client import Gauge
from starlette.requests import ClientDisconnect

T = TypeVar("T")


class Pool:
    """Runs turns off the event loop. `pending` counts those that wait or run."""

    def __init__(self, threads: int, queue: int, pending: Gauge) -> None:
        self._threads = ThreadPoolExecutor(threads, "walktalk-turn")
        self._room, self._pending = threads + queue, pending

    async def run(self, request: Request, work: Callable[[], T]) -> T:
        """Do the work when a thread is free, unless its client has gone by then."""
        if not self._room:
            raise HTTPException(503, "the server is busy; try again", {"Retry-After": "1"})
        held = [work]  # the executor keeps a cancelled call until a thread reaches it, but need not keep its body
        call = self._threads.submit(lambda: held[0]())
        done, gone = asyncio.wrap_future(call), asyncio.create_task(_departure(request))
        self._room -= 1
        self._pending.inc()
        try:
            await asyncio.wait((done, gone), return_when=asyncio.FIRST_COMPLETED)
            if call.cancel():
                held.clear()
                raise ClientDisconnect
            return await done
        finally:
            gone.cancel()
            call.cancel()
            self._room += 1
            self._pending.dec()

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)


async def _departure(request: Request) -> None:
    """Return when the client has disconnected."""
    while (await request.receive())["type"] != "http.disconnect":
        pass
