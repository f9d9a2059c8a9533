import csv
import gzip
import io
import json

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from walktalk.errors import WalktalkError

FACTS = [("nan", "null", "0071"), ("Amélie", "year", "2001"), ("12", "knows", "007"), ('12" single', "is", "None")]
ROLES = ["head", "relation", "tail"]
RECORDS = [dict(zip(ROLES, fact, strict=True)) for fact in FACTS]


def delimited(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue()


def workbook(rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


def parquet(frame):
    frame.write_parquet(data := io.BytesIO())
    return data.getvalue()


FILES = {
    "CSV": delimited([ROLES, *FACTS]).encode(),
    "UTF-16 with semicolons": delimited([["My facts"], [], ROLES, *FACTS], ";").encode("utf-16"),
    "Windows-1252": delimited(FACTS).encode("cp1252"),
    "TSV": "".join("\t".join(fact) + "\n" for fact in FACTS).encode(),
    "xlsx": workbook([["My facts"], [], ROLES, *FACTS]),
    "xlsx with no header": workbook(FACTS),
    "xlsx away from the corner": workbook([[], *([None, *row] for row in [ROLES, *FACTS])]),
    "Parquet": parquet(pl.DataFrame(RECORDS).select("tail", "head", "relation")),
    "Parquet with other headings": parquet(pl.DataFrame(FACTS, ["a", "b", "c"], orient="row")),
    "JSON lists": json.dumps(FACTS, indent=1).encode(),
    "JSON lists with a header": json.dumps([ROLES, *FACTS]).encode(),
    "JSON objects": json.dumps(RECORDS).encode("utf-16"),
    "JSON under a key": json.dumps({"version": 2, "triples": RECORDS}).encode(),
    "JSON columns": json.dumps({role: [row[role] for row in RECORDS] for role in ROLES}).encode(),
    "JSON by pandas": pd.DataFrame(RECORDS).to_json().encode(),
    "JSON split by pandas": pd.DataFrame(RECORDS).to_json(orient="split").encode(),
    "JSON Lines of lists": "\r\n\r\n".join(map(json.dumps, FACTS)).encode("utf-8-sig"),
    "JSON Lines of objects": "\n".join(map(json.dumps, RECORDS)).encode(),
    "KdConv": json.dumps({fact[0]: [fact] for fact in FACTS}).encode(),
}
OBJECTS = {
    "tuples": lambda: FACTS,
    "set": lambda: set(FACTS),
    "generator": lambda: (list(fact) for fact in FACTS),
    "array": lambda: np.array(FACTS),
    "records": lambda: RECORDS,
    "pandas": lambda: pd.DataFrame(RECORDS),
    "pandas with no headings": lambda: pd.DataFrame(FACTS),
    "pandas with an index": lambda: pd.DataFrame(RECORDS).set_index("head"),
    "Polars": lambda: pl.DataFrame(RECORDS).cast({"relation": pl.Categorical}),
    "lazy Polars": lambda: pl.LazyFrame(RECORDS),
    "NetworkX": lambda: nx.DiGraph([(head, tail, {"relation": relation}) for head, relation, tail in FACTS]),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("way", FILES)
def test_every_format_keeps_cells_as_written(read, facts, caplog, way, pack):
    assert facts(read(pack(FILES[way]))) == set(FACTS)
    assert [message for message in caplog.messages if "reading it as" not in message] == []


@pytest.mark.parametrize("way", OBJECTS)
def test_so_does_every_python_object(read, facts, caplog, way):
    assert facts(read(OBJECTS[way]())) == set(FACTS)
    assert caplog.text == ""


@pytest.mark.parametrize(
    ("source", "layout"),
    [
        ("head,relation,tail,source\na,r,b,wiki\nb,r,c,\n", {}),
        ("source,subject,predicate,object\nwiki,a,r,b\n,b,r,c\n", {}),
        ("source,head,relation,target\nwiki,a,r,b\n,b,r,c\n", {}),
        ("source,from,relation,to\nwiki,a,r,b\n,b,r,c\n", {}),
        ("source,relation,target,reference\na,r,b,wiki\nb,r,c,\n", {}),
        ("film,relation,thing,source\na,r,b,wiki\nb,r,c,\n", {}),
        ("Wer,Quelle,Was,Wen\na,wiki,r,b\nb,,r,c\n", {"source_column": "quelle"}),
        ("a,r,b,wiki\nb,r,c\n", {"source_column": 4}),
        ("wiki,b,r,a\n,c,r,b\n", {"head": 4, "relation": 3, "tail": 2, "source_column": 1}),
        ('[["a", "r", "b", "wiki"], ["b", "r", "c"]]', {}),
        ('{"s": "a", "p": "r", "o": "b", "source": "wiki"}\n{"o": "c", "p": "r", "s": "b"}', {}),
        ([("a", "r", "b", "wiki"), ("b", "r", "c")], {}),
        (pd.DataFrame([("a", "r", "b", "wiki"), ("b", "r", "c", None)]), {}),
        (nx.DiGraph([("a", "b", {"label": "r", "source": "wiki"}), ("b", "c", {"label": "r"})]), {}),
    ],
)
def test_a_source_travels_with_its_fact(read, facts, caplog, source, layout):
    assert facts(read(source, **layout)) == {("a", "r", "b", "wiki"), ("b", "r", "c")}
    assert caplog.text == ""


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("Liste\nWen,Wer,Was\nb,a,r\n", {"head": "wer", "relation": "Was", "tail": "Wen"}),
        ("Wen,Wer,Was\nb,a,r\n", {"head": "Wer", "tail": "Wen"}),
        ("source,target,why,weight\na,b,r,1\n", {"relation": "why"}),
        ("b,a,r\n", {"head": "2", "relation": "3", "tail": "1"}),
        ("tail,head,relation\nb,a,r\n", {"head": "2", "relation": "3", "tail": "1"}),
        ("head,relation,tail,source\na,r,b,wiki\n", {"source_column": 0}),
        ("Source,Target,Type,Id,Label,Weight\na,b,Directed,0,r,1.0\n", {}),
        ("source,target,interaction\na,b,r\n", {}),
    ],
)
def test_flags_or_headings_name_the_columns(read, facts, text, layout):
    assert facts(read(text, **layout)) == {("a", "r", "b")}


@pytest.mark.parametrize("text", ["source,target\na,b\n", "from,to,weight\na,b,0.5\n"])
def test_an_edge_list_has_one_relation(read, facts, caplog, text):
    assert facts(read(text)) == {("a", "related to", "b")}
    assert "--relation" in caplog.text


def test_a_quoted_tsv_cell_may_span_lines_but_swallows_no_row(read, facts):
    assert facts(read('a\tr\t"b\nc"\nd\tr\te\n')) == {("a", "r", "b\nc"), ("d", "r", "e")}
    assert facts(read('a\tr\t"b\nnote\nd\tr\t12"\n')) == {("a", "r", '"b'), ("d", "r", '12"')}


@pytest.mark.parametrize(
    ("source", "where"),
    [
        ('a,r,"b\nb"\n\nc,r\nd,r,e\n', "line 4"),
        (workbook([[], ROLES, ["a", "r", "b"], ["c", "r"], ["d", "r", "e"]]), "row 4"),
        (parquet(pl.DataFrame({"s": ["a", "c", "d"], "p": ["r"] * 3, "o": ["b", None, "e"]})), "row 2"),
        ('["a", "r", "b"]\n\n["c", "r", null]\n["d", "r", "e"]', "line 3"),
        ('[{"s": "a", "p": "r", "o": "b"}, {"s": "c", "p": "r"}, {"s": "d", "p": "r", "o": "e"}]', "item 2"),
        ([("a", "r", "b"), ("c", "r"), ("d", "r", "e")], "item 2"),
        (pd.DataFrame({"s": ["a", "c", "d"], "p": "r", "o": [1, None, 2]}), "row 2"),
    ],
    ids=range(7),
)
def test_a_missing_cell_is_a_warning_or_under_strict_an_error(read, caplog, source, where):
    assert read(source).summary()["facts"] == 2
    assert f"skipped 1 row with an empty cell ({where})" in caplog.text
    with pytest.raises(WalktalkError, match=f"{where}: a row with an empty cell"):
        read(source, strict=True)


def test_json_numbers_stay_as_written_and_a_list_is_several_facts(read, facts):
    graph = read('{"head": 12345678901234567890123, "relation": "is", "tail": [1.50, true, "\\ud800"]}')
    assert facts(graph) == {("12345678901234567890123", "is", tail) for tail in ("1.50", "true", "?")}


@pytest.mark.parametrize(
    ("source", "layout", "cause"),
    [
        ("x,y,z\na,r,b\n", {"head": "who"}, "no column 'who' for --head: it has x, y, z"),
        ("x,y,z,w\na,r,b,c\n", {"head": "x"}, "name the relation's column with --relation"),
        ("x,y,z\na,r,b\n", {"head": "x", "relation": "y", "tail": "x"}, "three different columns"),
        ("a,r,b\n", {"source_column": "why"}, "no column 'why' for --source-column"),
        ("a,r,b\n", {"wide": True, "head": "1"}, "does not go with --head"),
        ("a,r,b\n", {"sheet": "1"}, "--sheet goes with an xlsx"),
        ("a,r,b\n", {"haed": "1"}, "unknown layout option 'haed'"),
        ("Chile,Santiago\nPeru,Lima\n", {}, "pass --wide"),
        ('["a", "r", "b"]\n["a", "r", "c"\n["a", "r", "d"]\n', {}, "line 2: not valid JSON"),
        ('[\n["a", "r", "b"],\n["a" "r", "c"]\n]', {}, "line 3: not valid JSON"),
        ('["a", "r", "b"]\n{"head": "a"}\n', {}, "line 2: expected a list"),
        ('{"messages": [{"role": "user", "content": "Hi"}]}', {}, "holds dialogues"),
        ("[]", {}, "holds no facts"),
        ([], {}, "holds no facts"),
        (["a", "r", "b"], {}, "item 1: expected a list of head"),
        ([("a", "r", "b", "wiki", "more")], {}, "item 1: 5 cells where 4"),
        (pd.DataFrame(), {}, "is empty"),
        (pl.DataFrame(schema=ROLES), {}, "holds no facts"),
        (12, {}, "cannot read a graph from int"),
    ],
)
def test_a_mistake_is_named(read, source, layout, cause):
    with pytest.raises(WalktalkError, match=cause):
        read(source, **layout)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("piece", [1, 2, 11])
def test_a_file_read_in_pieces_is_the_same_with_the_same_line_numbers(read, monkeypatch, caplog, end, piece):
    text = end.join(["head,relation,tail", "a,p,b", "", 'c,p,"two', 'lines"', "d,p,", "b,q,Le\u0301a", ""])
    whole = read(text).version
    for name in ("read.files.BLOCK", "read.formats.sources._START", "graph.spill.BATCH", "graph.spill.HELD"):
        monkeypatch.setattr(f"walktalk.{name}", piece)
    caplog.clear()
    assert read(text).version == whole
    assert "line 6" in caplog.text
