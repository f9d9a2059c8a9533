"""The key, the queue, logs, metrics and a model that changes."""

import json
import logging
import shutil
import socket
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect, sync_playwright

from walktalk import Bot, update
from walktalk.cli.options import Answering
from walktalk.cli.source import load
from walktalk.read.dialogue import alternating
from walktalk.server import gate, live

WHO = {"messages": alternating(["Who directed Ponyo?"])}


class Held(Bot):
    """Its turns wait until they are let go."""

    def __init__(self, bot):
        super().__init__(bot.model)
        self.begun, self.go = [], threading.Event()

    def reply(self, messages, *arguments, **options):
        self.begun.append(messages[-1].content)
        self.go.wait(120)
        if self.begun[-1] == "a secret fault":
            raise KeyError(self.begun[-1])
        return super().reply(messages, *arguments, **options)


def sent(url, route, body, missing=0):
    """A connection with a request on it, less some of its last bytes."""
    connection, data = socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])), 120), json.dumps(body)
    head = f"POST {route} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(data)}\r\n\r\n"
    connection.sendall((head + data[: len(data) - missing]).encode())
    return connection


def test_the_key_guards_all_but_health_and_the_page(serving, connect):
    with serving(key="sesame") as url, connect(url) as http:
        for path in ("/health", "/", "/static/swagger/start.js"):
            assert http.get(path).status_code == 200
        paths = http.get("/openapi.json", headers={"Authorization": "bearer sesame"}).json()["paths"]
        for path in {*paths, "/docs", "/openapi.json", "/nowhere"} - {"/health"}:
            assert {http.get(path).status_code, http.post(path, json=WHO).status_code} == {401}
        for wrong in (b"sesame", b"Basic sesame", b"Bearer sesam", b"Bearer", b"Bearer s\xe9same"):
            assert http.get("/metrics", headers={"Authorization": wrong}).status_code == 401
        assert http.post("/v1/walk", json=WHO, headers={"Authorization": "Bearer sesame"}).status_code == 200


def test_the_openapi_page_asks_for_the_key_and_loads_nothing_from_elsewhere(serving):
    with serving(key="sesame") as url, sync_playwright() as playwright:
        page, fetched = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(f"{url}/docs")
        page.get_by_label("API key").fill("sesame")
        page.keyboard.press("Enter")
        page.locator(".opblock-summary-path", has_text="/v1/reply").click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text("Hayao Miyazaki", timeout=60_000)
    assert all(address.startswith((url, "data:")) for address in fetched)


def test_other_sites_may_call_only_if_allowed(serving, connect, http):
    allowed, site = "access-control-allow-origin", {"Origin": "https://shop.example"}
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    assert allowed not in http.get("/health", headers=site).headers
    with serving(key="k", origins=(site["Origin"],)) as url, connect(url) as other:
        assert other.options("/v1/reply", headers=site | asking).status_code == 200
        assert other.post("/v1/reply", headers=site).headers[allowed] == site["Origin"]
        assert allowed not in other.get("/health", headers={"Origin": "https://else.example"}).headers


def test_a_full_queue_refuses_and_a_client_that_leaves_frees_its_place(serving, connect, bot, until, metric):
    held = Held(bot)
    with serving(held, threads=1, queue=1) as url, connect(url) as http, ThreadPoolExecutor() as pool:
        first = pool.submit(http.post, "/v1/reply", json=WHO)
        until(lambda: held.begun)
        with sent(url, "/v1/reply", {"messages": alternating(["I am off"])}):
            until(lambda: metric(http, "pending") == 2)
            refused = http.post("/v1/walk", json=WHO)
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
            assert http.post("/v1/chat/completions", json=WHO).json()["error"]["code"] == "overloaded"
            assert http.get("/health").status_code == 200
        until(lambda: metric(http, "pending") == 1)
        second = pool.submit(http.post, "/v1/reply", json=WHO)
        until(lambda: metric(http, "pending") == 2)
        held.go.set()
        assert first.result().json() == second.result().json()
        assert held.begun == ["Who directed Ponyo?"] * 2
        assert metric(http, "requests_total", code="499") == 1


def test_streams_and_bodies_that_are_cut_off_leave_nothing(serving, connect, until, metric, monkeypatch, caplog):
    with serving() as url, connect(url) as http:
        for _ in range(5):
            with sent(url, "/v1/chat/completions", WHO | {"stream": True}) as connection:
                assert connection.recv(12) == b"HTTP/1.1 200"
            sent(url, "/v1/chat/completions", WHO, missing=3).close()
        until(lambda: metric(http, "requests_total", route="/v1/chat/completions") == 10)
        assert (metric(http, "pending"), metric(http, "requests_total", code="499")) == (0, 5)
        monkeypatch.setattr(gate, "BODY_SECONDS", 0.05)
        with sent(url, "/v1/reply", WHO, missing=3) as connection:
            assert connection.recv(12) == b"HTTP/1.1 408"
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


@pytest.mark.parametrize("asked", [False, True])
def test_text_is_logged_only_if_asked_and_never_labels_a_metric(serving, connect, bot, caplog, metric, asked):
    held = Held(bot)
    held.go.set()
    caplog.set_level(logging.INFO, "walktalk")
    with serving(held, log_requests=True, log_text=asked) as url, connect(url) as http:
        http.post("/v1/reply", json={"messages": alternating(["Who directed Ponyo? It is a secret."])})
        for path in ("/v1/entities?q=secret", "/secret", "/v1/models/secret"):
            http.get(path)
        failed = http.post("/v1/reply", json={"messages": alternating(["a secret fault"])})
        assert (failed.status_code, "secret" in failed.text + http.get("/metrics").text) == (500, False)
        assert metric(http, "request_seconds_count", route="/v1/reply") == 2
        assert metric(http, "answers_total") == metric(http, "requests_total", route="other", code="404") == 1
    logged = "\n".join(record.getMessage() for record in caplog.records if not record.name.startswith("httpx"))
    assert ("secret" in logged, "GET /v1/entities 200" in logged, "KeyError" in logged) == (asked, True, True)


def test_a_changed_model_takes_over_and_a_damaged_one_does_not(
    serving, connect, model, sample, tmp_path, until, metric, monkeypatch, caplog
):
    monkeypatch.setattr(live, "POLL", 0.05)
    folder, graph, statuses, done = shutil.copytree(model, tmp_path / "m"), tmp_path / "graph.csv", [], False
    graph.write_text((sample / "graph.csv").read_text("utf-8") + "Blorb Island,directed by,Quentin Zed\n", "utf-8")
    serves = live.Live(folder, lambda: load(folder, Answering()))
    old = weakref.ref(serves.now.bot.model.linker)

    def keep_asking():
        while not done and not threading.Event().wait(0.05):
            statuses.append(http.post("/v1/reply", json=WHO).status_code)

    def knows():
        found = http.post("/v1/reply", json={"messages": alternating(["Who directed Blorb Island?"])}).json()
        return [answer["name"] for answer in found["answers"]] == ["Quentin Zed"]

    with serving(serves) as url, connect(url) as http, ThreadPoolExecutor() as pool:
        asking = pool.submit(keep_asking)
        try:
            newer = shutil.copytree(folder, tmp_path / "newer")
            update(newer, graph, entities=sample / "entities.csv")
            (newer / "parts-2/hints.json").rename(tmp_path / "hints.json")
            (newer / "parts-2").rename(folder / "parts-2")
            (newer / "manifest.json").replace(folder / "manifest.json")
            shutil.rmtree(folder / "parts-1")
            until(lambda: metric(http, "reloads_total", result="failed"))
            assert not knows()
            assert http.post("/v1/explain", json=WHO).status_code == 200  # with every file of its own gone
            (tmp_path / "hints.json").rename(folder / "parts-2/hints.json")
            until(lambda: metric(http, "reloads_total", result="ok"))
            assert knows()
            assert http.get("/v1/entities?q=blor").json()["entities"][0]["name"] == "Blorb Island"
            until(lambda: old() is None)
        finally:
            done = True
        asking.result()
    assert set(statuses) == {200}
    assert caplog.text.count("hints.json is missing") == 1
