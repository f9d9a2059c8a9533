"""A question's `paths` cost a walk only when they are read, and behave as if they had always been there."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import pytest

from walktalk import Bot
from walktalk.walk.attnio.walker import AttnIO

ASKED = [{"role": "user", "content": "Who directed Ponyo?"}]


@pytest.fixture
def walks(monkeypatch):
    """Grows by one with each walk."""
    taken, walk = [], AttnIO.walk
    monkeypatch.setattr(AttnIO, "walk", lambda *given, **options: taken.append(1) or walk(*given, **options))
    return taken


def test_a_question_walks_once_and_only_if_its_paths_are_read(untrained, walks):
    answer = untrained.reply(ASKED)
    shown, own = answer.as_json(paths=False), answer.answer_paths
    assert untrained.retrieve(ASKED, related=False).facts
    assert not walks
    assert [path.triples for path in own] == [[["Ponyo", "directed by", "Hayao Miyazaki"]]]
    assert answer.paths[:1] == own
    assert len(answer.paths) > 1
    assert answer.as_json() == shown | {"paths": [path.as_json() for path in answer.paths]}
    assert answer.answer_paths == own
    assert len(walks) == 1
    assert not hasattr(answer, "path")


def test_a_trained_talker_words_a_question_with_no_walk(bot, walks):
    answer = bot.reply(ASKED)
    assert bot.model.settings.talker == "mocha"
    assert "Hayao Miyazaki" in answer.text
    assert not walks
    assert len(answer.paths) > 1


@pytest.mark.parametrize("use", [copy.copy, copy.deepcopy, replace, asdict, repr, lambda answer: answer])
def test_an_unread_answer_is_like_one_that_was_read(untrained, use):
    read = untrained.reply(ASKED)
    assert type(read.paths) is list
    assert use(untrained.reply(ASKED)) == use(read)


def test_a_pickle_has_the_paths_and_not_the_model(untrained):
    pickled = pickle.dumps(untrained.reply(ASKED))
    assert len(pickled) < 20_000
    assert pickle.loads(pickled) == untrained.reply(ASKED)


def test_threads_get_one_list(untrained):
    answer = untrained.reply(ASKED)
    with ThreadPoolExecutor(4) as pool:
        assert all(paths is answer.paths for paths in list(pool.map(lambda _: answer.paths, range(8))))


def test_the_paths_are_of_the_graph_and_the_messages_that_answered(untrained):
    bot, messages = Bot(untrained.model), copy.deepcopy(ASKED)
    answer = bot.reply(messages)
    bot.remove([("Ponyo", "directed by", "Hayao Miyazaki")])
    messages[0]["content"] = "I like Porco Rosso."
    assert answer.paths == untrained.reply(ASKED).paths != bot.reply(ASKED).paths
