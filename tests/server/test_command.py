"""`walktalk serve` in processes of its own."""

import json
import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager

import psutil

WHO = {"messages": [{"role": "user", "content": "Who directed Ponyo?"}]}


def test_a_port_in_use_is_one_message(cli, model):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", model, "--port", taken.getsockname()[1])
    assert (result.returncode, result.stderr.count("\n"), "already in use" in result.stderr) == (1, 1, True)


def test_a_bad_source_is_one_message_from_any_number_of_workers(cli, tmp_path):
    result = cli("serve", tmp_path / "none", "--port", 0, "--workers", 2)
    assert (result.returncode, result.stderr.count("\n"), "does not exist" in result.stderr) == (1, 1, True)


@contextmanager
def running(*arguments, **environment):
    command = [sys.executable, "-m", "walktalk", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | environment) as process:
        try:
            yield process, int(re.search(r"http://127\.0\.0\.1:(\d+)", process.stderr.readline())[1])
        finally:
            process.terminate()


def test_workers_share_the_graph_sum_their_metrics_and_finish_what_is_in_flight(model, connect, metric, until):
    key = {"Authorization": "Bearer sesame"}
    with (
        running(model, "--workers", 2, "--talker", "plain", WALKTALK_API_KEY="sesame") as (process, port),
        connect(f"http://127.0.0.1:{port}", headers=key | {"Connection": "close"}) as http,
    ):
        children = psutil.Process(process.pid).children()
        workers = [child for child in children if any("graph/edge_tail" in part.path for part in child.memory_maps())]
        assert len(workers) == 2
        for resting in workers:
            resting.suspend()
            try:
                assert http.post("/v1/reply", json=WHO).json()["reply"] == "Ponyo was directed by Hayao Miyazaki."
            finally:
                resting.resume()
        assert metric(http, "answers_total", status="answered") == 2
        assert http.get("/metrics", headers={"Authorization": ""}).status_code == 401

        def refuses():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port))

        with socket.create_connection(("127.0.0.1", port), 120) as late, late.makefile("rb") as response:
            body = json.dumps(WHO).encode()
            head = b"POST /v1/reply HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer sesame\r\n"
            late.sendall(head + b"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n" % len(body))
            assert b"100 Continue" in response.readline()
            process.terminate()
            until(refuses)
            late.sendall(body)
            assert b"Ponyo was directed by Hayao Miyazaki." in response.read()
        assert (process.wait(120), process.stderr.read()) == (0, "")
        assert not any(worker.is_running() for worker in workers)
