"""Forms found for questions that come only with their answers' cells."""

import csv
import json

import pytest

from walktalk.training.parser.sqa import by_table, labelled

HEADER = ["Name", "Country", "Goals", "Assists", "Joined"]
ROWS = [
    ["Ann Lee", "Norway", "12", "3", "2011"],
    ["Bo Roy", "Chile", "7", "9", "2015"],
    ["Cy Kim", "Norway", "4", "5", "2009"],
    ["Di Fox", "Ghana", "2", "7", "2020"],
]
ALL = range(4)


def forms(folder, *turns):
    """Each turn is a question, its answer's rows and its answer's column."""
    (folder / "questions").mkdir()
    with (folder / "questions" / "players.csv").open("w", newline="") as file:
        csv.writer(file).writerows([HEADER, *ROWS])
    asked = [{"question": text, "cells": [[row, column] for row in rows]} for text, rows, column in turns]
    (folder / "questions" / "sqa.train.jsonl").write_text(json.dumps({"source": "players.csv", "turns": asked}))
    ((path, sequences),) = by_table(folder).items()
    (conversation,) = labelled(path, sequences)
    assert path == folder / "questions" / "players.csv"
    assert [message for message, _ in conversation] == [text for text, _, _ in turns]
    return [form for _, form in conversation]


@pytest.mark.parametrize(
    ("question", "rows", "column", "form"),
    [
        ("what are all the countries?", ALL, 1, "player SHOW Country"),
        ("how many goals did roy score?", [1], 2, 'player "Bo Roy" SHOW Goals'),
        ("who is not from norway?", [1, 3], 0, 'player WHERE Country != "Norway"'),
        ("who is from chile or ghana?", [1, 3], 0, 'player WHERE Country = "Chile" OR Country = "Ghana"'),
        ("who has at least seven goals?", [0, 1], 0, 'player WHERE Goals >= "seven"'),
        ("who has 7 assists?", [3], 0, 'player WHERE Assists = "7"'),
        ("who has the fewest assists?", [0], 0, "player ORDER Assists LIMIT 1"),  # and also the most goals
        ("who has the second most goals?", [1], 0, "player ORDER Goals DESC NTH 2"),
        ("who has more goals than bo roy?", [0], 0, 'player WHERE Goals > (player "Bo Roy" SHOW Goals)'),
        ("who is the tallest?", [0], 0, ""),
        ("who is left-handed?", [1, 2], 0, ""),
    ],
)
def test_the_words_choose_the_form(tmp_path, question, rows, column, form):
    assert forms(tmp_path, (question, rows, column)) == [form]


def test_a_follow_up_starts_from_the_last_rows(tmp_path):
    turns = (
        ("who is from norway?", [0, 2], 0),
        ("which of those has more assists?", [2], 0),
        ("when did he join?", [2], 4),
    )
    assert forms(tmp_path, *turns)[1:] == ["THOSE ORDER Assists DESC LIMIT 1", "THOSE SHOW Joined"]


def test_nothing_refers_to_a_turn_with_no_form(tmp_path):
    turns = ("who is from norway?", [0, 2], 0), ("who is left-handed?", [0, 2], 0), ("what are their goals?", [0, 2], 2)
    assert forms(tmp_path, *turns) == ['player WHERE Country = "Norway"', "", ""]
