import json
import zipfile
from pathlib import Path

import openpyxl
import pytest
from typer.testing import CliRunner

from walktalk import WalktalkError
from walktalk.cli import judge
from walktalk.read.dialogue import Dialogue, read_dialogues
from walktalk.research.judging.pairs import blind, draw
from walktalk.research.judging.sheet import workbook


def run(*arguments):
    return CliRunner().invoke(judge.app, list(map(str, arguments)), catch_exceptions=False).stdout


def labelled(text, *paths):
    messages = [{"role": "user", "content": text}, {"role": "assistant", "content": "The reply.", "paths": paths}]
    return Dialogue(messages=messages)


def test_a_judge_who_knows_the_labels_makes_them_win(sample, tmp_path):
    dialogues = read_dialogues(sample / "dialogues.jsonl")
    source = [sample / "graph.csv", "--entities", sample / "entities.csv", "--dialogues", sample / "dialogues.jsonl"]
    run("export", *source, "--out", tmp_path / "new" / "pairs.xlsx", "-n", 4)
    key = tmp_path / "new" / "pairs.key.json"
    book, places = openpyxl.load_workbook(tmp_path / "new" / "pairs.xlsx"), json.loads(key.read_bytes())["rows"]
    for id_, conversation, a, b, verdict, _ in book.active.iter_rows(min_row=3):
        *_, last, reply = dialogues[places[id_.value]["dialogue"] - 1].messages[: places[id_.value]["message"]]
        assert conversation.value.splitlines()[-2].endswith(last.content)
        walks = [
            "".join(f" ←{r[1:]}─ {t}" if r[0] == "~" else f" ─{r}→ {t}" for _, r, t in path) for path in reply.paths
        ]
        [verdict.value] = [
            side for side, cell in (("A", a), ("B", b)) if f"({reply.paths[0][0][0]}{walks[0]})" in cell.value
        ]
    assert sorted(row[4].value for row in book.active.iter_rows(min_row=3)) == list("AABB")
    book.save(tmp_path / "ann.xlsx")
    scores = json.loads(run("score", key, tmp_path / "ann.xlsx", "--json"))
    assert (scores["pairs_judged"], scores["judged"]["loss"]["percent"]) == (4, 100)


def test_a_model_against_a_graph_file(sample, few_dialogues, tmp_path):
    sources = [Path(__file__).parents[2] / "fixtures" / "format-1" / "model", sample / "graph.csv"]
    options = ["--entities", sample / "entities.csv", "--dialogues", few_dialogues, "--linked", "-n", 2]
    run("export", *sources, *options, "--out", tmp_path / "a.xlsx", "--key", tmp_path / "secret.json")
    key = json.loads((tmp_path / "secret.json").read_bytes())
    assert (key["systems"], key["starts"], len(key["rows"])) == (list(map(str, sources)), "linked", 2)
    with zipfile.ZipFile(tmp_path / "a.xlsx") as archive:
        assert not any(str(source).encode() in archive.read(name) for name in archive.namelist() for source in sources)


def test_the_seed_decides_the_sheet(untrained):
    turns = [labelled(f"Who directed Ponyo{'?' * n}", [["Ponyo", "release year", "2008"]]) for n in range(1, 9)]

    def sheet(seed):
        return blind(draw(turns, untrained.model, None, 3, seed, False)[0], str(seed))

    first, other = sheet(1), sheet(2)
    assert first == sheet(1)
    assert first[0] != other[0]
    assert [row[1] for row in first[1]] != [row[1] for row in other[1]]


def test_identical_and_missing_paths_are_settled_unseen(untrained, caplog):
    director, year = [["Ponyo", "directed by", "Hayao Miyazaki"]], [["Ponyo", "release year", "2008"]]
    turns = [
        labelled("Who directed Ponyo?", year, director),
        labelled("Hello", year),
        labelled("Who directed Ponyo?", year),
    ]
    pairs, settled = draw(turns, untrained.model, None, 5, 0, True)
    assert {turn.dialogue: turn.result for turn in settled} == {1: "tie", 2: "loss"}
    assert blind(pairs, "")[1][0][1] == "User: Who directed Ponyo?\n(The assistant is next.)"
    assert [pair.second for pair in pairs] == ["Ponyo was released in 2008.\n(Ponyo ─release year→ 2008)"]
    assert "only 1 of the 3" in caplog.text
    with pytest.raises(WalktalkError, match="nothing to judge"):
        draw(turns, untrained.model, untrained.model, 5, 0, False)
    with pytest.raises(WalktalkError, match="the graph lacks"):
        draw([labelled("Hello", [["Up", "directed by", "Pete Docter"]])], untrained.model, None, 5, 0, False)


def test_a_long_conversation_shows_its_end(untrained):
    dialogue = labelled("word " * 10_000 + "Who directed Ponyo?", [["Ponyo", "release year", "2008"]])
    dialogue.messages[:0] = labelled("Hello").messages
    shown = blind(draw([dialogue], untrained.model, None, 1, 0, False)[0], "")[1][0][1]
    assert shown.startswith("…\nUser: …")
    assert "Who directed Ponyo?" in shown
    assert len(shown) < 1300


def test_cells_stay_text_and_the_sides_look_alike(tmp_path):
    rows = [["x-1", "=1+1", "@SUM(A1)", "https://example.org"], ["x-2", "{=A1}", "007", "-2+3\n" * 9]]
    (tmp_path / "a.xlsx").write_bytes(workbook(rows))
    [sheet] = openpyxl.load_workbook(tmp_path / "a.xlsx").worksheets
    cells = list(sheet.iter_rows(min_row=3, max_col=4))
    assert [[cell.value for cell in row] for row in cells] == rows
    assert {(c.data_type, c.hyperlink, c.alignment.wrap_text) for row in cells for c in row} == {("s", None, True)}
    assert len({cell.style_id for row in cells for cell in row}) == 1
    assert sheet.row_dimensions[3].height < 9 * 15 <= sheet.row_dimensions[4].height
    [choice] = sheet.data_validations.dataValidation
    assert (choice.formula1, str(choice.sqref), sheet["E2"].value) == ('"A,B,Tie"', "E3:E4", "Verdict")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--out", "old.xlsx"], "old.xlsx exists"),
        (["--out", "kept.xlsx"], "kept.key.json exists"),
        (["--out", "new.csv"], "must end in .xlsx"),
        (["--out", "new.xlsx", "--key", "new.xlsx"], "another use"),
        (["--out", "new.xlsx", "--key", "chats.jsonl", "--force"], "another use"),
    ],
)
def test_nothing_is_overwritten_unasked(tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    files = dict.fromkeys(["old.xlsx", "kept.key.json", "chats.jsonl"], "mine")
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(WalktalkError, match=cause):
        run("export", "graph.csv", "--dialogues", "chats.jsonl", *options)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == files
