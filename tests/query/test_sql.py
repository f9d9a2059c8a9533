"""SQL becomes a query that gives SQLite's rows."""

import sqlite3
import subprocess
import sys

import pytest

from walktalk.query import run
from walktalk.read.databases import read_mapped
from walktalk.training.sql import Database, Unconvertible, convert, mended

SCRIPT = """
create table author (id integer primary key, name text, country text, age integer);
create table book (id integer primary key, title text, price real, author_id integer references author(id));
create table shop (id integer primary key, name text, country text);
create table stock (shop_id integer references shop(id), book_id integer references book(id), copies integer);
create table review (id integer primary key, book_id integer references book(id), stars integer);
create table prize (id integer primary key, name text, amount real);
alter table shop add column rent real;
insert into author values (1, 'Ann', 'Peru', 50), (2, 'Bob', 'Chile', 31), (3, 'Cy', 'Peru', null),
    (4, 'Di', 'Fiji', 44);
insert into book values (1, 'Red Sky', 10, 1), (2, 'Blue Sea', 25, 1), (3, 'Red Sea', 10, 2),
    (4, 'Grey', 7.5, null);
insert into shop (id, name, country) values (1, 'North', 'Peru'), (2, 'South', 'Chile'), (3, 'East', 'Mali');
insert into stock values (1, 1, 3), (1, 2, 4), (2, 1, 5), (2, 3, 2), (1, 4, 9);
insert into review values (1, 1, 5), (2, 1, 2), (3, 3, 4);
"""
BOOKS = "author a join book b on a.id = b.author_id"
STOCK = "shop s join stock k on s.id = k.shop_id join book b on k.book_id = b.id"


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    path = tmp_path_factory.mktemp("sql") / "books.sqlite"
    connection = sqlite3.connect(path)
    connection.executescript(SCRIPT)
    yield connection, Database(*read_mapped(path))
    connection.close()


@pytest.mark.parametrize(
    "sql",
    [
        'select * from author where country = "Peru" or age < = 31',
        "select title from book where title like 'red%' and title not like '%sky'",
        "select count(*), count(age), count(distinct country), avg(age) from author",
        f"select b.title from {BOOKS}",
        f"select a.name, b.title from {BOOKS} where b.price between 8 and 12",
        f"select a.name, sum(b.price) from {BOOKS} group by a.id having count(*) > 1",
        f"select a.name, count(*) from {BOOKS} group by b.author_id order by count(*) limit 1",
        f"select s.name from {STOCK} where b.price = 10 and k.copies > 4",
        f"select sum(b.price * k.copies), sum(b.price) from {STOCK}",
        f"select s.country, avg(b.price) from {STOCK} group by s.country",
        "select k.copies, r.stars from stock k join review r on k.book_id = r.book_id where r.stars > 2",
        "select a.name from author a join shop s on a.country = s.country where s.name = 'North'",
        "select name from author where id not in (select author_id from book where price > 8)",
        "select title from book where price > (select avg(price) from book)",
        "select title, max(price) from book",
        "select count(*), avg(amount), max(name) from prize where amount > 3",
        "select name, rent * 12 from shop where rent > id or rent = 4 or id = 1",
        "select name from author except select name from author where age > 40",
        "select country from author intersect select country from shop",
        "select id from book except select book_id from review",
        "select book_id from review where stars = 4 union select book_id from stock where copies = 9",
        "select count(*) from (select country from author group by country having count(*) = 1)",
        "select avg(price) from (select price from book order by id desc limit 2)",
    ],
)
def test_the_query_gives_sqlites_rows(both, sql):
    connection, database = both
    want = set(connection.execute(mended(sql)))
    got = run(database.graph, convert(sql, database)).rows
    assert want
    assert sorted(set(map(tuple, got)), key=str) == [pytest.approx(row) for row in sorted(want, key=str)]


def test_a_group_that_is_one_row_becomes_a_thing(both):
    query = convert(f"select a.name from {BOOKS} group by a.id order by count(*) desc limit 1", both[1])
    assert (query.of, query.group, query.order[0].aggregate, len(query.order[0].over)) == ("author", None, "count", 1)


@pytest.mark.parametrize(
    "sql",
    [
        "selec name",
        "delete from book",
        "select height from author",
        "select upper(name) from author",
        "select a.name, s.name from author a join shop s",
        "select name from author a left join book b on a.id = b.author_id",
        "select name from author union select title from book",
    ],
)
def test_what_no_query_says_is_refused(both, sql):
    with pytest.raises(Unconvertible):
        convert(sql, both[1])


def test_the_converter_needs_no_torch():
    code = "import sys, walktalk.training.sql; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
