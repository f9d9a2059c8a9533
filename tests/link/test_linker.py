from collections import namedtuple

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from walktalk.graph import build_graph
from walktalk.link import Linker, NameIndex
from walktalk.link.linker import MAX_CHARACTERS
from walktalk.read import read_graph

FACTS = """\
It|written by|Stephen King
The Help|written by|Kathryn Stockett
Up|directed by|Pete Docter
Yesterday|directed by|Danny Boyle
Her|directed by|Spike Jonze
Us|directed by|Jordan Peele
Roundabout|performed by|Yes
Yes|has member|Jon Anderson
Baba O'Riley|performed by|The Who
Amélie|directed by|Jean-Pierre Jeunet
WALL·E|directed by|Andrew Stanton
The Time Machine|written by|H. G. Wells
Pride & Prejudice|written by|Jane Austen
Emma (novel)|written by|Jane Austen
The Great Gatsby|written by|F. Scott Fitzgerald
Sapiens: A Brief History of Humankind|written by|Yuval Noah Harari
Toy Story|directed by|John Lasseter
Toy Story 2|directed by|John Lasseter
Schindler's List|directed by|Steven Spielberg
One Hundred Years of Solitude|written by|Gabriel García Márquez
São Paulo|located in|Brazil
Łódź|located in|Poland
Gießen|located in|Germany
York|located in|England
New York|located in|United States
New York Times|based in|New York
St. Louis|located in|United States
Москва|located in|Россия
故宫|located in|北京
Ibuprofen|treats|Rheumatoid arthritis
Metformin|treats|Type 2 diabetes
Insulin|treats|Type 1 diabetes
C++|designed by|Bjarne Stroustrup
C#|designed by|Anders Hejlsberg
C|designed by|Dennis Ritchie
Go|designed by|Rob Pike
Node.js|created by|Ryan Dahl
Acme Widgets Inc.|sells|XR-200
Acme Widgets Inc.|sells|XR-300
Pelé|shirt number|10
1984|written by|George Orwell
planet|orbits|Sun
metal|has symbol|Hg
"""


Linked = namedtuple("Linked", "graph linker embeddings")


@pytest.fixture(scope="module")
def mixed(tmp_path_factory, parts_of):
    folder = tmp_path_factory.mktemp("mixed")
    (folder / "graph.tsv").write_text(FACTS.replace("|", "\t"), encoding="utf-8")
    (folder / "entities.csv").write_text("id,name,type\nplanet,Mercury,planet\nmetal,Mercury,element\n")
    return Linked(*parts_of(read_graph(folder / "graph.tsv", folder / "entities.csv")))


def named(linked, text):
    return sorted(linked.graph.names[mention.entity] for mention in linked.linker.read(text).sure)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("tell me about stephen king", "Stephen King"),
        ("TELL ME ABOUT STEPHEN KING", "Stephen King"),
        ("what does ibuprofen do", "Ibuprofen"),
        ("где москва?", "Москва"),
        ("故宫在哪里？", "故宫"),
        ("who made amelie", "Amélie"),
        ("who made Ame\u0301lie", "Amélie"),
        ("where is sao paulo", "São Paulo"),
        ("where is lodz", "Łódź"),
        ("where is giessen", "Gießen"),
        ("who made wall-e?", "WALL·E"),
        ("who made walle?", "WALL·E"),
        ("books by HG Wells", "H. G. Wells"),
        ("books by h.g. wells", "H. G. Wells"),
        ("I liked pride and prejudice", "Pride & Prejudice"),
        ("I liked schindlers list", "Schindler's List"),
        ("I liked Schindler’s List", "Schindler's List"),
        ("Jane Austen's best", "Jane Austen"),
        ("where is st louis", "St. Louis"),
        ("who created nodejs", "Node.js"),
        ("who sells the xr200", "XR-200"),
        ("who designed C++?", "C++"),
        ("who designed c#?", "C#"),
        ("who designed C?", "C"),
        ("I read great gatsby", "The Great Gatsby"),
        ("who wrote Sapiens?", "Sapiens: A Brief History of Humankind"),
        ("who wrote sapiens?", "Sapiens: A Brief History of Humankind"),
        ("who wrote Emma?", "Emma (novel)"),
        ("what does acme widgets sell", "Acme Widgets Inc."),
    ],
)
def test_a_name_links_however_it_is_typed(mixed, text, name):
    assert named(mixed, text) == [name]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Any films by Spielberg?", "Steven Spielberg"),
        ("any films by spielberg?", "Steven Spielberg"),
        ("Austen is my favourite", "Jane Austen"),
        ("something by garcia marquez", "Gabriel García Márquez"),
        ("What did King write?", "Stephen King"),
        ("films by Steven Speilberg", "Steven Spielberg"),
        ("films by stephen spielberg", "Steven Spielberg"),
        ("films by spielburg", "Steven Spielberg"),
        ("what does ibuprophen treat", "Ibuprofen"),
        ("what is metformen for", "Metformin"),
        ("I have rheumatoid arthritus", "Rheumatoid arthritis"),
        ("who wrote the great gatsbey", "The Great Gatsby"),
    ],
)
def test_a_surname_or_a_misspelling_links(mixed, text, name):
    assert named(mixed, text) == [name]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("I read the New York Times", ["New York Times"]),
        ("I live in New York", ["New York"]),
        ("I live in York", ["York"]),
        ("From York to New York", ["New York", "York"]),
        ("who directed toy story 2", ["Toy Story 2"]),
        ("who directed toy story", ["Toy Story"]),
        ("what treats type 2 diabetes", ["Type 2 diabetes"]),
    ],
)
def test_the_longest_name_wins(mixed, text, names):
    assert named(mixed, text) == names


def test_a_small_number_is_a_count_unless_it_is_introduced(mixed):
    assert named(mixed, "give me 10 ideas") == []
    assert named(mixed, "who has the number 10?") == ["10"]
    assert named(mixed, "is 1984 any good") == ["1984"]


def test_namesakes_are_both_offered(mixed):
    sure = mixed.linker.read("Tell me about Mercury").sure
    assert sorted(mixed.graph.ids[mention.entity] for mention in sure) == ["metal", "planet"]
    assert sure[0].confidence == sure[1].confidence


@pytest.mark.parametrize(
    "text",
    [
        "Yes",
        "Yes!",
        "Yes, please.",
        "Oh Yes, I loved it.",
        "It is great. It was fun.",
        "It's up to us.",
        "Who wrote it?",
        "Who directed it?",
        "who directed her?",
        "What's up?",
        "Look it up",
        "I give up.",
        "Up to you",
        "Her books are good, I like her.",
        "Tell us more",
        "Thanks for the help!",
        "thanks for the help",
        "Thanks For The Help",
        "The help was welcome.",
        "YES I LOVED IT",
        "I loved it. Who is next?",
        "Let's go",
        "Go on",
        "That is it, It was good",
        "I appreciate the help",
        "I saw the movie yesterday.",
        "Who showed up?",
        "I really LOVED IT a lot",
        "",
        " ?! ",
    ],
)
def test_everyday_use_is_no_mention(mixed, text):
    assert [mixed.graph.names[mention.entity] for mention in mixed.linker.read(text).mentions] == []


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Who wrote It?", "It"),
        ('who wrote "it"?', "It"),
        ("who directed up?", "Up"),
        ("who directed up", "Up"),
        ("Have you seen Up?", "Up"),
        ("Up is directed by whom?", "Up"),
        ("Who directed Her?", "Her"),
        ("who directed the movie her?", "Her"),
        ("who directed yesterday?", "Yesterday"),
        ("Who directed Us?", "Us"),
        ("Who is in the band Yes?", "Yes"),
        ("Who wrote The Help?", "The Help"),
        ("who wrote the help?", "The Help"),
        ("The Help", "The Help"),
        ("Who Wrote The Help?", "The Help"),
        ("Any songs by The Who?", "The Who"),
        ("who designed go?", "Go"),
    ],
)
def test_an_everyday_word_used_as_a_name_links(mixed, text, name):
    assert named(mixed, text) == [name]


PIECES = st.sampled_from(
    ["It", "up", "the", " ", "'", '"', ".", "?", "York", "ß", "İ", "½", "ﬁ", "\u0301", "\ud800", "故"]
)


@given(st.lists(st.text(max_size=8) | PIECES, max_size=20).map("".join))
def test_any_text_gives_mentions_within_it(mixed, text):
    reading = mixed.linker.read(text)
    assert all(0 <= m.first < m.stop <= len(reading.utterance.words) for m in reading.mentions)
    assert all(0 < m.confidence <= 1 for m in reading.mentions)


def test_only_the_end_of_a_huge_message_is_read(mixed):
    text = "Jane Austen. " + "so it goes on and on " * 5000 + "Where is Poland?"
    assert len(mixed.linker.read(text).utterance.text) <= MAX_CHARACTERS
    assert named(mixed, text) == ["Poland"]


def test_a_saved_index_reads_the_same(mixed, tmp_path):
    mixed.linker.index.save(tmp_path, mixed.graph)
    loaded = mixed._replace(linker=Linker(mixed.graph, mixed.embeddings, NameIndex.load(tmp_path, mixed.graph)))
    text = "Did spielburg like Toy Story 2?"
    assert named(loaded, text) == ["Steven Spielberg", "Toy Story 2"]
    assert loaded.linker.read(text).mentions == mixed.linker.read(text).mentions


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a spanish author", ["Spain"]),
        ("Any Icelandic authors?", ["Iceland"]),
        ("is it organic", []),
        ("who is the editor?", []),
        ("who is an editor?", ["editor"]),
        ("who are the editors?", ["editor"]),
    ],
)
def test_adjectives_name_and_the_word_of_a_relation_does_not(text, names, parts_of):
    facts = [("Ann", "born in", "Spain"), ("Bo", "born in", "Iceland"), ("Bo", "plays", "Organ")]
    graph = read_graph([*facts, ("Ann", "job", "editor"), ("Atlas", "editor", "Ann")])
    assert named(Linked(*parts_of(graph)), text) == names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("附近还有什么景点吗？", []),
        ("我想去鸟巢和汽车博物馆", ["北京汽车博物馆", "鸟巢（国家体育场）"]),
        ("什刹海在哪里", ["什刹海"]),
    ],
)
def test_one_character_does_not_stand_for_a_name(text, names, parts_of):
    graph = read_graph([("什刹海", "周边", "近春园"), ("鸟巢（国家体育场）", "周边", "北京汽车博物馆")])
    assert named(Linked(*parts_of(graph)), text) == names


def test_a_possessive_is_not_the_start_of_a_longer_name(parts_of):
    linked = Linked(*parts_of(read_graph([("Stephen King's N.", "written by", "Stephen King")])))
    assert named(linked, "What are Stephen King's books?") == ["Stephen King"]


@given(st.lists(st.text("abcdé", min_size=2, max_size=6), min_size=20, max_size=40), st.integers(1, 2))
def test_the_spellers_quick_filter_loses_no_word_within_the_edits(spelled, edits):
    words = NameIndex.build(build_graph([(f"x{word}", "is", "z") for word in spelled])).words
    keys = words.beginning_with("x")
    for typed in keys:
        assert set(words.within(edits, typed, "x")) >= {key for key in keys if OSA.distance(typed, key) <= edits}
