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
