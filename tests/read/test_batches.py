"""A source that goes through many batches and temporary files gives the graph that it gives in one."""

import errno
import gzip
import io
import json
import logging
import sqlite3
import tempfile
from contextlib import closing

import numpy as np
import polars as pl
import pytest

from walktalk.errors import WalktalkError
from walktalk.graph import Entity, build_graph, spill
from walktalk.link import NameIndex
from walktalk.read.graphs import read_described

TRIPLES = (
    'head,relation,tail,source,since\nAnn,Knows,Bob,wiki,2001\nBob,~knows,Ann,"a\nblog",\nAnn,knows,,x,1999\n'
    "head,relation,tail,source,since\nCyd,born,1984,,\nAnn,knows,Bob,wiki,2005\nZoë,knows,Zoë,book,\nann,born,1990,,\n"
)
STAFF = "id,name,age,manager_id,aliases\n1,Ann,2,,A;Annie\n2,Bob,31,1,\nnote\n3,Ann,40,1,\n4,,3,9,\nTotal,,76,11,\n"
NEO4J = "id:ID,name,:LABEL,:START_ID,:END_ID,:TYPE\n1,Ann,A;B,,,\n2,Bob,A,,,\n,,,1,2,KNOWS\n,,,2,7,KNOWS\n,,,7,1,OWES\n"


def parquet(**columns):
    pl.DataFrame(columns).write_parquet(data := io.BytesIO())
    return data.getvalue()


def database():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript("""
            CREATE TABLE regions (id INTEGER PRIMARY KEY, name, area);
            INSERT INTO regions VALUES (1, 'Europe' || char(13), 10), (2, ' Asia  ', NULL), (3, 'Africa', 30.375);
            CREATE TABLE visits (region_id REFERENCES regions, days);
            INSERT INTO visits VALUES (1, 2), (NULL, NULL), (3, 1), (3, 1), (8, 5);
        """)
        return connection.serialize()


SOURCES = {
    "triples": lambda: TRIPLES.encode(),
    "UTF-16": lambda: gzip.compress(TRIPLES.encode("utf-16")),
    "TSV with a writer's quotes": lambda: b'a\tp\tb\nb\tp\tc\nc\tp\t"d\ne"\nd\tp\ta\n',
    "TSV with its own quotes": lambda: b'a\tp\t"b, c"\nb\tp\tc\nc\tp\td\nd\tp\t"The" Band\n',
    "wide": lambda: STAFF.encode(),
    "Neo4j": lambda: NEO4J.encode(),
    "a late key": lambda: json.dumps(
        [{"name": "Ann", "age": 3}, {"name": "Bob"}, {"name": "Cy", "pet": "cat"}]
    ).encode(),
    "a late vector": lambda: parquet(name=[*"abcde"], size=[1.5, 2, 3, 4, 5], v=[[1]] * 4 + [[1] * 16]),
    "gzipped structs": lambda: gzip.compress(parquet(name=[*"abc"], by=[None, None, {"name": "Ann", "born": 1941}])),
    "SQLite": database,
}


def shrink(monkeypatch):
    sizes = {"graph.spill.BATCH": 2, "graph.spill.HELD": 0, "graph.build_edges.BUCKET": 1, "graph.table.LARGE": 0}
    sizes |= {"read.files.BLOCK": 41, "read.formats.sources._START": 80, "read.databases.catalog.BATCH": 2}
    for name, size in (sizes | {"graph.membership.MOST_INDEXED": 0, "link.index.MANY_LABELS": 0}).items():
        monkeypatch.setattr(f"walktalk.{name}", size)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "staff.csv"


@pytest.mark.parametrize("source", SOURCES)
def test_batches_change_nothing(source, file, monkeypatch, caplog):
    def outcome(folder):
        caplog.clear()
        graph, notes = read_described(file, None, None)
        graph.save(folder)
        saved = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}
        warned = [record.message for record in caplog.records if record.levelno >= logging.WARNING]
        return saved, notes, warned, [graph.schema.types_of(entity) for entity in range(graph.size)]

    monkeypatch.setattr(logging.getLogger("walktalk"), "propagate", True)
    file.write_bytes(SOURCES[source]())
    whole = outcome(file.with_name("whole"))
    shrink(monkeypatch)
    assert outcome(file.with_name("batches")) == whole


def test_a_fact_keeps_each_source_once_and_in_order(file, monkeypatch):
    shrink(monkeypatch)
    file.write_text(TRIPLES, "utf-8")
    graph = read_described(file, None, None)[0]
    assert list(graph.ids) == ["Ann", "Bob", "Cyd", "1984", "Zoë", "ann", "1990"]
    assert list(graph.sources) == ["", "wiki\na blog", "book"]


def test_a_database_s_text_is_tidied_like_a_file_s(file):
    file.write_bytes(database())
    assert list(read_described(file, None, None)[0].names)[:3:2] == ["Europe", "Africa"]
    assert read_described(file, None, None)[0].find("Asia")


def test_the_index_built_in_bulk_is_the_same(tmp_path, monkeypatch):
    text = "The a of Inc Bank bank X 7 1 23 O'Neil H.G. - – : , (film) & Zoë 鲁迅 time _ ?"
    parts = text.split()
    rng = np.random.default_rng(0)
    names = [" ".join(rng.choice(parts, size)) for size in [*rng.integers(1, 7, 600), 25]]
    entities = {str(at): Entity(names[at], aliases=(names[-at],)) for at in range(300)}
    graph = build_graph([(str(head), "p", str(tail)) for head, tail in rng.integers(300, size=(400, 2))], entities)

    def saved(folder):
        NameIndex.build(graph).save(folder, graph)
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}

    plain = saved(tmp_path / "plain")
    shrink(monkeypatch)
    monkeypatch.setattr(spill, "BATCH", 200)
    assert saved(tmp_path / "bulk") == plain


def test_a_full_disk_is_named_and_nothing_is_left(file, tmp_path, monkeypatch):
    class Full(io.BytesIO):
        def flush(self):
            raise OSError(errno.ENOSPC, "No space left on device")

    file.write_text(TRIPLES, "utf-8")
    shrink(monkeypatch)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    graph = read_described(file, None, None)[0]
    assert not graph.edge_tail.flags.owndata
    assert list(tmp_path.iterdir()) == [file]
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Full())
    with pytest.raises(WalktalkError, match=r"temporary file in .*No space left.*TMPDIR"):
        read_described(file, None, None)


TOO_LARGE = {
    "entities": "head,relation,tail\n" + "".join(f"a{at},p,b{at}\n" for at in range(20)),
    "rows of entities": STAFF,
    "JSON values": json.dumps([["a", "p", "b"]] * 5),
    "XML tags": '<graphml><graph><edge source="a" target="b"/></graph></graphml>',
}


@pytest.mark.parametrize("what", TOO_LARGE)
def test_what_would_not_fit_in_memory_is_refused(what, file, monkeypatch):
    monkeypatch.setattr("walktalk.graph.memory.BASE", 1_999_999_000)
    file.write_text(TOO_LARGE[what])
    monkeypatch.setenv("WALKTALK_MEMORY_GB", "2")
    with pytest.raises(WalktalkError, match=rf"staff\.csv is too large for 2 GB of memory: it has at least \d+ {what}"):
        read_described(file, None, None)
    monkeypatch.setenv("WALKTALK_MEMORY_GB", "lots")
    with pytest.raises(WalktalkError, match="is a number of gigabytes"):
        read_described(file, None, None)


def test_a_line_with_no_end_is_refused(file, monkeypatch):
    shrink(monkeypatch)
    monkeypatch.setattr("walktalk.read.formats.delimited.MAX_LINE", 100)
    file.write_text("a,p," + "b" * 300)
    with pytest.raises(WalktalkError, match="a line is longer than the limit of 100"):
        read_described(file, None, None)
