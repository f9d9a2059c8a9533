"""Load a real server on loopback, beside `Bot.walk` in as many processes on the same cores.

python benchmarks/load.py MODEL TURNS.jsonl [--seconds 60] [--clients 32] [--workers N] [--threads N]

TURNS is input for `predict`. Every run goes round its lines in order, each to whichever process is free, after one
round to warm up; so the caches are as warm on both sides. The clients share the cores with the server. The exit status
is 1 after an error, an answer that differs from the one given alone, growing memory or a leak.
"""

import asyncio
import json
import multiprocessing
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import numpy as np
import psutil
from timing import parser_of, show, show_heading

from walktalk.server.settings import KEY_VARIABLE, cores

K = 25
TARGET = 0.7  # of Bot.walk's turns a second
FLAT = 1.03  # the most that memory may grow from the second third of a run to the last
LEAVERS = 500


def in_process(model, turns, seconds, taken, together, results):
    from walktalk import Bot

    bot = Bot.load(model)
    calls = (
        lambda turn: bot.walk(turn["messages"], K, turn.get("starts")),
        lambda turn: bot.reply(turn["messages"], turn.get("starts"), talk=False),
    )

    def next_turn():
        with taken.get_lock():
            taken.value += 1
            return taken.value - 1

    rates = []
    for call in calls:
        warm = taken.value + len(turns)
        together.wait()
        while (at := next_turn()) < warm:
            call(turns[at % len(turns)])
        together.wait()
        began, done = time.perf_counter(), 0
        while time.perf_counter() < began + seconds:
            call(turns[next_turn() % len(turns)])
            done += 1
        rates.append(done / (time.perf_counter() - began))
        together.wait()
    results.put(rates)


def in_processes(model, turns, seconds, processes):
    """Turns a second of `Bot.walk`, and of the walk with the plan that `/v1/walk` also makes."""
    spawn = multiprocessing.get_context("spawn")
    results = spawn.SimpleQueue()
    shared = spawn.Value("q"), spawn.Barrier(processes), results
    team = [spawn.Process(target=in_process, args=(model, turns, seconds, *shared)) for _ in range(processes)]
    for process in team:
        process.start()
    for process in team:
        process.join()
    if any(process.exitcode for process in team):
        sys.exit("the run in process failed")
    return np.sum([results.get() for _ in team], axis=0)


@contextmanager
def running(model, *options):
    command = [sys.executable, "-m", "walktalk", "serve", str(model), "--port", "0", *map(str, options)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | {KEY_VARIABLE: ""}) as server:
        try:
            while not (found := re.search(r"http://127\.0\.0\.1:(\d+)", line := server.stderr.readline())):
                print(line or sys.exit("the server did not start"), end="", file=sys.stderr)
            yield psutil.Process(server.pid), int(found[1])
        finally:
            server.terminate()
            print(server.stderr.read(), end="", file=sys.stderr)


def message(route, body=None):
    data = json.dumps(body).encode() if body else b""
    head = f"{'POST' if body else 'GET'} {route} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(data)}\r\n\r\n"
    return head.encode() + data


class Client:
    """One connection, and just enough HTTP: a full client would cost a good part of a core."""

    def __init__(self, port):
        self.port, self.writer = port, None

    async def send(self, request):
        if not self.writer:
            self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        self.writer.write(request)

    async def ask(self, request):
        try:
            await self.send(request)
            head = await self.reader.readuntil(b"\r\n\r\n")
            body = await self.reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        except (OSError, EOFError):
            head, body = b"HTTP/1.1 000 connection: close", b""
        if b"connection: close" in head:
            self.leave()
        return int(head[9:12]), body

    def leave(self):
        if self.writer:
            self.writer.transport.abort()
        self.writer = None


async def crowd(port, requests, clients, goes_on):
    """For each request, its line, status, body's hash and milliseconds."""
    numbers, done = count(), []

    async def work(client):
        while goes_on(at := next(numbers)):
            began = time.perf_counter()
            status, body = await client.ask(requests[at % len(requests)])
            done.append((at % len(requests), status, hash(body), 1000 * (time.perf_counter() - began)))
        client.leave()

    await asyncio.gather(*(work(Client(port)) for _ in range(clients)))
    return done


def family(server):
    return [server, *server.children(recursive=True)]


def megabytes(server):
    """PSS counts a page that the workers share once."""
    return sum(getattr(info := p.memory_full_info(), "pss", info.rss) for p in family(server)) / 1e6


async def load(server, port, route, turns, clients, seconds):
    """Turns a second, and whether all was well."""
    requests = [message(route, turn) for turn in turns]
    alone = {at: body for at, _, body, _ in await crowd(port, requests, 1, lambda at: at < len(turns))}
    await crowd(port, requests, clients, lambda at: at < len(turns))
    began, memory = time.perf_counter(), [megabytes(server)]
    run = asyncio.create_task(crowd(port, requests, clients, lambda _: time.perf_counter() < began + seconds))
    for _ in range(6):
        await asyncio.sleep(seconds / 6)
        memory.append(await asyncio.to_thread(megabytes, server))
    done = await run
    rate = len(done) / (time.perf_counter() - began)
    errors, changed = sum(row[1] != 200 for row in done), sum(body != alone[at] for at, _, body, _ in done)
    note = f"{rate:.1f} turns a second; of {len(done)}, {errors} errors and {changed} changed answers"
    show(route, np.percentile([row[3] for row in done], (50, 95, 99)), note)
    flat = max(memory[5:]) <= FLAT * max(memory[3:5])
    print("  MB over the run:", *(f"{size:.0f}" for size in memory), "(flat)" if flat else "(GROWING)")
    return rate, flat and not errors and not changed


async def leave_streams(server, port, turns, clients):
    """Half of the clients leave after a stream's first event, and half while their turn waits."""
    requests = [message("/v1/chat/completions", turn | {"stream": True}) for turn in turns]

    async def leave(client, numbers):
        for at in numbers:
            await client.send(requests[at % len(requests)])
            await (client.reader.readuntil(b"data: ") if at % 2 else asyncio.sleep(0.005))
            client.leave()

    async def after_leavers():
        numbers = iter(range(min(LEAVERS, 2 * len(turns))))
        await asyncio.gather(*(leave(Client(port), numbers) for _ in range(clients)))
        await asyncio.sleep(2)
        files, threads = np.sum([(p.num_fds(), p.num_threads()) for p in family(server)], axis=0)
        return files, threads, megabytes(server)

    before, after, client = await after_leavers(), await after_leavers(), Client(port)
    pending = float(re.search(rb"\nwalktalk_pending (\S+)", (await client.ask(message("/metrics")))[1])[1])
    client.leave()
    sound = not pending and after[0] <= before[0] and after[1] <= before[1] and after[2] <= FLAT * before[2]
    counts = (
        f"{name} {a:.0f} to {b:.0f}" for name, a, b in zip(("files", "threads", "MB"), before, after, strict=True)
    )
    print(f"clients that leave a stream: {', '.join(counts)}, {pending:.0f} pending", "" if sound else "(A LEAK)")
    return sound


if __name__ == "__main__":
    parser = parser_of(__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("turns", type=Path)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--workers", type=int, default=cores())
    parser.add_argument("--threads", type=int, help="the server's; by default, its own choice")
    given = parser.parse_args()
    turns = [json.loads(line) for line in given.turns.read_bytes().splitlines() if line.strip()]
    show_heading(f"{len(turns)} turns, {given.workers} workers, ms")
    options = ["--workers", given.workers, *(["--threads", given.threads] if given.threads else [])]
    with running(given.model, *options) as (server, port):
        (served, walks), (_, replies) = (
            asyncio.run(load(server, port, route, turns, given.clients, given.seconds))
            for route in ("/v1/walk", "/v1/reply")
        )
        tight = asyncio.run(leave_streams(server, port, turns, given.clients))
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, cores() // given.workers)))
    walked, planned = in_processes(given.model, turns, given.seconds / 2, given.workers)
    print(f"Bot.walk in process: {walked:.1f} turns a second; /v1/walk serves {served / walked:.0%} (aim {TARGET:.0%})")
    print(f"  with the plan too: {planned:.1f} turns a second; /v1/walk serves {served / planned:.0%}")
    sys.exit(not (walks and replies and tight))
