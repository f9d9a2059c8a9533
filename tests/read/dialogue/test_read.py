import csv
import gzip
import io
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from walktalk.cli.inspect import describe
from walktalk.errors import WalktalkError
from walktalk.read.dialogue import alternating, holds_dialogues, read_dialogues, spoken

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


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    file = tmp_path_factory.mktemp("dialogues") / "d.txt"

    def write(data):
        file.write_bytes(data if isinstance(data, bytes) else data.encode())
        return file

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
        (f"{LINE}\n\n{LINE[:-5]}", "line 3: not valid JSON.* at character"),
        (f"{LINE[:-5]}\n{LINE}\n{LINE}", "line 1: not valid JSON"),
        (f"# a comment\n{LINE}", "line 1: not valid JSON"),
        ('# a comment\n{"role": "user", "content": "Hi"}', "line 1: not valid JSON"),
        (LINE.replace('"role": "user", ', ""), "line 1, message 1: no speaker"),
        (LINE.replace('"content": "2001", ', ""), "line 1, message 2: no text"),
        (LINE.replace('"year", ', ""), "line 1, message 2: paths.0.0"),
        (f'{LINE}\n{{"msgs": []}}', "line 2: no list of messages"),
        (f"[{LINE}, 3]", "item 2: no list of messages"),
        ('{"messages": ' + "[" * 200_000, "nested too deeply"),
        (LINE.replace("When?", "a" * 100_001), "message 1: content: .*at most 100,000 characters"),
        ("speaker,text\n" + "user,Hi\n" * 5001, "line 5002: .*at most 5,000 messages"),
        ("id,speaker,text\n1,user,Hi, you\n", "line 2: 4 cells where 3 were expected"),
        ("[]", "holds no dialogues"),
        ("speaker,text\n", "holds no dialogues"),
        (opendialkg() + "5,\n", "line 4"),
        (opendialkg() + "5,[oops\n", "line 4: not valid JSON"),
        ("a,r,b\n", "not a dialogues file"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_names_the_cause(write, text, cause):
    with pytest.raises(WalktalkError, match=rf"d\.txt.*{cause}"):
        read_dialogues(write(text))


TRIPLE = {"from": "user", "relation": "has", "value": "name"}
GRAPHS = {
    "about messages": "Messages,made by,Apple\nMail,made by,Apple\n",
    "from and value": "from,relation,value\nuser,has,name\nagent,has,desk\n",
    "quotes": "id,author,text\n1,Austen,It is a truth\n2,Melville,Call me Ishmael\n",
    "counts": "name,messages\nAda,12\nBob,[none]\n",
    "neo4j": ":START_ID,:END_ID,:TYPE,role,text\n1,2,ACTED_IN,Neo,x\n",
    "json triples": json.dumps([TRIPLE, TRIPLE]),
    "json lines": f"{json.dumps(TRIPLE)}\n" * 2,
    "json lists": json.dumps([["user", "sends", "messages"]]),
    "json lines of lists": '["a", "r", "b"]\n["a", "r", "c"]\n',
    "wrapped": json.dumps({"data": [TRIPLE]}),
    "wide json": json.dumps([{"name": "Monza", "turns": ["Lesmo", "Parabolica"], "messages": 3}]),
    "apoc": json.dumps({"type": "node", "id": "0", "properties": {"role": "user", "content": "Hi"}}),
    "json-ld": json.dumps({"@context": "https://schema.org", "messages": [{"sender": "a", "text": "Hi"}]}),
    "kdconv": json.dumps({"messages": [["messages", "地址", "北京"]], "故宫": [["故宫", "门票", "60元"]]}),
    "turtle": '[ <x:speaker> "user" ; <x:text> "Hi" ] .',
    "broken json": '[{"head": "a", ',
    "deep": "[" * 200_000 + "{}",
    "binary": b"PK\x03\x04\0\xff\x81",
    "parquet": b"PAR1\x15\x04\0\x81",
    "broken gzip": b"\x1f\x8b broken",
    "open quote": 'a,r,"b\n',
    "empty": "",
}


@pytest.mark.parametrize("name", GRAPHS)
def test_a_graph_does_not_hold_dialogues(write, name):
    assert not holds_dialogues(write(GRAPHS[name]))


def test_nor_does_a_folder_or_a_missing_file(tmp_path):
    assert not holds_dialogues(tmp_path)
    assert not holds_dialogues(tmp_path / "missing")


@pytest.mark.parametrize("text", [LINE[:-5], f"# a comment\n{LINE}", opendialkg() + '5,"[{'])
def test_broken_dialogues_are_still_dialogues(write, text):
    assert holds_dialogues(write(text))


TALKS = [[("user", 'Who made "Up", again?'), ("assistant", "Pete\nDocter")], [("user", "0071"), ("assistant", "nan")]]
ROWS = [(n, role, text) for n, talk in enumerate(TALKS) for role, text in talk]


def objects(speaker="role", text="content", **names):
    return [[{speaker: names.get(role, role), text: said} for role, said in talk] for talk in TALKS]


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def table(header, rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows([header.split(","), *rows])
    return text.getvalue()


SHAREGPT = [{"id": "x", "conversations": talk} for talk in objects("from", "value", user="human", assistant="gpt")]
FLAT = [{"sessionId": n, "author": {"role": role}, "text": text} for n, role, text in ROWS]
TOOLS = [{"role": "assistant", "content": None, "tool_calls": []}, {"role": "tool", "content": {"found": 1}}]
PARTS = [[m | {"content": [{"type": "image"}, {"type": "text", "text": m["content"]}]} for m in t] for t in objects()]
CSV = table("conversation_id,speaker,text", ROWS)
LOGS = {
    "a list a line": jsonl(objects()),
    "lists in a list": json.dumps(objects(), indent=1),
    "sharegpt": json.dumps(SHAREGPT, indent=1),
    "sharegpt lines": jsonl(SHAREGPT),
    "wrapped": json.dumps({"version": 1, "conversations": [{"messages": talk} for talk in objects()]}, indent=1),
    "tools and parts": jsonl({"messages": [talk[0], *TOOLS, talk[1]]} for talk in PARTS),
    "bare texts": jsonl({"dialog": [text for _, text in talk]} for talk in TALKS),
    "a message a line": jsonl(FLAT),
    "interleaved": json.dumps({"messages": FLAT[::2] + FLAT[1::2]}),
    "csv": CSV,
    "gzip": gzip.compress(CSV.encode()),
    "gzipped json": gzip.compress(jsonl(SHAREGPT).encode()),
    "utf-16": CSV.encode("utf-16"),
    "title": "Support chats\n\n" + table("Chat ID,Sender,Message", ROWS, delimiter=";"),
    "tabs": table("chat,role,text", ROWS, delimiter="\t"),
    "a repeated id": table("id,role,utterance", ROWS, delimiter="|"),
    "merged cells": table("thread,who,body", [(f"t{n}" * (role == "user"), role, text) for n, role, text in ROWS]),
    "newest first": table(
        "dialogue_id,speaker,text,timestamp", [(*ROWS[at], f"2024-05-01 10:0{at}") for at in (1, 0, 3, 2)]
    ),
    "turn numbers": table("conv_id,speaker,text,turn", [(*ROWS[at], at + 9) for at in (1, 0, 3, 2)]),
    "messages in a cell": table("id,messages", [(1, json.dumps(talk)) for talk in objects()]),
}


def talks(file):
    return [[(m.role, m.content) for m in dialogue.messages] for dialogue in read_dialogues(file)]


@pytest.mark.parametrize("way", LOGS)
def test_chat_logs_are_read_as_people_have_them(write, way, caplog):
    assert holds_dialogues(write(LOGS[way]))
    assert talks(write(LOGS[way])) == TALKS
    assert ("reading it as UTF-16" in caplog.text) if way == "utf-16" else not caplog.text


@pytest.mark.parametrize("text", [json.dumps(objects()[0]), jsonl(objects()[0]), table("role,content", TALKS[0])])
def test_messages_with_no_conversation_are_one(write, text):
    assert holds_dialogues(write(text))
    assert talks(write(text)) == TALKS[:1]


def test_speakers_with_names_get_roles_and_a_warning(write, caplog):
    speakers = [["Ada", "Bob", "ada", "Cy"], ["Agent 7", "Bob"], ["Sam", "Customer"]]
    file = write(table("chat,speaker,text", [(n, who, "Hi") for n, talk in enumerate(speakers) for who in talk]))
    assert ["".join(role[0] for role, _ in talk) for talk in talks(file)] == ["uaua", "au", "au"]
    assert "'Ada' for the user, 'Bob' for the assistant" in caplog.text


def test_a_row_with_a_missing_cell_is_counted(write, caplog):
    assert talks(write(CSV + "1,user\n1,,Hi\n")) == TALKS
    assert "no speaker or no text: 2 (line 7, line 8)" in caplog.text
    assert talks(write(jsonl([{"author": "user"}, *FLAT]))) == TALKS
    assert "no speaker or no text: 1 (line 1)" in caplog.text


def read_or_refused(file):
    assert holds_dialogues(file) in (True, False)
    with suppress(WalktalkError):
        assert read_dialogues(file)


TEXTS = [text for text in (*LOGS.values(), *SAVED.values()) if isinstance(text, str)]
KEYS = "messages role content from value message attrs name paths id chat_id turn data dialog type".split()  # noqa: SIM905
JSON = st.recursive(
    st.sampled_from([None, True, 1, "", "user", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
)


@settings(max_examples=150)
@given(st.sampled_from(TEXTS), st.integers(0, 999), st.integers(0, 9), st.text('"{}[],:\\\n\t1', max_size=3))
def test_a_damaged_file_is_read_or_refused(write, text, at, cut, put):
    read_or_refused(write(text[: at % len(text)] + put + text[at % len(text) + cut :]))


@given(JSON, st.sampled_from(KEYS))
def test_any_json_is_read_or_refused(write, value, key):
    message = {"role": "user", "content": "Hi", key: value}
    for records in ([value], [message, message], [{"messages": [message]}], [{"messages": [{"message": value}]}]):
        read_or_refused(write(jsonl(records)))


def test_inspect_counts_labels_against_a_graph(write, tmp_path):
    (tmp_path / "g.csv").write_text("Amélie,year,2001\n", encoding="utf-8")
    found = describe(write(SAVED["lines"]), None, tmp_path / "g.csv")
    assert found.items() >= {"dialogues": 2, "messages": 4, "paths": 2, "labels": {"used": 2, "skipped": {}}}.items()


def test_a_callers_messages_are_checked():
    messages = spoken([{"role": "system", "content": "Be brief"}, *alternating(["Hi", "a\ud800"])])
    assert [(m.role, m.content) for m in messages] == [("assistant", "Hi"), ("user", "a?")]
    with pytest.raises(WalktalkError, match="at most 100,000 characters"):
        spoken(alternating(["a" * 100_001]))
