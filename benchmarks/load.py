"""Load a real server on loopback: the turns a second of `/v1/reply` against those of `/v1/walk`.

python benchmarks/load.py MODEL TURNS.jsonl [--rounds 2] [--clients 32] [--workers N] [--threads N] [--in-process]

TURNS is input for `predict`. A round goes through its lines in order, each to whichever process is free. After one
round to warm up, the two routes take rounds in turn, so both meet the same caches and the same noise. The clients share
the cores with the server. `--in-process` also times `Bot.walk` in as many processes, which shows what serving costs.
The exit status is 1 after an error, an answer that differs from the one given alone, growing memory or a leak.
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
from pathlib import Path

import numpy as np
import psutil
from timing import PERCENTILES, parser_of, show, show_heading

from walktalk.server.settings import KEY_VARIABLE, cores

K = 25
ROUTES = ("/v1/walk", "/v1/reply")
REPLY_TARGET = 0.5  # of /v1/walk's turns a second
WALK_TARGET = 0.7  # of Bot.walk's
ALONE = 100  # turns that are also asked by a single client
FLAT = 1.03  # the most that memory may grow in the last pair of rounds
LEAVERS = 250


def in_process(model, turns, rounds, taken, together, results):
    from walktalk import Bot

    bot = Bot.load(model)
    calls = (
        lambda turn: bot.walk(turn["messages"], K, turn.get("starts")),
        lambda turn: bot.reply(turn["messages"], turn.get("starts"), talk=False),
    )

    def rate(call, number):
        together.wait()
        began = time.perf_counter()
        while True:
            with taken.get_lock():
                at, taken.value = taken.value, taken.value + 1
            if at >= number:
                break
            call(turns[at % len(turns)])
        if together.wait() == 0:
            taken.value = 0
        return number / (time.perf_counter() - began)

    rate(calls[-1], len(turns))
    rates = [rate(call, rounds * len(turns)) for call in calls]
    results.put(rates)


def in_processes(model, turns, rounds, processes):
    """Turns a second of `Bot.walk`, and of the walk with the plan that `/v1/walk` also makes."""
    spawn = multiprocessing.get_context("spawn")
    results = spawn.SimpleQueue()
    shared = spawn.Value("q"), spawn.Barrier(processes), results
    team = [spawn.Process(target=in_process, args=(model, turns, rounds, *shared)) for _ in range(processes)]
    for process in team:
        process.start()
    for process in team:
        process.join()
    if any(process.exitcode for process in team):
        sys.exit("the run in process failed")
    return np.mean([results.get() for _ in team], axis=0)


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


async def crowd(port, requests, clients):
    """Send each request once. For each in order: its status, its body's hash and its milliseconds."""
    waiting, done = enumerate(requests), [None] * len(requests)

    async def work(client):
        for at, request in waiting:
            began = time.perf_counter()
            status, body = await client.ask(request)
            done[at] = status, hash(body), 1000 * (time.perf_counter() - began)
        client.leave()

    await asyncio.gather(*(work(Client(port)) for _ in range(clients)))
    return done


def family(server):
    return [server, *server.children(recursive=True)]


def megabytes(server):
    """PSS counts a page that the workers share once."""
    return sum(getattr(info := p.memory_full_info(), "pss", info.rss) for p in family(server)) / 1e6


async def load(server, port, turns, clients, rounds):
    """Each route's turns a second, and whether all was well."""
    requests = {route: [message(route, turn) for turn in turns] for route in ROUTES}
    await crowd(port, requests[ROUTES[-1]], clients)
    done, seconds, memory = {route: [] for route in ROUTES}, dict.fromkeys(ROUTES, 0.0), []
    for route in ROUTES * rounds:
        began = time.perf_counter()
        done[route] += await crowd(port, requests[route], clients)
        seconds[route] += time.perf_counter() - began
        memory.append(megabytes(server))

    rates, faults, stride = [], 0, -(-len(turns) // ALONE)
    for route in ROUTES:
        statuses, bodies, times = zip(*done[route], strict=True)
        expected = list(bodies[: len(turns)])  # as it was alone or, if it was not asked so, in the first round
        expected[::stride] = [body for _, body, _ in await crowd(port, requests[route][::stride], 1)]
        errors = sum(status != 200 for status in statuses)
        changed = sum(body != first for body, first in zip(bodies, expected * rounds, strict=True))
        rates.append(len(times) / seconds[route])
        note = f"{rates[-1]:.1f} turns a second; of {len(times)}, {errors} errors and {changed} changed answers"
        show(route, np.percentile(times, PERCENTILES), note)
        faults += errors + changed
    flat = rounds < 2 or max(memory[-2:]) <= FLAT * max(memory[-4:-2])
    print("MB after each round:", *(f"{size:.0f}" for size in memory), "(flat)" if flat else "(GROWING)")
    return rates, flat and not faults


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
    parser.add_argument("--rounds", type=int, default=2, help="of each route")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--workers", type=int, default=cores())
    parser.add_argument("--threads", type=int, help="the server's; by default, its own choice")
    parser.add_argument("--in-process", action="store_true")
    given = parser.parse_args()
    turns = [json.loads(line) for line in given.turns.read_bytes().splitlines() if line.strip()]
    show_heading(f"{len(turns)} turns, {given.workers} workers, ms")
    options = ["--workers", given.workers, *(["--threads", given.threads] if given.threads else [])]
    with running(given.model, *options) as (server, port):
        (walks, replies), sound = asyncio.run(load(server, port, turns, given.clients, given.rounds))
        print(f"/v1/reply serves {replies / walks:.0%} of the turns a second of /v1/walk (aim {REPLY_TARGET:.0%})")
        tight = asyncio.run(leave_streams(server, port, turns, given.clients))
    if given.in_process:
        os.environ.setdefault("OMP_NUM_THREADS", str(max(1, cores() // given.workers)))
        walked, planned = in_processes(given.model, turns, given.rounds, given.workers)
        print(f"Bot.walk: {walked:.1f} turns a second; /v1/walk serves {walks / walked:.0%} (aim {WALK_TARGET:.0%})")
        print(f"  with the plan too: {planned:.1f} turns a second; /v1/walk serves {walks / planned:.0%}")
    sys.exit(not (sound and tight))
