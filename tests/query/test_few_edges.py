"""Queries that read a few entities' own edges give just what whole columns and a test of every member give."""

import random
from dataclasses import replace
from datetime import datetime

import pytest

from walktalk import Bot
from walktalk.graph import Graph, table
from walktalk.query import execute, run

NOW = datetime(2020, 1, 1)
BOOKS, PEOPLE = [f"book {n}" for n in range(260)], [f"person {n}" for n in range(230)]


def library(rng):
    """Every book has an editor, and some have authors. There is a hub, facts that ended, and loops."""
    facts = [(book, "editor", rng.choice(PEOPLE[:40])) for book in BOOKS]
    facts += [(rng.choice(BOOKS), "author", rng.choice([PEOPLE[0], rng.choice(PEOPLE)])) for _ in range(400)]
    facts += [(rng.choice(PEOPLE), "author", rng.choice(PEOPLE[:5])) for _ in range(20)]
    facts += [(book, "cites", rng.choice([book, *BOOKS[:9]])) for book in rng.choices(BOOKS, k=300)]
    facts += [(book, "pages", str(rng.randint(1, 9))) for book in rng.sample(BOOKS, 200)]
    bot = Bot.load(facts, entities=[{"id": key, "name": key, "type": key.split()[0]} for key in BOOKS + PEOPLE])
    bot.add([(book, "author", PEOPLE[1], {"from": 1990, "to": rng.choice([2000, 2030])}) for book in BOOKS[::9]])
    return bot.model.graph


def random_query(rng):
    people, books = (rng.sample(rng.choice([own[:4], own]), rng.randint(1, 2)) for own in (PEOPLE, BOOKS))
    links = [("author", people), ("editor", people), ("cites", books), ("~cites", books)]
    named = [{"path": [name], "one_of": keys} for name, keys in links] + [{"path": [], "one_of": books}]
    named.append({"path": [{"relation": "author", "of": "person"}], "is": people[0]})
    others = [
        {"path": ["pages"], "above": 4},
        {"add": [{"path": ["pages"]}, 1], "below": 5},
        {"path": ["cites", "editor"], "has": True},
        {"path": ["author"], "contains": "1"},
        {"not": rng.choice(named)},
    ]
    where = rng.choice([rng.choice(named), {"all": [rng.choice(named), rng.choice(others + named)]}])
    query = rng.choice([{"of": "book", "where": where}] * 3 + [{"entities": books}])
    return query | rng.choice([{}, {"at": "now"}]) | rng.choice([
        {},
        {"show": [{"path": ["author"]}, {"path": ["author", "@to"]}, {"path": ["cites", "editor"]}]},
        {"show": {"aggregate": "count", "path": ["editor"]}},
        {"order": {"path": ["author"], "descending": True}, "limit": 3},
        {"group": {"path": ["editor"]}},
        {"ask": rng.choice(named + others)},
    ])  # fmt: skip


def outcome(graph, query):
    result = run(graph, query, now=NOW)
    return replace(result, entities=result.entities.tolist(), matching=result.matching.tolist())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    library(random.Random(0)).save(folder := tmp_path_factory.mktemp("graph"))
    return folder


def test_random_queries_give_the_same_result_either_way(folder, monkeypatch):
    rng = random.Random(0)
    queries = [random_query(rng) for _ in range(150)]
    whole = Graph.load(folder)
    del vars(whole)["_saved_schema"]  # so that every column is gathered and described afresh
    with monkeypatch.context() as patch:
        patch.setattr(execute, "candidates", lambda *_: None)
        wanted = [outcome(whole, query) for query in queries]
    monkeypatch.setattr(table, "LARGE", 0)
    monkeypatch.setattr("walktalk.graph.facts.SAMPLED", 3)
    monkeypatch.setattr("walktalk.graph.column.FEW_OWNERS", 0)
    saved = Graph.load(folder)
    for query, want in zip(queries, wanted, strict=True):
        assert outcome(saved, query) == outcome(whole, query) == want, query
    narrowed = [want for want in wanted if execute.candidates(saved, want.plan, None)]
    assert {(bool(want.matched), bool(want.undecided)) for want in narrowed} >= {(1, 1), (1, 0), (0, 0)}
    assert not saved.schema.column("book", "author").is_gathered()


def test_a_look_up_does_not_gather_its_column(folder):
    graph = Graph.load(folder)
    assert run(graph, {"entities": "book 7", "show": {"path": ["editor"]}}).rows[0][0] in PEOPLE
    assert not graph.schema.column("book", "editor").is_gathered()
