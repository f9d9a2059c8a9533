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
from walktalk.graph import Entity, build_graph, memory, spill
from walktalk.graph.arrays import load_arrays, save_arrays
from walktalk.link import NameIndex
from walktalk.read.databases.values import as_texts, declaration_of, text_of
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
    for name, size in (sizes | {"link.index.MANY_LABELS": 0}).items():
        monkeypatch.setattr(f"walktalk.{name}", size)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "staff.csv"


def outcome(source, folder, caplog, layout=None):
    caplog.clear()
    graph, notes = read_described(source, None, layout)
    graph.save(folder)
    saved = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}
    warned = [record.message for record in caplog.records if record.levelno >= logging.WARNING]
    return saved, notes, warned, [graph.schema.types_of(entity) for entity in range(graph.size)]


@pytest.mark.parametrize("source", SOURCES)
def test_batches_change_nothing(source, file, monkeypatch, caplog):
    monkeypatch.setattr(logging.getLogger("walktalk"), "propagate", True)
    file.write_bytes(SOURCES[source]())
    whole = outcome(file, file.with_name("whole"), caplog)
    shrink(monkeypatch)
    assert outcome(file, file.with_name("batches"), caplog) == whole


def random_tables(rng):
    """Staff, their departments and a junction table, with gaps, namesakes, lists, and keys that repeat or dangle."""

    def drawn(choices, size=12):
        return [None if rng.random() < 0.1 else choices[at] for at in rng.integers(len(choices), size=size)]

    people = [f"{first} {last}" for first in ("Ann", "Bob", "Cyd", "Dag", "Eve") for last in ("Lee", "Ray", "Moss")]
    names, departments = [*rng.choice(people, 10, replace=False).tolist(), *drawn(people, 2)], ["Sales", "Legal", "Art"]
    staff = {
        "id": [*range(1, 12), int(rng.choice([3, 12]))],
        "name": names,
        "manager": drawn([names, [*range(1, 14)], [*names[:10], 1, 2]][rng.integers(3)]),
        "department_id": drawn([1, 2, 3, 3, "2.0", 9]),
        "age": drawn([2, 3, 40.5, 51]),
        "skills": drawn(["welding", "welding;first aid", "Art"]),
    }
    staff = {name: cells for name, cells in staff.items() if name in ("name", "age") or rng.random() < 0.8}
    return {
        "staff": staff,
        "departments": {"id": [1, 2, 3], "name": departments, "head": drawn(names, 3)},
        "staff_departments": {"staff_id": drawn(range(1, 14)), "department_id": drawn([1, 2, 3])},
    }


def random_source(seed, folder):
    """Those tables as a folder of CSV files or as a database, and the flags to read them with."""
    tables, source = random_tables(rng := np.random.default_rng(seed)), folder / "source"
    layout = {"split": ";" * (rng.random() < 0.5)}
    if seed % 2:
        source.mkdir()
        for name, columns in tables.items():
            pl.DataFrame(columns, dict.fromkeys(columns, pl.String), strict=False).write_csv(source / f"{name}.csv")
        return source, layout | {"id_column": "id" * (rng.random() < 0.5)}
    declared = {"department_id": "REFERENCES departments(id)", "head": "REFERENCES staff(name)"}
    with closing(sqlite3.connect(source)) as database, database:
        for name, columns in tables.items():
            headings = [f"{heading} {declared.get(heading, '') * (rng.random() < 0.7)}" for heading in columns]
            database.execute(f"CREATE TABLE {name} ({', '.join(headings)})")
            rows = zip(*columns.values(), strict=True)
            database.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})", rows)
    return source, layout


@pytest.mark.parametrize("seed", range(8))
def test_batches_change_no_key_name_or_type(seed, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(logging.getLogger("walktalk"), "propagate", True)
    source, layout = random_source(seed, tmp_path)
    whole = outcome(source, tmp_path / "whole", caplog, layout)
    assert any(note["links"] for note in whole[1].values())
    shrink(monkeypatch)
    monkeypatch.setattr(spill, "BATCH", 5)
    assert outcome(source, tmp_path / "batches", caplog, layout) == whole


@pytest.mark.parametrize(
    "values",
    [(1, None, -7), (2**70, 1), ("a\0b", None, "é"), ("\ud800",), (1.5, 2.0, None, 1e22, 1e-7, -0.0, np.nan, np.inf)],
    ids=ascii,
)
def test_a_database_s_column_is_read_as_its_values_are_one_by_one(values):
    texts, kinds, exacts = as_texts(values)
    assert texts.fill_null("").to_list() == list(map(text_of, values))
    kinds = [None] * len(values) if kinds is None else kinds
    assert [(kind, exacts) for kind in kinds] == list(map(declaration_of, values))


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
    "entities, values and aliases": "head,relation,tail\n" + "".join(f"a{at},p,b{at}\n" for at in range(20)),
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


def test_steps_that_follow_each_other_share_their_memory(monkeypatch):
    monkeypatch.setenv("WALKTALK_MEMORY_GB", "2")
    with memory.budgeted("it"):
        for what in ("rows of entities", "entities, values and aliases"):
            memory.reserve(memory.room_for(what), what)
        with pytest.raises(WalktalkError, match="too large"):
            memory.reserve(10, "JSON values")


def test_the_limits_of_control_groups_above_a_process_count_too(tmp_path):
    files = {
        "proc/self/cgroup": "4:memory:/jobs/7\n3:cpu:/\n0::/user/own\n",
        "sys/fs/cgroup/memory/jobs/7/memory.limit_in_bytes": "7\n",
        "sys/fs/cgroup/user/own/memory.max": "max\n",
        "sys/fs/cgroup/user/memory.max": "5\n",
        "sys/fs/cgroup/other/memory.max": "1\n",
        "sys/fs/cgroup/memory.max": "9\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert sorted(memory.cgroup_limits(tmp_path)) == [5, 7, 9]
    assert not list(memory.cgroup_limits(tmp_path / "sys"))


def test_arrays_that_are_large_together_are_mapped(tmp_path, monkeypatch):
    monkeypatch.setattr("walktalk.graph.arrays.MAPPED", 10_000)
    save_arrays(tmp_path, {"a": np.zeros(1000), "small": np.zeros(3)})
    assert not isinstance(load_arrays(tmp_path)["a"].base, np.memmap)
    save_arrays(tmp_path, {"b": np.zeros(1000)})
    assert {name for name, array in load_arrays(tmp_path).items() if isinstance(array.base, np.memmap)} == {"a", "b"}


def test_a_line_with_no_end_is_refused(file, monkeypatch):
    shrink(monkeypatch)
    monkeypatch.setattr("walktalk.read.formats.delimited.MAX_LINE", 100)
    file.write_text("a,p," + "b" * 300)
    with pytest.raises(WalktalkError, match="a line is longer than the limit of 100"):
        read_described(file, None, None)
