import csv
import io
import json

import pytest

from walktalk.cli.inspect import describe
from walktalk.dialogue import alternating, holds_dialogues, read_dialogues, spoken
from walktalk.errors import WalktalkError

PATH = [("Amélie", "year", "2001")]
LINE = json.dumps(
    {"messages": [{"role": "user", "content": "When?"}, {"role": "assistant", "content": "2001", "paths": [PATH]}]}
)
WALK = {"type": "action", "metadata": {"path": [0.5, PATH, "rendering"]}}
ACTIONS = [
    {"type": "chat", "sender": "user", "message": "When?"},
    WALK,
    {"type": "action", "metadata": {"text": "no path"}},
    {"type": "chat", "sender": "assistant", "message": "2001"},
]


def opendialkg(actions=ACTIONS, others=("User Rating",), **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows([[*others, "Messages"], *2 * [[*others, json.dumps(actions)]]])
    return text.getvalue()


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "d.txt").write_bytes(text.encode())
        return tmp_path / "d.txt"

    return write


SAVED = {
    "lines": f"{LINE}\n{LINE}",
    "windows": f"\ufeff{LINE}\r\n\r\n{LINE}\r\n",
    "numbers and capitals": 2 * (LINE.replace('"2001"', "2001").replace("user", "User") + "\n"),
    "one list": json.dumps(2 * [json.loads(LINE)], indent=2),
    "csv": opendialkg(),
    "semicolons and a title": "Dialogues\n" + opendialkg(delimiter=";"),
    "tabs": opendialkg(delimiter="\t"),
    "one column": opendialkg(others=()),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_was_saved_the_dialogues_are_the_same(write, way):
    file = write(SAVED[way])
    assert holds_dialogues(file)
    read = [[(m.role, m.content, m.paths or None) for m in dialogue.messages] for dialogue in read_dialogues(file)]
    assert read == 2 * [[("user", "When?", None), ("assistant", "2001", [PATH])]]


def test_a_path_that_no_message_follows_is_kept(write):
    assert read_dialogues(write(opendialkg([*ACTIONS, WALK])))[0].unspoken == [PATH]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{LINE}\n\n{LINE[:-5]}", "line 3: Invalid JSON.* at character"),
        (f"# a comment\n{LINE}", "line 1: Invalid JSON"),
        (LINE.replace("user", "robot"), "line 1: messages.0.role"),
        (LINE.replace('"year", ', ""), "line 1: messages.1.paths"),
        ('{"turns": []}', "line 1: messages: Field required"),
        ("[]", "holds no dialogues"),
        ("Messages,Rating\n", "holds no dialogues"),
        ("Messages,Rating\n,5\n", "line 2"),
        (opendialkg() + "5,[oops\n", "line 4: Invalid JSON"),
        ("a,r,b\n", "not a dialogues file"),
    ],
)
def test_a_bad_file_names_the_cause(write, text, cause):
    with pytest.raises(WalktalkError, match=rf"d\.txt.*{cause}"):
        read_dialogues(write(text))


def test_a_graph_about_messages_is_a_graph(write):
    assert not holds_dialogues(write("Messages,made by,Apple\nMail,made by,Apple\n"))


def test_inspect_counts_labels_against_a_graph(write, tmp_path):
    (tmp_path / "g.csv").write_text("Amélie,year,2001\n", encoding="utf-8")
    found = describe(write(SAVED["lines"]), None, tmp_path / "g.csv")
    assert found.items() >= {"dialogues": 2, "messages": 4, "paths": 2, "labels": {"used": 2, "skipped": {}}}.items()


def test_a_callers_messages_are_checked():
    messages = spoken([{"role": "system", "content": "Be brief"}, *alternating(["Hi", "a\ud800"])])
    assert [(m.role, m.content) for m in messages] == [("assistant", "Hi"), ("user", "a?")]
    with pytest.raises(WalktalkError, match="at most 100,000 characters"):
        spoken(alternating(["a" * 100_001]))
