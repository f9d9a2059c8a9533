"""`walktalk query`, as a user runs it."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

DEAREST = '{"of": "product", "order": {"path": ["price"], "descending": true}, "limit": 2}'


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    path = tmp_path_factory.mktemp("query") / "shop.sqlite"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("create table products (id integer primary key, name text, price real)")
        rows = [(1, "Tea\x1b[2J", 120.5), (2, "緑茶", 9.5), (3, "Rice", 2.5)]
        database.executemany("insert into products values (?, ?, ?)", rows)
    return path


def test_it_prints_the_sentence_a_safe_table_and_the_reading_and_loads_no_encoder(shop):
    script = "import sys\nfrom walktalk.cli import main\ntry: main()\nfinally: print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script, "query", shop, DEAREST], capture_output=True, encoding="utf-8")
    assert done.stdout.splitlines() == [
        r"Of the three products, the two with the highest price are Tea\x1b[2J (120.5) and 緑茶 (9.5).",
        "",
        "product     price",
        "----------  -----",
        r"Tea\x1b[2J  120.5",
        "緑茶          9.5",
        "",
        "Read as: All products; ordered by price (highest first); keeping the first 2 with any ties",
    ]
    assert {"torch", "onnxruntime", "tokenizers", "numba", "walktalk.bot"}.isdisjoint(done.stderr.split())


def test_the_query_may_be_a_file_or_standard_input(cli, shop, tmp_path):
    (tmp_path / "query.json").write_text(DEAREST, "utf-8-sig")
    printed = cli("query", shop, tmp_path / "query.json", "--json").stdout
    assert json.loads(printed)["table"]["rows"] == [["Tea\x1b[2J", 120.5], ["緑茶", 9.5]]
    assert cli("query", shop, "-", "--json", input=DEAREST).stdout == printed


@pytest.mark.parametrize(
    ("query", "message"),
    [("products", "neither a JSON object nor a file"), ('{"of": "prodcut"}', "of: unknown type 'prodcut'")],
)
def test_a_bad_query_is_one_message(cli, shop, query, message):
    done = cli("query", shop, query)
    assert (done.returncode, done.stdout, message in done.stderr, "Traceback" in done.stderr) == (1, "", True, False)


def test_a_model_folder_answers_as_its_bot_does(cli, model, bot):
    query = {"of": "film", "where": {"path": ["directed by"], "is": "Hayao Miyazaki"}}
    printed = json.loads(cli("query", model, json.dumps(query), "--json").stdout)
    assert printed == {"id": None, **bot.query(query).as_json()}
    assert ["Ponyo"] in printed["table"]["rows"]
