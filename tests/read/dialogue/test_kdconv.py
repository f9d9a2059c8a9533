import json

import pytest

from walktalk.errors import WalktalkError
from walktalk.graph import build_graph
from walktalk.read.dialogue import cut_turns, holds_dialogues, read_dialogues
from walktalk.read.kdconv import kdconv_facts

NEAR, TICKET = "周边景点", "门票"
TALK = [
    ("知道故宫吗？", []),
    ("知道，是明清的皇宫。", [("故宫", "Information", " 明清的皇宫。\n很大。\xa0")] * 2),
    ("旁边有景山，不要钱。", [("景山", TICKET, "免费"), ("故宫", NEAR, "景山")]),
    ("北海也挨着它。", [("北海", NEAR, "景山")]),
    ("什刹海也不要钱。", [("什刹海", TICKET, "免费")]),
    ("北海离故宫也近。", [("北海", NEAR, "故宫")]),
]


def message(text, facts):
    attrs = [{"attrname": relation, "attrvalue": tail, "name": head} for head, relation, tail in facts]
    return {"attrs": attrs, "message": text} if facts else {"message": text}


@pytest.fixture
def file(tmp_path):
    dialogue = {"messages": [message(*turn) for turn in TALK], "name": "故宫"}
    (tmp_path / "dev.json").write_text(json.dumps([dialogue], ensure_ascii=False, indent=2), "utf-8")
    return tmp_path / "dev.json"


def test_a_fact_is_walked_from_what_the_talk_holds_to_what_is_new(file):
    assert holds_dialogues(file)
    messages = read_dialogues(file)[0].messages
    assert [m.role for m in messages] == ["user", "assistant"] * 3
    assert [m.paths for m in messages] == [
        [],
        [[("故宫", "Information", "明清的皇宫。\n很大。")]],
        [[("故宫", NEAR, "景山"), ("景山", TICKET, "免费")], [("故宫", NEAR, "景山")]],
        [[("景山", "~" + NEAR, "北海")]],
        [[("什刹海", TICKET, "免费")]],
        [[("北海", NEAR, "故宫")]],
    ]


def test_every_label_is_in_the_graph_of_the_same_facts(file):
    facts = {}
    for fact in (fact for _, used in TALK for fact in used):
        facts.setdefault(fact[0], []).append(list(fact))
    _, report = cut_turns(read_dialogues(file), build_graph(kdconv_facts(facts)), hops=2)
    assert report.as_json() == {"used": 6, "skipped": {}}


def test_a_broken_fact_is_named(file):
    file.write_text(file.read_text("utf-8").replace("attrvalue", "other", 1), "utf-8")
    with pytest.raises(WalktalkError, match=r"dev\.json, item 1: messages\.1\.attrs\.0\.attrvalue"):
        read_dialogues(file)
