import copy
import json
import re

import numpy as np
import pytest

from walktalk import Bot
from walktalk.converse.turn import take_turn
from walktalk.graph.routes import spelled_routes
from walktalk.read.dialogue import alternating, spoken
from walktalk.talk.mocha import search
from walktalk.talk.mocha.candidates import Candidates
from walktalk.talk.mocha.cues import Cues, frame_before
from walktalk.talk.mocha.decoder import Decoder
from walktalk.talk.mocha.inputs import TurnInputs
from walktalk.talk.mocha.language import Language
from walktalk.talk.mocha.rules import Goal, Rules
from walktalk.talk.mocha.story import Story

HISTORY = spoken(alternating(["Tell me about Ponyo"]))
FACTS = [
    [("Ponyo", "directed by", "Hayao Miyazaki"), ("Hayao Miyazaki", "~directed by", "Porco Rosso")],
    [("Ponyo", "release year", "2008")],
    [("Ponyo", "music by", "Joe Hisaishi")],
]


@pytest.fixture(scope="module")
def table(parts):
    graph, linker, embeddings = parts
    return Candidates(
        HISTORY, [(spelled_routes(graph, path)[0], 0.3) for path in FACTS], [], graph, linker, embeddings.names
    )


def test_a_name_states_the_fact_that_a_reader_would_take_it_to(table, graph):
    def place(name):
        return table.place[graph.find(name)[0]]

    def readings(story, name):
        return [graph.triple(edge) for edge in story.readings(table).get(place(name), ())]

    story = Story(place("Ponyo"))
    assert readings(story, "2008") == [("Ponyo", "release year", "2008")]
    # After another film, "it came out in" is about that film, whose year is not 2008.
    assert readings(story.with_name(place("Porco Rosso"), None).with_word("."), "2008") == []
    # A list holds one relation: the composer cannot follow the director.
    directed = spelled_routes(graph, FACTS[0][:1])[0][0]
    assert readings(story.with_name(place("Hayao Miyazaki"), directed).with_word("and"), "Joe Hisaishi") == []


def test_cues_rule_out_a_relation_that_the_words_never_stated():
    acted, wrote = 0, 2
    cues = Cues.learn([(["was", "in"], "was in _", acted)] * 9 + [(["try"], "try _", r) for r in (acted, wrote)] * 3)
    assert [cues.proven("was in _", relation) for relation in (acted, wrote)] == [True, False]
    assert [cues.support(("he", "was", "in"), relation) for relation in (acted, wrote)] == [1, 0]
    assert [cues.support(("try",), relation) for relation in (acted, wrote)] == [1, 1]


@pytest.mark.parametrize(("meant", "other"), [("directed by", "written by"), ("written by", "directed by")])
def test_the_order_of_the_facts_does_not_settle_which_one_a_name_states(table, graph, meant, other):
    meant, other = (spelled_routes(graph, [("Ponyo", name, "Hayao Miyazaki")])[0][0] for name in (meant, other))
    film, maker = (table.place[graph.find(name)[0]] for name in ("Ponyo", "Hayao Miyazaki"))
    story = Story(film).with_word("by")

    def stated(uses, beside=()):
        cues = Cues.learn((story.gap, frame_before(story), table.relation(edge)) for edge in uses)
        return Language([], cues).links(story, table, beside)[maker]

    assert stated([meant]) == meant
    assert stated([meant, other], beside=[other]) == meant
    assert stated([meant] * 3, beside=[meant]) == meant  # the words say this, whatever was asked


def test_a_sentence_with_no_name_must_be_one_that_people_wrote(table):
    rules = Rules(table, Cues.learn([], ["are you a fan ?"]), Goal(None, [], 0, [], []))
    assert rules.may_follow(Story(None, gap=("are", "you", "a", "fan")), "?")
    assert not rules.may_follow(Story(None, gap=("have", "you", "tell", "me")), "?")


class Credulous(Cues):
    """Any words may state any relation, and any sentence was written before, so only the rules can refuse a reply."""

    def __init__(self, sentences):
        super().__init__({}, {}, sentences)

    def proven(self, frame, relation):
        return True


@pytest.mark.parametrize(
    ("answer", "reply", "refused_at"),
    [
        ("2008", "it came out in [2008] .", None),
        ("2008", "it came out in [2008] ?", "?"),
        ("2008", "do you like [2008] ?", "do"),
        ("2008", "well , did you know it came out in [2008] .", "you"),
        ("2008", "it came out in [2008] . do you like [Joe Hisaishi] ?", "[Joe Hisaishi]"),
        ("2008", "it came out in [2008] . have you seen it ?", "?"),
        ("2008", "it came out in [2008] . are you a fan ?", None),
        ("2008", "it came out in [2008] . are you a fan .", "."),
        ("Hayao Miyazaki", "[Ponyo] is by [Hayao Miyazaki] . have you seen it ?", "?"),
        ("Hayao Miyazaki", "[Ponyo] is by [Hayao Miyazaki] . have you seen that film ?", "film"),
        ("Porco Rosso", "it is by [Hayao Miyazaki] , who made [Porco Rosso] . have you seen it ?", None),
        ("Porco Rosso", "it is by [Hayao Miyazaki] , who made [Porco Rosso] . have you seen them ?", "them"),
        ("Porco Rosso", "it is by [Hayao Miyazaki] , who made the [Porco Rosso] .", "."),
        ("Porco Rosso", "it is by [Hayao Miyazaki] , who made the [Porco Rosso] film .", None),
        ("Hayao Miyazaki", "the [Ponyo] is by [Hayao Miyazaki] .", "[Ponyo]"),
        ("Hayao Miyazaki", "[Ponyo] is by the [Hayao Miyazaki] .", "[Hayao Miyazaki]"),
    ],
)
def test_an_answer_is_stated_a_question_points_at_the_offer_and_a_name_has_no_article(
    table, graph, answer, reply, refused_at
):
    def place(name):
        return table.place[graph.find(name.strip("[]"))[0]]

    table = copy.copy(table)  # by its name alone, Porco Rosso passes for a person
    table.is_person = [graph.types[graph.type_of[entity]] == "person" for entity in table.entities]
    goal = Goal(place("Ponyo"), [place(answer)], 1, [], [])
    rules, story = Rules(table, Credulous(reply.split(" . ")), goal), Story(goal.topic)
    for token in re.findall(r"\[.*?\]|\S+", reply):
        if token.startswith("["):
            edge = next(iter(story.readings(table).get(place(token), ())), None)
            allowed = place(token) in rules.names(story, [edge] * len(table.entities))
            story = story.with_name(place(token), edge)
        else:
            allowed, story = rules.may_follow(story, token), story.with_word(token)
        if not allowed:
            break
    assert (None if allowed else token) == refused_at


def test_words_and_candidates_sum_to_one(bot, table, encoder):
    decoder, size, none = bot.model.talker.decoder, len(table.entities), table.relation(None)
    context = decoder.encode(TurnInputs.of(HISTORY, table, next(encoder.run(["Hi"]))[1], none))
    states = np.random.default_rng(0).normal(size=(1, len(context.summary))).astype(np.float32)
    words, gate = decoder.word_log_probs(states)
    names = decoder.entity_log_probs(context, states, np.full((1, size), none), np.arange(size)[None] > 0)
    assert np.exp(words).sum() + np.exp(gate + names).sum() == pytest.approx(1, abs=1e-5)
    assert np.exp(names[0, 0]) == 0


def test_a_later_draft_is_searched_for_only_when_it_is_asked_for(bot, monkeypatch):
    talker, steps, step = bot.model.talker, [], Decoder.step
    brief = take_turn(bot.model, spoken(alternating(["Who directed Ponyo?"])), None).brief
    monkeypatch.setattr(Decoder, "step", lambda *given: steps.append(1) or step(*given))
    drafts = talker.drafts(brief)
    first, taken = next(drafts), len(steps)
    later = list(drafts)
    assert taken < len(steps)
    monkeypatch.setattr(search, "SETTLED", search.HOPELESS)
    assert list(talker.drafts(brief)) == [first, *later]


def test_it_says_a_name_that_it_never_trained_on(model):
    name, bot = "Zoë O'Quill-Vandersloot Jr.", Bot.load(model)
    bot.add([("Glass Harbour", "directed by", name)])
    outcome = take_turn(bot.model, spoken(alternating(["Who directed Glass Harbour?"])), None)
    assert name in outcome.draft.text
    assert not outcome.fell_back


def test_its_own_replies_state_true_facts_and_name_their_answers(model, graph, few_dialogues):
    bot, facts = Bot.load(model, check=False), {graph.triple(edge) for edge in range(len(graph.edge_tail))}
    answers = [bot.reply(json.loads(line)["messages"][:1]) for line in few_dialogues.read_text("utf-8").splitlines()]
    answered = [answer for answer in answers if answer.status == "answered"]
    assert len(answered) > 10
    for answer in answered:
        assert {tuple(fact) for fact in answer.evidence} <= facts
        assert any(entity.name in answer.text for entity in answer.answers)


@pytest.mark.parametrize(
    ("question", "relation"),
    [
        ("Which films were written by Isao Takahata?", "written by"),
        ("Which films were directed by Isao Takahata?", "directed by"),
        ("Who wrote Pom Poko?", "written by"),
    ],
)
def test_of_two_facts_that_join_the_same_entities_it_states_the_one_that_was_asked(bot, question, relation):
    assert {fact[1].lstrip("~") for fact in bot.reply(alternating([question])).evidence} == {relation}
