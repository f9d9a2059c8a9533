"""Whatever is written comes back, and whatever is given is read or refused with a message."""

import csv
import io
import json

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from walktalk.errors import WalktalkError
from walktalk.graph.strings import tidy
from walktalk.read import read_graph
from walktalk.read.formats.cells import tidied

TEXT = st.text(st.sampled_from("ab1 ,;|\t\n\"'\\~[{é\u0301\xa0\u2028\x1f\ufeff故"), max_size=6)
NAME = TEXT.map(tidy).filter(lambda text: text.strip("~") == text == tidy(text) != "")
KEYS = "head relation tail source target id name type label labels nodes links properties start end data columns"
WORD = st.sampled_from(
    [*KEYS.split(), ":ID", ":LABEL", ":START_ID", ":END_ID(a)", ":TYPE", "_id", "_labels", "x:int[]"]
)
CELL = WORD | TEXT | st.sampled_from(["", "1", "2", "node", "relationship", "manager_id", "first name", "last name"])
VALUE = st.recursive(
    CELL | st.none() | st.booleans() | st.integers(0, 3) | st.floats(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORD, inner, max_size=5),
    max_leaves=20,
)
RECORDS = st.lists(st.dictionaries(WORD, VALUE, max_size=5), max_size=3)
COLUMNS = ("head", "relation", "tail", "source_column", "id_column", "name_column", "type_column")
LAYOUT = st.just({}) | st.dictionaries(
    st.sampled_from([*COLUMNS, "wide", "split", "strict"]), WORD | st.integers(0, 5), max_size=3
)
ROWS = st.integers(1, 6).flatmap(lambda n: st.lists(st.lists(CELL, min_size=n - 1, max_size=n), max_size=5))


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "g"


def written(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue().encode()


def read_or_refused(file, data, entities=None, layout=None):
    file.write_bytes(data)
    try:
        graph = read_graph(file, entities, layout)
    except WalktalkError as error:
        return "\n" not in str(error) or b"\n" in data
    texts = [*graph.ids, *graph.names, *graph.relations]
    return graph.summary()["facts"] > 0 and all(text and "\0" not in text for text in texts)


@given(st.lists(TEXT | st.text(max_size=5)))
def test_columns_are_tidied_as_single_texts_are(texts):
    assert pl.select(tidied(pl.lit(pl.Series(texts, dtype=pl.String)))).to_series().to_list() == list(map(tidy, texts))


@given(st.lists(st.tuples(NAME, NAME, NAME), min_size=1, max_size=5), st.sampled_from(",;|"), st.booleans())
def test_what_a_csv_or_json_writer_wrote_is_read_back(file, facts, rows, separator, quote_all):
    clean = [(f"x{n}", "r", "y") for n in range(20)]
    table = written([("head", "relation", "tail"), *clean, *rows], delimiter=separator, quoting=int(quote_all))
    for data in (table, json.dumps(clean + rows).encode()):
        file.write_bytes(data)
        assert facts(read_graph(file)) == {*clean, *rows}


@given(ROWS, st.none() | ROWS, st.sampled_from(",;\t"), LAYOUT)
def test_any_table(file, rows, entities, separator, layout):
    file.with_name("e").write_bytes(written(entities or []))
    assert read_or_refused(file, written(rows, delimiter=separator), entities and file.with_name("e"), layout)


@given(st.lists(CELL | st.sampled_from(',,\n"')).map("".join))
def test_any_text(file, text):
    assert read_or_refused(file, text.encode())


@given(
    st.lists(VALUE | RECORDS | ROWS | st.fixed_dictionaries({"nodes": RECORDS, "links": RECORDS}), max_size=2), LAYOUT
)
def test_any_json(file, values, layout):
    assert read_or_refused(file, "\n".join(map(json.dumps, values)).encode(), layout=layout)


@given(st.booleans(), st.lists(st.tuples(st.integers(4, 10_000), st.integers(0, 255)), min_size=1, max_size=3))
def test_any_damage_to_a_binary_file(file, xlsx, changes):
    frame, data = pl.DataFrame({"head": ["a", "b"], "relation": "r", "tail": [1.5, None]}), io.BytesIO()
    if xlsx:
        with xlsxwriter.Workbook(data) as book:
            frame.write_excel(book)
    else:
        frame.write_parquet(data)
    damaged = bytearray(data.getvalue())
    for at, byte in changes:
        damaged[at % len(damaged)] = byte
    assert read_or_refused(file, damaged)
