"""Conversation, with the trained talker and with none."""

import pytest

from walktalk import Bot
from walktalk.read.dialogue import alternating

BEFORE = ["Who directed Ponyo?", "Ponyo was directed by Hayao Miyazaki."]


@pytest.fixture(params=["untrained", "bot"])
def ask(request):
    bot = request.getfixturevalue(request.param)
    return lambda *texts: bot.reply(alternating(texts))


def names(answer):
    return {entity.name for entity in answer.answers}


def heads(graph, relation, tail):
    facts = map(graph.triple, range(len(graph.edge_tail)))
    return {fact[0] for fact in facts if fact[1:] == (relation, tail)}


def test_a_list_question_gets_the_whole_set(ask, graph):
    answer = ask("Which films have the genre fantasy?")
    assert names(answer) == heads(graph, "genre", "fantasy")
    assert answer.total == len(answer.answers) > 8
    assert f"{answer.total - sum(name in answer.text for name in names(answer))} more" in answer.text


def test_a_vague_verb_is_asked_about_or_taken_for_the_last_one(ask, graph):
    answer = ask(*BEFORE, "what else did he do")
    assert answer.status == "ambiguous" or names(answer) == heads(graph, "directed by", "Hayao Miyazaki") - {"Ponyo"}
    assert "directed by Hayao Miyazaki" in answer.text


def test_what_else_resolves_the_pronoun_and_repeats_nothing(ask, graph):
    answer = ask(*BEFORE, "What else did he direct?")
    assert names(answer) <= heads(graph, "directed by", "Hayao Miyazaki") | heads(graph, "written by", "Hayao Miyazaki")
    assert answer.total > 5
    assert "Ponyo" not in names(answer)


def test_asking_for_more_ends_honestly(ask):
    answer = ask(*BEFORE, "Who else directed Ponyo?")
    assert answer.answers == []


@pytest.mark.parametrize(
    "text", ["Who directed Pom Poko?", "And Pom Poko?", "And Only Yesterday?", "how about pom poko"]
)
def test_a_new_subject_replaces_the_old(ask, text):
    assert names(ask(*BEFORE * 6, text)) == {"Isao Takahata"}


@pytest.mark.parametrize(
    "text",
    ["Thanks!", "hello", "Thank you, I will watch it.", "How are you?", "Who directed Jaws?", ""],
)
@pytest.mark.parametrize("history", [[], BEFORE])
def test_courtesies_and_other_subjects_get_no_fact(ask, history, text):
    answer = ask(*history, text)
    assert (answer.status, answer.evidence, answer.answers, answer.total) == ("no_entity", [], [], 0)


@pytest.mark.parametrize("history", [[], BEFORE])
def test_a_remark_on_another_subject_gets_no_fact(ask, history):
    answer = ask(*history, "I like pizza")
    assert (answer.status in ("no_entity", "unknown"), answer.evidence, answer.answers) == (True, [], [])


@pytest.mark.parametrize(
    "text", ["What was the budget of Ponyo?", "How tall is Hayao Miyazaki?", "What was its budget?"]
)
def test_what_the_graph_lacks_is_unknown(ask, text):
    answer = ask(*BEFORE, text)
    assert (answer.status, answer.evidence, answer.answers) == ("unknown", [], [])
    assert answer.paths


def test_a_remark_gets_a_related_fact(ask):
    answer = ask("I loved Porco Rosso.")
    assert answer.status == "answered"
    assert "Porco Rosso" in answer.evidence[0]


def test_after_the_assistant_comes_the_users_likely_turn(bot):
    assert bot.reply([*alternating(BEFORE[:1]), {"role": "assistant", "content": BEFORE[1]}]).status == "answered"


def test_the_confidence_can_be_set(model):
    def status(text, confidence):
        return Bot.load(model, confidence=confidence).reply(alternating([text])).status

    assert status("Who directed Ponyo?", 0) == "answered"
    assert status("Who directed Ponyo?", 1) == "unknown"


@pytest.fixture(scope="module")
def staff(tmp_path_factory):
    folder = tmp_path_factory.mktemp("staff")
    facts = "p,mass,3\ne,mass,200\np,orbits,Sun\ne,symbol,Hg\nAnn,reports_to,Bo\nBo,reports_to,Cy\nDi,reports_to,Bo\n"
    (folder / "g.csv").write_text(facts)
    (folder / "e.csv").write_text("id,name,type\np,Mercury,planet\ne,Mercury,element\n")
    bot = Bot.load(folder / "g.csv", entities=folder / "e.csv")
    return lambda *texts: bot.reply(alternating(texts))


def test_a_shared_name_gets_a_question_back_and_the_reply_is_understood(staff):
    question = "What is the mass of Mercury?"
    answer = staff(question)
    assert (answer.status, answer.evidence) == ("ambiguous", [])
    assert answer.text == "Which Mercury do you mean: Mercury (planet) or Mercury (element)?"
    assert names(staff(question, answer.text, "the element")) == {"200"}
    assert names(staff(question, answer.text, "the first one")) == {"3"}


def test_the_question_or_the_history_settles_a_shared_name(staff):
    assert names(staff("What is the symbol of Mercury?")) == {"Hg"}
    assert names(staff("What is the mass of the element Mercury?")) == {"200"}
    assert names(staff("What orbits the Sun?", "Mercury does.", "What is the mass of Mercury?")) == {"3"}


def test_word_order_gives_the_direction(staff):
    assert names(staff("Who does Bo report to?")) == {"Cy"}
    assert names(staff("Who reports to Bo?")) == {"Ann", "Di"}
    assert staff("Who reports to Ann?").table.rows == []


def test_a_question_may_follow_a_remark_in_one_message(untrained):
    answer = untrained.reply(alternating(["Ponyo sounds interesting. Can you tell me who directed it?"]))
    assert names(answer) == {"Hayao Miyazaki"}
