import json
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
import torch

from walktalk import Bot, WalktalkError
from walktalk.converse.asking import question_for
from walktalk.converse.turn import STATED
from walktalk.explain import explain, first_questions
from walktalk.explain.lettering import width
from walktalk.read.dialogue import alternating, cut_turns, read_dialogues
from walktalk.research.talkers.paper.talker import PaperMocha
from walktalk.talk.mocha.decoder import Decoder

TURNS = [
    ["Who directed Ponyo?"],
    ["Where was the director of Ponyo born?"],
    ["Which fantasy films did Hayao Miyazaki direct?"],
    ["I like Ponyo and Hayao Miyazaki and Joe Hisaishi"],
    ["Who directed Ponyo?", "Hayao Miyazaki.", "What else did he direct?"],
    ["What is the budget of Ponyo?"],
    ["I like Ponyo", "Me too.", "Thanks!"],
]


def shown(bot, *texts, **options):
    return explain(bot, alternating(texts), **options).as_json()


def attention(found, step):
    return {node["name"]: node["attention"][step] for node in found["graph"]["nodes"]}


def check_picture(found):
    """It has the evidence and the best paths, it accounts for all the attention, and nothing in it overlaps."""
    answer, graph = found["answer"], found["graph"]
    nodes = {node["id"]: node for node in graph["nodes"]}

    def joins(ids, relation):
        turned = relation[1:] if relation.startswith("~") else f"~{relation}"
        ways = [(tuple(ids), relation), (tuple(ids[::-1]), turned)]
        return [e for e in graph["edges"] for r in e["relations"] if ((e["source"], e["target"]), r) in ways]

    for path in answer["paths"][: graph["paths"]]:
        assert all(joins(ids, triple[1]) for ids, triple in zip(pairwise(path["ids"]), path["triples"], strict=True))
    evidence = answer["evidence"][:STATED]
    for ids, (head, relation, tail) in zip(graph["evidence"], evidence, strict=True):
        assert [nodes[key]["name"] for key in ids] == [head, tail]
        assert [edge["evidence"] for edge in joins(ids, relation)] == [True]
    assert sum(len(edge["relations"]) for edge in graph["edges"] if edge["evidence"]) == len(evidence)
    for at, step in enumerate(graph["steps"]):
        drawn = sum(node["attention"][at] for node in nodes.values())
        assert drawn + step["left_out"]["attention"] == pytest.approx(1, abs=1e-4)
    assert all(nodes[edge["target"]]["column"] - nodes[edge["source"]]["column"] in (0, 1) for edge in graph["edges"])

    boxes = [(n["x"], n["y"], n["x"] + n["width"], n["y"] + n["height"]) for n in nodes.values()]
    boxes += [(t["x"] - width(t["text"], 11), t["y"] - 6, t["x"], t["y"] + 6) for t in graph["labels"]]
    assert all(min(box) >= 0 and box[2] <= graph["width"] and box[3] <= graph["height"] for box in boxes)
    assert not any(a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3] for a, b in combinations(boxes, 2))
    json.dumps(found, allow_nan=False)


@pytest.mark.parametrize("texts", TURNS)
@pytest.mark.parametrize("which", ["bot", "untrained"])
def test_the_picture_agrees_with_the_answer(which, texts, request):
    bot = request.getfixturevalue(which)
    found = shown(bot, *texts)
    assert found["answer"] == bot.reply(alternating(texts)).as_json()
    assert found["graph"]["nodes"]
    check_picture(found)


def test_a_trained_walker_shows_its_own_attention(bot):
    found, trace = shown(bot, "I like Ponyo"), bot.trace(alternating(["I like Ponyo"]))
    assert found["graph"]["basis"] == "walker"
    for node in found["graph"]["nodes"]:
        assert node["attention"] == [step.nodes.get(node["id"], 0) for step in trace]
    strongest = trace[1].edges[0]
    between = [e for e in found["graph"]["edges"] if {e["source"], e["target"]} == set(strongest.ids)]
    both_ways = [path.score for path in trace[1].edges if set(path.ids) == set(strongest.ids)]
    assert strongest.score <= sum(edge["attention"][1] for edge in between) <= sum(both_ways) + 1e-9


def test_a_scoped_walk_shows_the_flow_of_its_ranked_paths(untrained):
    found = shown(untrained, "I like Ponyo", relations=["directed by", "genre"])
    paths, graph = found["answer"]["paths"], found["graph"]
    through = sum(path["score"] for path in paths if path["ids"][1] == "Hayao Miyazaki")
    assert graph["basis"] == "paths"
    assert 0 < attention(found, 1)["Hayao Miyazaki"] == pytest.approx(through / sum(p["score"] for p in paths))
    assert attention(found, 0)["Ponyo"] > 0.8


GOROS = {"of": "film", "where": {"path": ["directed by"], "is": "Goro Miyazaki"}}


@pytest.mark.parametrize(
    ("query", "columns"),
    [
        ({"entities": "Ponyo", "path": ["directed by", "born in"]}, [{"Ponyo"}, {"Hayao Miyazaki"}, {"Tokyo"}]),
        (
            GOROS | {"order": {"path": ["release year"]}, "limit": 1},
            [{"Goro Miyazaki"}, {"Tales from Earthsea"}, {"2006"}],
        ),
        ({"of": "film", "where": {"path": ["release year"], "is": 2008}}, [{"Ponyo"}, {"2008"}]),
        ({"of": "film", "show": {"aggregate": "count"}}, []),
    ],
)
def test_a_question_shows_its_querys_route(bot, query, columns):
    found = explain(bot, [{"role": "user", "content": "This", "query": query}]).as_json()
    check_picture(found)
    graph = found["graph"]
    assert (graph["basis"], graph["paths"]) == ("query", 0)
    assert [{n["name"] for n in graph["nodes"] if n["column"] == at} for at in range(len(graph["steps"]))] == columns
    assert all(edge["evidence"] and sum(edge["attention"]) for edge in graph["edges"])


def test_a_scope_holds_in_the_picture(bot):
    found = shown(bot, "Hello", starts=["Ponyo"], relations=["genre"])
    check_picture(found)
    assert {name.lstrip("~") for edge in found["graph"]["edges"] for name in edge["relations"]} == {"genre"}
    with pytest.raises(WalktalkError, match="unknown start"):
        shown(bot, "Hello", starts=["Nobody"])


def test_mentions_have_offsets_into_the_callers_messages(untrained):
    texts = ["Ponyo is a system word", "😀 " + "so " * 2000 + "who directed PONYO?", "Hayao Miyazaki.", "Was he born?"]
    messages = [{"role": "system", "content": texts[0]}, *alternating(texts[1:])]
    found = explain(untrained, messages).as_json()
    linked = [(m["message"], texts[m["message"]][m["start"] : m["end"]], m["name"]) for m in found["mentions"]]
    assert linked == [(1, "PONYO", "Ponyo"), (2, "Hayao Miyazaki", "Hayao Miyazaki")]
    assert found["question"] == {"message": 3, "text": texts[3]}


@pytest.mark.parametrize("messages", [[], alternating(["Hello!"])])
def test_a_turn_about_nothing_says_so(bot, messages):
    explanation = explain(bot, messages)
    assert (explanation.answer.status, explanation.as_json()["graph"]["nodes"]) == ("no_entity", [])
    assert "no walk to draw" in explanation._repr_svg_()


@pytest.fixture(scope="module")
def deep(tmp_path_factory):
    """Three hops, on a graph with a hub and two entities of one name."""
    (config := tmp_path_factory.mktemp("deep") / "config.toml").write_text("[walk]\nhops = 3")
    bot = Bot.load([("Acme", "sells", f"{number} mm bolt") for number in range(100, 160)], config=config)
    bot.add(
        [("p", "mass", "3"), ("e", "mass", "200"), ("p", "orbits", "Sun"), ("Sun", "part of", "Milky Way")],
        {"p": {"name": "Mercury", "type": "planet"}, "e": {"name": "Mercury", "type": "element"}},
    )
    bot.add([("Milky Way", "part of", "Local Group")])
    return bot


def test_a_hub_is_pruned_and_the_rest_is_counted(deep):
    found = shown(deep, "I like Acme")
    check_picture(found)
    step = found["graph"]["steps"][1]
    assert (len(found["graph"]["nodes"]), step["left_out"]["entities"]) == (9, 52)
    assert f"{step['left_out']['attention']:.0%} of the attention, on 52 entities" in step["note"]


def test_three_hops_have_four_steps(deep):
    found = shown(deep, "I like it", starts=["p"])
    check_picture(found)
    assert [step["title"] for step in found["graph"]["steps"]] == ["Start", "Hop 1", "Hop 2", "Hop 3"]
    assert attention(found, 2)["Local Group"] == 0 < attention(found, 3)["Local Group"]


def test_namesakes_are_drawn_apart_until_one_is_picked(deep):
    asked = shown(deep, question := "What is the mass of Mercury?")
    picked = shown(deep, question, asked["answer"]["reply"], "the element")
    assert asked["answer"]["status"] == "ambiguous"
    assert {node["id"] for node in asked["graph"]["nodes"] if node["column"] == 0} == {"p", "e"}
    assert {node["id"] for node in picked["graph"]["nodes"]} == {"e", "200"}
    check_picture(asked)
    check_picture(picked)


def test_the_papers_walker(train, tiny_albert, tmp_path):
    bot = train(
        tmp_path / "model", f"[walk]\nencoder = '{tiny_albert}'", walker="attnio-paper", talker="plain", epochs=1
    )
    found = shown(bot, "Who directed Ponyo?")
    check_picture(found)
    assert (found["graph"]["basis"], found["graph"]["evidence"]) == ("query", [["Ponyo", "Hayao Miyazaki"]])
    check_picture(found := shown(bot, "I like Ponyo"))
    assert found["graph"]["basis"] == "walker"


def check_tokens(found):
    tokens = found["talker"]["tokens"]
    assert "".join(token["text"] for token in tokens).replace(" ", "").lower() in (
        found["answer"]["reply"].replace(" ", "").lower()
    )
    assert any(token["is_name"] for token in tokens)
    for token in tokens:
        assert 0 <= token["gate"] <= 1 + 1e-6
        assert sum(path["weight"] for path in token["meta_paths"]) == pytest.approx(int(token["is_name"]), abs=1e-5)
    return tokens


def test_mochas_gates_are_those_of_its_search(bot, monkeypatch):
    gates, original = [], Decoder.word_log_probs

    def noting(decoder, states):
        words, gate = original(decoder, states)
        gates.extend(np.exp(gate).tolist())
        return words, gate

    with monkeypatch.context() as patch:
        patch.setattr(Decoder, "word_log_probs", noting)
        bot.reply(alternating(["Who directed Ponyo?"]))
    explanation = explain(bot, alternating(["Who directed Ponyo?"]))
    tokens = check_tokens(explanation.as_json())
    assert all(min(abs(token["gate"] - gate) for gate in gates) < 1e-5 for token in tokens)
    assert "Meta-paths for Hayao Miyazaki" in explanation._repr_svg_()


def test_a_reply_that_mocha_did_not_write_has_no_weights(bot, untrained):
    talker = shown(bot, "How many films did Hayao Miyazaki direct?")["talker"]
    assert (talker["name"], talker["fell_back"], talker["tokens"]) == ("mocha", False, [])
    assert shown(untrained, "Who directed Ponyo?")["talker"] == {
        "name": "plain",
        "fell_back": False,
        "note": "",
        "tokens": [],
    }


def test_the_papers_mocha_has_weights_too(bot, sample):
    model = bot.model
    turns = cut_turns(read_dialogues(sample / "dialogues.jsonl")[:12], model.graph)[0]
    torch.manual_seed(0)
    settings = PaperMocha.Settings(embedding=24, hidden=32, reply_tokens=10, history_tokens=16)
    talker = PaperMocha(model.graph, model.linker, model.embeddings, settings)
    talker.fit_statistics(turns, None)
    torch.nn.init.constant_(talker.gate.bias, 1)
    unchecked = replace(model, talker=talker.eval(), settings=model.settings.model_copy(update={"check": False}))
    check_tokens(shown(Bot(unchecked), "Who directed Ponyo?"))


@pytest.mark.parametrize("which", ["bot", "untrained"])
def test_first_questions_are_varied_and_answered(which, request):
    bot = request.getfixturevalue(which)
    answers = [bot.reply(alternating([question])) for question in first_questions(bot)]
    assert {answer.status for answer in answers} == {"answered"}
    assert len({answer.text for answer in answers}) == len(answers) >= 5
    assert [[24]] in [answer.table.rows for answer in answers if answer.table]  # the number of films
    assert any("order" in (answer.query or {}) for answer in answers)


def test_first_questions_use_the_graphs_own_words(untrained):
    bot = Bot(untrained.model)
    bot.add([("Zembla", relation, tail) for relation, tail in [("capital", "Onhava"), ("founded_in", "1620")]])
    graph = bot.model.graph
    zembla = graph.find("Zembla")[0]
    names = bot.model.embeddings.names
    assert [question_for(graph, names, edge) for edge in range(*graph.offsets[zembla : zembla + 2])] == [
        "What is the capital of Zembla?",
        "When was Zembla founded?",
    ]


def test_a_name_in_the_reply_is_marked_whole(untrained):
    found = shown(untrained, "What is Howl's Moving Castle based on?")
    assert [one["text"] for one in found["reply_mentions"]] == ["Howl's Moving Castle", "Howl's Moving Castle (novel)"]
