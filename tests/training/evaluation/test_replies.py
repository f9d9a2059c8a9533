import pytest

from walktalk.read import read_graph
from walktalk.read.dialogue import Message, Turn
from walktalk.training.evaluation.replies import named_in, score_replies

METRICS = ["cases", "bleu3", "dist1", "precision", "recall", "f1", "new_precision", "new_recall", "new_f1"]
ZEROS = dict.fromkeys(METRICS, 0)


def turn(question, reply, speaker="assistant"):
    asked = Message(role="user" if speaker == "assistant" else "assistant", content=question)
    return Turn(0, (asked,), None if reply is None else Message(role=speaker, content=reply), ())


def test_entities_are_pooled_over_cases_and_an_echo_is_not_new(linker, graph):
    turns = [
        turn("Who made Ponyo?", "Ponyo is by Hayao Miyazaki."),
        turn("Anything else?", "Porco Rosso and Pom Poko.", speaker="user"),
    ]
    scores = score_replies(
        graph, linker, turns, ["Ponyo is by Isao Takahata and Joe Hisaishi.", "Porco Rosso, Porco Rosso!"]
    )
    # 2 right of 4 said and 4 wanted; without Ponyo, 1 of 3 and 3.
    assert [scores["all"][metric] for metric in METRICS[3:]] == [50, 50, 50, 33.3, 33.3, 33.3]
    # 1 right of 3 said and 2 wanted; without Ponyo, none.
    assert [scores["assistant"][metric] for metric in METRICS[3:]] == [33.3, 50, 40, 0, 0, 0]
    assert (scores["all"]["cases"], scores["assistant"]["cases"]) == (2, 1)


def test_bleu_is_lower_cased_and_of_order_three(linker, graph):
    scores = score_replies(graph, linker, [turn("Hi", "a b c d e")], ["A B C D x"])
    assert scores["all"]["bleu3"] == 73.7  # (4/5 · 3/4 · 2/3) ^ (1/3)


def test_dist1_counts_folded_words_over_all_replies(linker, graph):
    scores = score_replies(graph, linker, [turn("Hi", "Hello")] * 2, ["Yes, yes!", "Yes or no."])
    assert scores["all"]["dist1"] == 60  # 3 of 5


def test_the_human_replies_score_full_marks(linker, graph):
    reply = "Ponyo is by Hayao Miyazaki."
    scores = score_replies(graph, linker, [turn("Who made Ponyo?", reply)], [reply])
    assert scores["all"] == dict.fromkeys(METRICS, 100) | {"cases": 1}


def test_empty_sets_give_zeros(linker, graph):
    assert score_replies(graph, linker, [], []) == {"all": ZEROS, "assistant": ZEROS}
    scores = score_replies(graph, linker, [turn("Hi", "Hello", speaker="user")], [""])
    assert scores == {"all": ZEROS | {"cases": 1}, "assistant": ZEROS}


def test_a_turn_with_no_human_reply_is_no_case(linker, graph):
    assert score_replies(graph, linker, [turn("Hi", None), turn("Hi", " ")], ["Ponyo.", "Ponyo."])["all"] == ZEROS


def test_each_turn_needs_a_reply(linker, graph):
    with pytest.raises(ValueError, match="shorter"):
        score_replies(graph, linker, [turn("Hi", "Hello")], [])


def test_only_whole_names_count(linker, graph):
    text = "I think Hisaishi scored PORCO ROSSO."
    assert len({mention.span for mention in linker.read(text).sure}) == 2
    assert named_in(graph, linker, text) == {"porco rosso"}


def test_namesakes_count_once(tmp_path, parts_of):
    file = tmp_path / "graph.csv"
    file.write_text("head,relation,tail\nSolaris,author,Stanisław Lem\nSolaris (film),based on,Solaris\n", "utf-8")
    graph, linker, _ = parts_of(read_graph(file))
    text = "Solaris is by Stanislaw Lem."
    assert len(linker.read(text).sure) == 3
    assert named_in(graph, linker, text) == {"solaris", "stanislaw lem"}
