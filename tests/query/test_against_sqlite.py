"""Random queries on random databases. Each is written twice, as JSON and as SQL, and SQLite is the judge."""

import itertools
import random
import sqlite3
from contextlib import closing

import pytest

from walktalk.query import run
from walktalk.read.databases import read_mapped

NUMBERS = {"team": ["budget"], "person": ["age", "score"], "sale": ["amount", "quantity"]}
TEXTS = {"team": ["name", "city"], "person": ["name", "city"], "sale": ["channel"]}
KEYS = [("person", "team_id", "team"), ("person", "boss_id", "person"), ("sale", "seller_id", "person")]
# Each column has its own words, or the reader could take one for a key to another.
WORDS = {
    "city": ["leeds", "york", "new york", "lee", "bath"],
    "name": ["ann lee", "bo", "bo york", "cy"],
    "channel": ["web", "shop", "web shop"],
}
SIGNS = {"is": "=", "is_not": "<>", "above": ">", "below": "<", "at_least": ">=", "at_most": "<="}
FUNCTIONS = {"sum": "sum", "average": "avg", "minimum": "min", "maximum": "max"}


def create(path, rng):
    """Few different values, so that there are ties, namesakes and shared values; also nulls, and cycles of bosses."""
    sizes = {"team": rng.randint(2, 5), "person": rng.randint(3, 14), "sale": rng.randint(3, 25)}
    connection = sqlite3.connect(path)
    for table, size in sizes.items():
        keys = [(column, target) for own, column, target in KEYS if own == table]
        columns = [f"{name} real" for name in NUMBERS[table]] + [f"{name} text" for name in TEXTS[table]]
        columns += [f"{column} integer references {target}(id)" for column, target in keys]
        connection.execute(f"create table {table} (id integer primary key, {', '.join(columns)})")
        for number in range(1, size + 1):
            row = [rng.choice([-2, 0, 2.5, 3, 7, 12]) if number > 1 else 7 for _ in NUMBERS[table]]
            row += [rng.choice(WORDS[name]) for name in TEXTS[table]]
            row += [rng.randint(1, sizes[target]) for _, target in keys]
            row = [number, *(None if number > 1 and rng.random() < 0.2 else value for value in row)]
            connection.execute(f"insert into {table} values ({', '.join('?' * len(row))})", row)
    connection.commit()
    connection.execute("""create temp table chain as with recursive up(low, high) as (
        select id, boss_id from person union select low, boss_id from up join person on high = id)
        select * from up where low <> high""")
    return connection


class Writer:
    """Each method gives a part of a query, and the SQL for it on the row `row` of a table."""

    def __init__(self, rng, tables):
        self.rng, self.tables = rng, tables
        self.aliases = (f"t{number}" for number in itertools.count())

    def link(self, table, column):
        return next(link.relation for link in self.tables[table].links if tuple(link.columns) == (column,))

    def column(self, table, row, kinds):
        """A column of the row, or of one that its keys lead to."""
        keys = [key for key in KEYS if key[0] == table]
        if not keys or self.rng.random() < 0.65:
            name = self.rng.choice(kinds[table])
            return {"path": [name]}, f"{row}.{name}"
        (_, column, target), other = self.rng.choice(keys), next(self.aliases)
        value, sql = self.column(target, other, kinds)
        path = [self.link(table, column), *value["path"]]
        return {"path": path}, f"(select {sql} from {target} {other} where {other}.id = {row}.{column})"

    def related(self, table, row, depth):
        """A path that goes backwards somewhere; the table that it ends in; and the SQL for the ids there."""
        path, ids, rng = [], f"select {row}.id", self.rng
        while not any(step["relation"][0] == "~" for step in path) or rng.random() < 0.3:
            steps = [(key, False) for key in KEYS if key[0] == table] + [(key, True) for key in KEYS if key[2] == table]
            (child, column, parent), backwards = rng.choice(steps)
            step, table = {"relation": "~" * backwards + self.link(child, column)}, child if backwards else parent
            if column == "boss_id" and not path and rng.random() < 0.5:
                step["repeat"] = True
                ids = "select {} from chain where {} in ({})".format(
                    *(("low", "high") if backwards else ("high", "low")), ids
                )
            elif backwards:
                ids = f"select id from {child} where {column} in ({ids})"
            else:
                ids = f"select {column} from {child} where id in ({ids})"
            if depth and rng.random() < 0.3:
                step["where"], sql = self.condition(table, other := next(self.aliases), depth - 1)
                ids = f"select id from {table} {other} where {sql} and id in ({ids})"
            path.append(step)
            if len(path) > 3 and backwards:
                break
        return path, table, ids

    def aggregate(self, table, row, depth):
        if self.rng.random() < 0.2:
            return {"aggregate": "count"}, "count(*)"
        if self.rng.random() < 0.2:
            value, sql = self.column(table, row, self.rng.choice([NUMBERS, TEXTS]))
            return {"aggregate": "count"} | value, f"count(distinct {sql})"
        name = self.rng.choice(list(FUNCTIONS))
        value, sql = self.number(table, row, depth)
        sql = f"{FUNCTIONS[name]}({sql} + 0 * {row}.id)"  # SQLite gives an aggregate to the query whose row it names
        if depth and self.rng.random() < 0.3:
            where, condition = self.condition(table, row, depth - 1)
            return {"aggregate": name, "value": value, "where": where}, f"round({sql} filter (where {condition}), 9)"
        return {"aggregate": name, "value": value}, f"round({sql}, 9)"

    def number(self, table, row, depth):
        choice, other = self.rng.random() if depth else 0, next(self.aliases)
        if choice < 0.5:
            return self.column(table, row, NUMBERS)
        if choice < 0.7:
            name, sign = self.rng.choice([("add", "+"), ("subtract", "-"), ("multiply", "*"), ("divide", "* 1.0 /")])
            (left, ours), (right, theirs) = (
                self.number(table, row, 0),
                self.rng.choice([self.number(table, row, 0), (4, 4)]),
            )
            return {name: [left, right]}, f"round({ours} {sign} {theirs}, 12)"
        if choice < 0.9:
            path, end, ids = self.related(table, row, depth - 1)
            value, sql = self.aggregate(end, other, depth - 1)
            return value | {"over": path}, f"(select {sql} from {end} {other} where id in ({ids}))"
        value, sql = self.aggregate(table, other, 0)
        return {"query": {"of": self.tables[table].type, "show": value}}, f"(select {sql} from {table} {other})"

    def comparison(self, table, row, depth):
        rng = self.rng
        name = rng.choice(list(SIGNS))
        if rng.random() < 0.3:
            value, sql = self.column(table, row, TEXTS)
            word = rng.choice(WORDS[value["path"][-1]])
            another, theirs = self.column(table, row, TEXTS)
            test, condition = rng.choice([
                ({name: word}, f"{SIGNS[name]} '{word}'"),
                ({name: another}, f"{SIGNS[name]} {theirs}"),
                ({"one_of": [word.upper(), "bath"]}, f"in ('{word}', 'bath')"),
                ({"contains": word}, f"like '%{word}%'"),
                ({"starts_with": word}, f"like '{word}%'"),
                ({"ends_with": word}, f"like '%{word}'"),
                ({"has": False}, "is null"),
            ])  # fmt: skip
            return value | test, f"{sql} {condition}"
        value, sql = self.number(table, row, depth)
        if rng.random() < 0.15:
            return value | {"between": [0, 3]}, f"{sql} between 0 and 3"
        other, theirs = self.column(table, row, NUMBERS) if rng.random() < 0.3 else (rng.choice([0, 2.5, 3, 7]),) * 2
        return value | {name: other}, f"{sql} {SIGNS[name]} {theirs}"

    def condition(self, table, row, depth):
        choice, other = self.rng.random() if depth else 0, next(self.aliases)
        if choice < 0.35:
            return self.comparison(table, row, depth)
        if choice < 0.55:
            name, word = self.rng.choice([("all", "and"), ("any", "or")])
            (left, ours), (right, theirs) = (self.condition(table, row, depth - 1) for _ in range(2))
            return {name: [left, right]}, f"({ours} {word} {theirs})"
        if choice < 0.7:
            inner, sql = self.condition(table, row, depth - 1)
            return {"not": inner}, f"not ({sql})"
        if choice < 0.77:
            (value, ours), (shown, theirs) = self.column(table, row, TEXTS), self.column("team", other, TEXTS)
            where, sql = self.condition("team", other, depth - 1)
            inner = {"of": "team", "where": where, "show": shown}
            values = f"select {theirs} from team {other} where {sql} and {theirs} is not null"
            return value | {"is": {"query": inner}}, f"(case when {ours} is not null then {ours} in ({values}) end)"
        path, end, ids = self.related(table, row, depth - 1)
        exists = f"exists (select 1 from {end} {other} where id in ({ids})"
        if choice < 0.85:
            return {"path": path, "has": False}, f"not {exists})"
        value, sql = self.column(end, other, NUMBERS)
        name = self.rng.choice(["is", "is_not", "above"])
        test = f"{exists} and {sql} {'>' if name == 'above' else '='} 3)"
        return {"path": path + value["path"], name: 3}, "not " * (name == "is_not") + test

    def query(self):
        """A query, its SQL with any sort key as a last column, and how to order and cut the rows."""
        rng, table = self.rng, self.rng.choice(list(NUMBERS))
        where, condition = self.condition(table, "r", rng.randint(0, 2))
        query, source = {"of": self.tables[table].type, "where": where}, f"from {table} r where {condition}"
        shape = rng.choice(["things", "related", "totals", "groups"])
        if shape == "related":
            path, end, ids = self.related(table, "r", 1)
            shown = [self.column(end, "o", kinds) for kinds in (NUMBERS, TEXTS)]
            query["show"] = [
                {"path": ["id"]},
                {"path": [*path, "id"]},
                *({"path": path + value["path"]} for value, _ in shown),
            ]
            join = f"from {table} r left join {end} o on o.id in ({ids}) where {condition}"
            return query, f"select r.id, o.id, {shown[0][1]}, {shown[1][1]} {join}"
        if shape == "things":
            shown = [({"path": ["id"]}, "r.id"), self.column(table, "r", TEXTS), self.number(table, "r", 2)]
        elif shape == "totals":
            shown = [self.aggregate(table, "r", 1) for _ in range(2)]
        else:
            key = self.column(table, "r", rng.choice([NUMBERS, TEXTS]))
            shown, query["group"], source = [key, self.aggregate(table, "r", 1)], key[0], f"{source} group by 1"
            if rng.random() < 0.3:
                query["having"], source = {"aggregate": "count", "above": 1}, f"{source} having count(*) > 1"
        query["show"] = [value for value, _ in shown]
        columns = ", ".join(f"{sql} as c{at}" for at, (_, sql) in enumerate(shown))
        sql = f"select {columns} {source}"
        if shape == "totals" or rng.random() < 0.5:
            return query, sql
        descending, last = rng.random() < 0.5, f"c{len(shown) - 1}"
        query |= {"order": query["show"][-1] | {"descending": descending}, "limit": rng.randint(1, 4)}
        ranked = f"select *, rank() over (order by {last} {'desc' * descending}) as place from ({sql})"
        names = ", ".join(f"c{at}" for at in range(len(shown)))
        known = f"where {last} is not null and c0 is not null"
        return query, f"select {names} from ({ranked} {known}) where place <= {query['limit']} order by place"


def plain(rows):
    return [
        tuple(round(cell + 1e-8, 5) + 0.0 if isinstance(cell, int | float) else cell for cell in row) for row in rows
    ]


@pytest.mark.parametrize("seed", range(12))
def test_random_queries_give_sqlites_rows(tmp_path, seed):
    rng, answered = random.Random(seed), 0
    with closing(create(tmp_path / "random.sqlite", rng)) as connection:
        graph, tables = read_mapped(tmp_path / "random.sqlite")
        for _ in range(100):
            query, sql = Writer(rng, tables).query()
            try:
                want = plain(connection.execute(sql))
            except sqlite3.OperationalError as error:
                if "parser stack overflow" not in str(error):  # SQLite's own limit on nesting
                    raise
                continue
            got = plain(run(graph, query).rows)
            assert sorted(got, key=repr) == sorted(want, key=repr), (query, sql)
            if "order" in query:
                assert [row[-1] for row in got] == [row[-1] for row in want], (query, sql)
            answered += bool(want)
    assert answered > 50
