"""`walktalk serve` in processes of its own."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

from walktalk import Bot
from walktalk.graph.arrays import MAPPED

WHO = {"messages": [{"role": "user", "content": "Who directed Ponyo?"}]}


def test_a_port_in_use_is_one_message(run, model):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        message, *printed = run("serve", model, "--port", taken.getsockname()[1])
    assert (message.count("\n"), "already in use" in message, printed) == (0, True, ["", ""])


def test_a_bad_source_is_one_message_from_any_number_of_workers(cli, tmp_path):
    result = cli("serve", tmp_path / "none", "--port", 0, "--workers", 2)
    assert (result.returncode, result.stderr.count("\n"), "does not exist" in result.stderr) == (1, 1, True)


def test_a_worker_that_dies_before_it_is_warm_stops_the_server(sample, until):
    command = [sys.executable, "-m", "walktalk", "serve", sample / "graph.csv", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            children = psutil.Process(process.pid).children
            [worker] = until(lambda: [child for child in children() if child.num_threads() > 2])
            worker.kill()
            assert process.wait(120) == 1
        finally:
            process.terminate()
        assert process.stderr.read() == "error: a worker died (SIGKILL) while it was opening the model\n"


@contextmanager
def running(*arguments, **environment):
    command = [sys.executable, "-m", "walktalk", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | environment) as process:
        try:
            yield process, int(re.search(r"http://127\.0\.0\.1:(\d+)", process.stderr.readline())[1])
        finally:
            process.terminate()


def workers_of(process, port):
    children = psutil.Process(process.pid).children()
    return [child for child in children if any(found.laddr.port == port for found in child.net_connections())]


def test_workers_sum_their_metrics_and_finish_what_is_in_flight(model, connect, metric, until):
    key = {"Authorization": "Bearer sesame"}
    with (
        running(model, "--workers", 2, "--talker", "plain", WALKTALK_API_KEY="sesame") as (process, port),
        connect(f"http://127.0.0.1:{port}", headers=key | {"Connection": "close"}) as http,
    ):
        workers = workers_of(process, port)
        assert len(workers) == 2
        for resting in workers:
            resting.suspend()
            try:
                assert http.post("/v1/reply", json=WHO).json()["reply"] == "Ponyo was directed by Hayao Miyazaki."
            finally:
                resting.resume()
        assert metric(http, "answers_total", status="answered") == 2
        assert http.get("/metrics", headers={"Authorization": ""}).status_code == 401
        named = {"Host": "kg.test", "Origin": "http://kg.test"}  # with a key, any name will do
        assert http.get("/v1/entities", headers=named).status_code == 200
        assert http.get("/v1/entities", headers=named | {"Origin": "http://else.test"}).status_code == 403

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


def test_a_loaded_model_maps_none_of_its_small_files(model, tmp_path):
    """The server watches only large arrays for being written over, so nothing else may be read from the disk."""
    bot = Bot.load(shutil.copytree(model, tmp_path / "served"))
    bot.warm_up()
    assert [part.path for part in psutil.Process().memory_maps() if part.path.startswith(str(tmp_path))] == []


def with_a_mapped_array(folder):
    """Pad an array's file, with a hole that takes no disk, to the size from which it is mapped and not read."""
    manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
    os.truncate(array := folder / manifest["parts"] / "graph/edge_tail.npy", MAPPED + 1)
    manifest["files"]["graph/edge_tail.npy"] = [MAPPED + 1, None]
    (folder / "manifest.json").write_text(json.dumps(manifest), "utf-8")
    return array


@pytest.mark.skipif(not shutil.which("cp"), reason="there is no cp on PATH")
def test_a_single_worker_checks_host_outlasts_copying_over_its_model_and_ends_with_its_terminal(
    untrained, tmp_path, connect, until
):
    """One server's life, since each start takes seconds."""
    served, first, second = (tmp_path / name for name in ("served", "first", "second"))
    edited = Bot(untrained.model)
    edited.save(first)
    edited.remove([("Ponyo", "directed by", "Hayao Miyazaki")])
    edited.add([("Ponyo", "directed by", "Quentin Zed")])
    edited.save(second)
    shutil.copytree(first, served)
    array = served / with_a_mapped_array(second).relative_to(second)

    def copy(folder):
        subprocess.run(["cp", "-r", f"{folder}/.", served], check=True)

    def director():
        response = http.post("/v1/walk", json=WHO)
        return response.json()["answers"][0]["name"] if response.status_code == 200 else response.status_code

    def logs(text):
        return next(line for line in process.stderr if text in line)

    with (
        running(served, "--allow-host", "https://KG.test") as (process, port),
        connect(f"http://127.0.0.1:{port}", headers={"Connection": "close"}) as http,
    ):
        for host, status in (("localhost", 200), ("kg.test", 200), ("rebind.test", 403)):  # on loopback, with no key
            assert http.get("/v1/entities", headers={"Host": host}).status_code == status
        assert "process_resident_memory_bytes" in http.get("/metrics").text

        # A model that was read into memory answers throughout, even while a copy has emptied its arrays' files.
        for file in served.rglob("*.npy"):
            file.write_bytes(b"")
        assert director() == "Hayao Miyazaki"
        copy(second)
        seen = []
        until(lambda: seen.append(director()) or seen[-1] == "Quentin Zed")
        assert set(seen) <= {"Hayao Miyazaki", "Quentin Zed"}

        # One that maps a file gives no answer from it once it has been written over.
        [worker] = workers_of(process, port)
        assert str(array) in {part.path for part in worker.memory_maps()}
        array.write_bytes(b"")
        assert director() == http.get("/v1/entities").status_code == http.get("/health").status_code == 503
        logs("written over in place")
        copy(second)
        until(lambda: director() == "Quentin Zed")

        # A turn that is reading the map at that moment dies of SIGBUS. The next worker waits for the copy to end.
        array.write_bytes(b"")
        worker.send_signal(signal.SIGBUS)
        assert f"worker {worker.pid} died (SIGBUS)" in logs("died")
        logs("will keep trying")
        copy(first)
        assert director() == "Hayao Miyazaki"

        # Closing the terminal leaves no worker behind.
        [worker] = workers_of(process, port)
        process.send_signal(signal.SIGHUP)
        assert process.wait(120) == -signal.SIGHUP
        until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
