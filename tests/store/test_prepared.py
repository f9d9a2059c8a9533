"""What a folder keeps for the parser changes no answer."""

from datetime import datetime

import numpy as np
import pytest

from walktalk import Bot

QUESTION = "Which adventure films came out in 1988 or 2031?"


@pytest.fixture(scope="module")
def folder(untrained, tmp_path_factory):
    untrained.reply([{"role": "user", "content": "Who directed Xylophone?"}])
    untrained.save(out := tmp_path_factory.mktemp("prepared") / "model")
    return out


def scene_of(bot):
    stage = bot.model.understanding.parser.stage
    message, context = stage.message(QUESTION), stage.context([])
    return stage.scene(message, stage.candidates(message, context, datetime(2024, 1, 1)), context)


def test_the_parser_sees_the_same_with_what_was_stored(untrained, folder):
    loaded = Bot.load(folder)
    assert loaded.model.understanding.prepared.numbers
    assert loaded.model.understanding.prepared.nodes
    for part in ("vectors", "traits", "relations", "matches"):
        np.testing.assert_array_equal(getattr(scene_of(loaded), part), getattr(scene_of(untrained), part))


def test_nothing_that_a_user_said_is_stored(folder):
    assert "xylophone" not in (folder / "parts-1" / "prepared" / "index.json").read_text("utf-8").lower()


def test_an_edit_outdates_the_stored_values(folder):
    bot = Bot.load(folder)
    assert not scene_of(bot).candidates[-1].holders
    bot.add([("Ponyo", "release year", "2031")])
    assert scene_of(bot).candidates[-1].holders


def test_a_text_key_is_found_from_the_folder_with_no_indexing(tmp_path, monkeypatch):
    rows = "".join(f"AB-{700 + at},Part {name},{at}\n" for at, name in enumerate(["Kite", "Lark", "Wren", "Rook"]))
    (tmp_path / "part.csv").write_text("part_id,name,price\n" + rows)
    Bot.load(tmp_path / "part.csv").save(tmp_path / "model")

    def keys_in(bot, text):
        stage = bot.model.understanding.parser.stage
        found = stage.values.of(stage.message(text), datetime(2024, 1, 1))
        return [one.value.cells for one in found if one.traits.get("whole") and not one.value.entities]

    direct = keys_in(Bot.load(tmp_path / "part.csv"), "Is ab 702 dearer than AB-799?")
    monkeypatch.delattr("walktalk.understand.parser.candidates.index_of")
    assert keys_in(Bot.load(tmp_path / "model"), "Is ab 702 dearer than AB-799?") == direct == [("AB-702",)]
