import logging
import pickle
import subprocess
import sys
import traceback
from pathlib import Path

import psycopg
import pytest
import sqlalchemy

from walktalk import Bot, update
from walktalk.errors import WalktalkError
from walktalk.read import read_graph, source_name
from walktalk.read.urls import as_source

SHOP = """
CREATE TABLE staff (id uuid PRIMARY KEY, name text, "Name" text, active boolean, shift interval,
    tags text[], more jsonb);
CREATE TABLE "Orders" (id int PRIMARY KEY, "taken by %" uuid REFERENCES staff, total numeric(8, 3), placed timestamp)
    PARTITION BY RANGE (id);
CREATE TABLE early PARTITION OF "Orders" FOR VALUES FROM (0) TO (100);
CREATE SCHEMA hr;
CREATE TABLE hr.reviews (id int PRIMARY KEY, of uuid REFERENCES public.staff, grade int);
CREATE TABLE log (line text);
CREATE FUNCTION noted() RETURNS text LANGUAGE sql AS $$ INSERT INTO log VALUES ('x') RETURNING line $$;
CREATE VIEW writing AS SELECT noted();
INSERT INTO staff VALUES (md5('a')::uuid, 'Ida Moss', 'Ida', true, '37:30', '{bees,ants}', '{"desk": 4}');
INSERT INTO "Orders" VALUES (7, md5('a')::uuid, 1.250, '2020-01-02 09:30');
INSERT INTO hr.reviews VALUES (1, md5('a')::uuid, 5);
"""


@pytest.fixture(scope="module")
def shop(postgres):
    with psycopg.connect(postgres.url) as connection:
        connection.execute(SHOP)
    return postgres


def test_a_server_s_tables_keys_and_values_are_read(shop, cells):
    graph = read_graph(shop.url)
    assert cells(graph, "order", "taken by %") == [("order 7", "Ida Moss")]
    assert not {"early", "review", "writing"} & graph.schema.types.keys()
    assert graph.schema.column("order", "total").numbers.tolist() == [1.25]
    assert cells(graph, "staff", "tags") == [("Ida Moss", "ants"), ("Ida Moss", "bees")]
    assert cells(graph, "staff", "Name 3") == [("Ida Moss", "Ida")]
    kinds = [graph.schema.find_property(*name).kind for name in [("staff", "active"), ("staff", "shift")]]
    assert [*kinds, graph.schema.find_property("order", "placed").kind] == ["truth", "duration", "date"]


def test_every_way_to_give_the_url_reads_the_same(shop):
    in_query = f"postgres://ann@{shop.place}?password={shop.password}"
    sources = [shop.url, in_query, sqlalchemy.make_url(shop.url), pickle.loads(pickle.dumps(as_source(shop.url)))]
    assert len({read_graph(source).version for source in sources}) == 1


def test_another_schema_is_read_on_request(shop, cells):
    graph = read_graph(shop.url, layout={"include": ["staff", "hr.*"]})
    assert cells(graph, "review", "of") == [("review 1", "Ida Moss")]


def test_reading_cannot_write(shop):
    with pytest.raises(WalktalkError, match="read-only transaction"):
        read_graph(shop.url, layout={"include": "writing"})


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://ann:SECRET@{place}", "authentication failed"),
        ("postgresql://ann@{place}?password=SECRET", "authentication failed"),
        ("postgresql://ann:SE%2FCRET@{place}?sslmode=maybe", "sslmode"),
        ("postgresql://ann@{place}?passwd=SECRET", "passwd"),
        ("postgresql://ann:{password}@{place}?options=SECRET", "cannot read"),
        ("postgresql://ann:x@SECRET@{place}", "%40"),
        ("postgresql://ann:SECRET/shop", "%40"),
        ("postgresql://{place}?password=x@SECRET", "%40"),
        ("nosuch://ann:SECRET@{place}", "nosuch"),
        ("postgresql+pg8000://ann:SECRET@{place}", "pg8000|authentication failed"),
    ],
)
def test_no_password_reaches_an_error_or_a_log(shop, caplog, url, cause):
    caplog.set_level(logging.DEBUG)
    url = url.format(**vars(shop))
    with pytest.raises(WalktalkError, match=cause) as raised:
        read_graph(url)
    assert raised.value.__context__ is None
    shown = [*traceback.format_exception(raised.value), caplog.text, source_name(url), str(as_source(url))]
    assert "cret" not in "".join(shown).lower()


@pytest.mark.parametrize("misplaced", [lambda url: (Path(url), None), lambda url: ([("a", "r", "b")], url)])
def test_nor_does_that_of_a_url_in_place_of_a_file(misplaced):
    with pytest.raises(WalktalkError) as raised:
        read_graph(*misplaced("postgresql://ann:SECRET@127.0.0.1/shop"))
    assert "SECRET" not in str(raised.value)


def test_a_saved_model_holds_no_password_and_update_reads_the_server_again(shop, tmp_path, caplog):
    Bot.load(shop.url, include="staff").save(tmp_path / "model")
    with psycopg.connect(shop.url, autocommit=True) as connection:
        connection.execute("INSERT INTO staff (id, name, active) VALUES (md5('b')::uuid, 'Tom Reed', false)")
        try:
            update(tmp_path / "model", shop.url, include="staff")
        finally:
            connection.execute("DELETE FROM staff WHERE name = 'Tom Reed'")
    assert "Tom Reed" in Bot.load(tmp_path / "model").model.graph.names
    files = [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()]
    assert shop.password.encode() not in b"".join([*files, caplog.text.encode()])


def test_no_command_shows_or_stores_the_password(shop, run, cli, tmp_path):
    model, wrong = tmp_path / "model", f"postgresql://ann:{shop.password}x@{shop.place}"
    served = cli("serve", wrong, "--port", 0)
    results = [
        run("train", "--graph", shop.url, "--out", model, "--epochs", 0),
        run("train", "--graph", wrong, "--out", tmp_path / "other", "--epochs", 0),
        run("update", model, "--graph", wrong),
        run("update", shop.url, "--graph", model),  # the wrong way round
        (served.returncode, served.stdout, served.stderr),
    ]
    assert [bool(ending) for ending, _, _ in results] == [False, True, True, True, True]
    assert all("postgresql://" in f"{ending}{notes}" for ending, _, notes in results)
    command = [sys.executable, "-m", "walktalk", "serve", shop.url, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            log = ""
            while "serving" not in log and (line := server.stderr.readline()):
                log += line
        finally:
            server.terminate()
        log += server.stderr.read()
    assert f"serving postgresql://{shop.place}" in log
    files = [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()]
    shown = log + "".join(str(part) for result in results for part in result)
    assert shop.password.encode() not in b"".join([*files, shown.encode()])
