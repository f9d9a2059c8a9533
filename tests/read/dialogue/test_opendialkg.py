import csv
import io
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

from walktalk.errors import WalktalkError
from walktalk.read import files, read_graph
from walktalk.read.dialogue import cut_turns, opendialkg, read_dialogues
from walktalk.read.dialogue.opendialkg import DIALOGUES, GRAPH, LICENCE, SPLITS, fetch_opendialkg

FACTS = [
    ('"Weird Al" Yankovic', "starred_in", "UHF"),
    ('"Unclosed', "written_by", "None"),
    ('"1"', "Team", "Falcons"),
    ("Amélie", "has_genre", ""),
    ("Amélie", "has_genre", "Comedy"),
]
TRIPLES = "".join(f"{h}\t{r}\t{t}\n{t}\t~{r}\t{h}\n" for h, r, t in FACTS).encode()


def actions(number):
    def walk(*triples):
        return {"type": "action", "sender": "assistant", "metadata": {"path": [0.5, triples, "rendering"]}}

    return [
        {"type": "chat", "sender": "user", "message": f'{number}: "Amélie",\nplease'},
        walk(("amélie", "has_genre", "COMEDY")),
        {"type": "action", "sender": "assistant", "metadata": {"text": "no path"}},
        walk(FACTS[3]),
        {"type": "chat", "sender": "assistant", "message": "A comedy."},
        walk(FACTS[0]),
        walk(("None", "~written_by", '"Unclosed')),
    ]


def official():
    text = io.StringIO()
    rows = [[json.dumps(actions(number), ensure_ascii=False), '{"dialog_rating": "5"}', "{}"] for number in range(40)]
    csv.writer(text).writerows([["Messages", "User Rating", "Assistant Rating"], *rows])
    return text.getvalue().encode()


class Handler(BaseHTTPRequestHandler):
    """Serves `server.files`. Each is its bytes, or a function that answers in its own way."""

    def do_GET(self):
        self.server.requests += 1
        served = self.server.files.get(self.path.removeprefix("/data/"))
        if served is None:
            self.send_error(404)
        elif callable(served):
            served(self)
        else:
            self.answer(served, {"Content-Length": len(served)})

    def answer(self, body, headers):
        self.send_response(200)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        http.files, http.requests, http.done = {DIALOGUES: official(), GRAPH: TRIPLES}, 0, Event()
        http.url = f"http://127.0.0.1:{http.server_port}/data/"
        Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield http
        http.done.set()
        http.shutdown()


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_readers_take_the_result(server, tmp_path):
    out = tmp_path / "new" / "data"
    assert fetch_opendialkg(out, 0, server.url, False) == {"train": 28, "valid": 6, "test": 6}
    assert {path.name for path in out.iterdir()} == {GRAPH, "LICENCE.txt", "train.csv", "valid.csv", "test.csv"}
    assert "CC BY-NC 4.0" in LICENCE
    assert LICENCE in (out / "LICENCE.txt").read_text("utf-8")
    assert (out / GRAPH).read_bytes() == TRIPLES
    graph = read_graph(out / GRAPH)
    assert {'"Weird Al" Yankovic', '"Unclosed', '"1"', "None"} <= set(graph.names)
    assert graph.summary()["facts"] == 4
    dialogues = [dialogue for split in SPLITS for dialogue in read_dialogues(out / f"{split}.csv")]
    assert sorted(d.messages[0].content for d in dialogues) == sorted(actions(n)[0]["message"] for n in range(40))
    report = cut_turns(dialogues, graph)[1]
    assert (report.used, report.skipped.total()) == (120, 40)


def test_the_seed_decides_the_split(server, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", -2)):
        fetch_opendialkg(tmp_path / name, seed, server.url, False)
    a, b, c = ((tmp_path / name / "test.csv").read_bytes() for name in "abc")
    assert a == b != c


def test_files_are_replaced_only_by_force_and_others_stay(server, tmp_path):
    for name in ("train.csv", "notes.txt"):
        (tmp_path / name).write_text("mine")
    with pytest.raises(WalktalkError, match=r"train\.csv exists.*--force"):
        fetch_opendialkg(tmp_path, 0, server.url, False)
    with pytest.raises(WalktalkError, match="is a file"):
        fetch_opendialkg(tmp_path / "notes.txt", 0, server.url, True)
    with pytest.raises(WalktalkError, match="cannot write to"):
        fetch_opendialkg(tmp_path / "notes.txt" / "data", 0, server.url, True)
    with pytest.raises(WalktalkError, match="must start with http"):
        fetch_opendialkg(tmp_path, 0, str(tmp_path), True)
    assert not server.requests
    fetch_opendialkg(tmp_path, 0, server.url, True)
    assert len(read_dialogues(tmp_path / "train.csv")) == 28
    assert (tmp_path / "notes.txt").read_text() == "mine"


FAILURES = {
    "missing": (GRAPH, None, "answered 404"),
    "cut": (GRAPH, lambda h: h.answer(TRIPLES, {"Content-Length": 9999}), "closed before the end"),
    "cut chunks": (GRAPH, lambda h: h.answer(b"ff\r\nab", {"Transfer-Encoding": "chunked"}), "closed before the end"),
    "no answer": (DIALOGUES, lambda h: None, "closed before the end"),
    "silent": (DIALOGUES, lambda h: h.server.done.wait(), "sent nothing for 0.2 seconds"),
    "cut with no length": (DIALOGUES, lambda h: h.answer(official()[:-99], {}), "cut short.*line 41"),
    "cut between cells": (DIALOGUES, lambda h: h.answer(official()[:-5], {}), "cut short.*rows as long"),
    "cut graph": (GRAPH, lambda h: h.answer(TRIPLES[:-12], {}), "cut short.*three tab-separated"),
    "a page": (DIALOGUES, b"<html>Sign in</html>", "not OpenDialKG's file"),
    "empty": (GRAPH, b"", "not OpenDialKG's file"),
    "huge": (GRAPH, TRIPLES * 999, "too large"),
}


@pytest.mark.parametrize("way", FAILURES)
def test_a_failed_download_says_why_and_changes_nothing(server, tmp_path, monkeypatch, way):
    fetch_opendialkg(tmp_path / "old", 0, server.url, False)
    before = contents(tmp_path)
    name, server.files[name], cause = FAILURES[way]
    monkeypatch.setattr(opendialkg, "TIMEOUT", 0.2 if way == "silent" else 30)
    monkeypatch.setattr(files, "MAX_BYTES", 100_000)
    for out in (tmp_path / "old", tmp_path / "new" / "data"):
        with pytest.raises(WalktalkError, match=f"/data/{name}.*{cause}") as caught:
            fetch_opendialkg(out, 1, server.url, True)
        assert ".opendialkg-" not in str(caught.value)
    assert contents(tmp_path) == before
