"""A message that comes with its query."""

import pytest

from walktalk import Bot, WalktalkError

BY_TAKAHATA = {"of": "film", "where": {"path": ["directed by"], "is": "Isao Takahata"}}


def chat(bot, *turns):
    """The answer to the last of these turns. Each is a text, or a text and its query."""
    messages = []
    for turn in turns:
        text, query = (turn, None) if isinstance(turn, str) else turn
        messages.append({"role": "user", "content": text, "query": query})
        answer = bot.reply(messages)
        messages.append({"role": "assistant", "content": answer.text})
    return answer


@pytest.fixture(scope="module")
def twins(untrained):
    bot = Bot(untrained.model)
    people = {key: {"name": "Tom Weller", "type": "person"} for key in ("t1", "t2")}
    bot.add([("t1", "born in", "Cairo"), ("t2", "born in", "Lima")], people)
    return bot


def test_the_query_is_answered_and_followed_on(untrained):
    expected, given = untrained.query(BY_TAKAHATA), ("Which films did Miyazaki direct?", BY_TAKAHATA)
    answer = chat(untrained, given)
    assert (answer.table, answer.reading, answer.confidence) == (expected.table, expected.reading, 1.0)
    assert chat(untrained, given, "How many of those are there?").table.rows == [[expected.total]]
    assert chat(untrained, given[0]).table != expected.table  # the cache keeps the two apart


def test_a_query_of_names_alone_is_a_profile_and_chooses_among_namesakes(twins):
    first, second = (("This one", {"entities": [key]}) for key in ("t1", "t2"))
    question = "Where was Tom Weller born?"
    assert chat(twins, second).table.rows == [["born in", "Lima"]]
    assert chat(twins, question).status == "ambiguous"
    assert chat(twins, question, second).table.rows == [["Lima"]]
    assert chat(twins, question, second, "Who directed Ponyo?", question).table.rows == [["Lima"]]
    assert chat(twins, second, first, question).table.rows == [["Cairo"]]


def test_a_wrong_query_is_an_error_only_in_the_last_message(untrained):
    wrong = {"role": "user", "content": "Hm?", "query": {"of": "flim"}}
    with pytest.raises(WalktalkError, match="flim"):
        untrained.reply([wrong])
    assert "Hayao Miyazaki" in untrained.reply([wrong, {"role": "user", "content": "Who directed Ponyo?"}]).text
