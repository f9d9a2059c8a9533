import pytest

from walktalk.graph import Entity, build_graph
from walktalk.read.dialogue import Dialogue, Label, cut_turns

AB, BC, CD = ("a", "r", "b"), ("b", "s", "c"), ("c", "r", "d")
GRAPH = build_graph([AB, BC, CD], {"a": Entity("Twin"), "d": Entity("Twin")})
HELLO = {"role": "user", "content": "Hello"}


def cut(labels, **options):
    turns, report = cut_turns([Dialogue(messages=[HELLO, HELLO | labels])], GRAPH, **options)
    return turns[0].labels, report


def test_a_path_becomes_edges_in_any_letter_case():
    (label,), report = cut({"paths": [[("C", "~S", "B"), ("b", "~r", "twin")]]})
    assert (label.starts, label.targets) == ((2,), (0,))
    assert [GRAPH.entities_on(route) for route in label.routes] == [(2, 1, 0)]
    assert str(report) == "1 labels used, 0 skipped"


def test_a_shared_name_gives_alternatives_and_a_missing_start_stays_open():
    assert cut({"targets": ["Twin"]}, hops=2)[0] == (Label((), (0, 3)),)


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        ({"paths": [[("a", "r", "z")]]}, "name an entity that the graph lacks"),
        ({"targets": ["b"], "starts": ["z"]}, "name an entity that the graph lacks"),
        ({"paths": [[AB, CD]]}, "have triples that do not connect"),
        ({"paths": [[("a", "s", "b")]]}, "use a fact that the graph lacks"),
        ({"paths": [[("b", "r", "a")]]}, "use a fact that the graph lacks"),
        ({"paths": [[AB, ("b", "~r", "a")]]}, "visit an entity twice"),
        ({"paths": [[AB, BC, CD]]}, "are longer than hops = 2"),
        ({"targets": ["d"], "starts": ["a"]}, "have ends that no walk joins within hops = 2"),
        ({"starts": ["a"]}, "have starts but no targets"),
    ],
)
def test_a_skipped_label_is_counted_with_its_reason(labels, reason):
    used, report = cut(labels, hops=2)
    assert used == ()
    assert report.as_json() == {"used": 0, "skipped": {reason: 1}}
    assert str(report) == f"0 labels used, 1 skipped (1 {reason})"


def test_a_label_on_the_first_message_is_skipped():
    turns, report = cut_turns([Dialogue(messages=[HELLO | {"paths": [[AB]]}])], GRAPH)
    assert (turns, report.skipped) == ([], {"come before any message": 1})


def test_ends_only_reads_no_relation_and_no_middle_entity():
    for path in ([AB, BC], [("a", "?", "nobody"), ("else", "?", "c")]):
        assert cut({"paths": [path]}, hops=2, ends_only=True)[0] == (Label((0,), (2,)),)


def test_a_history_holds_no_label_and_no_system_message():
    messages = [{"role": "system", "content": "Be brief"}, HELLO, HELLO | {"targets": ["b"]}]
    turns, report = cut_turns([Dialogue(messages=messages, unspoken=[[BC]])], GRAPH)
    assert [[message.model_dump() for message in turn.history] for turn in turns] == [[HELLO], [HELLO, HELLO]]
    assert [turn.reply is None for turn in turns] == [False, True]
    assert report.used == 2
