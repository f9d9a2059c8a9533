"""Plain look-ups with an encoder that has no parser."""

from datetime import datetime

import pytest

from walktalk import Bot
from walktalk.graph.scope import Scope
from walktalk.query import run
from walktalk.read.dialogue import alternating
from walktalk.settings import MULTILINGUAL_ENCODER
from walktalk.understand.parse import Parse
from walktalk.understand.rerank import by_parses

FACTS = [
    ("Ann Lee", "reports to", "Bo Ray"),
    ("Bo Ray", "reports to", "Cy Dunn"),
    ("Di Fox", "reports to", "Bo Ray"),
    ("Ann Lee", "age", "51"),
    ("Bo Ray", "age", "34"),
    ("Ann Lee", "phone number", "555-0101"),
    ("Ann Lee", "lives in", "Leeds"),
    ("Di Fox", "lives in", "Leeds"),
    ("Leeds", "country", "England"),
    ("故宫", "门票", "60元"),
    ("故宫", "地址", "景山前街4号"),
    ("故宫", "开放时间", "8:30-17:00"),
    ("天坛", "门票", "15元"),
    ("天坛", "地址", "天坛东里甲1号"),
]


@pytest.fixture(scope="module")
def multilingual():
    bot = Bot.load(FACTS, encoder=MULTILINGUAL_ENCODER)
    assert bot.model.understanding.parser is None
    return bot


def found(bot, texts):
    return {entity.name for entity in bot.reply(alternating(texts.split("/"))).answers}


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("How old is Ann Lee?", {"51"}),
        ("ann lee phone number", {"555-0101"}),
        ("Who does Bo Ray report to?", {"Cy Dunn"}),
        ("Who reports to Bo Ray?", {"Ann Lee", "Di Fox"}),
        ("who does bo ray reprot to", {"Cy Dunn"}),
        ("Who lives in Leeds?", {"Ann Lee", "Di Fox"}),
        ("How old is Ann Lee?/51./Where does she live?", {"Leeds"}),
        ("How old is Ann Lee?/51./And Bo Ray?", {"34"}),
        ("¿Qué edad tiene Bo Ray?", {"34"}),
        ("Wo wohnt Ann Lee?", {"Leeds"}),
        ("Какой номер телефона у Ann Lee?", {"555-0101"}),
        ("你知道故宫的地址在哪里吗？", {"景山前街4号"}),
        ("我想去天坛看看。/好地方。/门票多少钱？", {"15元"}),
    ],
)
def test_a_look_up_in_any_language(multilingual, texts, expected):
    assert found(multilingual, texts) == expected


@pytest.mark.parametrize(
    "texts",
    [
        "What is Ann Lee's salary?",
        "How old is Di Fox?",
        "Who reports to Ann Lee?",
        "Who does not live in Leeds?",
        "Wer wohnt nicht in Leeds?",
        "Кто не живёт в Leeds?",
        "哪里的门票不是60元？",
        "Who in Leeds reports to Bo Ray?",
        "What is the country that Ann Lee lives in?",
        "How old is Ann Lee?/51./How old is Zed Quux?",
        "天坛的开放时间是什么？",
        "Who is the oldest that reports to Bo Ray?",
        "Where does Ann Lee's mother live?",
        "What is the phone number of Ann Lee's boss?",
        "Wer ist der Älteste, der in Leeds wohnt?",
        "Wo wohnt die Mutter von Ann Lee?",
        "¿Qué edad tiene la esposa de Bo Ray?",
        "Какой номер телефона у жены Ann Lee?",
        "Siapa yang tidak tinggal di Leeds?",
        "故宫最便宜的门票是多少？",
        "故宫的停车场地址在哪里？",
        "Ich hasse Leeds. Kannst du etwas Ähnliches empfehlen?",
    ],
)
def test_it_declines_what_is_no_plain_look_up(multilingual, texts):
    assert multilingual.reply(alternating(texts.split("/"))).status in ("unknown", "no_entity")


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("I met Ann Lee yesterday.", "remark"),
        ("Tell me about Ann Lee", "profile"),
        ("Kannst du etwas Ähnliches wie Leeds empfehlen?", "suggestion"),
        ("Muchas gracias", "courtesy"),
        ("", "remark"),
    ],
)
def test_a_message_that_asks_for_no_relation(multilingual, text, intent):
    model = multilingual.model
    assert model.understanding.parse(text, [], Scope.of(model.graph), datetime(2026, 1, 1))[0].intent == intent


def test_a_graph_in_another_script_gets_the_multilingual_encoder():
    assert Bot.load(FACTS[-5:]).model.settings.encoder == MULTILINGUAL_ENCODER


def test_the_default_encoder_matches_another_script_by_its_characters():
    assert found(Bot.load(FACTS), "故宫的门票多少钱？") == {"60元"}


def test_a_declined_reading_still_leads_the_routes(multilingual):
    graph = multilingual.model.graph
    result = run(graph, {"entities": "Leeds", "path": ["~lives in", "age"]})
    walked = [((int(graph.offsets[graph.find("England")[0]]),), 0.2)]
    ranked = by_parses(walked, [Parse("question", 0.45, result.query, result)], None, Scope.of(graph), 5)
    assert [[graph.triple(edge) for edge in route] for route, _ in ranked] == [
        [("Leeds", "~lives in", "Ann Lee"), ("Ann Lee", "age", "51")],
        [("England", "~country", "Leeds")],
    ]
