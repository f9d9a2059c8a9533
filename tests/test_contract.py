"""What every walker and every talker must do: learn, save, load, and answer the same."""

import shutil

import pytest
import torch

from walktalk import Bot, WalktalkError
from walktalk.converse.model import learns_from_dialogues
from walktalk.converse.turn import take_turn
from walktalk.read.dialogue import Dialogue, cut_turns, read_dialogues, spoken
from walktalk.talk import TALKERS
from walktalk.text.store import TextStore
from walktalk.training import pipeline, stages
from walktalk.training.evaluation.paths import ranks
from walktalk.training.loop import fit
from walktalk.walk import WALKERS, walker_class

QUESTION = [{"role": "user", "content": "Who directed Ponyo?"}]
ODD_TEXTS = ["", "Ponyo " * 16_000, "崖の上のポニョ Ponyo は誰が？", "\x00\ud83d Ponyo"]


@pytest.fixture
def saved(monkeypatch):
    """The models as they were in memory when they were saved."""
    models, save = [], pipeline.save_model
    monkeypatch.setattr(pipeline, "save_model", lambda model, *rest: (models.append(model), save(model, *rest)))
    return models


@pytest.fixture(scope="module")
def quick(tiny_albert):
    """Settings with which a walker learns something in a few steps."""
    flows = {"encoder": str(tiny_albert), "learning_rate": 0.01, "batch_size": 32}
    own = {"attnio": {}, "attnio-paper": flows, "attnflow": flows}
    return lambda name: {"epochs": 2} | own.get(name, {"hidden": 16, "learning_rate": 0.03})


@pytest.fixture(scope="module")
def right(few_dialogues, graph):
    """How many of 30 turns have a best path that ends at the target."""
    turns = [turn for turn in cut_turns(read_dialogues(few_dialogues), graph)[0] if turn.labels][:30]

    def hit(walker, turn):
        [(route, _)] = walker.walk(turn.history, turn.labels[0].starts, 1).routes
        return graph.edge_tail[route[-1]] in turn.labels[0].targets

    return lambda walker: sum(hit(walker, turn) for turn in turns)


@pytest.fixture(scope="module")
def on_new_turns(quick, graph, parts, encoder, tmp_path_factory):
    """Train a walker where a colour alone says which fact of a film is wanted. Give its accuracy on other films.

    Each film is asked all three ways, so a walker that ignores the words gets a third right at most.
    """
    cues = {"red": "directed by", "green": "release year", "blue": "music by"}
    tails = {}
    for head, relation, tail in map(graph.triple, range(len(graph.edge_tail))):
        tails.setdefault(head, {})[relation] = tail
    films = [name for name, facts in tails.items() if facts.keys() >= {*cues.values()}]

    def turns(films, ends_only):
        messages = (
            [
                {"role": "user", "content": f"{cue} {cue}, please"},
                {"role": "assistant", "content": "", "paths": [[[film, relation, tails[film][relation]]]]},
            ]
            for film in films
            for cue, relation in cues.items()
        )
        return cut_turns([Dialogue(messages=pair) for pair in messages], graph, 2, ends_only)[0]

    store = TextStore(encoder, tmp_path_factory.mktemp("cache") / "texts.sqlite")
    taught, held = turns([film for film in films if film not in films[::4]], True), turns(films[::4], False)

    def accuracy(name, **settings):
        kind = walker_class(name)
        if "encoder" in quick(name):  # over this many steps, the quick rate saturates the flows' attention
            settings |= {"learning_rate": 0.003}
        learner = stages.learner_for(kind(*parts, kind.Settings(**quick(name) | {"epochs": 6} | settings)), 0)
        learner.fit_statistics(taught, store)
        fit(learner, learner.examples(taught, store, True), [], learner.settings, 0, tmp_path_factory.mktemp("r") / "w")
        walks = ((turn, learner.exported().walk(turn.history, turn.labels[0].starts, 1)) for turn in held)
        return sum(ranks(graph, turn.labels, [route for route, _ in walk.routes]).tgt for turn, walk in walks) / len(
            held
        )

    return accuracy


@pytest.mark.parametrize("name", [name for name in WALKERS if name != "ext-ed"])
def test_from_targets_alone_a_walker_learns_to_use_the_words_of_turns_that_it_never_saw(name, on_new_turns):
    assert on_new_turns(name) > 0.6


def test_a_walker_with_no_context_fails_that(on_new_turns):
    assert on_new_turns("attnio-paper", context="none") <= 1 / 3


def test_ext_ed_predicts_no_relation_and_so_learns_only_the_targets_that_it_saw(
    quick, right, few_dialogues, graph, parts, encoder, tmp_path
):
    torch.manual_seed(0)
    walker = walker_class("ext-ed")(*parts, walker_class("ext-ed").Settings(**quick("ext-ed")))
    ends_only = (
        cut_turns(read_dialogues(few_dialogues), graph, 2, ends_only=True)[0],
        TextStore(encoder, tmp_path / "t"),
    )
    walker.fit_statistics(*ends_only)
    before = right(walker.exported())
    train, valid = (walker.examples(*ends_only, training) for training in (True, False))
    fit(walker, train, valid[:5], walker.settings, 0, tmp_path / "run")
    assert right(walker) > before + 2


@pytest.mark.parametrize(("name", "supervision"), [*((name, "paths") for name in WALKERS), ("attnio", "targets")])
def test_walker(name, supervision, quick, right, train, few_dialogues, saved, tmp_path, monkeypatch):
    before = []

    def fit_once_scored(walker, examples, valid, *arguments):
        before.append(right(walker.exported()))
        return fit(walker, examples, valid[:10], *arguments)

    monkeypatch.setattr(stages, "fit", fit_once_scored)
    toml = "int8 = false\n" * (name != "attnio") + "".join(f"walk.{k} = {v!r}\n" for k, v in quick(name).items())
    train(tmp_path / "model", toml, walker=name, talker="plain", supervision=supervision, valid=few_dialogues)
    after = Bot.load(shutil.move(tmp_path / "model", tmp_path / "moved"))

    assert right(after.model.walker) > before[0] + 2
    assert after.walk(QUESTION, k=10) == Bot(saved[-1]).walk(QUESTION, k=10)
    assert [sum(step.nodes.values()) for step in after.trace(QUESTION)] == pytest.approx([1, 1, 1], abs=1e-5)
    paths = after.reply(QUESTION).paths
    assert len({path.ids[-1] for path in paths}) == 25
    assert [path.score for path in paths] == sorted((path.score for path in paths), reverse=True)
    assert all(len(set(path.ids)) == len(path.ids) == len(path.triples) + 1 for path in paths)
    assert after.walk([{"role": "user", "content": "nothing here"}]) == []
    assert {path.triples[0][1] for path in after.walk(QUESTION, relations=["genre"])} == {"genre"}
    follows_a_change(after, refuses=name != "attnio")


@pytest.mark.parametrize("name", list(filter(learns_from_dialogues, TALKERS)))
def test_talker(name, train, model, few_dialogues, saved, tmp_path, caplog):
    small = (
        "[talk]\ndim = 64\nlearning_rate = 0.01"
        if name == "mocha"
        else "[talk]\nembedding = 32\nhidden = 64\nlearning_rate = 0.01"
    )
    with caplog.at_level("INFO"):
        after = train(tmp_path / "model", small, talker=name, walker_from=model, valid=few_dialogues, epochs=6)
    losses = [record.args[2] for record in caplog.records if "loss" in record.msg]
    assert losses[-1] < 0.8 * losses[0]
    assert after.walk(QUESTION) == Bot.load(model).walk(QUESTION)

    histories = [spoken(dialogue.messages[:1]) for dialogue in read_dialogues(few_dialogues)[:4]]
    briefs = [take_turn(after.model, history, None).brief for history in histories]
    loaded, kept = ([list(m.talker.drafts(brief)) for brief in briefs if brief] for m in (after.model, saved[-1]))
    assert any(loaded)
    assert loaded == kept
    answer = after.reply(QUESTION)
    assert "Hayao Miyazaki" in answer.text
    assert any("Hayao Miyazaki" in fact for fact in answer.evidence)
    for text in ODD_TEXTS:
        assert 0 < len(after.reply([{"role": "user", "content": text}]).text) < 1000
    follows_a_change(after, refuses=name in ("mocha-paper", "gends"))


def follows_a_change(bot, refuses):
    new = [("Zorblat Rising", "directed by", "Hayao Miyazaki"), ("Zorblat Rising", "mascot", "Quibble")]
    if refuses:
        with pytest.raises(WalktalkError, match="has weights for each entity"):
            bot.add(new)
    else:
        bot.add(new)
        assert "Hayao Miyazaki" in bot.reply([{"role": "user", "content": "Who directed Zorblat Rising?"}]).text
        assert "Quibble" in bot.reply([{"role": "user", "content": "What is the mascot of Zorblat Rising?"}]).text
