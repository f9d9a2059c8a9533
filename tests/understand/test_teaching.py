"""Aliases, examples and dialogues, each of which mends a miss."""

import json

import pytest

import walktalk
from walktalk import Bot, WalktalkError
from walktalk.read.dialogue import alternating

TABLE = """\
name,type,atk,spa,sx,grade,trainer,mentor
Emberling,critter,52,60,F,2,Ada Quill,Tidepup
Tidepup,critter,48,50,M,1,Ben Marlow,Mossback
Mossback,critter,49,65,F,3,Ada Quill,
Voltmouse,critter,55,45,M,1,Ben Marlow,Tidepup
"""
STRONG = {"of": "critter", "where": {"all": [{"path": ["trainer"], "is": "Ada Quill"}, {"path": ["atk"], "above": 50}]}}
HEAVY_HITTERS = "Which heavy hitters does Ada Quill have over 50?"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    file = tmp_path_factory.mktemp("critters") / "critters.csv"
    file.write_text(TABLE)
    return file


@pytest.fixture(scope="module")
def taught(file, tmp_path_factory):
    """Saved and opened again, so every test also shows that a folder keeps its examples."""
    examples = [
        ("What is Emberling's special attack?", "60"),
        ("Who coaches Emberling?", "Tidepup"),
        ("What does Emberling eat on Sundays?", ""),
        (HEAVY_HITTERS, STRONG),
        ("Top 2 bruisers", {"of": "critter", "order": {"path": ["atk"], "descending": True}, "limit": 2}),
    ]
    folder = tmp_path_factory.mktemp("taught") / "model"
    Bot.load(file, examples=examples).save(folder)
    return Bot.load(folder)


def found(bot, *texts):
    return {entity.name for entity in bot.reply(alternating(texts)).answers}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("What is Emberling's special attack?", {"60"}),
        ("What is Mossback's special attack?", {"65"}),
        ("please tell me the special attack of mossback", {"65"}),
        ("Mossback special attack", {"65"}),
        ("Thanks! What was Voltmouse's specail attack?", {"45"}),
        ("Who coached Tidepup?", {"Mossback"}),
        (HEAVY_HITTERS, {"Emberling"}),
        ("which heavy hitters does ben marlow have over 40", {"Tidepup", "Voltmouse"}),
        ("Which heavy hitter does Ben Marlow have over fifty?", {"Voltmouse"}),
        ("show me the top 3 bruisers", {"Voltmouse", "Emberling", "Mossback"}),
    ],
)
def test_an_example_mends_its_wording_with_other_names_and_numbers(taught, text, expected):
    assert found(taught, text) == expected


def test_a_pronoun_fills_a_slot(taught):
    assert found(taught, "Who coaches Voltmouse?", "Tidepup.", "What is its special attack?") == {"45"}


@pytest.mark.parametrize(
    "text",
    [
        "What is Emberling's attack?",
        "What is Emberling's special attack rank?",
        "What is Emberling's special defence?",
        "Who does Tidepup coach?",
        "Who doesn't coach Emberling?",
        "Which heavy hitters does Ada Quill have under 50?",
        "Which heavy hitters does Ada Quill not have over 50?",
        "What does Emberling eat?",
        "Bottom 2 bruisers",
    ],
)
def test_an_example_leaves_its_neighbours_alone(taught, file, text):
    assert taught.reply(alternating([text])).text == Bot.load(file).reply(alternating([text])).text


def test_an_empty_answer_declines_for_every_entity(file):
    bot = Bot.load(file, examples=[("What is the grade of Emberling?", "")])
    assert bot.reply(alternating(["What is the grade of Tidepup?"])).status == "unknown"
    assert found(Bot.load(file), "What is the grade of Tidepup?") == {"1"}


@pytest.mark.parametrize("name", ["e.csv", "e.json", "e.jsonl"])
def test_a_query_is_read_from_any_file(file, tmp_path, name):
    row = {"question": HEAVY_HITTERS, "query": STRONG}
    quoted = json.dumps(STRONG).replace('"', '""')
    texts = {"e.csv": f'answer,question,query\n,{HEAVY_HITTERS},"{quoted}"\n', "e.json": json.dumps([row])}
    (tmp_path / name).write_text(texts.get(name, json.dumps(row)))
    assert found(Bot.load(file, examples=tmp_path / name), HEAVY_HITTERS) == {"Emberling"}


def test_an_example_keeps_within_the_scope(taught):
    answer = taught.reply(alternating(["What is Emberling's special attack?"]), relations=["trainer"])
    assert "60" not in answer.text


def test_an_example_asks_which_namesake(tmp_path):
    (tmp_path / "g.csv").write_text("p,mass,3\ne,mass,200\nv,mass,5\n")
    (tmp_path / "e.csv").write_text("id,name,type\np,Mercury,planet\ne,Mercury,element\nv,Venus,planet\n")
    bot = Bot.load(tmp_path / "g.csv", entities=tmp_path / "e.csv", examples={"What is the heft of Venus?": "5"})
    question = "What is the heft of Mercury?"
    asked = bot.reply(alternating([question]))
    assert asked.status == "ambiguous"
    assert found(bot, question, asked.text, "the element") == {"200"}


@pytest.mark.parametrize("header", ["", "entity,alias\n", "Nicknames\n\nAlias;Entity\n"])
def test_an_alias_names_an_entity(file, tmp_path, header):
    assert not found(Bot.load(file), "What is the grade of Sparky?")
    (tmp_path / "a.csv").write_text(header + ("Sparky;mossback\n" if ";" in header else "Mossback,Sparky\n"))
    assert found(Bot.load(file, aliases=tmp_path / "a.csv"), "What is the grade of Sparky?") == {"3"}


def test_aliases_name_relations_types_and_coded_values(file, tmp_path):
    aliases = {"spa": ["magic power", "sorcery"], "critter": "beast", "F": "female", "grade=1": "novice", "sx": "sex"}
    Bot.load(file, aliases=aliases).save(tmp_path / "model")
    bot = Bot.load(tmp_path / "model")
    glossary = bot.model.understanding.vocabulary.glossary
    assert (glossary.relations["spa"], glossary.types) == (("magic power", "sorcery"), {"critter": ("beast",)})
    assert found(Bot.load(file), "What is the magic power of Tidepup?") != {"50"}
    assert found(bot, "What is the magic power of Tidepup?") == {"50"}
    assert found(bot, "Which beasts are female?") == {"Emberling", "Mossback"}
    for text in ("Which beasts have the grade novice?", "Which beasts are novices?"):
        assert found(bot, text) == {"Tidepup", "Voltmouse"}


def test_an_alias_with_its_column_names_no_other_columns_cell():
    pupils = [("Ann", "F", "A"), ("Bob", "M", "F"), ("Cy", "M", "F"), ("Di", "F", "B")]
    records = {"pupils": [dict(zip(("name", "sx", "grade"), pupil, strict=True)) for pupil in pupils]}
    bot = Bot.load(records, aliases={"sx=F": "female", "grade=F": "failing"})
    assert found(bot, "Which pupils are female?") == {"Ann", "Di"}
    assert found(bot, "Which pupils are failing?") == {"Bob", "Cy"}


def test_update_takes_an_alias_of_a_relation_alone(file, tmp_path):
    Bot.load(file).save(tmp_path / "model")
    walktalk.update(tmp_path / "model", file, aliases={"spa": "sorcery"})
    assert found(Bot.load(tmp_path / "model"), "What is the sorcery of Tidepup?") == {"50"}


def test_dialogues_teach_a_word(file, tmp_path):
    lines = [
        {
            "messages": [
                {"role": "user", "content": f"What is the oomph of {name}?"},
                {"role": "assistant", "content": f"It is {value}.", "paths": [[[name, "atk", value]]]},
            ]
        }
        for name, value in [("Emberling", "52"), ("Tidepup", "48"), ("Mossback", "49")]
    ]
    (tmp_path / "d.jsonl").write_text("\n".join(map(json.dumps, lines)))
    bot = walktalk.train(file, tmp_path / "model", dialogues=tmp_path / "d.jsonl", talker="plain", epochs=0)
    assert bot.model.understanding.vocabulary.glossary.relations == {"atk": ("oomph",)}
    assert found(bot, "What is the oomph of Voltmouse?") == {"55"}
    assert found(Bot.load(file), "What is the oomph of Voltmouse?") != {"55"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"aliases": [("Nobody", "Nemo")]}, "gives no alias"),
        ({"examples": [("What is it?", "60")]}, "item 1: the question names no entity"),
        ({"examples": [("What does Tidepup play?", "tuba")]}, "no entity has the id or name 'tuba'"),
        ({"examples": [("What does Voltmouse play?", "65")]}, "no walk of one or two hops"),
        ({"examples": [("Any good ones?", {"of": "crtter"})]}, "item 1: of: unknown type 'crtter'"),
        ({"examples": [("Any good ones?", '{"of": ')]}, "item 1: .*JSON"),
        ({"examples": [("?", STRONG)]}, "item 1: the question is empty"),
    ],
)
def test_a_bad_hint_is_named(file, options, message):
    with pytest.raises(WalktalkError, match=message):
        Bot.load(file, **options)
