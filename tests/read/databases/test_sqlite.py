import gzip
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from walktalk.errors import WalktalkError
from walktalk.read import read_graph
from walktalk.read.databases import read_mapped

SHOP = """
CREATE TABLE Employees (EmployeeId INTEGER PRIMARY KEY, FirstName, LastName, salary, boss REFERENCES employees);
CREATE TABLE Customers (id INTEGER PRIMARY KEY, name, SupportRepId REFERENCES Employees (employeeid));
CREATE TABLE Products (sku TEXT PRIMARY KEY, name, price REAL);
CREATE TABLE Orders (id INTEGER PRIMARY KEY, customer_id, placed DATE);
CREATE TABLE OrderLines (order_id REFERENCES Orders, sku REFERENCES Products, quantity, PRIMARY KEY (order_id, sku));
CREATE VIEW Dear AS SELECT name, price FROM Products WHERE price > 5;
INSERT INTO Employees VALUES (1, 'Ida', 'Moss', 900, NULL), (2, 'Tom', 'Reed', 800, 1);
INSERT INTO Customers VALUES (1, 'Lu Wen', 2), (2, 'Lu Wen', 99), (3, NULL, 1);
INSERT INTO Products VALUES ('L1', 'Lamp', 1.234), ('D1', 'Desk', 120.5);
INSERT INTO Orders VALUES (10248, 1, '2020-01-02'), (10249, 3, '2021-03-04');
INSERT INTO OrderLines VALUES (10248, 'L1', 2), (10248, 'D1', 1);
"""


def counts(graph):
    return {name: type_.count for name, type_ in graph.schema.types.items() if not type_.induced}


def test_tables_are_types_and_rows_are_entities(database, cells):
    graph = read_graph(database(SHOP))
    assert counts(graph) == {"employee": 2, "customer": 3, "product": 2, "order": 2, "order line": 2}
    assert cells(graph, "order", "id") == [("order 10248", "10248"), ("order 10249", "10249")]
    assert cells(graph, "customer", "name") == [("Lu Wen", "Lu Wen")] * 2
    assert sorted(graph.schema.column("product", "price").numbers) == [1.234, 120.5]


def test_keys_are_links_and_a_dangling_value_is_kept(database, cells):
    graph, tables = read_mapped(database(SHOP))
    assert cells(graph, "customer", "support rep") == [("Lu Wen", "Tom Reed"), ("customer 3", "Ida Moss")]
    assert ("Lu Wen", "99") in cells(graph, "customer", tables["Customers"].columns["SupportRepId"])
    assert tables["Customers"].links == [(("SupportRepId",), "Employees", ("EmployeeId",), "SupportRepId", True, 1)]
    assert tables["Orders"].links == [(("customer_id",), "Customers", ("id",), "customer_id", False, 0)]
    assert cells(graph, "employee", "boss") == [("Tom Reed", "Ida Moss")]


def test_a_junction_has_rows_and_a_direct_link(database, cells):
    graph = read_graph(database(SHOP))
    assert cells(graph, "order line", "quantity") == [("order line 10248, D1", "1"), ("order line 10248, L1", "2")]
    assert cells(graph, "order", "product") == [("order 10248", "Desk"), ("order 10248", "Lamp")]


def test_a_composite_key_is_one_link(database, cells):
    script = """
    CREATE TABLE rooms (building, number, seats, PRIMARY KEY (building, number));
    CREATE TABLE talks (title, b, n, FOREIGN KEY (b, n) REFERENCES rooms);
    INSERT INTO rooms VALUES ('A', 1, 10), ('A', 2, 20), ('B', 1, 30);
    INSERT INTO talks VALUES ('Bees', 'B', 1), ('Ants', 'B', 2), ('Moths', NULL, 1);
    """
    graph = read_graph(database(script))
    assert cells(graph, "talk", "room") == [("Bees", "room B, 1")]
    assert cells(graph, "talk", "n") == [("Ants", "2"), ("Bees", "1"), ("Moths", "1")]


@pytest.mark.parametrize("key", ["gone (id)", "a (gone)", "a (name)", "a"])
def test_a_wrong_key_loses_no_value(database, cells, key):
    script = f"""CREATE TABLE a (name, x); INSERT INTO a VALUES ('Ann', 1);
    CREATE TABLE b (name, other REFERENCES {key}); INSERT INTO b VALUES ('Bob', 7);"""
    assert cells(read_graph(database(script)), "b", "other") == [("Bob", "7")]


def test_an_empty_table_and_an_empty_column_are_in_the_schema(database):
    script = "CREATE TABLE pets (name, age); CREATE TABLE vets (name, fax); INSERT INTO vets VALUES ('Ann', NULL);"
    graph = read_graph(database(script))
    assert counts(graph) == {"pet": 0, "vet": 1}
    assert [graph.schema.find_property(*name).facts for name in (("pet", "age"), ("vet", "fax"))] == [0, 0]


def test_odd_values_are_read(database, cells):
    script = """CREATE TABLE "a ""b`" (name, "index", "~x", source, data BLOB);
    INSERT INTO "a ""b`" VALUES (CAST(x'4cff75' AS TEXT), 1, 9e999, 'Oslo', zeroblob(99)),
    (NULL, NULL, NULL, NULL, NULL);"""
    graph = read_graph(database(script))
    assert counts(graph) == {"a b": 2}
    found = [cells(graph, "a b", name)[0] for name in ("index", "x", "source", "data")]
    assert found == [("L\ufffdu", text) for text in ("1", "inf", "Oslo", "binary data (99 bytes)")]


@pytest.mark.parametrize("seed", range(12))
def test_every_row_and_cell_of_any_database_can_be_found(database, seed):
    rng, script = random.Random(seed), ""
    headings = ["id", "name", "Title", "type", "code", "team_id", "user_id", "manager", "first name", "last name"]
    for table in ("users", "user", "teams"):
        columns = [f'"{name}"' for name in rng.sample(headings, rng.randint(1, 5))]
        keys = [f"FOREIGN KEY ({rng.choice(columns)}) REFERENCES {rng.choice(['users', 'teams'])}"] * rng.randint(0, 1)
        keys += [f"PRIMARY KEY ({', '.join(columns[: rng.randint(1, 2)])})"] * rng.randint(0, 1)
        script += f"CREATE TABLE {table} ({', '.join(columns + keys)});"
        for _ in range(rng.randint(1, 6)):
            values = rng.choices(["1", "2", "'2'", "2.5", "NULL", "'Ann'", "'Bob'", "'user/1'"], k=len(columns))
            script += f"INSERT OR IGNORE INTO {table} VALUES ({', '.join(values)});"
    graph, tables = read_mapped(path := database(script))
    with closing(sqlite3.connect(path)) as connection:
        for name, table in tables.items():
            rows = {int(entity): {} for entity in graph.schema.members(table.type)}
            for heading, relation in table.columns.items():
                column = graph.schema.column(table.type, relation)
                for row, owner in enumerate(column.owners):
                    rows[owner][heading] = column.text(row)
            cursor = connection.execute(f"SELECT * FROM {name}")
            headings = [described[0] for described in cursor.description]
            stored = [{h: str(value) for h, value in zip(headings, row, strict=True) if value} for row in cursor]
            assert sorted(sorted(row.items()) for row in rows.values()) == sorted(sorted(r.items()) for r in stored)


def test_a_view_is_read_on_request(database, caplog):
    path = database(SHOP)
    assert "dear" not in counts(read_graph(path))
    assert "not reading views, unless --include names them: Dear" in caplog.text
    assert counts(read_graph(path, layout={"include": ["dear", "products"]})) == {"dear": 1, "product": 2}


def test_tables_and_columns_can_be_left_out(database):
    path = database(SHOP)
    graph = read_graph(path, layout={"exclude": ["order*", "salary", "products.sku"]})
    assert counts(graph).keys() == {"employee", "customer", "product"}
    assert not [text for text in (*graph.ids, *graph.names) if "900" in text or "L1" in text]
    graph = read_graph(path, layout={"include": ["products.name", "products.price"]})
    assert graph.schema.properties("product").keys() == {"name", "price"}
    with pytest.raises(WalktalkError, match="no table or column 'salery' for --exclude: its tables are Employees"):
        read_graph(path, layout={"exclude": "salery"})


@pytest.mark.parametrize("state", ["closed", "open", "copied without its index", "gzipped"])
def test_nothing_is_written_beside_a_database_in_wal_mode(database, tmp_path, state):
    path = database("PRAGMA journal_mode = WAL;" + SHOP, "shop.db")
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.execute("INSERT INTO Products VALUES ('C1', 'Chair', 9)")
        if state == "copied without its index":
            (copy := tmp_path / "copy").mkdir()
            for name in ("shop.db-wal", "shop.db"):
                path = copy / name
                shutil.copy(tmp_path / name, path)
        elif state != "open":
            writer.close()
        if state == "gzipped":
            path.write_bytes(gzip.compress(path.read_bytes()))

        def stored():  # the index is memory that the writer shares, and this test is the writer
            return {file: file.name.endswith("shm") or file.read_bytes() for file in path.parent.iterdir()}

        before = stored()
        assert counts(read_graph(path))["product"] == 3
        assert stored() == before


def test_a_url_opens_the_file_and_makes_none(database, tmp_path):
    path = database(SHOP, "shop.db")
    assert read_graph(f"sqlite:///{path}").version == read_graph(path).version
    with pytest.raises(WalktalkError, match="No such file"):
        read_graph(f"sqlite:///{tmp_path}/other.db")
    assert list(tmp_path.iterdir()) == [path]


def test_a_damaged_or_endless_database_is_refused(database, monkeypatch):
    path = database(SHOP)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(WalktalkError, match="cannot read the SQLite database"):
        read_graph(path)
    monkeypatch.setenv("WALKTALK_MEMORY_GB", "0.8")
    endless = "CREATE VIEW v AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
    with pytest.raises(WalktalkError, match=r"too large for 0\.8 GB of memory: it has at least .* rows"):
        read_graph(database(endless, "endless"))


@pytest.mark.parametrize(
    ("table", "column", "values"),
    [
        ("visits", "report_id", (1, 2)),
        ("visits", "lead_id", (1, 2)),
        ("visits", "agent_id", (1, 2)),  # of the agents, who are not there yet
        ("pupils", "previous_school_id", (2, 1)),
        ("offices", "city", ("Paris", "Florence")),
    ],
)
def test_two_values_that_fit_by_chance_make_no_key(database, table, column, values):
    script = f"""
    CREATE TABLE employees (id INTEGER PRIMARY KEY, name);
    CREATE TABLE agents (id INTEGER PRIMARY KEY, name);
    CREATE TABLE {table} (id INTEGER PRIMARY KEY, name, {column});
    INSERT INTO employees VALUES (1, 'Paris'), (2, 'Florence');
    INSERT INTO {table} VALUES (1, 'North', {values[0]!r}), (2, 'South', {values[1]!r});
    """
    assert read_mapped(database(script))[1][table].links == []
