"""What every walker and every talker must do: learn, save, load, and answer the same."""

import shutil

import pytest

from walktalk import Bot, WalktalkError
from walktalk.dialogue import cut_turns, read_dialogues, spoken
from walktalk.evaluation.paths import score_walker
from walktalk.model import Model
from walktalk.talk import TALKERS
from walktalk.turn import take_turn
from walktalk.walk import WALKERS

QUESTION = [{"role": "user", "content": "Who directed Ponyo?"}]
ODD_TEXTS = ["", "Ponyo " * 16_000, "崖の上のポニョ Ponyo は誰が？", "\x00\ud83d Ponyo"]


@pytest.fixture
def saved(monkeypatch):
    """The models as they were in memory when they were saved."""
    models, save = [], Model.save
    monkeypatch.setattr(Model, "save", lambda model, *arguments: (models.append(model), save(model, *arguments)))
    return models


@pytest.mark.parametrize("supervision", ["paths", "targets"])
@pytest.mark.parametrize("name", WALKERS)
def test_walker(name, supervision, train, few_dialogues, tiny_albert, graph, saved, tmp_path):
    paper = f"[walk]\nencoder = '{tiny_albert}'\nlearning_rate = 0.004\n" if name == "attnio-paper" else ""
    options = {"walker": name, "talker": "plain", "supervision": supervision}
    before = train(tmp_path / "before", paper, epochs=0, **options)
    train(tmp_path / "after", paper, epochs=6 if paper else 2, valid=few_dialogues, **options)
    after = Bot.load(shutil.move(tmp_path / "after", tmp_path / "moved"))

    turns, _ = cut_turns(read_dialogues(few_dialogues), graph)
    was, now = (score_walker(graph, bot._model.walker.walk, turns[:40])["given"]["tgt@1"] for bot in (before, after))
    assert now > was + 5
    assert after.walk(QUESTION, k=10) == Bot(saved[-1]).walk(QUESTION, k=10)
    assert [sum(step.nodes.values()) for step in after.trace(QUESTION)] == pytest.approx([1, 1, 1], abs=1e-5)
    paths = after.reply(QUESTION).paths
    assert len({path.ids[-1] for path in paths}) == 25
    assert [path.score for path in paths] == sorted((path.score for path in paths), reverse=True)
    assert all(len(set(path.ids)) == len(path.ids) == len(path.triples) + 1 for path in paths)
    assert after.walk([{"role": "user", "content": "nothing here"}]) == []
    assert {path.triples[0][1] for path in after.walk(QUESTION, relations=["genre"])} == {"genre"}
    follows_a_change(after, refuses=name == "attnio-paper")


@pytest.mark.parametrize("name", [name for name, talker in TALKERS.items() if talker.learns])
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
    briefs = [take_turn(after._model, history, None, talk=False).plan.brief for history in histories]
    loaded, kept = ([list(m.talker.drafts(brief)) for brief in briefs if brief] for m in (after._model, saved[-1]))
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
