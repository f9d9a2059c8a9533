import json
import re
import subprocess
import sys

import pytest


def line(id_, text, **more):
    return json.dumps({"id": id_, "messages": [{"role": "user", "content": text}], **more})


def test_chat_on_the_sample(cli):
    result = cli("chat", input="Who directed Spirited Away?\n\nWhere was he born?\n/new\nWhere was he born?\n")
    replies = [text for text in result.stdout.splitlines() if text.startswith("bot> ")]
    assert replies == [
        "bot> Spirited Away was directed by Hayao Miyazaki.",
        "bot> Hayao Miyazaki was born in Tokyo.",
        "bot> I couldn't tell what that is about. Could you give its name?",
    ]
    assert re.search(r"Spirited Away ─directed by→ Hayao Miyazaki +(0\.9\d|1\.00)", result.stdout)
    assert result.returncode == 0


def test_ask_prints_what_predict_does(run, model, tmp_path):
    (tmp_path / "in.jsonl").write_text(line(None, "Who directed Ponyo?"))
    asked = json.loads(run("ask", model, "Who directed Ponyo?", "--json")[1])
    assert asked == json.loads(run("predict", model, tmp_path / "in.jsonl")[1])
    assert asked["answers"] == [{"id": "Hayao Miyazaki", "name": "Hayao Miyazaki"}]
    assert list(asked["paths"][0]) == ["triples", "ids", "score"]
    silent = json.loads(run("predict", model, tmp_path / "in.jsonl", "--no-reply")[1])
    assert silent == {name: value for name, value in asked.items() if name not in ("reply", "evidence")}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_predict_goes_on_after_a_bad_line(run, model, tmp_path, encoding):
    lines = ["{oops", line("a", "hi", starts=["Jaws"]), "", '{"id": 3}', "[" * 100_000, line("z", "Who wrote Ponyo?")]
    (tmp_path / "in.jsonl").write_text("\r\n".join(lines), encoding)
    code, out, _ = run("predict", model, tmp_path / "in.jsonl")
    answers = [json.loads(text) for text in out.splitlines()]
    assert [(a["id"], a.get("error", "")[:6]) for a in answers] == [
        (None, "line 1"), ("a", "line 2"), (3, "line 4"), (None, "line 5"), ("z", ""),
    ]  # fmt: skip
    assert answers[-1]["status"] == "answered"
    assert "4 of 5 lines got an error" in code


def test_predict_answers_a_pipe_line_by_line_as_it_does_a_file_in_batches(run, model, tmp_path):
    lines = [line(n, f"Who {verb} Ponyo?") for n, verb in enumerate(["directed", "made", "produced", "likes"])]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    command = [sys.executable, "-m", "walktalk", "predict", model, "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as piped:
        for request, expected in zip(lines, run("predict", model, tmp_path / "in.jsonl")[1].splitlines(), strict=True):
            print(request, file=piped.stdin, flush=True)
            assert piped.stdout.readline().strip() == expected


def test_evaluate_gives_both_papers_metrics(run, model, few_dialogues):
    scores = json.loads(run("evaluate", model, "--dialogues", few_dialogues, "--json")[1])
    assert scores["given"]["path@25"] >= scores["given"]["path@1"] > 70
    assert scores["linked"]["start@20"] > 90
    assert scores["replies"]["assistant"]["new_f1"] > 50
    assert scores["check"]["fell_back_to_plain"] < scores["check"]["replies"] / 2


def test_inspect(run, sample, model):
    graph, dialogues, folder = (
        json.loads(run("inspect", file, "--json")[1])
        for file in (sample / "graph.csv", sample / "dialogues.jsonl", model)
    )
    assert graph["facts"] == folder["facts"] == len((sample / "graph.csv").read_text("utf-8").splitlines()) - 1
    assert dialogues["dialogues"] == len((sample / "dialogues.jsonl").read_text("utf-8").splitlines())
    assert len(folder["meta_paths"]) == 10
    assert "film → person → film" in run("inspect", model)[1]


def test_flags_name_the_columns_and_a_source_is_shown(run, tmp_path):
    (tmp_path / "g.csv").write_text("a,b,c,d\nmayor,Oslo,Ann,census 2020\nmayor,Bergen,Bo,\n")
    flags = ["--head", "b", "--relation", "a", "--tail", "c", "--source-column", "d"]
    assert json.loads(run("inspect", tmp_path / "g.csv", "--json", *flags)[1])["facts"] == 2
    assert "[census 2020]" in run("ask", tmp_path / "g.csv", "Who is the mayor of Oslo?", *flags)[1]
    answer = json.loads(run("ask", tmp_path / "g.csv", "Who is the mayor of Oslo?", "--json", *flags)[1])
    assert answer["sources"] == answer["paths"][0]["sources"] == [["census 2020"]]


def test_a_line_of_predict_can_restrict_its_walk(run, model, tmp_path):
    (tmp_path / "in.jsonl").write_text(line(1, "Tell me about Ponyo", relations=["genre"], types=["film"]))
    paths = json.loads(run("predict", model, tmp_path / "in.jsonl")[1])["paths"]
    assert {relation for path in paths for _, relation, _ in path["triples"]} == {"genre", "~genre"}
    assert {path["triples"][-1][1] for path in paths} == {"~genre"}


def test_a_name_cannot_drive_the_terminal(run, tmp_path):
    (tmp_path / "g.tsv").write_text("Oslo\tmayor\t\x1b[2J[bold]Ann\nBergen\tmayor\tBo\n")
    _, out, _ = run("ask", tmp_path / "g.tsv", "Who is the mayor of Oslo?")
    assert "\\x1b[2J[bold]Ann" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ask nowhere hi", "nowhere does not exist"),
        ("ask empty.csv hi", "empty.csv is empty"),
        ("ask folder hi", "is not a model folder"),
        ("ask g.csv hi --start Jaws", "unknown start 'Jaws'"),
        ("ask g.csv hi --confidence 2", "confidence: Input should be less than or equal to 1"),
        ("ask g.csv hi --only-relation king", "unknown relation 'king'; the graph has mayor"),
        ("update folder --graph g.csv", "is not a model folder"),
        ("predict g.csv empty.csv", "empty.csv is empty"),
        ("predict g.csv nowhere", "cannot read nowhere"),
        ("evaluate g.csv --dialogues g.csv", "g.csv is not a dialogues file"),
        ("train --graph g.csv --out g.csv/model", "g.csv"),
    ],
)
def test_a_mistake_is_one_message(run, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.csv").touch()
    (tmp_path / "folder").mkdir()
    (tmp_path / "g.csv").write_text("Oslo,mayor,Ann\n")
    code, out, _ = run(*arguments.split())
    assert code.startswith("error: ")
    assert message in code
    assert "\n" not in code
    assert not out


def test_a_failed_download_is_one_message(cli, sample, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    result = cli("ask", sample / "graph.csv", "Who directed Ponyo?")
    assert result.returncode == 1
    (message,) = result.stderr.splitlines()
    assert message.startswith("error: could not download the encoder")
