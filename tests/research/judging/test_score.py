import csv
import io
import json

import numpy as np
import openpyxl
import pytest
from typer.testing import CliRunner

from walktalk import WalktalkError
from walktalk.cli import judge
from walktalk.research.judging.key import Key
from walktalk.research.judging.sheet import workbook
from walktalk.research.judging.tally import agreement, tally
from walktalk.research.judging.verdicts import read_sheets

HEADER = ["ID", "Conversation", "Path A", "Path B", "Verdict", "Notes"]
TALK = 'User: Amélie, Up, Jaws, Heat, "Big", or Cars?\n' * 3 + "Assistant: a;b\tc|d"
WANTED = {"bcdfgh-1": "win", "bcdfgh-2": "loss", "bcdfgh-3": "tie"}


def keyed(sides="ABAB", settled=(), per_dialogue=1):
    rows = {
        f"bcdfgh-{n + 1}": {"dialogue": n // per_dialogue + 1, "message": 2, "first": s} for n, s in enumerate(sides)
    }
    return Key(
        kind="walktalk judging key 1",
        export="bcdfgh",
        systems=("ours", "theirs"),
        dialogues="chats.jsonl",
        seed=0,
        starts="given",
        rows=rows,
        settled=[{"dialogue": 900 + n, "message": 2, "result": result} for n, result in enumerate(settled)],
    )


def rows(*verdicts):
    return [[f"bcdfgh-{n}", TALK, "one", "two", verdict, ""] for n, verdict in enumerate(verdicts, start=1)]


def saved(path, table, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(table)
    return path


FILLED = rows("A", "A", "Tie", "")


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_any_separator_and_encoding(tmp_path, delimiter, encoding):
    path = saved(tmp_path / "ann.csv", [["Judged by Ann, in May"], [], HEADER, *FILLED], encoding, delimiter=delimiter)
    assert read_sheets([path], keyed()) == {str(path): WANTED}


@pytest.mark.parametrize(
    "table",
    [
        [HEADER, *reversed(FILLED)],
        [row[::-1] for row in [HEADER, *FILLED]],
        [["", "id", " VERDICT "], ["", "BCDFGH-1", " a"], [], ["", "bcdfgh-2 ", "Path A"], ["", "bcdfgh-3", "ｔｉｅ."]],
        [HEADER, *FILLED[:2], HEADER, *FILLED[1:3], ["bcdfgh-4"], ["Thanks!"]],
    ],
    ids=["sorted", "columns moved", "retyped", "pasted together"],
)
def test_a_rearranged_sheet(tmp_path, table):
    assert [*read_sheets([saved(tmp_path / "ann.csv", table)], keyed()).values()] == [WANTED]


def test_each_sheet_of_a_workbook_is_a_judge(tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(workbook([row[:4] for row in FILLED])))
    book.create_sheet("Remarks").append(["It was", "hard"])
    for verdicts in (["A", "A", "Tie"], ["B"]):
        sheet = book.copy_worksheet(book["Pairs"])
        for line, verdict in enumerate(verdicts, start=3):
            sheet[f"E{line}"] = verdict
    book.save(tmp_path / "all.xlsx")
    assert [*read_sheets([tmp_path / "all.xlsx"], keyed()).values()] == [WANTED, {"bcdfgh-1": "loss"}]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ([HEADER, *rows("A", "maybe")], "line 6: unknown verdict 'maybe'"),
        ([HEADER, *rows("?")], "unknown verdict"),
        ([HEADER, *rows("A/B")], "unknown verdict"),
        ([HEADER, ["zzzzzz-1", "", "", "", "A"]], "another export"),
        ([HEADER, [1.0, "", "", "", "A"]], "'1.0' is not in the key; ids must stay as exported"),
        ([HEADER, ["", "", "", "", "A"]], "has no id"),
        ([HEADER, *rows("A"), *rows("B")], "another verdict"),
        ([[*HEADER, "verdict"], *FILLED], "several columns"),
        ([HEADER, *rows("", "")], "no verdict"),
        (FILLED, "no header"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_cause(tmp_path, table, cause):
    with pytest.raises(WalktalkError, match=cause):
        read_sheets([saved(tmp_path / "ann.csv", table)], keyed())


def test_a_judge_counts_once(tmp_path, caplog):
    ann, copy = (saved(tmp_path / name, [HEADER, *FILLED]) for name in ("ann.csv", "ann (1).csv"))
    with pytest.raises(WalktalkError, match="given twice"):
        read_sheets([ann, tmp_path / ".." / tmp_path.name / "ann.csv"], keyed())
    with pytest.raises(WalktalkError, match="is a copy of"):
        read_sheets([ann, copy], keyed())
    assert len(read_sheets([ann, saved(copy, [HEADER, *FILLED], delimiter=";")], keyed())) == 2
    assert "the very verdicts" in caplog.text


def test_the_command(tmp_path):
    key = tmp_path / "key.json"
    key.write_text(keyed(settled=["tie", "tie", "tie", "win"]).model_dump_json())
    ann = saved(tmp_path / "ann.csv", [HEADER, *FILLED])
    bo = saved(tmp_path / "bo.csv", [HEADER, *rows("A", "B")])

    def run(*arguments):
        return CliRunner().invoke(judge.app, ["score", *map(str, arguments)], catch_exceptions=False).stdout

    scores = json.loads(run(key, ann, bo, "--json"))
    # The pairs are a win, half a win and half a loss, a tie, and a blank; four further turns were settled.
    assert [rate["percent"] for rate in scores["judged"].values()] == [50.0, 33.3, 16.7, 33.3]
    assert [rate["percent"] for rate in scores["all_turns"].values()] == [37.5, 54.2, 8.3, 29.2]
    assert (scores["pairs_judged"], scores["identical"], scores["no_path"]) == (3, 3, [0, 1])
    assert scores["agreement"] == {"pairs": 2, "percent": 50.0, "alpha": 0.0}
    assert scores["judges"][str(bo)] == {"win": 2, "tie": 0, "loss": 0, "blank": 2}
    assert all(text in run(key, ann, bo) for text in ("ours against theirs", "50.0 (", "3 of 4", "theirs: 1", "0.00"))
    assert "no pair has two verdicts" in run(key, ann)
    with pytest.raises(WalktalkError, match="is not a key"):
        run(ann, key)


def test_the_interval_is_over_dialogues():
    verdicts = {f"bcdfgh-{n + 1}": "win" if n < 200 else "loss" for n in range(400)}
    apart, together = (tally(keyed("A" * 400, per_dialogue=n), {"ann": verdicts})["judged"]["win"] for n in (1, 4))
    assert (apart["low"], apart["high"]) == pytest.approx((45.1, 54.9), abs=0.6)  # 1.96 standard errors
    assert (together["low"], together["high"]) == pytest.approx((40.2, 59.8), abs=1.2)


def test_agreement():
    assert agreement(np.array([[3, 0, 0], [0, 0, 2]])) == {"pairs": 2, "percent": 100.0, "alpha": 1.0}
    assert agreement(np.array([[2, 0, 0], [2, 0, 0]]))["alpha"] is None
    # Five verdicts have 4 coincidences that disagree, and three wins and two losses make 12 such ordered pairs.
    assert agreement(np.array([[2, 0, 1], [1, 0, 1]]))["alpha"] == round(1 - (5 - 1) * 4 / 12, 3)
