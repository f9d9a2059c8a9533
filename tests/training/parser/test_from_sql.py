import sqlite3
from contextlib import closing

import pytest

from walktalk.training.parser.from_sql import SqlLabels


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    path = tmp_path_factory.mktemp("sql") / "zoo.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.executescript("""
            create table keeper (id integer primary key, name text, town text);
            create table animal (id integer primary key, name text, weight real, keeper_id references keeper (id));
            insert into keeper values (1, 'Ada', 'Hull'), (2, 'Ben', 'Bath'), (3, 'Cal', 'Hull');
            insert into animal values (1, 'Rex', 30, 1), (2, 'Tib', 4, 1), (3, 'Moo', 500, 2);
        """)
    return SqlLabels(path)


def last_of(labels, *turns):
    (taken,) = labels.conversation(turns)
    return taken[-1]


def test_a_condition_that_the_message_does_not_repeat_becomes_a_reference(labels):
    turn = last_of(
        labels,
        ("Who lives in Hull?", "select name from keeper where town = 'Hull'"),
        ("How many of them are there?", "select count(*) from keeper where town = 'Hull'"),
    )
    ((test,),) = turn.label.form.where
    assert (test.term.path, test.operands[0].cells) == ((), ("Ada", "Cal"))
    assert turn.result.rows == [[2]]


def test_an_elliptic_turn_says_only_what_changes(labels):
    turn = last_of(
        labels,
        ("How many keepers live in Hull?", "select count(*) from keeper where town = 'Hull'"),
        ("What about Bath?", "select count(*) from keeper where town = 'Bath'"),
    )
    assert turn.label.again
    assert (turn.label.form.show, turn.label.form.where[0][0].operands[0].cells) == ((), ("Bath",))


def test_a_count_for_each_is_a_group_and_leaves_out_those_with_none(labels):
    sql = "select k.name, count(*) from keeper k join animal a on a.keeper_id = k.id group by k.id"
    turn = last_of(labels, ("How many animals has each keeper?", sql))
    assert (turn.form.start, [term.field.name for term in turn.form.group]) == ("animal", ["keeper_id"])
    assert turn.result.rows == [["Ada", 2], ["Ben", 1]]
