"""The limits on a request's head, and on the time that a client may take."""

import re
import select
import socket
import time
from contextlib import suppress
from http.client import HTTPResponse

import pytest

from walktalk.server import connection, gate, run
from walktalk.server.settings import MOST_HEAD_BYTES

HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n"
POST = b"POST /v1/walk HTTP/1.1\r\nHost: localhost\r\n"
CHUNKED = POST + b"Transfer-Encoding: chunked\r\n\r\n"
PATIENCE = 20  # seconds before a test decides that the server will never close


def opened(url):
    return socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])), PATIENCE)


def statuses_until_closed(client, drip=b""):
    """Read until the server closes the connection, sending `drip` whenever it is silent."""
    received, deadline = b"", time.monotonic() + PATIENCE
    with suppress(ConnectionError):
        while True:
            assert time.monotonic() < deadline, "the connection is still open"
            if not select.select([client], [], [], 0.02)[0]:
                client.sendall(drip)
            elif more := client.recv(65536):
                received += more
            else:
                break
    return [int(status) for status in re.findall(rb"HTTP/1\.1 (\d+) ", received)]


@pytest.fixture
def impatient(serving, monkeypatch):
    monkeypatch.setattr(connection, "HEAD_SECONDS", 0.2)
    monkeypatch.setattr(gate, "BODY_SECONDS", 0.2)
    monkeypatch.setattr(run, "KEEP_ALIVE", 1)
    monkeypatch.setattr(connection, "LINGER_SECONDS", 0.05)
    with serving() as url:
        yield url


def head_of(size):
    return (HEALTH + b"Cookie: ").ljust(size - 4, b"x") + b"\r\n\r\n"


def test_each_head_of_a_connection_may_fill_the_limit_and_no_more(impatient):
    with opened(impatient) as client:
        for _ in range(2):
            client.sendall(head_of(MOST_HEAD_BYTES))
            answer = b""
            while not answer.endswith(b'"ok"}'):
                answer += (more := client.recv(4096))
                assert more
        client.sendall(head_of(MOST_HEAD_BYTES + 1))
        assert statuses_until_closed(client) == [431]


@pytest.mark.parametrize(
    ("start", "filler", "statuses"),
    [
        (b"GET /", b"x", [431]),
        (HEALTH + b"Cookie: ", b"x", [431]),
        (HEALTH, b"a: b\r\n", [431]),
        (CHUNKED + b"2\r\n{}\r\n0\r\nTrailer: ", b"x", []),
    ],
    ids=["address", "one header", "many headers", "trailer"],
)
def test_an_endless_head_is_refused_before_it_ends(server, monkeypatch, start, filler, statuses):
    monkeypatch.setattr(connection, "LINGER_SECONDS", 0.2)
    with opened(server) as client:
        client.sendall(start + filler * (2 * MOST_HEAD_BYTES // len(filler)))
        assert statuses_until_closed(client) == statuses


def test_a_body_does_not_count_as_head(http):
    body = b'{"messages": []' + b" " * (5 * MOST_HEAD_BYTES) + b"}"
    assert http.post("/v1/walk", content=body).status_code == 200
    assert http.post("/v1/walk", content=(body[at : at + 9] for at in range(0, len(body), 9))).status_code == 200


STALLS = {  # what is sent at once, what then drips, and the responses before the connection is closed
    "nothing": (b"", b"", []),
    "blank lines": (b"", b"\r\n", []),
    "half a head": (HEALTH + b"Coo", b"", [408]),
    "a dripping head": (HEALTH + b"Cookie: ", b"x", [408]),
    "half a body": (POST + b"Content-Length: 9999\r\n\r\n{", b"", [408]),
    "a dripping body": (POST + b"Content-Length: 9999\r\n\r\n{", b" ", [408]),
    "dripping chunks": (CHUNKED, b"1\r\n \r\n", [408]),
    "a dripping body that is not read": (HEALTH + b"Content-Length: 9999\r\n\r\n", b" ", [200]),
    "a dripping body that is refused": (POST + b"Content-Length: 9999999\r\n\r\n", b" ", [413]),
}


@pytest.mark.parametrize("earlier", [0, 1], ids=["new", "kept alive"])
@pytest.mark.parametrize("stall", STALLS)
def test_a_client_that_stalls_is_cut_off(impatient, stall, earlier):
    start, drip, statuses = STALLS[stall]
    with opened(impatient) as client:
        client.sendall((HEALTH + b"\r\n") * earlier + start)
        assert statuses_until_closed(client, drip) == [200] * earlier + statuses


def test_a_connection_is_idle_again_after_a_body_that_came_late(impatient):
    with opened(impatient) as client:
        client.sendall(HEALTH + b"Content-Length: 2\r\n\r\n")
        assert client.recv(12) == b"HTTP/1.1 200"
        client.sendall(b"{}")
        assert statuses_until_closed(client) == []


def test_the_time_for_a_head_limits_neither_a_turn_nor_the_pause_after_it(serving, bot, monkeypatch):
    class Slow(type(bot)):
        def reply(self, *arguments, **options):
            time.sleep(0.5)
            return super().reply(*arguments, **options)

    monkeypatch.setattr(connection, "HEAD_SECONDS", 0.3)
    with serving(Slow(bot.model)) as url, opened(url) as client:
        client.sendall(POST + b'Content-Length: 16\r\n\r\n{"messages": []}')
        assert client.recv(12) == b"HTTP/1.1 200"
        time.sleep(0.5)
        client.sendall(HEALTH + b"Connection: close\r\n\r\n")
        assert statuses_until_closed(client) == [200]


def test_a_client_that_does_not_read_is_cut_off_and_one_that_does_is_not(serving, monkeypatch, until):
    transports, made = [], connection.LimitedConnection.connection_made

    def with_a_small_buffer(self, transport):
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        transports.append(transport)
        made(self, transport)

    monkeypatch.setattr(connection.LimitedConnection, "connection_made", with_a_small_buffer)
    body = b'{"messages": [], "id": "%b"}' % (b"x" * 900_000)  # the response repeats the id
    request = POST + b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
    with serving() as url, opened(url) as reader, opened(url) as idler:
        monkeypatch.setattr(connection, "READ_SECONDS", 1)
        reader.sendall(request)
        response = HTTPResponse(reader)
        response.begin()
        assert len(response.read()) > 900_000
        idler.sendall(request)
        until(lambda: len(transports) == 2 and transports[1].is_closing(), PATIENCE)
        reader.sendall(HEALTH + b"Connection: close\r\n\r\n")
        assert statuses_until_closed(reader) == [200]
