"""A graph that changes: in a running `Bot`, in a model folder and in its file."""

import gc
import random
import shutil
import weakref
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from walktalk import Bot, WalktalkError, update
from walktalk.read.dialogue import alternating

WHO = alternating(["Who directed Ponyo?"])
TRUE, FALSE = ("Ponyo", "directed by", "Hayao Miyazaki"), ("Ponyo", "directed by", "Quentin Blorb")


def names(answer):
    return [entity.name for entity in answer.answers]


@pytest.fixture
def copy(model, tmp_path):
    return shutil.copytree(model, tmp_path / "copy")


def test_edits_count_from_the_next_turn_and_can_be_saved(copy):
    bot = Bot.load(copy)
    before = bot.reply(WHO)
    bot.remove([TRUE])
    assert "directed by" not in [relation for path in bot.reply(WHO).paths for _, relation, _ in path.triples[:1]]
    bot.add([("Ponyo", "directed by", "p/9", "a rumour")], {"p/9": {"name": "Quentin Blorb", "aliases": ["QB9"]}})
    after = bot.reply(WHO)
    assert (names(after), after.sources) == (["Quentin Blorb"], [["a rumour"]])
    assert before.graph_version != after.graph_version == bot.graph_version
    assert names(bot.reply(alternating(["What did QB9 direct?"]))) == ["Ponyo"]
    for _ in range(2):  # the second time, the files that it was loaded from are gone
        bot.save(copy)
    assert Bot.load(copy).reply(WHO) == after


def test_an_edited_bot_answers_as_one_that_was_loaded_with_its_facts():
    facts = [TRUE, ("Ponyo", "year", "2008"), ("Porco Rosso", "directed by", TRUE[2])]
    bot = Bot.load(facts)
    turns = [WHO, alternating(["Which films are from 1992?"]), alternating(["I loved Porco Rosso"])]
    bot.reply(WHO)
    for more in ([FALSE], [("Porco Rosso", "year", "1992"), ("Up", "genre", "comedy")]):
        for fact in more:
            bot.add(one for one in [fact] if bot.graph_version)  # a generator may ask the bot that it feeds
        built = Bot.load(facts := facts + more)
        assert [bot.reply(turn) for turn in turns] == [built.reply(turn) for turn in turns]
        assert bot.walk(turns[-1]) == built.walk(turns[-1])
        assert (bot.schema, bot.describe()) == (built.schema, built.describe())


@pytest.mark.parametrize("typed", [False, True])
def test_random_edits_give_the_answers_of_a_bot_that_was_loaded_with_what_is_left(typed):
    rng, films, people = random.Random(typed), ["Ponyo", "Up", "Alien", "Heat"], ["Ann Lee", "Bob Ray", "Cy Dunn"]
    cells = {"directed by": people, "written by": people, "release year": ["1979", "1995", "2008"]}
    # These facts stay, and so number the entities and the relations as a build does.
    fixed = [(film, name, own[at % 3]) for name, own in cells.items() for at, film in enumerate(films)]
    entities = [{"id": film, "type": "film"} for film in films] if typed else None
    bot, more = Bot.load(fixed, entities=entities and pl.DataFrame(entities)), []
    turns = [WHO, alternating(["How many films came out after 1990?"]), alternating(["I loved Heat"])]
    for _ in range(3):
        for _ in range(4):
            bot.reply(rng.choice(turns))
            fact = rng.choice(films), (name := rng.choice(list(cells))), rng.choice(cells[name])
            if more and rng.random() < 0.4:
                bot.remove([more.pop(rng.randrange(len(more)))])
            elif fact not in fixed + more:
                bot.add([fact])
                more.append(fact)
        built = Bot.load(fixed + more, entities=entities and pl.DataFrame(entities))
        assert [bot.reply(turn) for turn in turns] == [built.reply(turn) for turn in turns]
        assert bot.schema == built.schema


@pytest.mark.parametrize("talker", [None, "plain"])
def test_a_replaced_graph_is_freed_without_the_collector(copy, talker):
    """Otherwise each edit would copy the arrays into memory that the process has never touched, which is far slower."""
    bot, graphs = Bot.load(copy, talker=talker), []
    gc.disable()
    try:
        for at in range(3):
            graphs.append(weakref.ref(bot.model.graph))
            bot.add([("Ponyo", "directed by", f"Quentin Blorb {at}")])
            for text in ("Who directed Ponyo?", "How many films came out after 2000?", "I loved Porco Rosso"):
                assert bot.reply(alternating([text])).paths is not None
            bot.find_entities("Ponyo")
        assert [graph() for graph in graphs] == [None] * 3
    finally:
        gc.enable()


def test_a_refused_edit_changes_nothing():
    bot = Bot.load([TRUE])
    version = bot.graph_version
    with pytest.raises(WalktalkError, match="empty cell"):
        bot.add([FALSE, ("Ponyo", "genre", "")])
    assert bot.graph_version == version


def test_a_turn_sees_one_graph_while_others_edit():
    bot = Bot.load([TRUE, ("Ponyo", "genre", "fantasy")])
    bot.add([FALSE])
    expected = {bot.graph_version: {TRUE[2], FALSE[2]}}
    bot.remove([FALSE])
    expected[bot.graph_version] = {TRUE[2]}
    with ThreadPoolExecutor(3) as pool:
        turns = [pool.submit(bot.reply, WHO) for _ in range(12)]
        while not all(turn.done() for turn in turns):
            bot.add([FALSE])
            bot.remove([FALSE])
    assert all({*names(turn.result())} == expected[turn.result().graph_version] for turn in turns)


def test_update_keeps_what_was_learned_whatever_the_order_of_rows(copy, sample, bot, tmp_path):
    header, *rows = (sample / "graph.csv").read_text("utf-8").splitlines()
    (tmp_path / "g.csv").write_text("\n".join([header, "Zorblat,mascot,Quibble", *reversed(rows)]), "utf-8")
    running = Bot.load(copy)
    report = update(copy, tmp_path / "g.csv", entities=sample / "entities.csv", aliases={"Ponyo": "Gake no Ue"})
    assert report["facts"] == {"added": 1, "removed": 0, "kept": len(rows)}
    assert report["some_added"] == [["Zorblat", "mascot", "Quibble"]]
    updated, remark = Bot.load(copy), alternating(["I loved Porco Rosso"])
    assert updated.graph_version == report["graph_version"]["new"] != running.graph_version
    was, now = ({tuple(path.ids): path.score for path in one.walk(remark, k=3)} for one in (bot, updated))
    assert now == pytest.approx(was, rel=0.05)
    assert updated.reply(WHO).text == running.reply(WHO).text == bot.reply(WHO).text
    assert names(updated.reply(alternating(["What is the mascot of Zorblat?"]))) == ["Quibble"]

    update(copy, sample / "graph.csv", entities=sample / "entities.csv")
    assert names(Bot.load(copy).reply(alternating(["Who directed Gake no Ue?"]))) == [TRUE[2]]


def test_losing_most_of_a_graph_needs_force(copy, bot):
    with pytest.raises(WalktalkError, match=r"would lose \d+ of its \d+ facts.*--force"):
        update(copy, [FALSE])
    assert Bot.load(copy).reply(WHO) == bot.reply(WHO)
    update(copy, [FALSE], force=True)
    assert names(Bot.load(copy).reply(WHO)) == [FALSE[2]]


def test_an_edited_file_is_not_answered_from_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WALKTALK_CACHE", str(tmp_path / "cache"))
    for director in ("Ann Lee", "Bob Ray"):
        (tmp_path / "g.csv").write_text(f"Ponyo,directed by,{director}\n")
        bot = Bot.load(tmp_path / "g.csv")
        assert names(bot.reply(alternating([f"What did {director} direct?"]))) == ["Ponyo"]
    (tmp_path / "cache" / "texts.sqlite").write_bytes(b"not a database" * 100)
    bot.add([FALSE])
    assert names(Bot.load(tmp_path / "g.csv").reply(WHO)) == ["Bob Ray"]
    assert {*names(bot.reply(WHO))} == {"Bob Ray", FALSE[2]}
