"""Questions in words, on graphs with several types to an entity, dated facts, twins and many columns."""

import sys

import pytest

from walktalk import Bot
from walktalk.read.dialogue import alternating


def answers(bot, question):
    return sorted(entity.name for entity in bot.reply(alternating([question])).answers)


@pytest.mark.parametrize("name", ["ravens", "Ravens"])
def test_a_question_covers_names_that_differ_only_in_letter_case(name):
    bot = Bot.load([("Ravens", "eat", "berries"), ("ravens", "eat", "beetles"), ("Otters", "eat", "crabs")])
    assert answers(bot, f"What do {name} eat?") == ["beetles", "berries"]


def test_the_present_tense_leaves_out_facts_that_have_ended(tmp_path):
    rows = ["Ann Lee,works at,Acme,2001,2004", "Ann Lee,works at,Globex,2004,", "Bo Ray,works at,Acme,2003,"]
    (tmp_path / "jobs.csv").write_text("\n".join(["head,relation,tail,valid from,valid to", *rows]))
    bot = Bot.load(tmp_path / "jobs.csv")
    assert answers(bot, "Where does Ann Lee work?") == ["Globex"]
    assert answers(bot, "Who works at Acme?") == ["Bo Ray"]
    assert answers(bot, "Who has worked at Acme?") == ["Ann Lee", "Bo Ray"]


def test_an_answer_of_several_types_counts_as_each(tmp_path):
    (tmp_path / "music.ttl").write_text("""
        @prefix : <http://example.org/> .
        :Nightfall a :Album ; :producedBy :Quill, :Lanterns .
        :Quill a :Producer . :Lanterns a :Band, :Producer .
        :Daybreak a :Album ; :producedBy :Quill, :Marlowe . :Marlowe a :Band .
        :Voss a :Producer . :Ferris a :Producer .
    """)
    bot = Bot.load(tmp_path / "music.ttl")
    assert answers(bot, "Who produced Nightfall?") == ["Lanterns", "Quill"]
    assert answers(bot, "Who produced Daybreak?") == ["Marlowe", "Quill"]
    assert answers(bot, "Which band produced Nightfall?") == ["Lanterns"]


def steps(work):
    """How many Python calls and lines some work takes. Unlike its time, that is the same on every run."""
    count = 0

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(before)
    return count


@pytest.mark.parametrize("letters", ["故宫在哪里北京的是", ["я ", "где ", "дом, "], ["who ", "Ponyo ", "made, "]])
def test_the_work_of_a_turn_grows_no_faster_than_its_message(untrained, letters):
    def work(count):
        text = "".join(letters[at * at % len(letters)] for at in range(count)) + " Ponyo?"
        return steps(lambda: untrained.reply(alternating([text])))

    work(20)
    assert work(600) < 4.5 * work(150)


def test_the_work_of_a_question_grows_no_faster_than_the_width_of_the_table():
    def work(width):
        columns = [{f"gauge {at}": 1000 * row + at for at in range(width)} for row in range(1, 4)]
        rows = zip(["Ann Lee", "Bo Ray", "Cy Dunn"], ["Oslo", "Rome", "Lima"], columns, strict=True)
        bot = Bot.load([{"name": name, "city": city, **more} for name, city, more in rows])
        assert answers(bot, "What is the city of Ann Lee?") == ["Oslo"]
        return steps(lambda: answers(bot, "What is the city of Bo Ray?"))

    assert work(160) < 4.5 * work(40)
