from dataclasses import replace
from math import log

import numpy as np
import pytest
import torch

from walktalk.graph import build_graph
from walktalk.read.dialogue import Message, alternating, cut_turns, read_dialogues, spoken
from walktalk.text.store import TextStore
from walktalk.training.attnio.learner import AttnIOLearner
from walktalk.walk.attnio.features import EDGE_FEATURES, GROUPS, START_FEATURES, STORY, records
from walktalk.walk.attnio.memory import Memory, pair_key
from walktalk.walk.attnio.scene import Scene
from walktalk.walk.attnio.settings import AttnIOSettings
from walktalk.walk.attnio.story import story_features
from walktalk.walk.attnio.walker import AttnIO


@pytest.fixture(scope="module")
def turns(few_dialogues, graph):
    return cut_turns(read_dialogues(few_dialogues), graph)[0]


def test_no_weight_belongs_to_an_entity(parts, parts_of, graph):
    other = parts_of(build_graph([("Oslo", relation, "Norway") for relation in graph.relations]))
    learners = [AttnIOLearner(AttnIO(*each, AttnIOSettings())) for each in (parts, other)]
    shapes = [{name: value.shape for name, value in learner.exported().weights.items()} for learner in learners]
    assert shapes[0] == shapes[1]


def test_the_loss_is_minus_the_log_of_the_score_that_the_route_is_ranked_by(bot, turns, tmp_path):
    walker = bot.model.walker
    learner = AttnIOLearner(walker).eval()
    learner.network.load_state_dict({name: torch.tensor(array) for name, array in walker.weights.items()})
    single = [turn for turn in turns if len(turn.labels) == 1][:8]
    examples = learner.examples(single, TextStore(walker.embeddings.exact, tmp_path / "texts"), training=False)
    scores = [dict(walker.walk(turn.history, None, 100_000).routes)[turn.labels[0].routes[0]] for turn in single]
    with torch.no_grad():
        assert learner(examples).item() == pytest.approx(-np.log(scores).mean(), abs=0.01)


def test_an_untrained_walker_ranks_as_a_network_that_has_not_yet_learned(parts):
    walker, history = AttnIO(*parts, AttnIOSettings()), spoken(alternating(["Who directed Ponyo?"]))
    own, exported = (dict(one.walk(history, None, 20).routes) for one in (walker, AttnIOLearner(walker).exported()))
    assert own == pytest.approx(exported, rel=1e-4)


def test_a_dialogue_left_out_leaves_no_trace_in_the_counts(linker, turns, graph):
    dialogues = [[turn for turn in turns if turn.dialogue == number] for number in range(6)]
    left_out = Memory.of(dialogues, graph, linker).without(Memory.of(dialogues[:1], graph, linker))
    never_seen, everything = Memory.of(dialogues[1:], graph, linker), Memory.of(dialogues, graph, linker)
    entities = np.arange(graph.size)
    first, second = np.repeat(entities, len(entities)), np.tile(entities, len(entities))
    assert np.array_equal(left_out.entities(entities), never_seen.entities(entities))
    keys = pair_key(first, second)
    expected = never_seen.pair_counts.logs(keys, None)
    assert np.array_equal(left_out.pair_counts.logs(keys, left_out.own.pair_counts), expected)
    assert not np.array_equal(everything.pair_counts.logs(keys, None), expected)


def test_a_target_without_a_start_teaches_the_start_scorer(turns, tmp_path, parts, encoder):
    walker = AttnIOLearner(AttnIO(*parts, AttnIOSettings(mined=0, memory=False)))
    bare = [replace(t, labels=tuple(replace(x, starts=(), routes=()) for x in t.labels)) for t in turns]
    examples = walker.examples(bare, TextStore(encoder, tmp_path / "texts"), training=True)
    assert len(examples) > 0.8 * sum(bool(turn.labels) for turn in turns)
    walker(examples).backward()
    assert walker.network.start_out.weight.grad.abs().sum() > 0


@pytest.mark.parametrize("hops", [1, 3])
def test_any_number_of_hops(train, tmp_path, hops):
    bot = train(tmp_path / "model", f"[walk]\nhops = {hops}", talker="plain", epochs=1)
    messages = [{"role": "user", "content": "Tell me about Ponyo"}]
    assert max(len(path.triples) for path in bot.walk(messages, k=2000)) == hops
    assert [sum(step.nodes.values()) for step in bot.trace(messages)] == pytest.approx([1] * (hops + 1))


def test_many_labels_make_a_lean_walker_which_encodes_no_message(train, bot, tmp_path, monkeypatch):
    monkeypatch.setattr("walktalk.training.stages.LEAN_FROM", 5)
    lean = train(tmp_path / "model", talker="plain", epochs=1)
    assert [bool(one.model.walker.settings.lean) for one in (lean, bot)] == [True, False]
    monkeypatch.setattr("walktalk.text.runtime.OnnxBert.layers", None)
    assert lean.walk(alternating(["I liked Ponyo"]))[0].triples[0][0] == "Ponyo"


def test_the_groups_part_the_features():
    grouped = [name for names in GROUPS.values() for name in names]
    assert sorted(["stop", *grouped]) == sorted({*START_FEATURES, *EDGE_FEATURES})


def test_without_the_wording_an_untrained_walker_cannot_tell_two_questions_apart(graph, parts):
    def best(without, question):
        walk = AttnIO(*parts, AttnIOSettings(without=without)).walk(spoken(alternating([question])), ponyo, 3)
        return [route for route, _ in walk.routes]

    ponyo, questions = graph.find("Ponyo"), ["Who directed Ponyo?", "What genre is Ponyo?"]
    assert len({best([], question)[0] for question in questions}) == 2
    assert best(list(GROUPS), questions[0]) == best(list(GROUPS), questions[1])


def test_a_starts_part_in_the_story(bot):
    walker = bot.model.walker
    texts = ["Who directed Ponyo?", "Hayao Miyazaki did, as he did Spirited Away and Porco Rosso"]
    scene = Scene(
        [Message(role="user", content=texts[0]), Message(role="assistant", content=texts[1])],
        walker.embeddings.messages(texts[::-1]),
        walker.linker,
        walker.embeddings.names,
        walker.schema,
        walker.memory,
    )
    names = ["Ponyo", "Hayao Miyazaki", "Spirited Away", "Porco Rosso", "Tokyo"]
    found = records(story_features(scene, np.array([walker.graph.find(name)[0] for name in names])), STORY)
    expected = {
        "news": [log(4)] * 5,
        "news_first": [0, 1, 1 / 2, 1 / 3, 0],
        "news_last": [0, 0, 0, 1, 0],
        "answered": [0, 1, 0, 0, 0],
        "speakers_own": [1, 0, 0, 0, 0],
        "messages": [log(2)] * 4 + [0],
        "closing": [0, 1 / 10, 1 / 4, 1, 0],
        "after_name": [0, 0, 0, 1, 0],
        "before_name": [0, 0, 1, 0, 0],
        "told_last": [log(2), log(3), log(2), log(2), log(2)],
        "told_previous": [0, log(2), 0, 0, 0],
    }
    assert {name: found[name].tolist() for name in expected} == {k: pytest.approx(v) for k, v in expected.items()}
