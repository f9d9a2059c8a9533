"""Limits on a connection that apply outside the application: the size of a request's head, and time.

uvicorn would buffer a head of any size, and wait for ever for it to come or for a response to be read. The limits on a
body are in `gate.py`.
"""

import asyncio
import json
from http import HTTPStatus
from typing import Literal

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from walktalk.server.settings import MOST_HEAD_BYTES

HEAD_SECONDS = 10  # for a whole head, from its first byte or from the opening of the connection
READ_SECONDS = 60  # for a client to take what the server has ready to send
LINGER_SECONDS = 1  # for a client to read its refusal, which closing at once with input unread would wipe out

Awaited = Literal["nothing", "next request", "rest of request"]


class LimitedConnection(HttpToolsProtocol):
    """uvicorn's HTTP/1.1 connection, with a deadline whenever it is the client's turn to send or to read."""

    _held = 0  # bytes given to the parser since it last passed anything on: of a head, or of a chunked body's trailer
    _in_head = False
    _in_request = True  # a new connection owes a request from the start
    _refused = False
    _awaited: Awaited = "nothing"
    _deadline: asyncio.TimerHandle | None = None
    _read_deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        transport.set_write_buffer_limits(0)  # so that `pause_writing` is called for even one byte that has to wait
        self._update_deadline()

    def connection_lost(self, exc: Exception | None) -> None:
        self._await("nothing")
        if self._read_deadline:
            self._read_deadline.cancel()
        super().connection_lost(exc)

    def pause_writing(self) -> None:
        super().pause_writing()
        self._read_deadline = self.loop.call_later(READ_SECONDS, self.transport.abort)  # `close` would wait to send

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._read_deadline:
            self._read_deadline.cancel()

    def data_received(self, data: bytes) -> None:
        """Give the parser no more than a head still has room for, so that one too large is never buffered."""
        while data and not self._refused and not self.transport.is_closing():
            if not (room := MOST_HEAD_BYTES - self._held):
                self._refuse(431, f"a request's line and headers may have at most {MOST_HEAD_BYTES:,} bytes")
                return
            piece, data = data[:room], data[room:]
            self._held += len(piece)
            self._in_request = True  # even for blank lines, which the parser skips
            super().data_received(piece)
            self._update_deadline()

    def on_message_begin(self) -> None:
        self._in_head = self._in_request = True
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._held, self._in_head = 0, False
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._held = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._held, self._in_request = 0, False
        super().on_message_complete()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._update_deadline()

    @property
    def _answering(self) -> bool:
        """Whether the application has a request of this connection, and so times its body itself."""
        return self.cycle is not None and not self.cycle.response_complete

    def _update_deadline(self) -> None:
        if self._answering or self.transport.is_closing():
            self._await("nothing")
        else:  # the rest of a request is its head, or a body that its response did not wait for
            self._await("rest of request" if self._in_request else "next request")

    def _await(self, awaited: Awaited) -> None:
        """The clock restarts only when something else is awaited, so sending a byte now and then gains no time."""
        if awaited == self._awaited:
            return
        if self._deadline:
            self._deadline.cancel()
        self._awaited, self._deadline = awaited, None
        if awaited != "nothing":
            seconds = self.timeout_keep_alive if awaited == "next request" else HEAD_SECONDS
            self._deadline = self.loop.call_later(seconds, self._time_out)

    def _time_out(self) -> None:
        self._refuse(408, f"a request's line and headers took over {HEAD_SECONDS} seconds")

    def _refuse(self, status: int, message: str) -> None:
        """Close the connection. Say why only if a head is unfinished, or it would pass for another response."""
        self._refused = True
        self._await("nothing")
        if self._answering or not self._in_head or self.transport.is_closing():
            self.transport.close()
            return
        body = json.dumps({"id": None, "error": message})
        headers = f"content-type: application/json\r\ncontent-length: {len(body)}\r\nconnection: close"
        self.transport.write(f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\n{headers}\r\n\r\n{body}".encode())
        self.loop.call_later(LINGER_SECONDS, self.transport.abort)
