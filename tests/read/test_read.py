import json
import logging
import unicodedata

import pytest

from walktalk.errors import WalktalkError
from walktalk.read import read_graph

FACTS = [("Amélie", "directed by", "Jean Jeunet"), ("Amélie", "year", "2001"), ("NA", "None", "00420")]
HEADER = "head,relation,tail\n"


def table(pattern="{},{},{}\n"):
    return "".join(pattern.format(*fact) for fact in FACTS)


def facts(graph):
    return sorted(graph.triple(edge) for edge in range(len(graph.edge_tail)) if graph.edge_relation[edge] % 2 == 0)


@pytest.fixture
def read(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("walktalk"), "propagate", True)

    def read(text, entities=None):
        (tmp_path / "g.csv").write_bytes(text.encode())
        (tmp_path / "e.csv").write_bytes((entities or "").encode())
        return read_graph(tmp_path / "g.csv", tmp_path / "e.csv" if entities else None)

    return read


SAVED = {
    "plain": table(),
    "header": HEADER + table(),
    "other headings": "Subject,Predicate,Object\n" + table(),
    "short headings": "s,p,o\n" + table(),
    "neo4j": ":START_ID,:END_ID,:TYPE\n" + table("{0},{2},{1}\n"),
    "numbered headings": "Column1,Column2,Column3\n" + table(),
    "pandas index": ",0,1,2\n" + table("7,{},{},{}\n"),
    "tabs": table("{}\t{}\t{}\n"),
    "semicolons": table("{};{};{}\r\n"),
    "bars": table("{}|{}|{}\r"),
    "spaces": table(" {} , {} , {} \n"),
    "quotes": table('"{}","{}","{}"\n'),
    "quoted tabs": table('"{}"\t"{}"\t"{}"\n'),
    "bare numbers": table('"{}"\t"{}"\t"{}"\n').replace('"2001"', "2001"),
    "empty rows and columns": table("{},{},{},,\n\n,,,,\n"),
    "title": "Films,,\n\n" + HEADER + table(),
    "title with commas": "Films, exported in May, by me\n" + HEADER + table(),
    "joined files": 2 * ("\ufeff" + HEADER + table()),
    "mixed accents": table() + unicodedata.normalize("NFD", table()),
    "no-break spaces": table().replace(" ", "\xa0"),
    "reversed too": table() + table("{2},~{1},{0}\n"),
    "reversed only": table("{2},~{1},{0}\n"),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_was_saved_the_facts_are_the_same(read, caplog, way):
    graph = read(SAVED[way])
    assert facts(graph) == FACTS
    assert graph.summary() == {"entities": 5, "relations": 3, "facts": 3}
    assert caplog.text == ""


@pytest.mark.parametrize(
    "rows",
    [
        [("Ann", "relationship", "Bob"), ("Bob", "likes", "Cy")],
        [("Ann", "relation", "Bob")],
        [("Ann", "likes", "Bob"), ("entity", "type", "object"), ("x", "y", "z")],
        [("a", "b", "c"), ("d", "e", "f"), ("source", "edge", "target")],
        [("s", "r", "t"), ("t", "r", "u")],
        [("[REC]", "sequel", "[REC]²")],
        [("Ponyo", "plot", "A goldfish who wants to be a girl meets a boy.")],
    ],
)
def test_a_fact_is_not_taken_for_something_else(read, rows):
    assert facts(read("".join(",".join(row) + "\n" for row in rows))) == sorted(rows)


@pytest.mark.parametrize("header", ["film,relation,thing", "source,how,target"])
def test_a_half_known_header_is_dropped_aloud(read, caplog, header):
    assert facts(read(f"{header}\n{table()}")) == FACTS
    assert "line 1: taking" in caplog.text


@pytest.mark.parametrize(("first", "count", "role"), [("wer,was,wen", 4, "a fact"), ("Wer,Was,Wen", 3, "head")])
def test_a_first_row_unlike_all_others_is_a_header_if_it_is_written_unlike_them(read, caplog, first, count, role):
    assert read(f"{first}\na,kennt,b\nb,kennt,c\nc,kennt,d\n").summary()["facts"] == count
    assert f"line 1: taking `{first.replace(',', ', ')}` for {role}" in caplog.text


def test_a_first_row_that_recurs_far_below_gives_no_warning(read, caplog):
    assert read("x,wrote,y\n" + "".join(f"{n},knows,b\n" for n in range(50)) + "z,wrote,w\n").summary()["facts"] == 52
    assert caplog.text == ""


def test_other_columns_are_no_facts(read, caplog):
    assert facts(read("weight,tail,relation,head\n" + table("1,{2},{1},{0}\n"))) == FACTS
    assert caplog.text == ""


def test_commas_in_every_name_do_not_beat_the_separator(read):
    assert facts(read("Wenders, Wim;made;Paris, Texas\n")) == [("Wenders, Wim", "made", "Paris, Texas")]


@pytest.mark.parametrize("name", ['"Weird Al', '"Heroes"', '12" single', '"Weird Al" Yankovic', '"'])
def test_a_quote_in_a_tsv_is_part_of_the_name(read, name):
    assert facts(read(f"{name}\tis\tx\n" + table("{}\t{}\t{}\n"))) == sorted([(name, "is", "x"), *FACTS])


def test_rows_with_an_empty_cell_are_skipped_with_their_lines(read, caplog):
    assert facts(read(HEADER + ",r,b\na,,b\n" + table() + "a,r,\na,~,b\n")) == FACTS
    assert "g.csv: skipped 4 rows with an empty cell (lines 2, 3, 7, 8)" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER, "holds no facts"),
        ("a,b\nc,d\n", "line 1: expected three cells"),
        (table() + "Paris, Texas,year,1984\n", "line 4: 4 cells where 3"),
        (table() + '"Weird Al,born in,Downey\na,b,c\n', "line 4: .*quote"),
        ("Dear Ann,\nThe film was long, slow, and fine.\nSee you\nBob\n", "line 1: expected three cells"),
        ("It was late, it was dark, and we went home.\nWe ate, we drank, and then we slept.\n", "line 1: .*prose"),
        ('<?xml version="1.0"?>\n<gexf/>', "XML or HTML, but neither RDF nor GraphML"),
        ("a,r,b,x\nc,r,d,y\n", "line 1: 4 cells, and no header.*--source-column 4"),
    ],
)
def test_what_is_no_graph_is_refused(read, text, cause):
    with pytest.raises(WalktalkError, match=rf"g\.csv.*{cause}"):
        read(text)


@pytest.mark.parametrize(
    "entities",
    [
        "id,name,type\n1,Emma,book\n2,Emma,film\n",
        "1\tEmma\tbook\n2\tEmma\tfilm\n",
        "Works\nType;Title;ID\nbook;Emma;1\nfilm;Emma;2\n",
        "id:ID,name,:LABEL\n1,Emma,book\n2,Emma,film\n",
        "id,nom,genre\n1,Emma,book\n2,Emma,film\n",
    ],
)
def test_an_entities_table_gives_names_and_types(read, entities):
    graph = read("2,based on,1\n2,year,1996\n", entities)
    assert list(graph.ids) == ["2", "1", "1996"]
    assert list(graph.names) == ["Emma", "Emma", "1996"]
    assert [graph.types[number] if number >= 0 else None for number in graph.type_of] == ["film", "book", None]


def test_an_entity_named_like_a_heading_is_no_header(read):
    assert list(read("a,r,b\n", "a,Ann,person\nb,Title,class\n").names) == ["Ann", "Title"]


@pytest.mark.parametrize(
    ("entities", "cause"),
    [("id,name\na,Ann\na,Anne\n", "line 3: the id 'a'"), ("id,name\n", "no entity"), ("id,name\na,x,y\n", "line 2: 3")],
)
def test_a_bad_entities_table_is_refused(read, entities, cause):
    with pytest.raises(WalktalkError, match=rf"e\.csv.*{cause}"):
        read("a,r,b\n", entities)


def test_inspect_prints_the_counts_and_warns_apart(cli, tmp_path):
    (tmp_path / "g.csv").write_text(table() + "a,r,\n", encoding="utf-8")
    done = cli("inspect", tmp_path / "g.csv", "--json")
    assert json.loads(done.stdout).items() >= {"entities": 5, "relations": 3, "facts": 3}.items()
    assert "line 4" in done.stderr


@pytest.mark.parametrize("other", ["Directed By", "DIRECTED BY", "\uff44irected by"])
def test_a_relation_takes_its_commonest_spelling(read, other):
    graph = read(f"{HEADER}A,{other},X\nB,directed by,X\nC,directed by,Y\nY,~directed by,D\nY,~{other},E\n")
    assert graph.relations == ("directed by",)
    assert facts(graph) == [(head, "directed by", tail) for head, tail in ("AX", "BX", "CY", "DY", "EY")]


def test_names_that_differ_only_in_case_stay_apart_with_a_warning(read, caplog):
    read(f"{HEADER}Up,animated,true\nHer,animated,TRUE\n")
    assert not caplog.text
    assert read(f"{HEADER}Up,year,2009\nUP,year,1862\n").size == 4
    assert "letter case are different entities (1): 'Up' and 'UP'" in caplog.text
